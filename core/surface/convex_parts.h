// Cuts a polygon into convex parts.
#pragma once

#include <span>
#include <vector>

#include "core/surface/plan.h"

namespace signpost {

// The most points of a polygon that is not convex.
inline constexpr size_t kMaxPointsToCut = 1'024;

// Returns outlines that make up the polygon, as indexes into `points`, which run anticlockwise.
// Every side of the polygon is a side of one. Returns none if the polygon crosses itself, or has
// too many points. It may touch itself, as one does that has a hole and a cut that leads there.
std::vector<std::vector<uint32_t>> ConvexParts(std::span<const PlanPoint> points);

}  // namespace signpost
