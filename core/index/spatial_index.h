// Finds what is near a position, in a straight line and whatever the edits and the profile.
#pragma once

#include <functional>
#include <limits>
#include <memory>
#include <vector>

#include "core/base/work_limit.h"
#include "core/graph/extent.h"

namespace signpost {

// A result of SpatialIndex::NearestNodes().
struct NearbyNode {
  NodeIndex node;
  double distance;
};

// The point of an edge that is nearest to some position.
struct NearbyEdge {
  ArcIndex arc;     // The edge, from its source to its target.
  double fraction;  // How far along it the nearest point is.
  Position point;
  double distance;
};

// How many results a search for the nearest wants, and how far it may look.
struct NearestLimits {
  size_t count = 1;
  // Both limits are inclusive. Height is measured along the map's up axis.
  double max_distance = std::numeric_limits<double>::infinity();
  double max_height_difference = std::numeric_limits<double>::infinity();
  WorkLimit* work = nullptr;
};

// Finds the nodes and edges near a position. Immutable and thread-safe.
class SpatialIndex {
 public:
  explicit SpatialIndex(std::shared_ptr<const Graph> graph);
  ~SpatialIndex();

  const Graph& graph() const { return *graph_; }
  const Extent& extent() const { return extent_; }
  // Whether the map is a grid or a map of waypoints, with no other node and no listed edge; or
  // a surface with no listed edge that is walked along.
  bool has_only_floor() const { return has_only_floor_; }

  // On a grid or a map of waypoints: the cell that the position is in or above, or if that is a
  // wall, the nearest that is none. Of equally near ones, the lower id.
  std::optional<NodeId> NearestOpenCell(const Position& position, WorkLimit* work) const;

  // The nearest nodes that `accept` takes; of equally near ones, the lower id first.
  std::vector<NearbyNode> NearestNodes(const Position& position, const NearestLimits& limits,
                                       const std::function<bool(NodeIndex)>& accept) const;

  // Returns the nearest edges that `accept` takes, and never a leap. Beyond limits.count, it also
  // returns up to 16 that are at most `slack` further away than the last one asked for.
  std::vector<NearbyEdge> NearestEdges(const Position& position, const NearestLimits& limits,
                                       double slack,
                                       const std::function<bool(const NearbyEdge&)>& accept) const;

  size_t bytes() const;

 private:
  class PointTree;
  class EdgeTree;

  bool IsOutOfReach(const Position& position, const NearestLimits& limits) const;

  std::shared_ptr<const Graph> graph_;
  Extent extent_;
  bool has_only_floor_ = false;
  std::unique_ptr<PointTree> nodes_;
  std::vector<Position> rim_cells_;  // The open cells beside a wall or the grid's edge.
  std::unique_ptr<PointTree> rim_;
  std::unique_ptr<EdgeTree> listed_edges_;  // A grid's steps are found through their nodes.
};

}  // namespace signpost
