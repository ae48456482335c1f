// Finds the files of a map on disk. ReadMap() itself opens nothing, so the files of an upload
// cannot make a server read a path.
#pragma once

#include <filesystem>
#include <vector>

#include "core/formats/text/text_file.h"

namespace signpost {

// Loads the files, and the tilesets, templates and images that they name, unless one of that name
// is among them. What cannot be found is left out, for ReadMap() to ask for. Fails if an image is
// outside the folder of its YAML file. `taken_along`, if given, gets the paths that were added.
// This is for a user's own files, and not for a server to call on what it was sent.
absl::StatusOr<std::vector<MapFile>> LoadWithNamedFiles(
    const std::vector<std::filesystem::path>& paths,
    std::vector<std::filesystem::path>* taken_along = nullptr);

}  // namespace signpost
