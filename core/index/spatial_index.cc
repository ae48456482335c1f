#include "core/index/spatial_index.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <nanoflann.hpp>
#include <numeric>
#include <utility>

#include "core/map/geometry.h"

namespace signpost {
namespace {

// Trees offer only what is strictly within reach, so a reach is widened by a few rounding errors.
double Widened(double squared) {
  return squared * (1 + 1e-14) + std::numeric_limits<double>::min();
}

// The names of the methods in these two classes are nanoflann's.
// NOLINTBEGIN(readability-identifier-naming)

// Some of an array of positions.
struct Points {
  size_t kdtree_get_point_count() const { return places.size(); }
  double kdtree_get_pt(size_t point, size_t axis) const {
    return Coordinate(positions[places[point]], axis);
  }
  template <class Bounds>
  bool kdtree_get_bbox(Bounds& /*box*/) const {
    return false;
  }

  const Position* positions;
  std::vector<uint32_t> places;
};

template <class Visit>
struct PointVisitor {
  using DistanceType = double;

  bool addPoint(double squared_distance, uint32_t point) {
    visit(points.places[point], squared_distance);
    return true;
  }
  // Asked at each box and leaf. Nothing is within a negative reach, which ends the search.
  double worstDist() const { return Spend(work, kStepsPerBox) ? squared_reach : -1; }
  bool full() const { return true; }
  void sort() {}

  static constexpr size_t kStepsPerBox = 2;

  const Points& points;
  const double& squared_reach;
  WorkLimit* work;
  const Visit& visit;
};

// NOLINTEND(readability-identifier-naming)

Points PointsOf(const Graph& graph) {
  Points points{&graph.position(NodeIndex{0}), {}};
  for (const NodeIndex node : graph.nodes()) {
    if (graph.has_position(node)) points.places.push_back(Raw(node));
  }
  return points;
}

Points PointsOf(const std::vector<Position>& positions) {
  Points points{positions.data(), std::vector<uint32_t>(positions.size())};
  std::iota(points.places.begin(), points.places.end(), 0);
  return points;
}

// Returns the open cells that are beside a wall or the grid's edge, in order of id.
std::vector<Position> RimOf(const Grid& grid) {
  std::vector<Position> rim;
  for (int64_t y = 0; y < grid.height; ++y) {
    for (int64_t x = 0; x < grid.width; ++x) {
      const bool surrounded = grid.IsOpenAt(x - 1, y) && grid.IsOpenAt(x + 1, y) &&
                              grid.IsOpenAt(x, y - 1) && grid.IsOpenAt(x, y + 1);
      if (grid.IsOpenAt(x, y) && !surrounded)
        rim.push_back({static_cast<double>(x), static_cast<double>(y)});
    }
  }
  rim.shrink_to_fit();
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

// A k-d tree over some positions.
class SpatialIndex::PointTree {
 public:
  // A position to search from. A flat map is searched from its own plane, because from far above
  // it every node would seem equally near.
  struct Query {
    std::array<double, 3> point;
    double off_plane = 0;  // The square of the part of every distance that the tree does not see.
  };

  explicit PointTree(Points points)
      : points_(std::move(points)), tree_(3, points_), bytes_(tree_.usedMemory(tree_)) {}

  Query QueryFrom(const Position& position) const {
    Query query{{position.x, position.y, position.z}};
    for (size_t axis = 0; axis < query.point.size(); ++axis) {
#if NANOFLANN_VERSION >= 0x150  // The member was renamed.
      const auto [low, high] = tree_.root_bbox_[axis];
#else
      const auto [low, high] = tree_.root_bbox[axis];
#endif
      if (low != high) continue;
      query.off_plane += std::pow(query.point[axis] - low, 2);
      query.point[axis] = low;
    }
    return query;
  }

  // Calls visit(place, squared distance) for the points within a reach that it may go on lowering.
  template <class Visit>
  void ForEachNear(const Query& query, const double& squared_reach, WorkLimit* work,
                   const Visit& visit) const {
    PointVisitor<Visit> visitor{points_, squared_reach, work, visit};
    tree_.findNeighbors(visitor, query.point.data(), {});
  }

  size_t bytes() const { return bytes_ + points_.places.size() * sizeof(uint32_t); }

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
      if (graph.is_grid_step(arc) || graph.is_on_surface(arc) || !RunsForward(graph, arc)) continue;
      if (graph.has_position(edge.source) && graph.has_position(edge.target) && !graph.is_leap(arc))
        arcs_.push_back(arc);
    }
    if (!arcs_.empty()) Build(0, arcs_);
  }

