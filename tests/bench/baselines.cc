#include "tests/bench/baselines.h"

#include <boost/graph/astar_search.hpp>
#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/dijkstra_shortest_paths.hpp>
#include <nanoflann.hpp>
#include <numbers>

#include "tests/bench/bench.h"

namespace signpost::testing {
namespace {

struct Step {
  double length;
};
using BoostGraph = boost::compressed_sparse_row_graph<boost::directedS, boost::no_property, Step,
                                                      boost::no_property, uint32_t, uint32_t>;

// Throwing is how Boost.Graph's documentation has a search stop early.
struct Arrived : std::exception {};
struct StopAtGoal : boost::default_astar_visitor {
  void examine_vertex(uint32_t node,
                      const BoostGraph& /*graph*/) const {  // NOLINT(readability-identifier-naming)
    if (node == goal) throw Arrived();
  }
  uint32_t goal;
};

// NOLINTBEGIN(readability-identifier-naming): nanoflann's names.
struct CellPoints {
  size_t kdtree_get_point_count() const { return points.size(); }
  double kdtree_get_pt(size_t point, size_t axis) const { return points[point][axis]; }
  template <class Bounds>
  bool kdtree_get_bbox(Bounds& /*box*/) const {
    return false;
  }

  std::vector<std::array<double, 2>> points;
};
// NOLINTEND(readability-identifier-naming)

CellPoints PointsOf(const MovingAiMap& map) {
  CellPoints cells;
  for (const int64_t cell : map.OpenCells()) {
    const auto [y, x] = std::div(cell, map.width());
    cells.points.push_back({static_cast<double>(x), static_cast<double>(y)});
  }
  return cells;
}

uint32_t IndexOf(const std::vector<int64_t>& cells, int64_t id) {
  return std::ranges::lower_bound(cells, id) - cells.begin();
}

BoostGraph ToBoost(const MovingAiMap& map, const std::vector<int64_t>& cells) {
  std::vector<std::pair<uint32_t, uint32_t>> arcs;
  std::vector<Step> steps;
  for (uint32_t node = 0; node < cells.size(); ++node) {
    for (int move = 0; move < 9; ++move) {
      const int dx = move % 3 - 1;
      const int dy = move / 3 - 1;
      if (const double length = map.StepLength(cells[node], dx, dy); length > 0) {
        arcs.emplace_back(node, IndexOf(cells, cells[node] + dy * map.width() + dx));
        steps.push_back({length});
      }
    }
  }
  return {boost::edges_are_sorted, arcs.begin(), arcs.end(), steps.begin(),
          static_cast<uint32_t>(cells.size())};
}

}  // namespace

Baselines Baselines::Measure(const MovingAiMap& map) {
  constexpr size_t kStarts = 200;
  const std::vector<int64_t> cells = map.OpenCells();
  const BoostGraph graph = ToBoost(map, cells);
  const Pairs pairs(cells, kSearches);
  const std::vector<std::array<double, 2>> points = PointsOf(map).points;
  std::vector<double> costs(cells.size());
  std::vector<double> estimates(cells.size());
  std::vector<uint32_t> parents(cells.size());
  std::vector<boost::default_color_type> colors(cells.size());
  const auto maps = boost::weight_map(boost::get(&Step::length, graph))
                        .distance_map(boost::make_iterator_property_map(
                            costs.data(), boost::get(boost::vertex_index, graph)))
                        .predecessor_map(parents.data());

  const double a_stars = Seconds([&] {
    for (size_t i = 0; i < kSearches; ++i) {
      const uint32_t goal = IndexOf(cells, pairs.goals[i]);
      const auto octile = [&](uint32_t node) {
        const double dx = std::abs(points[node][0] - points[goal][0]);
        const double dy = std::abs(points[node][1] - points[goal][1]);
        return std::max(dx, dy) + (std::numbers::sqrt2 - 1) * std::min(dx, dy);
      };
      try {
        boost::astar_search(
            graph, IndexOf(cells, pairs.starts[i]), octile,
            maps.rank_map(estimates.data()).color_map(colors.data()).visitor(StopAtGoal{{}, goal}));
      } catch (const Arrived&) {
        Keep(costs[goal]);
      }
    }
  });
  const double dijkstras = Seconds([&] {
    for (size_t i = 0; i < kStarts; ++i)
      boost::dijkstra_shortest_paths(graph, IndexOf(cells, pairs.starts[i]), maps);
  });
  return {a_stars / kSearches, dijkstras / kStarts};
}

double NanoflannSeconds(const MovingAiMap& map,
                        const std::vector<std::array<double, 2>>& positions) {
  const CellPoints cells = PointsOf(map);
  const nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<double, CellPoints>,
                                            CellPoints, 2>
      tree(2, cells);
  const double seconds = MedianSeconds(3, [&] {
    for (const auto& position : positions) {
      uint32_t nearest = 0;
      double squared_distance = 0;
      tree.knnSearch(position.data(), 1, &nearest, &squared_distance);
      Keep(nearest);
    }
  });
  return seconds / static_cast<double>(positions.size());
}

}  // namespace signpost::testing
