// Reads the bin lists that come with a warehouse layout.
#pragma once

#include <vector>

#include "core/formats/readers/readers.h"
#include "core/warehouse/warehouse.h"

namespace signpost {

// Reads the tables at once, and their rows each time that the list is called.
absl::StatusOr<Warehouse::BinList> ReadBinLists(std::vector<MapFile> files, const TableRules& rules,
                                                Reservation& memory, Account& account);

}  // namespace signpost
