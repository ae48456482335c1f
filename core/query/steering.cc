#include "core/query/steering.h"

#include "core/query/walker.h"

namespace signpost {
namespace {

// Whether the agent has left the edges, and is on its way from `last_point` to the goal beside
// them.
bool IsOnLastLine(const Walker& walker, const Location& agent, const Position& last_point,
                  const Position& goal) {
  constexpr double kDrift = 0.1;  // For each unit that it has come.
  const Position nearest =
      Between(last_point, goal, ClosestFraction(last_point, goal, walker.place()));
  const double off_line = Distance(walker.place(), nearest);
  return off_line < agent.distance &&
         off_line <= std::max(walker.radius(), kDrift * agent.distance);
}

}  // namespace

Location LocateForSteering(const SpatialIndex& spatial, const Position& position,
                           const SteerOptions& options) {
  return Locate(spatial, position,
                {.limits = options.limits,
                 .keep_place_in_cell = true,
                 .edge_reach = std::min(options.arrive_radius, 0.5)});
}

Steering Steer(const Terrain& terrain, const Location& agent, const Location& goal,
               double arrive_radius, NodeIndex heading) {
  const Graph& graph = terrain.graph();
  if (!agent.known()) return {Outcome::kUnknownStart};
  if (!goal.known() || (goal.node != kNoNode && !graph.has_position(goal.node)))
    return {Outcome::kUnknownGoal};
  if (terrain.extent().Coincide(agent.given, goal.given))
    return {.outcome = Outcome::kArrived, .next = goal.NearerNode(graph)};
  const Steering steering = graph.open_floor()
                                ? SteerOnFloor(terrain, agent, goal, arrive_radius)
                                : SteerOnGraph(terrain, agent, goal, arrive_radius, heading);
  const std::optional<Position> beyond = PointBeyond(graph, goal);
  if (!beyond || steering.outcome == Outcome::kUnreachable) return steering;

  const Walker walker(terrain, agent, arrive_radius);
  if (steering.outcome != Outcome::kArrived && !IsOnLastLine(walker, agent, goal.point, *beyond))
    return steering;
  const NodeIndex node = goal.NearerNode(graph);
  if (walker.CanWalkTo(*beyond, Body::kMiddle))
    return {walker.IsAt(*beyond) ? Outcome::kArrived : Outcome::kFound, *beyond, node};
  // Locate() saw the one from the other.
  return {Outcome::kFound, walker.IsOn(goal.point) ? *beyond : goal.point, node};
}

bool IsLink(const Graph& graph, ArcIndex arc) {
  if (graph.is_grid_step(arc)) return false;
  const Note& note = graph.note(graph.edge(arc));
  return !note.name.empty() || !note.tags.empty() || SpatialIndex::IsLeap(graph, arc);
}

}  // namespace signpost
