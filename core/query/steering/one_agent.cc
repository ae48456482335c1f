// Steers one agent, on any kind of map and however unusual its place.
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

}  // namespace

Steering SteerOne(const MapView& map, const Location& agent, const Location& goal,
                  double arrive_radius, absl::FunctionRef<Steering()> along_route) {
  const Graph& graph = map.graph();
  if (!agent.known()) return {Outcome::kUnknownStart};
  if (!goal.known() || (goal.node != kNoNode && !graph.has_position(goal.node)))
    return {Outcome::kUnknownGoal};
  if (map.extent().Coincide(agent.given, goal.given)) return ArrivedAt(graph, goal);
  const Steering steering = along_route();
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
