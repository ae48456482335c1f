#include "core/index/spatial_index.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <nanoflann.hpp>
#include <utility>

#include "core/graph/geometry.h"

namespace signpost {
namespace {

// Trees offer only what is strictly within reach, so a reach is widened by a few rounding errors.
double Widened(double squared) {
  return squared * (1 + 1e-14) + std::numeric_limits<double>::min();
}

// The names of the methods in these two classes are nanoflann's.
// NOLINTBEGIN(readability-identifier-naming)

struct Points {
  size_t kdtree_get_point_count() const { return nodes.size(); }
  double kdtree_get_pt(size_t point, size_t axis) const {
    return Coordinate(graph.position(nodes[point]), axis);
  }
  template <class Box>
  bool kdtree_get_bbox(Box& /*box*/) const {
    return false;
  }

  const Graph& graph;
  std::vector<NodeIndex> nodes;
};

template <class Visit>
struct PointVisitor {
  bool addPoint(double squared_distance, uint32_t point) {
    visit(points.nodes[point], squared_distance);
    return true;
  }
  double worstDist() const { return squared_reach; }
  bool full() const { return true; }

  const Points& points;
  const double& squared_reach;
  const Visit& visit;
};

// NOLINTEND(readability-identifier-naming)

Points PointsOf(const Graph& graph) {
  Points points{graph, {}};
  for (const NodeIndex node : graph.nodes()) {
    if (graph.has_position(node)) points.nodes.push_back(node);
  }
  return points;
}

// The open cells beside a wall or the grid's edge.
Points RimOf(const Graph& graph) {
  const Grid& grid = *graph.grid();
  Points rim{graph, {}};
  for (const NodeIndex node : graph.nodes()) {
    const NodeId id = graph.id(node);
    const NodeId x = id % grid.width;
    if (x == 0 || x + 1 == grid.width ||
        !std::ranges::all_of(std::array{id - 1, id + 1, id - grid.width, id + grid.width},
                             [&](NodeId other) { return grid.IsOpen(other); }))
      rim.nodes.push_back(node);
  }
  return rim;
}

bool WithinHeight(const Graph& graph, const Position& a, const Position& b,
                  const NearestLimits& limits) {
  return std::abs(Height(a - b, graph.up_axis())) <= limits.max_height_difference;
}

bool RunsForward(const Graph& graph, ArcIndex arc) {
  return graph.head(arc) == graph.edge(arc).target;
}

}  // namespace

class SpatialIndex::NodeTree {
 public:
  // A position to search from. A flat map is searched from its own plane, because from far above
  // it every node would seem equally near.
  struct Query {
    std::array<double, 3> point;
    double off_plane = 0;  // The square of the part of every distance that the tree does not see.
  };

  explicit NodeTree(Points points)
      : points_(std::move(points)), tree_(3, points_), bytes_(tree_.usedMemory(tree_)) {}

  Query QueryFrom(const Position& position) const {
    Query query{{position.x, position.y, position.z}};
    for (size_t axis = 0; axis < query.point.size(); ++axis) {
      const auto [low, high] = tree_.root_bbox[axis];
      if (low == high) query.off_plane += std::pow(std::exchange(query.point[axis], low) - low, 2);
    }
    return query;
  }

  // Calls visit(node, squared distance) for the nodes within a reach that it may go on lowering.
  template <class Visit>
  void ForEachNear(const Query& query, const double& squared_reach, const Visit& visit) const {
    PointVisitor<Visit> visitor{points_, squared_reach, visit};
    tree_.findNeighbors(visitor, query.point.data(), {});
  }

  size_t bytes() const { return bytes_ + points_.nodes.size() * sizeof(NodeIndex); }

 private:
  Points points_;
  nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<double, Points>, Points, 3>
      tree_;
  size_t bytes_;
};

// Nested bounding boxes over a list of edges that is halved again and again. Box i has the halves
// 2i + 1 and 2i + 2.
class SpatialIndex::EdgeTree {
 public:
  explicit EdgeTree(const Graph& graph) : graph_(graph) {
    if (graph.listed_edges().empty()) return;
    for (const ArcIndex arc : graph.heads().keys()) {
      const Edge& edge = graph.edge(arc);
      if (graph.is_grid_step(arc) || !RunsForward(graph, arc)) continue;
      if (graph.has_position(edge.source) && graph.has_position(edge.target) && !IsLeap(graph, arc))
        arcs_.push_back(arc);
    }
    if (!arcs_.empty()) Build(0, arcs_);
  }

  // Calls visit(arc) for at least the edges within a reach that it may go on lowering.
  template <class Visit>
  void ForEachNear(const Position& position, const double& reach, const Visit& visit) const {
    if (!arcs_.empty()) Descend(0, arcs_, position, reach, visit);
  }

