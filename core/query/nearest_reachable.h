// Where to go instead of a goal that cannot be reached.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>
#include <functional>
#include <vector>

#include "core/query/trips.h"
#include "core/search/flood.h"

namespace signpost {

// Whether NearestReachable floods the map even for a goal with a position. With all the labels, it
// asks them about the nodes near the goal instead.
inline bool FloodsToFindNearest(const Index& index) {
  return !index.answers_by_lookup() || index.has_partial_labels();
}

// Finds the reachable node that is closest to a goal. Closeness is the straight line, or without
// positions the steps over any edges. Among equals, the one that is cheapest to reach wins.
//
// It remembers each goal's closest nodes, for other starts that reach the same part of the map.
// Both arguments must outlive it. Not thread-safe.
class NearestReachable {
 public:
  // A flood of the map stops once `abandoned` returns true.
  NearestReachable(const MapView& map, const std::function<bool()>& abandoned)
      : map_(map), abandoned_(abandoned) {}

  // Requires two known locations. Returns kNoNode if the start reaches no node at all.
  NodeIndex Find(const Location& start, const Location& goal);

 private:
  struct Closest {
    NodeIndex from = kNoNode;  // A node that reaches just what the start did, if there is one.
    std::vector<NodeIndex> nodes;
  };

  std::vector<NodeIndex> ClosestInSpace(std::span<const NodeIndex> starts, const Position& target);
  NodeIndex ClosestInSteps(std::span<const NodeIndex> starts, NodeIndex goal);
  const Flood& FloodFrom(std::span<const NodeIndex> starts);
  bool Reaches(NodeIndex start, NodeIndex node) const;
  bool ReachTheSame(NodeIndex node, std::span<const NodeIndex> others) const;

  const MapView& map_;
  const std::function<bool()>& abandoned_;
  absl::flat_hash_map<std::array<double, 3>, Closest> by_goal_;
  std::optional<Flood> flood_;
  NodeIndex flooded_from_ = kNoNode;  // As Closest::from.
};

}  // namespace signpost
