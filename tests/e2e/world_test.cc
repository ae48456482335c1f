// Edits, forks, profiles and the calls for crowds, on a real server.
#include "tests/support/world.h"

#include <cmath>
#include <csignal>

#include "server/api/messages/targets.h"
#include "tests/support/matchers.h"
#include "tests/support/server/test_server.h"

namespace signpost::testing {
namespace {

v1::Edit CloseNode(const std::string& name) {
  v1::Edit edit;
  *edit.mutable_node() = Named(name);
  edit.set_closed(true);
  return edit;
}

v1::Edit CloseEdge(const std::string& source, const std::string& target) {
  v1::Edit edit;
  edit.mutable_edge()->set_source_name(source);
  edit.mutable_edge()->set_target_name(target);
  edit.set_closed(true);
  return edit;
}

v1::Edit CloseNamed(const std::string& name) {
  v1::Edit edit;
  edit.set_edge_name(name);
  edit.set_closed(true);
  return edit;
}

class ChangingWorld : public ::testing::Test {
 protected:
  template <class Request>
  Request To(const std::string& map) const {
    Request request;
    request.set_map(map);
    if constexpr (requires { request.profile(); }) request.set_profile(profile_);
    return request;
  }
  void Serve(const std::string& sketch) { server_.Serve("m", SketchJson(sketch)); }
  absl::StatusOr<v1::EditMapResponse> EditMap(const std::string& map,
                                              const std::vector<v1::Edit>& edits,
                                              std::optional<int64_t> expected = {}) {
    auto request = To<v1::EditMapRequest>(map);
    request.mutable_edits()->Add(edits.begin(), edits.end());
    request.set_clear_edits(edits.empty());
    if (expected) request.set_expected_revision(*expected);
    return server_.Call(&MapStub::EditMap, request);
  }
  absl::StatusOr<v1::ForkMapResponse> Fork(const std::string& map, const std::string& fork,
                                           int ttl_seconds = 0) {
    auto request = To<v1::ForkMapRequest>(map);
    request.set_fork(fork);
    if (ttl_seconds != 0) request.mutable_ttl()->set_seconds(ttl_seconds);
    return server_.Call(&MapStub::ForkMap, request);
  }
  v1::FullPathResponse Path(const std::string& map, const v1::Place& start, const v1::Place& goal,
                            bool partial = false) {
    auto request = To<v1::FullPathRequest>(map);
    *request.mutable_start() = start;
    *request.mutable_goal() = goal;
    request.set_include_names(true);
    request.set_include_edges(true);
    request.set_allow_partial(partial);
    return Must(server_.Call(&PathStub::FullPath, request));
  }
  double Cost(const std::string& start, const std::string& goal, const std::string& map = "m") {
    const v1::FullPathResponse path = Path(map, Named(start), Named(goal));
    return path.outcome() == v1::OUTCOME_FOUND ? path.cost() : -1;
  }
  v1::FlowFieldResponse Flow(const std::string& map, const std::vector<int64_t>& goals) {
    auto request = To<v1::FlowFieldRequest>(map);
    for (const int64_t goal : goals) *request.add_goals() = Id(goal);
    grpc::ClientContext context;
    PathStub stub(server_.channel());
    const auto stream = stub.FlowField(&context, request);
    v1::FlowFieldResponse field;
    for (v1::FlowFieldResponse chunk; stream->Read(&chunk); ++chunks_) field.MergeFrom(chunk);
    Must(FromGrpc(stream->Finish()));
    return field;
  }
  std::string Snap(const v1::Place& place,
                   const std::function<void(v1::ClosestNodeRequest&)>& adjust = nullptr) {
    auto request = To<v1::ClosestNodeRequest>("m");
    *request.mutable_position() = place.position();
    if (adjust) adjust(request);
    return Must(server_.Call(&PathStub::ClosestNode, request)).matches().at(0).node().name();
  }

