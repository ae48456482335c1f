#pragma once

#include "core/formats/sheets/table.h"
#include "core/warehouse/warehouse.h"

namespace signpost {

// Reads the tables now, and their rows when the list is called.
absl::StatusOr<Warehouse::BinList> ReadBinLists(std::vector<MapFile> files, const TableRules& rules,
                                                Reservation& memory, Account& account);

}  // namespace signpost
