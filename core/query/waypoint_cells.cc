#include "core/query/waypoint_cells.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <array>

#include "core/map/geometry.h"
#include "core/query/clear_walk.h"

namespace signpost {
namespace {

bool IsClosedCell(const Costs& costs, NodeId cell) {
  const NodeIndex node = costs.graph().FindId(cell);
  return node != kNoNode && costs.closed(node);
}

}  // namespace

bool HasRoomIn(const Costs& costs, NodeId cell) {
  return costs.graph().open_floor()->Fits(cell) && !costs.CoversClosed(cell);
}

// Searches breadth first, so the first cell with room is the nearest.
std::vector<NodeId> WalkOutOfClosure(const Costs& costs, NodeId first, const Position& agent) {
  const Grid& grid = costs.graph().open_floor()->grid();
  std::array<Position, 4> sides = {{{0, -1}, {-1, 0}, {1, 0}, {0, 1}}};
  std::ranges::stable_sort(sides, {}, [&](const Position& side) {
    return Distance(agent, grid.PositionOf(first) + side);
  });
  absl::flat_hash_map<NodeId, NodeId> came_from = {{first, first}};
  std::vector<NodeId> queue = {first};
  for (size_t next = 0; next < queue.size(); ++next) {
    const NodeId cell = queue[next];
    if (HasRoomIn(costs, cell)) {
      std::vector<NodeId> way;
      for (NodeId at = cell; at != first; at = came_from[at]) way.push_back(at);
      std::ranges::reverse(way);
      return way;
    }
    for (const Position& side : sides) {
      const std::optional<NodeId> to =
          grid.OpenCellBeside(cell, std::llround(side.x), std::llround(side.y));
      // A closed cell is a locked door to an agent that is not in a closed one already.
      if (!to || (IsClosedCell(costs, *to) && !IsClosedCell(costs, cell))) continue;
      if (came_from.try_emplace(*to, cell).second) queue.push_back(*to);
    }
  }
  return {};
}

// A corner that was left out has only waypoints for its neighbours.
NodeIndex NearestWaypoint(const Costs& costs, NodeId cell) {
  const Graph& graph = costs.graph();
  const OpenFloor& floor = *graph.open_floor();
  if (const NodeIndex own = graph.FindId(cell); own != kNoNode) return own;
  if (!HasRoomIn(costs, cell)) {
    const std::vector<NodeId> way_out =
        WalkOutOfClosure(costs, cell, floor.grid().PositionOf(cell));
    return way_out.empty() ? kNoNode : NearestWaypoint(costs, way_out.back());
  }
  const auto ways_from = [&](NodeId from) {
    size_t cells_scanned = 0;
    std::vector<std::pair<double, NodeId>> ways;
    for (const NodeId to : floor.Neighbors(from, cells_scanned)) {
      const Position a = floor.grid().PositionOf(from);
      const Position b = floor.grid().PositionOf(to);
      if (costs.barred_count() == 0 || IsClearWalk(costs, a, b))
        ways.emplace_back(floor.CostOf(a, b), to);
    }
    return ways;
  };
  std::pair<double, NodeIndex> best(INFINITY, kNoNode);
  const auto offer = [&](double cost, NodeId other) {
    if (graph.FindId(other) != kNoNode) best = std::min(best, {cost, graph.FindId(other)});
  };
  for (const auto& [cost, near] : ways_from(cell)) {
    offer(cost, near);
    if (graph.FindId(near) != kNoNode) continue;
    for (const auto& [more, beyond] : ways_from(near)) offer(cost + more, beyond);
  }
  return best.second;
}

}  // namespace signpost
