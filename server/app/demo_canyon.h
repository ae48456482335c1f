// The demo's 3D level.
#pragma once

#include <vector>

#include "core/formats/text/text_file.h"

namespace signpost {

// The files of a canyon with a bridge over it, as an engine would export them: the level's mesh,
// and JSON with its named places, a ladder and a drop.
std::vector<MapFile> CanyonFiles();

}  // namespace signpost
