#pragma once

#include "core/authoring/warehouse.h"
#include "core/formats/table.h"

namespace signpost {

// Reads the tables now, and their rows when the list is called.
absl::StatusOr<Warehouse::BinList> ReadBinLists(std::vector<MapFile> files, const TableRules& rules,
                                                Reservation& memory, Account& account);

}  // namespace signpost
