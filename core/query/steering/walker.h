// What steering on a graph and steering over the ground share.
#pragma once

#include <absl/functional/function_ref.h>

#include <algorithm>

#include "core/map/geometry.h"
#include "core/query/clear_walk.h"
#include "core/query/steering/steering.h"
#include "core/surface/ground.h"

namespace signpost {

// Whether the game must hear of the step to `node`, so that no radius may pass over it.
inline bool MustBeReported(const Graph& graph, ArcIndex arc, NodeIndex node) {
  return (arc != kNoArc && IsReportedEdge(graph, arc)) ||
         (node != kNoNode && !graph.note(node).tags.empty());
}

// The answer for an agent that has reached `goal`.
inline Steering ArrivedAt(const Graph& graph, const Location& goal) {
  return {.outcome = Outcome::kArrived, .next = goal.NearerNode(graph)};
}

// An agent's body, and what it can be said to have reached. The map and the location must outlive
// it.
class Walker {
 public:
  Walker(const MapView& map, const Location& location, double radius)
      : map_(map), location_(location), place_(PlaceOf(map.graph(), location)), radius_(radius) {}

  const Position& place() const { return place_; }
  double radius() const { return radius_; }

  // An agent is *on* a point that coincides with its place, and *at* any point within its radius.
  bool IsOn(const Position& point) const {
    if (!location_.spot) return map_.extent().Coincide(place_, point);
    // On a slope, a place that was rounded in plan has another height too.
    const UpAxis up = map_.graph().up_axis();
    const double height = Height(point, up);
    return std::abs(Height(place_, up) - height) <=
               map_.graph().ground()->surface().height_tolerance() &&
           map_.extent().Coincide(AtHeight(OnGround(place_, up), height, up), point);
  }
  bool IsAt(const Position& point) const {
    return IsOn(point) || Distance(place_, point) <= radius_;
  }
  bool CanWalkTo(const Position& point, Body body = Body::kWhole) const {
    Spend(map_.work, kStepsPerLookup + static_cast<size_t>(std::min(radius_, 1e6)));
    return IsClearWalk(map_.costs(), place_, point, body);
  }
  bool IsInCellOf(const Position& point) const {
    return location_.cell && location_.is_exact &&
           map_.graph().source_grid()->CellAround(point) == location_.cell;
  }

  // Whether an agent has arrived, when its route has nothing left but the straight line to `end`.
  bool HasArrived(const Location& goal, const Position& end) const {
    const auto is_near = [&](const Position& point) {
      return map_.extent().Coincide(location_.given, point) ||
             Distance(location_.given, point) <= radius_;
    };
    if (IsInCellOf(end)) return is_near(end) || (goal.is_exact && is_near(goal.given));
    return is_near(end) && (IsOn(end) || CanWalkTo(end, Body::kMiddle));
  }

 private:
  // Height does not matter to an agent on its way over a grid or a surface.
  static Position PlaceOf(const Graph& graph, const Location& location) {
    if (!location.spot) return location.cell && location.is_exact ? location.point : location.given;
    const UpAxis up = graph.up_axis();
    return AtHeight(OnGround(location.given, up), Height(location.point, up), up);
  }

  const MapView& map_;
  const Location& location_;
  const Position place_;
  const double radius_;
};

// Steers one agent, which `along_route` does for two known locations as far as the goal's point on
// the map. The answer's point is in the graph's coordinates, and is set only if it is kFound.
Steering SteerOne(const MapView& map, const Location& agent, const Location& goal,
                  double arrive_radius, absl::FunctionRef<Steering()> along_route);
// Steers on a graph or a grid. `heading` is as in Agent. Requires two known locations.
Steering SteerOnGraph(const MapView& map, const Location& agent, const Location& goal,
                      double radius, NodeIndex heading);

}  // namespace signpost
