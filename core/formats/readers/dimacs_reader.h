#pragma once

#include "core/formats/text/text_file.h"
#include "core/map/map_draft.h"

namespace signpost {

// Reads a DIMACS shortest-path file (.gr) and, unless it is null, its coordinates (.co).
// Ids are kept as written. Without a "p" line, the nodes are those that the files mention.
absl::Status ReadDimacs(const TextFile& arcs, const TextFile* coordinates, MapDraft& draft);

// The kind of the first line near the top that is a DIMACS record: 'a' (arcs), 'v' (coordinates),
// or 0 if there is none.
char DimacsKind(const TextFile& file);

}  // namespace signpost
