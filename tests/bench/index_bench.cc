// The index in process, on one thread.
#include "core/formats/map_files.h"
#include "core/index/compiler.h"
#include "core/query/many_goals.h"
#include "core/query/routes.h"
#include "core/query/snapping.h"
#include "tests/bench/baselines.h"
#include "tests/bench/bench.h"
#include "tests/support/sketch.h"

namespace signpost::testing {
namespace {

constexpr size_t kPairs = 1'000'000;
constexpr size_t kPaths = 2'000;
constexpr int kRounds = 3;

struct NodePairs {
  NodePairs(const Graph& graph, const Pairs& pairs) {
    for (size_t i = 0; i < pairs.starts.size(); ++i) {
      if (pairs.starts[i] == pairs.goals[i]) continue;
      starts.push_back(graph.FindId(pairs.starts[i]));
      goals.push_back(graph.FindId(pairs.goals[i]));
    }
  }

  // The mean seconds of ask(start, goal) over the first `count` pairs.
  template <class Ask>
  double Each(size_t count, const Ask& ask) const {
    count = std::min(count, starts.size());
    return MedianSeconds(kRounds,
                         [&] {
                           for (size_t i = 0; i < count; ++i) Keep(ask(starts[i], goals[i]));
                         }) /
           static_cast<double>(count);
  }

  double EachInABatch(const Index& index) const {
    std::vector<Outcome> outcomes(starts.size());
    std::vector<NodeIndex> nexts(starts.size());
    return MedianSeconds(kRounds, [&] { FindHops(index, starts, goals, outcomes, nexts); }) /
           static_cast<double>(starts.size());
  }

  std::vector<NodeIndex> starts;
  std::vector<NodeIndex> goals;
};

void BenchClosestNode(const MovingAiMap& map, const Index& index, Scorecard& card) {
  const Graph& graph = *index.graph;
  const SpatialIndex spatial(index.graph);
  std::mt19937 random(1);
  std::uniform_real_distribution<double> unit(0, 1);
  for (const bool on_open_cells : {true, false}) {
    std::vector<std::array<double, 2>> positions(200'000);
    for (auto& [x, y] : positions) {
      const Position& cell = graph.position(graph.nodes()[random() % graph.node_count()]);
      x = (on_open_cells ? cell.x + unit(random) : graph.grid()->width * unit(random)) - 0.5;
      y = (on_open_cells ? cell.y + unit(random) : graph.grid()->height * unit(random)) - 0.5;
    }
    const double seconds = MedianSeconds(kRounds,
                                         [&] {
                                           for (const auto& [x, y] : positions)
                                             Keep(SnapToNodes(index, spatial, {x, y}).front().node);
                                         }) /
                           static_cast<double>(positions.size());
    Scorecard::Figure(on_open_cells ? "closest node, from an open cell"
                                    : "closest node, from anywhere on the grid",
                      seconds * 1e9, "ns");
    card.AtLeast("  faster than nanoflann by", NanoflannSeconds(map, positions) / seconds, "x", 1);
  }
}

void BenchCosts(const Index& index, const NodePairs& pairs) {
  Scorecard::Figure(
      "cost of a route, one at a time",
      pairs.Each(kPairs,
                 [&](NodeIndex s, NodeIndex g) {
                   return static_cast<uint64_t>(index.router().Distance(s, g).value_or(0));
                 }) *
          1e9,
      "ns");
  constexpr size_t kSide = 100;
  size_t first = 0;
  std::vector<double> row(kSide);
  const double matrix = MedianSeconds(101, [&] {
    for (const NodeIndex start : std::span(pairs.starts).subspan(first, kSide))
      CostsToGoals(index, start, std::span(pairs.goals).subspan(first, kSide), row);
    first += kSide;
  });
  Scorecard::Figure("matrix of 100 by 100", matrix * 1e3, "ms");
}

void BenchMap(const std::string& name, Scorecard& card) {
  const MovingAiMap map(name);
  const auto graph = Must(ReadMapAt({map.path()}));
  Scorecard::Section(
      fmt::format("{} ({} nodes), in process, one thread", name, graph->node_count()));
  const Baselines boost = Baselines::Measure(map);
  const double all_dijkstras = boost.dijkstra_seconds * static_cast<double>(graph->node_count());
  Scorecard::Figure("Boost.Graph A*", boost.a_star_seconds * 1e6, "us");
  Scorecard::Figure("Boost.Graph Dijkstra from every node", all_dijkstras, "s");

  Index labels = Must(Compile(graph, {}));
  Index table = labels;
  const double to_labels = MedianSeconds(kRounds, [&] { labels = Must(Compile(graph, {})); });
  const double to_table =
      to_labels + MedianSeconds(kRounds, [&] { table = Must(AddTable(labels, {})); });
  Scorecard::Figure("compile until the labels serve", to_labels, "s");
  card.AtLeast("  faster than Dijkstra from every node by", all_dijkstras / to_labels, "x", 100);
  Scorecard::Figure("compile until the table is complete", to_table, "s");
  card.AtLeast("  faster than Dijkstra from every node by", all_dijkstras / to_table, "x", 25);
  for (const LayerKind kind : kLayerKinds) {
    Scorecard::Figure(fmt::format("memory of the {}", NameOf(kind)),
                      static_cast<double>(table.layer(kind).bytes()) / 1e6, "MB");
  }

  const NodePairs pairs(*graph, Pairs(map.OpenCells(), kPairs));
  const double hop = pairs.Each(
      kPairs, [&](NodeIndex s, NodeIndex g) { return graph->head(table.router().FirstArc(s, g)); });
  const double batched_hop = pairs.EachInABatch(table);
  Scorecard::Figure("next hop from the table, one at a time", hop * 1e9, "ns");
  card.AtLeast("  faster than A* by", boost.a_star_seconds / hop, "x", 5'000);
  Scorecard::Figure("next hop from the table, in a batch", batched_hop * 1e9, "ns");
  card.AtLeast("  faster than A* by", boost.a_star_seconds / batched_hop, "x", 5'000);
  Scorecard::Figure(
      "next hop with its remaining cost, as in NextHop",
      pairs.Each(kPairs,
                 [&](NodeIndex s, NodeIndex g) { return FindHop(table, s, g).remaining_cost; }) *
          1e9,
      "ns");
  Scorecard::Figure("next hop from the labels, in a batch", pairs.EachInABatch(labels) * 1e9, "ns");
  Scorecard::Figure(
      "full path from the table",
      pairs.Each(kPaths, [&](NodeIndex s, NodeIndex g) { return FindPath(table, s, g).cost; }) *
          1e6,
      "us");
  BenchCosts(labels, pairs);
  BenchClosestNode(map, table, card);
}

}  // namespace

void BenchIndex(Scorecard& card) {
  for (const char* name : kBenchMaps) BenchMap(name, card);
}

}  // namespace signpost::testing
