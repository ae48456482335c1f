// Whether an agent can walk straight to a point, and where it would be stopped.
#pragma once

#include <optional>

#include "core/query/trips.h"

namespace signpost {

struct Ray {
  bool is_clear;
  Position stop;  // The end, or else the last place before what is in the way.
};

// Whether the map knows its walls: it has a grid, a surface, or a link rule with walls.
inline bool KnowsWalls(const Graph& graph) {
  return graph.source_grid() != nullptr || graph.has_surface() || graph.link_sight() != nullptr;
}

// Walls, closures and obstacles stop the profile's whole body. Positions are those of its middle,
// in the graph's coordinates. On a surface, the walk follows the ground, and is not clear if it
// ends on another floor. An agent that is in a wall or a closure is stopped where it is. A link
// rule has only walls, against which a point is tested.
//
// Returns nullopt if the start is far outside the map. Requires KnowsWalls(). Thread-safe.
std::optional<Ray> Raycast(const MapView& map, const Position& start, const Position& end);

}  // namespace signpost
