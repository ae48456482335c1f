// Chooses velocities for discs in a plane, so that none run into each other.
#pragma once

#include <span>
#include <vector>

#include "core/crowd/near_bodies.h"
#include "core/crowd/velocity_bounds.h"

namespace signpost {

// A body that wants to move. All vectors are in plan.
struct Jostler {
  NearBodies::Disc disc{};  // Its reach is worked out by Jostle().
  Position velocity{};      // The one that it has.
  Position wish{};          // The one that it would take if it were alone.
  double max_speed = 0;
  double to_stop = INFINITY;  // How far it is from where it means to stop.
  bool takes_part = false;
  bool is_fixed = false;  // It takes its wish, whatever is round it.
  // The bounds of its walls, in a list that all share.
  uint32_t first_bound = 0;
  uint32_t bound_count = 0;
};

// Returns a velocity for each. If all keep theirs for up to `seconds`, no two that are apart come
// to overlap, and none passes a bound of its walls.
//
// Each body first turns its wish aside from those that it would soon meet. They then choose in
// order, as PlanMoves() has units do. One that wants to move into a neighbour who has not chosen
// pushes it, the neighbour chooses first, and the pusher goes only as far as that leaves room. So
// standing still is always safe, and the first in the order always gets through.
std::vector<Position> Jostle(std::vector<Jostler> bodies, std::span<const VelocityBound> walls,
                             double seconds, double floor_height, WorkLimit* work);

}  // namespace signpost
