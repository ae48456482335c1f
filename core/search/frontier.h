// Dijkstra's algorithm a step at a time, which floods and the bidirectional search share.
#pragma once

#include <cassert>
#include <functional>
#include <queue>
#include <vector>

#include "core/graph/ticks.h"

namespace signpost {

// Which way a search walks the arcs.
enum class Heading : uint8_t { kFromOrigins, kToOrigins };

// About the most that a search or a flood, with its result, takes for each node of the map.
inline constexpr size_t kSearchBytesPerNode = 64;

// The state of one run of Dijkstra's algorithm. It can be reused, and then resets only what the
// last run touched. Takes 20 bytes a node. Not thread-safe.
class Frontier {
 public:
  static constexpr Ticks kUnreached = kInfinite<Ticks>;

  // Begins a new run from `origins`. `costs` and `scale` must outlive the run.
  void Restart(const Costs& costs, const TickScale& scale, Heading heading,
               std::span<const NodeIndex> origins) {
    costs_ = &costs;
    scale_ = &scale;
    heading_ = heading;
    for (const NodeIndex node : touched_) distances_[node] = kUnreached;
    touched_.clear();
    queue_ = {};
    if (distances_.size() < costs.graph().node_count()) {
      distances_.resize(costs.graph().node_count(), kUnreached);
      arcs_.resize(distances_.size());
    }
    for (const NodeIndex origin : origins) Offer(origin, 0, kNoArc);
  }

  // Adds an origin that starts at `distance`. Returns whether that is nearer than it was.
  bool AddOrigin(NodeIndex origin, Ticks distance) { return Offer(origin, distance, kNoArc); }

  // The distance of the nearest unsettled node; kUnreached once there is none.
  Ticks Radius() {
    while (!queue_.empty() && queue_.top().first > distances_[queue_.top().second]) queue_.pop();
    return queue_.empty() ? kUnreached : queue_.top().first;
  }

  // Settles the nearest node and returns it, calling improved(other) for each node that it brings
  // closer. Requires that Radius() has just found such a node.
  template <class Improved>
  NodeIndex Settle(const Improved& improved) {
    assert(!queue_.empty());
    const auto [distance, node] = queue_.top();
    queue_.pop();
    const Graph& graph = costs_->graph();
    const auto relax = [&, from = distance](ArcIndex arc, NodeIndex other) {
      if (costs_->open(arc) && Offer(other, from + scale_->ToTicks((*costs_)[arc]), arc))
        improved(other);
    };
    if (heading_ == Heading::kFromOrigins) {
      for (const ArcIndex arc : graph.arcs(node)) relax(arc, graph.head(arc));
    } else {
      for (const ArcIndex arc : graph.incoming(node)) relax(arc, graph.tail(arc));
    }
    return node;
  }

  Ticks distance(NodeIndex node) const { return distances_[node]; }
  size_t reached_count() const { return touched_.size(); }
  size_t bytes() const {
    return distances_.bytes() + arcs_.bytes() + touched_.capacity() * sizeof(NodeIndex) +
           queue_.size() * sizeof(Entry);
  }
  // Returns the arc between a reached node and the next one towards its origin; kNoArc at an
  // origin.
  ArcIndex arc(NodeIndex node) const { return arcs_[node]; }
  NodeIndex towards_origin(NodeIndex node) const {
    return heading_ == Heading::kFromOrigins ? costs_->graph().tail(arc(node))
                                             : costs_->graph().head(arc(node));
  }
  // Appends the arcs from `node` to its origin.
  void Trace(NodeIndex node, std::vector<ArcIndex>& arcs) const {
    for (; arc(node) != kNoArc; node = towards_origin(node)) arcs.push_back(arc(node));
  }

 private:
  using Entry = std::pair<Ticks, NodeIndex>;

  bool Offer(NodeIndex node, Ticks distance, ArcIndex arc) {
    if (distance >= distances_[node]) return false;
    if (distances_[node] == kUnreached) touched_.push_back(node);
    distances_[node] = distance;
    arcs_[node] = arc;
    queue_.emplace(distance, node);
    return true;
  }

  const Costs* costs_ = nullptr;
  const TickScale* scale_ = nullptr;
  Heading heading_ = Heading::kFromOrigins;
  Array<NodeIndex, Ticks> distances_;
  Array<NodeIndex, ArcIndex> arcs_;
  std::vector<NodeIndex> touched_;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue_;
};

}  // namespace signpost
