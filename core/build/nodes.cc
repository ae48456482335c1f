// The steps that order the nodes and index their names.
#include <algorithm>
#include <cmath>

#include "core/base/text.h"
#include "core/build/steps.h"
#include "core/map/hash.h"
#include "core/map/validation.h"

namespace signpost {
namespace {

absl::Status RepeatedName(std::string_view place, std::string_view name, uint32_t other) {
  return Invalid("{}: the name {} is already used by nodes[{}]", place, Quote(name), other);
}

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

absl::Status IndexNames(MapSpec& spec, std::vector<Alias>& aliases, Names& names) {
  const auto where = [&spec](NodeIndex node) { return spec.Where(spec.nodes[Raw(node)]); };
  const auto repeated = [&](NodeIndex node, std::string_view name) {
    return RepeatedName(where(node), name, spec.nodes[Raw(names.Find(name).front())].ordinal);
  };
  std::vector<NodeIndex> by_ordinal(spec.aliases.empty() ? 0 : spec.aliases.back().second + 1);
  for (const NodeIndex node : Range<NodeIndex>(spec.nodes.size())) {
    const MapSpec::Node& listed = spec.nodes[Raw(node)];
    if (listed.ordinal < by_ordinal.size()) by_ordinal[listed.ordinal] = node;
    const std::string& name = spec.notes[listed.note].name;
    if (!name.empty() && !names.Add(name, node)) return repeated(node, name);
  }
  for (auto& [name, ordinal] : std::exchange(spec.aliases, {})) {
    const std::span<const NodeIndex> owners = names.Find(name);
    if (owners.empty()) {
      aliases.push_back({by_ordinal[ordinal], std::move(name)});
    } else if (owners.front() != by_ordinal[ordinal]) {
      return repeated(by_ordinal[ordinal], name);
    }
  }
  SortUnique(aliases);

  std::vector<std::pair<std::string_view, NodeIndex>> by_name;
  by_name.reserve(aliases.size());
  for (const Alias& alias : aliases) by_name.emplace_back(alias.name, alias.node);
  std::ranges::sort(by_name);
  for (const auto& [name, node] : by_name) {
    names.Add(name, node, /*share=*/true);
    if (names.Find(name).size() <= kMaxNodesOfAnAlias) continue;
    return OverLimit("{}: more than {} share the alias {}, which is the limit", where(node),
                     Count(kMaxNodesOfAnAlias, "node"), Quote(name));
  }
  names.PrepareSuggestions();
  return absl::OkStatus();
}

}  // namespace signpost
