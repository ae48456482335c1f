// The fields that PlanTour and PlanWave share: the two ends, the time to plan, and the pace.
#pragma once

#include <google/protobuf/duration.pb.h>

#include "server/api/queries/tours/tour_places.h"

namespace signpost {

// Returns when a search must stop. A quarter of the time to the deadline, and at least 20 ms, is
// left for the legs and the reply. `limit` may be null.
absl::StatusOr<Caller::Clock::time_point> WhenToStop(const Query& query,
                                                     const google::protobuf::Duration* limit);

// Returns the request without its stops.
template <class Request>
absl::StatusOr<TourRequest> TermsOf(const Query& query, const Request& request,
                                    TourPlaces& places) {
  if (request.round_trip() && request.has_end()) return Invalid("give end or round_trip, not both");
  SP_ASSIGN_OR_RETURN(
      const Caller::Clock::time_point stop,
      WhenToStop(query, request.has_time_limit() ? &request.time_limit() : nullptr));
  TourRequest terms{{},
                    {},
                    {},
                    request.round_trip(),
                    request.allow_partial(),
                    [stop] { return Caller::Clock::now() >= stop; },
                    query.abandoned};
  SP_ASSIGN_OR_RETURN(terms.start, places.Add("start", request.start()));
  if (request.has_end()) {
    SP_ASSIGN_OR_RETURN(terms.end, places.Add("end", request.end()));
  }
  return terms;
}

// If the start or the end rules out any tour, says so in the reply and returns true.
template <class Request, class Reply>
bool AnswerBadEnd(const Query& query, const Request& request, const TourRequest& terms,
                  Reply& reply) {
  if (terms.start.empty()) {
    query.AnswerUnknown(Outcome::kUnknownStart, "start", request.start(), reply).IgnoreError();
  } else if (request.has_end() && terms.end.empty()) {
    query.AnswerUnknown(Outcome::kUnknownGoal, "end", request.end(), reply).IgnoreError();
  } else if (query.IsClosedBin(request.end())) {
    reply.set_outcome(query.Tally(Outcome::kUnreachable));
    reply.set_detail("end: the bin is closed");
  }
  return !reply.detail().empty();
}

// Says why there is no plan, once the reply has its problems.
template <class Reply>
void ExplainNoPlan(const TourPlaces& places, const TourRequest& terms, Reply& reply) {
  if (!terms.end.empty() && !places.AreJoined(terms.start, terms.end)) {
    reply.set_detail("end: it cannot be reached from the start");
  } else if (reply.problems().empty()) {
    reply.set_detail("start: there is no way back to it");
  } else {
    const int more = reply.problems_size() - 1;
    reply.set_detail(reply.problems(0).detail() +
                     (more > 0 ? fmt::format(" (and {} more)", more) : ""));
  }
}

// How long walking and picking take.
class PickingPace {
 public:
  // A `speed` of zero means the profile's.
  static absl::StatusOr<PickingPace> Of(const Query& query, double speed,
                                        const google::protobuf::Duration& pick_time);

  // Sets the message's duration, if a speed is known.
  void SetDuration(double cost, size_t picks, auto& message) const {
    if (speed_ > 0) *message.mutable_duration() = DurationOf(cost, picks);
  }

 private:
  google::protobuf::Duration DurationOf(double cost, size_t picks) const;

  double speed_ = 0;
  double pick_seconds_ = 0;
};

}  // namespace signpost
