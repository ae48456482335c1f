// The command line and the client examples, against a real server.
#include <nlohmann/json.hpp>

#include "tests/support/matchers.h"
#include "tests/support/server/test_server.h"

namespace signpost::testing {
namespace {

class Cli : public ::testing::Test {
 protected:
  std::string Out(const std::vector<std::string>& arguments) const {
    const Ran ran = server_.Cli(arguments);
    EXPECT_EQ(ran.exit_code, 0) << ran.err;
    EXPECT_EQ(ran.err, "");
    return ran.out;
  }
  nlohmann::json Json(std::vector<std::string> arguments) const {
    arguments.emplace_back("--json");
    return nlohmann::json::parse(Out(arguments));
  }
  void ExpectFailure(const std::vector<std::string>& arguments, int exit_code,
                     const std::string& cause) const {
    const Ran ran = server_.Cli(arguments);
    EXPECT_EQ(ran.exit_code, exit_code) << cause;
    EXPECT_THAT(ran.err, HasSubstr(cause));
    EXPECT_EQ(ran.out, "");
  }

  TempFolder files_;
  TestServer server_{{"--demo"}};
};

TEST_F(Cli, UploadsQueriesAndDeletes) {
  const std::string file = files_.Write("a.json", SketchJson("A(0,0) B(-3,4) 7(9,9) A-B:5/lift"));
  EXPECT_THAT(Out({"upload", "m", file}), HasSubstr("1 unlinked node"));
  EXPECT_THAT(Out({"upload", "m", file, "--wait-compiled"}), HasSubstr("unchanged"));
  EXPECT_THAT(Out({"path", "m", "A", "-3,4.1"}), HasSubstr("lift\nCost 5 in 1 step"));
  EXPECT_THAT(Out({"hop", "m", "2", "B"}), HasSubstr("Go to 3 \"B\" at (-3, 4, 0)"));
  EXPECT_THAT(Out({"path", "m", "A", "name:7"}), HasSubstr("Unreachable"));
  EXPECT_THAT(Out({"closest", "m", "0,1", "--count", "2"}),
              HasSubstr("2 \"A\" at (0, 0, 0), 1 away\n3 \"B\""));
  EXPECT_THAT(Out({"closest", "m", "0,1", "--max-distance", "0.5"}), HasSubstr("No node"));
  EXPECT_THAT(Out({"node", "m", "A"}), HasSubstr("to 3  cost 5  lift"));
  EXPECT_THAT(Out({"maps"}), HasSubstr("demo-level"));
  EXPECT_THAT(Out({"maps", "m"}), HasSubstr("table      ready"));
  EXPECT_EQ(Out({"delete", "m"}), "Deleted m.\n");
  ExpectFailure({"maps", "m"}, 1, "there is no map \"m\"");
}

TEST_F(Cli, PrintsJsonForScripts) {
  const std::string file = files_.Write("a.txt", ".~X\n.x.\n");
  const std::vector<std::string> rules = {"--neighbors", "4",        "--legend",
                                          "~=3",         "--legend", "X=wall,x=2"};
  std::vector<std::string> upload = {"upload", "m", file};
  std::vector<std::string> check = {"check", file};
  upload.insert(upload.end(), rules.begin(), rules.end());
  check.insert(check.end(), rules.begin(), rules.end());
  EXPECT_EQ(Json(upload)["map"]["hash"], Json(check)["hash"]);
  EXPECT_EQ(Json({"path", "m", "0", "5"})["cost"], 4);
  EXPECT_EQ(Json({"hop", "m", "3", "0"})["next"]["id"], "0");
  EXPECT_EQ(Json({"maps"})["maps"].size(), 5);
}

TEST_F(Cli, UploadsAGraphWithItsCoordinates) {
  Out({"upload", "m", files_.Write("a.gr", "a 0 1 7\n"),
       files_.Write("a.co", "v 0 0 0\nv 1 50 50\n")});
  EXPECT_NEAR(Json({"path", "m", "1,1", "49,49"})["cost"], 7 * 48 / 50.0, 1e-9);
}

TEST_F(Cli, EditsForksAndAmends) {
  Out({"upload", "m",
       files_.Write("a.json", SketchJson("A(0,0) B(4,0) C(4,3) A-B:4/door B-C:3 A-C:9"))});
  EXPECT_THAT(Out({"fork", "m", "f", "--ttl", "1h"}), HasSubstr("forked from m"));
  Out({"edit", "f", "--close", "edge:door", "way:C..A", "--scale", "C", "2", "--expect-revision",
       "1"});
  EXPECT_EQ(Out({"edits", "f"}), "close edge:door\nclose way:3..1\nscale name:C 2\n");
  EXPECT_THAT(Out({"maps", "f"}), HasSubstr("fork of    m"));
  EXPECT_EQ(Out({"matrix", "f", "--from", "A", "C", "--to", "A", "B"}),
            "FROM \\ TO  A    B\nA          0    21\nC          inf  3\n");
  EXPECT_THAT(Out({"path", "f", "C", "A", "--partial"}), HasSubstr("This gets closest: cost 3"));
  ExpectFailure({"edit", "f", "--close", "edge:dor"}, 1,
                "edits[0]: no edge is named \"dor\"; did you mean \"door\"?");
  EXPECT_THAT(Out({"amend", "f", "--remove", "edge:door", "--add",
                   R"({"edges": [{"source": 2, "target": 1, "cost": 1}]})"}),
              HasSubstr("Dropped an edit whose target is gone: close edge:door"));
  Out({"edit", "f", "--clear"});
  EXPECT_EQ(Json({"path", "f", "A", "C"})["cost"], 4);
  EXPECT_EQ(Json({"path", "m", "A", "C"})["cost"], 7);
}

TEST_F(Cli, AsksAboutCrowds) {
  EXPECT_EQ(Out({"steer", "demo-level", "128,192", "flag"}).substr(0, 4), "Leap");
  EXPECT_THAT(Out({"steer", "demo-level", "128,192", "flag", "--profile", "cart"}),
              HasSubstr("Walk"));
  EXPECT_EQ(Json({"flow", "demo-level", "flag", "medkit"})["node_ids"].size(), 72);
  EXPECT_THAT(Out({"nearest", "demo-level", "spawn", "flag", "armory"}), HasSubstr("\"armory\""));
  EXPECT_EQ(Out({"reachable", "demo-level", "spawn", "64"}), "ID  COST\n0   0\n1   64\n6   64\n");
  EXPECT_EQ(Out({"closest", "demo-level", "20,3", "--edge"}), "0 to 1 at (20, 0, 0), 3 away\n");
  EXPECT_EQ(Json({"path", "demo-dungeon", "1,1", "8,5", "--smooth"})["node_ids"].size(), 2);
}

TEST_F(Cli, ChecksAFileWithoutAServer) {
  const std::string file = files_.Write("a.json", SketchJson("D-A A>P X-Y"));
  const Ran ran = RunToEnd({SIGNPOST_BINARY, "check", file});
  EXPECT_EQ(ran.exit_code, 0);
  EXPECT_THAT(ran.out, HasSubstr("2 separate nets:\n  3 nodes"));
  EXPECT_THAT(ran.out, HasSubstr("no way back):\n  1 node: 3 \"P\""));
  EXPECT_EQ(RunToEnd({SIGNPOST_BINARY, "check", file, "--strict"}).exit_code, 1);
}

TEST_F(Cli, TellsFailureFromWrongUsage) {
  ExpectFailure({}, 2, "Usage");
  ExpectFailure({"fly"}, 2, "fly");
  ExpectFailure({"path", "demo-level", "spawn"}, 2, "GOAL is required");
  ExpectFailure({"closest", "demo-level", "here"}, 2, "write it like 3,4");
  ExpectFailure({"serve", "--memory-budget", "lots"}, 2, "write it like 4GiB");
  ExpectFailure({"path", "demo-level", "spawn", "flog"}, 1, "did you mean \"flag\"?");
  ExpectFailure({"upload", "m", files_ / "missing.map"}, 1, "No such file");
  ExpectFailure({"upload", "m", files_.Write("bad.map", "..\n.?\n")}, 1, "bad.map:2: column 2");
  ExpectFailure({"maps", "--server", "unix:" + (files_ / "nobody").string()}, 1,
                "cannot reach a Signpost server");
}

TEST_F(Cli, KeepsUsersTextFromSteeringTheTerminal) {
  Out({"upload", "m",
       files_.Write("a.json",
                    R"({"nodes": [{"id": 1, "name": "\u001b[2J", "tags": ["\u001b"]}, {"id": 2}],
                                                 "edges": [{"source": 1, "target": 2, "name": "\u001b"}]})")});
  for (const std::string& out : {Out({"path", "m", "1", "2"}), Out({"node", "m", "1"})}) {
    EXPECT_THAT(out, HasSubstr("\\x1b[2J"));
    EXPECT_EQ(out.find('\x1b'), std::string::npos);
  }
}

TEST_F(Cli, TheCppExamplesBotsAllArrive) {
  for (const char* map : {"demo-dungeon", "demo-level", "demo-canyon"}) {
    const Ran ran = RunToEnd({SIGNPOST_BOTS, server_.address(), map});
    EXPECT_EQ(ran.exit_code, 0) << ran.err;
    EXPECT_THAT(ran.out, HasSubstr("200 of 200 bots arrived"));
    EXPECT_EQ(ran.out.starts_with("The doors shut: revision 2\nThe doors open: revision 3\n"),
              std::string(map) == "demo-dungeon");
  }
  EXPECT_EQ(Json({"maps"})["maps"].size(), 4) << "the matches are cleaned up";
}

TEST_F(Cli, ThePythonExampleUploadsAndRoutes) {
  const Ran ran = RunToEnd(
      {SIGNPOST_PYTHON, SIGNPOST_SOURCE_DIR "/client_examples/python/route.py", server_.address()},
      {"PYTHONPATH=" SIGNPOST_PYTHON_STUBS});
  EXPECT_EQ(ran.exit_code, 0) << ran.err;
  EXPECT_THAT(ran.out,
              HasSubstr("dock -> A-01 -> A-02 -> packing costs 26\npacking -> dock costs 6\n"));
  EXPECT_THAT(ran.out, HasSubstr("goes to A-01 next"));
}

}  // namespace
}  // namespace signpost::testing
