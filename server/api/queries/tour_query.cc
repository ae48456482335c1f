// Answers PlanTour, with the best order for a list of stops.
#include "core/base/text.h"
#include "core/tour/tour.h"
#include "server/api/queries/path_message.h"
#include "server/api/queries/queries.h"

namespace signpost {
namespace {

using Obstacle = Tour::Obstacle;

constexpr size_t kMaxTourSteps = 2'000'000;
constexpr size_t kBytesPerStep = 256;  // A step's size in a reply with every detail.

absl::StatusOr<Choices> ChoicesOf(const Query& query, std::string_view field,
                                  const v1::Place& place) {
  SP_ASSIGN_OR_RETURN(const NodeIndex node, query.Resolve(field, place));
  const std::span<const NodeIndex> nodes = query.Choices(place, node);
  return node == kNoNode ? Choices() : Choices(nodes.begin(), nodes.end());
}

// Returns when the search for an order must stop. A quarter of the time to the deadline, and at
// least 20 ms, is left for the legs and the reply.
absl::StatusOr<Caller::Clock::time_point> WhenToStop(const Query& query,
                                                     const v1::PlanTourRequest& request) {
  using std::chrono::seconds;
  const Caller::Clock::time_point start = query.record.start;
  Caller::Clock::time_point stop =
      query.deadline - std::max<Caller::Clock::duration>((query.deadline - start) / 4,
                                                         std::chrono::milliseconds(20));
  if (!request.has_time_limit()) return stop;
  const google::protobuf::Duration& limit = request.time_limit();
  if (limit.seconds() < 0 || limit.nanos() < 0) return Invalid("time_limit is negative");
  return std::min(stop, start + seconds(std::min<int64_t>(limit.seconds(), 86'400)) +
                            std::chrono::nanoseconds(limit.nanos()));
}

void AddProblem(const Query& query, const v1::PlanTourRequest& request, const TourRequest& asked,
                const Tour::LeftOut& left_out, v1::PlanTourResponse& reply) {
  const v1::Place& place = request.stops(left_out.stop).place();
  const std::string field = fmt::format("stops[{}]", left_out.stop);
  v1::PlanTourResponse::Problem& problem = *reply.add_problems();
  problem.set_index(static_cast<int32_t>(left_out.stop));
  if (left_out.why == Obstacle::kUnknown) {
    problem.set_outcome(v1::OUTCOME_UNKNOWN_GOAL);
    problem.set_detail(query.WhyUnknown(field, place));
    if (place.has_name())
      problem.set_suggestion(std::string(query.graph().names().Suggest(place.name())));
    return;
  }
  const char* why = "cannot be reached from the start";
  if (left_out.why == Obstacle::kClosed) why = "is closed";
  if (left_out.why == Obstacle::kNoWayOn) why = "has no way on to the end";
  if (left_out.why == Obstacle::kConflict)
    why =
        "cannot be visited along with the other stops, for lack of a way between them in an "
        "allowed order";
  problem.set_outcome(v1::OUTCOME_UNREACHABLE);
  problem.set_detail(fmt::format(
      "{}: {} {}", field,
      place.has_name() ? Quote(place.name())
                       : "node " + query.graph().Describe(asked.stops[left_out.stop].nodes.front()),
      why));
}

absl::Status AddTour(const Query& query, const v1::PlanTourRequest& request, const Tour& tour,
                     v1::PlanTourResponse& reply) {
  reply.set_cost(tour.cost);
  reply.mutable_order()->Assign(tour.order.begin(), tour.order.end());
  reply.set_proven_optimal(tour.proven_optimal);
  reply.set_stopped_early(tour.stopped_early);
  if (!std::isinf(tour.listed_cost)) {
    // The two sums round differently.
    const bool same = tour.listed_cost <= tour.cost * (1 + 1e-9);
    reply.set_listed_cost(same ? tour.cost : tour.listed_cost);
    reply.set_saving(reply.listed_cost() - tour.cost);
  }
  size_t steps = 0;
  for (const Tour::Walk& walk : tour.legs) {
    std::vector<Leg> legs = LegsOf(query.index, walk.path);
    if (request.drop_collinear()) legs = DropCollinear(query.graph(), walk.from, legs);
    steps += legs.size();
    if (steps > kMaxTourSteps)
      return OverLimit("the tour has more than {}; set drop_collinear, or split the list",
                       Count(kMaxTourSteps, "step"));
    SP_RETURN_IF_ERROR(query.Reserve(legs.size() * kBytesPerStep));
    AddLegs(query, walk.from, legs, request, *reply.add_legs());
  }
  return absl::OkStatus();
}

}  // namespace

// The search for the order takes about 4 ms for 15 stops, and 150 ms for 100.
WorkEstimate EstimateWork(const Index& index, const v1::PlanTourRequest& request) {
  const double stops = request.stops_size();
  return {MatrixWork(index, stops, stops) + stops * PathWork(index) + stops * stops * Work(15)};
}

absl::Status Answer(const Query& query, const v1::PlanTourRequest& request,
                    v1::PlanTourResponse& reply) {
  SP_RETURN_IF_ERROR(CheckStopCount(request.stops_size()));
  if (request.round_trip() && request.has_end()) return Invalid("give end or round_trip, not both");
  SP_ASSIGN_OR_RETURN(const Caller::Clock::time_point stop, WhenToStop(query, request));
  TourRequest asked{{},
                    {},
                    {},
                    request.round_trip(),
                    request.allow_partial(),
                    [stop] { return Caller::Clock::now() >= stop; },
                    query.abandoned};
  SP_ASSIGN_OR_RETURN(asked.start, ChoicesOf(query, "start", request.start()));
  if (request.has_end()) {
    SP_ASSIGN_OR_RETURN(asked.end, ChoicesOf(query, "end", request.end()));
  }
  for (const v1::PlanTourRequest::Stop& each : request.stops()) {
    SP_ASSIGN_OR_RETURN(
        Choices nodes,
        ChoicesOf(query, fmt::format("stops[{}].place", asked.stops.size()), each.place()));
    asked.stops.push_back({std::move(nodes), each.group(), query.IsClosedBin(each.place())});
  }
  if (asked.start.empty())
    return query.AnswerUnknown(Outcome::kUnknownStart, "start", request.start(), reply);
  if (request.has_end() && asked.end.empty())
    return query.AnswerUnknown(Outcome::kUnknownGoal, "end", request.end(), reply);
  if (query.IsClosedBin(request.end())) {
    reply.set_outcome(query.Tally(Outcome::kUnreachable));
    reply.set_detail("end: the bin is closed");
    return absl::OkStatus();
  }

  query.record.batch_items = asked.stops.size();
  SP_RETURN_IF_ERROR(query.Reserve(kTourScratchBytes));
  if (!query.index.answers_by_lookup()) SP_RETURN_IF_ERROR(query.ReserveSearch());
  SP_ASSIGN_OR_RETURN(const Tour tour, PlanTour(query.index, asked));
  reply.set_outcome(query.Tally(tour.outcome));
  for (const Tour::LeftOut& left_out : tour.left_out)
    AddProblem(query, request, asked, left_out, reply);
  if (tour.outcome == Outcome::kFound || tour.outcome == Outcome::kPartial)
    return AddTour(query, request, tour, reply);
  if (!asked.end.empty() && std::isinf(CheapestEnds(query.index, asked.start, asked.end).cost)) {
    reply.set_detail("end: it cannot be reached from the start");
  } else {
    reply.set_detail(reply.problems(0).detail() +
                     (reply.problems_size() > 1
                          ? fmt::format(" (and {} more)", reply.problems_size() - 1)
                          : ""));
  }
  return absl::OkStatus();
}

}  // namespace signpost
