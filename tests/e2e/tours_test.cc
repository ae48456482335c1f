// PlanTour, aliases, geographic maps and drawings, over gRPC.
#include <csignal>

#include "tests/support/matchers.h"
#include "tests/support/server/test_server.h"

namespace signpost::testing {
namespace {

class TourCalls : public ::testing::Test {
 protected:
  static v1::PlanTourRequest Request(const std::string& start,
                                     const std::vector<std::string>& stops,
                                     const std::string& end = "") {
    v1::PlanTourRequest request;
    request.set_map("m");
    *request.mutable_start() = Named(start);
    for (const std::string& stop : stops) *request.add_stops()->mutable_place() = Named(stop);
    if (!end.empty()) *request.mutable_end() = Named(end);
    request.set_include_names(true);
    return request;
  }
  v1::PlanTourResponse Plan(const v1::PlanTourRequest& request) const {
    return Must(server_.Call(&PathStub::PlanTour, request));
  }

  TestServer server_;
};

TEST_F(TourCalls, EndAnywhereBackAtTheStartOrAtAFixedPlace) {
  server_.Serve("m", SketchJson("L-S:1 S-M:2 M-R:3"));
  const v1::PlanTourResponse free = Plan(Request("S", {"R", "L", "M", "L"}));
  EXPECT_EQ(free.outcome(), v1::OUTCOME_FOUND);
  EXPECT_EQ(free.cost(), 7);
  EXPECT_THAT(free.order(), ElementsAre(1, 3, 2, 0));
  ASSERT_EQ(free.legs_size(), 4);
  EXPECT_THAT(free.legs(1).names(), ElementsAre("L"));
  EXPECT_THAT(free.legs(2).names(), ElementsAre("L", "S", "M"));
  EXPECT_TRUE(free.proven_optimal());
  EXPECT_EQ(free.listed_cost(), 5 + 6 + 3 + 3);
  EXPECT_EQ(free.saving(), 10);
  EXPECT_EQ(Plan(Request("S", {"L", "M", "R"}, "S")).cost(), 12);
  EXPECT_EQ(Plan(Request("S", {"L", "M", "R"}, "L")).cost(), 11);
  EXPECT_EQ(Plan(Request("S", {}, "R")).cost(), 5);
}

TEST_F(TourCalls, FollowOneWayEdgesAndGroups) {
  server_.Serve("m", SketchJson("D>A:1 A>B:1 B>C:1 C>D:1"));
  v1::PlanTourRequest request = Request("D", {"C", "B", "A"});
  request.set_round_trip(true);
  EXPECT_THAT(Plan(request).order(), ElementsAre(2, 1, 0));
  EXPECT_EQ(Plan(request).cost(), 4);

  server_.Serve("m", SketchJson("D-F:1 F-H:4 H-E:1"));
  request = Request("D", {"F", "H"}, "E");
  EXPECT_EQ(Plan(request).cost(), 6);
  request.mutable_stops(0)->set_group(1);
  EXPECT_EQ(Plan(request).cost(), 14);
}

TEST_F(TourCalls, NameBadStopsAndSkipThemOnlyOnRequest) {
  server_.Serve("m", SketchJson("S-dock:1 island"));
  v1::PlanTourRequest request = Request("S", {"island", "dock", "dokc"});
  for (const bool skip : {false, true}) {
    request.set_allow_partial(skip);
    const v1::PlanTourResponse tour = Plan(request);
    EXPECT_EQ(tour.outcome(), skip ? v1::OUTCOME_PARTIAL : v1::OUTCOME_UNKNOWN_GOAL);
    EXPECT_EQ(tour.order_size(), skip ? 1 : 0);
    ASSERT_EQ(tour.problems_size(), 2);
    EXPECT_EQ(tour.problems(0).detail(), "stops[0]: \"island\" cannot be reached from the start");
    EXPECT_EQ(tour.problems(1).index(), 2);
    EXPECT_EQ(tour.problems(1).suggestion(), "dock");
  }
  EXPECT_EQ(Plan(Request("x", {"dock"})).outcome(), v1::OUTCOME_UNKNOWN_START);
  EXPECT_THAT(Plan(Request("S", {"dock"}, "x")).detail(), HasSubstr("end: no node is named"));
  EXPECT_THAT(Plan(Request("S", {}, "island")).detail(), HasSubstr("end: it cannot be reached"));
  request.add_stops();
  EXPECT_THAT(server_.Call(&PathStub::PlanTour, request).status(), IsInvalid("stops[3].place"));
}

TEST_F(TourCalls, HeedProfilesClosuresAndTheClock) {
  server_.Serve("m", ReadFile(SIGNPOST_SOURCE_DIR "/client_examples/warehouse/layout.yaml"));
  v1::PlanTourRequest request = Request("packing", {"M-01-01", "C-02-01"});
  request.set_profile("forklift");
  EXPECT_EQ(Plan(request).problems(0).index(), 0);
  request.clear_profile();
  EXPECT_EQ(Plan(request).outcome(), v1::OUTCOME_FOUND);
  ASSERT_EQ(server_.Cli({"edit", "m", "--close", "edge:aisle C"}).exit_code, 0);
  EXPECT_EQ(Plan(request).problems(0).index(), 1);
  v1::GetDrawingRequest drawing;
  drawing.set_map("m");
  EXPECT_THAT(Must(server_.Call(&PathStub::GetDrawing, drawing)).closed_lines(),
              ::testing::UnorderedElementsAre(9, 0, 0, 9, 30, 0));

  std::vector<std::string> bins(500);
  for (size_t i = 0; i < bins.size(); ++i)
    bins[i] = fmt::format("{}-{:02}-01", "ABDEFGH"[i % 7], 1 + i * 3 % 20);
  request = Request("packing", bins);
  request.mutable_time_limit()->set_nanos(1);
  const v1::PlanTourResponse hurried = Plan(request);
  EXPECT_TRUE(hurried.stopped_early());
  EXPECT_EQ(hurried.order_size(), 500);
}

TEST_F(TourCalls, AnAliasOfSeveralNodesStandsForTheBestInEveryCall) {
  server_.Serve(
      "m",
      R"({"nodes": [{"id": 1, "aliases": ["station"]}, {"id": 2, "aliases": ["station"]}, {"id": 3, "name": "S"}, {"id": 4, "name": "T"}],
      "edges": [{"source": 3, "target": 1, "cost": 9}, {"source": 3, "target": 2, "cost": 2}, {"source": 1, "target": 4, "cost": 1}]})");
  EXPECT_EQ(Must(server_.Path("m", Named("S"), Named("station"))).cost(), 2);
  EXPECT_EQ(Must(server_.Hop("m", Named("station"), Named("T"))).remaining_cost(), 1);
  EXPECT_EQ(Must(server_.Path("m", Named("S"), Named("T"))).cost(), 10) << "it is no teleporter";
  EXPECT_EQ(Plan(Request("S", {"station"})).cost(), 2);
  EXPECT_EQ(Plan(Request("S", {"station"}, "T")).cost(), 10);
  v1::BatchNextHopRequest batch;
  batch.set_map("m");
  batch.add_starts(3);
  *batch.add_goal_places() = Named("station");
  EXPECT_THAT(Must(server_.Call(&PathStub::BatchNextHop, batch)).next_ids(), ElementsAre(2));
  EXPECT_THAT(
      server_.Cli({"matrix", "m", "--from", "S", "station", "--to", "station", "S", "--json"}).out,
      HasSubstr("[2,0,0,2]"));
  EXPECT_THAT(server_.Cli({"nearest", "m", "S", "T", "station"}).out, HasSubstr("2, at cost 2"));
  EXPECT_THAT(server_.Cli({"flow", "m", "station", "--json"}).out, HasSubstr("[0,0,2,1]"));
  EXPECT_THAT(server_.Cli({"reachable", "m", "station", "2", "--json"}).out,
              HasSubstr("[0,0,1,2]"));
  ASSERT_EQ(server_.Cli({"edit", "m", "--close", "station"}).exit_code, 0);
  EXPECT_EQ(Must(server_.Path("m", Named("S"), Named("station"))).outcome(),
            v1::OUTCOME_UNREACHABLE);
}

TEST_F(TourCalls, AGeographicMapTakesDegreesAndGivesMetres) {
  // At 60 degrees north, east is twice as near as its number suggests.
  Must(server_.Upload({Header("m"),
                       FilePart("n.csv", "name,lon,lat\neast,10.0015,60\nnorth,10,60.001\n"),
                       FilePart("e.csv", "from,to\neast,north\n")}));
  server_.WaitUntilCompiled("m");
  server_.Stop(SIGTERM);
  server_.Start();
  v1::ClosestNodeRequest request;
  request.set_map("m");
  *request.mutable_position() = Near(10, 60).position();
  const auto match = Must(server_.Call(&PathStub::ClosestNode, request)).matches(0);
  EXPECT_EQ(match.node().position().x(), 10.0015);
  EXPECT_NEAR(match.distance(), 83.4, 0.1);
  EXPECT_EQ(Must(server_.Path("m", Near(10, 60), Named("north"), true)).positions(0).y(), 60.001);
  EXPECT_THAT(server_.Cli({"steer", "m", "10.0014,60", "north"}).out, HasSubstr("(10, 60.001, 0)"));
  EXPECT_THAT(server_.Cli({"closest", "m", "10.002,60", "--edge"}).out,
              HasSubstr("(10.0015, 60, 0)"));
  EXPECT_THAT(server_.Path("m", Near(10, 600), Named("north")).status(),
              IsInvalid("not a longitude and a latitude"));
}

TEST_F(TourCalls, TheCommandPrintsAListInOrder) {
  const TempFolder files;
  server_.Serve(
      "m", R"({"nodes": [{"id": 1, "name": "dock"}, {"id": 2, "aliases": ["1", "007"]}, {"id": 3}],
      "edges": [{"source": 1, "target": 2, "cost": 2}, {"source": 2, "target": 3, "cost": 3}], "floor_plan": {"depots": ["dock"]}})");
  const std::string list = files.Write("list.csv", "Bin;Item\n3;by id\n1;by name\n07;typo\n");
  const Ran refused = server_.Cli({"tour", "m", list});
  EXPECT_EQ(refused.exit_code, 1);
  EXPECT_THAT(refused.err, HasSubstr("list.csv:4: no node is named \"07\"; did you mean \"007\"?"));
  const Ran ran = server_.Cli({"tour", "m", list, "--skip", "--end-anywhere"});
  EXPECT_EQ(ran.exit_code, 0) << ran.err;
  EXPECT_THAT(ran.out, HasSubstr("1  1    by name  2     2\n2  3    by id    3     5\nCost 5 for 2 "
                                 "stops, proven optimal"));
  EXPECT_THAT(ran.out, HasSubstr("saves 3"));
}

}  // namespace
}  // namespace signpost::testing
