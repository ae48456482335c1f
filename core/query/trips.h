// Routes between any two locations. Unlike those of routes.h, they may begin and end between nodes.
#pragma once

#include "core/query/edge_parts.h"

namespace signpost {

inline constexpr size_t kStepsPerLookup = 8;  // What one lookup spends from a WorkLimit.

// What a question about locations is asked of: one profile's index, the spatial index of the same
// graph, and an optional limit on work. It owns none of them.
struct MapView {
  const Graph& graph() const { return *index.graph; }
  const Costs& costs() const { return *index.costs; }
  const Extent& extent() const { return spatial.extent(); }

  const Index& index;
  const SpatialIndex& spatial;
  WorkLimit* work = nullptr;
};

// A whole route between two locations.
struct Trip {
  Outcome outcome;
  double cost = kNoRoute;
  // The nodes on the way: `first`, then those of the legs. A trip may pass none.
  NodeIndex first = kNoNode;
  std::vector<Leg> legs{};
  // The parts of edges before the first node and after the last, where the arcs are not kNoArc.
  // A trip along one edge has only the first.
  EdgePart first_part{};
  EdgePart last_part{};
  // Only if an end lies between nodes, or the trip runs at any angle: all of it, with both ends.
  std::vector<Position> line{};
};

// Finds the cheapest trip. On a surface it runs at any angle. So it does on a map of waypoints,
// unless both ends are nodes and `any_angle` is false.
Trip FindTrip(const MapView& map, const Location& start, const Location& goal,
              bool any_angle = false);

// For a goal that cannot be reached: the trip to the reachable node that is closest to it, in a
// straight line, or without positions in steps over any edges. On a surface, it ends at the closest
// point. Its outcome is kPartial.
Trip FindPartialTrip(const MapView& map, const Location& start, const Location& goal,
                     bool any_angle, const std::function<bool()>& abandoned);

// For a trip with a part of an edge: makes its line follow its legs, as after they were changed.
void DrawLine(const Graph& graph, Trip& trip);

// The beginning of a trip, as FindTripHop() returns it.
struct TripHop {
  Outcome outcome;
  // The node to make for; the start's own, unless found. kNoNode if the trip goes to `point` first.
  NodeIndex next = kNoNode;
  Position point{};  // Meaningless if `next` is a node.
  // For a caller that can only name nodes: `next`, or else the node that `point` is on the way to.
  NodeIndex towards = kNoNode;
  double remaining_cost = kNoRoute;  // As in Hop.
};
// Finds only where the cheapest trip goes first, and what it costs.
TripHop FindTripHop(const MapView& map, const Location& start, const Location& goal);

}  // namespace signpost
