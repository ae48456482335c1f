// The real server over loopback TCP, with the client on the same machine.
#include <absl/synchronization/mutex.h>

#include <csignal>

#include "core/base/text.h"
#include "tests/bench/bench.h"
#include "tests/support/moving_ai.h"
#include "tests/support/server/test_server.h"

namespace signpost::testing {
namespace {

constexpr int kBatchSize = 1'000;
constexpr int kWireRounds = 7;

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

 private:
  static grpc::ServerUnaryReactor* Done(grpc::CallbackServerContext* context) {
    grpc::ServerUnaryReactor* reactor = context->DefaultReactor();
    reactor->Finish(grpc::Status::OK);
    return reactor;
  }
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
               50);
  const Rates hop = Compare(real, idle, &PathStub::NextHop, hops);
  Scorecard::Figure("NextHop: calls a second", hop.real, "");
  Scorecard::Figure("  of the rate of a handler that does nothing", 100 * hop.real / hop.idle, "%");

  const double resident = static_cast<double>(server.process().ResidentBytes()) / 1e6;
  if (name == "den520d") return card.AtMost("the server's resident memory", resident, "MB", 150);
  Scorecard::Figure("the server's resident memory", resident, "MB");
}

int CountWrongRows(const TestServer& server, const MovingAiMap& map) {
  int wrong = 0;
  for (const MovingAiMap::Row& row : map.Scenario()) {
    const v1::FullPathResponse path = Must(server.Path("m", Id(row.start), Id(row.goal)));
    const std::string fault = map.Fault(
        row, {path.node_ids().data(), static_cast<size_t>(path.node_ids_size())}, path.cost());
    if (!fault.empty() && ++wrong <= 3) fmt::print("  {}\n", fault);
  }
  return wrong;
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
  const Process idle_server({std::filesystem::read_symlink("/proc/self/exe"), "--serve-nothing"});
  Eventually([&] { return idle_server.out().ends_with('\n'); });
  PathStub idle(Connect(std::string(Trim(idle_server.out()))));
  for (const char* name : kBenchMaps) BenchWireOn(name, idle, card);
}

void BenchLargeMaps(Scorecard& card) {
  for (const std::string& name : MovingAiMap::Names()) {
    const MovingAiMap map(name);
    if (map.OpenCells().size() < 100'000) continue;
    Scorecard::Section(
        fmt::format("{} ({} nodes), a server with default flags", name, map.OpenCells().size()));
    TestServer server;
    const auto wait_for = [&](const auto& done) {
      while (!Eventually([&] { return done(Must(server.GetMap("m"))); })) {
      }
    };
    const double to_serve = Seconds([&] {
      Must(server.UploadText("m", ReadFile(map.path())));
      wait_for([](const v1::Map& state) { return state.revision() > 0 || !state.compiling(); });
    });
    Scorecard::Figure("from upload to serving", to_serve, "s");
    int wrong = 0;
    const double to_table = Seconds([&] {
      wrong += CountWrongRows(server, map);  // Mostly from the labels.
      wait_for([](const v1::Map& state) { return !state.compiling(); });
    });
    const v1::Map state = Must(server.GetMap("m"));
    Scorecard::Figure(state.layers(2).reason().empty() ? "then until the table is complete"
                                                       : "then until the table is skipped",
                      to_table, "s");
    Scorecard::Figure("memory", static_cast<double>(state.memory_bytes()) / 1e6, "MB");
    server.Stop(SIGTERM);
    Scorecard::Figure("from a restart to serving", Seconds([&] { server.Start(); }), "s");
    card.AtMost(
        fmt::format("wrong of {} published routes, each asked twice", map.Scenario().size()),
        wrong + CountWrongRows(server, map), "", 0);
  }
}

}  // namespace signpost::testing
