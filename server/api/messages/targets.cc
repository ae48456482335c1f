#include "server/api/messages/targets.h"

#include "core/base/text.h"
#include "core/graph/layout_names.h"
#include "core/query/location.h"
#include "server/api/messages/messages.h"

namespace signpost {
namespace {

using Kind = EditTarget::Kind;

// Fills in one end of `target`.
absl::Status SetEnd(const Graph& graph, std::string_view field, bool has_id, NodeId given_id,
                    const std::string& name, NodeId& id, EditTarget::Said& said) {
  SP_ASSIGN_OR_RETURN(const EdgeEnd end, EndOf(field, has_id, given_id, name));
  id = given_id;
  if (std::holds_alternative<NodeId>(end)) return absl::OkStatus();
  const std::string meant(graph.FindName(name) != kNoNode ? name : FindBinLike(graph, name));
  const NodeIndex node = graph.FindName(meant);
  if (node == kNoNode) return Invalid("no node is named {}{}", Quote(name), graph.NameHint(name));
  if (graph.names().Find(meant).size() > 1)
    return Invalid("{} is an alias of several nodes", Quote(name));
  id = graph.id(node);
  said = meant;
  return absl::OkStatus();
}

absl::StatusOr<EditTarget> CellTarget(const Graph& graph, const Position& given,
                                      const Location& location) {
  // The neighbour of a wall is not what someone who points at the wall means.
  if (!location.is_exact) {
    const bool inside = graph.source_grid()->CellAround(location.given).has_value();
    return Invalid("the cell ({}, {}) is {}", given.x, given.y,
                   inside ? "a wall" : "outside the grid");
  }
  const Position middle = graph.AsGiven(graph.source_grid()->PositionOf(*location.cell));
  return EditTarget{.kind = Kind::kNodeId, .source = *location.cell, .said = {middle}};
}

template <class Message>
absl::StatusOr<EditTarget> TargetOfMessage(const Graph& graph, const SpatialIndex& spatial,
                                           const Message& message) {
  if (message.has_node()) return TargetOf(graph, spatial, message.node());
  if (message.has_edge_name())
    return EditTarget{.kind = Kind::kEdgeName, .text = message.edge_name()};
  if (message.has_tag()) return EditTarget{.kind = Kind::kTag, .text = message.tag()};
  if (!message.has_edge())
    return Invalid("it names nothing; give a node, an edge, an edge_name or a tag");
  const v1::EdgeRef& edge = message.edge();
  EditTarget target{edge.one_way() ? Kind::kEdgeDirection : Kind::kEdge};
  SP_RETURN_IF_ERROR(SetEnd(graph, "source", edge.has_source(), edge.source(), edge.source_name(),
                            target.source, target.said[0]));
  SP_RETURN_IF_ERROR(SetEnd(graph, "target", edge.has_target(), edge.target(), edge.target_name(),
                            target.target, target.said[1]));
  return target;
}

}  // namespace

void ToMessage(const Edit& edit, v1::Edit& out) {
  const EditTarget& target = edit.target;
  if (target.kind == Kind::kNodeId) out.mutable_node()->set_id(target.source);
  if (target.kind == Kind::kNodeName || target.kind == Kind::kBin)
    out.mutable_node()->set_name(target.text);
  if (target.kind == Kind::kEdgeName) out.set_edge_name(target.text);
  if (target.kind == Kind::kTag) out.set_tag(target.text);
  if (target.kind == Kind::kEdge || target.kind == Kind::kEdgeDirection) {
    out.mutable_edge()->set_source(target.source);
    out.mutable_edge()->set_target(target.target);
    out.mutable_edge()->set_one_way(target.kind == Kind::kEdgeDirection);
  }
  if (edit.closed) out.set_closed(*edit.closed);
  if (edit.cost_factor) out.set_cost_factor(*edit.cost_factor);
}

std::string_view BinOf(const Graph& graph, const v1::Place& place) {
  if (place.has_id() && place.id() >= 0 && graph.FindId(place.id()) == kNoNode)
    return FindBinLike(graph, std::to_string(place.id()));
  if (!place.has_name()) return {};
  if (graph.FindName(place.name()) == kNoNode) return FindBinLike(graph, place.name());
  return IsBin(graph, place.name()) ? place.name() : std::string_view();
}

absl::StatusOr<EditTarget> TargetOf(const Graph& graph, const SpatialIndex& spatial,
                                    const v1::Edit& message) {
  SP_ASSIGN_OR_RETURN(EditTarget target, TargetOfMessage(graph, spatial, message));
  if (message.has_closed() && target.kind == Kind::kNodeName && IsBin(graph, target.text))
    target.kind = Kind::kBin;
  return target.WithCrossings(graph);
}

absl::StatusOr<EditTarget> TargetOf(const Graph& graph, const SpatialIndex& spatial,
                                    const v1::Target& message) {
  return TargetOfMessage(graph, spatial, message);
}

absl::StatusOr<EditTarget> TargetOf(const Graph& graph, const SpatialIndex& spatial,
                                    const v1::Place& place) {
  if (const std::string_view bin = BinOf(graph, place); !bin.empty())
    return EditTarget{.kind = Kind::kNodeName, .text = std::string(bin)};
  if (place.has_id()) return EditTarget{Kind::kNodeId, place.id()};
  if (place.has_name()) return EditTarget{.kind = Kind::kNodeName, .text = place.name()};
  if (!place.has_position()) return Invalid("node: give an id, a name or a position");
  if (!graph.has_positions()) return Invalid("the map has no positions; name nodes by id or name");
  const Position given = FromMessage(place.position());
  SP_ASSIGN_OR_RETURN(const Position position, graph.FromGiven(given));
  const Location location = Locate(spatial, position);
  if (!location.known()) {
    return Invalid("({}, {}, {}) is {}", given.x, given.y, given.z,
                   graph.source_grid() != nullptr ? "outside the grid" : "not on the map");
  }
  const NodeIndex node = location.NearerNode(graph);
  if (location.cell && (node != kNoNode || !location.is_exact))
    return CellTarget(graph, given, location);
  if (node != kNoNode) return EditTarget{Kind::kNodeId, graph.id(node)};
  // Closing some waypoint elsewhere would leave this cell open.
  const Position nearest = graph.AsGiven(graph.position(
      spatial.NearestNodes(position, {}, [](NodeIndex) { return true; }).front().node));
  return Invalid(
      "({}, {}) is no waypoint, and the nearest is at ({}, {}); to edit this cell, give it a name "
      "or a tag in the map",
      given.x, given.y, nearest.x, nearest.y);
}

}  // namespace signpost
