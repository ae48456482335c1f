// The figures are rounded from docs/performance.md, for game maps of some 30,000 nodes.
#include "server/api/queries/work_estimates.h"

#include <cmath>

namespace signpost {
namespace {

constexpr Work kVisitWork{0.2};  // For a search to settle one node.

double NodesOf(const Index& index) { return static_cast<double>(index.graph->node_count()); }

Work WholeMapSearch(const Index& index) { return NodesOf(index) * kVisitWork; }

// For one next hop or cost, on the fastest layer that is ready.
Work LookupWork(const Index& index) {
  if (index.answers_by_lookup()) return Work(index.has_partial_labels() ? 5 : 0.3);
  // A query on the hierarchy crosses a few separators, each of about the root of the map's size.
  if (index.hierarchy) return Work(std::sqrt(NodesOf(index)));
  return WholeMapSearch(index) / 2;
}

// For finding a place on the map. Among waypoints, that takes lines of sight.
Work PlaceWork(const Index& index) { return Work(index.graph->open_floor() ? 30 : 2); }

// A route has about as many nodes as the map is wide.
Work PathWork(const Index& index) {
  const double steps = std::sqrt(NodesOf(index));
  return 2 * PlaceWork(index) + LookupWork(index) * (index.answers_by_lookup() ? steps : 2);
}

// Only on a grid does a cost tell how many nodes lie within it.
Work FloodWork(const Index& index, int sources, std::optional<double> max_cost) {
  const std::optional<Grid>& grid = index.graph->grid();
  if (!max_cost || !grid || grid->terrain_costs.empty()) return WholeMapSearch(index);
  const double side = 2 * *max_cost / std::ranges::min(grid->terrain_costs) + 1;
  // A flood also clears its arrays. In this order, a NaN gives the whole map.
  return std::min(WholeMapSearch(index),
                  sources * side * side * kVisitWork + WholeMapSearch(index) / 100);
}

Work MatrixWork(const Index& index, double starts, double goals) {
  const Work places = (starts + goals) * PlaceWork(index);
  if (index.graph->open_floor()) return starts * goals * 2 * PlaceWork(index);
  // Labels are read in order here, which is several times faster than one lookup after another.
  if (index.answers_by_lookup()) return places + starts * goals * LookupWork(index) / 5;
  return places + starts * std::min(goals * LookupWork(index), WholeMapSearch(index));
}

template <class Request>
std::optional<double> MaxCostOf(const Request& request) {
  return request.has_max_cost() ? std::optional(request.max_cost()) : std::nullopt;
}

// With must_reach, it may have to ask about every node on the way.
template <class Request>
Work ClosestWork(const Index& index, const Request& request) {
  return request.has_must_reach() ? WholeMapSearch(index)
                                  : std::max(request.count(), 1) * PlaceWork(index);
}

}  // namespace

Work EstimateWork(const Index& index, const v1::NextHopRequest& /*request*/) {
  return 2 * PlaceWork(index) + LookupWork(index);
}

Work EstimateWork(const Index& index, const v1::FullPathRequest& request) {
  return PathWork(index) + (request.allow_partial() ? WholeMapSearch(index) : Work());
}

Work EstimateWork(const Index& index, const v1::BatchNextHopRequest& request) {
  return (request.starts_size() + request.start_places_size()) * LookupWork(index) +
         (request.start_places_size() + request.goal_places_size()) * PlaceWork(index);
}

// Each agent is placed, and then compares the routes from a few nodes near it.
Work EstimateWork(const Index& index, const v1::SteerRequest& request) {
  const double agents = request.positions_size() / 3.0;
  const double goals = request.goal_positions_size() / 3.0;
  return (agents + goals) * PlaceWork(index) + 4 * agents * LookupWork(index);
}

Work EstimateWork(const Index& index, const v1::ClosestNodeRequest& request) {
  return ClosestWork(index, request);
}

Work EstimateWork(const Index& index, const v1::ClosestEdgeRequest& request) {
  return ClosestWork(index, request);
}

Work EstimateWork(const Index& index, const v1::GetNodeRequest& /*request*/) {
  return PlaceWork(index);
}

Work EstimateWork(const Index& index, const v1::FlowFieldRequest& request) {
  return request.goals_size() * PlaceWork(index) +
         FloodWork(index, request.goals_size(), MaxCostOf(request));
}

Work EstimateWork(const Index& index, const v1::NearestGoalRequest& request) {
  return MatrixWork(index, 1, request.goals_size());
}

Work EstimateWork(const Index& index, const v1::ReachableRequest& request) {
  return FloodWork(index, 1, MaxCostOf(request));
}

Work EstimateWork(const Index& index, const v1::CostMatrixRequest& request) {
  return MatrixWork(index, request.starts_size(), request.goals_size());
}

// The search for the order takes about 4 ms for 15 stops, and 150 ms for 100.
Work EstimateWork(const Index& index, const v1::PlanTourRequest& request) {
  const double stops = request.stops_size();
  return MatrixWork(index, stops, stops) + stops * PathWork(index) + stops * stops * Work(15);
}

Work EstimateWork(const Index& index, const v1::GetDrawingRequest& /*request*/) {
  return WholeMapSearch(index);
}

Work EstimateWork(const Index& index, const v1::SearchRequest& request) {
  if (request.max_expansions() <= 0) return WholeMapSearch(index);
  return std::min(
      WholeMapSearch(index),
      static_cast<double>(request.max_expansions()) * kVisitWork + WholeMapSearch(index) / 100);
}

Work EstimateWork(const Index& index, const v1::ExportMapRequest& /*request*/) {
  return static_cast<double>(index.graph->listed_edges().size()) * Work(1) + WholeMapSearch(index);
}

}  // namespace signpost
