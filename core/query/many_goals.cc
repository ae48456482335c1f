#include "core/query/many_goals.h"

#include <algorithm>
#include <cassert>

#include "core/query/way_out.h"
#include "core/search/flood.h"

namespace signpost {
namespace {

// CostsToGoals over open arcs alone, without ways out of closures.
void OpenCostsToGoals(const Index& index, NodeIndex start, std::span<const NodeIndex> goals,
                      std::span<double> costs) {
  std::ranges::fill(costs, kNoRoute);
  // Without labels, one traversal beats more than a few searches.
  if (!index.answers_by_lookup() &&
      goals.size() > 4 + (index.hierarchy ? index.graph->node_count() / 500 : 0)) {
    const Flood flood(*index.costs, index.scale, Heading::kFromOrigins, {{start}}, {});
    for (size_t i = 0; i < goals.size(); ++i) {
      if (goals[i] != kNoNode) costs[i] = flood.cost(goals[i]);
    }
    return;
  }
  std::vector<Ticks> ticks(goals.size());
  index.router().Distances(start, goals, ticks);
  for (size_t i = 0; i < goals.size(); ++i) {
    if (ticks[i] != kInfinite<Ticks>) costs[i] = index.scale.ToCost(ticks[i]);
  }
}

}  // namespace

void CostsToGoals(const Index& index, NodeIndex start, std::span<const NodeIndex> goals,
                  std::span<double> costs, WorkLimit* work) {
  assert(costs.size() >= goals.size());
  if (start == kNoNode) {
    std::ranges::fill(costs, kNoRoute);
    return;
  }
  OpenCostsToGoals(index, start, goals, costs);
  for (const WayOut& way : FindWaysOut(*index.costs, start, work)) {
    if (!Spend(work, goals.size())) return;
    std::vector<double> onward(goals.size());
    OpenCostsToGoals(index, way.exit(), goals, onward);
    for (size_t i = 0; i < goals.size(); ++i) {
      if (!std::isinf(onward[i]) && !index.costs->barred(goals[i]))
        costs[i] = std::min(costs[i], way.cost + onward[i]);
    }
  }
}

Ends CheapestEnds(const Index& index, std::span<const NodeIndex> starts,
                  std::span<const NodeIndex> goals, WorkLimit* work) {
  Ends best{starts.front(), goals.front(), kNoRoute};
  std::vector<double> costs(goals.size());
  for (const NodeIndex start : starts) {
    CostsToGoals(index, start, goals, costs, work);
    const size_t nearest = std::ranges::min_element(costs) - costs.begin();
    if (costs[nearest] < best.cost) best = {start, goals[nearest], costs[nearest]};
  }
  return best;
}

std::vector<size_t> Cheapest(std::span<const double> costs, size_t count) {
  std::vector<size_t> places;
  for (size_t i = 0; i < costs.size(); ++i) {
    if (!std::isinf(costs[i])) places.push_back(i);
  }
  count = std::min(count, places.size());
  std::ranges::partial_sort(places, places.begin() + static_cast<ptrdiff_t>(count), {},
                            [&](size_t i) { return std::pair(costs[i], i); });
  places.resize(count);
  return places;
}

std::vector<Flood::Origin> OriginsOf(const Costs& costs, std::span<const NodeIndex> starts) {
  std::vector<Flood::Origin> origins;
  for (const NodeIndex start : starts) {
    origins.push_back({start});
    for (const WayOut& way : FindWaysOut(costs, start)) {
      // An exit may be barred, and is then no place to end at; but the nodes beyond it are.
      if (!costs.barred(way.exit())) origins.push_back({way.exit(), way.cost});
      for (const ArcIndex arc : costs.graph().arcs(way.exit())) {
        if (costs.open(arc)) origins.push_back({costs.graph().head(arc), way.cost + costs[arc]});
      }
    }
  }
  return origins;
}

}  // namespace signpost
