// The HTTP port of a real server, through curl and through a bare socket.
#include <csignal>
#include <list>
#include <nlohmann/json.hpp>

#include "server/http/http_server.h"
#include "tests/support/matchers.h"
#include "tests/support/server/test_server.h"
#include "tests/support/tcp_client.h"

namespace signpost::testing {
namespace {

using ::testing::Not;
using ::testing::StartsWith;

constexpr const char* kHop =
    R"({"map": "demo-warehouse", "start": {"name": "packing"}, "goal": {"name": "B-01-01"}})";

class Http : public ::testing::Test {
 protected:
  // The reply with its head.
  std::string Curl(const std::string& path, std::vector<std::string> flags) const {
    flags.insert(flags.begin(), {"curl", "--silent", "--include", "--noproxy", "*",
                                 "http://" + server_.http_address() + path});
    return RunToEnd(flags).out;
  }
  std::string Post(const std::string& method, const std::string& body,
                   std::vector<std::string> flags = {}) const {
    flags.insert(flags.end(),
                 {"-H", "Content-Type: application/json; charset=utf-8", "--data-binary", body});
    return Curl("/signpost.v1." + method, flags);
  }
  static nlohmann::json BodyOf(const std::string& reply) {
    return nlohmann::json::parse(reply.substr(reply.rfind("\r\n\r\n")));
  }
  static void ExpectError(const std::string& reply, int status, const std::string& code,
                          const std::string& cause) {
    ASSERT_THAT(reply, StartsWith(fmt::format("HTTP/1.1 {}", status)));
    EXPECT_EQ(BodyOf(reply)["code"], code);
    EXPECT_THAT(BodyOf(reply)["message"].get<std::string>(), HasSubstr(cause));
  }

