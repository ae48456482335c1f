// A map as a table of edges, with or without a table of nodes.
#pragma once

#include "core/build/builder.h"
#include "core/formats/sheets/table.h"

namespace signpost {

// Whether the file has the header of a table of nodes or of edges.
bool LooksLikeNetworkTable(const TextFile& file);

// The tables may be in any order, in files of their own or in one workbook.
absl::Status ReadNetworkTables(std::vector<MapFile> files, const TableRules& rules,
                               bool needs_edges, Reservation& memory, GraphBuilder& builder);

}  // namespace signpost
