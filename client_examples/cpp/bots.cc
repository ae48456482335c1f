// 200 bots walk across a map, and are all steered by one call a tick. They play on a fork of
// the map, whose doors (whatever is tagged "door") shut and open while they walk. On a grid or a
// surface, they keep off each other too.
//
//   build/bin/bots [ADDRESS [MAP]]     by default 127.0.0.1:7070 and demo-dungeon
//
// SIGNPOST_TOKEN gives the admin token, and SIGNPOST_CA_FILE turns TLS on.
#include <grpcpp/grpcpp.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <random>
#include <string>
#include <vector>

#include "signpost/v1/map_service.grpc.pb.h"
#include "signpost/v1/path_service.grpc.pb.h"

namespace {

namespace sp = signpost::v1;
using Paths = sp::PathService::Stub;
using Maps = sp::MapService::Stub;

constexpr int kBots = 200;
constexpr int kMostTicks = 100'000;
constexpr int kShutTick = 5;
constexpr int kOpenTick = 40;
constexpr double kTickSeconds = 0.1;
constexpr double kSpeed = 4;  // In the map's units a second.
constexpr double kRadius = 0.3;

using Vector = std::array<double, 3>;

struct Bot {
  Vector place;
  Vector goal;
  Vector velocity{};
  int64_t last_next_id = INT64_MIN;  // No node has this id.
};

std::string Setting(const char* name) {
  return std::getenv(name) != nullptr ? std::getenv(name) : "";
}

std::shared_ptr<grpc::ChannelCredentials> Credentials() {
  if (Setting("SIGNPOST_CA_FILE").empty()) return grpc::InsecureChannelCredentials();
  grpc::SslCredentialsOptions tls;
  std::getline(std::ifstream(Setting("SIGNPOST_CA_FILE")), tls.pem_root_certs, '\0');
  return grpc::SslCredentials(tls);
}

void Prepare(grpc::ClientContext& context) {
  static const std::string kToken = Setting("SIGNPOST_TOKEN");
  context.set_deadline(std::chrono::system_clock::now() + std::chrono::seconds(10));
  if (!kToken.empty()) context.AddMetadata("authorization", "Bearer " + kToken);
}

// Makes one call with a deadline. A game would keep its bots' old orders and retry next tick.
template <class Stub, class Request, class Reply>
Reply Call(Stub& stub, grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, Reply*),
           const Request& request) {
  grpc::ClientContext context;
  Prepare(context);
  Reply reply;
  if (const grpc::Status status = (stub.*method)(&context, request, &reply); !status.ok()) {
    std::cerr << "bots: " << status.error_message() << "\n";
    std::exit(1);
  }
  return reply;
}

// The match's own copy of the map. Its time to live cleans up if the game crashes.
sp::Map StartMatch(Maps& maps, const std::string& map) {
  sp::ForkMapRequest request;
  request.set_map(map);
  request.set_fork("match-" + std::to_string(std::random_device()()));
  request.mutable_ttl()->set_seconds(600);
  return Call(maps, &Maps::ForkMap, request).map();
}

// Raises `revision` to the one that has the change.
void SetDoors(Maps& maps, const std::string& match, bool closed, int64_t& revision) {
  sp::EditMapRequest request;
  request.set_map(match);
  sp::Edit& edit = *request.add_edits();
  edit.set_tag("door");
  edit.set_closed(closed);
  grpc::ClientContext context;
  Prepare(context);
  sp::EditMapResponse reply;
  const grpc::Status status = maps.EditMap(&context, request, &reply);
  if (status.ok()) revision = reply.revision();
  std::cout << (closed ? "The doors shut: " : "The doors open: ")
            << (status.ok() ? "revision " + std::to_string(reply.revision())
                            : status.error_message())
            << "\n";
}

// A place in the largest part of the map that hangs together.
sp::Place MainPart(Maps& maps, const std::string& map, int64_t revision) {
  sp::GetMapRequest request;
  request.set_map(map);
  request.set_min_revision(revision);
  const sp::Report report = Call(maps, &Maps::GetMap, request).map().report();
  sp::Place place;
  if (report.nets().empty()) return place;
  if (report.nets(0).has_point()) {
    *place.mutable_position() = report.nets(0).point();
  } else {
    place.set_id(report.nets(0).examples(0).id());
  }
  return place;
}

Vector VectorAt(const google::protobuf::RepeatedField<double>& packed, int item) {
  return {packed[3 * item], packed[3 * item + 1], packed[3 * item + 2]};
}

// Puts each bot on a place that can be reached from `home`, with another as its goal.
std::vector<Bot> Spawn(Paths& stub, const std::string& map, int64_t revision,
                       const sp::Place& home) {
  sp::RandomPlacesRequest request;
  request.set_map(map);
  request.set_min_revision(revision);
  *request.mutable_start() = home;
  request.set_count(2 * kBots);
  const sp::RandomPlacesResponse places = Call(stub, &Paths::RandomPlaces, request);
  std::vector<Bot> bots(places.points_size() / 6);
  for (int item = 0; Bot & bot : bots) {
    bot.place = VectorAt(places.points(), item++);
    bot.goal = VectorAt(places.points(), item++);
  }
  return bots;
}

