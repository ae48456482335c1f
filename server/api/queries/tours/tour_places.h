// From the places of a request to those of a tour or a wave, and back.
#pragma once

#include <algorithm>
#include <map>
#include <utility>

#include "core/base/text.h"
#include "core/tour/wave.h"
#include "server/api/queries/ground_places.h"
#include "server/api/queries/path_message.h"

namespace signpost {

// A stop's place if `index` is 0, or else its alternative of that number.
template <class Stop>
const v1::Place& PlaceOfStop(const Stop& stop, size_t index) {
  return index == 0 ? stop.place() : stop.alternatives(static_cast<int>(index) - 1);
}

absl::Status CheckId(const std::string& field, const std::string& id);

// The places of one call. They are the map's nodes, or on a surface indexes of their locations.
class TourPlaces {
 public:
  using Sources = std::vector<WaveRequest::Source>;

  explicit TourPlaces(const Query& query) : query_(query) {}

  // Returns no choices for a place that is not on the map.
  absl::StatusOr<Choices> Add(std::string_view field, const v1::Place& place);

  // Adds a stop's place and its alternatives. `field` is such as "stops[3]".
  template <class Stop>
  absl::StatusOr<Sources> AddStop(const std::string& field, const Stop& stop) {
    SP_RETURN_IF_ERROR(CheckId(field, stop.id()));
    if (std::cmp_greater(stop.alternatives_size(), kMaxAlternatives))
      return OverLimit("{} has {}; the limit is {}", field,
                       Count(stop.alternatives_size(), "alternative"), kMaxAlternatives);
    Sources sources(1 + stop.alternatives_size());
    for (size_t i = 0; i < sources.size(); ++i) {
      SP_ASSIGN_OR_RETURN(sources[i].nodes, Add(FieldOf(field, i), PlaceOfStop(stop, i)));
      sources[i].closed = query_.IsClosedBin(PlaceOfStop(stop, i));
    }
    return sources;
  }

  // Call it once, when every place has been added. The result refers to this object.
  absl::StatusOr<TourMap> Map();

  bool AreJoined(const Choices& starts, const Choices& goals) const;

  // Says why none of a stop's places can be visited.
  template <class Stop, class Problem>
  void Explain(const std::string& field, const Stop& stop, const Sources& sources,
               Tour::Obstacle why, Problem& problem) {
    if (why == Tour::Obstacle::kUnknown) {
      ExplainUnknown(field, stop.place(), problem);
    } else {
      // The first that the map has stands for them all.
      const size_t index =
          std::ranges::find_if(sources, [](const auto& each) { return !each.nodes.empty(); }) -
          sources.begin();
      problem.set_outcome(v1::OUTCOME_UNREACHABLE);
      problem.set_detail(
          fmt::format("{}: {} {}", field, Describe(PlaceOfStop(stop, index), sources[index]),
                      sources.size() > 1 && why != Tour::Obstacle::kConflict ? "cannot be visited"
                                                                             : Reason(why)));
    }
    if (sources.size() > 1 && why != Tour::Obstacle::kConflict)
      problem.mutable_detail()->append(" (and no other place of the stop will do)");
    problem.set_id(stop.id());
  }

  // Calls add() for a new problem for each place of the stop that is not on the map, unless that is
  // all of them.
  template <class Stop>
  void ListUnknown(const std::string& field, const Stop& stop, const Sources& sources,
                   const auto& add) {
    const auto is_unknown = [](const WaveRequest::Source& each) { return each.nodes.empty(); };
    if (std::ranges::all_of(sources, is_unknown)) return;
    for (size_t i = 0; i < sources.size() && listed_ < kMaxListedUnknown; ++i) {
      if (!is_unknown(sources[i])) continue;
      ++listed_;
      auto& problem = add();
      ExplainUnknown(FieldOf(field, i), PlaceOfStop(stop, i), problem);
      problem.set_id(stop.id());
    }
  }

  // Writes a leg with the details that the request asks for. Fails once the legs are too long.
  template <class Request>
  absl::Status WriteLeg(const Tour::Walk& walk, const Request& request,
                        v1::PlanTourResponse::Leg& leg) {
    SP_ASSIGN_OR_RETURN(const Trip trip, TripOf(walk, request.drop_collinear()));
    if (trip.first != kNoNode) AddLegs(query_, trip.first, trip.legs, request, leg);
    if (!trip.line.empty()) leg.set_cost(trip.cost);
    for (const Position& point : trip.line) ToMessage(point, *leg.add_line());
    return absl::OkStatus();
  }

 private:
  static constexpr size_t kMaxListedUnknown = 1'000;
  static constexpr size_t kMaxHints = 1'000;  // Each takes a search of the map's names.

  static std::string FieldOf(const std::string& stop, size_t index);
  static std::string_view Reason(Tour::Obstacle why);

  template <class Problem>
  void ExplainUnknown(const std::string& field, const v1::Place& place, Problem& problem) {
    problem.set_outcome(v1::OUTCOME_UNKNOWN_GOAL);
    if (place.has_name() && ++hints_ > kMaxHints) {
      problem.set_detail(fmt::format("{}: no node is named {}", field, Quote(place.name())));
      return;
    }
    problem.set_detail(query_.WhyUnknown(field, place));
    if (place.has_name())
      problem.set_suggestion(std::string(query_.graph().names().Suggest(place.name())));
  }

  std::string Describe(const v1::Place& place, const WaveRequest::Source& source) const;
  absl::StatusOr<Trip> TripOf(const Tour::Walk& walk, bool drop_collinear);
  double CostOnSurface(NodeIndex start, NodeIndex goal) const;
  Trip TripOnSurface(NodeIndex start, NodeIndex goal) const;

  const Query& query_;
  GroundPlaces on_surface_;
  std::map<std::string, size_t> by_bytes_;  // So that a place which is listed twice is one.
  std::vector<double> costs_;
  size_t steps_ = 0;  // Of the legs that have been written.
  size_t listed_ = 0;
  size_t hints_ = 0;
};

}  // namespace signpost
