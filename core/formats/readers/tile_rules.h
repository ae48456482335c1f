// The rules for reading Tiled maps and files of bare numbers. ReadRules::Parse() sets them from
// text.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace signpost {

inline constexpr int64_t kMaxWallValues = 100'000;

// What a user says of such files that their contents do not.
struct TileRules {
  enum class Numbers : uint8_t {
    kUnset,
    kTiles,   // A grid, in which each number is a kind of tile.
    kCosts,   // A grid, in which each number is the cost of crossing its cell.
    kMatrix,  // The cost of the edge from each node to each other.
  };

  bool operator==(const TileRules&) const = default;

  Numbers numbers = Numbers::kUnset;
  // The numbers, or Tiled's global tile ids, that are walls. It may be given and empty.
  std::optional<std::vector<int64_t>> wall_values{};
  // The layers of a Tiled map in which every tile or shape is a wall.
  std::vector<std::string> wall_layers{};
};

}  // namespace signpost
