// The real server over a long time, and as two replicas.
#include <thread>

#include "tests/bench/bench.h"
#include "tests/support/moving_ai.h"
#include "tests/support/postgres.h"
#include "tests/support/server/test_server.h"

namespace signpost::testing {
namespace {

int64_t ScaleCell(const TestServer& server, const std::string& map, int64_t cell, double factor) {
  v1::EditMapRequest request;
  request.set_map(map);
  request.set_clear_edits(true);
  *request.add_edits()->mutable_node() = Id(cell);
  request.mutable_edits(0)->set_cost_factor(factor);
  return Must(server.Call(&MapStub::EditMap, request)).revision();
}

// A swap, then forks and edits, and back to a state that is the same each time.
void SoakCycle(const TestServer& server, const std::string& text, const std::vector<int64_t>& cells,
               int cycle) {
  std::mt19937 random(cycle);
  server.Serve("m", fmt::format("legend .={}\n{}", 1 + cycle % 2, text));
  for (int match = 0; match < 10; ++match) {
    v1::ForkMapRequest fork;
    fork.set_map("m");
    fork.set_fork(fmt::format("match-{}-{}", cycle, match));
    Must(server.Call(&MapStub::ForkMap, fork));
    for (int edit = 0; edit < 10; ++edit)
      ScaleCell(server, edit % 2 == 0 ? "m" : fork.fork(), cells[random() % cells.size()], 3);
    Must(server.Path(fork.fork(), Id(cells.front()), Id(cells.back())));
    Must(server.Delete(fork.fork()));
  }
  ScaleCell(server, "m", cells[0], 1);
  server.WaitUntilCompiled("m");
}

}  // namespace

void BenchSoak(Scorecard& card) {
  constexpr double kWarmUpSeconds = 60;
  constexpr double kSoakSeconds = 600;
  Scorecard::Section("Ten minutes of queries, swaps, edits and forks on den520d");
  const MovingAiMap map("den520d");
  const std::string text = ReadFile(map.path());
  const std::vector<int64_t> cells = map.OpenCells();
  TestServer server;
  server.Serve("m", text);
  std::atomic<int64_t> failures = 0;
  std::atomic<int64_t> queries = 0;
  const std::jthread asker([&](const std::stop_token& stop) {
    const Pairs pairs(cells, 1'000);
    for (; !stop.stop_requested();
         std::this_thread::sleep_for(std::chrono::milliseconds(1)), ++queries)
      failures +=
          server.Path("m", Id(pairs.starts[queries % 1'000]), Id(pairs.goals[queries % 1'000])).ok()
              ? 0
              : 1;
  });
  int cycles = 0;
  // The median over the last few cycles, since memory comes back a moment after each.
  const auto resident_after = [&](double seconds) {
    std::vector<double> sizes;
    while (seconds > 0) {
      seconds -= Seconds([&] { SoakCycle(server, text, cells, ++cycles); });
      if (seconds < 20)
        sizes.push_back(static_cast<double>(server.process().ResidentBytes()) / 1e6);
    }
    return Quantile(sizes, 0.5);
  };
  const double warm = resident_after(kWarmUpSeconds);
  const double last = resident_after(kSoakSeconds - kWarmUpSeconds);
  Scorecard::Figure("swaps, each with 10 forks and 100 edits", cycles, "");
  Scorecard::Figure("queries", static_cast<double>(queries), "");
  card.AtMost("failed queries", static_cast<double>(failures), "", 0);
  Scorecard::Figure("resident after a minute", warm, "MB");
  card.AtMost("at the end, against that", 100 * last / warm, "%", 110);
}

void BenchReplicas(Scorecard& /*card*/) {
  Scorecard::Section("An edit of den520d on one of two replicas, with PostgreSQL on this machine");
  const MovingAiMap map("den520d");
  const std::vector<int64_t> cells = map.OpenCells();
  const TestPostgres postgres;
  const TestServer writer({"--store", postgres.url()});
  const TestServer reader({"--store", postgres.url()});
  writer.Serve("m", ReadFile(map.path()));
  Eventually([&] { return reader.GetMap("m").ok(); });
  reader.WaitUntilCompiled("m");
  std::vector<double> acknowledged;
  std::vector<double> seen;
  for (const int64_t cell : Pairs(cells, 300).starts) {
    v1::ListEditsRequest request;
    request.set_map("m");
    acknowledged.push_back(
        1e3 * Seconds([&] { request.set_min_revision(ScaleCell(writer, "m", cell, 3)); }));
    seen.push_back(acknowledged.back() +
                   1e3 * Seconds([&] { Must(reader.Call(&MapStub::ListEdits, request)); }));
  }
  Scorecard::Figure("from sending to its reply: median", Quantile(acknowledged, 0.5), "ms");
  Scorecard::Figure("to an answer from the other replica: median", Quantile(seen, 0.5), "ms");
  Scorecard::Figure("  p99", Quantile(seen, 0.99), "ms");
}

}  // namespace signpost::testing
