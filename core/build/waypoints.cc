#include <absl/container/flat_hash_set.h>

#include <cmath>

#include "core/base/text.h"
#include "core/build/steps.h"

namespace signpost {
namespace {

// Returns the cells that the spec lists as nodes, and gives those nodes their positions. Each is a
// waypoint whether or not it is a corner. A cell of which nothing is said is dropped from the spec.
absl::StatusOr<absl::flat_hash_set<NodeId>> KeepListedCells(const OpenFloor& floor, MapSpec& spec) {
  const Grid& grid = floor.grid();
  absl::flat_hash_set<uint32_t> aliased;
  for (const auto& [name, ordinal] : spec.aliases) aliased.insert(ordinal);
  std::erase_if(spec.nodes, [&](const MapSpec::Node& node) {
    return grid.HasCell(node.id) && node.note == 0 && node.move_mod == 0 &&
           !aliased.contains(node.ordinal);
  });
  absl::flat_hash_set<NodeId> listed;
  for (MapSpec::Node& node : spec.nodes) {
    if (!grid.HasCell(node.id)) continue;
    const Position cell = grid.PositionOf(node.id);
    if (!floor.Fits(node.id) || (!std::isnan(node.position.x) && node.position != cell))
      return Invalid(
          "{}: id {} is the cell ({}, {}); the agent must fit there, and it cannot have another "
          "position",
          spec.Where(node), node.id, cell.x, cell.y);
    node.position = cell;
    listed.insert(node.id);
  }
  return listed;
}

absl::Status CheckCornerCount(const OpenFloor& floor) {
  size_t corners = 0;
  for (NodeId cell = 0; floor.grid().HasCell(cell); ++cell) corners += floor.IsCorner(cell) ? 1 : 0;
  if (corners <= kMaxWaypoints) return absl::OkStatus();
  return OverLimit("the grid has more than {}; serve it as a grid, or coarsen it",
                   Count(kMaxWaypoints, "corner"));
}

}  // namespace

absl::StatusOr<Waypoints> PlaceWaypoints(MapDraft& draft) {
  MapSpec& spec = draft.spec();
  if (!spec.grid || spec.parts.link_rule)
    return Invalid("waypoints are made from a grid, and link themselves");
  SP_RETURN_IF_ERROR(draft.ReserveScratch(8 * spec.grid->cells.size()));
  const double width = spec.parts.waypoint_width.value_or(0);
  SP_ASSIGN_OR_RETURN(OpenFloor floor,
                      At("waypoints", OpenFloor::Of(*std::exchange(spec.grid, {}), width)));
  SP_ASSIGN_OR_RETURN(const absl::flat_hash_set<NodeId> listed, KeepListedCells(floor, spec));
  SP_RETURN_IF_ERROR(CheckCornerCount(floor));

  const Grid& grid = floor.grid();
  absl::flat_hash_set<NodeId> wanted = listed;
  for (const MapSpec::Edge& edge : spec.edges) {
    if (edge.source_kind != MapSpec::EndKind::kName) wanted.insert(edge.source);
    if (edge.target_kind != MapSpec::EndKind::kName) wanted.insert(edge.target);
  }
  for (const NodeId cell : wanted) {
    if (grid.HasCell(cell)) floor.AddWaypoint(cell);
  }
  SP_ASSIGN_OR_RETURN(
      OpenFloor::Net net,
      floor.MakeNet([&](NodeId cell) { return wanted.contains(cell); },
                    [&draft](size_t bytes) { return draft.ReserveScratch(bytes); }));
  if (net.waypoints.empty())
    return Invalid("waypoints: an agent {} wide fits nowhere on the grid", width);
  for (const NodeId cell : net.waypoints) {
    floor.AddWaypoint(cell);
    if (!listed.contains(cell)) spec.nodes.push_back({cell, grid.PositionOf(cell)});
  }
  return Waypoints{std::move(floor), std::move(net.links)};
}

}  // namespace signpost
