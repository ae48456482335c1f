#include "core/search/live_search.h"

#include <fmt/format.h>

#include "core/build/built_map.h"
#include "tests/support/matchers.h"
#include "tests/support/oracle.h"
#include "tests/support/sketch.h"

namespace signpost::testing {
namespace {

SearchResult SearchBetween(const Costs& costs, NodeIndex start, NodeIndex goal,
                           const SearchOptions& options) {
  return Search(costs, {&start, 1}, {&goal, 1}, options);
}

double CostFound(const Costs& costs, const SearchResult& result) {
  double cost = result.ending == SearchResult::Ending::kFound ? 0 : INFINITY;
  for (const ArcIndex arc : result.arcs) cost += costs[arc];
  return cost;
}

// Most edges cost their length or more, so that heuristics have something to go by.
std::shared_ptr<const Graph> WithPositions(PlainMap& map, std::mt19937& random,
                                           unsigned one_cheap_in) {
  MapSpec spec;
  std::vector<Position> positions;
  for (NodeId id = 0; const double move_mod : map.move_mods) {
    positions.push_back({1.0 * (random() % 50), 1.0 * (random() % 50), 1.0 * (random() % 3)});
    Must(spec.AddNode({.id = id++, .position = positions.back(), .move_mod = move_mod}));
  }
  for (PlainMap::Link& link : map.links) {
    if (random() % one_cheap_in != 0)
      link.cost += Distance(positions[link.source], positions[link.target]);
    Must(spec.AddEdge({static_cast<NodeId>(link.source), static_cast<NodeId>(link.target),
                       link.cost, link.one_way}));
  }
  return Must(BuildMap(std::move(spec)));
}

TEST(LiveSearch, IsOptimalWheneverItSaysSo) {
  std::mt19937 random(1);
  std::array<int, 2> guaranteed{};
  for (unsigned round = 0; round < 150; ++round) {
    PlainMap map = RandomMap(random, 80, round % 2 == 0 ? CostKind::kTies : CostKind::kFractions);
    const Costs costs(WithPositions(map, random, round % 3 == 0 ? UINT32_MAX : 1 + round % 20), {});
    const NodeIndex start = costs.graph().nodes()[random() % map.move_mods.size()];
    const std::vector<double> expected = Oracle(map).CostsFrom(Raw(start));
    for (PlainMap::Link& link : map.links) link.cost = 1;
    for (double& move_mod : map.move_mods) move_mod = std::floor(move_mod);
    const std::vector<double> hops = Oracle(map).CostsFrom(Raw(start));
    for (const NodeIndex goal : costs.graph().nodes()) {
      const SearchOptions options{static_cast<Algorithm>(random() % 4),
                                  static_cast<Heuristic>(std::min(random() % 10, 7UL))};
      SCOPED_TRACE(fmt::format("round {}, goal {}, {} with {}", round, Raw(goal),
                               Raw(options.algorithm), Raw(options.heuristic)));
      const SearchResult result = SearchBetween(costs, start, goal, options);
      const double best = expected[Raw(goal)];
      ASSERT_EQ(result.ending == SearchResult::Ending::kExhausted, std::isinf(best));
      if (std::isinf(best)) continue;
      ASSERT_TRUE(options.algorithm != Algorithm::kBreadthFirst ||
                  result.arcs.size() == hops[Raw(goal)]);
      const bool must =
          options.algorithm == Algorithm::kDijkstra ||
          (options.algorithm == Algorithm::kAStar && options.heuristic == Heuristic::kDefault);
      ASSERT_TRUE(result.optimal || !must);
      ++guaranteed[result.optimal ? 1 : 0];
      if (!result.optimal) continue;
      ASSERT_NEAR(CostFound(costs, result), best, 1e-7 * best);
      SearchOptions tight = options;
      tight.max_cost = best * (1 + 1e-9);
      ASSERT_EQ(SearchBetween(costs, start, goal, tight).ending, SearchResult::Ending::kFound);
      tight.max_cost = best * 0.999 - 1e-9;
      ASSERT_EQ(SearchBetween(costs, start, goal, tight).ending, SearchResult::Ending::kCutOff);
    }
  }
  EXPECT_GT(std::min(guaranteed[0], guaranteed[1]), 500);
}

TEST(LiveSearch, OneTeleporterDoesNotBlindTheDefaultHeuristic) {
  const std::string rows =
      fmt::format("{}", fmt::join(std::vector(60, std::string(60, '.')), R"(",")"));
  const Costs costs(
      GraphFrom(R"({"edges": [{"source": 59, "target": 3540, "cost": 0}], "grid": {"rows": [")" +
                rows + R"("]}})"),
      {});
  EXPECT_LT(SearchBetween(costs, NodeIndex{0}, NodeIndex{3599}, {}).expanded, 200);
}

TEST(LiveSearch, AvoidsNodesAsIfTheyWereClosedForAnyWidth) {
  std::mt19937 random(3);
  const auto graph = GraphFrom(RandomGridText(12, 1));
  const auto any = [&] { return graph->nodes()[random() % graph->node_count()]; };
  for (int round = 0; round < 600; ++round) {
    const Costs costs(graph, {"p", {}, {}, 1.0 * (round % 3)});
    SearchOptions avoiding;
    Edits edits;
    while (avoiding.avoid.nodes.size() < 6)
      Must(edits.Add(
          *graph, {{EditTarget::Kind::kNodeId, graph->id(avoiding.avoid.nodes.emplace_back(any()))},
                   true}));
    const auto closed = costs.Under(edits).costs;
    const std::array ends = {any(), any()};
    ASSERT_FLOAT_EQ(CostFound(costs, SearchBetween(costs, ends[0], ends[1], avoiding)),
                    CostFound(*closed, SearchBetween(*closed, ends[0], ends[1], {})))
        << round;
  }
}

}  // namespace
}  // namespace signpost::testing
