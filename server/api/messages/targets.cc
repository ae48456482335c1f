#include "server/api/messages/targets.h"

#include "core/base/text.h"
#include "core/graph/layout_names.h"
#include "core/query/places.h"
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

template <class Message>
absl::StatusOr<EditTarget> TargetOfMessage(const Graph& graph, const SpatialIndex& spatial,
                                           const Message& message) {
  if (message.has_node()) return NodeTarget(spatial, FromMessage(message.node()));
  if (message.has_edge_name())
    return EditTarget{.kind = Kind::kEdgeName, .text = message.edge_name()};
  if (message.has_tag()) return EditTarget{.kind = Kind::kTag, .text = message.tag()};
  if (!message.has_edge())
    return Invalid("it names nothing; give a node, an edge, an edge_name or a tag{}",
                   std::is_same_v<Message, v1::Edit> ? ", or an area" : "");
  const v1::EdgeRef& edge = message.edge();
  EditTarget target{edge.one_way() ? Kind::kEdgeDirection : Kind::kEdge};
  SP_RETURN_IF_ERROR(SetEnd(graph, "source", edge.has_source(), edge.source(), edge.source_name(),
                            target.source, target.said[0]));
  SP_RETURN_IF_ERROR(SetEnd(graph, "target", edge.has_target(), edge.target(), edge.target_name(),
                            target.target, target.said[1]));
  return target;
}

EditTarget AreaTarget(const v1::Area& area) {
  EditTarget target{.kind = Kind::kArea, .text = area.name()};
  if (area.shape_case() == v1::Area::SHAPE_NOT_SET) return target;
  AreaShape shape{AreaShape::Kind::kPolygon, {}};
  for (const v1::Position& point : area.polygon().points())
    shape.points.push_back(FromMessage(point));
  if (area.has_box()) {
    shape.kind = AreaShape::Kind::kBox;
    if (area.box().has_min()) shape.points.push_back(FromMessage(area.box().min()));
    if (area.box().has_max()) shape.points.push_back(FromMessage(area.box().max()));
  }
  if (area.has_circle()) {
    shape = {AreaShape::Kind::kCircle, {}, area.circle().radius()};
    if (area.circle().has_center()) shape.points.push_back(FromMessage(area.circle().center()));
  }
  if (area.has_max_vertical_distance()) shape.max_vertical_distance = area.max_vertical_distance();
  target.said[0] = std::move(shape);
  return target;
}

void ToAreaMessage(const EditTarget& target, v1::Area& out) {
  out.set_name(target.text);
  const auto& shape = std::get<AreaShape>(target.said[0]);
  if (shape.max_vertical_distance) out.set_max_vertical_distance(*shape.max_vertical_distance);
  if (shape.kind == AreaShape::Kind::kBox) {
    ToMessage(shape.points[0], *out.mutable_box()->mutable_min());
    ToMessage(shape.points[1], *out.mutable_box()->mutable_max());
  } else if (shape.kind == AreaShape::Kind::kCircle) {
    ToMessage(shape.points[0], *out.mutable_circle()->mutable_center());
    out.mutable_circle()->set_radius(shape.radius);
  } else {
    for (const Position& point : shape.points)
      ToMessage(point, *out.mutable_polygon()->add_points());
  }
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
  if (target.kind == Kind::kArea) ToAreaMessage(target, *out.mutable_area());
  if (edit.expires_at_ms > 0) ToMessage(edit.expires_at_ms, *out.mutable_expire_time());
  if (edit.closed) out.set_closed(*edit.closed);
  if (edit.cost_factor) out.set_cost_factor(*edit.cost_factor);
}

absl::StatusOr<EditTarget> TargetOf(const Graph& graph, const SpatialIndex& spatial,
                                    const v1::Edit& message) {
  if (message.has_area()) return AreaTarget(message.area());
  SP_ASSIGN_OR_RETURN(EditTarget target, TargetOfMessage(graph, spatial, message));
  if (message.has_closed()) target = TargetOfClosure(graph, std::move(target));
  return target.WithCrossings(graph);
}

absl::StatusOr<EditTarget> TargetOf(const Graph& graph, const SpatialIndex& spatial,
                                    const v1::Target& message) {
  return TargetOfMessage(graph, spatial, message);
}

}  // namespace signpost
