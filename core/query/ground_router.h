// Routes between locations, on a surface or at any angle among waypoints.
#pragma once

#include <span>

#include "core/query/trips.h"
#include "core/walk/walk_router.h"

namespace signpost {

// Whether the route between two locations runs over the ground, and not along the graph's edges.
inline bool RunsOverGround(const Graph& graph, const Location& start, const Location& goal) {
  const auto is_node = [](const Location& end) { return end.node != kNoNode && !end.is_position; };
  return graph.has_surface() || (graph.open_floor() && !(is_node(start) && is_node(goal)));
}

// Asks a WalkRouter on behalf of known locations. An agent that starts in an obstacle, or where it
// does not fit, first walks out to the nearest free ground. A goal there is unreachable.
//
// Requires a graph with a ground(). The map must outlive it. Not thread-safe.
class GroundRouter {
 public:
  // A goal, with the work that all routes to it share.
  struct Goal {
    Location location;
    WalkGoal walk;
  };

  explicit GroundRouter(const MapView& map) : map_(map), router_(map.index, map.work) {}

  const Walkways& ways() const { return router_.ways(); }

  Goal Aim(const Location& goal) const;
  Walk Find(const Location& start, Goal& goal);
  // Returns the cost from each start to each goal, row by row and within 0.01%. It is kNoRoute
  // where there is no route, or a location is unknown.
  std::vector<double> Matrix(std::span<const Location> starts, std::span<const Location> goals);
  // On a surface: the reachable place that is nearest to `goal`, in a straight line. It is unknown
  // if the start is shut in for good.
  Location NearestReachable(const Location& start, const Location& goal);

  // The walk as a trip, whose line follows the heights of the ground.
  Trip TripOf(const Walk& walk) const;

 private:
  WalkEnd EndAt(const Location& location) const;
  WalkEnd StartAt(const Location& start) const;
  // The ways to free ground, of which there are none if the start is free already. A walk that is
  // not found means that the start is shut in for good.
  std::vector<Walk> WaysOut(const Location& start) const;
  Location LocationOf(const Bend& bend) const;
  void FillRow(const Location& start, std::span<Goal> goals, std::span<double> costs);
  Walk FindFromFree(const Location& start, Goal& goal);
  // The way within one gate or along one listed edge, if there is one.
  Walk ShortWay(const Location& start, const Location& goal) const;
  Walk ThroughMiddles(const Walk& walk) const;

  const MapView map_;
  WalkRouter router_;
};

}  // namespace signpost
