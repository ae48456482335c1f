// Many paths, many agents and large matrices in one call, on a real server.
#include <cmath>
#include <random>

#include "tests/support/matchers.h"
#include "tests/support/server/test_server.h"

namespace signpost::testing {
namespace {

TEST(Batches, EachPathIsWhatFullPathGives) {
  const TestServer server;
  server.Serve("m", RandomGridText(30, 1));
  std::mt19937 random(1);
  std::uniform_real_distribution<double> coordinate(0, 29);
  for (const bool with_options : {false, true}) {
    v1::BatchFullPathRequest batch;
    v1::FullPathRequest single;
    const auto set_options = [&](auto& request) {
      request.set_map("m");
      request.set_smooth(with_options);
      request.set_allow_partial(with_options);
      request.set_include_positions(with_options);
      request.set_include_edges(with_options);
      if (with_options) request.set_max_distance(0.6);
    };
    set_options(batch);
    set_options(single);
    while (batch.starts_size() < 100) {
      *batch.add_starts() = Near(coordinate(random), coordinate(random));
      *batch.add_goals() = Id(static_cast<int64_t>(random() % 900));
    }
    const v1::BatchFullPathResponse reply = Must(server.Call(&PathStub::BatchFullPath, batch));
    ASSERT_EQ(reply.paths_size(), 100);
    EXPECT_GT(std::ranges::count(reply.paths(), v1::OUTCOME_FOUND, &v1::FullPathResponse::outcome),
              20);
    for (int item = 0; item < reply.paths_size(); ++item) {
      *single.mutable_start() = batch.starts(item);
      *single.mutable_goal() = batch.goals(item);
      EXPECT_EQ(reply.paths(item).DebugString(),
                Must(server.Call(&PathStub::FullPath, single)).DebugString());
    }
  }
}

TEST(Batches, ABadPlaceSpoilsOnlyItsOwnPath) {
  const TestServer server;
  server.Serve("m", ".....");
  v1::BatchFullPathRequest request;
  request.set_map("m");
  for (const auto& [start, goal] :
       {std::pair(Near(NAN, 0), Id(1)), {Id(0), v1::Place()}, {Id(0), Id(4)}}) {
    *request.add_starts() = start;
    *request.add_goals() = goal;
  }
  const v1::BatchFullPathResponse reply = Must(server.Call(&PathStub::BatchFullPath, request));
  EXPECT_EQ(reply.paths(0).outcome(), v1::OUTCOME_UNKNOWN_START);
  EXPECT_THAT(reply.paths(0).detail(), HasSubstr("start: position.x is nan"));
  EXPECT_EQ(reply.paths(1).outcome(), v1::OUTCOME_UNKNOWN_GOAL);
  EXPECT_EQ(reply.paths(2).cost(), 4);
  request.add_goals();
  EXPECT_THAT(server.Call(&PathStub::BatchFullPath, request).status(), IsInvalid("must match"));
}

TEST(Batches, AMatrixOfAMillionCellsReachesADefaultClient) {
  constexpr int kPlaces = 1'000;
  const TestServer server;
  server.Serve("m", std::string(kPlaces, '.'));
  v1::StreamCostMatrixRequest request;
  request.set_map("m");
  for (int id = 0; id < kPlaces; ++id) *request.add_starts() = *request.add_goals() = Id(id);
  *request.add_starts() = Named("nowhere");
  PathStub stub(Connect(server.address()));
  grpc::ClientContext context;
  const auto stream = stub.StreamCostMatrix(&context, request);
  v1::StreamCostMatrixResponse whole;
  for (v1::StreamCostMatrixResponse chunk; stream->Read(&chunk); whole.MergeFrom(chunk))
    EXPECT_EQ(chunk.costs_size() % kPlaces, 0);
  Must(FromGrpc(stream->Finish()));
  EXPECT_THAT(whole.unknown_starts(), ElementsAre(kPlaces));
  ASSERT_EQ(whole.costs_size(), (kPlaces + 1) * kPlaces);
  for (int cell = 0; cell < kPlaces * kPlaces; ++cell)
    ASSERT_EQ(whole.costs(cell), std::abs(cell / kPlaces - cell % kPlaces));
}

TEST(Batches, TheCommandsSteerSmoothlyAndAsNearAsTheyCan) {
  const TestServer server;
  server.Serve("m", ".......#.\n.......#.\n.......#.");
  EXPECT_THAT(server.Cli({"steer", "m", "0,0", "6,2", "--smooth"}).out, HasSubstr("(6, 2, 0)"));
  EXPECT_EQ(server.Cli({"steer", "m", "0,0", "8,1"}).out, "unreachable\n");
  EXPECT_THAT(server.Cli({"steer", "m", "0,0", "8,1", "--smooth", "--partial"}).out,
              HasSubstr("This gets closest:\nWalk to 15 at (6, 1, 0)"));
  EXPECT_THAT(server.Cli({"steer", "m", "6,1", "8,1", "--partial"}).out,
              HasSubstr("as close as it gets"));
  const Ran bench = server.Cli({"bench", "m", "--call", "steer", "--smooth", "--duration", "0.1"});
  EXPECT_EQ(bench.exit_code, 0) << bench.err;
  EXPECT_THAT(bench.out, HasSubstr("of Steer"));
}

}  // namespace
}  // namespace signpost::testing
