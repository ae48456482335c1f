// The nodes and edges nearest to a position in a straight line, as ClosestNode and ClosestEdge
// list them. For the place that a position stands for, see location.h.
#pragma once

#include <vector>

#include "core/index/index.h"
#include "core/index/spatial_index.h"

namespace signpost {

// Which nodes or edges count, and how many are wanted.
struct SnapOptions {
  NearestLimits limits{};
  // Also takes what is closed, or barred to the index's profile.
  bool include_closed = false;
  // Unless kNoNode, takes only what has a route to this node.
  NodeIndex must_reach = kNoNode;
  // If set, it says instead which nodes have such a route. The edges of a surface cannot tell.
  std::function<bool(NodeIndex)> reaches{};
};

// Returns up to limits.count nodes that `options` admits, nearest first.
std::vector<NearbyNode> SnapToNodes(const Index& index, const SpatialIndex& spatial,
                                    const Position& position, const SnapOptions& options = {});

// Returns up to limits.count edges, nearest first. An edge counts as open if it can be walked in
// some direction, and is given in such a direction.
std::vector<NearbyEdge> SnapToEdges(const Index& index, const SpatialIndex& spatial,
                                    const Position& position, const SnapOptions& options = {});

}  // namespace signpost
