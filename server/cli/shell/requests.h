// From the words of a command line to the messages that several commands share.
#pragma once

#include <optional>
#include <string>

#include "server/cli/shell/connection.h"
#include "server/cli/shell/output.h"
#include "signpost/v1/map_service.grpc.pb.h"
#include "signpost/v1/path_service.grpc.pb.h"

namespace signpost {

using MapStub = v1::MapService::Stub;
using PathStub = v1::PathService::Stub;

// Returns `text`, escaped if it is not UTF-8. Protobuf would refuse to send such text, whereas the
// escaped form gets a proper "not found".
std::string Sendable(const std::string& text);

void SetSeconds(double seconds, google::protobuf::Duration& out);

// Reads an id, a name or a position.
v1::Place ParsePlace(const std::string& text);

// Reads the two ends of an edge. Each is an id, or else a name.
v1::EdgeRef ParseEdge(const std::string& source, const std::string& target);

// Reads an area, such as "area:hut=box:10,4:12,6". `text` must start with kAreaPrefix.
inline constexpr std::string_view kAreaPrefix = "area:";
absl::StatusOr<v1::Area> ParseArea(const std::string& text);

// Sets the target of an Edit or a Target from text such as "tag:door", and returns the message.
template <class Message>
Message& SetTarget(const std::string& text, Message& out) {
  const std::string rest = Sendable(text.substr(text.find(':') + 1));
  const size_t dots = rest.find("..");
  if (text.starts_with("tag:")) {
    out.set_tag(rest);
  } else if ((text.starts_with("edge:") || text.starts_with("way:")) && dots != std::string::npos) {
    *out.mutable_edge() = ParseEdge(rest.substr(0, dots), rest.substr(dots + 2));
    out.mutable_edge()->set_one_way(text.starts_with("way:"));
  } else if (text.starts_with("edge:")) {
    out.set_edge_name(rest);
  } else {
    *out.mutable_node() = ParsePlace(text);
  }
  return out;
}

// The options of every command that calls a server about a map. The constructor declares the flags.
struct MapOptions {
  explicit MapOptions(Flags& flags, bool needs_map = true);

  template <class Request>
  Request NewRequest() const {
    Request request;
    request.set_map(Sendable(map));
    return request;
  }

  // Prints the reply as JSON if that was asked for, and otherwise with `print`.
  template <class Reply>
  absl::Status Print(const absl::StatusOr<Reply>& reply, const auto& print) const {
    SP_RETURN_IF_ERROR(reply.status());
    if (json) {
      PrintJson(*reply);
    } else {
      print(*reply);
    }
    return absl::OkStatus();
  }

  Connection connection;
  std::string map;
  bool json = false;
};

// The options of every command that asks about routes.
struct QueryOptions : MapOptions {
  explicit QueryOptions(Flags& flags, double timeout_seconds = kUsualTimeout);

  template <class Request>
  Request NewRequest() const {
    auto request = MapOptions::NewRequest<Request>();
    request.set_min_revision(min_revision);
    if constexpr (requires { request.profile(); }) request.set_profile(Sendable(profile));
    return request;
  }

  std::string profile;
  int64_t min_revision = 0;
};

// The options of the commands that take a START and a GOAL.
struct RouteOptions : QueryOptions {
  RouteOptions(Flags& flags, std::string_view command);

  template <class Request>
  Request NewRequest() const {
    auto request = QueryOptions::NewRequest<Request>();
    *request.mutable_start() = ParsePlace(start);
    *request.mutable_goal() = ParsePlace(goal);
    return request;
  }

  std::string start;
  std::string goal;
};

// How far a position may be from the map.
struct DistanceOptions {
  explicit DistanceOptions(Flags& flags);

  void ApplyTo(auto& request) const {
    if (max_distance) request.set_max_distance(*max_distance);
    if (max_vertical) request.set_max_vertical_distance(*max_vertical);
  }

  std::optional<double> max_distance;
  std::optional<double> max_vertical;
};

// Prints a reply that has an outcome. "No route" is an answer, but an unknown place is a failure.
template <class Reply>
absl::Status PrintRoute(const MapOptions& options, const absl::StatusOr<Reply>& answer,
                        void (*print_found)(const Reply&)) {
  SP_RETURN_IF_ERROR(answer.status());
  const Reply& reply = *answer;
  if (options.json) PrintJson(reply);
  if (reply.outcome() == v1::OUTCOME_UNKNOWN_START || reply.outcome() == v1::OUTCOME_UNKNOWN_GOAL) {
    return absl::NotFoundError(reply.detail());
  }
  if (options.json) return absl::OkStatus();
  if (reply.outcome() == v1::OUTCOME_UNREACHABLE) {
    fmt::print("Unreachable: there is no route (revision {}).\n", reply.revision());
  } else if (reply.outcome() == v1::OUTCOME_ARRIVED &&
             !std::is_same_v<Reply, v1::NearestGoalResponse>) {
    fmt::print("Arrived: the start is the goal (revision {}).\n", reply.revision());
  } else {
    print_found(reply);
  }
  return absl::OkStatus();
}

// Calls `on_change` with each state of the map, until it returns false.
absl::Status WatchMap(const MapOptions& options, int64_t min_revision,
                      const std::function<bool(const v1::WatchMapResponse&)>& on_change);

void AddJsonFlag(Flags& flags, bool& json);
// ExplainTargets() ends a command's help with what the target of an edit is, and ExplainPlaces()
// with what a place is. Both then show the example.
void ExplainTargets(Flags& flags, std::string_view example);
void ExplainPlaces(Flags& flags, std::string_view example);

}  // namespace signpost
