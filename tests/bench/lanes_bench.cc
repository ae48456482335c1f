// Small calls beside very large ones, on the real server.
#include <thread>

#include "server/cli/load/load.h"
#include "tests/bench/bench.h"
#include "tests/support/moving_ai.h"
#include "tests/support/server/test_server.h"

namespace signpost::testing {
namespace {

constexpr int kLaneRounds = 5;

// Each agent stands a little off the centre of a random cell, and has a random goal.
std::string SteerOf(const MovingAiMap& map, int64_t grid_width, size_t agents) {
  const Pairs pairs(map.OpenCells(), agents);
  v1::SteerRequest request;
  request.set_map("m");
  for (const int64_t cell : pairs.starts) {
    const int64_t row = cell / grid_width;
    request.add_positions(static_cast<double>(cell % grid_width) + 0.2);
    request.add_positions(static_cast<double>(row) - 0.1);
    request.add_positions(0);
  }
  request.mutable_goals()->Assign(pairs.goals.begin(), pairs.goals.end());
  return request.SerializeAsString();
}

std::string TourOf(const MovingAiMap& map, size_t stops) {
  const Pairs pairs(map.OpenCells(), stops);
  v1::PlanTourRequest request;
  request.set_map("m");
  *request.mutable_start() = Id(pairs.starts[0]);
  for (const int64_t cell : pairs.goals) *request.add_stops()->mutable_place() = Id(cell);
  return request.SerializeAsString();
}

// Takes turns with and without the `large` load, which has a connection of its own, and returns the
// ratio of the medians of the 99th percentiles.
double SlowdownBeside(const TestServer& server, const std::string& what, const Load& small,
                      const Load& large) {
  const std::shared_ptr<grpc::Channel> other = Connect(server.address(), /*any_reply_size=*/true);
  const auto p99 = [&] {
    const LoadResult result = RunLoad(server.channel(), small);
    Must(result.first_failure);
    return result.latencies.Quantile(0.99);
  };
  std::vector<double> alone;
  std::vector<double> beside;
  std::vector<double> large_times;
  for (int round = 0; round < kLaneRounds; ++round) {
    alone.push_back(p99());
    LoadResult large_result;
    {
      const std::jthread callers([&] { large_result = RunLoad(other, large); });
      beside.push_back(p99());
    }
    Must(large_result.first_failure);
    large_times.push_back(large_result.latencies.Quantile(0.5));
  }
  Scorecard::Figure(what + ", 99th percentile alone", Quantile(alone, 0.5) * 1e3, "ms");
  Scorecard::Figure("  beside two large callers", Quantile(beside, 0.5) * 1e3, "ms");
  Scorecard::Figure("  whose own calls take", Quantile(large_times, 0.5) * 1e3, "ms");
  return Quantile(beside, 0.5) / Quantile(alone, 0.5);
}

}  // namespace

void BenchLanes(Scorecard& card) {
  Scorecard::Section(
      "100 small calls a second on den520d, beside Steers of 100,000 or tours of 500");
  const MovingAiMap map("den520d");
  const TestServer server;
  const int64_t width = server.Serve("m", ReadFile(map.path())).grid_width();
  const auto small = [](const std::string& method, const std::string& request) {
    return Load{.method = method, .requests = {request}, .rate = 100, .seconds = 4};
  };
  const auto large = [](const std::string& method, const std::string& request) {
    return Load{.method = method, .requests = {request}, .callers = 2, .seconds = 4};
  };
  card.AtMost("  over its time alone",
              SlowdownBeside(server, "Steer of 300", small("Steer", SteerOf(map, width, 300)),
                             large("Steer", SteerOf(map, width, 100'000))),
              "x", 5);
  Scorecard::Figure("  over its time alone",
                    SlowdownBeside(server, "tour of 8", small("PlanTour", TourOf(map, 8)),
                                   large("PlanTour", TourOf(map, 500))),
                    "x");
}

}  // namespace signpost::testing
