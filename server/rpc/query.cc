#include "server/rpc/query.h"

#include "core/base/text.h"
#include "core/query/any_angle.h"
#include "server/rpc/messages.h"

namespace signpost {

absl::StatusOr<Position> Query::CheckedPosition(const v1::Position& message) const {
  if (!graph().has_positions())
    return Invalid("the map has no positions; name nodes by id or name");
  return graph().FromGiven(FromMessage(message));
}

NodeIndex Query::Snap(const Position& position) const {
  if (const auto waypoint = graph().open_floor() ? NearestWaypoint(index, position) : std::nullopt)
    return *waypoint;
  const std::vector<NearbyNode> nearest = SnapToNodes(index, spatial, position);
  return nearest.empty() ? kNoNode : nearest.front().node;
}

absl::StatusOr<NodeIndex> Query::Resolve(std::string_view field, const v1::Place& place) const {
  if (place.has_id()) return graph().FindId(place.id());
  if (place.has_name()) {
    const std::span<const NodeIndex> nodes = graph().names().Find(place.name());
    if (nodes.empty()) return kNoNode;
    return std::ranges::min(nodes, {},
                            [this](NodeIndex node) { return index.costs->barred(node); });
  }
  if (!place.has_position()) return Invalid("{}: give an id, a name or a position", field);
  const absl::StatusOr<Position> position = CheckedPosition(place.position());
  if (!position.ok()) return At(std::string(field), position.status());
  return Snap(*position);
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
  return graph().names().Find(place.name());
}

absl::StatusOr<Ends> Query::ResolveEnds(const v1::Place& start, const v1::Place& goal) const {
  Ends ends{};
  SP_ASSIGN_OR_RETURN(ends.start, Resolve("start", start));
  SP_ASSIGN_OR_RETURN(ends.goal, Resolve("goal", goal));
  const std::span<const NodeIndex> starts = Choices(start, ends.start);
  const std::span<const NodeIndex> goals = Choices(goal, ends.goal);
  return starts.size() * goals.size() == 1 ? ends : CheapestEnds(index, starts, goals);
}

std::string Query::WhyUnknown(std::string_view field, const v1::Place& place) const {
  if (place.has_name())
    return fmt::format("{}: no node is named {}{}", field, Quote(place.name()),
                       graph().NameHint(place.name()));
  if (place.has_position()) return fmt::format("{}: every node with a position is closed", field);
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
  if (count <= most_items) return absl::OkStatus();
  return OverLimit("{} has {}; the limit is {} (--max-batch-items)", field, Count(count, "item"),
                   Count(most_items, "item"));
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
