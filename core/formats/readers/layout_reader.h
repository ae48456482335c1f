// The warehouse layout file, and its list of bins.
#pragma once

#include "core/formats/sheets/table.h"
#include "core/formats/text/json_stream.h"
#include "core/map/map_draft.h"

namespace signpost {

// `root` is the tree of `file`. There may be any number of `bin_lists`.
absl::Status ReadLayout(const TextFile& file, const JsonValue& root, std::vector<MapFile> bin_lists,
                        const TableRules& rules, Reservation& memory, MapDraft& draft);

}  // namespace signpost
