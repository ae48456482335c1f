// Maps of many sizes and shapes on the real server, with its answers checked against Boost.Graph.
#include <csignal>
#include <numbers>

#include "tests/bench/bench.h"
#include "tests/support/oracle.h"
#include "tests/support/server/test_server.h"
#include "tests/support/sketch.h"

namespace signpost::testing {
namespace {

struct Generated {
  std::string text;  // As a map file.
  PlainMap plain;
};

Generated GridOf(double nodes) {
  const auto side = static_cast<size_t>(std::ceil(std::sqrt(nodes / 0.9)));
  Generated grid{RandomGridText(static_cast<int>(side), 1), {std::vector<double>(side * side), {}}};
  const auto open = [&](size_t x, size_t y) {
    return x < side && y < side && grid.text[y * (side + 1) + x] == '.';
  };
  for (size_t y = 0; y < side; ++y) {
    for (size_t x = 0; x < side; ++x) {
      for (const auto& [to_x, to_y] :
           {std::pair(x + 1, y), {x - 1, y + 1}, {x, y + 1}, {x + 1, y + 1}}) {
        if (!open(x, y) || !open(to_x, to_y) || !open(to_x, y) || !open(x, to_y)) continue;
        grid.plain.links.push_back({y * side + x, to_y * side + to_x,
                                    x != to_x && y != to_y ? std::numbers::sqrt2 : 1, false});
      }
    }
  }
  return grid;
}

Generated AsDimacs(PlainMap map) {
  std::string text;
  for (const PlainMap::Link& link : map.links) {
    text += fmt::format("a {} {} {}\n", link.source, link.target, link.cost);
    if (!link.one_way) text += fmt::format("a {} {} {}\n", link.target, link.source, link.cost);
  }
  return {std::move(text), std::move(map)};
}

PlainMap CompleteGraph(size_t nodes) {
  std::mt19937 random(1);
  PlainMap map{std::vector<double>(nodes), {}};
  for (size_t a = 0; a < nodes; ++a) {
    for (size_t b = 0; b < a; ++b)
      map.links.push_back({a, b, 1.0 + static_cast<double>(random() % 1'000), false});
  }
  return map;
}

// By preferential attachment: each new node joins three others, chosen in proportion to their
// degree.
PlainMap ScaleFreeGraph(size_t nodes) {
  std::mt19937 random(1);
  PlainMap map{std::vector<double>(nodes), {{0, 1, 1, false}}};
  for (size_t node = 2; node < nodes; ++node) {
    for (size_t added = 0; added < 3; ++added) {
      const PlainMap::Link link = map.links[random() % (map.links.size() - added)];
      map.links.push_back({node, random() % 2 == 0 ? link.source : link.target,
                           1.0 + static_cast<double>(random() % 100), false});
    }
  }
  return map;
}

std::string LayersOf(const v1::Map& map) {
  if (map.layers(0).state() != v1::LAYER_STATE_READY) return "live search";
  if (map.layers(1).state() != v1::LAYER_STATE_READY) return "the hierarchy";
  return map.layers(1).reason().empty() ? "the labels" : "part of the labels";
}

void BenchShape(const std::string& title, const Generated& map, Scorecard& card) {
  TestServer server;
  v1::Map state;
  const double to_serve = Seconds([&] {
    Must(server.UploadText("m", map.text));
    state = server.WaitUntilServing("m");
  });
  Scorecard::Section(
      fmt::format("{} ({} nodes), serving from {}", title, state.node_count(), LayersOf(state)));
  Scorecard::Figure("from upload to serving", to_serve, "s");
  Scorecard::Figure("memory", static_cast<double>(state.memory_bytes()) / 1e6, "MB");

  std::mt19937 random(1);
  const auto any_node = [&] { return map.plain.links[random() % map.plain.links.size()].source; };
  const Oracle oracle(map.plain);
  int wrong = 0;
  std::vector<double> times;
  for (int round = 0; round < 4; ++round) {
    const size_t start = any_node();
    const std::vector<double> best = oracle.CostsFrom(start);
    for (int i = 0; i < 50; ++i) {
      const size_t goal = any_node();
      v1::FullPathResponse path;
      times.push_back(Seconds([&] { path = Must(server.Path("m", Id(start), Id(goal))); }));
      const bool right = std::isinf(best[goal])
                             ? path.outcome() == v1::OUTCOME_UNREACHABLE
                             : std::abs(path.cost() - best[goal]) <= 1e-9 * best[goal];
      wrong += right ? 0 : 1;
    }
  }
  Scorecard::Figure("FullPath over gRPC: median", Quantile(times, 0.5) * 1e3, "ms");
  card.AtMost("wrong of 200 routes", wrong, "", 0);
  card.AtMost("the server's peak resident memory",
              static_cast<double>(server.process().PeakResidentBytes()) / 1e6, "MB", 4'295);
  server.Stop(SIGKILL);
}

void BenchManyMaps() {
  constexpr int kMaps = 500;
  Scorecard::Section("500 grids of about 900 nodes");
  TestServer server;
  const double to_compile = Seconds([&] {
    for (int i = 0; i < kMaps; ++i)
      Must(server.UploadText(fmt::format("m{}", i), RandomGridText(32, i)));
    for (int i = 0; i < kMaps; ++i) server.WaitUntilCompiled(fmt::format("m{}", i));
  });
  Scorecard::Figure("from the first upload to the last table", to_compile, "s");
  Scorecard::Figure("the budget in use", server.Metric("signpost_memory_budget_used_bytes") / 1e6,
                    "MB");
  Scorecard::Figure("the server's peak resident memory",
                    static_cast<double>(server.process().PeakResidentBytes()) / 1e6, "MB");
  server.Stop(SIGTERM);
  Scorecard::Figure("from a restart to serving", Seconds([&] { server.Start(); }), "s");
}

}  // namespace

void BenchScale(Scorecard& card) {
  for (const double nodes : {1e4, 1e5, 1e6, 2e6})
    BenchShape("a grid with a tenth of its cells walls", GridOf(nodes), card);
  for (const char* name : {"rome99", "bremen_dist", "bremen_time", "south_seattle_car"}) {
    const std::filesystem::path path = DataFolder() / "roads" / (std::string(name) + ".gr");
    BenchShape(name, {ReadFile(path), PlainMap::FromDimacs(path)}, card);
  }
  BenchShape("a complete graph", AsDimacs(CompleteGraph(2'000)), card);
  BenchShape("a scale-free graph", AsDimacs(ScaleFreeGraph(100'000)), card);
  BenchManyMaps();
}

}  // namespace signpost::testing
