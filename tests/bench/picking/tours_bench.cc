// Tours in process, and tablets on the real server's HTTP port.
#include <list>
#include <map>
#include <numeric>
#include <thread>

#include "core/formats/map_files.h"
#include "core/index/compiler.h"
#include "tests/bench/baselines.h"
#include "tests/bench/bench.h"
#include "tests/support/picking.h"
#include "tests/support/server/test_server.h"
#include "tests/support/tcp_client.h"

namespace signpost::testing {
namespace {

void BenchTourTimes(Scorecard& card) {
  Scorecard::Section("Round trips on warehouse-20-40-10-2-2, in process, with their legs");
  const MovingAiMap map("warehouse-20-40-10-2-2");
  const Index index = Must(AddTable(Must(Compile(Must(ReadMapAt({map.path()})), {})), {}));
  const double dijkstra = Baselines::Measure(map).dijkstra_seconds;
  Scorecard::Figure("one Boost.Graph Dijkstra", dijkstra * 1e3, "ms");
  std::mt19937 random(1);
  const auto any = [&] {
    return Choices{index.graph->nodes()[random() % index.graph->node_count()]};
  };
  for (const auto& [stops, target] : {std::pair(15U, 0), {30, 10}, {100, 50}, {500, 0}}) {
    const double seconds = MedianSeconds(11, [&, size = stops] {
      TourRequest request{any(), {}};
      request.end = request.start;
      while (request.stops.size() < size) request.stops.push_back({any()});
      Keep(Must(PlanTour(index, request)).cost);
    });
    Scorecard::Figure(fmt::format("{} stops: median", stops), seconds * 1e3, "ms");
    if (target > 0) card.AtMost("  in Dijkstra runs", seconds / dijkstra, "", target);
  }
}

void BenchPicking(Scorecard& card) {
  Scorecard::Section("The picker routing instances");
  const std::vector<PickingInstance> instances = PickingInstance::All();
  double savings = 0;
  int missed = 0;
  for (const PickingInstance& instance : instances) {
    for (const int blocks : {1, 2}) {
      const Index index = Must(Compile(GraphFrom(instance.Layout(blocks)), {}));
      const double cost = Must(PlanTour(index, instance.Request(*index.graph))).cost;
      missed += cost == instance.optima[blocks - 1] ? 0 : 1;
      if (blocks == 1) savings += 1 - cost / instance.SShapeLength();
    }
  }
  card.AtMost(fmt::format("published optima missed, of {}", 2 * instances.size()), missed, "", 0);
  Scorecard::Figure("mean saving over S-shape routing, in one block",
                    100 * savings / static_cast<double>(instances.size()), "%");
}

void BenchScattered(Scorecard& card) {
  Scorecard::Section("The instances with scattered storage");
  int missed = 0;
  std::vector<double> gaps;
  std::map<size_t, double> slowest;
  for (const ScatteredInstance& instance : ScatteredInstance::All()) {
    const Index index = Must(Compile(GraphFrom(instance.hall.Layout(1)), {}));
    const TourRequest request = instance.Request(*index.graph);
    double cost = 0;
    double& time = slowest[instance.article_count];
    time = std::max(time, Seconds([&] { cost = Must(PlanTour(index, request)).cost; }));
    if (instance.article_count > 15) {
      gaps.push_back(100 * (cost / instance.hall.optima[0] - 1));
    } else if (cost != instance.hall.optima[0]) {
      ++missed;
    }
  }
  card.AtMost("published optima missed, up to 15 articles", missed, "", 0);
  card.AtMost("mean gap at 30 articles",
              std::reduce(gaps.begin(), gaps.end()) / static_cast<double>(gaps.size()), "%", 0.5);
  for (const auto& [articles, time] : slowest)
    Scorecard::Figure(fmt::format("{} articles: slowest", articles), time * 1e3, "ms");
}

// Each keeps its connection, and once a second asks for a route; every tenth time, for a tour
// of 12.
void BenchTablets(Scorecard& card) {
  constexpr int kTablets = 500;
  constexpr int kSeconds = 10;
  Scorecard::Section("500 tablets at one request a second, over HTTP");
  TestServer server({"--demo"});
  server.WaitUntilCompiled("demo-warehouse");
  const auto before = static_cast<double>(server.process().ResidentBytes());
  std::mt19937 random(1);
  const auto bin = [&] {
    return fmt::format(R"({{"name": "{}-{:02}-01"}})", "ABCDEFGH"[random() % 8], 1 + random() % 20);
  };
  std::list<TcpClient> tablets;
  while (tablets.size() < kTablets) tablets.emplace_back(server.http_address());
  std::vector<double> latencies;
  auto due = std::chrono::steady_clock::now();
  for (int second = 0; second < kSeconds; ++second) {
    for (TcpClient& tablet : tablets) {
      const bool tour = random() % 10 == 0;
      std::string rest = tour ? R"("stops": [{"place": )" + bin() : R"("goal": )" + bin();
      for (int stop = 1; tour && stop < 12; ++stop) rest += R"(}, {"place": )" + bin();
      std::this_thread::sleep_until(due += std::chrono::microseconds(1'000'000 / kTablets));
      tablet.Send(TcpClient::JsonPost(
          tour ? "PathService/PlanTour" : "PathService/FullPath",
          fmt::format(
              R"({{"map": "demo-warehouse", "includePositions": true, "start": {{"name": "packing"}}, {}{}}})",
              rest, tour ? "}]" : "")));
      if (tablet.Receive().find("OUTCOME_FOUND") != std::string::npos)
        latencies.push_back(
            std::chrono::duration<double>(std::chrono::steady_clock::now() - due).count());
    }
  }
  card.AtLeast("requests served", static_cast<double>(latencies.size()), "", kTablets * kSeconds);
  Scorecard::Figure("latency from when due: median", Quantile(latencies, 0.5) * 1e3, "ms");
  Scorecard::Figure("  99th percentile", Quantile(latencies, 0.99) * 1e3, "ms");
  card.AtMost("growth of the server's peak resident memory",
              (static_cast<double>(server.process().PeakResidentBytes()) - before) / 1e6, "MB", 50);
}

}  // namespace

void BenchTours(Scorecard& card) {
  BenchTourTimes(card);
  BenchPicking(card);
  BenchScattered(card);
  BenchTablets(card);
}

}  // namespace signpost::testing
