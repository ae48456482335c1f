// Routes between any two locations on a map of waypoints.
#pragma once

#include <vector>

#include "core/query/location.h"
#include "core/query/routes.h"

namespace signpost {

// A point of a route, and the straight line that leads to it.
struct Bend {
  Position point;
  NodeIndex node = kNoNode;  // If the point is one.
  ArcIndex arc = kNoArc;     // If the line is an edge, or a part of one.
  double cost = 0;
};

// A route as straight lines between its bends.
struct AnyAnglePath {
  Outcome outcome;            // kFound or kUnreachable.
  std::vector<Bend> bends{};  // At least two, with both ends.
  double cost = kNoRoute;
};

// Finds a route over the floor as straight lines. Requires index.graph->open_floor(), and two known
// locations. An agent that starts where it does not fit walks out to the nearest cell where it
// does. A goal there is unreachable.
AnyAnglePath FindAnyAnglePath(const Index& index, const Extent& extent, const Location& start,
                              const Location& goal, WorkLimit* work = nullptr);

// The waypoint that is the shortest walk away from an open cell, or kNoNode.
NodeIndex NearestWaypoint(const Index& index, NodeId cell);

}  // namespace signpost
