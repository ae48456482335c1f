// Steering for bodies that keep off each other and off the walls.
#pragma once

#include <span>
#include <vector>

#include "core/query/steering/steering.h"

namespace signpost {

// An agent's body. Like its position, all of this is in users' coordinates and units.
struct FreeBody {
  Position velocity;
  double radius;
  double max_speed;
};

// About the most memory that SteerCrowd() takes for each agent.
inline constexpr size_t kCrowdBytesPerAgent = 2'048;

// Steers as a Steerer with `smooth` does, and returns a velocity for each agent. If all of them
// keep theirs for up to `tick_seconds`, none enters a wall or another body. On a surface, a
// velocity follows the slope of the ground.
//
// With a `tick_seconds` of 0, a tick may last a tenth of a second, or for as long as no body goes
// further than its radius. An `arrive_radius` of 0 becomes a quarter of the least radius. An agent
// whose radius or speed is negative or not finite is unknown.
//
// Requires a map with a grid or a surface, and spans of one length. Thread-safe.
std::vector<Position> SteerCrowd(const MapView& map, SteerOptions options, double tick_seconds,
                                 std::span<const Agent> agents, std::span<const FreeBody> bodies,
                                 std::span<Steering> answers);

}  // namespace signpost
