// PathService on a real server.
#include <cmath>
#include <csignal>

#include "tests/support/matchers.h"
#include "tests/support/moving_ai.h"
#include "tests/support/server/test_server.h"

namespace signpost::testing {
namespace {

// Each case runs on a server with every layer, and on one that can only search.
class Routes : public ::testing::TestWithParam<const char*> {
 protected:
  v1::Map Serve(const std::string& sketch) { return server_.Serve("m", SketchJson(sketch)); }
  v1::FullPathResponse Path(const std::string& start, const std::string& goal) {
    return Must(server_.Path("m", Named(start), Named(goal), /*with_details=*/true));
  }
  // The nodes that following NextHop visits, up to a limit that only a circle would reach.
  std::vector<std::string> Walk(const std::string& start, const std::string& goal) {
    std::vector<std::string> names = {start};
    while (names.size() < 20) {
      const v1::NextHopResponse hop = Must(server_.Hop("m", Named(names.back()), Named(goal)));
      if (hop.outcome() != v1::OUTCOME_FOUND) break;
      names.push_back(hop.next().name());
    }
    return names;
  }
  absl::StatusOr<v1::ClosestNodeResponse> Closest(double x, double y,
                                                  std::optional<double> limit = {}, int count = 0) {
    v1::ClosestNodeRequest request;
    request.set_map("m");
    *request.mutable_position() = Near(x, y).position();
    if (limit) request.set_max_distance(*limit);
    request.set_count(count);
    return server_.Call(&PathStub::ClosestNode, request);
  }
  absl::StatusOr<v1::BatchNextHopResponse> Batch(const std::vector<int64_t>& starts,
                                                 const std::vector<int64_t>& goals) {
    v1::BatchNextHopRequest request;
    request.set_map("m");
    request.mutable_starts()->Add(starts.begin(), starts.end());
    request.mutable_goals()->Add(goals.begin(), goals.end());
    return server_.Call(&PathStub::BatchNextHop, request);
  }

