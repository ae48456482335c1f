#include "server/api/queries/query.h"

#include "core/base/text.h"
#include "server/api/messages/messages.h"
#include "server/api/messages/targets.h"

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
  if (!graph().has_positions())
    return Invalid("the map has no positions; name nodes by id or name");
  return graph().FromGiven(FromMessage(message));
}

absl::StatusOr<Location> Query::Locate(std::string_view field, const v1::Place& place,
                                       NearestLimits limits) const {
  if (!place.has_position()) {
    SP_ASSIGN_OR_RETURN(const NodeIndex node, Resolve(field, place));
    return Location::AtNode(graph(), node);
  }
  const absl::StatusOr<Position> position = CheckedPosition(place.position());
  if (!position.ok()) return At(std::string(field), position.status());
  limits.work = work;
  return signpost::Locate(spatial, *position, {limits});
}

absl::StatusOr<Query::Locations> Query::LocateEnds(const v1::Place& start, const v1::Place& goal,
                                                   const NearestLimits& limits) const {
  Locations ends;
  SP_ASSIGN_OR_RETURN(ends.start, Locate("start", start, limits));
  SP_ASSIGN_OR_RETURN(ends.goal, Locate("goal", goal, limits));
  ends.goal_is_closed_bin = IsClosedBin(goal);
  const std::span<const NodeIndex> starts = Choices(start, ends.start.node);
  const std::span<const NodeIndex> goals = Choices(goal, ends.goal.node);
  if (starts.size() * goals.size() == 1 || !SpendOnLookups(starts.size() * goals.size()))
    return ends;
  if (!start.has_position() && !goal.has_position()) {
    const Ends cheapest = CheapestEnds(index, starts, goals, work);
    return Locations{Location::AtNode(graph(), cheapest.start),
                     Location::AtNode(graph(), cheapest.goal), ends.goal_is_closed_bin};
  }
  // One end is a position, and the other the alias.
  Locations best = ends;
  double least = kNoRoute;
  Location& alias_end = start.has_position() ? ends.goal : ends.start;
  for (const NodeIndex node : start.has_position() ? goals : starts) {
    alias_end = Location::AtNode(graph(), node);
    const double cost = FindTripHop(view(), ends.start, ends.goal).remaining_cost;
    if (cost < least) std::tie(best, least) = std::pair(ends, cost);
  }
  return best;
}

Trip Query::TripBetween(const Locations& ends, bool any_angle) const {
  if (ends.goal_is_closed_bin && ends.start.known()) return {Outcome::kUnreachable};
  return FindTrip(view(), ends.start, ends.goal, any_angle);
}

TripHop Query::HopBetween(const Locations& ends) const {
  if (ends.goal_is_closed_bin && ends.start.known())
    return {Outcome::kUnreachable, ends.start.node, ends.start.point, NodeOf(index, ends.start)};
  return FindTripHop(view(), ends.start, ends.goal);
}

bool Query::IsClosedBin(const v1::Place& place) const {
  return edits.closes_bins() && edits.closes_bin(BinOf(graph(), place));
}

absl::StatusOr<NodeIndex> Query::Resolve(std::string_view field, const v1::Place& place) const {
  if (place.has_id()) {
    const NodeIndex node = graph().FindId(place.id());
    return node != kNoNode ? node : graph().FindName(BinOf(graph(), place));
  }
  if (place.has_name()) {
    const std::span<const NodeIndex> nodes = graph().names().Find(place.name());
    if (nodes.empty()) return graph().FindName(BinOf(graph(), place));
    return std::ranges::min(nodes, {},
                            [this](NodeIndex node) { return index.costs->barred(node); });
  }
  if (!place.has_position()) return Invalid("{}: give an id, a name or a position", field);
  SP_ASSIGN_OR_RETURN(const Location location, Locate(field, place));
  return NodeOf(index, location);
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
  if (resolved == kNoNode || !place.has_name() || !graph().names().any_shared())
    return {&resolved, 1};
  const std::span<const NodeIndex> nodes = graph().names().Find(place.name());
  return nodes.empty() ? std::span(&resolved, 1) : nodes;
}

Outcome Query::OutcomeAtOneNode(const v1::Place& start, const v1::Place& goal) const {
  if (!start.has_position() && !goal.has_position()) return Outcome::kArrived;
  const absl::StatusOr<Locations> ends = LocateEnds(start, goal);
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
      v1::OUTCOME_FOUND,          v1::OUTCOME_ARRIVED,      v1::OUTCOME_UNREACHABLE,
      v1::OUTCOME_UNKNOWN_START,  v1::OUTCOME_UNKNOWN_GOAL, v1::OUTCOME_PARTIAL,
      v1::OUTCOME_BUDGET_EXCEEDED};
  ++record.outcomes[Raw(outcome)];
  return kOutcomes[Raw(outcome)];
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
