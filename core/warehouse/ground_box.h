// The rectangles that racks, blocks and obstacles cover.
#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include "core/map/geometry.h"

namespace signpost {

// A rectangle of the floor, with its sides along x and y. Heights are ignored.
struct GroundBox {
  // Larger by `margin` on every side.
  GroundBox Grown(double margin) const {
    return {low - Position{margin, margin}, high + Position{margin, margin}};
  }

  std::array<Position, 4> Corners() const {
    return {low, Position{high.x, low.y, low.z}, high, Position{low.x, high.y, low.z}};
  }

  // By how much the box must grow to reach `point`. It is negative inside.
  double DistanceTo(const Position& point) const {
    return std::max({low.x - point.x, point.x - high.x, low.y - point.y, point.y - high.y});
  }

  // Boxes that only touch do not.
  bool Overlaps(const GroundBox& other) const {
    return low.x < other.high.x && high.x > other.low.x && low.y < other.high.y &&
           high.y > other.low.y;
  }

  // How far from `a` to `b`, from 0 to 1, a straight walk enters the box. Returns nullopt if it
  // misses the box or only touches it.
  std::optional<double> Entry(const Position& a, const Position& b) const {
    double enters = 0;
    double leaves = 1;
    for (size_t axis = 0; axis < 2; ++axis) {
      const double to_low = Coordinate(low - a, axis);
      const double to_high = Coordinate(high - a, axis);
      const double step = Coordinate(b - a, axis);
      if (step != 0) {
        enters = std::max(enters, std::min(to_low / step, to_high / step));
        leaves = std::min(leaves, std::max(to_low / step, to_high / step));
      } else if (to_low >= 0 || to_high <= 0) {
        return std::nullopt;
      }
    }
    return enters < leaves ? std::optional(enters) : std::nullopt;
  }

  Position low;
  Position high;
};

}  // namespace signpost
