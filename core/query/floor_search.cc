#include "core/query/floor_search.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <array>
#include <queue>

#include "core/map/geometry.h"

namespace signpost {
namespace {

constexpr size_t kStepsPerCell = 64;

bool IsClosedCell(const Costs& costs, NodeId cell) {
  const NodeIndex node = costs.graph().FindId(cell);
  return node != kNoNode && costs.closed(node);
}

// Calls visit(step, cost) for each way on from a cell or a node.
template <class Visit>
void ForEachFloorStep(const Costs& costs, NodeId from, const Visit& visit) {
  const Graph& graph = costs.graph();
  const OpenFloor& floor = *graph.open_floor();
  const Grid& grid = floor.grid();
  if (!grid.HasCell(from) || IsSpecialCell(costs, from)) {
    for (const ArcIndex arc : graph.arcs(graph.FindId(from))) {
      if (costs.open(arc)) visit(FloorStep{graph.id(graph.head(arc)), arc}, costs[arc]);
    }
    return;
  }
  const auto room_at = [&](int dx, int dy) {
    const std::optional<NodeId> cell = grid.OpenCellBeside(from, dx, dy);
    return cell && HasRoomIn(costs, *cell) ? cell : std::nullopt;
  };
  for (const int dy : {-1, 0, 1}) {
    for (const int dx : {-1, 0, 1}) {
      const std::optional<NodeId> to = room_at(dx, dy);
      if (!to || *to == from || (dx != 0 && dy != 0 && !(room_at(dx, 0) && room_at(0, dy))))
        continue;
      visit(FloorStep{*to, kNoArc}, floor.CostOf(grid.PositionOf(from), grid.PositionOf(*to)));
    }
  }
}

}  // namespace

bool HasRoomIn(const Costs& costs, NodeId cell) {
  return costs.graph().open_floor()->Fits(cell) && !costs.CoversClosed(cell);
}

bool IsSpecialCell(const Costs& costs, NodeId cell) {
  const Graph& graph = costs.graph();
  if (!graph.open_floor()->IsStop(cell)) return false;
  const NodeIndex node = graph.FindId(cell);
  if (node == kNoNode) return false;
  for (const ArcIndex arc : graph.arcs(node)) {
    if (!graph.edge(arc).is_link) return true;
  }
  return std::ranges::any_of(graph.incoming(node), [&](ArcIndex arc) {
    const Edge& edge = graph.edge(arc);
    return !edge.is_link || !costs.edge_open(arc) || costs.IgnoringClosures(arc) != edge.cost;
  });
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

// Dijkstra's algorithm, since a teleporter may beat any estimate.
std::vector<FloorStep> SearchFloor(const Costs& costs, NodeId first, NodeId last, WorkLimit* work) {
  struct Reached {
    double cost;
    NodeId from;
    ArcIndex arc;
  };
  absl::flat_hash_map<NodeId, Reached> reached = {{first, {0, first, kNoArc}}};
  using Entry = std::pair<double, NodeId>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
  queue.emplace(0, first);
  while (!queue.empty() && queue.top().second != last) {
    if (!Spend(work, kStepsPerCell)) return {};
    const Entry nearest = queue.top();
    queue.pop();
    if (nearest.first > reached.at(nearest.second).cost) continue;
    ForEachFloorStep(costs, nearest.second, [&](const FloorStep& step, double cost) {
      const Reached way{nearest.first + cost, nearest.second, step.arc};
      const auto [known, added] = reached.try_emplace(step.to, way);
      if (!added && known->second.cost <= way.cost) return;
      known->second = way;
      queue.emplace(way.cost, step.to);
    });
  }
  if (queue.empty()) return {};
  std::vector<FloorStep> steps;
  for (NodeId at = last; at != first; at = reached.at(at).from)
    steps.push_back({at, reached.at(at).arc});
  std::ranges::reverse(steps);
  return steps;
}

}  // namespace signpost