  size_t bytes() const { return arcs_.size() * sizeof(ArcIndex) + boxes_.size() * sizeof(Box); }

 private:
  static constexpr size_t kLeafEdges = 8;

  struct Box {
    double SquaredDistance(const Position& p) const {
      const Position nearest{std::clamp(p.x, low.x, high.x), std::clamp(p.y, low.y, high.y),
                             std::clamp(p.z, low.z, high.z)};
      return Dot(p - nearest, p - nearest);
    }
    void Add(const Position& p) {
      low = {std::min(low.x, p.x), std::min(low.y, p.y), std::min(low.z, p.z)};
      high = {std::max(high.x, p.x), std::max(high.y, p.y), std::max(high.z, p.z)};
    }

    Position low;
    Position high;
  };

  const Position& From(ArcIndex arc) const { return graph_.position(graph_.edge(arc).source); }
  const Position& To(ArcIndex arc) const { return graph_.position(graph_.head(arc)); }

  void Build(size_t index, std::span<ArcIndex> arcs) {
    Box box{From(arcs[0]), From(arcs[0])};
    for (const ArcIndex arc : arcs) {
      box.Add(From(arc));
      box.Add(To(arc));
    }
    boxes_.resize(std::max(boxes_.size(), index + 1));
    boxes_[index] = box;
    if (arcs.size() <= kLeafEdges) return;
    const size_t axis = std::ranges::max(
        {0, 1, 2}, {}, [&](int each) { return Coordinate(box.high - box.low, each); });
    std::ranges::nth_element(arcs, arcs.begin() + std::ssize(arcs) / 2, {}, [&](ArcIndex arc) {
      return Coordinate(From(arc), axis) + Coordinate(To(arc), axis);
    });
    Build(2 * index + 1, arcs.first(arcs.size() / 2));
    Build(2 * index + 2, arcs.subspan(arcs.size() / 2));
  }

  template <class Visit>
  void Descend(size_t index, std::span<const ArcIndex> arcs, const Position& position,
               const double& reach, const Visit& visit) const {
    if (boxes_[index].SquaredDistance(position) >= Widened(reach * reach)) return;
    if (arcs.size() <= kLeafEdges) {
      for (const ArcIndex arc : arcs) visit(arc);
      return;
    }
    const std::array halves = {arcs.first(arcs.size() / 2), arcs.subspan(arcs.size() / 2)};
    const size_t nearer = boxes_[2 * index + 2].SquaredDistance(position) <
                                  boxes_[2 * index + 1].SquaredDistance(position)
                              ? 1
                              : 0;
    for (const size_t half : {nearer, 1 - nearer})
      Descend(2 * index + 1 + half, halves[half], position, reach, visit);
  }

