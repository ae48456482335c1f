// The memory budget, on the real server.
#include <csignal>

#include "tests/support/matchers.h"
#include "tests/support/server/test_server.h"
#include "tests/support/sketch.h"

namespace signpost::testing {
namespace {

TEST(MemoryBudget, AMapThatCannotFitIsRefusedWithTheSizesAndNothingIsLost) {
  const TestServer server({"--memory-budget", "256MiB"});
  server.Serve("m", SketchJson("A-B:3"));
  const absl::Status status = server.UploadText("m", RandomGridText(1'200, 1)).status();
  EXPECT_THAT(status, IsError(Code::kResourceExhausted, "the map needs about"));
  EXPECT_THAT(MessageOf(status), HasSubstr("of the budget of 256.0 MiB is free"));
  EXPECT_EQ(Must(server.Path("m", Named("A"), Named("B"))).cost(), 3);
  EXPECT_LT(server.Metric("signpost_memory_budget_used_bytes"), 100e6)
      << "the upload's share is back";
}

TEST(MemoryBudget, ATightOneKeepsPartOfTheLabelsThroughSwapsEditsAndRestarts) {
  TestServer server({"--memory-budget", "60MiB"});
  const auto expect_partial_and_exact = [&](double cost) {
    const v1::Map map = server.WaitUntilCompiled("m");
    EXPECT_EQ(map.layers(1).state(), v1::LAYER_STATE_READY);
    EXPECT_THAT(map.layers(1).reason(), HasSubstr("kept for"));
    EXPECT_NEAR(Must(server.Hop("m", Id(0), Id(149))).remaining_cost(), cost, 1e-6);
    EXPECT_LE(server.Metric("signpost_memory_budget_used_bytes"), 60 << 20);
  };
  for (const unsigned seed : {1, 2}) {
    Must(server.UploadText("m", RandomGridText(150, seed)));
    expect_partial_and_exact(149);
  }
  EXPECT_EQ(server.Cli({"edit", "m", "--scale", "149", "3"}).exit_code, 0);
  expect_partial_and_exact(151);
  server.Stop(SIGKILL);
  server.Start();
  expect_partial_and_exact(151);
}

TEST(MemoryBudget, LaterMapsAndLargeEditsLeaveRoomForTheNextUpload) {
  const TestServer server({"--memory-budget", "256MiB"});
  server.Serve("large", RandomGridText(400, 1));
  server.Serve("small", RandomGridText(150, 1));
  std::vector<std::string> edit = {"edit", "large", "--close"};
  for (int cell = 1; cell < 400; cell += 2) edit.push_back(std::to_string(cell));
  EXPECT_EQ(server.Cli(edit).exit_code, 0);
  EXPECT_EQ(server.Serve("large", RandomGridText(400, 2)).layers(0).state(), v1::LAYER_STATE_READY);
}

}  // namespace
}  // namespace signpost::testing
