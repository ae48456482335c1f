#include "server/api/queries/query.h"

#include "core/base/text.h"
#include "server/api/messages/messages.h"

namespace signpost {
namespace {

// Looking for a similar name takes about this much work.
constexpr size_t kStepsPerHint = 20'000;

std::string WhyOffTheMap(const Query& query, const Position& position) {
  const Extent& extent = query.spatial.extent();
  const double unit = query.graph().unit();
  if (extent.IsFarOutside(position)) {
    return fmt::format(
        "the position is {:.4g} outside the map, which is only {:.4g} across; check its "
        "coordinates and their order, or allow that with max_distance",
        extent.DistanceOutside(position) * unit, extent.diagonal() * unit);
  }
  const Location nearest = Locate(query.spatial, position, {{.work = query.work}});
  if (!nearest.known()) return "walls hide every node and edge from the position";
  if (nearest.cell && query.graph().open_floor() && NodeOf(query.index, nearest) == kNoNode)
    return "no waypoint can be reached from the position";
  return fmt::format(
      "the position is {:.4g} from the map, which max_distance or max_vertical_distance rules out",
      nearest.distance * unit);
}

}  // namespace

absl::StatusOr<Position> Query::CheckedPosition(const v1::Position& message) const {
  return signpost::CheckedPosition(graph(), FromMessage(message));
}

absl::StatusOr<Location> Query::Locate(std::string_view field, const v1::Place& place) const {
  return LocatePlace(view(), field, FromMessage(place));
}

absl::StatusOr<TripEnds> Query::LocateEnds(const v1::Place& start, const v1::Place& goal,
                                           const NearestLimits& limits) const {
  return signpost::LocateEnds(view(), edits, FromMessage(start), FromMessage(goal), limits,
                              StepsPerLookup(index));
}

bool Query::IsClosedBin(const v1::Place& place) const {
  return signpost::IsClosedBin(graph(), edits, FromMessage(place));
}

absl::StatusOr<NodeIndex> Query::Resolve(std::string_view field, const v1::Place& place) const {
  if (place.has_id() || place.has_name()) return FindNode(*index.costs, FromMessage(place));
  SP_ASSIGN_OR_RETURN(const Location location, Locate(field, place));
  if (!location.spot) return NodeOf(index, location);
  const std::vector<NearbyNode> nearest =
      spatial.NearestNodes(location.point, {.work = work}, [](NodeIndex) { return true; });
  return nearest.empty() ? kNoNode : nearest.front().node;
}

absl::StatusOr<std::vector<NodeIndex>> Query::Resolve(std::string_view field,
                                                      const Places& places) const {
  SP_RETURN_IF_ERROR(CheckItemCount(field, places.size()));
  std::vector<NodeIndex> nodes(places.size());
  for (int i = 0; i < places.size(); ++i) {
    const absl::StatusOr<NodeIndex> node = Resolve(field, places[i]);
    if (!node.ok()) return Resolve(fmt::format("{}[{}]", field, i), places[i]).status();
    nodes[i] = *node;
  }
  return nodes;
}

absl::StatusOr<NodeIndex> Query::ResolveKnown(std::string_view field,
                                              const v1::Place& place) const {
  SP_ASSIGN_OR_RETURN(const NodeIndex node, Resolve(field, place));
  if (node == kNoNode) return absl::NotFoundError(WhyUnknown(field, place));
  return node;
}

std::span<const NodeIndex> Query::Choices(const v1::Place& place, const NodeIndex& resolved) const {
  return NodesOf(graph(), FromMessage(place), resolved);
}

Outcome Query::OutcomeAtOneNode(const v1::Place& start, const v1::Place& goal) const {
  if (!start.has_position() && !goal.has_position()) return Outcome::kArrived;
  const absl::StatusOr<TripEnds> ends = LocateEnds(start, goal);
  return ends.ok() && IsAtGoal(spatial, ends->start, ends->goal) ? Outcome::kArrived
                                                                 : Outcome::kFound;
}

std::string Query::WhyUnknown(std::string_view field, const v1::Place& place) const {
  if (place.has_name())
    return fmt::format("{}: no node is named {}{}", field, Quote(place.name()),
                       Spend(work, kStepsPerHint) ? graph().NameHint(place.name()) : "");
  if (place.has_position())
    return fmt::format("{}: {}", field, WhyOffTheMap(*this, *CheckedPosition(place.position())));
  if (const std::optional<Grid>& grid = graph().grid(); grid && grid->HasCell(place.id())) {
    const Position cell = grid->PositionOf(place.id());
    return fmt::format("{}: id {} is the cell ({}, {}), which is a wall", field, place.id(), cell.x,
                       cell.y);
  }
  const bool is_a_name = graph().FindName(std::to_string(place.id())) != kNoNode;
  return fmt::format("{}: no node has id {}{}", field, place.id(),
                     is_a_name ? fmt::format("; did you mean the name \"{}\"?", place.id()) : "");
}

v1::Outcome Query::Tally(Outcome outcome) const {
  static constexpr std::array<v1::Outcome, kOutcomeCount> kOutcomes = {
      v1::OUTCOME_FOUND,           v1::OUTCOME_ARRIVED,      v1::OUTCOME_UNREACHABLE,
      v1::OUTCOME_UNKNOWN_START,   v1::OUTCOME_UNKNOWN_GOAL, v1::OUTCOME_PARTIAL,
      v1::OUTCOME_BUDGET_EXCEEDED, v1::OUTCOME_OVERLAPPING};
  ++record.outcomes[Raw(outcome)];
  return kOutcomes[Raw(outcome)];
}

absl::Status Query::CheckHasNodesEverywhere(std::string_view call) const {
  if (!graph().has_surface()) return absl::OkStatus();
  return Invalid(
      "{} goes from node to node, and a surface has nodes only at its corners; use FullPath, "
      "Steer, "
      "NearestGoal or CostMatrix, or serve a grid",
      call);
}

absl::Status Query::CheckItemCount(std::string_view field, size_t count) const {
  if (count <= max_items) return absl::OkStatus();
  return OverLimit("{} has {}; the limit is {} (--max-batch-items)", field, Count(count, "item"),
                   Count(max_items, "item"));
}

absl::Status CheckNotNegative(std::string_view field, double value) {
  return value >= 0 ? absl::OkStatus()
                    : Invalid("{} is {}; it must be a number that is not negative", field, value);
}

absl::StatusOr<size_t> MatchCount(int count) {
  SP_RETURN_IF_ERROR(CheckNotNegative("count", count));
  if (count > kMaxMatches) return OverLimit("count is {}; the limit is {}", count, kMaxMatches);
  return std::max(count, 1);
}

}  // namespace signpost