  TestServer server_{{"--memory-budget", GetParam()}};
};

INSTANTIATE_TEST_SUITE_P(Budget, Routes, ::testing::Values("1GiB", "0"),
                         [](const auto& each) { return each.param; });

TEST_P(Routes, TheStartIsTheGoal) {
  const v1::Map map = Serve("A-B:1");
  EXPECT_EQ(map.layers(2).state(),
            std::string(GetParam()) == "0" ? v1::LAYER_STATE_SKIPPED : v1::LAYER_STATE_READY);
  const v1::FullPathResponse path = Path("A", "A");
  EXPECT_EQ(path.outcome(), v1::OUTCOME_ARRIVED);
  EXPECT_THAT(path.names(), ElementsAre("A"));
  EXPECT_EQ(path.cost(), 0);
  EXPECT_EQ(Must(server_.Hop("m", Id(1), Id(1))).outcome(), v1::OUTCOME_ARRIVED);
}

TEST_P(Routes, HopsDoNotCircleOnAZeroEdge) {
  Serve("A-B:0 A-G:1 B-G:1");
  EXPECT_THAT(Walk("A", "G"), ElementsAre("A", "G"));
  EXPECT_THAT(Walk("B", "G"), ElementsAre("B", "G"));
}

TEST_P(Routes, ATieIsBrokenTheSameWayAfterAShuffleAndARestart) {
  const v1::Map first = Serve("S-L:1 L-G:1 S-R:1 R-G:1");
  const std::vector<std::string> walk = Walk("S", "G");
  EXPECT_THAT(Path("S", "G").names(), ::testing::ElementsAreArray(walk));
  Must(server_.Delete("m"));
  EXPECT_EQ(Serve("G-R:1 R-S:1 L-G:1 S-L:1").hash(), first.hash());
  EXPECT_EQ(Walk("S", "G"), walk);
  server_.Stop(SIGKILL);
  server_.Start();
  EXPECT_EQ(Walk("S", "G"), walk);
}

TEST_P(Routes, AOneWayTrapIsUnreachableFromInsideAndReported) {
  const v1::Report report = Must(server_.UploadText("m", SketchJson("D-A:1 A>P:1"))).map().report();
  ASSERT_EQ(report.trap_count(), 1);
  EXPECT_EQ(report.traps(0).examples(0).name(), "P");
  server_.WaitUntilCompiled("m");
  EXPECT_EQ(Path("D", "P").cost(), 2);
  EXPECT_EQ(Path("P", "D").outcome(), v1::OUTCOME_UNREACHABLE);
  EXPECT_THAT(Path("P", "D").node_ids(), IsEmpty());
}

TEST_P(Routes, TakesAndNamesTheCheaperOfParallelEdges) {
  Serve("A-B:9/stairs A-B:2/lift");
  const v1::FullPathResponse path = Path("B", "A");
  EXPECT_EQ(path.cost(), 2);
  ASSERT_EQ(path.edges_size(), 1);
  EXPECT_EQ(path.edges(0).name(), "lift");
  EXPECT_EQ(path.edges(0).source(), 2);
}

TEST_P(Routes, HugeAndTinyCosts) {
  Serve("A>B:3e9 B>C:3e9 A>C:4e9");
  EXPECT_EQ(Path("A", "C").cost(), 4e9);
  EXPECT_EQ(Must(server_.Hop("m", Named("A"), Named("C"))).remaining_cost(), 4e9);
  Serve("A-B:0.0004 B-C:0.0004 A-C:0.0009");
  EXPECT_THAT(Path("A", "C").names(), ElementsAre("A", "B", "C"));
  EXPECT_NEAR(Must(server_.Hop("m", Named("A"), Named("C"))).remaining_cost(), 0.0008, 1e-12);
}

TEST_P(Routes, AClosedNodeCanBeLeftButNotEntered) {
  Serve("A(0,0) A%1 B(5,0) A-B:1");
  EXPECT_EQ(Path("A", "B").cost(), 1);
  EXPECT_EQ(Path("B", "A").outcome(), v1::OUTCOME_UNREACHABLE);
  EXPECT_EQ(Must(Closest(0, 0)).matches(0).node().name(), "B");
}

TEST_P(Routes, NoCornerIsCutByDefault) {
  server_.Serve("m", "S#\n.G\n");
  const v1::FullPathResponse path = Must(server_.Path("m", Near(0, 0), Near(1.2, 0.9), true));
  EXPECT_EQ(path.cost(), 2);
  EXPECT_THAT(path.node_ids(), ElementsAre(0, 2, 3));
  EXPECT_EQ(path.positions(1).y(), 1);
  server_.Serve("m", "S#\n#G\n");
  EXPECT_EQ(Must(server_.Path("m", Id(0), Id(3))).outcome(), v1::OUTCOME_UNREACHABLE);
  EXPECT_THAT(Must(server_.Path("m", Id(0), Id(1))).detail(), HasSubstr("which is a wall"));
}

TEST_P(Routes, AnIdKeepsItsMeaningWhenNodesAreAdded) {
  server_.Serve(
      "m",
      R"({"nodes": [{"name": "B"}, {"name": "C"}], "edges": [{"source": "B", "target": "C"}]})");
  const int64_t b = Path("B", "C").node_ids(0);
  server_.Serve(
      "m",
      R"({"nodes": [{"name": "A"}, {"name": "B"}, {"name": "C"}], "edges": [{"source": "B", "target": "A"}]})");
  v1::GetNodeRequest request;
  request.set_map("m");
  *request.mutable_node() = Id(b);
  const v1::GetNodeResponse reply = Must(server_.Call(&PathStub::GetNode, request));
  EXPECT_EQ(reply.node().name(), "B");
  EXPECT_EQ(reply.edge_count(), 1);
  EXPECT_EQ(reply.revision(), 2);
  *request.mutable_node() = Id(5);
  EXPECT_THAT(server_.Call(&PathStub::GetNode, request).status(),
              IsError(Code::kNotFound, "no node has id 5"));
}

TEST_P(Routes, OneUnknownNodeLeavesTheRestOfABatchAnswered) {
  Serve("A-B:1 B-C:1 X");
  std::vector<int64_t> starts(500, 1);
  starts[123] = 999;
  const v1::BatchNextHopResponse reply = Must(Batch(starts, std::vector<int64_t>(500, 3)));
  EXPECT_EQ(reply.revision(), 1);
  EXPECT_EQ(std::ranges::count(reply.outcomes(), v1::OUTCOME_FOUND), 499);
  EXPECT_EQ(std::ranges::count(reply.next_ids(), 2), 499);
  EXPECT_EQ(reply.outcomes(123), v1::OUTCOME_UNKNOWN_START);

  const v1::BatchNextHopResponse mixed = Must(Batch({1, 1, 9, 1}, {1, 4, 1, 9}));
  EXPECT_THAT(mixed.outcomes(), ElementsAre(v1::OUTCOME_ARRIVED, v1::OUTCOME_UNREACHABLE,
                                            v1::OUTCOME_UNKNOWN_START, v1::OUTCOME_UNKNOWN_GOAL));
  EXPECT_THAT(mixed.next_ids(), ElementsAre(1, 1, 9, 1));
}

TEST_P(Routes, ABatchTakesNamesAndPositions) {
  Serve("A(0,0) B(1,0) C(2,0) A-B B-C");
  v1::BatchNextHopRequest request;
  request.set_map("m");
  for (const v1::Place& place : {Named("A"), Near(1.1, 0), Near(NAN, 0), Named("Q")}) {
    *request.add_start_places() = place;
    request.add_goals(3);
  }
  const v1::BatchNextHopResponse reply = Must(server_.Call(&PathStub::BatchNextHop, request));
  EXPECT_THAT(reply.next_ids(), ElementsAre(2, 3, 0, 0));
  EXPECT_EQ(reply.outcomes(2), v1::OUTCOME_UNKNOWN_START);
}

TEST_P(Routes, ABatchHasALimit) {
  Serve("A-B:1");
  EXPECT_EQ(std::ranges::count(
                Must(Batch(std::vector<int64_t>(100'000, 1), std::vector<int64_t>(100'000, 2)))
                    .next_ids(),
                2),
            100'000);
  const std::vector<int64_t> too_many(100'001, 1);
  EXPECT_THAT(Batch(too_many, too_many).status(),
              IsError(Code::kResourceExhausted, "the limit is 100,000"));
  EXPECT_THAT(Must(Batch({}, {})).outcomes(), IsEmpty());
}

TEST_P(Routes, SnappingTakesTheLowerIdAmongEquals) {
  for (const char* nodes : {R"({"id": 1, "position": [-1, 0]}, {"id": 2, "position": [1, 0]})",
                            R"({"id": 2, "position": [-1, 0]}, {"id": 1, "position": [1, 0]})"}) {
    server_.Serve("m", fmt::format(R"({{"nodes": [{}]}})", nodes));
    const v1::ClosestNodeResponse reply = Must(Closest(0, 0));
    ASSERT_EQ(reply.matches_size(), 1);
    EXPECT_EQ(reply.matches(0).node().id(), 1);
    EXPECT_EQ(reply.matches(0).distance(), 1);
    EXPECT_EQ(Must(Closest(0, 0, {}, 5)).matches_size(), 2);
  }
}

TEST_P(Routes, SnappingOutOfRangeFindsNothing) {
  server_.Serve("m", R"({"nodes": [{"id": 0, "position": [500, 0]}]})");
  EXPECT_THAT(Must(Closest(0, 0, 2)).matches(), IsEmpty());
  EXPECT_TRUE(Must(Closest(0, 0, 500)).matches(0).node().has_id());
}

TEST_P(Routes, WrongRequestsNameTheField) {
  Serve("dock-B:1");
  EXPECT_THAT(server_.Hop("nowhere", Id(1), Id(2)).status(),
              IsError(Code::kNotFound, "no map \"nowhere\""));
  EXPECT_THAT(server_.Hop("", Id(1), Id(2)).status(), IsInvalid("map is required"));
  EXPECT_THAT(server_.Hop("m", Id(1), {}).status(),
              IsInvalid("goal: give an id, a name or a position"));
  EXPECT_THAT(server_.Path("m", Near(0, 0), Id(1)).status(),
              IsInvalid("start: the map has no positions"));
  EXPECT_THAT(Batch({1, 2}, {1}).status(), IsInvalid("starts has 2 items and goals has 1"));
  EXPECT_EQ(Path("dok", "B").outcome(), v1::OUTCOME_UNKNOWN_START);
  EXPECT_THAT(Path("B", "dok").detail(),
              HasSubstr("goal: no node is named \"dok\"; did you mean \"dock\"?"));
  v1::NextHopRequest request;
  request.set_map("m");
  request.set_profile("tank");
  EXPECT_THAT(server_.Call(&PathStub::NextHop, request).status(), IsInvalid("no profile \"tank\""));

  Serve("A(0,0)");
  EXPECT_THAT(Closest(0, NAN).status(), IsInvalid("position.y is nan"));
  EXPECT_THAT(Closest(0, 0, -1).status(), IsInvalid("max_distance is -1"));
  EXPECT_THAT(Closest(0, 0, {}, -1).status(), IsInvalid("count is -1"));
  EXPECT_THAT(Closest(0, 0, {}, 1001).status(),
              IsError(Code::kResourceExhausted, "the limit is 1000"));
}

TEST(Scenarios, EveryRowOnMapsUnder100000NodesHasThePublishedLength) {
  REQUIRE_PUBLIC_MAPS();
  TestServer server;
  size_t rows = 0;
  for (const std::string& name : MovingAiMap::Names()) {
    const MovingAiMap map(name);
    if (map.OpenCells().size() >= 100'000) continue;
    ASSERT_EQ(server.Serve(name, ReadFile(map.path())).node_count(), map.OpenCells().size());
    ASSERT_THAT(map.Scenario(), ::testing::Not(IsEmpty())) << name;
    for (const MovingAiMap::Row& row : map.Scenario()) {
      const v1::FullPathResponse path = Must(server.Path(name, Id(row.start), Id(row.goal)));
      ASSERT_EQ(map.Fault(row, {path.node_ids().data(), static_cast<size_t>(path.node_ids_size())},
                          path.cost()),
                "");
      ++rows;
    }
    Must(server.Delete(name));
  }
  EXPECT_GT(rows, 0);
}

}  // namespace
}  // namespace signpost::testing
