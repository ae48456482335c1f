// Answers PlanTour, with the best order for a list of stops.
#include "server/api/queries/queries.h"
#include "server/api/queries/tours/tour_terms.h"

namespace signpost {
namespace {

using StopSources = std::vector<TourPlaces::Sources>;

std::string StopField(size_t stop) { return fmt::format("stops[{}]", stop); }

// The tour chooses among the nodes of all the places that are in use.
TourRequest::Stop StopAtAnyOf(const TourPlaces::Sources& sources, int group) {
  TourRequest::Stop stop{{}, group};
  for (const WaveRequest::Source& source : sources) {
    stop.closed |= source.closed;
    for (const NodeIndex node : source.nodes) {
      if (!source.closed && std::ranges::count(stop.nodes, node) == 0) stop.nodes.push_back(node);
    }
  }
  stop.closed &= stop.nodes.empty();
  return stop;
}

void AddProblems(const v1::PlanTourRequest& request, const StopSources& sources, const Tour& tour,
                 TourPlaces& places, v1::PlanTourResponse& reply) {
  for (const auto& [stop, why] : tour.left_out) {
    v1::PlanTourResponse::Problem& problem = *reply.add_problems();
    problem.set_index(static_cast<int32_t>(stop));
    places.Explain(StopField(stop), request.stops(problem.index()), sources[stop], why, problem);
  }
  for (int stop = 0; stop < request.stops_size(); ++stop) {
    places.ListUnknown(StopField(stop), request.stops(stop), sources[stop], [&]() -> auto& {
      v1::PlanTourResponse::Problem& problem = *reply.add_unknown_places();
      problem.set_index(stop);
      return problem;
    });
  }
}

absl::Status AddTour(const v1::PlanTourRequest& request, const StopSources& sources,
                     const Tour& tour, TourPlaces& places, v1::PlanTourResponse& reply) {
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
  const bool has_ids =
      std::ranges::any_of(request.stops(), [](const auto& stop) { return !stop.id().empty(); });
  reply.mutable_chosen()->Resize(request.stops_size(), 0);
  for (int i = 0; i < reply.order_size(); ++i) {
    const int stop = reply.order(i);
    const auto chosen = std::ranges::find_if(sources[stop], [&](const WaveRequest::Source& source) {
      return !source.closed && std::ranges::count(source.nodes, tour.legs[i].to) > 0;
    });
    reply.set_chosen(stop, static_cast<int32_t>(chosen - sources[stop].begin()));
    if (has_ids) reply.add_ids(request.stops(stop).id());
  }
  for (const Tour::Walk& walk : tour.legs)
    SP_RETURN_IF_ERROR(places.WriteLeg(walk, request, *reply.add_legs()));
  return absl::OkStatus();
}

}  // namespace

// The search for the order takes about 4 ms for 15 stops, and 150 ms for 100. Choosing among
// alternatives adds some 2 ms a stop.
WorkEstimate EstimateWork(const Index& index, const v1::PlanTourRequest& request) {
  const double stops = request.stops_size();
  double places = stops;
  for (int i = 0; i < std::min<int>(request.stops_size(), kMaxTourStops); ++i)
    places += request.stops(i).alternatives_size();
  return {MatrixWork(index, places, places) + stops * PathWork(index) + stops * stops * Work(15) +
          (places > stops ? stops : 0) * Work(2'000)};
}

absl::Status Answer(const Query& query, const v1::PlanTourRequest& request,
                    v1::PlanTourResponse& reply) {
  SP_RETURN_IF_ERROR(CheckStopCount(request.stops_size()));
  TourPlaces places(query);
  SP_ASSIGN_OR_RETURN(TourRequest asked, TermsOf(query, request, places));
  SP_ASSIGN_OR_RETURN(const PickingPace pace,
                      PickingPace::Of(query, request.speed(), request.pick_time()));
  StopSources sources;
  for (const v1::PlanTourRequest::Stop& stop : request.stops()) {
    SP_ASSIGN_OR_RETURN(TourPlaces::Sources own, places.AddStop(StopField(sources.size()), stop));
    asked.stops.push_back(StopAtAnyOf(own, stop.group()));
    sources.push_back(std::move(own));
  }
  if (AnswerBadEnd(query, request, asked, reply)) return absl::OkStatus();

  query.record.batch_items = asked.stops.size();
  SP_RETURN_IF_ERROR(query.Reserve(TourScratchBytes(asked)));
  SP_ASSIGN_OR_RETURN(const TourMap map, places.Map());
  SP_ASSIGN_OR_RETURN(const Tour tour, PlanTour(map, asked));
  reply.set_outcome(query.Tally(tour.outcome));
  AddProblems(request, sources, tour, places, reply);
  if (tour.outcome != Outcome::kFound && tour.outcome != Outcome::kPartial) {
    ExplainNoPlan(places, asked, reply);
    return absl::OkStatus();
  }
  pace.SetDuration(tour.cost, tour.order.size(), reply);
  return AddTour(request, sources, tour, places, reply);
}

}  // namespace signpost
