// The real server over loopback TCP, with the client on the same machine.
#include <absl/synchronization/mutex.h>

#include <csignal>
#include <thread>

#include "core/base/text.h"
#include "server/cli/load/load.h"
#include "tests/bench/bench.h"
#include "tests/support/moving_ai.h"
#include "tests/support/server/test_server.h"

namespace signpost::testing {
namespace {

constexpr int kBatchSize = 1'000;
constexpr int kWireRounds = 15;

// Gives replies of the right shape and size without looking anything up.
class IdleService final : public v1::PathService::CallbackService {
 public:
  grpc::ServerUnaryReactor* NextHop(grpc::CallbackServerContext* context,
                                    const v1::NextHopRequest* request,
                                    v1::NextHopResponse* reply) override {
    reply->mutable_next()->set_id(request->start().id());
    return Done(context);
  }
  grpc::ServerUnaryReactor* BatchNextHop(grpc::CallbackServerContext* context,
                                         const v1::BatchNextHopRequest* request,
                                         v1::BatchNextHopResponse* reply) override {
    reply->mutable_outcomes()->Resize(request->starts_size(), v1::OUTCOME_FOUND);
    *reply->mutable_next_ids() = request->starts();
    return Done(context);
  }
  grpc::ServerUnaryReactor* Steer(grpc::CallbackServerContext* context,
                                  const v1::SteerRequest* request,
                                  v1::SteerResponse* reply) override {
    reply->mutable_outcomes()->Resize(request->goals_size(), v1::OUTCOME_FOUND);
    *reply->mutable_next_ids() = request->goals();
    *reply->mutable_points() = request->positions();
    return Done(context);
  }

 private:
  static grpc::ServerUnaryReactor* Done(grpc::CallbackServerContext* context) {
    grpc::ServerUnaryReactor* reactor = context->DefaultReactor();
    reactor->Finish(grpc::Status::OK);
    return reactor;
  }
};

class IdleServer {
 public:
  IdleServer() {
    Eventually([this] { return process_.out().ends_with('\n'); });
    channel = Connect(std::string(Trim(process_.out())));
  }

  std::shared_ptr<grpc::Channel> channel;

