#include "core/query/places.h"

#include <algorithm>
#include <string>

#include "core/graph/layout_names.h"
#include "core/query/many_goals.h"
#include "core/surface/ground.h"

namespace signpost {
namespace {

using TargetKind = EditTarget::Kind;

absl::StatusOr<EditTarget> TargetAtPosition(const SpatialIndex& spatial, const Position& given) {
  const Graph& graph = spatial.graph();
  const Grid* grid = graph.source_grid();
  SP_ASSIGN_OR_RETURN(const Position position, CheckedPosition(graph, given));
  if (graph.has_surface()) {
    const double reach = graph.ground()->surface().agent_radius() + spatial.extent().tolerance();
    const std::vector<NearbyNode> nodes = spatial.NearestNodes(
        position, {.max_distance = reach}, [&](NodeIndex node) { return !graph.is_corner(node); });
    if (!nodes.empty()) return EditTarget{TargetKind::kNodeId, graph.id(nodes.front().node)};
    return Invalid("no node is at ({}, {}, {}); to block the ground there, close an area", given.x,
                   given.y, given.z);
  }
  const Location location = Locate(spatial, position);
  if (!location.known()) {
    return Invalid("({}, {}, {}) is {}", given.x, given.y, given.z,
                   grid != nullptr ? "outside the grid" : "not on the map");
  }
  // The neighbour of a wall is not what someone who points at the wall means.
  if (location.cell && !location.is_exact) {
    return Invalid("the cell ({}, {}) is {}", given.x, given.y,
                   grid->CellAround(location.given) ? "a wall" : "outside the grid");
  }
  const NodeIndex node = location.NearerNode(graph);
  if (node == kNoNode) {  // Closing some waypoint elsewhere would leave this cell open.
    const Position nearest = graph.AsGiven(graph.position(
        spatial.NearestNodes(position, {}, [](NodeIndex) { return true; }).front().node));
    return Invalid(
        "({}, {}) is no waypoint, and the nearest is at ({}, {}); to edit this cell, give it "
        "a name or a tag in the map",
        given.x, given.y, nearest.x, nearest.y);
  }
  if (!location.cell) return EditTarget{TargetKind::kNodeId, graph.id(node)};
  const Position middle = graph.AsGiven(grid->PositionOf(*location.cell));
  return EditTarget{.kind = TargetKind::kNodeId, .source = *location.cell, .said = {middle}};
}

}  // namespace

std::string_view BinOf(const Graph& graph, const Place& place) {
  const auto* id = std::get_if<NodeId>(&place);
  if (id != nullptr && *id >= 0 && graph.FindId(*id) == kNoNode)
    return FindBinLike(graph, std::to_string(*id));
  const auto* name = std::get_if<std::string_view>(&place);
  if (name == nullptr) return {};
  if (graph.FindName(*name) == kNoNode) return FindBinLike(graph, *name);
  return IsBin(graph, *name) ? *name : std::string_view();
}

absl::StatusOr<Position> CheckedPosition(const Graph& graph, const Position& given) {
  if (!graph.has_positions()) return Invalid("the map has no positions; name nodes by id or name");
  return graph.FromGiven(given);
}

NodeIndex FindNode(const Costs& costs, const Place& place) {
  const Graph& graph = costs.graph();
  if (const auto* id = std::get_if<NodeId>(&place)) {
    if (const NodeIndex node = graph.FindId(*id); node != kNoNode) return node;
  } else if (const auto* name = std::get_if<std::string_view>(&place)) {
    if (const std::span<const NodeIndex> nodes = graph.names().Find(*name); !nodes.empty())
      return std::ranges::min(nodes, {}, [&](NodeIndex node) { return costs.barred(node); });
  }
  return graph.FindName(BinOf(graph, place));
}

std::span<const NodeIndex> NodesOf(const Graph& graph, const Place& place, const NodeIndex& found) {
  const auto* name = std::get_if<std::string_view>(&place);
  if (found == kNoNode || name == nullptr || !graph.names().any_shared()) return {&found, 1};
  const std::span<const NodeIndex> nodes = graph.names().Find(*name);
  return nodes.empty() ? std::span(&found, 1) : nodes;
}

absl::StatusOr<Location> LocatePlace(const MapView& map, std::string_view field, const Place& place,
                                     NearestLimits limits) {
  if (place == Place()) return Invalid("{}: give an id, a name or a position", field);
  const auto* given = std::get_if<Position>(&place);
  if (given == nullptr) return Location::AtNode(map.graph(), FindNode(map.costs(), place));
  const absl::StatusOr<Position> position = CheckedPosition(map.graph(), *given);
  if (!position.ok()) return At(std::string(field), position.status());
  limits.work = map.work;
  return Locate(map.spatial, *position, {limits});
}

absl::StatusOr<TripEnds> LocateEnds(const MapView& map, const Edits& edits, const Place& start,
                                    const Place& goal, const NearestLimits& limits,
                                    size_t steps_per_lookup) {
  const Graph& graph = map.graph();
  TripEnds ends;
  SP_ASSIGN_OR_RETURN(ends.start, LocatePlace(map, "start", start, limits));
  SP_ASSIGN_OR_RETURN(ends.goal, LocatePlace(map, "goal", goal, limits));
  ends.goal_is_closed_bin = IsClosedBin(graph, edits, goal);
  const std::span<const NodeIndex> starts = NodesOf(graph, start, ends.start.node);
  const std::span<const NodeIndex> goals = NodesOf(graph, goal, ends.goal.node);
  const size_t pairs = starts.size() * goals.size();
  if (pairs == 1 || !Spend(map.work, pairs * steps_per_lookup)) return ends;
  const bool starts_at_position = std::holds_alternative<Position>(start);
  if (!starts_at_position && !std::holds_alternative<Position>(goal) && !graph.has_surface()) {
    const Ends cheapest = CheapestEnds(map.index, starts, goals, map.work);
    return TripEnds{Location::AtNode(graph, cheapest.start), Location::AtNode(graph, cheapest.goal),
                    ends.goal_is_closed_bin};
  }
  TripEnds best = ends;
  double least = kNoRoute;
  for (const NodeIndex from : starts) {
    if (starts.size() > 1) ends.start = Location::AtNode(graph, from);
    for (const NodeIndex to : goals) {
      if (goals.size() > 1) ends.goal = Location::AtNode(graph, to);
      const double cost = FindTripHop(map, ends.start, ends.goal).remaining_cost;
      if (cost < least) best = ends;
      least = std::min(least, cost);
    }
  }
  return best;
}

Trip FindTrip(const MapView& map, const TripEnds& ends, bool any_angle) {
  if (ends.goal_is_closed_bin && ends.start.known()) return {Outcome::kUnreachable};
  return FindTrip(map, ends.start, ends.goal, any_angle);
}

TripHop FindTripHop(const MapView& map, const TripEnds& ends) {
  const Location& start = ends.start;
  if (ends.goal_is_closed_bin && start.known())
    return {Outcome::kUnreachable, start.node, start.point, NodeOf(map.index, start)};
  return FindTripHop(map, start, ends.goal);
}

absl::StatusOr<EditTarget> NodeTarget(const SpatialIndex& spatial, const Place& place) {
  if (const std::string_view bin = BinOf(spatial.graph(), place); !bin.empty())
    return EditTarget{.kind = TargetKind::kNodeName, .text = std::string(bin)};
  if (const auto* id = std::get_if<NodeId>(&place)) return EditTarget{TargetKind::kNodeId, *id};
  if (const auto* name = std::get_if<std::string_view>(&place))
    return EditTarget{.kind = TargetKind::kNodeName, .text = std::string(*name)};
  if (const auto* given = std::get_if<Position>(&place)) return TargetAtPosition(spatial, *given);
  return Invalid("node: give an id, a name or a position");
}

EditTarget TargetOfClosure(const Graph& graph, EditTarget target) {
  if (target.kind == TargetKind::kNodeName && IsBin(graph, target.text))
    target.kind = TargetKind::kBin;
  return target;
}

}  // namespace signpost
