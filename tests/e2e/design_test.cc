// Search, linking, export and render, over gRPC and from the command line.
#include <csignal>

#include "tests/support/matchers.h"
#include "tests/support/server/test_server.h"

namespace signpost::testing {
namespace {

class Designers : public ::testing::Test {
 protected:
  v1::SearchResponse Search(const v1::Place& start, const v1::Place& goal) {
    request_.set_map("m");
    *request_.mutable_start() = start;
    *request_.mutable_goal() = goal;
    return Must(server_.Call(&PathStub::Search, request_));
  }
  std::string Cli(const std::vector<std::string>& arguments) const {
    const Ran ran = server_.Cli(arguments);
    EXPECT_EQ(ran.exit_code, 0) << ran.err;
    return ran.out;
  }

  TestServer server_;
  TempFolder folder_;
  v1::SearchRequest request_;
};

TEST_F(Designers, DefaultAStarTakesTheCheapEdgeBehindTheStart) {
  server_.Serve("m", SketchJson("S(0,0) G(10,0) T(-5,0) S-G:10 S-T:5 T-G:1/portal"));
  EXPECT_EQ(Search(Named("S"), Named("G")).cost(), 6);
  EXPECT_TRUE(Search(Named("S"), Named("G")).guaranteed_optimal());
  request_.add_avoid()->set_edge_name("portal");
  EXPECT_EQ(Search(Named("S"), Named("G")).cost(), 10);
  request_.Clear();
  request_.set_heuristic(v1::HEURISTIC_EUCLIDEAN);
  EXPECT_EQ(Search(Named("S"), Named("G")).cost(), 10);
  EXPECT_FALSE(Search(Named("S"), Named("G")).guaranteed_optimal());

  request_.Clear();
  server_.Serve("m", SketchJson("S(0,0) G(10,0) T(-5,0) S-G:10 S-T:5 T-G:16/portal"));
  EXPECT_EQ(Search(Named("S"), Named("G")).cost(), 10);
  Cli({"edit", "m", "--scale", "edge:portal", "0.0625"});
  EXPECT_EQ(Search(Named("S"), Named("G")).cost(), 6);
}

TEST_F(Designers, ACutoffIsNotUnreachableAndTheTraceIsBounded) {
  server_.Serve("m", std::string(100, '.') + "#.\n");
  request_.set_max_expansions(10);
  request_.set_max_trace_entries(4);
  const v1::SearchResponse reply = Search(Id(0), Id(99));
  EXPECT_EQ(reply.outcome(), v1::OUTCOME_BUDGET_EXCEEDED);
  EXPECT_EQ(reply.expanded(), 10);
  EXPECT_THAT(reply.trace().node_ids(), ElementsAre(0, 0, 1, 1));
  EXPECT_THAT(reply.trace().closes(), ElementsAre(false, true, false, true));
  EXPECT_THAT(reply.trace().g(), ElementsAre(0, 0, 1, 1));
  EXPECT_THAT(reply.trace().h(), ElementsAre(99, 99, 98, 98));
  EXPECT_TRUE(reply.trace().truncated());
  request_.Clear();
  EXPECT_EQ(Search(Id(0), Id(101)).outcome(), v1::OUTCOME_UNREACHABLE);
  EXPECT_THAT(Cli({"search", "m", "0", "9", "--max-cost", "8"}), HasSubstr("Budget exceeded"));
  EXPECT_THAT(Cli({"search", "m", "0", "9", "--algorithm", "breadth-first"}),
              HasSubstr("Cost 9 in 9 steps, not guaranteed"));
  EXPECT_THAT(server_.Cli({"search", "m", "0", "9", "--avoid", "tag:x"}).err,
              HasSubstr("avoid[0]"));
}

TEST_F(Designers, SearchWorksWhileTheFirstCompileRuns) {
  Must(server_.UploadText("m", RandomGridText(400, 1)));
  const v1::SearchResponse reply = Search(Id(0), Id(399));
  EXPECT_EQ(reply.cost(), 399);
  EXPECT_EQ(reply.revision(), 0);
}

TEST_F(Designers, LinksAreRebuiltWhenANodeMovesAndAfterARestart) {
  Cli({"upload", "m", folder_.Write("nodes.csv", "name,x,y,z\n<a>,0,0,1\nb,10,0,1\n"),
       folder_.Write("wall.obj", "v 5 -5 0\nv 5 5 0\nv 5 5 3\nv 5 -5 3\nf 1 2 3 4\n")});
  EXPECT_EQ(Search(Named("<a>"), Named("b")).outcome(), v1::OUTCOME_UNREACHABLE);
  const std::string report = Cli({"render", "m", "--report"});
  EXPECT_THAT(report, HasSubstr("2 unlinked nodes"));
  EXPECT_THAT(report, HasSubstr("&lt;a&gt;"));
  Cli({"amend", "m", "--move", "b", "10,24,1"});
  server_.Stop(SIGKILL);
  server_.Start();
  EXPECT_EQ(Must(server_.Path("m", Named("<a>"), Named("b"))).cost(), 26);
  EXPECT_THAT(Cli({"render", "m", "--from", "<a>", "--to", "b"}), HasSubstr("cost 26"));
  EXPECT_TRUE(Must(server_.UploadText("m", Cli({"export", "m"}))).unchanged());
}

TEST_F(Designers, ARenderedMapIsWellFormedWhateverItsNames) {
  server_.Serve("m", R"({"nodes": [{"name": "a\uffff\ufffe&]]>", "position": [0, 0]}]})");
  const Ran parsed = RunToEnd(
      {SIGNPOST_PYTHON, "-c",
       "import sys, xml.etree.ElementTree as xml; print(*xml.fromstring(sys.argv[1]).itertext())",
       Cli({"render", "m", "--report"})});
  EXPECT_THAT(parsed.out, HasSubstr(R"(a\uffff\ufffe&]]>)")) << parsed.err;
}

TEST_F(Designers, WaypointsGiveAnyAnglePathsAndCoarseningIsReported) {
  const std::string level = folder_.Write("level.txt", "..##..\n......\n..##..\n..##..\n");
  Cli({"upload", "m", level, "--waypoints", "0"});
  EXPECT_THAT(Cli({"path", "m", "0.2,1.1", "4.2,1.1", "--smooth", "--json"}),
              ::testing::ContainsRegex(R"("cost": ?4[,.])"));
  EXPECT_THAT(Cli({"upload", "m", level, "--coarsen", "2", "--threshold", "0.6"}),
              HasSubstr("passage"));
}

}  // namespace
}  // namespace signpost::testing
