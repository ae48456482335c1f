// path, hop, closest and node.
#include <fmt/format.h>

#include "core/base/text.h"
#include "server/cli/connection.h"
#include "server/cli/output.h"
#include "server/rpc/messages.h"
#include "signpost/v1/path_service.grpc.pb.h"

namespace signpost {
namespace {

using PathStub = v1::PathService::Stub;

v1::Place ParsePlace(const std::string& text) {
  v1::Place place;
  const std::optional<int64_t> id = ParseInteger(text);
  if (id && std::to_string(*id) == text) {  // "007" is a name.
    place.set_id(*id);
  } else if (const std::optional<Position> position = ParsePosition(text)) {
    ToMessage(*position, *place.mutable_position());
  } else {
    const std::string name = text.starts_with("name:") ? text.substr(5) : text;
    place.set_name(IsUtf8(name) ? name : Printable(name));
  }
  return place;
}

template <class Request>
Request QueryFor(const ClientOptions& options) {
  Request request;
  request.set_map(Printable(options.map));
  if constexpr (requires { request.goal(); }) {
    *request.mutable_start() = ParsePlace(options.start);
    *request.mutable_goal() = ParsePlace(options.goal);
  }
  return request;
}

// "No route" is an answer, but an unknown place is a failure.
template <class Reply>
absl::Status PrintRoute(const ClientOptions& options, const Reply& reply,
                        void (*print_found)(const Reply&)) {
  if (options.json) PrintJson(reply);
  if (reply.outcome() == v1::OUTCOME_UNKNOWN_START || reply.outcome() == v1::OUTCOME_UNKNOWN_GOAL) {
    return absl::NotFoundError(reply.detail());
  }
  if (options.json) return absl::OkStatus();
  if (reply.outcome() == v1::OUTCOME_UNREACHABLE) {
    fmt::print("Unreachable: there is no route (revision {}).\n", reply.revision());
  } else if (reply.outcome() == v1::OUTCOME_ARRIVED) {
    fmt::print("Arrived: the start is the goal (revision {}).\n", reply.revision());
  } else {
    print_found(reply);
  }
  return absl::OkStatus();
}

void PrintPath(const v1::FullPathResponse& path) {
  std::vector<std::vector<std::string>> rows = {{"ID", "", "", "COST", ""}};
  double cost = 0;
  for (int i = 0; i < path.node_ids_size(); ++i) {
    cost += i == 0 ? 0 : path.edges(i - 1).cost();
    rows.push_back({std::to_string(path.node_ids(i)), Printable(path.names(i)),
                    path.positions().empty() ? "" : Describe(path.positions(i)), FormatNumber(cost),
                    i == 0 ? "" : Describe(path.edges(i - 1))});
    for (const auto& [column, title] : {std::pair{1, "NAME"}, {2, "POSITION"}, {4, "BY"}}) {
      if (!rows.back()[column].empty()) rows.front()[column] = title;
    }
  }
  PrintTable(rows);
  fmt::print("Cost {} in {} (revision {}).\n", FormatNumber(path.cost()),
             Count(path.edges_size(), "step"), path.revision());
}

void PrintHop(const v1::NextHopResponse& hop) {
  fmt::print("Go to {}. The goal is {} away (revision {}).\n", Describe(hop.next()),
             FormatNumber(hop.remaining_cost()), hop.revision());
}

void PrintMatches(const v1::ClosestNodeResponse& reply) {
  if (reply.matches().empty()) fmt::print("No node is in range.\n");
  for (const auto& match : reply.matches())
    fmt::print("{}, {} away\n", Describe(match.node()), FormatNumber(match.distance()));
}

void PrintNode(const v1::GetNodeResponse& reply) {
  const v1::Node& node = reply.node();
  fmt::print("{}\n", Describe(node));
  if (!node.tags().empty())
    fmt::print("Tags: {}\n", Printable(fmt::format("{}", fmt::join(node.tags(), ", "))));
  if (node.move_mod() > 0)
    fmt::print("move_mod: {}{}\n", node.move_mod(), node.move_mod() >= 1 ? " (closed)" : "");
  fmt::print("{} out{}\n", Count(reply.edge_count(), "edge"), reply.edges().empty() ? "." : ":");
  std::vector<std::vector<std::string>> rows;
  for (const v1::Edge& edge : reply.edges()) {
    rows.push_back({fmt::format("  to {}", edge.target()),
                    std::isinf(edge.cost()) ? "closed" : "cost " + FormatNumber(edge.cost()),
                    edge.one_way() ? "one-way" : "", Describe(edge)});
  }
  PrintTable(rows);
}

}  // namespace

absl::Status RunPath(const ClientOptions& options) {
  auto request = QueryFor<v1::FullPathRequest>(options);
  request.set_include_positions(true);
  request.set_include_names(true);
  request.set_include_edges(true);
  SP_ASSIGN_OR_RETURN(const auto reply, Connection(options).Call(&PathStub::FullPath, request));
  return PrintRoute(options, reply, PrintPath);
}

absl::Status RunHop(const ClientOptions& options) {
  SP_ASSIGN_OR_RETURN(
      const auto reply,
      Connection(options).Call(&PathStub::NextHop, QueryFor<v1::NextHopRequest>(options)));
  return PrintRoute(options, reply, PrintHop);
}

absl::Status RunClosest(const ClientOptions& options) {
  auto request = QueryFor<v1::ClosestNodeRequest>(options);
  ToMessage(options.position, *request.mutable_position());
  request.set_count(options.count);
  if (options.max_distance) request.set_max_distance(*options.max_distance);
  request.set_include_closed(options.include_closed);
  SP_ASSIGN_OR_RETURN(const auto reply, Connection(options).Call(&PathStub::ClosestNode, request));
  options.json ? PrintJson(reply) : PrintMatches(reply);
  return absl::OkStatus();
}

absl::Status RunNode(const ClientOptions& options) {
  auto request = QueryFor<v1::GetNodeRequest>(options);
  *request.mutable_node() = ParsePlace(options.start);
  SP_ASSIGN_OR_RETURN(const auto reply, Connection(options).Call(&PathStub::GetNode, request));
  options.json ? PrintJson(reply) : PrintNode(reply);
  return absl::OkStatus();
}

}  // namespace signpost
