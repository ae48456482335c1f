// The shortest walk across an open floor, round some boxes.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/base/status.h"
#include "core/warehouse/ground_box.h"

namespace signpost {

// How far a walk keeps from each box. It may come closer to one that its end is closer to.
inline constexpr double kWalkClearance = 0.5;

// A walk that FindWayRound() has found. `goal` is an index into its `goals`.
struct WayRound {
  std::vector<Position> bends;  // In order, without the two ends.
  size_t goal = 0;
};

// Returns the shortest walk from `start` to the nearest of `goals`, or to the first of several that
// are as near. Returns nullopt if the boxes cut `start` off from all of them.
//
// A shortest walk bends only at corners, so this is Dijkstra's algorithm over those. It may compare
// each pair of corners with each box. `spend` is told how many it compares, and can end the search
// with an error.
absl::StatusOr<std::optional<WayRound>> FindWayRound(
    const Position& start, std::span<const Position> goals, std::span<const GroundBox> boxes,
    const std::function<absl::Status(size_t)>& spend);

}  // namespace signpost