  // Asks every kind of query about routes from `start`, whose true costs by id are `best`.
  void ExpectEveryQueryAgrees(const std::string& map, int64_t start, int64_t goal,
                              const std::vector<double>& best) {
    const auto expect = [&](const char* rpc, double cost, int64_t to) {
      EXPECT_TRUE(cost == best[to] ||
                  (!std::isinf(best[to]) && std::abs(cost - best[to]) <= 1e-4 * best[to]))
          << rpc << " on " << map << " for \"" << profile_ << "\": " << start << " to " << to
          << " is " << cost << ", not " << best[to];
    };
    const v1::FullPathResponse path = Path(map, Id(start), Id(goal));
    expect("FullPath", path.outcome() == v1::OUTCOME_UNREACHABLE ? INFINITY : path.cost(), goal);

    auto hop = To<v1::NextHopRequest>(map);
    *hop.mutable_start() = Id(start);
    *hop.mutable_goal() = Id(goal);
    EXPECT_NEAR(Must(server_.Call(&PathStub::NextHop, hop)).remaining_cost(), path.cost(),
                1e-4 * path.cost());

    auto batch = To<v1::BatchNextHopRequest>(map);
    auto matrix = To<v1::CostMatrixRequest>(map);
    auto nearest = To<v1::NearestGoalRequest>(map);
    auto reachable = To<v1::ReachableRequest>(map);
    *matrix.add_starts() = *nearest.mutable_start() = *reachable.mutable_start() = Id(start);
    for (int64_t to = 0; to < std::ssize(best); ++to) {
      batch.add_starts(start);
      batch.add_goals(to);
      *matrix.add_goals() = *nearest.add_goals() = Id(to);
    }
    nearest.set_count(1'000);
    reachable.set_max_cost(INFINITY);
    const auto hops = Must(server_.Call(&PathStub::BatchNextHop, batch));
    const auto costs = Must(server_.Call(&PathStub::CostMatrix, matrix));
    const auto goals = Must(server_.Call(&PathStub::NearestGoal, nearest));
    const auto range = Must(server_.Call(&PathStub::Reachable, reachable));
    for (int to = 0; to < std::ssize(best); ++to) {
      EXPECT_EQ(hops.outcomes(to) == v1::OUTCOME_UNREACHABLE, std::isinf(best[to]));
      expect("CostMatrix", costs.costs(to), to);
    }
    ASSERT_EQ(range.node_ids_size(),
              std::ranges::count_if(best, [](double cost) { return !std::isinf(cost); }));
    ASSERT_EQ(goals.matches_size(), range.node_ids_size());
    for (int i = 0; i < range.node_ids_size(); ++i) {
      expect("Reachable", range.costs(i), range.node_ids(i));
      expect("NearestGoal", goals.matches(i).cost(), goals.matches(i).index());
    }
    const v1::FlowFieldResponse field = Flow(map, {goal});
    expect("FlowField",
           field.costs(static_cast<int>(std::ranges::find(field.node_ids(), start) -
                                        field.node_ids().begin())),
           goal);
  }

  TestServer server_;
  std::string profile_;
  int chunks_ = 0;
};

TEST_F(ChangingWorld, EveryQueryAgreesWithBoostThroughEditsForksAndRestarts) {
  for (unsigned seed = 1; seed <= 4 && !HasFailure(); ++seed) {
    std::mt19937 random(seed);
    const std::string first = fmt::format("seed{}", seed);
    std::map<std::string, World> worlds = {
        {first, World(random, 60, seed % 2 == 0 ? CostKind::kWhole : CostKind::kFractions)}};
    server_.Serve(first, worlds.at(first).Json());
    for (int step = 0; step < 80 && !HasFailure(); ++step) {
      auto& [name, world] = *std::next(worlds.begin(), static_cast<int>(random() % worlds.size()));
      if (step % 30 == 29) {
        server_.Stop(SIGKILL);
        server_.Start();
      } else if (step % 14 == 6) {
        worlds.emplace(Must(Fork(name, fmt::format("{}-{}", first, step))).map().name(), world);
      } else if (step % 37 == 36) {
        world.ClearEdits();
        Must(EditMap(name, {}));
      } else {
        std::vector<v1::Edit> edits(1 + random() % 3);
        for (v1::Edit& edit : edits) ToMessage(world.RandomEdit(random), edit);
        Must(EditMap(name, edits));
      }
      const auto& [asked, truth] =
          *std::next(worlds.begin(), static_cast<int>(random() % worlds.size()));
      if (step == 79) server_.WaitUntilCompiled(asked);
      for (const char* profile : World::kProfiles) {
        const size_t start = random() % truth.size();
        profile_ = profile;
        ExpectEveryQueryAgrees(asked, static_cast<int64_t>(start),
                               static_cast<int64_t>(random() % truth.size()),
                               Oracle(truth.AsSeenBy(profile)).CostsFrom(start));
      }
    }
  }
}

TEST_F(ChangingWorld, ADoorShutsInOneForkOnly) {
  server_.Serve(
      "m",
      R"({"nodes": [{"id": 0}, {"id": 1}, {"id": 2}], "edges": [{"source": 0, "target": 1, "cost": 1, "name": "door"},
                         {"source": 0, "target": 2, "cost": 5}, {"source": 2, "target": 1, "cost": 5}]})");
  for (const char* fork : {"one", "two"}) Must(Fork("m", fork));
  Must(EditMap("one", {CloseNamed("door")}));
  ExpectEveryQueryAgrees("one", 0, 1, {0, 10, 5});
  ExpectEveryQueryAgrees("one", 1, 0, {10, 0, 5});
  for (const char* map : {"m", "two"}) ExpectEveryQueryAgrees(map, 0, 1, {0, 1, 5});
  EXPECT_EQ(server_.Metric(R"(signpost_requests_total{map="m",method="FullPath")"), 4);
  EXPECT_EQ(server_.Metric(R"(signpost_map_forks{map="m"})"), 2);
  EXPECT_THAT(server_.Http("/metrics").body, ::testing::Not(HasSubstr("\"one\"")));
  EXPECT_EQ(Fork("m", "two").status().code(), Code::kAlreadyExists);
}

TEST_F(ChangingWorld, AForkOutlivesChangesToItsParentButNotItsTimeToLive) {
  Serve("A-B:1");
  Must(Fork("m", "kept"));
  Must(Fork("m", "brief", 1));
  EXPECT_THAT(Fork("m", "never", -1).status(), IsInvalid("ttl"));
  Serve("A-B:7");
  Must(server_.Delete("m"));
  server_.Stop(SIGKILL);
  server_.Start();
  EXPECT_EQ(Cost("A", "B", "kept"), 1);
  EXPECT_TRUE(Eventually([&] { return absl::IsNotFound(server_.GetMap("brief").status()); }));
}

TEST_F(ChangingWorld, ClosingOneThingLeavesItsTwinOpen) {
  Serve("A>B:1 B>A:5");
  Must(EditMap("m", {CloseEdge("A", "B")}));
  EXPECT_EQ(Cost("A", "B"), -1);
  EXPECT_EQ(Cost("B", "A"), 5);

  Must(EditMap("m", {}));
  Serve("A-B:9/stairs A-B:2/lift");
  Must(EditMap("m", {CloseNamed("lift")}));
  EXPECT_EQ(Cost("A", "B"), 9);
  EXPECT_EQ(Path("m", Named("A"), Named("B")).edges(0).name(), "stairs");
}

TEST_F(ChangingWorld, AClosedNodeCanBeLeftAndApproachedButNotEntered) {
  for (const char* positions : {"", "A(0,0) B(1,0) C(2,0)"}) {
    Serve(std::string("A-B:1 B-C:1 ") + positions);
    Must(EditMap("m", {CloseNode("C")}));
    EXPECT_EQ(Cost("C", "B"), 1);
    EXPECT_EQ(Cost("A", "C"), -1);
    const v1::FullPathResponse path = Path("m", Named("A"), Named("C"), /*partial=*/true);
    EXPECT_EQ(path.outcome(), v1::OUTCOME_PARTIAL);
    EXPECT_THAT(path.names(), ElementsAre("A", "B"));
  }
}

TEST_F(ChangingWorld, AWideAgentTakesTheWideWay) {
  server_.Serve(
      "m",
      R"({"nodes": [{"name": "A"}, {"name": "B"}, {"name": "C"}], "edges": [{"source": "A", "target": "B", "width": 1},
      {"source": "A", "target": "C", "cost": 3, "width": 3}, {"source": "C", "target": "B", "cost": 3, "width": 3}],
      "profiles": [{"name": "slim", "width": 0.5}, {"name": "wide", "width": 2}]})");
  profile_ = "slim";
  EXPECT_EQ(Cost("A", "B"), 1);
  profile_ = "wide";
  EXPECT_EQ(Cost("A", "B"), 6);
  server_.Stop(SIGTERM);
  server_.Start();
  EXPECT_EQ(Cost("A", "B"), 6);
  EXPECT_EQ(server_.Metric("signpost_compiles_total"), 0);
}

