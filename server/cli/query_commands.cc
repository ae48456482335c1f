// The commands that ask PathService.
#include <fmt/format.h>

#include "core/base/text.h"
#include "server/cli/connection.h"
#include "server/cli/output.h"
#include "server/cli/requests.h"
#include "signpost/v1/path_service.grpc.pb.h"

namespace signpost {
namespace {

using PathStub = v1::PathService::Stub;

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
  } else if (reply.outcome() == v1::OUTCOME_ARRIVED &&
             !std::is_same_v<Reply, v1::NearestGoalResponse>) {
    fmt::print("Arrived: the start is the goal (revision {}).\n", reply.revision());
  } else {
    print_found(reply);
  }
  return absl::OkStatus();
}

const char* CostHeading(const v1::FullPathResponse& path) {
  return path.outcome() == v1::OUTCOME_PARTIAL ? "The goal is unreachable. This gets closest: cost"
                                               : "Cost";
}

template <class Reply>
void PrintMoves(const Reply& reply) {
  for (const auto& [end, distance] :
       {std::pair("start", reply.start_distance()), {"goal", reply.goal_distance()}}) {
    if (distance > 0)
      fmt::print("The {} was moved by {}, onto the map.\n", end, FormatNumber(distance));
  }
}

void PrintLine(const v1::FullPathResponse& path) {
  for (const v1::Position& point : path.line()) fmt::print("{}\n", Describe(point));
  fmt::print("{} {} in {} (revision {}).\n", CostHeading(path), FormatNumber(path.cost()),
             Count(path.line_size() - 1, "straight line"), path.revision());
}

void PrintPath(const v1::FullPathResponse& path) {
  PrintMoves(path);
  if (!path.line().empty() && !path.has_first_part() && !path.has_last_part())
    return PrintLine(path);
  std::vector<std::vector<std::string>> rows = {{"ID", "", "", "COST", ""}};
  double cost = 0;
  const auto add_row = [&](const std::string& id, const std::string& name,
                           const std::string& position, const v1::Edge& by) {
    cost += by.cost();
    rows.push_back({id, Printable(name), position, FormatNumber(cost), Describe(by)});
    for (const auto& [column, title] : {std::pair{1, "NAME"}, {2, "POSITION"}, {4, "BY"}}) {
      if (!rows.back()[column].empty()) rows.front()[column] = title;
    }
  };
  if (path.has_first_part()) add_row("-", "", Describe(path.line(0)), {});
  for (int i = 0; i < path.node_ids_size(); ++i) {
    add_row(std::to_string(path.node_ids(i)), path.names(i),
            path.positions().empty() ? "" : Describe(path.positions(i)),
            i == 0 ? path.first_part() : path.edges(i - 1));
  }
  if (path.has_last_part() || path.node_ids().empty()) {
    add_row("-", "", Describe(*path.line().rbegin()),
            path.has_last_part() ? path.last_part() : path.first_part());
  }
  PrintTable(rows);
  fmt::print("{} {} in {} (revision {}).\n", CostHeading(path), FormatNumber(path.cost()),
             Count(rows.size() - 2, "step"), path.revision());
}

void PrintHop(const v1::NextHopResponse& hop) {
  PrintMoves(hop);
  fmt::print("Go to {}. The goal is {} away (revision {}).\n",
             hop.next().has_id() ? Describe(hop.next()) : Describe(hop.next().position()),
             FormatNumber(hop.remaining_cost()), hop.revision());
}

void PrintMatches(const v1::ClosestNodeResponse& reply) {
  if (reply.matches().empty()) fmt::print("No node is in range.\n");
  for (const auto& match : reply.matches())
    fmt::print("{}, {} away\n", Describe(match.node()), FormatNumber(match.distance()));
}

void PrintEdgeMatches(const v1::ClosestEdgeResponse& reply) {
  if (reply.matches().empty()) fmt::print("No edge is in range.\n");
  for (const auto& match : reply.matches()) {
    fmt::print("{} at {}, {} away\n",
               Trim(fmt::format("{} to {} {}", match.edge().source(), match.edge().target(),
                                Describe(match.edge()))),
               Describe(match.point()), FormatNumber(match.distance()));
  }
}

