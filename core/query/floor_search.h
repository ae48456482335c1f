// Searches over the cells of a map of waypoints, for the two things that its waypoints cannot do.
#pragma once

#include <vector>

#include "core/base/work_limit.h"
#include "core/graph/costs.h"

namespace signpost {

// Whether the agent fits in the cell, clear of walls and of closed waypoints.
bool HasRoomIn(const Costs& costs, NodeId cell);

// Whether the cell is a node at which costs are not just the floor's: an end of a one-way edge,
// say, or of a closed link. Only the graph's own edges lead on from there.
bool IsSpecialCell(const Costs& costs, NodeId cell);

// The cells from `first`, which has no room, to the nearest that has; without `first`. Among
// equally short ways, it takes the one that starts nearest to `agent`. Empty if there is none.
std::vector<NodeId> WalkOutOfClosure(const Costs& costs, NodeId first, const Position& agent);

// One step of the way that SearchFloor() finds.
struct FloorStep {
  NodeId to;     // A cell, or a node that is not on the floor.
  ArcIndex arc;  // kNoArc for a step between neighbouring cells.
};

// Returns the cheapest way from cell `first` to cell `last`, or nothing if there is none or `work`
// runs out. Waypoints stand only at the corners of walls, so a closed one can leave the others
// without a way round it, and the cells must then be searched.
std::vector<FloorStep> SearchFloor(const Costs& costs, NodeId first, NodeId last, WorkLimit* work);

}  // namespace signpost
