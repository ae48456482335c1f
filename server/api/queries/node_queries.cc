// ClosestNode, ClosestEdge and GetNode.
#include <ranges>

#include "core/query/ground_router.h"
#include "core/query/snapping.h"
#include "server/api/messages/messages.h"
#include "server/api/queries/queries.h"

namespace signpost {
namespace {

constexpr size_t kMaxListedEdges = 10'000;
constexpr size_t kMaxListedAliases = 1'000;

// With must_reach, the search takes a lookup for each node that it passes, so it is never quick.
template <class Request>
WorkEstimate ClosestWork(const Index& index, const Request& request) {
  if (request.has_must_reach()) return {WholeMapSearch(index)};
  return {std::max(request.count(), 1) * PlaceWork(index), /*is_quick=*/true};
}

template <class Request, class Matches>
absl::StatusOr<Matches> Nearest(const Query& query, const Request& request,
                                Matches (&snap)(const Index&, const SpatialIndex&, const Position&,
                                                const SnapOptions&)) {
  if (!request.has_position()) return Invalid("position is required");
  SP_ASSIGN_OR_RETURN(const Position position, query.CheckedPosition(request.position()));
  SnapOptions options{.include_closed = request.include_closed()};
  SP_ASSIGN_OR_RETURN(options.limits, LimitsOf(query, request));
  SP_ASSIGN_OR_RETURN(options.limits.count, MatchCount(request.count()));
  if (request.has_must_reach() && query.graph().has_surface()) {
    SP_ASSIGN_OR_RETURN(const Location goal, query.Locate("must_reach", request.must_reach()));
    if (!goal.known())
      return absl::NotFoundError(query.WhyUnknown("must_reach", request.must_reach()));
    GroundRouter router(query.view());
    GroundRouter::Goal aim = router.Aim(goal);
    options.reaches = [&](NodeIndex node) {
      return router.Find(Location::AtNode(query.graph(), node), aim).found();
    };
    return snap(query.index, query.spatial, position, options);
  }
  if (request.has_must_reach()) {
    if (!query.index.answers_by_lookup()) SP_RETURN_IF_ERROR(query.ReserveSearch());
    SP_ASSIGN_OR_RETURN(options.must_reach, query.ResolveKnown("must_reach", request.must_reach()));
    if (query.Choices(request.must_reach(), options.must_reach).size() > 1)
      return Invalid("must_reach is an alias of several nodes; give one of them");
    if (query.IsClosedBin(request.must_reach())) return Matches();
  }
  return snap(query.index, query.spatial, position, options);
}

}  // namespace

WorkEstimate EstimateWork(const Index& index, const v1::ClosestNodeRequest& request) {
  return ClosestWork(index, request);
}

absl::Status Answer(const Query& query, const v1::ClosestNodeRequest& request,
                    v1::ClosestNodeResponse& reply) {
  SP_ASSIGN_OR_RETURN(const std::vector<NearbyNode> nodes, Nearest(query, request, SnapToNodes));
  for (const NearbyNode& nearby : nodes) {
    v1::ClosestNodeResponse::Match& match = *reply.add_matches();
    ToMessage(query.graph(), nearby.node, *match.mutable_node());
    match.set_distance(nearby.distance * query.graph().unit());
  }
  return absl::OkStatus();
}

WorkEstimate EstimateWork(const Index& index, const v1::ClosestEdgeRequest& request) {
  return ClosestWork(index, request);
}

absl::Status Answer(const Query& query, const v1::ClosestEdgeRequest& request,
                    v1::ClosestEdgeResponse& reply) {
  SP_ASSIGN_OR_RETURN(const std::vector<NearbyEdge> edges, Nearest(query, request, SnapToEdges));
  for (const NearbyEdge& nearby : edges) {
    v1::ClosestEdgeResponse::Match& match = *reply.add_matches();
    ToMessage(*query.index.costs, nearby.arc, *match.mutable_edge());
    ToMessage(query.graph().AsGiven(nearby.point), *match.mutable_point());
    match.set_distance(nearby.distance * query.graph().unit());
    match.set_fraction(nearby.fraction);
  }
  return absl::OkStatus();
}

WorkEstimate EstimateWork(const Index& index, const v1::GetNodeRequest& request) {
  return {PlaceWork(index), LocatesQuickly(index) || !request.node().has_position()};
}

absl::Status Answer(const Query& query, const v1::GetNodeRequest& request,
                    v1::GetNodeResponse& reply) {
  SP_ASSIGN_OR_RETURN(const NodeIndex node, query.ResolveKnown("node", request.node()));
  if (!Spend(query.work, query.graph().arcs(node).size() * kStepsPerMessage))
    return query.CheckWanted();
  ToMessage(query.graph(), node, *reply.mutable_node());
  for (const Alias& alias : query.graph().aliases(node) | std::views::take(kMaxListedAliases))
    reply.mutable_node()->add_aliases(alias.name);
  reply.set_closed(query.index.costs->barred(node) || query.IsClosedBin(request.node()));
  const Range<ArcIndex> arcs = query.graph().arcs(node);
  reply.set_edge_count(static_cast<int64_t>(arcs.size()));
  for (size_t i = 0; i < std::min(arcs.size(), kMaxListedEdges); ++i)
    ToMessage(*query.index.costs, arcs[i], *reply.add_edges());
  return absl::OkStatus();
}

}  // namespace signpost
