// The load generator.
#include "server/cli/load/load.h"

#include <csignal>
#include <nlohmann/json.hpp>
#include <thread>

#include "tests/support/matchers.h"
#include "tests/support/server/test_server.h"

namespace signpost::testing {
namespace {

TEST(Latencies, GiveQuantilesWithinOnePercent) {
  Latencies latencies;
  for (int i = 1; i <= 1'000; ++i) latencies.Add(std::chrono::microseconds(i));
  for (const double fraction : {0.001, 0.5, 0.99, 1.0})
    EXPECT_NEAR(latencies.Quantile(fraction), fraction * 1e-3, fraction * 1e-5);
}

TEST(Bench, SendsEachKindOfCallAtTheRateAskedFor) {
  const TestServer server({"--demo"});
  for (const auto& [call, method] : {std::pair("hop", "NextHop"),
                                     {"batch", "BatchNextHop"},
                                     {"path", "FullPath"},
                                     {"matrix", "CostMatrix"}}) {
    const Ran ran = server.Cli({"bench", "demo-dungeon", "--call", call, "--rate", "100",
                                "--duration", "200ms", "--json"});
    ASSERT_EQ(ran.exit_code, 0) << ran.err;
    EXPECT_EQ(nlohmann::json::parse(ran.out)["calls"], 20);
    EXPECT_EQ(server.Metric(fmt::format(
                  R"(signpost_requests_total{{map="demo-dungeon",method="{}")", method)),
              20);
  }
  EXPECT_THAT(server.Cli({"bench", "demo-level", "--callers", "4", "--duration", "0.1"}).out,
              HasSubstr("p99.9"));
  const Ran refused = server.Cli(
      {"bench", "demo-level", "--call", "matrix", "--size", "3000", "--duration", "0.1"});
  EXPECT_EQ(refused.exit_code, 1);
  EXPECT_THAT(refused.err, HasSubstr("the limit is"));
}

TEST(Bench, CountsAStallAgainstEveryCallThatWasDue) {
  TestServer server({"--demo"});
  v1::GetNodeRequest request;
  request.set_map("demo-level");
  *request.mutable_node() = Named("spawn");
  server.process().Signal(SIGSTOP);
  const std::jthread waker([&] {
    std::this_thread::sleep_for(std::chrono::seconds(1));
    server.process().Signal(SIGCONT);
  });
  const LoadResult result =
      RunLoad(server.channel(), {"GetNode", {request.SerializeAsString()}, 100, 1, 0.2});
  EXPECT_EQ(result.latencies.count(), 20);
  EXPECT_GT(result.latencies.Quantile(0.5), 0.1);
}

}  // namespace
}  // namespace signpost::testing
