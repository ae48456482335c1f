#include "core/query/nearest_reachable.h"

#include <algorithm>

#include "core/query/many_goals.h"

namespace signpost {
namespace {

constexpr size_t kMaxEquallyClose = 32;

}  // namespace

NodeIndex NearestReachable::Find(const Location& start, const Location& goal) {
  std::vector<NodeIndex> starts;
  for (const EdgePart& departure : DeparturesFrom(map_.index, map_.extent(), start, map_.work))
    starts.push_back(departure.node);
  if (starts.empty()) starts.push_back(NodeOf(map_.index, start));
  if (starts.front() == kNoNode) return kNoNode;

  if (goal.node == kNoNode || map_.graph().has_position(goal.node)) {
    Closest& closest = by_goal_[{goal.point.x, goal.point.y, goal.point.z}];
    if (closest.from == kNoNode || !ReachTheSame(closest.from, starts)) {
      closest = {ReachTheSame(starts.front(), starts) ? starts.front() : kNoNode,
                 ClosestInSpace(starts, goal.point)};
    }
    if (!closest.nodes.empty())
      return CheapestEnds(map_.index, starts, closest.nodes, map_.work).goal;
  }
  if (!Spend(map_.work, map_.graph().arc_count())) return kNoNode;
  return goal.node == kNoNode ? starts.front() : ClosestInSteps(starts, goal.node);
}

std::vector<NodeIndex> NearestReachable::ClosestInSpace(std::span<const NodeIndex> starts,
                                                        const Position& target) {
  const Flood* flood = FloodsToFindNearest(map_.index) ? &FloodFrom(starts) : nullptr;
  const auto is_reachable = [&](NodeIndex node) {
    // An agent inside closed cells walks out of them, and so can end in none.
    if (map_.graph().is_cell(node) && map_.costs().barred(node)) return false;
    if (flood != nullptr) return !std::isinf(flood->cost(node));
    return std::ranges::any_of(starts, [&](NodeIndex start) { return Reaches(start, node); });
  };
  NearestLimits limits{.work = map_.work};
  const std::vector<NearbyNode> first = map_.spatial.NearestNodes(target, limits, is_reachable);
  if (first.empty()) return {};
  limits.count = kMaxEquallyClose;
  limits.max_distance = first.front().distance;
  std::vector<NodeIndex> nodes = {first.front().node};
  for (const NearbyNode& tie : map_.spatial.NearestNodes(target, limits, is_reachable)) {
    if (tie.node != nodes.front()) nodes.push_back(tie.node);
  }
  return nodes;
}

// Breadth first from the goal, whatever the edges' directions and closures.
NodeIndex NearestReachable::ClosestInSteps(std::span<const NodeIndex> starts, NodeIndex goal) {
  const Graph& graph = map_.graph();
  // Here the flood's costs count too, so it must be from these very starts.
  flooded_from_ = kNoNode;
  const Flood& reachable = FloodFrom(starts);
  std::vector<bool> seen(graph.node_count());
  std::vector<NodeIndex> ring;
  const auto add = [&](NodeIndex node) {
    if (!seen[Raw(node)]) ring.push_back(node);
    seen[Raw(node)] = true;
  };
  add(goal);
  while (!ring.empty()) {
    const NodeIndex best =
        std::ranges::min(ring, {}, [&](NodeIndex node) { return reachable.cost(node); });
    if (!std::isinf(reachable.cost(best))) return best;
    for (const NodeIndex node : std::exchange(ring, {})) {
      for (const ArcIndex arc : graph.incoming(node)) add(graph.tail(arc));
      for (const ArcIndex arc : graph.arcs(node)) add(graph.head(arc));
    }
  }
  return starts.front();
}

// The last flood serves again if it reached the same nodes.
const Flood& NearestReachable::FloodFrom(std::span<const NodeIndex> starts) {
  if (flooded_from_ != kNoNode && ReachTheSame(flooded_from_, starts)) return *flood_;
  flooded_from_ = ReachTheSame(starts.front(), starts) ? starts.front() : kNoNode;
  Spend(map_.work, map_.graph().arc_count());
  flood_.reset();
  flood_ = Flood(map_.costs(), map_.index.scale, Heading::kFromOrigins,
                 OriginsOf(map_.costs(), starts), {.abandoned = abandoned_});
  return *flood_;
}

bool NearestReachable::Reaches(NodeIndex start, NodeIndex node) const {
  return Spend(map_.work, kStepsPerLookup) &&
         TicksBetween(map_.index, start, node, map_.work) != kNoRoute;
}

bool NearestReachable::ReachTheSame(NodeIndex node, std::span<const NodeIndex> others) const {
  return std::ranges::all_of(
      others, [&](NodeIndex other) { return Reaches(node, other) && Reaches(other, node); });
}

}  // namespace signpost
