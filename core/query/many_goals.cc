#include "core/query/many_goals.h"

#include <algorithm>
#include <cassert>

#include "core/map/geometry.h"
#include "core/query/way_out.h"
#include "core/search/flood.h"

namespace signpost {
namespace {

// Returns the reachable node that is nearest to `target`, and among equals the cheapest to reach.
// Returns kNoNode if none has a position.
NodeIndex ClosestInSpace(const Graph& graph, const Flood& reachable, const Position& target) {
  NodeIndex closest = kNoNode;
  double least = std::numeric_limits<double>::infinity();
  for (const NodeIndex node : reachable.nodes()) {
    if (!graph.has_position(node)) continue;
    if (const double distance = Distance(graph.position(node), target); distance < least) {
      least = distance;
      closest = node;
    }
  }
  return closest;
}

// Breadth first from the goal, whatever the edges' directions and closures.
NodeIndex ClosestInSteps(const Graph& graph, const Flood& reachable, NodeIndex goal) {
  std::vector<bool> seen(graph.node_count());
  std::vector<NodeIndex> ring;
  const auto add = [&](NodeIndex node) {
    if (!seen[Raw(node)]) ring.push_back(node);
    seen[Raw(node)] = true;
  };
  add(goal);
  while (!ring.empty()) {
    const NodeIndex best =
        std::ranges::min(ring, {}, [&](NodeIndex node) { return reachable.cost(node); });
    if (!std::isinf(reachable.cost(best))) return best;
    for (const NodeIndex node : std::exchange(ring, {})) {
      for (const ArcIndex arc : graph.incoming(node)) add(graph.tail(arc));
      for (const ArcIndex arc : graph.arcs(node)) add(graph.head(arc));
    }
  }
  return kNoNode;
}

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

NodeIndex ClosestReachable(const Index& index, std::span<const NodeIndex> starts, NodeIndex goal,
                           const std::optional<Position>& target,
                           const std::function<bool()>& abandoned) {
  const Graph& graph = *index.graph;
  const Flood reachable(*index.costs, index.scale, Heading::kFromOrigins,
                        OriginsOf(*index.costs, starts), {.abandoned = abandoned});
  NodeIndex closest = target ? ClosestInSpace(graph, reachable, *target) : kNoNode;
  if (closest == kNoNode && goal != kNoNode) closest = ClosestInSteps(graph, reachable, goal);
  return closest == kNoNode ? starts.front() : closest;
}

}  // namespace signpost
