#pragma once

#include <limits>
#include <memory>
#include <vector>

#include "core/graph/graph.h"

namespace signpost {

struct NearbyNode {
  NodeIndex node;
  double distance;
};

struct NearestOptions {
  size_t count = 1;
  double max_distance = std::numeric_limits<double>::infinity();  // Inclusive.
  bool include_closed = false;
};

// A k-d tree over the nodes that have positions. Immutable and thread-safe.
class SpatialIndex {
 public:
  explicit SpatialIndex(std::shared_ptr<const Graph> graph);
  ~SpatialIndex();

  // Nearest first; of equally near nodes, the lower id first.
  std::vector<NearbyNode> Nearest(const Position& position, const NearestOptions& options) const;

  size_t bytes() const;

 private:
  class Tree;

  std::shared_ptr<const Graph> graph_;
  std::unique_ptr<Tree> tree_;
};

}  // namespace signpost
