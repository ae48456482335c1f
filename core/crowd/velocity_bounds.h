// The velocities that keep a body clear of what is round it, and the best of those.
#pragma once

#include <span>

#include "core/map/geometry.h"

namespace signpost {

// Allows the velocities whose part along `normal` is at most `speed`. All vectors here are in plan.
struct VelocityBound {
  Position normal;  // Of length 1.
  double speed;     // Never negative, so that standing still is always allowed.
};

// The velocity nearest to `wish` that keeps to every bound and to `max_speed`.
Position NearestAllowed(const Position& wish, double max_speed,
                        std::span<const VelocityBound> bounds);

inline double LengthOf(const Position& vector) { return std::sqrt(Dot(vector, vector)); }
inline Position LeftOf(const Position& vector) { return {-vector.y, vector.x}; }

}  // namespace signpost