  // Calls visit(arc) for at least the edges within a reach that it may go on lowering.
  template <class Visit>
  void ForEachNear(const Position& position, const NearestLimits& limits, const double& reach,
                   const Visit& visit) const {
    if (!arcs_.empty()) Descend(0, arcs_, position, limits, reach, visit);
  }

  bool empty() const { return arcs_.empty(); }
  size_t bytes() const { return arcs_.size() * sizeof(ArcIndex) + boxes_.size() * sizeof(Box); }

 private:
  static constexpr size_t kLeafEdges = 8;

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
               const NearestLimits& limits, const double& reach, const Visit& visit) const {
    const Box& box = boxes_[index];
    if (!Spend(limits.work) || box.SquaredDistance(position) >= Widened(reach * reach)) return;
    const UpAxis up = graph_.up_axis();
    if (std::max(Height(box.low - position, up), Height(position - box.high, up)) >
        limits.max_height_difference)
      return;
    if (arcs.size() <= kLeafEdges) {
      for (const ArcIndex arc : arcs) visit(arc);
      return;
    }
    const std::array halves = {arcs.first(arcs.size() / 2), arcs.subspan(arcs.size() / 2)};
    const Box* children = &boxes_[2 * index + 1];
    const size_t nearer =
        children[1].SquaredDistance(position) < children[0].SquaredDistance(position) ? 1 : 0;
    for (const size_t half : {nearer, 1 - nearer})
      Descend(2 * index + 1 + half, halves[half], position, limits, reach, visit);
  }

  const Graph& graph_;
  std::vector<ArcIndex> arcs_;
  std::vector<Box> boxes_;
};

SpatialIndex::SpatialIndex(std::shared_ptr<const Graph> graph)
    : graph_(std::move(graph)), extent_(*graph_) {
  if (!graph_->has_positions()) return;
  // Nodes are in order of id, and cells have a range of ids to themselves.
  has_only_floor_ = graph_->is_on_floor(NodeIndex{0}) &&
                    graph_->is_on_floor(graph_->nodes()[graph_->node_count() - 1]) &&
                    std::ranges::all_of(graph_->listed_edges(), &Edge::is_link);
  nodes_ = std::make_unique<PointTree>(PointsOf(*graph_));
  if (graph_->source_grid() != nullptr) rim_cells_ = RimOf(*graph_->source_grid());
  if (!rim_cells_.empty()) rim_ = std::make_unique<PointTree>(PointsOf(rim_cells_));
  listed_edges_ = std::make_unique<EdgeTree>(*graph_);
  if (graph_->has_surface()) has_only_floor_ = listed_edges_->empty();
}

SpatialIndex::~SpatialIndex() = default;

std::optional<NodeId> SpatialIndex::NearestOpenCell(const Position& position,
                                                    WorkLimit* work) const {
  if (!rim_) return std::nullopt;
  const Grid& grid = *graph_->source_grid();
  const std::optional<NodeId> cell = grid.CellAround(position);
  // Copying the whole optional would stall on the two stores that have just made it.
  // NOLINTNEXTLINE(bugprone-optional-value-conversion)
  if (cell && grid.IsOpen(*cell)) return *cell;
  // From within a wall, a cell with four open neighbours is further than one of those.
  std::pair nearest(std::numeric_limits<double>::infinity(), uint32_t{0});
  double squared_reach = nearest.first;
  rim_->ForEachNear(rim_->QueryFrom(position), squared_reach, work,
                    [&](uint32_t place, double squared) {
                      nearest = std::min(nearest, {squared, place});
                      squared_reach = Widened(nearest.first);
                    });
  return grid.CellAt(rim_cells_[nearest.second]);
}

