// Reads maps from files of every format; docs/formats.md lists them. Errors name the file and the
// line. All of these functions are thread-safe.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/memory_budget.h"
#include "core/build/built_map.h"
#include "core/formats/readers/tile_rules.h"
#include "core/formats/sheets/table_rules.h"
#include "core/formats/text/text_file.h"
#include "core/map/account.h"
#include "core/map/grid_drawing.h"

namespace signpost {

// The most bytes in all the files, or all the messages, of one map.
inline constexpr size_t kMaxUploadBytes = size_t{1} << 30;
// A file is in memory up to this many times while it is gathered and decoded.
inline constexpr size_t kFileCopies = 3;

// How to link the nodes that were uploaded, or make waypoints or a surface. What is set here
// overrides the map's own LinkRule, SurfaceSpec and MapParts.
struct NetRules {
  // The slope and the climb are a surface's too, if the map has one.
  bool asks_only_for_links() const { return radius || eye_height || tile_size || sight_only; }
  bool asks_for_links() const { return asks_only_for_links() || max_slope_degrees || max_climb; }
  bool asks_for_surface() const { return surface || navmesh || agent_radius || agent_height; }
  void ApplyTo(LinkRule& rule) const {
    rule.radius = radius.value_or(rule.radius);
    rule.max_slope_degrees = max_slope_degrees.value_or(rule.max_slope_degrees);
    rule.eye_height = eye_height.value_or(rule.eye_height);
    rule.tile_size = tile_size.value_or(rule.tile_size);
    if (max_climb) rule.max_climb = max_climb;
    if (sight_only) rule.max_climb.reset();
  }

  bool operator==(const NetRules&) const = default;

  std::optional<double> radius;
  std::optional<double> max_slope_degrees;
  std::optional<double> eye_height;
  std::optional<double> tile_size;
  std::optional<double> waypoint_width;  // The width of the agent for which to make waypoints.
  std::optional<UpAxis> up_axis;
  std::optional<double> max_climb;
  bool sight_only = false;
  bool surface = false;  // Make one of the grid, or bake one from the mesh.
  bool navmesh = false;  // The mesh's faces are the surface's polygons.
  std::optional<double> agent_radius;
  std::optional<double> agent_height;
};

// What a user says of files that their contents do not. Each is an error for a format that it does
// not apply to.
struct ReadRules {
  GridRules grid{};
  TableRules table{};
  NetRules net{};
  // Tags and names that differ only in letter case are meant to differ. It applies to any format.
  bool case_sensitive = false;
  std::string encoding{};  // For text files that have no byte order mark; UTF-8 if empty.
  TileRules tiles{};

  // Sets one rule from text, by the name of its flag, such as "corner-cutting" or "max_slope".
  // Fails if there is no such rule, or if `text` is no value for it.
  absl::Status Parse(std::string_view name, std::string_view text);
};

// Told how much of a level has been baked, from 0 to 1. An error that it returns ends the reading.
using BakeProgress = std::function<absl::Status(double fraction)>;

// Reads a whole file or pipe into memory. Fails with NOT_FOUND if it cannot be read, and with
// RESOURCE_EXHAUSTED if it is larger than kMaxUploadBytes.
absl::StatusOr<MapFile> LoadMapFile(const std::filesystem::path& path);

// Reads the files of one map, in any order. The format is told from the contents. `memory`, if
// given, grows with the map, as in BuildMap; the files themselves are for the caller to count.
// `account`, if given, is told how they were read.
absl::StatusOr<std::shared_ptr<const BuiltMap>> ReadMap(std::vector<MapFile> files,
                                                        const ReadRules& rules = {},
                                                        Reservation* memory = nullptr,
                                                        Account* account = nullptr,
                                                        const BakeProgress& progress = nullptr);

// Calls LoadMapFile() for each path, and then ReadMap().
absl::StatusOr<std::shared_ptr<const BuiltMap>> ReadMapAt(
    const std::vector<std::filesystem::path>& paths, const ReadRules& rules = {},
    Reservation* memory = nullptr, Account* account = nullptr,
    const BakeProgress& progress = nullptr);

// Builds a map from the bytes that EncodeMap() gave. Fails with DATA_LOSS if they are damaged.
absl::StatusOr<std::shared_ptr<const BuiltMap>> ReadStoredMap(std::string_view bytes,
                                                              Reservation* memory = nullptr);

}  // namespace signpost
