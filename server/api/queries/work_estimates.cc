#include "server/api/queries/work_estimates.h"

#include <algorithm>
#include <cmath>

namespace signpost {
namespace {

constexpr Work kVisitWork{0.2};  // For a search to settle one node.

double NodesOf(const Index& index) { return static_cast<double>(index.graph->node_count()); }

}  // namespace

Work WholeMapSearch(const Index& index) { return NodesOf(index) * kVisitWork; }

// With the arguments of min() in this order, a NaN gives the whole map.
Work BoundedSearch(const Index& index, double nodes) {
  return std::min(WholeMapSearch(index), nodes * kVisitWork + WholeMapSearch(index) / 100);
}

Work LookupWork(const Index& index) {
  if (index.answers_by_lookup()) return Work(0.3 * static_cast<double>(index.lookup_slowdown()));
  // A query on the hierarchy crosses a few separators, each of about the root of the map's size.
  if (index.hierarchy) return Work(std::sqrt(NodesOf(index)));
  return WholeMapSearch(index) / 2;
}

// Among waypoints, the route from a position takes a search. On a surface it looks round for
// corners.
Work PlaceWork(const Index& index) {
  if (index.graph->open_floor()) return Work(10) + WholeMapSearch(index) / 4;
  return Work(index.graph->has_surface() ? 2 + std::sqrt(NodesOf(index)) / 8 : 2);
}

// A route has about as many nodes as the map is wide.
Work PathWork(const Index& index) {
  const double steps = std::sqrt(NodesOf(index));
  return 2 * PlaceWork(index) + LookupWork(index) * (index.answers_by_lookup() ? steps : 2);
}

// Only on a grid does a cost tell how many nodes lie within it.
Work FloodWork(const Index& index, int sources, double max_cost) {
  const std::optional<Grid>& grid = index.graph->grid();
  if (!grid || grid->terrain_costs.empty()) return WholeMapSearch(index);
  const double side = 2 * max_cost / std::ranges::min(grid->terrain_costs) + 1;
  return BoundedSearch(index, sources * side * side);
}

Work MatrixWork(const Index& index, double starts, double goals) {
  const Work places = (starts + goals) * PlaceWork(index);
  if (index.graph->open_floor()) return places * 8 + starts * goals * Work(1);
  if (index.graph->has_surface()) return places + starts * goals * PlaceWork(index) / 2;
  // Labels are read in order here, which is several times faster than one lookup after another.
  if (index.answers_by_lookup()) return places + starts * goals * LookupWork(index) / 5;
  return places + starts * std::min(goals * LookupWork(index), WholeMapSearch(index));
}

}  // namespace signpost
