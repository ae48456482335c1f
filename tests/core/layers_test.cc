// Each layer alone against Boost.Graph.
#include <cmath>
#include <set>

#include "core/formats/map_files.h"
#include "core/index/compiler.h"
#include "core/index/lanes.h"
#include "core/query/routes.h"
#include "tests/support/files.h"
#include "tests/support/label_gap.h"
#include "tests/support/matchers.h"
#include "tests/support/oracle.h"
#include "tests/support/sketch.h"

namespace signpost::testing {
namespace {

// The same map several times, each answering from another layer.
std::map<std::string, Index> EachLayerAlone(const std::shared_ptr<const Graph>& graph) {
  const Index labels = Must(Compile(graph, {.threads = 2}));
  Index hierarchy = labels;
  hierarchy.Skip(LayerKind::kLabels, "test");
  const Index table = Must(AddTable(labels, {.threads = 2}));
  EXPECT_TRUE(table.layer(LayerKind::kTable).ready());
  return {{"search", Must(SearchOnlyIndex(labels.costs, "test", {}))},
          {"hierarchy", hierarchy},
          {"labels", labels},
          {"most labels", WithLabelGap(labels, 2)},
          {"few labels", WithLabelGap(labels, 25)},
          {"table", table}};
}

void ExpectOptimal(const Index& index, NodeIndex start, NodeIndex goal, double best) {
  const Graph& graph = *index.graph;
  const Path path = FindPath(index, start, goal);
  const Hop hop = FindHop(index, start, goal);
  ASSERT_EQ(path.outcome, start == goal
                              ? Outcome::kArrived
                              : (std::isinf(best) ? Outcome::kUnreachable : Outcome::kFound));
  ASSERT_EQ(hop.outcome, path.outcome);
  if (path.outcome != Outcome::kFound) return;
  ASSERT_NEAR(path.cost, best, index.scale.exact() ? 0 : best * 1e-4);
  ASSERT_NEAR(hop.remaining_cost, path.cost, index.scale.exact() ? 0 : path.cost * 1e-4);
  ASSERT_EQ(hop.arc, path.arcs.front());

  NodeIndex here = start;
  for (const ArcIndex arc : path.arcs) {
    ASSERT_LT(Raw(arc) - Raw(graph.arcs(here).front()), graph.arcs(here).size())
        << "the path has a gap";
    if (index.answers_by_lookup()) {
      ASSERT_EQ(index.router().FirstArc(here, goal), arc) << "the hops leave the path";
    }
    here = graph.head(arc);
  }
  ASSERT_EQ(here, goal);
}

// Whatever the layer, each hop of a batch must keep an agent on an optimal route.
void ExpectBatchAdvances(const Index& index, NodeIndex start, const std::vector<NodeIndex>& goals) {
  const std::vector<NodeIndex> starts(goals.size(), start);
  std::vector<Outcome> outcomes(goals.size());
  std::vector<NodeIndex> nexts(goals.size());
  FindHops(index, starts, goals, outcomes, nexts);
  for (size_t i = 0; i < goals.size(); ++i) {
    const Hop hop = FindHop(index, start, goals[i]);
    ASSERT_EQ(outcomes[i], hop.outcome);
    ASSERT_EQ(nexts[i], hop.next);
    if (hop.outcome != Outcome::kFound) continue;
    const Ticks rest = nexts[i] == goals[i] ? 0 : Must(index.router().Distance(nexts[i], goals[i]));
    ASSERT_TRUE(rest < Must(index.router().Distance(start, goals[i])));
  }
}

// Returns which word width the map needed.
size_t ExpectAllLayersOptimal(const PlainMap& map, const std::shared_ptr<const Graph>& graph,
                              std::mt19937& random, int start_count, size_t goal_count) {
  const Oracle oracle(map);
  const auto layers = EachLayerAlone(graph);
  for (int i = 0; i < start_count && !::testing::Test::HasFailure(); ++i) {
    const NodeIndex start = graph->nodes()[random() % graph->node_count()];
    const std::vector<double> best = oracle.CostsFrom(graph->id(start));
    std::vector<NodeIndex> goals(std::min(goal_count, graph->node_count()));
    for (NodeIndex& goal : goals) goal = graph->nodes()[random() % graph->node_count()];
    for (const auto& [name, index] : layers) {
      SCOPED_TRACE(fmt::format("{} from {}", name, graph->id(start)));
      // The slow layers get fewer questions on large maps.
      const bool slow = !index.answers_by_lookup() && graph->node_count() > 1000;
      const std::vector<NodeIndex> asked(goals.begin(), slow ? goals.begin() + 3 : goals.end());
      for (const NodeIndex goal : asked) ExpectOptimal(index, start, goal, best[graph->id(goal)]);
      ExpectBatchAdvances(index, start, asked);
    }
  }
  return layers.at("table").typed.index();
}

void ExpectRandomMapsOptimal(unsigned first_seed, unsigned count) {
  std::set<size_t> widths;
  for (unsigned seed = first_seed; seed < first_seed + count && !::testing::Test::HasFailure();
       ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    std::mt19937 random(seed);
    const PlainMap map =
        RandomMap(random, seed % 5 == 0 ? 400 : 60, static_cast<CostKind>(seed % kCostKindCount));
    widths.insert(ExpectAllLayersOptimal(map, map.ToGraph(), random, 8, 25));
  }
  EXPECT_EQ(widths.size(), 3) << "a word width went untested";
}

TEST(Layers, AgreeWithBoostOnRandomMaps) { ExpectRandomMapsOptimal(0, Rounds(400)); }

TEST(Layers, AgreeWithBoostWithoutWideVectors) {
  use_wide_vectors = false;
  ExpectRandomMapsOptimal(1000, Rounds(60));
  use_wide_vectors = true;
}

class RoadGraph : public ::testing::TestWithParam<const char*> {};

TEST_P(RoadGraph, EachLayerAgreesWithBoost) {
  REQUIRE_PUBLIC_MAPS();
  const auto path = DataFolder() / "roads" / (std::string(GetParam()) + ".gr");
  std::mt19937 random(1);
  ExpectAllLayersOptimal(PlainMap::FromDimacs(path), Must(ReadMapAt({path})), random, 20, 100);
}

INSTANTIATE_TEST_SUITE_P(Public, RoadGraph,
                         ::testing::Values("rome99", "bremen_dist", "bremen_time",
                                           "south_seattle_car"),
                         [](const auto& each) { return each.param; });

TEST(Layers, AgreeWithBoostOnACompleteGraph) {
  std::mt19937 random(1);
  PlainMap map{std::vector<double>(120), {}};
  for (size_t a = 0; a < 120; ++a) {
    for (size_t b = 0; b < 120; ++b)
      map.links.push_back({a, b, 1.0 + static_cast<double>(random() % 100), true});
  }
  ExpectAllLayersOptimal(map, map.ToGraph(), random, 20, 120);
}

// A run cannot name the hub's arcs, so the table leaves that row to the labels.
TEST(Layers, AgreeWithBoostWhenOneNodeHasVeryManyArcs) {
  PlainMap map{std::vector<double>(40'000), {}};
  for (size_t i = 0; i < 70'000; ++i)
    map.links.push_back({0, 1 + i % 50, 100.0 - static_cast<double>(i % 97), true});
  const auto graph = map.ToGraph();
  const std::vector<double> best = Oracle(map).CostsFrom(0);
  for (const auto& [name, index] : EachLayerAlone(graph)) {
    for (const NodeId goal : {1, 50, 51})
      ExpectOptimal(index, graph->FindId(0), graph->FindId(goal), best[goal]);
  }
}

TEST(Layers, KeepWholeCostsExactAlongManyZeroEdges) {
  std::string sketch = "S-G:1000001 N100-G:1000000 S-N0:0";
  for (int i = 0; i < 100; ++i) sketch += fmt::format(" N{}-N{}:0", i, i + 1);
  const auto graph = Sketch(sketch);
  for (const auto& [name, index] : EachLayerAlone(graph)) {
    EXPECT_EQ(FindPath(index, graph->FindName("S"), graph->FindName("G")).cost, 1'000'000) << name;
  }
}

}  // namespace
}  // namespace signpost::testing