// `node` is the one that the reply names, if there is such a one.
void PrintSteering(const v1::SteerResponse& reply, const v1::Node& node) {
  if (reply.outcomes(0) != v1::OUTCOME_FOUND)
    return fmt::print("{}\n", Lower(v1::Outcome_Name(reply.outcomes(0)).substr(8)));
  v1::Edge link;
  if (!reply.links().empty()) {
    link.set_name(reply.links(0).name());
    *link.mutable_tags() = reply.links(0).tags();
  }
  const Position point{reply.points(0), reply.points(1), reply.points(2)};
  const bool is_node = node.has_position() && FromMessage(node.position()) == point;
  fmt::print("{} to {}({}, {}, {}){}{}.\n",
             !reply.links().empty() && reply.links(0).leap() ? "Leap" : "Walk",
             is_node ? fmt::format("{} at ", node.id()) : "", FormatNumber(point.x),
             FormatNumber(point.y), FormatNumber(point.z), Describe(link).empty() ? "" : " by ",
             Describe(link));
}

void PrintField(const v1::FlowFieldResponse& field) {
  std::vector<std::vector<std::string>> rows = {{"ID", "NEXT", "COST"}};
  for (int i = 0; i < field.node_ids_size(); ++i) {
    rows.push_back({std::to_string(field.node_ids(i)), std::to_string(field.next_ids(i)),
                    FormatNumber(field.costs(i))});
  }
  PrintTable(rows);
}

void PrintNearest(const v1::NearestGoalResponse& reply) {
  for (const auto& match : reply.matches())
    fmt::print("{}, at cost {}, by way of {}\n", Describe(match.node()), FormatNumber(match.cost()),
               match.next_id());
}

void PrintReachable(const v1::ReachableResponse& reply) {
  std::vector<std::vector<std::string>> rows = {{"ID", "COST"}};
  for (int i = 0; i < reply.node_ids_size(); ++i)
    rows.push_back({std::to_string(reply.node_ids(i)), FormatNumber(reply.costs(i))});
  PrintTable(rows);
  if (reply.truncated()) fmt::print(stderr, "More nodes are in range; these are the cheapest.\n");
}

void PrintMatrix(const ClientOptions& options, const v1::CostMatrixResponse& reply) {
  std::vector<std::vector<std::string>> rows = {{"FROM \\ TO"}};
  for (const std::string& goal : options.goals) rows[0].push_back(Printable(goal));
  for (int cell = 0; const std::string& start : options.starts) {
    rows.push_back({Printable(start)});
    while (rows.back().size() < rows[0].size())
      rows.back().push_back(FormatNumber(reply.costs(cell++)));
  }
  PrintTable(rows);
}

absl::Status CheckKnown(const google::protobuf::RepeatedField<int32_t>& unknown,
                        const std::vector<std::string>& places) {
  return unknown.empty() ? absl::OkStatus()
                         : Error(absl::StatusCode::kNotFound, "{} is not on the map",
                                 Quote(places[unknown[0]]));
}

void PrintNode(const v1::GetNodeResponse& reply) {
  const v1::Node& node = reply.node();
  fmt::print("{}\n", Describe(node));
  if (!node.aliases().empty())
    fmt::print("Also: {}\n", Printable(fmt::format("{}", fmt::join(node.aliases(), ", "))));
  if (!node.tags().empty())
    fmt::print("Tags: {}\n", Printable(fmt::format("{}", fmt::join(node.tags(), ", "))));
  if (node.move_mod() > 0) fmt::print("move_mod: {}\n", node.move_mod());
  if (reply.closed()) fmt::print("Closed.\n");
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
  auto request = RequestFor<v1::FullPathRequest>(options);
  request.set_include_positions(true);
  request.set_include_names(true);
  request.set_include_edges(true);
  request.set_allow_partial(options.partial);
  request.set_drop_collinear(options.drop_collinear);
  request.set_smooth(options.smooth);
  SP_ASSIGN_OR_RETURN(const auto reply, Connection(options).Call(&PathStub::FullPath, request));
  return PrintRoute(options, reply, PrintPath);
}

absl::Status RunHop(const ClientOptions& options) {
  SP_ASSIGN_OR_RETURN(
      const auto reply,
      Connection(options).Call(&PathStub::NextHop, RequestFor<v1::NextHopRequest>(options)));
  return PrintRoute(options, reply, PrintHop);
}

absl::Status RunClosest(const ClientOptions& options) {
  if (options.to_edge)
    return AskAndPrint(options, &PathStub::ClosestEdge, RequestFor<v1::ClosestEdgeRequest>(options),
                       PrintEdgeMatches);
  return AskAndPrint(options, &PathStub::ClosestNode, RequestFor<v1::ClosestNodeRequest>(options),
                     PrintMatches);
}

