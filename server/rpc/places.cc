#include "server/rpc/places.h"

#include "core/base/text.h"
#include "core/graph/validation.h"
#include "server/rpc/messages.h"

namespace signpost {

absl::StatusOr<Position> CheckedPosition(const Snapshot& snapshot, const v1::Position& message) {
  if (!snapshot.graph().has_positions())
    return Invalid("the map has no positions; name nodes by id or name");
  const Position position = FromMessage(message);
  SP_RETURN_IF_ERROR(CheckPosition(position));
  return position;
}

absl::StatusOr<NodeIndex> Resolve(const Snapshot& snapshot, const v1::Place& place) {
  if (place.has_id()) return snapshot.graph().FindId(place.id());
  if (place.has_name()) return snapshot.graph().FindName(place.name());
  if (!place.has_position()) return Invalid("give an id, a name or a position");
  SP_ASSIGN_OR_RETURN(const Position position, CheckedPosition(snapshot, place.position()));
  const std::vector<NearbyNode> nearest = snapshot.source->spatial.Nearest(position, {});
  return nearest.empty() ? kNoNode : nearest.front().node;
}

std::string WhyUnknown(const Graph& graph, const v1::Place& place) {
  if (place.has_name())
    return fmt::format("no node is named {}{}", Quote(place.name()), graph.NameHint(place.name()));
  if (place.has_position()) return "every node with a position is closed";
  if (const std::optional<Grid>& grid = graph.grid(); grid && grid->HasCell(place.id())) {
    const Position cell = grid->PositionOf(place.id());
    return fmt::format("id {} is the cell ({}, {}), which is a wall", place.id(), cell.x, cell.y);
  }
  if (graph.FindName(std::to_string(place.id())) != kNoNode) {
    return fmt::format("no node has id {0}; did you mean the name \"{0}\"?", place.id());
  }
  return fmt::format("no node has id {}", place.id());
}

}  // namespace signpost
