// Chooses the ground that an obstacle blocks, where there is more than one floor.
#pragma once

#include "core/surface/obstacle.h"

namespace signpost {

// Every piece is grown by this many steps of the lattice at least, so that two which touch, or one
// that touches a wall, leave no crack between them.
inline constexpr double kSeal = 4;

struct Standing {
  std::vector<Obstacle::Piece> pieces;
  bool is_over_ground;  // Whether there is any above or below the outline, blocked or not.
};

// `outline` is that of one convex part of the shape, already grown.
Standing StandOnFloor(const Surface& surface, const ObstacleShape& shape,
                      std::span<const PlanPoint> outline);

}  // namespace signpost
