#include <algorithm>
#include <cmath>

#include "core/base/text.h"
#include "core/build/steps.h"
#include "core/map/hash.h"
#include "core/map/validation.h"

namespace signpost {
namespace {

absl::Status SortNodes(MapSpec& spec) {
  std::ranges::sort(spec.nodes, {},
                    [](const MapSpec::Node& n) { return std::pair(n.id, n.ordinal); });
  const auto first = std::ranges::adjacent_find(spec.nodes, {}, &MapSpec::Node::id);
  if (first == spec.nodes.end()) return absl::OkStatus();
  const MapSpec::Node& second = *std::next(first);
  const std::string& name = spec.notes[second.note].name;
  if (!name.empty() && name == spec.notes[first->note].name) {
    return RepeatedName(spec.Where(second), name, first->ordinal);
  }
  const bool derived = !name.empty() && IdFromName(name) == second.id;
  return Invalid("{}: id {}{} is already used by nodes[{}]", spec.Where(second), second.id,
                 derived ? fmt::format(", derived from the name {},", Quote(name)) : "",
                 first->ordinal);
}

absl::Status MergeGridCells(const Grid& grid, MapSpec& spec) {
  std::vector<bool> listed(grid.cells.size());
  for (MapSpec::Node& node : spec.nodes) {
    if (!grid.HasCell(node.id)) continue;
    const Position cell = grid.PositionOf(node.id);
    if (!grid.IsOpen(node.id)) {
      return Invalid("{}: id {} is the grid's cell ({}, {}), which is a wall", spec.Where(node),
                     node.id, cell.x, cell.y);
    }
    if (!std::isnan(node.position.x) && node.position != cell) {
      return Invalid("{}: id {} is the grid's cell ({}, {}) and cannot have another position",
                     spec.Where(node), node.id, cell.x, cell.y);
    }
    node.position = cell;
    listed[node.id] = true;
  }
  const auto listed_count = std::ssize(spec.nodes);
  for (NodeId cell = 0; grid.HasCell(cell); ++cell) {
    if (!grid.IsOpen(cell) || listed[cell]) continue;
    if (spec.nodes.size() == kMaxNodes) return TooMany(kMaxNodes, "node");
    spec.nodes.push_back({cell, grid.PositionOf(cell)});
  }
  std::ranges::inplace_merge(spec.nodes, spec.nodes.begin() + listed_count, {}, &MapSpec::Node::id);
  return absl::OkStatus();
}

}  // namespace

void NameCellsByPosition(MapSpec& spec) {
  if (!spec.grid) return;
  for (MapSpec::Node& node : spec.nodes) {
    if (!node.has_own_id) node.id = spec.grid->CellAt(node.position).value_or(node.id);
  }
}

absl::Status OrderNodes(MapSpec& spec) {
  SP_RETURN_IF_ERROR(SortNodes(spec));
  if (spec.grid) SP_RETURN_IF_ERROR(MergeGridCells(*spec.grid, spec));
  if (!spec.nodes.empty()) return absl::OkStatus();
  return Invalid("{}{}the map has no nodes{}", spec.node_file, spec.node_file.empty() ? "" : ": ",
                 spec.grid ? ": every cell of the grid is a wall" : "");
}

}  // namespace signpost