 private:
  const Process process_{{std::filesystem::read_symlink("/proc/self/exe"), "--serve-nothing"}};
};

struct Rates {
  double real;  // Calls a second.
  double idle;
};

// One caller, alternating between the two servers so that both meet the same noise.
template <class Request, class Reply>
Rates Compare(PathStub& real, PathStub& idle,
              grpc::Status (PathStub::*method)(grpc::ClientContext*, const Request&, Reply*),
              const std::vector<Request>& requests) {
  const auto rate = [&](PathStub& stub) {
    return static_cast<double>(requests.size()) / Seconds([&] {
             for (const Request& request : requests) {
               grpc::ClientContext context;
               Reply reply;
               Must(FromGrpc((stub.*method)(&context, request, &reply)));
             }
           });
  };
  std::vector<double> reals;
  std::vector<double> idles;
  for (int round = 0; round < kWireRounds; ++round) {
    reals.push_back(rate(real));
    idles.push_back(rate(idle));
  }
  return {Quantile(reals, 0.5), Quantile(idles, 0.5)};
}

void BenchSteerOn(const std::string& name, const MovingAiMap& map, PathStub& real, PathStub& idle,
                  Scorecard& card) {
  constexpr size_t kAgents = 200;
  std::vector<v1::SteerRequest> ticks(1'000);
  const Pairs pairs(map.OpenCells(), ticks.size() * kAgents);
  for (size_t i = 0; i < pairs.starts.size(); ++i) {
    v1::SteerRequest& tick = ticks[i / kAgents];
    tick.set_map(name);
    const auto [y, x] = std::div(pairs.starts[i], map.width());
    for (const double coordinate :
         {static_cast<double>(x) + 0.3, static_cast<double>(y) + 0.1, 0.0})
      tick.add_positions(coordinate);
    tick.add_goals(pairs.goals[i]);
  }
  const Rates rates = Compare(real, idle, &PathStub::Steer, ticks);
  Scorecard::Figure("Steer of 200: calls a second", rates.real, "");
  card.AtLeast("  of the rate of a handler that does nothing", 100 * rates.real / rates.idle, "%",
               70);
}

void BenchWireOn(const std::string& name, PathStub& idle, Scorecard& card) {
  Scorecard::Section(name + ", over gRPC, one caller");
  const MovingAiMap map(name);
  TestServer server;
  server.Serve(name, ReadFile(map.path()));
  PathStub real(server.channel());
  const Pairs pairs(map.OpenCells(), size_t{kBatchSize} * kBatchSize);
  std::vector<v1::BatchNextHopRequest> batches(kBatchSize);
  std::vector<v1::NextHopRequest> hops(2'000);
  for (size_t i = 0; i < pairs.starts.size(); ++i) {
    v1::BatchNextHopRequest& batch = batches[i / kBatchSize];
    batch.set_map(name);
    batch.add_starts(pairs.starts[i]);
    batch.add_goals(pairs.goals[i]);
  }
  for (size_t i = 0; i < hops.size(); ++i) {
    hops[i].set_map(name);
    *hops[i].mutable_start() = Id(pairs.starts[i]);
    *hops[i].mutable_goal() = Id(pairs.goals[i]);
  }

  const Rates batch = Compare(real, idle, &PathStub::BatchNextHop, batches);
  Scorecard::Figure("BatchNextHop of 1,000: million lookups a second",
                    batch.real * kBatchSize / 1e6, "");
  card.AtLeast("  of the rate of a handler that does nothing", 100 * batch.real / batch.idle, "%",
               70);
  const Rates hop = Compare(real, idle, &PathStub::NextHop, hops);
  Scorecard::Figure("NextHop: calls a second", hop.real, "");
  card.AtLeast("  of the rate of a handler that does nothing", 100 * hop.real / hop.idle, "%", 90);
  BenchSteerOn(name, map, real, idle, card);

  const double resident = static_cast<double>(server.process().ResidentBytes()) / 1e6;
  if (name == "den520d") return card.AtMost("the server's resident memory", resident, "MB", 150);
  Scorecard::Figure("the server's resident memory", resident, "MB");
}

// 200 bots at 10 Hz. Takes turns between the two servers, and compares the medians of their 99th
// percentiles. `disturb` runs over and over, only beside the real server's turns, until `stop`
// does.
void BenchBots(
    const std::string& what, const TestServer& real, const IdleServer& idle, const Load& load,
    double target, Scorecard& card, const std::function<void()>& disturb = {},
    const std::function<void()>& stop = [] {}) {
  std::vector<double> reals;
  std::vector<double> idles;
  const auto p99 = [&](const std::shared_ptr<grpc::Channel>& channel) {
    const LoadResult result = RunLoad(channel, load);
    Must(result.first_failure);
    return result.latencies.Quantile(0.99);
  };
  while (reals.size() < 5) {
    idles.push_back(p99(idle.channel));
    {
      const std::jthread disturber([&](const std::stop_token& token) {
        while (disturb && !token.stop_requested()) disturb();
      });
      reals.push_back(p99(real.channel()));
    }
    stop();
  }
  Scorecard::Figure("99th percentile, " + what, Quantile(reals, 0.5) * 1e6, "us");
  card.AtMost("  over that of a handler that does nothing",
              Quantile(reals, 0.5) / Quantile(idles, 0.5), "x", target);
}

}  // namespace

void ServeNothing() {
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  IdleService service;
  int port = 0;
  const auto server = grpc::ServerBuilder()
                          .AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(), &port)
                          .RegisterService(&service)
                          .BuildAndStart();
  fmt::print("127.0.0.1:{}\n", port);
  std::fflush(stdout);
  server->Wait();
}

void BenchWire(Scorecard& card) {
  const IdleServer idle_server;
  PathStub idle(idle_server.channel);
  for (const char* name : kBenchMaps) BenchWireOn(name, idle, card);
}

void BenchLatency(Scorecard& card) {
  Scorecard::Section("200 bots at 10 Hz on den520d, over gRPC");
  const MovingAiMap map("den520d");
  const IdleServer idle;
  const TestServer server;
  server.Serve("m", ReadFile(map.path()));
  const Pairs pairs(map.OpenCells(), 20'000);
  Load load{.method = "NextHop", .requests = {}, .rate = 2'000, .seconds = 2};

  for (size_t i = 0; i < pairs.starts.size(); ++i) {
    v1::NextHopRequest hop;
    hop.set_map("m");
    *hop.mutable_start() = Id(pairs.starts[i]);
    *hop.mutable_goal() = Id(pairs.goals[i]);
    load.requests.push_back(hop.SerializeAsString());
  }
  BenchBots("alone", server, idle, load, 1.25, card);

  // From a process of their own, so that the bots' client does not have to read them.
  const auto matrices = [&](const std::vector<std::string>& pace) {
    std::vector<std::string> command = {"bench",  "m",    "--call",     "matrix",
                                        "--size", "1000", "--duration", "2"};
    command.insert(command.end(), pace.begin(), pace.end());
    if (const Ran ran = server.Cli(command); ran.exit_code != 0) throw std::runtime_error(ran.err);
  };
  BenchBots("beside a large matrix a second", server, idle, load, 2.5, card,
            [&] { matrices({"--rate", "1"}); });
  BenchBots("beside such matrices back to back", server, idle, load, 2.5, card,
            [&] { matrices({}); });

  // Each turn lasts as long as the upload and the compile do.
  const std::string sea = ReadFile(MovingAiMap("TheFrozenSea").path());
  load.seconds = Seconds([&] {
    Must(server.UploadText("sea", sea));
    server.WaitUntilServing("sea");
  });
  const auto forget = [&] {
    Must(server.Delete("sea"));
    Eventually([&] { return server.Metric("signpost_memory_budget_used_bytes") < 300e6; });
  };
  forget();
  const auto compile = [&] {
    if (!server.GetMap("sea").ok()) Must(server.UploadText("sea", sea));
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
  };
  BenchBots("while TheFrozenSea compiles", server, idle, load, 2.5, card, compile, forget);
}

}  // namespace signpost::testing
