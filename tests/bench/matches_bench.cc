// What a running match must not be slowed by: agents that stray, and edits that pile up.
#include <csignal>
#include <numeric>

#include "tests/bench/bench.h"
#include "tests/support/moving_ai.h"
#include "tests/support/postgres.h"
#include "tests/support/server/test_server.h"

namespace signpost::testing {
namespace {

void BenchStrays(const MovingAiMap& map, Scorecard& card) {
  constexpr int kAgents = 200;
  const TestServer server;
  const v1::Map served = server.Serve("m", ReadFile(map.path()));
  const Pairs pairs(map.OpenCells(), kAgents);
  v1::SteerRequest plain;
  plain.set_map("m");
  for (int i = 0; i < kAgents; ++i) {
    const auto [y, x] = std::div(pairs.starts[i], int64_t{served.grid_width()});
    for (const double value : {static_cast<double>(x) + 0.3, static_cast<double>(y) + 0.1, 0.0})
      plain.add_positions(value);
    plain.add_goals(pairs.goals[i]);
  }
  // Far below, just within reach below, far to the side, beside the map, and in its outer wall.
  const std::array<std::pair<int, double>, 5> ways_to_stray = {
      {{2, -100'000}, {2, -350}, {0, 1e9}, {1, -300}, {0, 0}}};
  v1::SteerRequest strays = plain;
  for (int i = 0; i < kAgents; i += 2) {
    const auto& [axis, value] = ways_to_stray[i / 2 % ways_to_stray.size()];
    strays.set_positions(3 * i + axis, value);
  }
  std::array<std::vector<double>, 2> seconds;
  for (int round = 0; round < 4'000; ++round) {
    seconds[round % 2].push_back(
        Seconds([&] { Must(server.Call(&PathStub::Steer, round % 2 == 0 ? plain : strays)); }));
  }
  Scorecard::Figure("a Steer of 200 over gRPC: median", Quantile(seconds[0], 0.5) * 1e6, "us");
  card.AtMost("  with half of them astray, against that",
              Quantile(seconds[1], 0.5) / Quantile(seconds[0], 0.5), "x", 2);
}

// Leaves room for one more, which is the toggle.
void PileUpEdits(const TestServer& server, const std::string& name,
                 const std::vector<int64_t>& cells, int count) {
  v1::EditMapRequest request;
  request.set_map(name);
  for (int i = 1; i < count; ++i) {
    v1::Edit& edit = *request.add_edits();
    edit.mutable_node()->set_id(cells[i]);
    edit.set_cost_factor(2);
  }
  Must(server.Call(&MapStub::EditMap, request));
}

struct ToggleTimes {
  std::vector<double> written;
  std::vector<double> followed;  // From sending, until the replica answers from it.
};

void Toggle(const TestServer& writer, const TestServer* replica, const std::string& name,
            int64_t cell, ToggleTimes& times) {
  v1::EditMapRequest request;
  request.set_map(name);
  request.add_edits()->mutable_node()->set_id(cell);
  request.mutable_edits(0)->set_closed(times.written.size() % 2 == 0);
  v1::NextHopRequest hop;
  hop.set_map(name);
  *hop.mutable_start() = *hop.mutable_goal() = Id(cell);
  times.written.push_back(Seconds(
      [&] { hop.set_min_revision(Must(writer.Call(&MapStub::EditMap, request)).revision()); }));
  if (replica == nullptr) return;
  times.followed.push_back(times.written.back() +
                           Seconds([&] { Must(replica->Call(&PathStub::NextHop, hop)); }));
}

void CompareToggles(const std::string& what, const std::vector<double>& few,
                    const std::vector<double>& many, Scorecard& card) {
  const auto mean = [](const std::vector<double>& seconds) {
    return std::reduce(seconds.begin(), seconds.end()) / static_cast<double>(seconds.size());
  };
  Scorecard::Figure(what + ", 10 edits in force: mean", mean(few) * 1e3, "ms");
  card.AtMost("  with 20,000, against that", mean(many) / mean(few), "x", 3);
}

void BenchToggles(const MovingAiMap& map, bool with_replica, Scorecard& card) {
  const std::vector<int64_t> cells = map.OpenCells();
  std::optional<TestPostgres> postgres;
  std::vector<std::string> flags;
  if (with_replica) flags = {"--store", postgres.emplace().url()};
  const TestServer writer(flags);
  std::optional<TestServer> replica;
  if (with_replica) replica.emplace(flags);
  writer.Serve("m", ReadFile(map.path()));
  // Forks build no table, which would take a core from some toggles and not from others.
  for (const auto& [name, count] : {std::pair("few", 10), {"many", 20'000}}) {
    v1::ForkMapRequest fork;
    fork.set_map("m");
    fork.set_fork(name);
    Must(writer.Call(&MapStub::ForkMap, fork));
    PileUpEdits(writer, name, cells, count);
    if (replica) Eventually([&, map = name] { return replica->Hop(map, Id(0), Id(0)).ok(); });
  }
  if (replica) replica->WaitUntilCompiled("m");

  // Enough that the stored edits are rewritten several times, which the mean then includes.
  ToggleTimes few;
  ToggleTimes many;
  const std::vector<int64_t> doors = Pairs(cells, 500).starts;
  for (size_t round = 0; round < 2 * doors.size(); ++round) {
    Toggle(writer, replica ? &*replica : nullptr, "few", doors[round / 2], few);
    Toggle(writer, replica ? &*replica : nullptr, "many", doors[round / 2], many);
  }
  CompareToggles(with_replica ? "a toggle on PostgreSQL" : "a toggle on SQLite", few.written,
                 many.written, card);
  if (replica) CompareToggles("  until a replica has it", few.followed, many.followed, card);
}

// The time from the start until every fork serves.
double SecondsToRestart(const MovingAiMap& map, int edits, int forks) {
  TestServer server;
  server.Serve("m", ReadFile(map.path()));
  PileUpEdits(server, "m", map.OpenCells(), edits);
  v1::ForkMapRequest fork;
  fork.set_map("m");
  for (int i = 0; i < forks; ++i) {
    fork.set_fork(fmt::format("fork{}", i));
    Must(server.Call(&MapStub::ForkMap, fork));
  }
  server.Stop(SIGTERM);
  return Seconds([&] { server.Start(); });
}

}  // namespace

void BenchMatches(Scorecard& card) {
  Scorecard::Section("Matches on den520d");
  const MovingAiMap map("den520d");
  BenchStrays(map, card);
  BenchToggles(map, /*with_replica=*/false, card);
  BenchToggles(map, /*with_replica=*/true, card);
  const double few = SecondsToRestart(map, 10, 100);
  Scorecard::Figure("a restart with 100 forks, 10 edits in force", few, "s");
  Scorecard::Figure("  with 20,000", SecondsToRestart(map, 20'000, 100), "s");
}

}  // namespace signpost::testing
