// The maps of the Tiled editor, as TMX or JSON. docs/tiled.md says what they become.
#pragma once

#include "core/formats/readers/readers.h"

namespace signpost {

// The map is `in.file`, and its tilesets and templates are among `in.companions`.
absl::Status ReadTiledMap(ReaderInput& in);

}  // namespace signpost
