#pragma once

#include <array>
#include <optional>
#include <vector>

#include "core/map/grid.h"

namespace signpost {

inline constexpr size_t kMaxTriangles = 10'000'000;

struct Mesh {
  std::vector<Position> vertices;
  std::vector<std::array<uint32_t, 3>> triangles;
};

// Joins, both ways, the nodes that are near each other and can see each other.
struct LinkRule {
  double radius = 80;
  double max_slope_degrees = 90;
  double eye_height = 0;  // Rays run this far above the nodes.
  Mesh mesh{};            // Its triangles block sight from both sides.
  // Its walls block sight at every height. Tile (i, j) has its middle at (i, j) times the size.
  std::optional<Grid> walls{};
  double tile_size = 1;
};

}  // namespace signpost
