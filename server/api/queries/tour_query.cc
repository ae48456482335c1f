// Answers PlanTour, with the best order for a list of stops.
#include "core/base/text.h"
#include "core/query/ground_router.h"
#include "core/tour/tour.h"
#include "server/api/queries/ground_places.h"
#include "server/api/queries/path_message.h"
#include "server/api/queries/queries.h"

namespace signpost {
namespace {

constexpr size_t kMaxTourSteps = 2'000'000;
constexpr size_t kBytesPerStep = 256;  // A step's size in a reply with every detail.

// The places of one tour. They are the map's nodes, or on a surface indexes of their locations.
class TourPlaces {
 public:
  explicit TourPlaces(const Query& query) : query_(query) {}

  absl::StatusOr<Choices> Add(std::string_view field, const v1::Place& place) {
    if (!query_.graph().has_surface()) {
      SP_ASSIGN_OR_RETURN(const NodeIndex node, query_.Resolve(field, place));
      const std::span<const NodeIndex> nodes = query_.Choices(place, node);
      return node == kNoNode ? Choices() : Choices(nodes.begin(), nodes.end());
    }
    const auto [known, is_new] =
        by_bytes_.try_emplace(place.SerializeAsString(), on_surface_.size());
    if (is_new) SP_RETURN_IF_ERROR(on_surface_.Add(query_, field, place));
    Choices choices;
    for (const size_t index : on_surface_.of(known->second))
      choices.push_back(static_cast<NodeIndex>(index));
    return on_surface_.is_known(known->second) ? choices : Choices();
  }

  absl::StatusOr<Tour> Plan(const TourRequest& request) {
    if (!query_.graph().has_surface()) return PlanTour(query_.index, request);
    const std::vector<Location>& all = on_surface_.locations();
    if (all.size() > kMaxTourNodes)
      return OverLimit("the stops stand for {}; the limit is {}", Count(all.size(), "place"),
                       kMaxTourNodes);
    SP_RETURN_IF_ERROR(query_.Reserve(all.size() * all.size() * sizeof(double) +
                                      WalkRouter::ScratchBytes(query_.index, all.size())));
    costs_ = GroundRouter(query_.view()).Matrix(all, all);
    SP_RETURN_IF_ERROR(query_.CheckWanted());
    const auto costs = [this](NodeIndex start, auto goals, auto out) {
      for (size_t i = 0; i < goals.size(); ++i)
        out[i] = start == goals[i] ? 0 : CostOnSurface(start, goals[i]);
    };
    const auto path = [this](NodeIndex start, NodeIndex goal) {
      const Trip trip = TripOnSurface(start, goal);
      return Path{trip.outcome, {}, trip.cost};
    };
    return PlanTour(TourMap{costs, path, [](NodeIndex start) { return Choices{start}; }}, request);
  }

  bool AreJoined(const Choices& starts, const Choices& goals) const {
    if (!query_.graph().has_surface())
      return !std::isinf(CheapestEnds(query_.index, starts, goals).cost);
    return std::ranges::any_of(starts, [&](NodeIndex start) {
      return std::ranges::any_of(
          goals, [&](NodeIndex goal) { return CostOnSurface(start, goal) < kNoRoute; });
    });
  }

  Trip TripOf(const Tour::Walk& walk) const {
    if (query_.graph().has_surface()) return TripOnSurface(walk.from, walk.to);
    return {walk.path.outcome, walk.path.cost, walk.from, LegsOf(query_.index, walk.path)};
  }

  std::string Describe(NodeIndex place) const {
    if (!query_.graph().has_surface()) return "node " + query_.graph().Describe(place);
    const Position& given = on_surface_.locations()[Raw(place)].given;
    return fmt::format("({}, {}, {})", given.x, given.y, given.z);
  }

 private:
  double CostOnSurface(NodeIndex start, NodeIndex goal) const {
    return costs_[Raw(start) * on_surface_.locations().size() + Raw(goal)];
  }
  Trip TripOnSurface(NodeIndex start, NodeIndex goal) const {
    return FindTrip(query_.view(), on_surface_.locations()[Raw(start)],
                    on_surface_.locations()[Raw(goal)]);
  }

