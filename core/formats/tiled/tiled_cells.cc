#include "core/formats/tiled/tiled_cells.h"

#include <map>
#include <numbers>

#include "core/base/text.h"
#include "core/formats/numbers/cell_costs.h"

namespace signpost {
namespace {

bool IsOpenCell(const TiledCells& cells, TiledCell cell) {
  return cells.box.Holds(cell) && cells.costs[cells.box.IndexOf(cell)] != kWallCost;
}

// A name that one cell has is its name. Any further one, or one that several have, is an alias.
std::map<NodeId, NodeSpec> NamedCells(const TiledCells& cells, ReaderInput& in) {
  const auto pass_over = [&](const TiledPlace& place, std::string_view why) {
    in.draft.account().PassOver(
        fmt::format("{}: the point {}, {}", in.file->Place(place.line), Quote(place.name), why));
  };
  std::map<std::string_view, std::map<NodeId, const TiledPlace*>> by_name;
  for (const TiledPlace& place : cells.places) {
    if (in.grid_rules.coarsen > 1) {
      pass_over(place, "since the grid is coarsened");
    } else if (IsOpenCell(cells, place.cell)) {
      by_name[place.name].emplace(cells.box.IndexOf(place.cell), &place);
    } else {
      pass_over(place, cells.box.Holds(place.cell) ? "which is in a wall" : "which is off the map");
    }
  }
  std::map<NodeId, NodeSpec> nodes;
  for (const auto& [name, places] : by_name) {
    if (places.size() > kMaxNodesOfAnAlias) {
      pass_over(*places.begin()->second, "whose name too many others have");
      continue;
    }
    for (const auto& [id, place] : places) {
      NodeSpec& node = nodes[id];
      node.id = id;
      node.line = place->line;
      if (places.size() == 1 && node.note.name.empty()) {
        node.note.name = name;
      } else {
        node.aliases.emplace_back(name);
      }
    }
  }
  return nodes;
}

// Whether the rules allow a step past a corner, by the two cells that are beside both its ends.
bool MayCutCorner(const TiledCells& cells, const TiledLattice& lattice, const GridRules& rules,
                  TiledCell from, TiledCell to) {
  if (rules.neighbors == 4) return false;
  const std::vector<TiledCell> beside_end = lattice.SidesOf(to);
  const auto open = std::ranges::count_if(lattice.SidesOf(from), [&](TiledCell side) {
    return std::ranges::count(beside_end, side) > 0 && IsOpenCell(cells, side);
  });
  return open >= 2 - static_cast<int>(rules.corner_cutting.value_or(CornerCutting::kNever));
}

// Steps cost what they do on a grid: their length times the mean of the two cells' costs.
absl::Status AddStepsFrom(NodeId id, const TiledCells& cells, const TiledLattice& lattice,
                          ReaderInput& in) {
  const TiledCell from = cells.box.CellAt(id);
  const auto step = [&](TiledCell to, double length) {
    if (!IsOpenCell(cells, to) || cells.box.IndexOf(to) < id) return absl::OkStatus();
    const NodeId other = cells.box.IndexOf(to);
    return in.draft.AddEdge({.source = id,
                             .target = other,
                             .cost = length * (cells.costs[id] + cells.costs[other]) / 2});
  };
  for (const TiledCell to : lattice.SidesOf(from)) SP_RETURN_IF_ERROR(step(to, 1));
  for (const TiledCell to : lattice.CornersOf(from)) {
    if (MayCutCorner(cells, lattice, in.grid_rules, from, to))
      SP_RETURN_IF_ERROR(step(to, std::numbers::sqrt2));
  }
  return absl::OkStatus();
}

absl::Status CheckRulesForStaggered(const TiledLattice& lattice, GridRules rules) {
  if (lattice.orientation() == TiledLattice::Orientation::kHexagonal && !rules.empty())
    return Invalid("a hexagon has six neighbours, so this map takes none of the rules for grids");
  SP_RETURN_IF_ERROR(GridDrawing::Start(rules).status());
  rules.neighbors.reset();
  rules.corner_cutting.reset();
  if (rules.empty()) return absl::OkStatus();
  return Invalid("of the rules for grids, a staggered map takes only neighbors and corner cutting");
}

}  // namespace

absl::Status AddTiledCells(const TiledCells& cells, const TiledLattice& lattice, ReaderInput& in) {
  std::map<NodeId, NodeSpec> named = NamedCells(cells, in);
  if (lattice.is_square()) {
    SP_RETURN_IF_ERROR(At(in.file->name(), SetGridOfCosts(cells.box.width(), cells.costs, in)));
    for (auto& [id, node] : named) SP_RETURN_IF_ERROR(in.draft.AddNode(std::move(node)));
    return absl::OkStatus();
  }
  SP_RETURN_IF_ERROR(At(in.file->name(), CheckRulesForStaggered(lattice, in.grid_rules)));
  for (NodeId id = 0; id < std::ssize(cells.costs); ++id) {
    if (cells.costs[id] == kWallCost) continue;
    NodeSpec node = named.contains(id) ? std::move(named[id]) : NodeSpec{.id = id};
    node.position = lattice.PositionOf(cells.box.CellAt(id));
    SP_RETURN_IF_ERROR(in.draft.AddNode(std::move(node)));
    SP_RETURN_IF_ERROR(AddStepsFrom(id, cells, lattice, in));
  }
  return absl::OkStatus();
}

}  // namespace signpost
