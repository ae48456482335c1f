// What the two ways of steering share.
#pragma once

#include <algorithm>

#include "core/map/geometry.h"
#include "core/query/clear_walk.h"
#include "core/query/steering.h"

namespace signpost {

inline constexpr size_t kStepsALookup = 8;  // Of a WorkLimit.

// Whether the game must hear of the step to `node`, so that no radius may pass over it.
inline bool MustBeReported(const Graph& graph, ArcIndex arc, NodeIndex node) {
  return (arc != kNoArc && IsLink(graph, arc)) ||
         (node != kNoNode && !graph.note(node).tags.empty());
}

// An agent's body, and what it can be said to have reached.
class Walker {
 public:
  Walker(const Terrain& terrain, const Location& location, double radius)
      : terrain_(terrain),
        location_(location),
        // Height does not matter to an agent on its way over a grid.
        place_(location.cell && location.is_exact ? location.point : location.given),
        radius_(radius) {}

  const Position& place() const { return place_; }
  double radius() const { return radius_; }

  bool IsOn(const Position& point) const { return terrain_.extent().Coincide(place_, point); }
  bool IsAt(const Position& point) const {
    return IsOn(point) || Distance(place_, point) <= radius_;
  }
  bool CanWalkTo(const Position& point, Body body = Body::kWhole) const {
    Spend(terrain_.work, kStepsALookup + static_cast<size_t>(std::min(radius_, 1e6)));
    return IsClearWalk(terrain_.costs(), place_, point, body);
  }
  bool IsInCellOf(const Position& point) const {
    return location_.cell && location_.is_exact &&
           terrain_.graph().source_grid()->CellAround(point) == location_.cell;
  }

  // For an agent whose route has nothing left but the straight line to `end`.
  bool HasArrived(const Location& goal, const Position& end) const {
    const auto is_near = [&](const Position& point) {
      return terrain_.extent().Coincide(location_.given, point) ||
             Distance(location_.given, point) <= radius_;
    };
    if (IsInCellOf(end)) return is_near(end) || (goal.is_exact && is_near(goal.given));
    return is_near(end) && (IsOn(end) || CanWalkTo(end, Body::kMiddle));
  }

 private:
  const Terrain& terrain_;
  const Location& location_;
  const Position place_;
  const double radius_;
};

// These two take known locations. The first is for graphs and grids, the second for waypoints.
Steering SteerOnGraph(const Terrain& terrain, const Location& agent, const Location& goal,
                      double radius, NodeIndex heading);
Steering SteerOnFloor(const Terrain& terrain, const Location& agent, const Location& goal,
                      double radius);

}  // namespace signpost