  const Query& query_;
  GroundPlaces on_surface_;
  std::map<std::string, size_t> by_bytes_;  // So that a place which is listed twice is one.
  std::vector<double> costs_;
};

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

void AddProblem(const Query& query, const TourPlaces& places, const v1::PlanTourRequest& request,
                const TourRequest& asked, const Tour::LeftOut& left_out,
                v1::PlanTourResponse& reply) {
  const v1::Place& place = request.stops(left_out.stop).place();
  const std::string field = fmt::format("stops[{}]", left_out.stop);
  v1::PlanTourResponse::Problem& problem = *reply.add_problems();
  problem.set_index(static_cast<int32_t>(left_out.stop));
  if (left_out.why == Tour::Obstacle::kUnknown) {
    problem.set_outcome(v1::OUTCOME_UNKNOWN_GOAL);
    problem.set_detail(query.WhyUnknown(field, place));
    if (place.has_name())
      problem.set_suggestion(std::string(query.graph().names().Suggest(place.name())));
    return;
  }
  const char* why = "cannot be reached from the start";
  if (left_out.why == Tour::Obstacle::kClosed) why = "is closed";
  if (left_out.why == Tour::Obstacle::kNoWayOn) why = "has no way on to the end";
  if (left_out.why == Tour::Obstacle::kConflict)
    why =
        "cannot be visited along with the other stops, for lack of a way between them in an "
        "allowed order";
  problem.set_outcome(v1::OUTCOME_UNREACHABLE);
  problem.set_detail(fmt::format("{}: {} {}", field,
                                 place.has_name()
                                     ? Quote(place.name())
                                     : places.Describe(asked.stops[left_out.stop].nodes.front()),
                                 why));
}

absl::Status AddTour(const Query& query, const TourPlaces& places,
                     const v1::PlanTourRequest& request, const Tour& tour,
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
    Trip trip = places.TripOf(walk);
    if (request.drop_collinear() && trip.line.empty())
      trip.legs = DropCollinear(query.graph(), trip.first, trip.legs);
    steps += trip.legs.size() + trip.line.size();
    if (steps > kMaxTourSteps)
      return OverLimit("the tour has more than {}; set drop_collinear, or split the list",
                       Count(kMaxTourSteps, "step"));
    SP_RETURN_IF_ERROR(query.Reserve((trip.legs.size() + trip.line.size()) * kBytesPerStep));
    v1::PlanTourResponse::Leg& leg = *reply.add_legs();
    if (trip.first != kNoNode) AddLegs(query, trip.first, trip.legs, request, leg);
    if (!trip.line.empty()) leg.set_cost(trip.cost);
    for (const Position& point : trip.line) ToMessage(point, *leg.add_line());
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
  TourPlaces places(query);
  SP_ASSIGN_OR_RETURN(asked.start, places.Add("start", request.start()));
  if (request.has_end()) {
    SP_ASSIGN_OR_RETURN(asked.end, places.Add("end", request.end()));
  }
  for (const v1::PlanTourRequest::Stop& each : request.stops()) {
    SP_ASSIGN_OR_RETURN(
        Choices nodes,
        places.Add(fmt::format("stops[{}].place", asked.stops.size()), each.place()));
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
  SP_ASSIGN_OR_RETURN(const Tour tour, places.Plan(asked));
  reply.set_outcome(query.Tally(tour.outcome));
  for (const Tour::LeftOut& left_out : tour.left_out)
    AddProblem(query, places, request, asked, left_out, reply);
  if (tour.outcome == Outcome::kFound || tour.outcome == Outcome::kPartial)
    return AddTour(query, places, request, tour, reply);
  if (!asked.end.empty() && !places.AreJoined(asked.start, asked.end)) {
    reply.set_detail("end: it cannot be reached from the start");
  } else if (reply.problems().empty()) {
    reply.set_detail("start: there is no way back to it");
  } else {
    reply.set_detail(reply.problems(0).detail() +
                     (reply.problems_size() > 1
                          ? fmt::format(" (and {} more)", reply.problems_size() - 1)
                          : ""));
  }
  return absl::OkStatus();
}

}  // namespace signpost
