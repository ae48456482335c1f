// Steers one agent, on any kind of map and however unusual its place.
#include "core/query/any_angle.h"
#include "core/query/steering/walker.h"

namespace signpost {
namespace {

// Whether the agent has left the edges, and is on its way from `last_point` to the goal beside
// them. No edge in sight of the goal is nearer to it than that point, and a step to the goal keeps
// this true, so the agent cannot circle.
bool IsOnLastLine(const Walker& walker, const Position& last_point, const Position& goal) {
  constexpr double kDrift = 0.2;  // For each unit that it has come.
  const double progress = Distance(last_point, goal) - Distance(walker.place(), goal);
  const double drift = DistanceToSegment(last_point, goal, walker.place());
  return progress > 0 && drift <= std::max(walker.radius(), kDrift * progress) &&
         walker.CanWalkTo(goal, Body::kMiddle);
}

// Steers on a map of waypoints, where the agent follows the line of FindAnyAnglePath().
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

}  // namespace

Steering SteerOne(const MapView& map, const Location& agent, const Location& goal,
                  double arrive_radius, NodeIndex heading) {
  const Graph& graph = map.graph();
  if (!agent.known()) return {Outcome::kUnknownStart};
  if (!goal.known() || (goal.node != kNoNode && !graph.has_position(goal.node)))
    return {Outcome::kUnknownGoal};
  if (map.extent().Coincide(agent.given, goal.given)) return ArrivedAt(graph, goal);
  const Steering steering = graph.open_floor()
                                ? SteerOnFloor(map, agent, goal, arrive_radius)
                                : SteerOnGraph(map, agent, goal, arrive_radius, heading);
  const std::optional<Position> beyond = PointBeyond(graph, goal);
  if (!beyond || steering.outcome == Outcome::kUnreachable) return steering;

  // The goal lies beside the edges, so the route ends with a straight line from goal.point to it.
  const Walker walker(map, agent, arrive_radius);
  const auto go_to = [&](const Position& point) {
    return Steering{Outcome::kFound, point, goal.NearerNode(graph)};
  };
  const bool is_on_last_line = walker.IsOn(goal.point) || IsOnLastLine(walker, goal.point, *beyond);
  if (!is_on_last_line && steering.outcome != Outcome::kArrived) return steering;
  if (walker.IsAt(*beyond) && (is_on_last_line || walker.CanWalkTo(*beyond, Body::kMiddle)))
    return ArrivedAt(graph, goal);
  if (is_on_last_line) return go_to(*beyond);
  // It joins the line within its radius of the last point, where no other edge leads it away.
  const Position on_line =
      Between(goal.point, *beyond, std::min(1.0, arrive_radius / 2 / goal.distance));
  return go_to(walker.CanWalkTo(on_line) ? on_line : goal.point);
}

}  // namespace signpost
