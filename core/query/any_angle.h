// Routes between any two positions on a map of waypoints.
#pragma once

#include <vector>

#include "core/query/routes.h"

namespace signpost {

struct AnyAnglePath {
  Outcome outcome;                 // An end is unknown if the agent does not fit there.
  std::vector<Position> points{};  // With both ends.
  std::vector<NodeIndex> nodes{};  // Those of the points between the ends that are nodes.
  double cost = 0;
};

// Requires index.graph->open_floor().
AnyAnglePath FindAnyAnglePath(const Index& index, const Position& start, const Position& goal);

// The one that is the shortest walk away, or kNoNode. Returns nullopt where the agent does not fit.
std::optional<NodeIndex> NearestWaypoint(const Index& index, const Position& position);

}  // namespace signpost
