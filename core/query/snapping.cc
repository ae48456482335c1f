#include "core/query/snapping.h"

#include "core/search/flood.h"

namespace signpost {
namespace {

// Says which nodes have a route to a goal: by lookups, or by one flood where those are slow.
class ReachTest {
 public:
  ReachTest(const Index& index, NodeIndex goal) : index_(index), goal_(goal) {
    if (goal != kNoNode && !index.answers_by_lookup()) {
      flood_ = std::make_unique<Flood>(*index.costs, index.scale, Heading::kToOrigins,
                                       std::vector<Flood::Origin>{{goal}}, Flood::Limits());
    }
  }

  bool operator()(NodeIndex node) const {
    if (goal_ == kNoNode || node == goal_) return true;
    return flood_ ? !std::isinf(flood_->cost(node))
                  : index_.router().Distance(node, goal_).has_value();
  }

 private:
  const Index& index_;
  NodeIndex goal_;
  std::unique_ptr<Flood> flood_;
};

}  // namespace

std::vector<NearbyNode> SnapToNodes(const Index& index, const SpatialIndex& spatial,
                                    const Position& position, const SnapOptions& options) {
  const ReachTest reaches(index, options.must_reach);
  const auto accept = [&](NodeIndex node) {
    return (options.include_closed || !index.costs->barred(node)) && reaches(node);
  };
  return spatial.NearestNodes(position, options.limits, std::cref(accept));
}

std::vector<NearbyEdge> SnapToEdges(const Index& index, const SpatialIndex& spatial,
                                    const Position& position, const SnapOptions& options) {
  const Graph& graph = *index.graph;
  const ReachTest reaches(index, options.must_reach);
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
