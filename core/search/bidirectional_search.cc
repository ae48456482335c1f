#include "core/search/bidirectional_search.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <queue>

namespace signpost {
namespace {

constexpr Ticks kUnreached = kInfinite<Ticks>;

// One direction's search. It is reused between queries, and resets only what the last one touched.
class Frontier {
 public:
  struct Step {
    NodeIndex from;
    ArcIndex arc;
  };

  void Restart(size_t node_count, NodeIndex origin) {
    for (const NodeIndex node : touched_) distances_[node] = kUnreached;
    touched_.clear();
    queue_ = {};
    if (distances_.size() < node_count) {
      distances_.resize(node_count, kUnreached);
      steps_.resize(node_count);
    }
    Offer(origin, 0, {kNoNode, kNoArc});
  }

  // Returns whether `distance` is the best yet for `node`.
  bool Offer(NodeIndex node, Ticks distance, Step step) {
    if (distance >= distances_[node]) return false;
    if (distances_[node] == kUnreached) touched_.push_back(node);
    distances_[node] = distance;
    steps_[node] = step;
    queue_.emplace(distance, node);
    return true;
  }

  // The distance of the nearest unsettled node.
  Ticks Radius() {
    while (!queue_.empty() && queue_.top().first > distances_[queue_.top().second]) queue_.pop();
    return queue_.empty() ? kUnreached : queue_.top().first;
  }

  NodeIndex Pop() {
    const NodeIndex node = queue_.top().second;
    queue_.pop();
    return node;
  }

  // Appends the arcs from `node` back to the origin.
  void Trace(NodeIndex node, std::vector<ArcIndex>& arcs) const {
    for (; steps_[node].arc != kNoArc; node = steps_[node].from) arcs.push_back(steps_[node].arc);
  }

  Ticks distance(NodeIndex node) const { return distances_[node]; }
  size_t reached() const { return touched_.size(); }

 private:
  using Entry = std::pair<Ticks, NodeIndex>;

  Array<NodeIndex, Ticks> distances_;
  Array<NodeIndex, Step> steps_;
  std::vector<NodeIndex> touched_;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue_;
};

class BidirectionalSearch final : public Router {
 public:
  BidirectionalSearch(std::shared_ptr<const Graph> graph, const TickScale& scale)
      : graph_(std::move(graph)),
        scale_(scale),
        first_incoming_(graph_->node_count() + 1, 0),
        incoming_(graph_->arc_count()) {
    for (const NodeIndex head : graph_->heads()) ++first_incoming_[head];
    for (const NodeIndex node : graph_->nodes())
      first_incoming_[Next(node)] += first_incoming_[node];
    for (const NodeIndex tail : graph_->nodes()) {
      for (const ArcIndex arc : graph_->arcs(tail)) {
        incoming_[--first_incoming_[graph_->head(arc)]] = {tail, arc};
      }
    }
  }

  std::optional<Ticks> Distance(NodeIndex start, NodeIndex goal) const override {
    const std::vector<ArcIndex> route = Route(start, goal);
    if (route.empty()) return std::nullopt;
    Ticks total = 0;
    for (const ArcIndex arc : route) total += scale_.ToTicks(graph_->cost(arc));
    return total;
  }

  ArcIndex FirstArc(NodeIndex start, NodeIndex goal) const override {
    const std::vector<ArcIndex> route = Route(start, goal);
    return route.empty() ? kNoArc : route.front();
  }

  std::vector<ArcIndex> Route(NodeIndex start, NodeIndex goal) const override {
    thread_local Frontier forward;
    thread_local Frontier backward;
    forward.Restart(graph_->node_count(), start);
    backward.Restart(graph_->node_count(), goal);

    Ticks best = kUnreached;
    NodeIndex meeting = kNoNode;
    const auto relax = [&](Frontier& side, NodeIndex from, ArcIndex arc, NodeIndex to) {
      const double cost = graph_->cost(arc);
      if (std::isinf(cost)) return;
      if (!side.Offer(to, side.distance(from) + scale_.ToTicks(cost), {from, arc})) return;
      if (const Ticks through = forward.distance(to) + backward.distance(to); through < best) {
        best = through;
        meeting = to;
      }
    };
    while (forward.Radius() + backward.Radius() < best) {
      if (forward.reached() <= backward.reached()) {
        const NodeIndex node = forward.Pop();
        for (const ArcIndex arc : graph_->arcs(node)) relax(forward, node, arc, graph_->head(arc));
      } else {
        const NodeIndex node = backward.Pop();
        for (const uint32_t i : Range(first_incoming_[node], first_incoming_[Next(node)])) {
          relax(backward, node, incoming_[i].arc, incoming_[i].from);
        }
      }
    }

    std::vector<ArcIndex> route;
    if (meeting == kNoNode) return route;
    forward.Trace(meeting, route);
    std::ranges::reverse(route);
    backward.Trace(meeting, route);
    return route;
  }

 private:
  std::shared_ptr<const Graph> graph_;
  TickScale scale_;
  Array<NodeIndex, uint32_t> first_incoming_;
  Array<uint32_t, Frontier::Step> incoming_;
};

}  // namespace

std::shared_ptr<const Router> MakeBidirectionalSearch(std::shared_ptr<const Graph> graph,
                                                      const TickScale& scale) {
  return std::make_shared<BidirectionalSearch>(std::move(graph), scale);
}

size_t BidirectionalSearchBytes(const Graph& graph) {
  return graph.node_count() * sizeof(uint32_t) + graph.arc_count() * sizeof(Frontier::Step);
}

}  // namespace signpost
