// How an agent gets between a location and the nodes round it, under one profile's costs.
#pragma once

#include <absl/container/inlined_vector.h>

#include "core/query/location.h"
#include "core/query/routes.h"

namespace signpost {

// A part of one edge, at the beginning or the end of a route.
struct EdgePart {
  double Cost(const Costs& costs) const {
    return arc == kNoArc ? 0 : share * costs.IgnoringClosures(arc);
  }
  double TicksIn(const Index& index) const {
    if (arc == kNoArc) return 0;
    return share * ToDouble(index.scale.ToTicks(index.costs->IgnoringClosures(arc)));
  }

  // The node at which the part meets the rest of the route; kNoNode if it is the whole route.
  NodeIndex node = kNoNode;
  // The arc in the direction walked, unless the agent backs out of a one-way edge. It is kNoArc if
  // the location is the node itself.
  ArcIndex arc = kNoArc;
  double share = 0;  // The share of the edge's length that is walked.
  Position point{};  // The end that is not `node`; the goal, if the part is the whole route.
};
using EdgeParts = absl::InlinedVector<EdgePart, 4>;

// Appends to `departures` the parts from a point of `edge` to the ends that an agent may make for.
// The agent keeps to the edge's direction. From an edge that has closed, it leaves by the nearer
// end.
void AddDepartures(const Index& index, const Extent& extent, const NearbyEdge& edge,
                   WorkLimit* work, EdgeParts& departures);

// For an agent in a barred cell of a grid: the steps that begin its shortest way out, to the
// nearest of the cells that they could lead to. The parts are whole steps.
EdgeParts StepsOutOfCell(const Costs& costs, const Extent& extent, NodeIndex cell,
                         const Position& agent, WorkLimit* work);

// The ways in which a route can begin at a location, and end at one. At a node, that is the node.
EdgeParts DeparturesFrom(const Index& index, const Extent& extent, const Location& start,
                         WorkLimit* work);
EdgeParts ArrivalsAt(const Costs& costs, const Extent& extent, const Location& goal);

// The way from a point of an edge to `goal` without leaving that edge, if there is one.
std::optional<EdgePart> AlongOneEdge(const Costs& costs, const NearbyEdge& edge,
                                     const Location& goal);

// The node that a location stands for in calls that take only nodes: the nearer end of its edge,
// or the other if that one is barred; on a map of waypoints, the one that is the shortest walk
// away. On the open ground of a surface, there is none.
NodeIndex NodeOf(const Index& index, const Location& location);

}  // namespace signpost
