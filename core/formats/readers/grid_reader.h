#pragma once

#include "core/formats/text/text_file.h"
#include "core/map/grid_drawing.h"

namespace signpost {

// Reads a Moving AI map or a plain drawing. `rules` override those in the file's header.
absl::StatusOr<Grid> ReadGridFile(const TextFile& file, const GridRules& rules);

}  // namespace signpost
