// The largest public maps on the real server: published routes, restarts and a tight budget.
#include <csignal>

#include "core/formats/map_files.h"
#include "core/index/compiler.h"
#include "core/query/routes.h"
#include "tests/bench/bench.h"
#include "tests/support/moving_ai.h"
#include "tests/support/server/test_server.h"
#include "tests/support/sketch.h"

namespace signpost::testing {
namespace {

int CountWrongRows(const TestServer& server, const MovingAiMap& map) {
  int wrong = 0;
  for (const MovingAiMap::Row& row : map.Scenario()) {
    const v1::FullPathResponse path = Must(server.Path("m", Id(row.start), Id(row.goal)));
    const std::string fault = map.Fault(
        row, {path.node_ids().data(), static_cast<size_t>(path.node_ids_size())}, path.cost());
    if (!fault.empty() && ++wrong <= 3) fmt::print("  {}\n", fault);
  }
  return wrong;
}

// Uploads a map, waits for all of its layers, restarts, and checks its routes before and after.
void BenchLife(TestServer& server, const MovingAiMap& map, Scorecard& card) {
  const double to_serve = Seconds([&] {
    Must(server.UploadText("m", ReadFile(map.path())));
    server.WaitUntilServing("m");
  });
  Scorecard::Figure("from upload to serving", to_serve, "s");
  const double to_end =
      to_serve + Seconds([&] {
        while (!Eventually([&] { return !Must(server.GetMap("m")).compiling(); })) {
        }
      });
  const v1::Map state = Must(server.GetMap("m"));
  Scorecard::Figure(state.layers(2).reason().empty() ? "until the table is complete"
                                                     : "until the table is skipped",
                    to_end, "s");
  Scorecard::Figure("memory", static_cast<double>(state.memory_bytes()) / 1e6, "MB");
  const int wrong = CountWrongRows(server, map);
  card.AtMost("the server's peak resident memory, of the budget",
              100 * static_cast<double>(server.process().PeakResidentBytes()) /
                  server.Metric("signpost_memory_budget_bytes"),
              "%", 100);

  server.Stop(SIGTERM);
  const double restart = Seconds([&] { server.Start(); });
  Scorecard::Figure("from a restart to serving", restart, "s");
  card.AtMost("  of the first compile's time", 100 * restart / to_end, "%", 10);
  card.AtMost(fmt::format("wrong of {} published routes, each asked twice", map.Scenario().size()),
              wrong + CountWrongRows(server, map), "", 0);
}

void PrintSpeeds(const std::string& what, const Index& index, const Pairs& pairs, size_t count) {
  const auto each = [&](size_t asked, const auto& ask) {
    return 1e6 / static_cast<double>(asked) * Seconds([&] {
             for (size_t i = 0; i < asked; ++i)
               Keep(ask(index, index.graph->FindId(pairs.starts[i]),
                        index.graph->FindId(pairs.goals[i]), nullptr)
                        .outcome);
           });
  };
  Scorecard::Figure("next hop with its cost, from " + what, each(count, FindHop), "us");
  std::vector<NodeIndex> starts;
  std::vector<NodeIndex> goals;
  for (size_t i = 0; i < count; ++i) {
    starts.push_back(index.graph->FindId(pairs.starts[i]));
    goals.push_back(index.graph->FindId(pairs.goals[i]));
  }
  std::vector<Outcome> outcomes(count);
  std::vector<NodeIndex> nexts(count);
  Scorecard::Figure("  next hop in a batch",
                    Seconds([&] { FindHops(index, starts, goals, outcomes, nexts); }) * 1e6 /
                        static_cast<double>(count),
                    "us");
  Scorecard::Figure("  full path", each(500, FindPath), "us");
}

}  // namespace

void BenchLargeMaps(Scorecard& card) {
  for (const std::string& name : MovingAiMap::Names()) {
    const MovingAiMap map(name);
    if (map.OpenCells().size() < 100'000) continue;
    Scorecard::Section(
        fmt::format("{} ({} nodes), a server with default flags", name, map.OpenCells().size()));
    TestServer server;
    BenchLife(server, map, card);
  }
}

void BenchBudget(Scorecard& card) {
  constexpr size_t kBudget = size_t{1536} << 20;
  const MovingAiMap map("TheFrozenSea");
  size_t index_bytes = 0;
  {
    Scorecard::Section("TheFrozenSea, a server with --memory-budget 1.5GiB");
    TestServer server({"--memory-budget", std::to_string(kBudget)});
    BenchLife(server, map, card);
    const v1::Map state = Must(server.GetMap("m"));
    fmt::print("  The labels are {}.\n", state.layers(1).reason());
    index_bytes = state.layers(0).memory_bytes() + state.layers(1).memory_bytes();

    std::string changed = ReadFile(map.path());
    changed[changed.rfind('.')] = '@';
    Scorecard::Figure("from a changed upload until its labels serve",
                      Seconds([&] { server.Serve("m", changed); }), "s");
    const auto peak = static_cast<double>(server.process().PeakResidentBytes());
    card.AtMost("peak resident memory through that swap, of the budget", 100 * peak / kBudget, "%",
                100);
  }

  Scorecard::Section("TheFrozenSea, in process, one thread");
  const auto graph = Must(ReadMapAt({map.path()}));
  const Pairs pairs(map.OpenCells(), 200'000);
  const auto budget =
      std::make_shared<MemoryBudget>(index_bytes + Costs(graph).bytes() + 1'000'000);
  PrintSpeeds("that share of the labels", Must(Compile(graph, {budget})), pairs,
              pairs.starts.size());
  PrintSpeeds("all labels", Must(Compile(graph, {})), pairs, pairs.starts.size());
}

}  // namespace signpost::testing
