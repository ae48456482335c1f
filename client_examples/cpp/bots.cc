// 200 bots cross a map, asking for all their next steps in one call a tick.
//
//   build/bin/bots [ADDRESS [MAP]]     by default 127.0.0.1:7070 and demo-dungeon
#include <grpcpp/grpcpp.h>

#include <chrono>
#include <cstdlib>
#include <iostream>
#include <random>
#include <string>
#include <vector>

#include "signpost/v1/path_service.grpc.pb.h"

namespace {

namespace sp = signpost::v1;
using Stub = sp::PathService::Stub;

constexpr int kBots = 200;
constexpr int kMostTicks = 100'000;

struct Bot {
  int64_t node;
  int64_t goal;
};

// Makes one call with a deadline. A game would keep its bots' old orders and retry next tick.
template <class Request, class Reply>
Reply Call(Stub& stub, grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, Reply*),
           const Request& request) {
  grpc::ClientContext context;
  context.set_deadline(std::chrono::system_clock::now() + std::chrono::seconds(10));
  Reply reply;
  if (const grpc::Status status = (stub.*method)(&context, request, &reply); !status.ok()) {
    std::cerr << "bots: " << status.error_message() << "\n";
    std::exit(1);
  }
  return reply;
}

// Puts each bot on one of the nodes near the origin, with another as its goal.
std::vector<Bot> Spawn(Stub& stub, const std::string& map) {
  sp::ClosestNodeRequest request;
  request.set_map(map);
  request.mutable_position();
  request.set_count(1000);
  const sp::ClosestNodeResponse nodes = Call(stub, &Stub::ClosestNode, request);
  if (nodes.matches().empty()) return {};

  std::mt19937 random(1);
  std::uniform_int_distribution<int> pick(0, nodes.matches_size() - 1);
  std::vector<Bot> bots(kBots);
  for (Bot& bot : bots)
    bot = {nodes.matches(pick(random)).node().id(), nodes.matches(pick(random)).node().id()};
  return bots;
}

}  // namespace

int main(int argc, char** argv) {
  const std::string address = argc > 1 ? argv[1] : "127.0.0.1:7070";
  const std::string map = argc > 2 ? argv[2] : "demo-dungeon";
  if (argc > 3 || address.starts_with('-')) {
    std::cerr << "Usage: bots [ADDRESS [MAP]]\n";
    return 2;
  }
  Stub stub(grpc::CreateChannel(address, grpc::InsecureChannelCredentials()));

  std::vector<Bot> walking = Spawn(stub, map);
  int arrived = 0;
  int ticks = 0;
  const auto start = std::chrono::steady_clock::now();
  for (; !walking.empty() && ticks < kMostTicks; ++ticks) {
    sp::BatchNextHopRequest request;
    request.set_map(map);
    for (const Bot& bot : walking) {
      request.add_starts(bot.node);
      request.add_goals(bot.goal);
    }
    const sp::BatchNextHopResponse reply = Call(stub, &Stub::BatchNextHop, request);

    std::vector<Bot> still_walking;
    for (int i = 0; i < reply.outcomes_size(); ++i) {
      if (reply.outcomes(i) == sp::OUTCOME_FOUND) {
        still_walking.push_back({reply.next_ids(i), walking[i].goal});
      } else if (reply.outcomes(i) == sp::OUTCOME_ARRIVED) {
        ++arrived;
      } else {
        std::cout << "A bot at " << walking[i].node
                  << " gives up: " << sp::Outcome_Name(reply.outcomes(i)) << "\n";
      }
    }
    walking = std::move(still_walking);
  }

  const auto time = std::chrono::duration_cast<std::chrono::microseconds>(
      std::chrono::steady_clock::now() - start);
  std::cout << arrived << " of " << kBots << " bots arrived in " << ticks << " ticks, at "
            << time.count() / std::max(ticks, 1) << " microseconds a tick.\n";
  return arrived == kBots ? 0 : 1;
}