TEST_F(ChangingWorld, ABadEditIsRefusedByItemAndChangesNothing) {
  Serve("A-B:1/door B-C:1");
  std::vector<std::pair<v1::Edit, std::string>> faults = {
      {CloseNode("Q"), "no node is named \"Q\""},
      {CloseEdge("A", "C"), "no edge leads from \"A\" to \"C\""},
      {CloseNamed("gate"), "no edge is named \"gate\""},
      {v1::Edit(), "it names nothing"}};
  faults.emplace_back(CloseNode("A"), "nothing has the tag \"lava\"").first.set_tag("lava");
  faults.emplace_back(CloseNode("A"), "set closed, cost_factor or both").first.clear_closed();
  for (const double factor : {0.0, -1.0, double{NAN}, double{INFINITY}})
    faults.emplace_back(CloseNode("A"), "cost_factor is").first.set_cost_factor(factor);
  for (const auto& [edit, cause] : faults)
    EXPECT_THAT(EditMap("m", {CloseNamed("door"), edit}).status(), IsInvalid("edits[1]: " + cause));
  EXPECT_THAT(EditMap("m", {CloseNamed("door")}, 7).status(),
              IsError(Code::kAborted, "the map is at revision 1"));
  EXPECT_EQ(Cost("A", "B"), 1);

  EXPECT_EQ(Must(EditMap("m", {CloseNamed("door"), CloseNode("C")}, 1)).revision(), 2);
  EXPECT_EQ(Must(EditMap("m", {CloseNamed("door")})).revision(), 2)
      << "setting it twice changes nothing";
}