  TempFolder files_;
  TestServer server_{{"--demo"}};
};

TEST_F(Http, ServesEveryUnaryRpcAndCountsItWithTheOthers) {
  for (const char* name :
       {v1::PathService::service_full_name(), v1::MapService::service_full_name()}) {
    const auto* service =
        google::protobuf::DescriptorPool::generated_pool()->FindServiceByName(name);
    for (int i = 0; i < service->method_count(); ++i) {
      const auto* method = service->method(i);
      const std::string reply = Post(service->name() + "/" + method->name(), "{}");
      if (method->client_streaming() || method->server_streaming()) {
        ExpectError(reply, 404, "unimplemented", "is not a unary RPC");
      } else {
        EXPECT_EQ(server_.Metric(fmt::format(R"(signpost_requests_total{{map="",method="{}")",
                                             method->name())),
                  1)
            << reply;
      }
    }
  }
  const nlohmann::json hop = BodyOf(Post("PathService/NextHop", kHop));
  EXPECT_EQ(hop["next"]["name"], "B front");
  EXPECT_NEAR(hop["remainingCost"], 7.1, 7.1e-4);
  EXPECT_EQ(hop["revision"], "1");
  EXPECT_EQ(
      BodyOf(
          Post("MapService/EditMap",
               R"({"map": "demo-warehouse", "edits": [{"edge_name": "aisle B", "closed": true}]})"))
          ["revision"],
      "2");
  EXPECT_EQ(BodyOf(Post("PathService/NextHop", kHop))["outcome"], "OUTCOME_UNREACHABLE");
}

TEST_F(Http, GivesErrorsAsConnectDoes) {
  ExpectError(Post("MapService/GetMap", R"({"map": "none"})"), 404, "not_found",
              "there is no map \"none\"");
  ExpectError(Post("MapService/GetMap", R"({"map": "\"<b>\u0001\\"})"), 400, "invalid_argument",
              "<b>");
  ExpectError(Post("MapService/GetMap", R"({"mpa": "x"})"), 400, "invalid_argument", "mpa");
  ExpectError(Post("MapService/GetMap", R"({"map": )"), 400, "invalid_argument",
              "not a valid GetMapRequest");
  ExpectError(Post("MapService/GetMap", "{\"map\": \"\xFC\"}"), 400, "invalid_argument",
              "not UTF-8");
  ExpectError(Post("MapService/GetMap", "{\"map\": " + std::string(50'000, '[')), 400,
              "invalid_argument", "not a valid");
  ExpectError(Post("MapService/GetMaps", "{}"), 404, "unimplemented", "did you mean");
  ExpectError(Post("MapService/ListMaps", "{}", {"-H", "Content-Encoding: br"}), 501,
              "unimplemented", "identity");
  ExpectError(Post("MapService/ListMaps", "{}", {"-H", "Connect-Timeout-Ms: soon"}), 400,
              "invalid_argument", "Connect-Timeout-Ms");
  ExpectError(Curl("/signpost.v1.MapService/ListMaps", {"-d", "{}"}), 415, "invalid_argument",
              "application/json");
  ExpectError(Curl("/signpost.v1.MapService/ListMaps", {}), 405, "unimplemented", "POST");
  const std::string large = "@" + files_.Write("large", std::string((16 << 20) + 1, ' ')).string();
  ExpectError(Post("MapService/ListMaps", large), 429, "resource_exhausted", "16.0 MiB");
  ExpectError(
      Post("MapService/ListMaps", large, {"-H", "Transfer-Encoding: chunked", "-H", "Expect:"}),
      429, "resource_exhausted", "16.0 MiB");
}

TEST_F(Http, KeepsConnectionsAliveThroughPipelinesAndProtobuf) {
  TcpClient client(server_.http_address());
  const std::string slow =
      TcpClient::JsonPost("PathService/GetDrawing", R"({"map": "demo-warehouse"})");
  client.Send(slow + TcpClient::JsonPost("PathService/NextHop", kHop));
  EXPECT_EQ(BodyOf(client.Receive())["floorPlan"]["floors"].size(), 2);
  EXPECT_EQ(BodyOf(client.Receive())["outcome"], "OUTCOME_FOUND");
  client.Send(
      "POST /signpost.v1.MapService/ListMaps HTTP/1.1\r\nContent-Type: "
      "application/proto\r\nContent-Length: 0\r\n\r\n");
  const std::string reply = client.Receive();
  v1::ListMapsResponse maps;
  EXPECT_TRUE(maps.ParseFromString(reply.substr(reply.find("\r\n\r\n") + 4)));
  EXPECT_EQ(maps.maps_size(), 4);
  client.Send("nonsense\r\n\r\n");
  EXPECT_THAT(client.Receive(), StartsWith("HTTP/1.1 400"));
  EXPECT_EQ(client.Receive(), "");

  // Clients that go away, or are still being answered at shutdown, do no harm.
  std::list<TcpClient> others;
  for (int i = 0; i < 40; ++i) others.emplace_back(server_.http_address()).Send(slow + slow);
  for (int i = 0; i < 20; ++i) others.pop_back();
  EXPECT_EQ(server_.Stop(SIGTERM), 0);
}

TEST_F(Http, TakesAMapFileAsTheBody) {
  const std::string table =
      "@" + files_.Write("t", "Von;Nach;cost\nA;B;1,5\n" + std::string(2 << 20, '\n')).string();
  ExpectError(Curl("/maps/m?file=t.csv", {"--data-binary", table, "-H", "Expect:"}), 400,
              "invalid_argument", "t.csv:1: the columns are");
  ExpectError(Curl("/maps/m?colum=x", {"--data-binary", table}), 400, "invalid_argument",
              "\"colum\"");
  ExpectError(Curl("/maps/a%20b", {"--data-binary", table}), 400, "invalid_argument", "\"a b\"");
  const std::string reply =
      Curl("/maps/m?column=source=Von&column=target%3DNach", {"--data-binary", table});
  EXPECT_THAT(reply, StartsWith("HTTP/1.1 100 Continue"));
  EXPECT_EQ(BodyOf(reply)["map"]["revision"], "1");
  EXPECT_EQ(Must(server_.Path("m", Named("B"), Named("A"))).cost(), 1.5);
  const nlohmann::json layout =
      BodyOf(Curl("/maps/m", {"-T", SIGNPOST_SOURCE_DIR "/client_examples/warehouse/layout.yaml"}));
  EXPECT_EQ(layout["hash"], Must(server_.GetMap("demo-warehouse")).hash());

  TcpClient(server_.http_address())
      .Send("PUT /maps/cut HTTP/1.1\r\nContent-Length: 99\r\n\r\n...\n...\n");
  EXPECT_THAT(Curl("/healthz", {}), HasSubstr("ok"));
  EXPECT_FALSE(server_.GetMap("cut").ok());
}

TEST_F(Http, RefusesForeignPagesUnlessConfigured) {
  const std::vector<std::string> foreign = {"-H", "Origin: https://wms.example"};
  const std::vector<std::string> preflight = {"-X", "OPTIONS", "-H", foreign[1]};
  ExpectError(Post("PathService/NextHop", kHop, foreign), 403, "permission_denied",
              "--allow-origin");
  ExpectError(Curl("/maps/m", {"-d", "..", "-H", foreign[1]}), 403, "permission_denied",
              "wms.example");
  ExpectError(Post("PathService/NextHop", kHop, {"-H", "Host: wms.example", "-H", foreign[1]}), 403,
              "permission_denied", "");
  EXPECT_THAT(Curl("/signpost.v1.PathService/NextHop", preflight),
              Not(HasSubstr("Access-Control")));
  EXPECT_THAT(Post("PathService/NextHop", kHop, {"-H", "Origin: http://" + server_.http_address()}),
              StartsWith("HTTP/1.1 200"));

  server_.Stop(SIGTERM);
  server_.flags() = {"--allow-origin", "https://wms.example", "--http-read-only"};
  server_.Start();
  EXPECT_THAT(Curl("/signpost.v1.PathService/NextHop", preflight),
              HasSubstr("Access-Control-Allow-Headers"));
  EXPECT_THAT(Post("PathService/NextHop", kHop, foreign),
              HasSubstr("Access-Control-Allow-Origin: https://wms.example\r\n"));
  ExpectError(Post("PathService/NextHop", kHop, {"-H", "Origin: https://wms.example.org"}), 403,
              "permission_denied", "");
  ExpectError(Post("MapService/DeleteMap", R"({"map": "demo-level"})"), 403, "permission_denied",
              "read-only");
  ExpectError(Curl("/maps/m", {"-d", ".."}), 403, "permission_denied", "read-only");
}

TEST_F(Http, TheNodeExamplePlansATour) {
  const Ran ran =
      RunToEnd({"node", SIGNPOST_SOURCE_DIR "/client_examples/node/tour.mjs", "--server",
                "http://" + server_.http_address(), "B-02-01", "b-1-1", "B-01-01"});
  EXPECT_EQ(ran.exit_code, 0) << ran.err;
  EXPECT_THAT(ran.out, HasSubstr("did you mean \"B-01-01\"?"));
  EXPECT_THAT(ran.out, HasSubstr("Back at packing after 16.6 in all."));
}

TEST(HttpLimits, CloseIdleAndStalledConnectionsAndTurnAwayTooMany) {
  using std::chrono_literals::operator""ms;
  const auto router = [](const HttpRequest&) {
    HttpExchange exchange = HttpExchange::Of({200, "ok"});
    exchange.refuse = [](size_t) { return std::nullopt; };
    return exchange;
  };
  const auto port = [](const auto& server) { return fmt::format(":{}", server->port()); };
  const auto idle = Must(HttpServer::Start("127.0.0.1", 0, router, {.idle = 50ms}));
  EXPECT_EQ(TcpClient(port(idle)).Receive(), "");

  const auto strict =
      Must(HttpServer::Start("127.0.0.1", 0, router, {.connections = 1, .stall = 500ms}));
  TcpClient first(port(strict));
  EXPECT_THAT(TcpClient(port(strict)).Receive(), StartsWith("HTTP/1.1 503"));
  first.Send("POST / HTTP/1.1\r\nContent-Length: 5\r\n\r\nab");
  EXPECT_EQ(first.Receive(), "");
}

}  // namespace
}  // namespace signpost::testing
