// Live search, linking and waypoints, in process.
#include <thread>

#include "core/build/built_map.h"
#include "core/formats/map_files.h"
#include "core/search/live_search.h"
#include "tests/bench/baselines.h"
#include "tests/bench/bench.h"
#include "tests/support/server/test_server.h"

namespace signpost::testing {
namespace {

void BenchLiveSearch(Scorecard& card, const std::string& name) {
  Scorecard::Section("Live search and waypoints on " + name);
  const MovingAiMap map(name);
  const Costs costs(Must(ReadMapAt({map.path()})), {});
  const Graph& graph = costs.graph();
  const Pairs pairs(map.OpenCells(), Baselines::kSearches);
  std::vector<double> ratios;
  for (int round = 0; round < 3; ++round) {
    const double seconds = Seconds([&] {
      for (size_t i = 0; i < pairs.starts.size(); ++i)
        Keep(Search(costs, std::array{graph.FindId(pairs.starts[i])},
                    std::array{graph.FindId(pairs.goals[i])}, {})
                 .expanded);
    });
    ratios.push_back(Baselines::Measure(map).a_star_seconds * Baselines::kSearches / seconds);
  }
  card.AtLeast("A*: faster than Boost.Graph's", Quantile(ratios, 0.5), "times", 1.5);
  ReadRules rules;
  rules.net.waypoint_width = 0;
  const double share = 100 *
                       static_cast<double>(Must(ReadMapAt({map.path()}, rules))->node_count()) /
                       static_cast<double>(graph.node_count());
  name == "den520d" ? card.AtMost("waypoints, of its cells", share, "%", 10)
                    : Scorecard::Figure("waypoints, of its cells", share, "%");
}

// The time and the peak memory of `signpost check`, on nodes among as many walls.
std::pair<double, double> CostOfLinking(int nodes) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> any(0, 40 * std::sqrt(nodes));
  std::string table = "id,x,y,z\n";
  std::string mesh;
  for (int id = 0; id < nodes; ++id) {
    table += fmt::format("{},{:.2f},{:.2f},1\n", id, any(random), any(random));
    const double x = any(random);
    const double y = any(random);
    mesh += fmt::format(
        "v {0:.2f} {1:.2f} 0\nv {2:.2f} {3:.2f} 0\nv {2:.2f} {3:.2f} 3\nv {0:.2f} {1:.2f} 3\nf -4 "
        "-3 -2 -1\n",
        x, y, x + 20, y + 10);
  }
  const TempFolder folder;
  const std::vector<std::string> command = {
      SIGNPOST_BINARY, "check", folder.Write("nodes.csv", table), folder.Write("walls.obj", mesh)};
  size_t bytes = 0;
  const double seconds = MedianSeconds(5, [&] {
    Process check(command);
    for (; check.Running(); std::this_thread::sleep_for(std::chrono::milliseconds(1)))
      bytes = std::max(bytes, check.PeakResidentBytes());
    if (check.Wait() != 0) throw std::runtime_error(check.err());
  });
  return {seconds, bytes};
}

}  // namespace

void BenchDesign(Scorecard& card) {
  for (const char* name : kBenchMaps) BenchLiveSearch(card, name);
  Scorecard::Section("Reading and linking nodes among as many walls, at one density");
  const auto [idle_seconds, idle_bytes] = CostOfLinking(10);
  const auto [few_seconds, few_bytes] = CostOfLinking(10'000);
  const auto [many_seconds, many_bytes] = CostOfLinking(100'000);
  Scorecard::Figure("100,000 nodes", many_seconds - idle_seconds, "s");
  Scorecard::Figure("", (many_bytes - idle_bytes) / 1e6, "MB");
  card.AtMost("time, against 10,000 nodes",
              (many_seconds - idle_seconds) / (few_seconds - idle_seconds), "times", 15);
  card.AtMost("memory, likewise", (many_bytes - idle_bytes) / (few_bytes - idle_bytes), "times",
              15);
}

}  // namespace signpost::testing
