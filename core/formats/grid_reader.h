#pragma once

#include "core/authoring/grid_drawing.h"
#include "core/formats/text_file.h"

namespace signpost {

// Reads a Moving AI map or a plain drawing. `rules` override those in the file's header.
absl::StatusOr<Grid> ReadGridFile(const TextFile& file, const GridRules& rules);

}  // namespace signpost
