// A changing world: repairs in process, then durable edits and forks on the real server.
#include <numeric>
#include <thread>

#include "core/formats/map_files.h"
#include "core/index/compiler.h"
#include "core/index/repair.h"
#include "core/query/routes.h"
#include "tests/bench/baselines.h"
#include "tests/bench/bench.h"
#include "tests/support/server/test_server.h"

namespace signpost::testing {
namespace {

EditTarget RandomEdge(const Graph& graph, std::mt19937& random) {
  const Edge& edge = graph.edges()[EdgeIndex(random() % graph.edges().size())];
  return {EditTarget::Kind::kEdge, graph.id(edge.source), graph.id(edge.target)};
}

void CloseEdges(const TestServer& server, const std::string& map, const Graph& graph,
                std::mt19937& random, int count) {
  v1::EditMapRequest request;
  request.set_map(map);
  while (request.edits_size() < count) {
    const EditTarget target = RandomEdge(graph, random);
    v1::Edit& edit = *request.add_edits();
    edit.mutable_edge()->set_source(target.source);
    edit.mutable_edge()->set_target(target.target);
    edit.set_closed(true);
  }
  Must(server.Call(&MapStub::EditMap, request));
}

void PrintSpread(const std::vector<double>& seconds) {
  Scorecard::Figure(
      "  mean",
      std::reduce(seconds.begin(), seconds.end()) / static_cast<double>(seconds.size()) * 1e3,
      "ms");
  Scorecard::Figure("  99th percentile", Quantile(seconds, 0.99) * 1e3, "ms");
}

void BenchRepairs(const std::shared_ptr<const Graph>& graph, const Baselines& boost,
                  Scorecard& card) {
  const Index index = Must(Compile(graph, {}));
  std::mt19937 random(1);
  const auto time_repairs = [&](std::optional<bool> closed, std::optional<double> factor) {
    std::vector<double> seconds(1'000);
    for (double& time : seconds) {
      time = Seconds([&] {
        Edits edits;
        Must(edits.Add(*graph, {RandomEdge(*graph, random), closed, factor}));
        Must(ApplyEdits(index, edits, {}));
      });
    }
    return seconds;
  };
  const std::vector<double> raises = time_repairs({}, 2);
  Scorecard::Figure("doubling an edge's cost, in memory: median", Quantile(raises, 0.5) * 1e3,
                    "ms");
  PrintSpread(raises);
  const std::vector<double> seconds = time_repairs(true, {});
  Scorecard::Figure("one Boost.Graph Dijkstra", boost.dijkstra_seconds * 1e3, "ms");
  Scorecard::Figure("closing an edge, in memory: median", Quantile(seconds, 0.5) * 1e3, "ms");
  card.AtLeast("  faster than one Dijkstra by", boost.dijkstra_seconds / Quantile(seconds, 0.5),
               "x", 1);
  PrintSpread(seconds);

  Edits edits;
  while (edits.size() < 200) Must(edits.Add(*graph, {RandomEdge(*graph, random), true}));
  const Index edited = Must(ApplyEdits(index, edits, {}));
  std::vector<NodeIndex> nodes(400'000);
  for (NodeIndex& node : nodes) node = graph->nodes()[random() % graph->node_count()];
  std::vector<Outcome> outcomes(1'000);
  std::vector<NodeIndex> nexts(outcomes.size());
  std::span<const NodeIndex> rest = nodes;
  const double batch = MedianSeconds(200, [&] {
    FindHops(edited, rest.first(1'000), rest.subspan(1'000, 1'000), outcomes, nexts);
    rest = rest.subspan(2'000);
  });
  Scorecard::Figure("1,000 hops after 200 edits, in process: median", batch * 1e3, "ms");
  card.AtLeast("  faster than 1,000 A* searches by", 1'000 * boost.a_star_seconds / batch, "x",
               1'000);
}

void BenchLiveEdits(const TestServer& server, const MovingAiMap& map, const Graph& graph,
                    const Baselines& boost, Scorecard& card) {
  constexpr int kBatch = 1'000;
  std::mt19937 random(2);
  std::vector<double> commits(200);
  for (double& time : commits) time = Seconds([&] { CloseEdges(server, "m", graph, random, 1); });
  Scorecard::Figure("EditMap over gRPC, durable: median", Quantile(commits, 0.5) * 1e3, "ms");
  PrintSpread(commits);

  const Pairs pairs(map.OpenCells(), size_t{kBatch} * 200);
  std::vector<v1::BatchNextHopRequest> batches(pairs.starts.size() / kBatch);
  for (size_t i = 0; i < pairs.starts.size(); ++i) {
    batches[i / kBatch].set_map("m");
    batches[i / kBatch].add_starts(pairs.starts[i]);
    batches[i / kBatch].add_goals(pairs.goals[i]);
  }
  std::atomic<bool> editing = true;
  const std::jthread editor([&] {
    for (int edit = 1; edit <= 40; ++edit) {
      const auto next = std::chrono::steady_clock::now() + std::chrono::milliseconds(100);
      CloseEdges(server, "m", graph, random, 1);
      std::this_thread::sleep_until(next);
    }
    editing = false;
  });
  std::vector<double> seconds;
  while (editing)
    seconds.push_back(Seconds([&] {
      Must(server.Call(&PathStub::BatchNextHop, batches[seconds.size() % batches.size()]));
    }));
  Scorecard::Figure("1,000 hops over gRPC at 10 edits a second: median",
                    Quantile(seconds, 0.5) * 1e3, "ms");
  card.AtLeast("  faster than 1,000 A* searches by",
               kBatch * boost.a_star_seconds / Quantile(seconds, 0.5), "x", 1'000);
}

void BenchForkMemory(TestServer& server, const Graph& graph, Scorecard& card) {
  std::mt19937 random(3);
  const auto parent = static_cast<double>(Must(server.GetMap("m")).memory_bytes());
  const auto before = static_cast<double>(server.process().ResidentBytes());
  for (int fork = 0; fork < 100; ++fork) {
    v1::ForkMapRequest request;
    request.set_map("m");
    request.set_fork(fmt::format("fork{}", fork));
    Must(server.Call(&MapStub::ForkMap, request));
    CloseEdges(server, request.fork(), graph, random, 5);
  }
  const double growth = static_cast<double>(server.process().ResidentBytes()) - before;
  Scorecard::Figure("resident growth for 100 forks with 5 closed edges", growth / 1e6, "MB");
  card.AtMost("  with the parent, over the parent alone", (parent + growth) / parent, "x", 5);
}

}  // namespace

void BenchEdits(Scorecard& card) {
  for (const std::string name : kBenchMaps) {
    Scorecard::Section(name + ", changing");
    const MovingAiMap map(name);
    const auto graph = Must(ReadMapAt({map.path()}));
    const Baselines boost = Baselines::Measure(map);
    BenchRepairs(graph, boost, card);
    TestServer server;
    server.Serve("m", ReadFile(map.path()));
    if (name == "den520d") BenchForkMemory(server, *graph, card);
    BenchLiveEdits(server, map, *graph, boost, card);
  }
}

}  // namespace signpost::testing