TEST_F(ChangingWorld, EditsSurviveAnUploadWhereTheirTargetsDo) {
  Serve("A-B:1/door B-C:1/gate A-C:5");
  Must(EditMap("m", {CloseNamed("door"), CloseNamed("gate")}));
  const v1::UploadMapResponse reply =
      Must(server_.UploadText("m", SketchJson("A-B:1/door B-C:1 A-C:4")));
  ASSERT_EQ(reply.dropped_edits_size(), 1);
  EXPECT_EQ(reply.dropped_edits(0).edge_name(), "gate");
  EXPECT_EQ(server_.WaitUntilCompiled("m").layers(2).state(), v1::LAYER_STATE_READY);
  EXPECT_EQ(Cost("A", "B"), 5);
  EXPECT_EQ(Must(server_.Call(&MapStub::ListEdits, To<v1::ListEditsRequest>("m"))).edits_size(), 1);
}

TEST_F(ChangingWorld, SnappingCanBeTrusted) {
  Serve("G(6,0,0) U(0,0,3)");
  EXPECT_EQ(Snap(Near(0, 0)), "U");
  EXPECT_EQ(Snap(Near(0, 0), [](auto& request) { request.set_max_vertical_distance(1); }), "G");

  Serve("A(0,0) B(10,0) X(1,1) A-B");
  EXPECT_EQ(Snap(Near(1, 0.9)), "X");
  EXPECT_EQ(Snap(Near(1, 0.9), [](auto& request) { *request.mutable_must_reach() = Named("B"); }),
            "A");

  Serve("A(0,0) B(5,0)");
  Must(EditMap("m", {CloseNode("A")}));
  EXPECT_EQ(Snap(Near(0, 0)), "B");
  EXPECT_EQ(Snap(Near(0, 0), [](auto& request) { request.set_include_closed(true); }), "A");

  Serve("A(0,0) B(20,0) C(10,2) D(20,2) A-B C-D");
  auto request = To<v1::ClosestEdgeRequest>("m");
  *request.mutable_position() = Near(10, 0.5).position();
  const auto match = Must(server_.Call(&PathStub::ClosestEdge, request)).matches().at(0);
  EXPECT_EQ(match.edge().target(), 2);
  EXPECT_EQ(match.fraction(), 0.5);
  EXPECT_EQ(match.distance(), 0.5);
}

