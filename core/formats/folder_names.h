// Which map each file in a folder of maps belongs to.
#pragma once

#include <filesystem>
#include <string>

namespace signpost {

// Returns "city" for city.map and for city-nodes.csv, and the folder's own name for a bare
// node.csv. Empty for a file that belongs to no one map, such as a tileset or a README.
std::string MapNameOf(const std::filesystem::path& path);

// Whether a Tiled map may name this file as a tileset or a template. Only the contents of a .json
// file tell whether it is one of those or a map.
bool MayBeTiledAsset(const std::filesystem::path& path);

}  // namespace signpost
