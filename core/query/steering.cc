#include "core/query/steering.h"

#include "core/query/walker.h"

namespace signpost {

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
  if (graph.open_floor()) return SteerOnFloor(terrain, agent, goal, arrive_radius);
  return SteerOnGraph(terrain, agent, goal, arrive_radius, heading);
}

bool IsLink(const Graph& graph, ArcIndex arc) {
  if (graph.is_grid_step(arc)) return false;
  const Note& note = graph.note(graph.edge(arc));
  return !note.name.empty() || !note.tags.empty() || SpatialIndex::IsLeap(graph, arc);
}

}  // namespace signpost
