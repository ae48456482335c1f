#include "core/crowd/move_options.h"

#include "core/query/trips.h"

namespace signpost {

MoveOptions ListMoveOptions(const Party& party, WorkLimit* work) {
  using Kind = MoveOption::Kind;
  const Costs& costs = *party.index.costs;
  const Graph& graph = costs.graph();
  const NodeIndex here = party.at.node;
  MoveOptions options;
  absl::InlinedVector<double, 8> rests;
  double best = INFINITY;
  double best_step = 0;
  bool has_open_arc = false;
  for (const ArcIndex arc : graph.arcs(here)) {
    if (!costs.open(arc) || !Spend(work, kStepsPerLookup * party.index.lookup_slowdown())) continue;
    has_open_arc = true;
    const double rest = party.TicksToGoalFrom(graph.head(arc));
    if (std::isinf(rest)) continue;
    const double step = ToDouble(party.index.scale.ToTicks(costs[arc]));
    options.push_back({graph.head(arc), Kind::kFurther, step + rest});
    rests.push_back(rest);
    if (step + rest < best) std::tie(best, best_step) = std::pair(step + rest, step);
  }
  if (here == party.goal) best = 0;
  // A step that gets nearer is better than waiting, unless it loses more than a step's cost.
  for (size_t i = 0; i < options.size(); ++i) {
    if (options[i].ticks == best || (rests[i] < best && options[i].ticks <= best + best_step))
      options[i].kind = Kind::kNearer;
  }
  if (!has_open_arc && here != party.goal) {
    const Hop out_of_closure = FindHop(party.index, here, party.goal, work);
    if (out_of_closure.outcome == Outcome::kFound)
      options.push_back({out_of_closure.next, Kind::kNearer, 0});
  }
  if (!options.empty() || here == party.goal) options.push_back({here, Kind::kStay, 0});
  return options;
}

}  // namespace signpost
