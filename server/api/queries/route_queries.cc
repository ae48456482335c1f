// NextHop and FullPath.
#include "core/query/legs.h"
#include "server/api/messages/messages.h"
#include "server/api/queries/path_message.h"
#include "server/api/queries/queries.h"

namespace signpost {
namespace {

// A path cannot be stopped while it is traced, so only on a map this small is it sure to be quick.
constexpr size_t kMaxNodesOfQuickPaths = 100'000;

template <class Request>
bool IsQuickRoute(const Index& index, const Request& request) {
  const bool has_position = request.start().has_position() || request.goal().has_position();
  return AreQuickLookups(index, 1) && (LocatesQuickly(index) || !has_position);
}

template <class Request>
absl::StatusOr<TripEnds> EndsOf(const Query& query, const Request& request) {
  SP_ASSIGN_OR_RETURN(const NearestLimits limits, LimitsOf(query, request));
  return query.LocateEnds(request.start(), request.goal(), limits);
}

template <class Request, class Reply>
void SetOutcome(const Query& query, Outcome outcome, const TripEnds& ends, const Request& request,
                Reply& reply) {
  reply.set_outcome(query.Tally(outcome));
  if (outcome == Outcome::kUnknownStart)
    reply.set_detail(query.WhyUnknown("start", request.start()));
  if (outcome == Outcome::kUnknownGoal) reply.set_detail(query.WhyUnknown("goal", request.goal()));
  if (ends.start.known()) reply.set_start_distance(ends.start.distance * query.graph().unit());
  if (ends.goal.known()) reply.set_goal_distance(ends.goal.distance * query.graph().unit());
}

// Applies `smooth` and `drop_collinear`.
void Shorten(const Query& query, const v1::FullPathRequest& request, Trip& trip) {
  const Costs& costs = *query.index.costs;
  const bool is_at_any_angle = query.graph().open_floor() && !trip.line.empty();
  if (trip.first == kNoNode || is_at_any_angle) return;
  if (request.smooth()) {
    trip.legs = SmoothOnGrid(costs, trip.first, trip.legs, query.abandoned);
    trip.cost = trip.first_part.Cost(costs) + trip.last_part.Cost(costs);
    for (const Leg& leg : trip.legs) trip.cost += leg.cost;
  }
  if (request.drop_collinear()) trip.legs = DropCollinear(query.graph(), trip.first, trip.legs);
  DrawLine(query.graph(), trip);
}

void SetPart(const Costs& costs, const EdgePart& part, v1::Edge& out) {
  ToMessage(costs, part.arc, out);
  out.set_cost(part.Cost(costs));
}

}  // namespace

WorkEstimate EstimateWork(const Index& index, const v1::NextHopRequest& request) {
  return {2 * PlaceWork(index) + LookupWork(index), IsQuickRoute(index, request)};
}

absl::Status Answer(const Query& query, const v1::NextHopRequest& request,
                    v1::NextHopResponse& reply) {
  SP_ASSIGN_OR_RETURN(const TripEnds ends, EndsOf(query, request));
  const TripHop hop = FindTripHop(query.view(), ends);
  SetOutcome(query, hop.outcome, ends, request, reply);
  if (hop.next != kNoNode) {
    ToMessage(query.graph(), hop.next, *reply.mutable_next());
  } else if (ends.start.known()) {
    ToMessage(query.graph().AsGiven(hop.point), *reply.mutable_next()->mutable_position());
  }
  if (HasRoute(hop.outcome)) reply.set_remaining_cost(hop.remaining_cost);
  return absl::OkStatus();
}

WorkEstimate EstimateWork(const Index& index, const v1::FullPathRequest& request) {
  if (request.allow_partial()) return {PathWork(index) + WholeMapSearch(index)};
  const bool is_small = index.graph->node_count() <= kMaxNodesOfQuickPaths;
  return {PathWork(index), is_small && IsQuickRoute(index, request) &&
                               !index.has_partial_labels() && !request.smooth()};
}

absl::Status Answer(const Query& query, const v1::FullPathRequest& request,
                    v1::FullPathResponse& reply) {
  const Graph& graph = query.graph();
  if (request.smooth() && graph.source_grid() == nullptr)
    return Invalid("smooth: the map is not a grid");
  SP_ASSIGN_OR_RETURN(const TripEnds ends, EndsOf(query, request));
  for (const NodeIndex node : {ends.start.node, ends.goal.node}) {
    if (request.smooth() && graph.open_floor() && node != kNoNode && !graph.has_position(node))
      return Invalid("smooth: node {} has no position", graph.Describe(node));
  }
  Trip trip = FindTrip(query.view(), ends, request.smooth());
  if (trip.outcome == Outcome::kUnreachable && request.allow_partial()) {
    SP_RETURN_IF_ERROR(query.ReserveSearch());
    trip = FindPartialTrip(query.view(), ends.start, ends.goal, request.smooth(), query.abandoned);
    SP_RETURN_IF_ERROR(query.CheckWanted());
  }
  SetOutcome(query, trip.outcome, ends, request, reply);
  if (!HasRoute(trip.outcome)) return absl::OkStatus();

  const bool has_details =
      request.include_positions() || request.include_names() || request.include_edges();
  if (!Spend(query.work, trip.legs.size() * (has_details ? kStepsPerMessage : 1)))
    return query.CheckWanted();
  Shorten(query, request, trip);
  if (trip.first != kNoNode) AddLegs(query, trip.first, trip.legs, request, reply);
  reply.set_cost(trip.cost);
  for (const Position& point : trip.line) ToMessage(graph.AsGiven(point), *reply.add_line());
  if (request.include_edges() && trip.first_part.arc != kNoArc)
    SetPart(*query.index.costs, trip.first_part, *reply.mutable_first_part());
  if (request.include_edges() && trip.last_part.arc != kNoArc)
    SetPart(*query.index.costs, trip.last_part, *reply.mutable_last_part());
  return absl::OkStatus();
}

}  // namespace signpost
