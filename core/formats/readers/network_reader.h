// A map as a table of edges, with or without a table of nodes.
#pragma once

#include "core/formats/sheets/table.h"
#include "core/map/map_draft.h"

namespace signpost {

// The tables may be in any order, in files of their own or in one workbook.
absl::Status ReadNetworkTables(std::vector<MapFile> files, const TableRules& rules,
                               bool needs_edges, Reservation& memory, MapDraft& draft);

}  // namespace signpost