  const Graph& graph_;
  std::vector<ArcIndex> arcs_;
  std::vector<Box> boxes_;
};

SpatialIndex::SpatialIndex(std::shared_ptr<const Graph> graph) : graph_(std::move(graph)) {
  if (!graph_->has_positions()) return;
  // Nodes are in order of id, and cells have a range of ids to themselves.
  only_cells_ =
      graph_->is_cell(NodeIndex{0}) && graph_->is_cell(graph_->nodes()[graph_->node_count() - 1]);
  nodes_ = std::make_unique<NodeTree>(PointsOf(*graph_));
  if (only_cells_) rim_ = std::make_unique<NodeTree>(RimOf(*graph_));
  listed_edges_ = std::make_unique<EdgeTree>(*graph_);
}

SpatialIndex::~SpatialIndex() = default;

NearbyNode SpatialIndex::NearestCell(const Position& position) const {
  const Position center{std::round(position.x), std::round(position.y)};
  // On a border, the tree of all nodes breaks the tie.
  if (std::abs(position.x - center.x) >= 0.5 || std::abs(position.y - center.y) >= 0.5)
    return {kNoNode, 0};
  const NodeIndex cell =
      graph_->FindCell(static_cast<int64_t>(center.x), static_cast<int64_t>(center.y));
  if (cell != kNoNode) return {cell, Distance(position, center)};
  // From within a wall, a cell with four open neighbours is further than one of those.
  const NodeTree::Query query = rim_->QueryFrom(position);
  std::pair nearest(std::numeric_limits<double>::infinity(), kNoNode);
  double squared_reach = nearest.first;
  rim_->ForEachNear(query, squared_reach, [&](NodeIndex node, double squared) {
    nearest = std::min(nearest, {squared, node});
    squared_reach = Widened(nearest.first);
  });
  return {nearest.second, std::sqrt(nearest.first + query.off_plane)};
}

std::vector<NearbyNode> SpatialIndex::NearestNodes(
    const Position& position, const NearestLimits& limits,
    const std::function<bool(NodeIndex)>& accept) const {
  std::vector<NearbyNode> found;  // With squared distances within the tree, until the end.
  if (!nodes_ || limits.count == 0) return found;
  if (only_cells_ && limits.count == 1) {
    const NearbyNode cell = NearestCell(position);
    if (cell.node != kNoNode && cell.distance <= limits.max_distance && accept(cell.node) &&
        (std::isinf(limits.max_height_difference) ||
         WithinHeight(*graph_, position, graph_->position(cell.node), limits)))
      return {cell};
  }
  const NodeTree::Query query = nodes_->QueryFrom(position);
  double squared_reach =
      Widened(Widened(limits.max_distance * limits.max_distance) - query.off_plane);
  const auto key = [](const NearbyNode& match) { return std::pair(match.distance, match.node); };
  nodes_->ForEachNear(query, squared_reach, [&](NodeIndex node, double squared) {
    if (squared >= squared_reach || std::sqrt(squared + query.off_plane) > limits.max_distance)
      return;
    if (!WithinHeight(*graph_, position, graph_->position(node), limits) || !accept(node)) return;
    found.insert(std::ranges::upper_bound(found, std::pair(squared, node), {}, key),
                 {node, squared});
    if (found.size() > limits.count) found.pop_back();
    if (found.size() == limits.count) squared_reach = Widened(found.back().distance);
  });
  for (NearbyNode& match : found) match.distance = std::sqrt(match.distance + query.off_plane);
  return found;
}

std::vector<NearbyEdge> SpatialIndex::NearestEdges(
    const Position& position, const NearestLimits& limits, double slack,
    const std::function<bool(const NearbyEdge&)>& accept) const {
  std::vector<NearbyEdge> found;
  if (!nodes_ || limits.count == 0) return found;
  const Graph& graph = *graph_;
  const NodeTree::Query query = nodes_->QueryFrom(position);
  double reach = 0;
  double squared_node_reach = 0;
  const auto set_reach = [&](double distance) {
    reach = std::min(distance, limits.max_distance);
    // A step within reach has an end that is at most half of a diagonal further along it.
    squared_node_reach = Widened(Widened(reach * reach) - query.off_plane + 0.5);
  };
  const auto key = [](const NearbyEdge& match) { return std::pair(match.distance, match.arc); };
  const auto offer = [&](ArcIndex arc) {
    const Position& from = graph.position(graph.edge(arc).source);
    const Position& to = graph.position(graph.head(arc));
    NearbyEdge match{arc, ClosestFraction(from, to, position), {}, 0};
    match.point = Between(from, to, match.fraction);
    match.distance = Distance(match.point, position);
    if (match.distance > reach || !WithinHeight(graph, position, match.point, limits)) return;
    const auto place = std::ranges::lower_bound(found, key(match), {}, key);
    if ((place != found.end() && place->arc == arc) || !accept(match)) return;
    found.insert(place, match);
    if (found.size() >= limits.count) set_reach(found[limits.count - 1].distance + slack);
    while (found.back().distance > reach) found.pop_back();
  };
  set_reach(limits.max_distance);
  if (graph.grid_edge_count() > 0) {
    nodes_->ForEachNear(query, squared_node_reach, [&](NodeIndex node, double squared) {
      if (squared >= squared_node_reach) return;
      for (const ArcIndex arc : graph.arcs(node)) {
        if (graph.is_grid_step(arc) && RunsForward(graph, arc)) offer(arc);
      }
      for (const ArcIndex arc : graph.incoming(node)) {
        if (graph.is_grid_step(arc) && RunsForward(graph, arc)) offer(arc);
      }
    });
  }
  listed_edges_->ForEachNear(position, reach, offer);
  return found;
}

bool SpatialIndex::IsLeap(const Graph& graph, ArcIndex arc) {
  if (graph.is_grid_step(arc)) return false;
  const Edge& edge = graph.edge(arc);
  const auto has = [&](const char* tag) {
    return std::ranges::binary_search(graph.note(edge).tags, std::string_view(tag));
  };
  if (has("jump") || has("teleporter")) return true;
  return edge.cost == 0 && graph.has_position(edge.source) && graph.has_position(edge.target) &&
         graph.position(edge.source) != graph.position(edge.target);
}

size_t SpatialIndex::bytes() const {
  return nodes_ ? nodes_->bytes() + (rim_ ? rim_->bytes() : 0) + listed_edges_->bytes() : 0;
}

}  // namespace signpost
