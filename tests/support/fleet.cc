#include "tests/support/fleet.h"

#include <map>
#include <set>

#include "core/map/geometry.h"

namespace signpost::testing {
namespace {

// The ids of the cells under a body, or just that of its node.
std::vector<NodeId> IdsUnder(const Mover& unit, NodeIndex node) {
  const Graph& graph = *unit.index->graph;
  if (!graph.is_cell(node)) return {graph.id(node)};
  const auto side =
      static_cast<int64_t>(std::max(std::ceil(unit.index->costs->profile().width), 1.0));
  std::vector<NodeId> ids;
  for (int64_t row = -(side - 1) / 2; row <= side / 2; ++row) {
    for (int64_t column = -(side - 1) / 2; column <= side / 2; ++column)
      ids.push_back(graph.id(node) + row * graph.grid()->width + column);
  }
  return ids;
}

bool IsLegal(const Mover& unit, NodeIndex next) {
  const Graph& graph = *unit.index->graph;
  return next == unit.node || std::ranges::any_of(graph.arcs(unit.node), [&](ArcIndex arc) {
           return graph.head(arc) == next && unit.index->costs->open(arc);
         });
}

}  // namespace

void Fleet::Scatter(std::span<const Index* const> kinds, std::span<const NodeIndex> nodes,
                    std::mt19937& random) {
  std::set<NodeId> taken;
  for (const Index* index : kinds) {
    for (int attempt = 0; attempt < 100; ++attempt) {
      const NodeIndex node = nodes[random() % nodes.size()];
      const Mover unit{index, node, node};
      const std::vector<NodeId> ids = IdsUnder(unit, node);
      if (index->costs->barred(node) ||
          std::ranges::any_of(ids, [&](NodeId id) { return taken.contains(id); }))
        continue;
      taken.insert(ids.begin(), ids.end());
      units.push_back(unit);
      break;
    }
  }
}

std::string Fleet::Step() {
  const std::vector<MoverStep> planned = PlanMoves(units);
  std::map<NodeId, size_t> after;
  std::map<std::pair<NodeIndex, NodeIndex>, size_t> edges;
  std::map<std::pair<double, double>, size_t> middles;  // Of the steps between cells.
  for (size_t i = 0; i < units.size(); ++i) {
    const Graph& graph = *units[i].index->graph;
    const NodeIndex from = units[i].node;
    const NodeIndex to = planned[i].next;
    const auto fault = [&](std::string_view what, size_t other) {
      return fmt::format("unit {}, from {} to {}, {} unit {}", i, graph.id(from), graph.id(to),
                         what, other);
    };
    if (!IsLegal(units[i], to)) return fault("takes no open edge;", i);
    for (const NodeId id : IdsUnder(units[i], to)) {
      if (!after.emplace(id, i).second) return fault("lands on", after[id]);
    }
    if (from == to) continue;
    if (edges.contains({to, from})) return fault("swaps with", edges[{to, from}]);
    edges[{from, to}] = i;
    if (!graph.is_cell(from) || !graph.is_cell(to) ||
        Distance(graph.position(from), graph.position(to)) > 1.5)
      continue;
    for (const NodeId id : IdsUnder(units[i], from)) {
      const Position middle =
          graph.grid()->PositionOf(id) + (graph.position(to) - graph.position(from)) * 0.5;
      if (!middles.emplace(std::pair(middle.x, middle.y), i).second)
        return fault("crosses", middles[{middle.x, middle.y}]);
    }
  }
  Take(planned);
  return "";
}

void Fleet::Take(const std::vector<MoverStep>& planned) {
  moves = planned;
  for (size_t i = 0; i < units.size(); ++i) {
    units[i].node = moves[i].next;
    units[i].priority = moves[i].priority;
  }
}

std::string Fleet::Settle(int max_steps) {
  for (int step = 0; step < max_steps; ++step) {
    if (std::string fault = Step(); !fault.empty()) return fault;
    if (std::ranges::all_of(units, [](const Mover& unit) { return unit.node == unit.goal; }))
      return "";
  }
  return "they never all arrive";
}

std::vector<NodeIndex> MainNodes(const Index& index) {
  const Graph& graph = *index.graph;
  std::vector<NodeIndex> most;
  std::vector<bool> seen(graph.node_count());
  for (const NodeIndex hub : graph.nodes()) {
    if (seen[Raw(hub)] || index.costs->barred(hub)) continue;
    std::vector<NodeIndex> part;
    for (const NodeIndex node : graph.nodes()) {
      if (node != hub && (index.costs->barred(node) || !index.router().Distance(hub, node) ||
                          !index.router().Distance(node, hub)))
        continue;
      seen[Raw(node)] = true;
      part.push_back(node);
    }
    if (part.size() > most.size()) most = std::move(part);
  }
  return most;
}

}  // namespace signpost::testing
