// The commands that ask about routes and places.
#include <fmt/format.h>

#include <cmath>

#include "server/api/messages/messages.h"
#include "server/cli/commands.h"
#include "server/cli/shell/requests.h"

namespace signpost {
namespace {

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
  int node = 0;  // The next one that the line passes.
  for (const v1::Position& point : path.line()) {
    std::string notes;
    for (; node < path.positions_size() && FromMessage(path.positions(node)) == FromMessage(point);
         ++node) {
      if (!path.names(node).empty()) notes += "  " + Printable(path.names(node));
      if (node > 0 && !Describe(path.edges(node - 1)).empty())
        notes += "  by " + Describe(path.edges(node - 1));
    }
    fmt::print("{}{}\n", Describe(point), notes);
  }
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
  PrintColumns(rows);
  fmt::print("{} {} in {} (revision {}).\n", CostHeading(path), FormatNumber(path.cost()),
             Count(rows.size() - 2, "step"), path.revision());
}

void PrintHop(const v1::NextHopResponse& hop) {
  PrintMoves(hop);
  fmt::print("Go to {}. The goal is {} away (revision {}).\n",
             hop.next().has_id() && hop.next().id() >= 0 ? Describe(hop.next())
                                                         : Describe(hop.next().position()),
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

// `node` is the one that the reply names, if there is one.
// The flags with which `steer` avoids walls, and other bodies that stand still.
struct BodyOptions {
  explicit BodyOptions(Flags& flags) {
    CLI::Option* radius_flag =
        flags.Add("--radius", "R", radius, "Print a velocity for a body of this radius");
    flags.Add("--speed", "S", speed, "Its top speed")->capture_default_str()->needs(radius_flag);
    flags.Add("--others", "X,Y", others, "Where other such bodies stand")->needs(radius_flag);
  }

  absl::Status ApplyTo(v1::SteerRequest& request) const {
    if (!radius) return absl::OkStatus();
    if (!(*radius >= 0 && speed >= 0)) return Invalid("--radius and --speed must not be negative");
    request.add_radii(*radius);
    request.add_max_speeds(speed);
    for (const std::string& text : others) {
      const std::optional<Position> place = ParsePosition(text);
      if (!place) return Invalid("--others: {} is no position; write it like 3,4", Quote(text));
      AddPoint(*place, *request.mutable_positions());
      request.add_max_speeds(0);
      if (request.goals().empty()) AddPoint(*place, *request.mutable_goal_positions());
      if (!request.goals().empty()) request.add_goals(request.goals(0));
    }
    return absl::OkStatus();
  }

  std::optional<double> radius;
  double speed = 1;
  std::vector<std::string> others;
};

void PrintSteering(const Position& agent, const v1::SteerResponse& reply, const v1::Node& node) {
  if (reply.outcomes(0) == v1::OUTCOME_PARTIAL) {
    if (PointAt(reply.points(), 0) == agent)
      return fmt::print("The goal is unreachable, and this is as close as it gets.\n");
    fmt::print("The goal is unreachable. This gets closest:\n");
  } else if (reply.outcomes(0) != v1::OUTCOME_FOUND) {
    return fmt::print("{}\n", Describe(reply.outcomes(0)));
  }
  v1::Edge link;
  if (!reply.links().empty()) {
    link.set_name(reply.links(0).name());
    *link.mutable_tags() = reply.links(0).tags();
  }
  const Position point = PointAt(reply.points(), 0);
  const bool is_node = node.has_position() && FromMessage(node.position()) == point;
  fmt::print("{} to {}({}, {}, {}){}{}.\n",
             !reply.links().empty() && reply.links(0).leap() ? "Leap" : "Walk",
             is_node ? fmt::format("{} at ", node.id()) : "", FormatNumber(point.x),
             FormatNumber(point.y), FormatNumber(point.z), Describe(link).empty() ? "" : " by ",
             Describe(link));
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
  PrintColumns(rows);
}

void AddPosition(Flags& flags, Position& position) {
  flags.AddChecked("POSITION", "", "X,Y or X,Y,Z", Into(position, ParsePosition, "3,4 or 3,4,0"))
      ->required();
}

}  // namespace

absl::Status RunPath(Flags& flags) {
  RouteOptions options(flags, "path");
  bool partial = false, drop_collinear = false, smooth = false;
  flags.AddSwitch("--partial", partial, "If the goal is unreachable, get as close as possible");
  flags.AddSwitch("--drop-collinear", drop_collinear,
                  "Leave out nodes where the path runs straight on");
  flags.AddSwitch("--smooth", smooth, "Grids and waypoints: walk at any angle");
  DistanceOptions distances(flags);
  flags.Parse();

  auto request = options.NewRequest<v1::FullPathRequest>();
  distances.ApplyTo(request);
  request.set_include_positions(true);
  request.set_include_names(true);
  request.set_include_edges(true);
  request.set_allow_partial(partial);
  request.set_drop_collinear(drop_collinear);
  request.set_smooth(smooth);
  return PrintRoute(options, options.connection.Call(&PathStub::FullPath, request), PrintPath);
}

absl::Status RunHop(Flags& flags) {
  RouteOptions options(flags, "hop");
  DistanceOptions distances(flags);
  flags.Parse();

  auto request = options.NewRequest<v1::NextHopRequest>();
  distances.ApplyTo(request);
  return PrintRoute(options, options.connection.Call(&PathStub::NextHop, request), PrintHop);
}

absl::Status RunClosest(Flags& flags) {
  QueryOptions options(flags);
  Position position;
  int count = 1;
  std::string must_reach;
  bool to_edge = false, include_closed = false;
  AddPosition(flags, position);
  flags.Add("--count", "N", count, "How many nodes")
      ->check(Between(1, 1000))
      ->capture_default_str();
  DistanceOptions distances(flags);
  flags.Add("--must-reach", "PLACE", must_reach, "Only those with a route to this place");
  flags.AddSwitch("--edge", to_edge, "Find edges instead of nodes");
  flags.AddSwitch("--include-closed", include_closed, "Count closed nodes too");
  flags.SetFooter("Example: signpost closest demo-level 100,50,0 --count 3");
  flags.Parse();

  const auto ask = [&](auto method, auto request, auto print) {
    distances.ApplyTo(request);
    ToMessage(position, *request.mutable_position());
    request.set_count(count);
    request.set_include_closed(include_closed);
    if (!must_reach.empty()) *request.mutable_must_reach() = ParsePlace(must_reach);
    return options.Print(options.connection.Call(method, request), print);
  };
  if (to_edge)
    return ask(&PathStub::ClosestEdge, options.NewRequest<v1::ClosestEdgeRequest>(),
               PrintEdgeMatches);
  return ask(&PathStub::ClosestNode, options.NewRequest<v1::ClosestNodeRequest>(), PrintMatches);
}

absl::Status RunNode(Flags& flags) {
  QueryOptions options(flags);
  std::string place;
  flags.Add("PLACE", "", place, "A place")->required();
  ExplainPlaces(flags, "node demo-level armory");
  flags.Parse();

  auto request = options.NewRequest<v1::GetNodeRequest>();
  *request.mutable_node() = ParsePlace(place);
  return options.Print(options.connection.Call(&PathStub::GetNode, request), PrintNode);
}

absl::Status RunSteer(Flags& flags) {
  QueryOptions options(flags);
  Position position;
  std::string goal_text;
  double arrive_radius = 0;
  bool smooth = false, partial = false;
  AddPosition(flags, position);
  flags.Add("GOAL", "", goal_text, "A place")->required();
  flags.Add("--arrive-radius", "D", arrive_radius, "This close to a node is at it");
  flags.AddSwitch("--smooth", smooth, "Grids: head for the furthest point in a straight walk");
  flags.AddSwitch("--partial", partial, "If the goal is unreachable, get as close as possible");
  DistanceOptions distances(flags);
  BodyOptions body(flags);
  ExplainPlaces(flags, "steer demo-level 20,0 flag");
  flags.Parse();

  auto request = options.NewRequest<v1::SteerRequest>();
  AddPoint(position, *request.mutable_positions());
  request.set_arrive_radius(arrive_radius);
  request.set_smooth(smooth);
  request.set_allow_partial(partial);
  distances.ApplyTo(request);
  auto lookup = options.NewRequest<v1::GetNodeRequest>();
  *lookup.mutable_node() = ParsePlace(goal_text);
  bool to_closed_alias = false;
  if (lookup.node().has_position()) {
    AddPoint(FromMessage(lookup.node().position()), *request.mutable_goal_positions());
  } else {
    SP_ASSIGN_OR_RETURN(const v1::GetNodeResponse goal,
                        options.connection.Call(&PathStub::GetNode, lookup));
    request.add_goals(goal.node().id());
    to_closed_alias = goal.closed() && !goal.node().aliases().empty();
  }
  SP_RETURN_IF_ERROR(body.ApplyTo(request));
  SP_ASSIGN_OR_RETURN(v1::SteerResponse reply, options.connection.Call(&PathStub::Steer, request));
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
  PrintSteering(
      position, reply,
      options.connection.Call(&PathStub::GetNode, lookup).value_or(v1::GetNodeResponse()).node());
  if (!reply.velocities().empty())
    fmt::print("Velocity {}.\n", Describe(PointAt(reply.velocities(), 0)));
  return absl::OkStatus();
}

}  // namespace signpost
