#include "core/query/clear_walk.h"

#include <algorithm>

#include "core/map/geometry.h"

namespace signpost {
namespace {

// How far the body reaches past the cells that it is taken to cover, less half a cell.
double HalfSide(const Costs& costs) {
  const Graph& graph = costs.graph();
  if (graph.open_floor()) return std::min(graph.open_floor()->agent_width(), 1.0) / 2;
  return (costs.profile().width - static_cast<double>(costs.footprint()) + 1) / 2;
}

bool HasClosedStep(const Costs& costs, NodeIndex cell) {
  const Graph& graph = costs.graph();
  const auto is_closed = [&](ArcIndex arc) {
    return graph.is_grid_step(arc) && !costs.edge_open(arc);
  };
  for (const ArcIndex arc : graph.arcs(cell)) {
    if (is_closed(arc)) return true;
  }
  return std::ranges::any_of(graph.incoming(cell), is_closed);
}

// The nearest place in the same cell at which the body overlaps no blocked cell.
Position OffTheWalls(const Costs& costs, const Grid& room, Position position, double half_side) {
  const std::optional<NodeId> cell = room.CellAround(position);
  if (!cell || half_side == 0) return position;
  const Position middle = room.PositionOf(*cell);
  const auto reach = [&](int64_t dx, int64_t dy) {
    const std::optional<NodeId> beside = room.OpenCellBeside(*cell, dx, dy);
    const bool open = beside && !costs.CoversClosed(*beside);
    return open ? 0.5 : std::max(0.5 - half_side - 1e-6, 0.0);
  };
  position.x = std::clamp(position.x, middle.x - reach(-1, 0), middle.x + reach(1, 0));
  position.y = std::clamp(position.y, middle.y - reach(0, -1), middle.y + reach(0, 1));
  // It may still overlap the corner of a diagonal neighbour, and leaves that by the shorter way.
  const Position offset = position - middle;
  const double free = reach(offset.x < 0 ? -1 : 1, offset.y < 0 ? -1 : 1);
  if (std::abs(offset.x) < std::abs(offset.y)) {
    position.x = middle.x + std::clamp(offset.x, -free, free);
  } else {
    position.y = middle.y + std::clamp(offset.y, -free, free);
  }
  return position;
}

const Grid& RoomOf(const Graph& graph) {
  return graph.open_floor() ? graph.open_floor()->room() : *graph.grid();
}

// The share of `way` after which a point that starts at `offset` from the middle of a square is
// inside it; or else infinity.
double ShareUntilInside(const Position& offset, const Position& way, double half_side) {
  double enters = 0;
  double leaves = INFINITY;
  for (const auto& [at, by] : {std::pair(offset.x, way.x), {offset.y, way.y}}) {
    if (by == 0 && std::abs(at) >= half_side) return INFINITY;
    if (by == 0) continue;
    enters = std::max(enters, (-std::copysign(half_side, by) - at) / by);
    leaves = std::min(leaves, (std::copysign(half_side, by) - at) / by);
  }
  return enters < leaves ? enters : INFINITY;
}

}  // namespace

bool IsStepClosed(const Costs& costs, NodeIndex from, NodeIndex to) {
  const Graph& graph = costs.graph();
  return std::ranges::any_of(graph.arcs(from), [&](ArcIndex arc) {
    return graph.head(arc) == to && graph.is_grid_step(arc) && !costs.edge_open(arc);
  });
}

// It follows the body's middle from cell to cell, and tries the cells round each.
std::optional<double> FirstWallAlong(const Costs& costs, Position from, const Position& to,
                                     WorkLimit* work) {
  constexpr double kHair = 1e-7;  // As in Grid::IsClear().
  const Graph& graph = costs.graph();
  const Grid& room = RoomOf(graph);
  const std::optional<NodeId> first = room.CellAround(from);
  if (!first) return 0;
  Position cell = room.PositionOf(*first);
  from.x = std::clamp(from.x, cell.x - 0.5 + 2 * kHair, cell.x + 0.5 - 2 * kHair);
  from.y = std::clamp(from.y, cell.y - 0.5 + 2 * kHair, cell.y + 0.5 - 2 * kHair);
  const Position way = to - from;
  const double reach = std::clamp(0.5 + HalfSide(costs), 0.5 + kHair, 1 - kHair);
  const auto node_at = [&](const Position& at) {
    return graph.FindCell(static_cast<int64_t>(at.x), static_cast<int64_t>(at.y));
  };
  double hit = INFINITY;
  for (double share = 0; share <= std::min(hit, 1.0) && Spend(work, 4);) {
    for (int around = 0; around < 9; ++around) {
      const auto x = static_cast<int64_t>(cell.x) + around % 3 - 1;
      const auto y = static_cast<int64_t>(cell.y) + around / 3 - 1;
      if (room.IsOpenAt(x, y) && !costs.CoversClosed(y * room.width + x)) continue;
      const Position middle{static_cast<double>(x), static_cast<double>(y)};
      hit = std::min(hit, ShareUntilInside(from - middle, way, reach));
    }
    const auto share_to_leave = [](double middle, double at, double by) {
      return by == 0 ? INFINITY : (middle + std::copysign(0.5, by) - at) / by;
    };
    const double across = share_to_leave(cell.x, from.x, way.x);
    const double down = share_to_leave(cell.y, from.y, way.y);
    const Position step =
        across < down ? Position{std::copysign(1, way.x), 0} : Position{0, std::copysign(1, way.y)};
    share = std::min(across, down);
    if (costs.edits().changes_arcs() && node_at(cell) != kNoNode &&
        IsStepClosed(costs, node_at(cell), node_at(cell + step)))
      hit = std::min(hit, share);
    cell = cell + step;
  }
  return hit < 1 ? std::optional(hit) : std::nullopt;
}

Position BesideTheWalls(const Costs& costs, const Position& position) {
  return OffTheWalls(costs, RoomOf(costs.graph()), position, HalfSide(costs));
}

bool IsClearWalk(const Costs& costs, const Position& from, const Position& to, Body body) {
  const Graph& graph = costs.graph();
  if (graph.link_sight() != nullptr) return graph.link_sight()->Sees(from, to);
  if (graph.source_grid() == nullptr) return true;

  const Grid& room = RoomOf(graph);
  const double half_side = body == Body::kWhole ? HalfSide(costs) : 0;
  const bool may_have_closed_steps = graph.grid() && costs.edits().changes_arcs();
  const auto is_blocked = [&](NodeId cell) {
    if (costs.CoversClosed(cell)) return true;
    // A closed step is a thin wall. Only the graph's own steps lead along one.
    return may_have_closed_steps && HasClosedStep(costs, graph.FindId(cell));
  };
  return room.IsClear(OffTheWalls(costs, room, from, half_side),
                      OffTheWalls(costs, room, to, half_side), half_side, std::cref(is_blocked));
}

}  // namespace signpost
