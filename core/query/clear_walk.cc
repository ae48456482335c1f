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

}  // namespace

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
