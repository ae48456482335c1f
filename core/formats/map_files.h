// The front door for map files of every format.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "core/base/memory_budget.h"
#include "core/formats/sheets/table_rules.h"
#include "core/formats/text/text_file.h"
#include "core/graph/graph.h"
#include "core/map/account.h"
#include "core/map/grid_drawing.h"
#include "core/map/net_rules.h"

namespace signpost {

// Of all the files, or all the messages, of one map.
inline constexpr size_t kMaxUploadBytes = size_t{1} << 30;
// A file is in memory up to this many times while it is gathered and decoded.
inline constexpr size_t kFileCopies = 3;

// Each is an error for a format that it does not apply to.
struct ReadRules {
  GridRules grid{};
  TableRules table{};
  NetRules net{};
  // Tags and names that differ only in letter case are meant to differ. It applies to any format.
  bool case_sensitive = false;
  std::string encoding{};  // Of the text files that have no byte order mark; UTF-8 if empty.

  // Sets one by the name of its flag, such as "corner-cutting" or "max_slope".
  absl::Status Parse(std::string_view name, std::string_view text);
};

absl::StatusOr<MapFile> LoadMapFile(const std::filesystem::path& path);

// The map that a file in a folder belongs to: "city" for city.map and for city-nodes.csv, and the
// folder's own name for a bare node.csv. Empty if the extension is not one that map files have.
std::string MapNameOf(const std::filesystem::path& path);

// Reads the files of one map, in any order. The format is told from the contents. `memory`, if
// given, grows with the map, as in GraphBuilder; the files themselves are for the caller to count.
// `account`, if given, is told how they were read.
absl::StatusOr<std::shared_ptr<const Graph>> ReadMap(std::vector<MapFile> files,
                                                     const ReadRules& rules = {},
                                                     Reservation* memory = nullptr,
                                                     Account* account = nullptr);

// LoadMapFile for each path, then ReadMap.
absl::StatusOr<std::shared_ptr<const Graph>> ReadMapAt(
    const std::vector<std::filesystem::path>& paths, const ReadRules& rules = {},
    Reservation* memory = nullptr, Account* account = nullptr);

}  // namespace signpost
