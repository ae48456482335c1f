// How the cells of a map of waypoints relate to its closures and its waypoints.
#pragma once

#include <vector>

#include "core/graph/costs.h"

namespace signpost {

// Whether the agent fits in the cell, clear of walls and of closed waypoints.
bool HasRoomIn(const Costs& costs, NodeId cell);

// The cells from `first`, which has no room, to the nearest that has; without `first`. Among
// equally short ways, it takes the one that starts nearest to `agent`. Empty if there is none.
std::vector<NodeId> WalkOutOfClosure(const Costs& costs, NodeId first, const Position& agent);

// The waypoint that is the shortest walk away from an open cell, or kNoNode.
NodeIndex NearestWaypoint(const Costs& costs, NodeId cell);

}  // namespace signpost
