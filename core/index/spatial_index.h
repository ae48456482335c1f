#pragma once

#include <functional>
#include <limits>
#include <memory>
#include <vector>

#include "core/graph/graph.h"

namespace signpost {

struct NearbyNode {
  NodeIndex node;
  double distance;
};

struct NearbyEdge {
  ArcIndex arc;     // The edge, from its source to its target.
  double fraction;  // How far along it the nearest point is.
  Position point;
  double distance;
};

struct NearestLimits {
  size_t count = 1;
  // Both are inclusive. The second is along the map's up axis.
  double max_distance = std::numeric_limits<double>::infinity();
  double max_height_difference = std::numeric_limits<double>::infinity();
};

// Finds the nodes and edges near a position. Immutable and thread-safe.
class SpatialIndex {
 public:
  explicit SpatialIndex(std::shared_ptr<const Graph> graph);
  ~SpatialIndex();

  // The nearest nodes that `accept` takes; of equally near ones, the lower id first.
  std::vector<NearbyNode> NearestNodes(const Position& position, const NearestLimits& limits,
                                       const std::function<bool(NodeIndex)>& accept) const;

  // The same for edges, without leaps. Also returns any that are no more than `slack` further away
  // than the last of those asked for.
  std::vector<NearbyEdge> NearestEdges(const Position& position, const NearestLimits& limits,
                                       double slack,
                                       const std::function<bool(const NearbyEdge&)>& accept) const;

  // Whether agents cross the edge without walking along it: it is tagged "jump" or "teleporter",
  // or is an edge of some length that costs nothing.
  static bool IsLeap(const Graph& graph, ArcIndex arc);

  size_t bytes() const;

 private:
  class NodeTree;
  class EdgeTree;

  // For a map that is only a grid. Gives kNoNode on the border between two cells.
  NearbyNode NearestCell(const Position& position) const;

  std::shared_ptr<const Graph> graph_;
  bool only_cells_ = false;
  std::unique_ptr<NodeTree> nodes_;
  std::unique_ptr<NodeTree> rim_;           // If there are only cells: those beside a wall.
  std::unique_ptr<EdgeTree> listed_edges_;  // A grid's steps are found through their nodes.
};

}  // namespace signpost
