// One-to-all search: distance fields, and what is within reach of some nodes.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <functional>
#include <limits>
#include <vector>

#include "core/search/frontier.h"

namespace signpost {

// The optimal routes between every node and the nearest of some origins, from one traversal.
// The constructor does the work; afterwards the flood is immutable and thread-safe.
class Flood {
 public:
  struct Origin {
    NodeIndex node;
    double cost = 0;  // What has been spent on the way to the node.
  };
  struct Limits {
    double max_cost = std::numeric_limits<double>::infinity();  // Inclusive.
    size_t max_nodes = SIZE_MAX;
    // Polled now and then. Once it is true the flood stops, incomplete.
    std::function<bool()> abandoned = [] { return false; };
  };

  // `costs` and `scale` must outlive the flood.
  Flood(const Costs& costs, const TickScale& scale, Heading heading,
        const std::vector<Origin>& origins, const Limits& limits)
      : costs_(costs.graph().node_count(), std::numeric_limits<double>::infinity()) {
    frontier_.Restart(costs, scale, heading, {});
    absl::flat_hash_map<NodeIndex, double> spent;
    for (const Origin& origin : origins) {
      if (frontier_.AddOrigin(origin.node, origin.cost == 0 ? 0 : scale.ToTicks(origin.cost)))
        spent[origin.node] = origin.cost;
    }
    // Sums of rounded costs can be a hair over a limit that they meet on paper, and ticks can be
    // out of step with costs by the tolerance of a route.
    const double max_cost = limits.max_cost * (1 + 1e-12);
    for (size_t settled = 1; frontier_.Radius() != Frontier::kUnreached; ++settled) {
      if (scale.ToCost(frontier_.Radius()) > max_cost * (1 + 1e-4) ||
          (settled % 4096 == 0 && limits.abandoned()))
        break;
      const NodeIndex node = frontier_.Settle([](NodeIndex) {});
      const ArcIndex arc = frontier_.arc(node);
      const double cost =
          arc == kNoArc ? spent[node] : costs_[frontier_.towards_origin(node)] + costs[arc];
      if (cost > max_cost) continue;
      if (nodes_.size() == limits.max_nodes) {
        truncated_ = true;
        break;
      }
      costs_[node] = cost;
      nodes_.push_back(node);
    }
  }

  // The nodes within the limits, nearest first.
  const std::vector<NodeIndex>& nodes() const { return nodes_; }
  // Whether Limits::max_nodes left some nodes out.
  bool truncated() const { return truncated_; }
  // The sum of the route's own costs; infinite for a node that is not among nodes().
  double cost(NodeIndex node) const { return costs_[node]; }
  const Frontier& routes() const { return frontier_; }

 private:
  Frontier frontier_;
  Array<NodeIndex, double> costs_;
  std::vector<NodeIndex> nodes_;
  bool truncated_ = false;
};

}  // namespace signpost
