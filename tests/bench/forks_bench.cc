// Many matches on one level, each with buildings of its own.
#include <absl/strings/str_join.h>

#include <cmath>

#include "tests/bench/baselines.h"
#include "tests/bench/bench.h"
#include "tests/support/server/test_server.h"

namespace signpost::testing {
namespace {

constexpr int kForks = 50;
constexpr int kBuildings = 20;
constexpr size_t kBudgetMiB = 512;
constexpr std::array kWidths = {"", "two", "three"};

std::string WithThreeWidths(const MovingAiMap& map) {
  const std::vector<int64_t> open = map.OpenCells();
  std::vector<std::string> rows(open.back() / map.width() + 1, std::string(map.width(), '#'));
  for (const int64_t cell : open) rows[cell / map.width()][cell % map.width()] = '.';
  return fmt::format(R"({{"grid": {{"rows": ["{}"]}}, "profiles": [
      {{"name": "two", "width": 2}}, {{"name": "three", "width": 3}}]}})",
                     absl::StrJoin(rows, R"(", ")"));
}

// The cells round which 3 by 3 are open.
std::vector<int64_t> BuildingSites(const MovingAiMap& map) {
  std::vector<int64_t> sites = map.OpenCells();
  std::erase_if(sites, [&](int64_t cell) {
    return map.StepLength(cell, 1, 1) * map.StepLength(cell, 1, -1) * map.StepLength(cell, -1, 1) *
               map.StepLength(cell, -1, -1) ==
           0;
  });
  return sites;
}

v1::EditMapRequest Building(const std::string& fork, int64_t site, int64_t map_width) {
  v1::EditMapRequest request;
  request.set_map(fork);
  request.add_edits()->set_closed(true);
  v1::Area& area = *request.mutable_edits(0)->mutable_area();
  area.set_name(fmt::format("building{}", site));
  const auto [y, x] = std::div(site, map_width);
  for (const auto& [corner, offset] : {std::pair(area.mutable_box()->mutable_min(), -1.0),
                                       {area.mutable_box()->mutable_max(), 1.0}}) {
    corner->set_x(static_cast<double>(x) + offset);
    corner->set_y(static_cast<double>(y) + offset);
  }
  return request;
}

// The seconds that a batch of hops takes, for each hop.
double HopSeconds(const TestServer& server, const std::string& fork, const char* width,
                  const Pairs& pairs) {
  v1::BatchNextHopRequest request;
  request.set_map(fork);
  request.set_profile(width);
  request.mutable_starts()->Assign(pairs.starts.begin(), pairs.starts.end());
  request.mutable_goals()->Assign(pairs.goals.begin(), pairs.goals.end());
  return Seconds([&] { Must(server.Call(&PathStub::BatchNextHop, request)); }) /
         static_cast<double>(pairs.starts.size());
}

void Fork(const TestServer& server, const std::string& fork) {
  v1::ForkMapRequest request;
  request.set_map("m");
  request.set_fork(fork);
  Must(server.Call(&MapStub::ForkMap, request));
}

}  // namespace

void BenchForks(Scorecard& card) {
  Scorecard::Section("50 forks of den520d, each with twenty buildings and three widths");
  const MovingAiMap map("den520d");
  const Baselines boost = Baselines::Measure(map);
  TestServer server({"--memory-budget", fmt::format("{}MiB", kBudgetMiB)});
  server.Serve("m", WithThreeWidths(map));
  const std::vector<int64_t> sites = BuildingSites(map);
  const Pairs tick(sites, 10);
  std::mt19937 random(1);

  // Fork i asks about i % 4 of the widths between its buildings.
  std::array<std::vector<double>, kWidths.size() + 1> placing;
  std::vector<std::string> forks;
  for (size_t i = 0; i < kForks; ++i) {
    Fork(server, forks.emplace_back(fmt::format("match{}", i)));
    const std::span asked = std::span(kWidths).first(i % placing.size());
    for (int building = 0; building < kBuildings; ++building) {
      for (const char* width : asked) HopSeconds(server, forks.back(), width, tick);
      const auto request = Building(forks.back(), sites[random() % sites.size()], map.width());
      placing[asked.size()].push_back(
          Seconds([&] { Must(server.Call(&MapStub::EditMap, request)); }));
    }
  }
  Scorecard::Figure("one Boost.Graph Dijkstra", boost.dijkstra_seconds * 1e3, "ms");
  for (size_t widths = 0; widths < placing.size(); ++widths) {
    const double median = Quantile(placing[widths], 0.5);
    Scorecard::Figure(fmt::format("placing a building, {} widths in use: median", widths),
                      median * 1e3, "ms");
    card.AtMost("  against the Dijkstra", median / boost.dijkstra_seconds, "x", 1);
  }

  std::vector<double> catching_up;
  for (size_t i = 0; i < forks.size(); ++i) {
    for (const char* width : std::span(kWidths).subspan(i % placing.size()))
      catching_up.push_back(HopSeconds(server, forks[i], width, Pairs(sites, 1)));
  }
  Scorecard::Figure("the first hop of a width that was not in use: median",
                    Quantile(catching_up, 0.5) * 1e3, "ms");
  Scorecard::Figure("memory of a fork",
                    static_cast<double>(Must(server.GetMap(forks[0])).memory_bytes()) / 0x1p20,
                    "MiB");

  const Pairs pairs(map.OpenCells(), Baselines::kSearches);
  std::vector<double> hops;
  for (const std::string& fork : forks) {
    for (const char* width : kWidths) {
      std::vector<double> rounds(3);
      for (double& round : rounds) round = HopSeconds(server, fork, width, pairs);
      hops.push_back(Quantile(rounds, 0.5));
    }
  }
  Scorecard::Figure("a hop over gRPC, in batches of 1,000: median", Quantile(hops, 0.5) * 1e6,
                    "us");
  card.AtLeast("  on the slowest fork and width, faster than A* by",
               boost.a_star_seconds / Quantile(hops, 1), "x", 30);

  card.AtMost("peak resident memory",
              static_cast<double>(server.process().PeakResidentBytes()) / 0x1p20, "MiB",
              kBudgetMiB);
}

}  // namespace signpost::testing
