#include "server/rpc/targets.h"

#include "core/base/text.h"
#include "core/graph/geometry.h"
#include "server/rpc/messages.h"

namespace signpost {
namespace {

using Kind = EditTarget::Kind;

absl::StatusOr<NodeId> IdOfEnd(const Graph& graph, std::string_view field, bool has_id, NodeId id,
                               const std::string& name) {
  SP_ASSIGN_OR_RETURN(const EdgeEnd end, EndOf(field, has_id, id, name));
  if (std::holds_alternative<NodeId>(end)) return id;
  const NodeIndex node = graph.FindName(name);
  if (node == kNoNode) return Invalid("no node is named {}{}", Quote(name), graph.NameHint(name));
  if (graph.names().Find(name).size() > 1)
    return Invalid("{} is an alias of several nodes", Quote(name));
  return graph.id(node);
}

absl::StatusOr<EditTarget> NodeTarget(const Graph& graph, const SpatialIndex& spatial,
                                      const v1::Place& place) {
  if (place.has_id()) return EditTarget{Kind::kNodeId, place.id()};
  if (place.has_name()) return EditTarget{.kind = Kind::kNodeName, .text = place.name()};
  if (!place.has_position()) return Invalid("node: give an id, a name or a position");
  SP_ASSIGN_OR_RETURN(const Position position, graph.FromGiven(FromMessage(place.position())));
  const auto nearest = spatial.NearestNodes(position, {}, [](NodeIndex) { return true; });
  // On a grid, the neighbour of a wall is not what someone who points at the wall means.
  if (!nearest.empty() && graph.is_cell(nearest.front().node)) {
    const Position offset = position - graph.position(nearest.front().node);
    if (std::max(std::abs(offset.x), std::abs(offset.y)) > 0.5) {
      const bool inside =
          graph.grid()->CellAt({std::round(position.x), std::round(position.y)}).has_value();
      return Invalid("the cell ({}, {}) is {}", position.x, position.y,
                     inside ? "a wall" : "outside the grid");
    }
  }
  if (nearest.empty()) return Invalid("the map has no positions; name nodes by id or name");
  return EditTarget{Kind::kNodeId, graph.id(nearest.front().node)};
}

template <class Message>
absl::StatusOr<EditTarget> TargetOfMessage(const Graph& graph, const SpatialIndex& spatial,
                                           const Message& message) {
  if (message.has_node()) return NodeTarget(graph, spatial, message.node());
  if (message.has_edge_name())
    return EditTarget{.kind = Kind::kEdgeName, .text = message.edge_name()};
  if (message.has_tag()) return EditTarget{.kind = Kind::kTag, .text = message.tag()};
  if (!message.has_edge())
    return Invalid("it names nothing; give a node, an edge, an edge_name or a tag");
  const v1::EdgeRef& edge = message.edge();
  EditTarget target{edge.one_way() ? Kind::kEdgeDirection : Kind::kEdge};
  SP_ASSIGN_OR_RETURN(target.source, IdOfEnd(graph, "source", edge.has_source(), edge.source(),
                                             edge.source_name()));
  SP_ASSIGN_OR_RETURN(target.target, IdOfEnd(graph, "target", edge.has_target(), edge.target(),
                                             edge.target_name()));
  return target;
}

}  // namespace

absl::StatusOr<EditTarget> TargetOf(const Graph& graph, const SpatialIndex& spatial,
                                    const v1::Edit& message) {
  return TargetOfMessage(graph, spatial, message);
}

absl::StatusOr<EditTarget> TargetOf(const Graph& graph, const SpatialIndex& spatial,
                                    const v1::Target& message) {
  return TargetOfMessage(graph, spatial, message);
}

absl::StatusOr<EditTarget> TargetOf(const Graph& graph, const SpatialIndex& spatial,
                                    const v1::Place& message) {
  return NodeTarget(graph, spatial, message);
}

}  // namespace signpost
