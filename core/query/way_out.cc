#include "core/query/way_out.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/match.h>

#include <algorithm>
#include <queue>
#include <tuple>

namespace signpost {
namespace {

constexpr double kEqualLengths = 1 + 1e-9;
constexpr size_t kStepsPerNode = 32;

template <class T>
using MinQueue = std::priority_queue<T, std::vector<T>, std::greater<>>;

// Straight steps only, so that a way out never squeezes between two corners.
bool IsStraightStep(const Graph& graph, ArcIndex arc) {
  if (!graph.is_grid_step(arc)) return false;
  const Position& a = graph.position(graph.edge(arc).source);
  const Position& b = graph.position(graph.edge(arc).target);
  return a.x == b.x || a.y == b.y;
}

double LengthOf(const Graph& graph, const Leg& leg) {
  return graph.is_grid_step(leg.arc) ? 1 : leg.cost;
}

// An exit has an open arc. On a grid, a cell that is not barred is one in any case.
bool IsExit(const Costs& costs, NodeIndex node) {
  return (costs.graph().is_cell(node) && !costs.barred(node)) || HasOpenArc(costs, node);
}

// Returns the length of the way out for every node that is shut in. It is computed once for each
// Costs, or a crowd deep inside a large closure would search all of it for each agent and tick.
const Costs::Depths& DepthsOf(const Costs& costs) {
  return costs.closure_depths([](const Costs& edited) {
    Costs::Depths measured;
    ForEachShutIn(
        edited, [](NodeIndex) { return 0.0; },
        [&](const ShutIn& each) { measured[each.node] = each.length; });
    return measured;
  });
}

double DepthOf(const Costs& costs, const Costs::Depths& depths, NodeIndex node) {
  if (const auto depth = depths.find(node); depth != depths.end()) return depth->second;
  return IsExit(costs, node) ? 0 : INFINITY;
}

// Dijkstra's algorithm. Equal lengths are taken in the order in which they were reached, so each
// way is the first of its equals by its steps, and so is any tail of it. With `depths`, it takes
// only the steps that lie on a shortest way.
std::vector<WayOut> SearchWaysOut(const Costs& costs, NodeIndex start, const Costs::Depths* depths,
                                  WorkLimit* work) {
  const Graph& graph = costs.graph();
  const auto spend_on_arcs_of = [&](NodeIndex node) {
    return Spend(work, kStepsPerNode + graph.arcs(node).size() + graph.incoming(node).size());
  };
  if (!spend_on_arcs_of(start) || IsExit(costs, start)) return {};
  struct Reached {
    double length;
    NodeIndex from;
    Leg leg;
  };
  absl::flat_hash_map<NodeIndex, Reached> reached = {{start, {0, kNoNode, {}}}};
  MinQueue<std::tuple<double, size_t, NodeIndex>> queue;
  size_t arrivals = 0;
  queue.emplace(0, arrivals, start);
  std::vector<WayOut> ways;
  while (!queue.empty() && spend_on_arcs_of(std::get<NodeIndex>(queue.top()))) {
    const auto [length, arrival, node] = queue.top();
    queue.pop();
    if (!ways.empty() && length > ways.front().length * kEqualLengths) break;
    if (length > reached.at(node).length) continue;
    if (IsExit(costs, node)) {
      WayOut& way = ways.emplace_back(WayOut{.legs = {}, .length = length});
      for (NodeIndex at = node; at != start; at = reached.at(at).from)
        way.legs.push_back(reached.at(at).leg);
      std::ranges::reverse(way.legs);
      for (const Leg& leg : way.legs) way.cost += leg.cost;
      continue;
    }
    for (const Leg& step : StepsThroughClosure(costs, node)) {
      const Reached way{length + LengthOf(graph, step), node, step};
      if (depths != nullptr && way.length + DepthOf(costs, *depths, step.to) >
                                   DepthOf(costs, *depths, start) * kEqualLengths)
        continue;
      const auto [known, added] = reached.try_emplace(step.to, way);
      if (!added && known->second.length <= way.length) continue;
      known->second = way;
      queue.emplace(way.length, ++arrivals, step.to);
    }
  }
  std::ranges::sort(ways, {}, &WayOut::exit);
  return ways;
}

// Returns nullopt if the closure is too large for a short search.
std::optional<std::vector<WayOut>> FindWaysOutNearby(const Costs& costs, NodeIndex start,
                                                     WorkLimit* work) {
  constexpr size_t kShortSearch = 2'000;
  if (!Spend(work, costs.graph().arcs(start).size()) || IsExit(costs, start))
    return std::vector<WayOut>();
  WorkLimit nearby(kShortSearch);
  std::vector<WayOut> ways = SearchWaysOut(costs, start, nullptr, &nearby);
  Spend(work, kShortSearch / 4);
  return nearby.exceeded() ? std::nullopt : std::optional(std::move(ways));
}

bool SpendOnDepths(const Costs& costs, WorkLimit* work) {
  return Spend(work, costs.graph().edges().size() * kStepsPerNode);
}

}  // namespace

bool IsAisle(const Graph& graph, ArcIndex arc) {
  const Note& note = graph.note(graph.edge(arc));
  const size_t word_length =
      std::min(note.name.substr(0, 6).find_first_of(" -_"), note.name.size());
  return absl::EqualsIgnoreCase({note.name.data(), word_length}, "aisle") ||
         std::ranges::binary_search(note.tags, std::string_view("aisle"));
}

bool IsInsideArea(const Costs& costs, ArcIndex arc) {
  const Edge& edge = costs.graph().edge(arc);
  return costs.closed_by_area_alone(edge.source) && costs.closed_by_area_alone(edge.target) &&
         costs.edge_open(arc);
}

bool HasOpenArc(const Costs& costs, NodeIndex node) {
  for (const ArcIndex arc : costs.graph().arcs(node)) {
    if (costs.open(arc)) return true;
  }
  return false;
}

std::vector<Leg> StepsThroughClosure(const Costs& costs, NodeIndex node) {
  const Graph& graph = costs.graph();
  std::vector<Leg> steps;
  const auto offer = [&](NodeIndex to, ArcIndex arc) {
    // A closed node is a locked door to an agent that is not in a closed one already.
    if (costs.closed(node) || !costs.closed(to))
      steps.push_back({to, costs.IgnoringClosures(arc), arc});
  };
  for (const ArcIndex arc : graph.arcs(node)) {
    const bool passable = graph.is_grid_step(arc)
                              ? IsStraightStep(graph, arc) && costs.edge_open(arc)
                              : IsAisle(graph, arc) || IsInsideArea(costs, arc);
    if (passable) offer(graph.head(arc), arc);
  }
  // No closure made a dead end out of a node that never had a way on.
  if (graph.arcs(node).empty()) return steps;
  for (const ArcIndex arc : graph.incoming(node)) {
    if (graph.edge(arc).one_way && IsAisle(graph, arc)) offer(graph.tail(arc), arc);
  }
  return steps;
}

std::vector<WayOut> FindWaysOut(const Costs& costs, NodeIndex start, WorkLimit* work) {
  if (auto nearby = FindWaysOutNearby(costs, start, work)) return *std::move(nearby);
  if (!SpendOnDepths(costs, work) || !DepthsOf(costs).contains(start)) return {};
  return SearchWaysOut(costs, start, &DepthsOf(costs), work);
}

double LengthOfWayOut(const Costs& costs, NodeIndex node, WorkLimit* work) {
  if (!Spend(work, costs.graph().arcs(node).size()) || HasOpenArc(costs, node)) return 0;
  if (const auto nearby = FindWaysOutNearby(costs, node, work))
    return nearby->empty() ? INFINITY : nearby->front().length;
  return SpendOnDepths(costs, work) ? DepthOf(costs, DepthsOf(costs), node) : 0;
}

// Runs the search of SearchWaysOut() backwards, from all exits at once.
void ForEachShutIn(const Costs& costs, const std::function<double(NodeIndex)>& remaining,
                   const std::function<void(const ShutIn&)>& found) {
  const Graph& graph = costs.graph();
  // The length of the way out, the cost to the goal, the node, and its next one.
  MinQueue<std::tuple<double, double, NodeIndex, NodeIndex>> queue;
  absl::flat_hash_map<NodeIndex, std::vector<std::pair<NodeIndex, Leg>>> steps_into;
  for (const NodeIndex node : graph.nodes()) {
    if (IsExit(costs, node)) continue;
    for (const Leg& step : StepsThroughClosure(costs, node)) {
      if (IsExit(costs, step.to)) {
        queue.emplace(LengthOf(graph, step), step.cost + remaining(step.to), node, step.to);
      } else {
        steps_into[step.to].emplace_back(node, step);
      }
    }
  }
  std::vector<bool> settled(queue.empty() ? 0 : graph.node_count());
  while (!queue.empty()) {
    const auto [length, cost, node, next] = queue.top();
    queue.pop();
    if (settled[Raw(node)]) continue;
    settled[Raw(node)] = true;
    if (!std::isinf(cost)) found({node, next, cost, length});
    for (const auto& [from, step] : steps_into[node])
      queue.emplace(length + LengthOf(graph, step), cost + step.cost, from, node);
  }
}

}  // namespace signpost
