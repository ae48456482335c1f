// The front door for map files of every format.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "core/authoring/grid_drawing.h"
#include "core/base/memory_budget.h"
#include "core/graph/graph.h"

namespace signpost {

// Of all the files, or all the messages, of one map.
inline constexpr size_t kMaxUploadBytes = size_t{1} << 30;
// A file is in memory up to this many times while it is gathered and decoded.
inline constexpr size_t kFileCopies = 3;

struct MapFile {
  std::string name;  // For errors, and as a hint at the format.
  std::string bytes;
};

absl::StatusOr<MapFile> LoadMapFile(const std::filesystem::path& path);

// Whether the extension is one that map files have.
bool HasMapExtension(const std::filesystem::path& path);

// Reads one map: one file, or a DIMACS graph and its coordinates. The format is told from the
// contents. `rules` apply to a grid file, and are an error for any other. `memory`, if given, grows
// with the map, as in GraphBuilder; the files themselves are for the caller to count.
absl::StatusOr<std::shared_ptr<const Graph>> ReadMap(std::vector<MapFile> files,
                                                     const GridRules& rules = {},
                                                     Reservation* memory = nullptr);

// LoadMapFile for each path, then ReadMap.
absl::StatusOr<std::shared_ptr<const Graph>> ReadMapAt(
    const std::vector<std::filesystem::path>& paths, const GridRules& rules = {},
    Reservation* memory = nullptr);

}  // namespace signpost
