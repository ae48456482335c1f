#pragma once

#include "core/index/spatial_index.h"
#include "core/query/routes.h"

namespace signpost {

struct SteerOptions {
  // An agent this close to a node is at it.
  double arrive_radius = 0;
  // An agent further than this from every node and edge is an unknown start.
  NearestLimits limits{};
};

struct Steering {
  Outcome outcome;
  NodeIndex next = kNoNode;  // The node to walk straight to; the goal, on arrival.
  ArcIndex arc = kNoArc;     // The edge that leads there, if the agent is on one or about to be.
};

// Where an agent at any position should walk next. It is put on the edge that it is nearest to, and
// sent to whichever end is the better way to the goal, counting what is left of the edge. So it
// finishes an edge before it turns, and the same answer holds all along the edge. An agent on an
// edge that has closed leaves by the nearer end.
//
// `heading` is the node that the agent was last sent to, if any. While it is within arrive_radius
// of an edge to that node, it is on that edge even if another is nearer.
Steering Steer(const Index& index, const SpatialIndex& spatial, const Position& agent,
               NodeIndex goal, const SteerOptions& options, NodeIndex heading = kNoNode);

// Whether a game must hear that an agent takes the edge: it has a name or tags, or is a leap.
bool IsLink(const Graph& graph, ArcIndex arc);

}  // namespace signpost