TEST_F(ChangingWorld, AStreamSteersEachBatchOnTheNewestRevision) {
  Serve("A(0,0) B(10,0) C(10,10) A-B B-C:10/door A-C:90");
  v1::StreamBatchesRequest request;
  *request.mutable_steer() = To<v1::SteerRequest>("m");
  for (const Position& agent :
       {Position{6, 0}, Position{10, 1}, Position{NAN, 0}, Position{10, 10}}) {
    for (const double coordinate : {agent.x, agent.y, agent.z})
      request.mutable_steer()->add_positions(coordinate);
    request.mutable_steer()->add_goals(3);
  }
  grpc::ClientContext context;
  PathStub stub(server_.channel());
  const auto stream = stub.StreamBatches(&context);
  v1::StreamBatchesResponse reply;
  ASSERT_TRUE(stream->Write(request) && stream->Read(&reply));
  EXPECT_THAT(reply.steer().outcomes(),
              ElementsAre(v1::OUTCOME_FOUND, v1::OUTCOME_FOUND, v1::OUTCOME_UNKNOWN_START,
                          v1::OUTCOME_ARRIVED));
  EXPECT_THAT(reply.steer().next_ids(), ElementsAre(2, 3, 0, 3));
  EXPECT_THAT(std::vector(reply.steer().points().begin(), reply.steer().points().begin() + 6),
              ElementsAre(10, 0, 0, 10, 10, 0));
  ASSERT_EQ(reply.steer().links_size(), 1);
  EXPECT_EQ(reply.steer().links(0).item(), 1);
  EXPECT_EQ(reply.steer().links(0).name(), "door");

  Must(EditMap("m", {CloseNamed("door")}));
  ASSERT_TRUE(stream->Write(request) && stream->Read(&reply));
  EXPECT_EQ(reply.steer().revision(), 2);
  EXPECT_THAT(reply.steer().next_ids(), ElementsAre(1, 2, 0, 3));

  // A batch that fails is answered with its error, and the stream goes on.
  v1::StreamBatchesRequest bad = request;
  bad.mutable_steer()->add_positions(1);
  ASSERT_TRUE(stream->Write(bad) && stream->Read(&reply));
  EXPECT_EQ(reply.error().code(), grpc::INVALID_ARGUMENT);
  EXPECT_THAT(reply.error().message(), HasSubstr("positions has 13 numbers"));
  *bad.mutable_paths() = To<v1::BatchFullPathRequest>("ended-match");
  ASSERT_TRUE(stream->Write(bad) && stream->Read(&reply));
  EXPECT_EQ(reply.error().code(), grpc::NOT_FOUND);
  ASSERT_TRUE(stream->Write(request) && stream->Read(&reply));
  EXPECT_THAT(reply.steer().next_ids(), ElementsAre(1, 2, 0, 3));
  stream->WritesDone();
  EXPECT_TRUE(stream->Finish().ok());
}

TEST_F(ChangingWorld, AFlowFieldLeadsEveryNodeToItsNearestGoalInChunks) {
  constexpr int kLength = 40'000;
  server_.Serve("m", std::string(kLength, '.') + "#.");
  const v1::FlowFieldResponse field = Flow("m", {0, kLength - 1});
  EXPECT_EQ(chunks_, 2);
  ASSERT_EQ(field.node_ids_size(), kLength + 1);
  for (int id = 1; id + 1 < kLength; ++id) {
    ASSERT_EQ(field.costs(id), std::min(id, kLength - 1 - id));
    ASSERT_EQ(field.next_ids(id), id < kLength / 2 ? id - 1 : id + 1);
  }
  EXPECT_EQ(field.costs(kLength), INFINITY);

  auto path = To<v1::FullPathRequest>("m");
  *path.mutable_start() = Id(0);
  *path.mutable_goal() = Id(500);
  path.set_drop_collinear(true);
  const v1::FullPathResponse straight = Must(server_.Call(&PathStub::FullPath, path));
  EXPECT_THAT(straight.node_ids(), ElementsAre(0, 500));
  EXPECT_EQ(straight.cost(), 500);
}

}  // namespace
}  // namespace signpost::testing
