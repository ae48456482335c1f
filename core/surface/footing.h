// Between positions in space and the ground of a surface.
#pragma once

#include <optional>
#include <vector>

#include "core/base/work_limit.h"
#include "core/surface/surface.h"

namespace signpost {

// The ground that a position stands for.
struct Footing {
  Spot spot;
  Position point;
  bool is_plumb;  // The point is straight below or above the position.
};

// Finds the ground beneath `position`. Ground above it counts as three times as far, and other
// ground wins if it is three times as near, so that feet which have sunk in a little, or are just
// over the rim of a bridge, stay on their floor. With nothing above or below within the agent's
// height, it is the nearest.
//
// Returns nullopt if there is no ground within the two limits, or if `work` runs out.
std::optional<Footing> FindFooting(const Surface& surface, const Position& position,
                                   double max_distance = INFINITY,
                                   double max_height_difference = INFINITY,
                                   WorkLimit* work = nullptr);

// Appends the points between two spots at which the ground's slope changes, so that straight lines
// through them stay within the surface's height tolerance. Requires that `from` sees `to`.
void AddPointsOnGround(const Surface& surface, const Spot& from, const Spot& to,
                       std::vector<Position>& line);

// The first of those points that is further from `from` than `min_distance`, in plan.
std::optional<Position> NextPointOnGround(const Surface& surface, const Spot& from, const Spot& to,
                                          double min_distance);

}  // namespace signpost