// A search that can find nothing would look everywhere.
bool SpatialIndex::IsOutOfReach(const Position& position, const NearestLimits& limits) const {
  return !nodes_ || limits.count == 0 ||
         (!std::isinf(limits.max_height_difference) &&
          extent_.HeightOutside(position) > limits.max_height_difference);
}

std::vector<NearbyNode> SpatialIndex::NearestNodes(
    const Position& position, const NearestLimits& limits,
    const std::function<bool(NodeIndex)>& accept) const {
  std::vector<NearbyNode> found;  // With squared distances within the tree, until the end.
  if (IsOutOfReach(position, limits)) return found;
  if (has_only_floor_ && graph_->grid() && limits.count == 1) {
    const NodeIndex cell = graph_->FindId(*NearestOpenCell(position, limits.work));
    const double distance = Distance(position, graph_->position(cell));
    if (distance > limits.max_distance) return found;
    if (accept(cell) && WithinHeight(*graph_, position, graph_->position(cell), limits))
      return {{cell, distance}};
  }
  const PointTree::Query query = nodes_->QueryFrom(position);
  double squared_reach =
      Widened(Widened(limits.max_distance * limits.max_distance) - query.off_plane);
  const auto key = [](const NearbyNode& match) { return std::pair(match.distance, match.node); };
  nodes_->ForEachNear(query, squared_reach, limits.work, [&](uint32_t place, double squared) {
    const NodeIndex node{place};
    Spend(limits.work, 1 + found.size() / 16);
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
  if (IsOutOfReach(position, limits)) return found;
  constexpr size_t kMaxTies = 16;
  const Graph& graph = *graph_;
  const PointTree::Query query = nodes_->QueryFrom(position);
  double reach = 0;
  double squared_node_reach = 0;
  const auto set_reach = [&](double distance) {
    reach = std::min(distance, limits.max_distance);
    // A step within reach has an end that is at most half of a diagonal further along it.
    squared_node_reach = Widened(Widened(reach * reach) - query.off_plane + 0.5);
  };
  const auto key = [](const NearbyEdge& match) { return std::pair(match.distance, match.arc); };
  const auto offer = [&](ArcIndex arc) {
    Spend(limits.work, 2 + found.size() / 16);
    const Position& from = graph.position(graph.edge(arc).source);
    const Position& to = graph.position(graph.head(arc));
    NearbyEdge match{arc, ClosestFraction(from, to, position), {}, 0};
    match.point = Between(from, to, match.fraction);
    match.distance = Distance(match.point, position);
    if (match.distance > reach || !WithinHeight(graph, position, match.point, limits)) return;
    const auto place = std::ranges::lower_bound(found, key(match), {}, key);
    if ((place != found.end() && place->arc == arc) || !accept(match)) return;
    found.insert(place, match);
    if (found.size() > limits.count + kMaxTies) found.pop_back();
    if (found.size() >= limits.count) set_reach(found[limits.count - 1].distance + slack);
    if (found.size() == limits.count + kMaxTies) set_reach(std::min(reach, found.back().distance));
    while (found.back().distance > reach) found.pop_back();
  };
  set_reach(limits.max_distance);
  if (graph.grid_edge_count() > 0) {
    nodes_->ForEachNear(query, squared_node_reach, limits.work, [&](uint32_t at, double squared) {
      const NodeIndex node{at};
      if (squared >= squared_node_reach) return;
      for (const ArcIndex arc : graph.arcs(node)) {
        if (graph.is_grid_step(arc) && RunsForward(graph, arc)) offer(arc);
      }
      for (const ArcIndex arc : graph.incoming(node)) {
        if (graph.is_grid_step(arc) && RunsForward(graph, arc)) offer(arc);
      }
    });
  }
  listed_edges_->ForEachNear(position, limits, reach, offer);
  return found;
}

size_t SpatialIndex::bytes() const {
  if (!nodes_) return 0;
  const size_t rim_bytes = rim_ ? rim_->bytes() + rim_cells_.size() * sizeof(Position) : 0;
  return nodes_->bytes() + rim_bytes + listed_edges_->bytes();
}

}  // namespace signpost
