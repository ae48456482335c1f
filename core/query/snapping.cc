#include "core/query/snapping.h"

#include "core/search/flood.h"

namespace signpost {
namespace {

// Says which nodes have a route to `goal`: by lookups, or by one flood where those are slow.
auto ReachTest(const Index& index, const SnapOptions& options) {
  const NodeIndex goal = options.must_reach;
  std::optional<Flood> flood;
  if (goal != kNoNode && !index.answers_by_lookup())
    flood = Flood(*index.costs, index.scale, Heading::kToOrigins, {{goal}}, {});
  return [&index, &options, goal, routes = std::move(flood)](NodeIndex node) {
    if (options.reaches) return options.reaches(node);
    if (goal == kNoNode || node == goal) return true;
    if (routes) return !std::isinf(routes->cost(node));
    return index.router().Distance(node, goal).has_value();
  };
}

}  // namespace

std::vector<NearbyNode> SnapToNodes(const Index& index, const SpatialIndex& spatial,
                                    const Position& position, const SnapOptions& options) {
  const auto reaches = ReachTest(index, options);
  const auto accept = [&](NodeIndex node) {
    return (options.include_closed || !index.costs->barred(node)) && reaches(node);
  };
  return spatial.NearestNodes(position, options.limits, std::cref(accept));
}

std::vector<NearbyEdge> SnapToEdges(const Index& index, const SpatialIndex& spatial,
                                    const Position& position, const SnapOptions& options) {
  const Graph& graph = *index.graph;
  const auto reaches = ReachTest(index, options);
  const auto usable = [&](ArcIndex arc) {
    return arc != kNoArc && (options.include_closed || index.costs->open(arc)) &&
           reaches(graph.head(arc));
  };
  const auto accept = [&](const NearbyEdge& edge) {
    return usable(edge.arc) || usable(graph.reverse(edge.arc));
  };
  std::vector<NearbyEdge> edges =
      spatial.NearestEdges(position, options.limits, 0, std::cref(accept));
  edges.resize(std::min(edges.size(), options.limits.count));
  for (NearbyEdge& edge : edges) {
    if (!usable(edge.arc))
      edge = {graph.reverse(edge.arc), 1 - edge.fraction, edge.point, edge.distance};
  }
  return edges;
}

}  // namespace signpost
