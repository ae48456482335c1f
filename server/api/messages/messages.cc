#include "server/api/messages/messages.h"

#include "core/base/text.h"
#include "core/surface/ground.h"

namespace signpost {
namespace {

template <class Message>
Note NoteOf(const Message& message) {
  return {message.name(), {message.tags().begin(), message.tags().end()}, message.width()};
}

template <class Message>
void SetNote(const Note& note, Message& out) {
  if (!note.name.empty()) out.set_name(note.name);
  for (const std::string& tag : note.tags) out.add_tags(tag);
  out.set_width(note.width);
}

// A report names up to 1,600 nodes, so it leaves out their tags to stay a small message.
void ToBriefMessage(const Graph& graph, NodeIndex node, v1::Node& out) {
  ToMessage(graph, node, out);
  out.clear_tags();
}

void ToMessages(const Graph& graph, const Report::Regions& regions,
                google::protobuf::RepeatedPtrField<v1::Region>& out) {
  for (const Report::Region& region : regions.largest) {
    v1::Region& message = *out.Add();
    message.set_node_count(static_cast<int64_t>(region.size));
    for (const NodeIndex node : region.examples)
      ToBriefMessage(graph, node, *message.add_examples());
    if (!graph.has_surface()) continue;
    message.set_area(region.area);
    ToMessage(region.point, *message.mutable_point());
  }
}

void SetFindings(const Graph& graph, const Report& report, v1::Report& out) {
  out.set_unlinked_node_count(static_cast<int64_t>(report.unlinked_count));
  for (const NodeIndex node : report.unlinked)
    ToBriefMessage(graph, node, *out.add_unlinked_nodes());
  out.set_net_count(static_cast<int64_t>(report.nets.count));
  ToMessages(graph, report.nets, *out.mutable_nets());
  out.set_trap_count(static_cast<int64_t>(report.traps.count));
  ToMessages(graph, report.traps, *out.mutable_traps());
  out.set_no_entry_region_count(static_cast<int64_t>(report.no_entry.count));
  ToMessages(graph, report.no_entry, *out.mutable_no_entry_regions());
  out.set_closed_node_count(static_cast<int64_t>(report.closed_count));
}

// These enums are in the order of their messages' values, which start with "unspecified".
v1::LayerKind ToMessage(LayerKind kind) { return static_cast<v1::LayerKind>(Raw(kind) + 1); }
v1::MapState ToMessage(MapState state) { return static_cast<v1::MapState>(Raw(state) + 1); }

template <class Message>
void AddLayers(const MapStatus& status, const Index& index, Message& out) {
  const bool being_built = status.compiling && status.builds_tables();
  for (const LayerKind kind : kLayerKinds) {
    const Layer& layer = index.layer(kind);
    v1::Layer& message = *out.add_layers();
    message.set_kind(ToMessage(kind));
    message.set_memory_bytes(static_cast<int64_t>(layer.bytes()));
    if (layer.ready()) {
      message.set_state(v1::LAYER_STATE_READY);
      message.set_reason(layer.reason);
    } else if (!layer.skipped() && being_built) {
      message.set_state(v1::LAYER_STATE_PENDING);
    } else {
      message.set_state(v1::LAYER_STATE_SKIPPED);
      const char* otherwise =
          status.builds_tables() ? "its build failed" : "a fork builds none unless asked";
      message.set_reason(layer.skipped() ? layer.reason : otherwise);
    }
  }
}

}  // namespace

NodeSpec FromMessage(const v1::Node& node) {
  NodeSpec spec{.move_mod = node.move_mod(), .note = NoteOf(node)};
  if (node.has_id()) spec.id = node.id();
  spec.aliases.assign(node.aliases().begin(), node.aliases().end());
  if (node.has_position()) spec.position = FromMessage(node.position());
  return spec;
}

absl::StatusOr<EdgeEnd> EndOf(std::string_view field, bool has_id, NodeId id,
                              const std::string& name) {
  if (!has_id && name.empty()) return Invalid("the edge has no {}", field);
  if (has_id && !name.empty()) return Invalid("give {0} or {0}_name, not both", field);
  return has_id ? EdgeEnd(id) : EdgeEnd(name);
}

absl::StatusOr<EdgeSpec> FromMessage(const v1::Edge& edge) {
  EdgeSpec spec{{},
                {},
                edge.has_cost() ? std::optional(edge.cost()) : std::nullopt,
                edge.one_way(),
                NoteOf(edge)};
  SP_ASSIGN_OR_RETURN(spec.source,
                      EndOf("source", edge.has_source(), edge.source(), edge.source_name()));
  SP_ASSIGN_OR_RETURN(spec.target,
                      EndOf("target", edge.has_target(), edge.target(), edge.target_name()));
  return spec;
}

void ToMessage(const NodeSpec& node, v1::Node& out) {
  if (node.id) out.set_id(*node.id);
  if (node.position) ToMessage(*node.position, *out.mutable_position());
  out.set_move_mod(node.move_mod);
  out.mutable_aliases()->Add(node.aliases.begin(), node.aliases.end());
  SetNote(node.note, out);
}

void ToMessage(const EdgeSpec& edge, v1::Edge& out) {
  const auto set_end = [&](const EdgeEnd& end, auto set_id, std::string& name) {
    const auto* loose = std::get_if<IdOrName>(&end);
    if (const auto* id = std::get_if<NodeId>(&end)) return (out.*set_id)(*id);
    name = loose != nullptr ? loose->text : std::get<std::string>(end);
    const std::optional<int64_t> id = ParseInteger(name);
    if (loose == nullptr || !id || std::to_string(*id) != name) return;
    (out.*set_id)(*id);
    name.clear();
  };
  set_end(edge.source, &v1::Edge::set_source, *out.mutable_source_name());
  set_end(edge.target, &v1::Edge::set_target, *out.mutable_target_name());
  if (edge.cost) out.set_cost(*edge.cost);
  out.set_one_way(edge.one_way);
  SetNote(edge.note, out);
}

Profile FromMessage(const v1::Profile& profile) {
  return {profile.name(),
          {profile.avoid_tags().begin(), profile.avoid_tags().end()},
          {profile.tag_factors().begin(), profile.tag_factors().end()},
          profile.width(),
          profile.speed()};
}

FloorPlan FromMessage(const v1::FloorPlan& plan) {
  FloorPlan out{{}, {plan.depots().begin(), plan.depots().end()}};
  for (const v1::FloorPlan::Floor& message : plan.floors()) {
    FloorPlan::Floor& floor =
        out.floors.emplace_back(FloorPlan::Floor{message.name(), message.z()});
    for (const v1::FloorPlan::Rack& rack : message.racks())
      floor.racks.push_back({rack.x(), rack.y(), rack.size_x(), rack.size_y()});
    for (const v1::FloorPlan::Label& label : message.labels())
      floor.labels.push_back({label.text(), label.x(), label.y()});
  }
  return out;
}

void ToMessage(const FloorPlan& plan, v1::FloorPlan& out) {
  out.mutable_depots()->Assign(plan.depots.begin(), plan.depots.end());
  for (const FloorPlan::Floor& floor : plan.floors) {
    v1::FloorPlan::Floor& message = *out.add_floors();
    message.set_name(floor.name);
    message.set_z(floor.z);
    for (const FloorPlan::Rack& rack : floor.racks) {
      v1::FloorPlan::Rack& shape = *message.add_racks();
      shape.set_x(rack.x);
      shape.set_y(rack.y);
      shape.set_size_x(rack.size_x);
      shape.set_size_y(rack.size_y);
    }
    for (const FloorPlan::Label& label : floor.labels) {
      v1::FloorPlan::Label& shape = *message.add_labels();
      shape.set_text(label.text);
      shape.set_x(label.x);
      shape.set_y(label.y);
    }
  }
}

UpAxis FromMessage(v1::UpAxis axis) {
  if (axis == v1::UP_AXIS_X) return UpAxis::kX;
  return axis == v1::UP_AXIS_Y ? UpAxis::kY : UpAxis::kZ;
}

v1::UpAxis ToMessage(UpAxis axis) {
  return std::array{v1::UP_AXIS_Z, v1::UP_AXIS_Y, v1::UP_AXIS_X}[Raw(axis)];
}

void ToMessage(const Position& position, v1::Position& out) {
  out.set_x(position.x);
  out.set_y(position.y);
  out.set_z(position.z);
}

void ToMessage(int64_t time_ms, google::protobuf::Timestamp& out) {
  out.set_seconds(time_ms / 1'000);
  out.set_nanos(static_cast<int32_t>(time_ms % 1'000 * 1'000'000));
}

void ToMessage(const Graph& graph, NodeIndex node, v1::Node& out) {
  out.set_id(graph.id(node));
  if (graph.has_position(node)) ToMessage(graph.given_position(node), *out.mutable_position());
  out.set_move_mod(graph.move_mod(node));
  SetNote(graph.note(node), out);
}

void ToMessage(const Costs& costs, ArcIndex arc, v1::Edge& out) {
  const Graph& graph = costs.graph();
  out.set_source(graph.id(graph.tail(arc)));
  out.set_target(graph.id(graph.head(arc)));
  out.set_cost(costs[arc]);
  out.set_one_way(graph.edge(arc).one_way);
  SetNote(graph.note(graph.edge(arc)), out);
}

void ToMessage(const BuiltMap& graph, v1::Map& out) {
  out.set_node_count(static_cast<int64_t>(graph.node_count()));
  out.set_edge_count(std::ssize(graph.edges()));
  out.set_has_positions(graph.has_positions());
  out.set_up_axis(ToMessage(graph.up_axis()));
  out.set_geographic(graph.geographic());
  out.set_has_waypoints(graph.open_floor().has_value());
  out.set_alias_count(std::ssize(graph.aliases()));
  const std::vector<std::string>& depots = graph.parts().floor_plan.depots;
  out.mutable_depots()->Assign(depots.begin(), depots.end());
  if (graph.has_surface()) {
    const Surface& surface = graph.ground()->surface();
    v1::SurfaceSummary& summary = *out.mutable_surface();
    summary.set_polygon_count(static_cast<int64_t>(surface.polygons().size()));
    summary.set_corner_count(-graph.id(NodeIndex{0}));
    for (const Ground::Island& island : graph.ground()->islands())
      summary.set_area(summary.area() + island.area);
    summary.set_agent_radius(surface.agent_radius());
    summary.set_agent_height(surface.agent_height());
  }
  if (const std::optional<Grid>& grid = graph.grid()) {
    out.set_grid_width(static_cast<int32_t>(grid->width));
    out.set_grid_height(static_cast<int32_t>(grid->height));
  }
}

void ToMessage(const Graph& graph, const Reports& reports, v1::Report& out) {
  SetFindings(graph, reports.front(), out);
  for (size_t i = 0; i < graph.profiles().size(); ++i) {
    v1::ProfileReport& profile = *out.add_profiles();
    profile.set_name(graph.profiles()[i].name);
    SetFindings(graph, reports[i + 1], *profile.mutable_report());
  }
  if (graph.source_grid() == nullptr) return;
  for (const auto& [cell, opened] : graph.source_grid()->changed_passages) {
    if (opened) out.set_opened_passage_count(out.opened_passage_count() + 1);
    if (!opened) out.set_closed_passage_count(out.closed_passage_count() + 1);
    auto& listed = *(opened ? out.mutable_opened_passages() : out.mutable_closed_passages());
    if (std::cmp_less(listed.size(), Report::kMaxListed))
      ToMessage(graph.AsGiven(cell), *listed.Add());
  }
}

void ToMessage(const MapStatus& status, bool with_report, v1::Map& out) {
  out.set_name(status.name);
  out.set_state(ToMessage(status.state()));
  out.set_compiling(status.compiling);
  out.set_error(status.error);
  out.set_newest_revision(status.newest.revision);
  if (!status.newest_serves()) out.set_pending_hash(status.newest.hash);
  if (status.compiling) {
    out.mutable_progress()->set_fraction(status.progress.fraction);
    if (status.progress.layer) out.mutable_progress()->set_layer(ToMessage(*status.progress.layer));
  }
  if (status.serving) {
    out.set_revision(status.serving->revision);
    const Snapshot& snapshot = *status.serving;
    out.set_hash(snapshot.source().hash);
    out.set_memory_bytes(static_cast<int64_t>(status.bytes()));
    out.set_edit_count(static_cast<int32_t>(snapshot.edits().size()));
    AddLayers(status, snapshot.indexes.front(), out);
    for (const Index& index : std::span(snapshot.indexes).subspan(1)) {
      out.add_profiles()->set_name(index.costs->profile().name);
      AddLayers(status, index, *out.mutable_profiles()->rbegin());
    }
  }
  out.set_parent(status.fork.parent);
  if (status.fork.expires_at_ms != 0)
    ToMessage(status.fork.expires_at_ms, *out.mutable_expire_time());
  if (const auto& shown = status.serving ? status.serving->base->source : status.newest_source)
    ToMessage(*shown->graph, out);
  if (!with_report) return;
  if (status.newest_graph_serves()) {
    ToMessage(status.serving->graph(), status.serving->reports(), *out.mutable_report());
  } else if (status.newest_source) {
    ToMessage(*status.newest_source->graph, status.newest_source->reports, *out.mutable_report());
  }
}

}  // namespace signpost
