#include "core/index/spatial_index.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <nanoflann.hpp>
#include <utility>

namespace signpost {
namespace {

// The names of the methods in these two classes are nanoflann's.
// NOLINTBEGIN(readability-identifier-naming)

struct Points {
  size_t kdtree_get_point_count() const { return nodes.size(); }
  double kdtree_get_pt(size_t point, size_t axis) const {
    const Position& position = graph.position(nodes[point]);
    return axis == 0 ? position.x : (axis == 1 ? position.y : position.z);
  }
  template <class Box>
  bool kdtree_get_bbox(Box& /*box*/) const {
    return false;
  }

  const Graph& graph;
  std::vector<NodeIndex> nodes;
};

// Collects the best matches. Unlike nanoflann's own, it breaks ties by id and can leave nodes out.
class Matches {
 public:
  // `off_plane` is the square of the part of every distance that the tree does not see.
  Matches(const Points& points, const NearestOptions& options, double off_plane)
      : points_(points), options_(options), off_plane_(off_plane) {
    SetReach(options.max_distance * options.max_distance * kSlack - off_plane);
  }

  bool addPoint(double squared_distance, uint32_t point) {
    const NodeIndex node = points_.nodes[point];
    if (std::sqrt(squared_distance + off_plane_) > options_.max_distance) return true;
    if (!options_.include_closed && points_.graph.closed(node)) return true;
    const std::pair match(squared_distance, node);
    found_.insert(std::ranges::upper_bound(found_, match), match);
    if (found_.size() > options_.count) found_.pop_back();
    if (full()) SetReach(found_.back().first);
    return true;
  }
  double worstDist() const { return squared_reach_; }
  bool full() const { return found_.size() == options_.count; }

  std::vector<NearbyNode> Result() const {
    std::vector<NearbyNode> result;
    result.reserve(found_.size());
    for (const auto& [squared, node] : found_)
      result.push_back({node, std::sqrt(squared + off_plane_)});
    return result;
  }

 private:
  static constexpr double kSlack = 1 + 1e-14;

  // A little further than asked, since nanoflann offers only what is strictly nearer.
  void SetReach(double squared) {
    squared_reach_ = squared * kSlack + std::numeric_limits<double>::min();
  }

  const Points& points_;
  const NearestOptions& options_;
  double off_plane_;
  std::vector<std::pair<double, NodeIndex>> found_;  // With squared distances, ascending.
  double squared_reach_ = 0;
};

// NOLINTEND(readability-identifier-naming)

Points PointsOf(const Graph& graph) {
  Points points{graph, {}};
  for (const NodeIndex node : graph.nodes()) {
    if (graph.has_position(node)) points.nodes.push_back(node);
  }
  return points;
}

}  // namespace

class SpatialIndex::Tree {
 public:
  explicit Tree(const Graph& graph)
      : points_(PointsOf(graph)), tree_(3, points_), bytes_(tree_.usedMemory(tree_)) {}

  std::vector<NearbyNode> Nearest(const Position& position, const NearestOptions& options) const {
    // A flat map is searched from its own plane. From far above it, every node would seem equally
    // near.
    std::array<double, 3> query = {position.x, position.y, position.z};
    double off_plane = 0;
    for (size_t axis = 0; axis < query.size(); ++axis) {
      const auto [low, high] = tree_.root_bbox[axis];
      if (low == high) off_plane += std::pow(std::exchange(query[axis], low) - low, 2);
    }
    Matches matches(points_, options, off_plane);
    tree_.findNeighbors(matches, query.data(), {});
    return matches.Result();
  }

  size_t bytes() const { return bytes_ + points_.nodes.size() * sizeof(NodeIndex); }

 private:
  Points points_;
  nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<double, Points>, Points, 3>
      tree_;
  size_t bytes_;
};

SpatialIndex::SpatialIndex(std::shared_ptr<const Graph> graph)
    : graph_(std::move(graph)),
      tree_(graph_->has_positions() ? std::make_unique<Tree>(*graph_) : nullptr) {}

SpatialIndex::~SpatialIndex() = default;

std::vector<NearbyNode> SpatialIndex::Nearest(const Position& position,
                                              const NearestOptions& options) const {
  if (!tree_ || options.count == 0) return {};
  return tree_->Nearest(position, options);
}

size_t SpatialIndex::bytes() const { return tree_ ? tree_->bytes() : 0; }

}  // namespace signpost