sp::SteerResponse Steer(Paths& stub, const sp::Map& match, int64_t revision,
                        const std::vector<Bot>& bots) {
  sp::SteerRequest request;
  request.set_map(match.name());
  request.set_min_revision(revision);
  request.set_smooth(true);
  request.set_allow_partial(true);  // A bot whose door has shut walks as near as it can.
  const bool moves_freely =
      match.has_surface() || (match.grid_width() > 0 && !match.has_waypoints());
  if (moves_freely) {
    request.add_radii(kRadius);
    request.add_max_speeds(kSpeed);
    request.set_tick_seconds(kTickSeconds);
  }
  for (const Bot& bot : bots) {
    request.mutable_positions()->Add(bot.place.begin(), bot.place.end());
    request.mutable_goal_positions()->Add(bot.goal.begin(), bot.goal.end());
    request.add_last_next_ids(bot.last_next_id);
    if (moves_freely) request.mutable_velocities()->Add(bot.velocity.begin(), bot.velocity.end());
  }
  return Call(stub, &Paths::Steer, request);
}

// Moves the bot for one tick: at its velocity, or else towards its point. A jump or a teleporter
// takes it all the way.
void Move(const sp::SteerResponse& reply, int item, Bot& bot) {
  bot.last_next_id = reply.next_ids(item);
  const bool leaps = std::ranges::any_of(
      reply.links(), [item](const auto& link) { return link.item() == item && link.leap(); });
  if (!leaps && !reply.velocities().empty()) {
    bot.velocity = VectorAt(reply.velocities(), item);
    for (int axis = 0; axis < 3; ++axis) bot.place[axis] += bot.velocity[axis] * kTickSeconds;
    return;
  }
  const Vector point = VectorAt(reply.points(), item);
  const double distance =
      std::hypot(point[0] - bot.place[0], point[1] - bot.place[1], point[2] - bot.place[2]);
  const double share = leaps ? 1 : std::min(kSpeed * kTickSeconds / distance, 1.0);
  for (int axis = 0; axis < 3; ++axis)
    bot.place[axis] = std::lerp(bot.place[axis], point[axis], share);
}

}  // namespace

int main(int argc, char** argv) {
  const std::string address = argc > 1 ? argv[1] : "127.0.0.1:7070";
  const std::string map = argc > 2 ? argv[2] : "demo-dungeon";
  if (argc > 3 || address.starts_with('-')) {
    std::cerr << "Usage: bots [ADDRESS [MAP]]\n";
    return 2;
  }
  grpc::ChannelArguments arguments;
  // Connect directly. gRPC would otherwise follow http_proxy, even to loopback.
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  const auto channel = grpc::CreateCustomChannel(address, Credentials(), arguments);
  Paths paths(channel);
  Maps maps(channel);

  const sp::Map fork = StartMatch(maps, map);
  const std::string& match = fork.name();
  // Asking for this makes whichever replica answers wait for the match's last change.
  int64_t revision = fork.revision();
  std::vector<Bot> walking = Spawn(paths, match, revision, MainPart(maps, match, revision));
  int arrived = 0;
  int ticks = 0;
  const auto start = std::chrono::steady_clock::now();
  for (; !walking.empty() && ticks < kMostTicks; ++ticks) {
    if (ticks == kShutTick || ticks == kOpenTick)
      SetDoors(maps, match, ticks == kShutTick, revision);
    const sp::SteerResponse reply = Steer(paths, fork, revision, walking);

    std::vector<Bot> still_walking;
    for (int i = 0; i < reply.outcomes_size(); ++i) {
      const bool shut_in = reply.outcomes(i) == sp::OUTCOME_PARTIAL && ticks < kOpenTick;
      if (reply.outcomes(i) == sp::OUTCOME_FOUND || shut_in) {
        Move(reply, i, walking[i]);
        still_walking.push_back(walking[i]);
      } else if (reply.outcomes(i) == sp::OUTCOME_ARRIVED) {
        ++arrived;
      } else {
        std::cout << "A bot gives up: " << sp::Outcome_Name(reply.outcomes(i)) << "\n";
      }
    }
    walking = std::move(still_walking);
  }

  const auto time = std::chrono::duration_cast<std::chrono::microseconds>(
      std::chrono::steady_clock::now() - start);
  std::cout << arrived << " of " << kBots << " bots arrived in " << ticks << " ticks, at "
            << time.count() / std::max(ticks, 1) << " microseconds a tick.\n";
  sp::DeleteMapRequest end;
  end.set_map(match);
  Call(maps, &Maps::DeleteMap, end);
  return arrived == kBots ? 0 : 1;
}
