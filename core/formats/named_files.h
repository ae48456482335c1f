// The other files that a map's file names: Tiled's tilesets and templates, and ROS's images.
#pragma once

#include <string>
#include <vector>

#include "core/base/reader_memory.h"
#include "core/formats/text/text_file.h"

namespace signpost {

inline constexpr size_t kMaxOccupancyYamlBytes = 64 << 10;

// Empty unless the file is the YAML file of an occupancy map.
std::string ImagePathIn(const MapFile& file);

// The paths of the tilesets and templates that a file names; none unless it is one of Tiled's.
std::vector<std::string> TiledAssetsNamedBy(const MapFile& file, ReaderMemory& memory);

// Whether the file is a tileset or a template, going by its contents.
bool IsTiledAsset(const MapFile& file, ReaderMemory& memory);
// The same, if the whole file parses. A map that breaks off early can look like a tileset.
bool IsWellFormedTiledAsset(const MapFile& file, ReaderMemory& memory);

}  // namespace signpost
