// Steering on a map of waypoints, where the agent follows the line of FindAnyAnglePath.
#include "core/query/any_angle.h"
#include "core/query/walker.h"

namespace signpost {

Steering SteerOnFloor(const MapView& map, const Location& agent, const Location& goal,
                      double radius) {
  const Graph& graph = map.graph();
  const Walker walker(map, agent, radius);
  const Steering arrived = ArrivedAt(graph, goal);
  if (walker.IsInCellOf(goal.point) && walker.HasArrived(goal, goal.point)) return arrived;
  const AnyAnglePath path = FindAnyAnglePath(map.index, map.extent(), agent, goal, map.work);
  if (path.outcome != Outcome::kFound) return {path.outcome};

  const auto go_to = [](const Bend& bend) {
    return Steering{Outcome::kFound, bend.point, bend.node, bend.node != kNoNode, bend.arc};
  };
  if (agent.cell && !agent.is_exact) return go_to(path.bends[0]);
  // Pass over the bends that the agent is at already, as long as it can walk on from each.
  for (size_t i = 1;; ++i) {
    const Bend& bend = path.bends[i];
    const bool is_last = i + 1 == path.bends.size();
    if (i > 1 && MustBeReported(graph, bend.arc, bend.node) && !walker.IsOn(bend.point))
      return go_to(bend);
    if (is_last) return walker.HasArrived(goal, bend.point) ? arrived : go_to(bend);
    if (!walker.IsAt(bend.point)) return go_to(bend);
    const Bend& next = path.bends[i + 1];
    const bool in_its_cell = walker.IsInCellOf(bend.point);
    const bool by_listed_edge = next.arc != kNoArc && !graph.edge(next.arc).is_link;
    const bool may_pass =
        by_listed_edge ? in_its_cell || !agent.cell
                       : walker.CanWalkTo(next.point, in_its_cell ? Body::kMiddle : Body::kWhole);
    if (!walker.IsOn(bend.point) && !may_pass) return go_to(bend);
  }
}

}  // namespace signpost