absl::Status RunNode(const ClientOptions& options) {
  auto request = RequestFor<v1::GetNodeRequest>(options);
  *request.mutable_node() = ParsePlace(options.start);
  return AskAndPrint(options, &PathStub::GetNode, request, PrintNode);
}

absl::Status RunSteer(const ClientOptions& options) {
  const Connection connection(options);
  auto request = RequestFor<v1::SteerRequest>(options);
  AddPoint(options.position, *request.mutable_positions());
  request.set_arrive_radius(options.arrive_radius);
  auto lookup = RequestFor<v1::GetNodeRequest>(options);
  *lookup.mutable_node() = ParsePlace(options.goal);
  bool to_closed_alias = false;
  if (lookup.node().has_position()) {
    AddPoint(FromMessage(lookup.node().position()), *request.mutable_goal_positions());
  } else {
    SP_ASSIGN_OR_RETURN(const v1::GetNodeResponse goal,
                        connection.Call(&PathStub::GetNode, lookup));
    request.add_goals(goal.node().id());
    to_closed_alias = goal.closed() && !goal.node().aliases().empty();
  }
  SP_ASSIGN_OR_RETURN(v1::SteerResponse reply, connection.Call(&PathStub::Steer, request));
  // Steer takes only ids, and a closed bin's node is open.
  if (to_closed_alias && reply.outcomes(0) != v1::OUTCOME_UNKNOWN_START) {
    reply.set_outcomes(0, v1::OUTCOME_UNREACHABLE);
    *reply.mutable_points() = request.positions();
    reply.clear_links();
  }
  if (options.json) PrintJson(reply);
  const v1::Outcome outcome = reply.outcomes(0);
  if (outcome == v1::OUTCOME_UNKNOWN_START || outcome == v1::OUTCOME_UNKNOWN_GOAL) {
    return Error(absl::StatusCode::kNotFound,
                 "unknown {}: it is far outside the map, past a distance limit, or out of sight of "
                 "every edge",
                 outcome == v1::OUTCOME_UNKNOWN_START ? "start" : "goal");
  }
  if (options.json) return absl::OkStatus();
  lookup.mutable_node()->set_id(reply.next_ids(0));
  PrintSteering(reply,
                connection.Call(&PathStub::GetNode, lookup).value_or(v1::GetNodeResponse()).node());
  return absl::OkStatus();
}

absl::Status RunFlow(const ClientOptions& options) {
  const Connection connection(options);
  PathStub stub(connection.channel());
  const auto context = connection.TimedContext();
  const auto stream = stub.FlowField(context.get(), RequestFor<v1::FlowFieldRequest>(options));
  v1::FlowFieldResponse field;
  for (v1::FlowFieldResponse chunk; stream->Read(&chunk);) field.MergeFrom(chunk);
  SP_RETURN_IF_ERROR(connection.Explain(stream->Finish()));
  options.json ? PrintJson(field) : PrintField(field);
  return absl::OkStatus();
}

absl::Status RunNearest(const ClientOptions& options) {
  SP_ASSIGN_OR_RETURN(const auto reply,
                      Connection(options).Call(&PathStub::NearestGoal,
                                               RequestFor<v1::NearestGoalRequest>(options)));
  SP_RETURN_IF_ERROR(PrintRoute(options, reply, PrintNearest));
  return CheckKnown(reply.unknown_goals(), options.goals);
}

absl::Status RunReachable(const ClientOptions& options) {
  SP_ASSIGN_OR_RETURN(
      const auto reply,
      Connection(options).Call(&PathStub::Reachable, RequestFor<v1::ReachableRequest>(options)));
  return PrintRoute(options, reply, PrintReachable);
}

absl::Status RunMatrix(const ClientOptions& options) {
  auto request = RequestFor<v1::CostMatrixRequest>(options);
  for (const std::string& start : options.starts) *request.add_starts() = ParsePlace(start);
  SP_ASSIGN_OR_RETURN(const auto reply, Connection(options).Call(&PathStub::CostMatrix, request));
  SP_RETURN_IF_ERROR(CheckKnown(reply.unknown_starts(), options.starts));
  SP_RETURN_IF_ERROR(CheckKnown(reply.unknown_goals(), options.goals));
  options.json ? PrintJson(reply) : PrintMatrix(options, reply);
  return absl::OkStatus();
}

}  // namespace signpost
