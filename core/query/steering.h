// Steering: where an agent that moves freely between ticks should walk next. It keeps no state, so
// it is thread-safe.
#pragma once

#include "core/query/trips.h"

namespace signpost {

// How LocateForSteering() treats an agent or a goal.
struct SteerOptions {
  // An agent this close to a point of its route is at it.
  double arrive_radius = 0;
  // An agent or a goal that would have to be moved further than this is unknown.
  NearestLimits limits{};
};

// The answer of Steer().
struct Steering {
  Outcome outcome;
  Position point{};  // Where to walk straight to, if found.
  // The node at that point, or else the one that the agent's edge leads to; the goal's, on arrival.
  // It is kNoNode on the open floor between waypoints.
  NodeIndex next = kNoNode;
  bool point_is_node = false;
  ArcIndex arc = kNoArc;  // The edge that leads there, if the agent is on one or about to be.
};

// Locates an agent, or a goal, for Steer().
Location LocateForSteering(const SpatialIndex& spatial, const Position& position,
                           const SteerOptions& options);

// Where an agent should walk next. It is sent to whichever end of its edge is the better way to the
// goal, counting what is left of the edge. So it finishes an edge before it turns, and the same
// answer holds all along the edge. It is never sent through a wall that the map knows, and has
// arrived only if all that is left of its route is within its radius.
//
// `heading` is the node that the agent was last sent to, if any. While it is within arrive_radius
// of an edge to that node, it is on that edge even if another is nearer.
Steering Steer(const MapView& map, const Location& agent, const Location& goal,
               double arrive_radius, NodeIndex heading = kNoNode);

// Whether a game must hear that an agent takes the edge: it has a name or tags, or is a leap.
bool IsReportedEdge(const Graph& graph, ArcIndex arc);

}  // namespace signpost
