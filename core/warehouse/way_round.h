// The shortest walk across an open floor, round some boxes.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/base/status.h"
#include "core/warehouse/ground_box.h"

namespace signpost {

// How far a walk keeps from racks, and from obstacles. The second lets it through a narrow door.
inline constexpr double kRackClearance = 0.5;
inline constexpr double kObstacleClearance = 0.3;

// What a walk goes round. It may come closer than the clearance to a box that its end is closer to.
struct Barriers {
  std::vector<GroundBox> racks;
  std::vector<GroundBox> obstacles;
};

// A walk that FindWayRound() has found. `goal` is an index into its `goals`.
struct WayRound {
  std::vector<Position> bends;  // In order, without the two ends.
  size_t goal = 0;
};

// Returns the shortest walk from `start` to the nearest of `goals`, or to the first of several that
// are as near. Returns nullopt if the barriers cut `start` off from all of them.
//
// A shortest walk bends only at corners, so this is Dijkstra's algorithm over those. It may compare
// each pair of corners with each box. `spend` is told how many it compares, and can end the search
// with an error.
//
// A hall may have hundreds of pillars, of which a walk meets few. So the search starts without the
// obstacles, and is repeated with those that its walk met until that meets no more. A walk that is
// shortest among some of them and clear of the others is shortest among all.
absl::StatusOr<std::optional<WayRound>> FindWayRound(
    const Position& start, std::span<const Position> goals, const Barriers& barriers,
    const std::function<absl::Status(size_t)>& spend);

}  // namespace signpost
