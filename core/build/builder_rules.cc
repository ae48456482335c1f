// GraphBuilder: the nodes and edges that follow from a rule, and so are not stored.
#include <absl/container/flat_hash_set.h>

#include "core/base/text.h"
#include "core/build/builder.h"
#include "core/build/linker.h"
#include "core/build/mesh_sight.h"

namespace signpost {

absl::Status GraphBuilder::SetLinkRule(LinkRule rule) {
  SP_RETURN_IF_ERROR(At("link", CheckLinkRule(rule)));
  SP_RETURN_IF_ERROR(ReserveScratch(MeshSight::kBytesATriangle * rule.mesh.triangles.size() +
                                    3 * sizeof(Position) * rule.mesh.vertices.size() +
                                    (rule.walls ? 3 * rule.walls->cells.size() : 0)));
  graph_->link_rule_ = std::move(rule);
  return absl::OkStatus();
}

absl::Status GraphBuilder::OpenTheFloor() {
  if (!waypoint_width_) return absl::OkStatus();
  if (!graph_->grid_ || graph_->link_rule_)
    return Invalid("waypoints are made from a grid, and link themselves");
  SP_RETURN_IF_ERROR(ReserveScratch(8 * graph_->grid_->cells.size()));
  NameCellsByPosition();
  absl::StatusOr<OpenFloor> floor =
      OpenFloor::Of(*std::exchange(graph_->grid_, std::nullopt), *waypoint_width_);
  SP_RETURN_IF_ERROR(At("waypoints", floor.status()));
  const Grid& grid = graph_->open_floor_.emplace(*std::move(floor)).grid();

  // A listed cell is a waypoint whether or not it is a corner, unless nothing is said of it.
  absl::flat_hash_set<uint32_t> aliased;
  for (const auto& [name, ordinal] : aliases_) aliased.insert(ordinal);
  std::erase_if(nodes_, [&](const PendingNode& node) {
    return grid.HasCell(node.id) && node.note == 0 && node.move_mod == 0 &&
           !aliased.contains(node.ordinal);
  });
  absl::flat_hash_set<NodeId> listed;
  for (PendingNode& node : nodes_) {
    if (!grid.HasCell(node.id)) continue;
    const Position cell = grid.PositionOf(node.id);
    if (!graph_->open_floor_->Fits(node.id) ||
        (!std::isnan(node.position.x) && node.position != cell))
      return Invalid(
          "{}: id {} is the cell ({}, {}); the agent must fit there, and it cannot have another "
          "position",
          Where(node), node.id, cell.x, cell.y);
    node.position = cell;
    listed.insert(node.id);
  }
  size_t corners = 0;
  for (NodeId cell = 0; grid.HasCell(cell); ++cell)
    corners += graph_->open_floor_->IsCorner(cell) ? 1 : 0;
  if (corners > kMaxWaypoints)
    return OverLimit("the grid has more than {}; serve it as a grid, or coarsen it",
                     Count(kMaxWaypoints, "corner"));
  absl::flat_hash_set<NodeId> wanted = listed;
  for (const PendingEdge& edge : edges_) {
    if (edge.source_kind != EndKind::kName) wanted.insert(edge.source);
    if (edge.target_kind != EndKind::kName) wanted.insert(edge.target);
  }
  for (const NodeId cell : wanted) {
    if (grid.HasCell(cell)) graph_->open_floor_->AddWaypoint(cell);
  }
  SP_ASSIGN_OR_RETURN(
      OpenFloor::Net net,
      graph_->open_floor_->MakeNet([&](NodeId cell) { return wanted.contains(cell); },
                                   [this](size_t bytes) { return ReserveScratch(bytes); }));
  if (net.waypoints.empty())
    return Invalid("waypoints: an agent {} wide fits nowhere on the grid", *waypoint_width_);
  for (const NodeId cell : net.waypoints) {
    graph_->open_floor_->AddWaypoint(cell);
    if (!listed.contains(cell))
      nodes_.push_back({cell, grid.PositionOf(cell), 0, 0, 0, UINT32_MAX, true});
  }
  waypoint_links_ = std::move(net.links);
  return absl::OkStatus();
}

// A listed edge takes the place of a link, so that a one-way drop stays one-way.
absl::Status GraphBuilder::PlaceLinks() {
  Graph& graph = *graph_;
  if (!graph.link_rule_ && !graph.open_floor_) return absl::OkStatus();
  if (graph.grid_)
    return Invalid(
        "link: a grid's cells are linked already; to have a grid only block sight, put it inside "
        "\"link\"");
  if (!graph.has_positions()) return Invalid("link: the nodes have no positions");
  absl::flat_hash_set<std::pair<NodeIndex, NodeIndex>> listed;
  for (const Edge& edge : graph.edges_)
    listed.emplace(std::min(edge.source, edge.target), std::max(edge.source, edge.target));
  const auto link = [&](NodeIndex a, NodeIndex b) -> absl::Status {
    if (listed.contains(std::pair(a, b))) return absl::OkStatus();
    if (graph.edges_.size() == kMaxEdges)
      return OverLimit("the links make more than {}", Count(kMaxEdges, "edge"));
    text_bytes_ += 128;
    SP_RETURN_IF_ERROR(Reserve(graph.node_count(), 0));
    graph.edges_.push_back({a, b,
                            graph.open_floor_
                                ? graph.open_floor_->CostOf(graph.position(a), graph.position(b))
                                : graph.Length(a, b),
                            0, false, true});
    return absl::OkStatus();
  };
  for (const auto& [a, b] : waypoint_links_)
    SP_RETURN_IF_ERROR(link(graph.FindId(a), graph.FindId(b)));
  if (!graph.link_rule_) return absl::OkStatus();
  SP_ASSIGN_OR_RETURN(graph.link_sight_, LinkSight::Of(*graph.link_rule_, graph.up_axis_));
  return At("link", ForEachLink(graph, *graph.link_rule_, link));
}

}  // namespace signpost
