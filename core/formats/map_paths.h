// Finds the files of a map on disk. ReadMap() itself opens nothing, so the files of an upload
// cannot make a server read a path.
#pragma once

#include <filesystem>
#include <vector>

#include "core/formats/text/text_file.h"

namespace signpost {

// Loads the files, and the tilesets, templates and images that they name, unless one of that name
// is among them. What cannot be found is left out, for ReadMap() to ask for. This is for a user's
// own files, and not for a server to call on what it was sent.
absl::StatusOr<std::vector<MapFile>> LoadWithNamedFiles(
    const std::vector<std::filesystem::path>& paths);

// In a folder of maps, a tileset or a template belongs to no one map. It goes with each Tiled map.
bool IsSharedByTiledMaps(const std::filesystem::path& path);
bool IsTiledMapPath(const std::filesystem::path& path);

}  // namespace signpost
