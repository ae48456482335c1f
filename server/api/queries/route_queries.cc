// NextHop, FullPath and BatchFullPath.
#include "core/base/text.h"
#include "core/query/legs.h"
#include "server/api/messages/messages.h"
#include "server/api/queries/path_message.h"
#include "server/api/queries/queries.h"

namespace signpost {
namespace {

// A path cannot be stopped while it is traced, so only on a map this small is it sure to be quick.
constexpr size_t kMaxNodesOfQuickPaths = 100'000;
constexpr size_t kMaxStepsOfABatch = 2'000'000;

template <class Request>
bool IsQuickRoute(const Index& index, const Request& request) {
  const bool has_position = request.start().has_position() || request.goal().has_position();
  return AreQuickLookups(index, 1) && (LocatesQuickly(index) || !has_position);
}

template <class Reply>
void SetOutcome(const Query& query, Outcome outcome, const TripEnds& ends, const v1::Place& start,
                const v1::Place& goal, Reply& reply) {
  reply.set_outcome(query.Tally(outcome));
  if (outcome == Outcome::kUnknownStart) reply.set_detail(query.WhyUnknown("start", start));
  if (outcome == Outcome::kUnknownGoal) reply.set_detail(query.WhyUnknown("goal", goal));
  if (ends.start.known()) reply.set_start_distance(ends.start.distance * query.graph().unit());
  if (ends.goal.known()) reply.set_goal_distance(ends.goal.distance * query.graph().unit());
}

// Checks the options of a FullPathRequest or a BatchFullPathRequest, and returns its limits.
template <class Request>
absl::StatusOr<NearestLimits> PrepareForPaths(const Query& query, const Request& request) {
  if (request.smooth() && query.graph().source_grid() == nullptr && !query.graph().has_surface())
    return Invalid("smooth: the map is not a grid");
  if (request.allow_partial()) SP_RETURN_IF_ERROR(query.ReserveSearch());
  return LimitsOf(query, request);
}

template <class Request>
absl::Status CheckCanSmooth(const Query& query, const Request& request, const Location& end) {
  const Graph& graph = query.graph();
  if (request.smooth() && graph.open_floor() && end.node != kNoNode &&
      !graph.has_position(end.node))
    return Invalid("smooth: node {} has no position", graph.Describe(end.node));
  return absl::OkStatus();
}

// Fills in one path between `ends`, which `start` and `goal` stand for.
template <class Request>
absl::Status AnswerPath(const Query& query, const Request& request, const v1::Place& start,
                        const v1::Place& goal, const TripEnds& ends, v1::FullPathResponse& reply) {
  Trip trip = FindTrip(query.view(), ends, request.smooth());
  if (trip.outcome == Outcome::kUnreachable && request.allow_partial()) {
    trip = FindPartialTrip(query.view(), ends.start, ends.goal, request.smooth(), query.abandoned);
    SP_RETURN_IF_ERROR(query.CheckWanted());
  }
  SetOutcome(query, trip.outcome, ends, start, goal, reply);
  if (!HasRoute(trip.outcome)) return absl::OkStatus();
  const bool has_details =
      request.include_positions() || request.include_names() || request.include_edges();
  if (!Spend(query.work, trip.legs.size() * (has_details ? kStepsPerMessage : 1)))
    return query.CheckWanted();
  AddTrip(query, std::move(trip), request, reply);
  return absl::OkStatus();
}

// Answers one item of a batch. A place that FullPath would refuse is unknown here.
absl::Status AnswerItem(const Query& query, const v1::BatchFullPathRequest& request, int item,
                        const NearestLimits& limits, v1::FullPathResponse& path) {
  const v1::Place& start = request.starts(item);
  const v1::Place& goal = request.goals(item);
  const absl::StatusOr<TripEnds> ends = query.LocateEnds(start, goal, limits);
  const absl::Status bad_start = ends.ok() ? CheckCanSmooth(query, request, ends->start)
                                           : query.Locate("start", start).status();
  const absl::Status bad_goal =
      ends.ok() ? CheckCanSmooth(query, request, ends->goal) : ends.status();
  if (bad_start.ok() && bad_goal.ok()) return AnswerPath(query, request, start, goal, *ends, path);
  path.set_outcome(query.Tally(bad_start.ok() ? Outcome::kUnknownGoal : Outcome::kUnknownStart));
  path.set_detail(MessageOf(bad_start.ok() ? bad_goal : bad_start));
  return absl::OkStatus();
}

}  // namespace

WorkEstimate EstimateWork(const Index& index, const v1::NextHopRequest& request) {
  return {2 * PlaceWork(index) + LookupWork(index), IsQuickRoute(index, request)};
}

absl::Status Answer(const Query& query, const v1::NextHopRequest& request,
                    v1::NextHopResponse& reply) {
  SP_ASSIGN_OR_RETURN(const NearestLimits limits, LimitsOf(query, request));
  SP_ASSIGN_OR_RETURN(const TripEnds ends,
                      query.LocateEnds(request.start(), request.goal(), limits));
  const TripHop hop = FindTripHop(query.view(), ends);
  SetOutcome(query, hop.outcome, ends, request.start(), request.goal(), reply);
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
                               !index.has_partial_labels() &&
                               (LocatesQuickly(index) || !request.smooth())};
}

absl::Status Answer(const Query& query, const v1::FullPathRequest& request,
                    v1::FullPathResponse& reply) {
  SP_ASSIGN_OR_RETURN(const NearestLimits limits, PrepareForPaths(query, request));
  SP_ASSIGN_OR_RETURN(const TripEnds ends,
                      query.LocateEnds(request.start(), request.goal(), limits));
  SP_RETURN_IF_ERROR(CheckCanSmooth(query, request, ends.start));
  SP_RETURN_IF_ERROR(CheckCanSmooth(query, request, ends.goal));
  return AnswerPath(query, request, request.start(), request.goal(), ends, reply);
}

WorkEstimate EstimateWork(const Index& index, const v1::BatchFullPathRequest& request) {
  return {request.starts_size() * PathWork(index) +
          (request.allow_partial() ? WholeMapSearch(index) : Work())};
}

absl::Status Answer(const Query& query, const v1::BatchFullPathRequest& request,
                    v1::BatchFullPathResponse& reply) {
  SP_RETURN_IF_ERROR(query.CheckItemCount("starts", request.starts_size()));
  if (request.starts_size() != request.goals_size()) {
    return Invalid("starts has {} and goals has {}; they must match",
                   Count(request.starts_size(), "item"), request.goals_size());
  }
  SP_ASSIGN_OR_RETURN(const NearestLimits limits, PrepareForPaths(query, request));
  query.record.batch_items = request.starts_size();
  size_t steps = 0;
  for (int item = 0; item < request.starts_size(); ++item) {
    SP_RETURN_IF_ERROR(query.CheckWanted());
    v1::FullPathResponse& path = *reply.add_paths();
    path.set_revision(query.revision);
    SP_RETURN_IF_ERROR(AnswerItem(query, request, item, limits, path));
    steps += std::max(path.node_ids_size(), path.line_size());
    if (steps > kMaxStepsOfABatch) {
      return OverLimit("the paths have more than {} in all; set drop_collinear, or split the batch",
                       Count(kMaxStepsOfABatch, "step"));
    }
    // The reply and its serialized bytes each hold the path.
    SP_RETURN_IF_ERROR(query.Reserve(2 * path.SpaceUsedLong()));
  }
  return absl::OkStatus();
}

}  // namespace signpost
