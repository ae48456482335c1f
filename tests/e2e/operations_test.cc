// What an operator sees: start, metrics, health and shutdown.
#include <csignal>

#include "tests/support/matchers.h"
#include "tests/support/server/test_server.h"

namespace signpost::testing {
namespace {

using ::testing::Not;

// Calls a method with raw bytes and prints the raw replies: health and reflection need no stubs.
std::string RawCall(const TestServer& server, const std::string& method,
                    const std::string& request_hex) {
  const std::string script = R"(
import grpc, sys
call = grpc.insecure_channel(sys.argv[1]).stream_stream(sys.argv[2])
for reply in call(iter([bytes.fromhex(sys.argv[3])])): sys.stdout.buffer.write(reply))";
  return RunToEnd({SIGNPOST_PYTHON, "-c", script, server.address(), method, request_hex}).out;
}

TEST(Operations, HealthAndReflectionAreOn) {
  const TestServer server;
  EXPECT_EQ(server.Http("/healthz").status, 200);
  EXPECT_EQ(server.Http("/readyz?verbose").status, 200);
  EXPECT_EQ(server.Http("/other").status, 404);
  EXPECT_EQ(server.Http("/metrics", "POST").status, 405);
  EXPECT_EQ(RawCall(server, "/grpc.health.v1.Health/Check", ""), "\x08\x01");  // status: SERVING
  const std::string services =
      RawCall(server, "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo", "3a00");
  EXPECT_THAT(services, HasSubstr("signpost.v1.PathService"));
  EXPECT_THAT(services, HasSubstr("signpost.v1.MapService"));
}

TEST(Operations, MetricsCountWhatHappened) {
  const TestServer server;
  const v1::Map map = server.Serve("m", SketchJson("A>B:1"));
  Must(server.Hop("m", Id(1), Id(2)));
  Must(server.Hop("m", Id(2), Id(1)));
  EXPECT_FALSE(server.Hop("m", {}, {}).ok());
  v1::BatchNextHopRequest batch;
  batch.set_map("m");
  batch.mutable_starts()->Resize(7, 1);
  batch.mutable_goals()->Resize(7, 2);
  Must(server.Call(&PathStub::BatchNextHop, batch));

  const std::vector<std::pair<std::string, double>> expected = {
      {R"(signpost_request_duration_seconds_count{map="m",method="NextHop"})", 3},
      {R"(signpost_request_duration_seconds_bucket{map="m",method="NextHop",le="+Inf"})", 3},
      {R"(signpost_requests_total{map="m",method="NextHop",code="INVALID_ARGUMENT"})", 1},
      {R"(signpost_outcomes_total{map="m",method="NextHop",outcome="unreachable"})", 1},
      {R"(signpost_outcomes_total{map="m",method="BatchNextHop",outcome="found"})", 7},
      {R"(signpost_batch_items_total{map="m"})", 7},
      {R"(signpost_compiles_total{map="m",result="succeeded"})", 1},
      {R"(signpost_compile_duration_seconds_count{map="m")", 2},
      {R"(signpost_map_state{map="m",state="ready"})", 1},
      {R"(signpost_map_revision{map="m"})", 1},
      {R"(signpost_map_layer_ready{map="m")", 3},
      {R"(signpost_map_memory_bytes{map="m")", static_cast<double>(map.memory_bytes())}};
  for (const auto& [series, value] : expected) EXPECT_EQ(server.Metric(series), value) << series;

  Must(server.Delete("m"));
  EXPECT_THAT(server.Http("/metrics").body, Not(HasSubstr("map=\"m\"")));
}

TEST(Operations, UnknownMapNamesAddNoSeries) {
  const TestServer server;
  const auto ask = [&](int number) {
    const std::string name = fmt::format("ghost{}", number);
    EXPECT_EQ(server.Hop(name, Id(1), Id(2)).status().code(), Code::kNotFound);
    EXPECT_FALSE(server.UploadText(name, "?").ok());
  };
  ask(0);
  const auto lines = std::ranges::count(server.Http("/metrics").body, '\n');
  for (int number = 1; number <= 1'000; ++number) ask(number);
  EXPECT_EQ(std::ranges::count(server.Http("/metrics").body, '\n'), lines);
}

TEST(Operations, SigtermDrainsPastIdleStreams) {
  TestServer server;
  server.Serve("m", "..\n");
  MapStub stub(server.channel());
  grpc::ClientContext upload_context;
  v1::UploadMapResponse unused;
  const auto upload = stub.UploadMap(&upload_context, &unused);
  upload->Write(Header("m"));
  upload->Write(FilePart("m", "...\n"));
  grpc::ClientContext watch_context;
  v1::WatchMapRequest request;
  request.set_map("m");
  const auto watch = stub.WatchMap(&watch_context, request);
  v1::WatchMapResponse change;
  ASSERT_TRUE(watch->Read(&change));

  server.process().Signal(SIGTERM);
  EXPECT_FALSE(watch->Read(&change));
  EXPECT_THAT(FromGrpc(watch->Finish()), IsError(Code::kUnavailable, "shutting down"));
  EXPECT_EQ(server.Http("/readyz").status, 503) << "the idle upload is still being given its grace";
  EXPECT_EQ(server.Stop(SIGTERM), 0);
  EXPECT_FALSE(upload->Finish().ok());
  server.Start();
  EXPECT_EQ(Must(server.GetMap("m")).node_count(), 2);
}

TEST(Operations, SigtermDuringACompileLosesNothing) {
  TestServer server;
  Must(server.UploadText("m", RandomGridText(150, 1)));
  EXPECT_EQ(server.Stop(SIGTERM), 0);
  server.Start();
  EXPECT_EQ(Must(server.Path("m", Id(0), Id(149))).cost(), 149);
}

TEST(Operations, ASecondServerCannotShareTheDataOrAPort) {
  const TestServer server;
  const TempFolder other;
  const auto start = [](const std::string& data, const std::string& listen,
                        const std::string& http) {
    const Ran ran =
        RunToEnd({SIGNPOST_BINARY, "serve"},
                 {"SIGNPOST_DATA=" + data, "SIGNPOST_LISTEN=" + listen, "SIGNPOST_HTTP=" + http});
    EXPECT_EQ(ran.exit_code, 1);
    return ran.err;
  };
  EXPECT_THAT(start(server.data(), "0", "0"), HasSubstr("in use by another server"));
  EXPECT_THAT(start(other.path(), server.address(), "0"),
              HasSubstr("cannot serve gRPC on " + server.address()));
  EXPECT_THAT(start(other.path(), "0", server.http_address()),
              HasSubstr("cannot serve HTTP on " + server.http_address()));
}

TEST(Operations, ServesAndFollowsAMapsFolder) {
  const TempFolder maps;
  maps.Write("level.map", "..\n");
  maps.Write("broken.json", "{");
  const TestServer server({"--maps", maps.path()});
  EXPECT_EQ(Must(server.Path("level", Id(0), Id(1))).cost(), 1);
  EXPECT_EQ(server.Metric("signpost_bad_map_files"), 1);
  maps.Write("level.map", "....\n");
  EXPECT_TRUE(Eventually([&] { return Must(server.Path("level", Id(0), Id(3))).cost() == 3; }));
}

TEST(Operations, TheDemoDoesNotReplaceAUsersMap) {
  TestServer server({"--demo"});
  const v1::Map level = Must(server.GetMap("demo-level"));
  EXPECT_EQ(level.node_count(), 72);
  for (const v1::Map& map : {level, Must(server.GetMap("demo-dungeon"))}) {
    EXPECT_EQ(map.report().net_count(), 1);
    EXPECT_EQ(map.report().unlinked_node_count() + map.report().trap_count(), 0);
  }
  server.Serve("demo-level", "..\n");
  server.Stop(SIGTERM);
  server.Start();
  EXPECT_EQ(Must(server.GetMap("demo-level")).node_count(), 2);
}

}  // namespace
}  // namespace signpost::testing
