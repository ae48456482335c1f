// Raycast, RandomPlaces and Flee.
#include "core/base/text.h"
#include "core/tactics/flee.h"
#include "core/tactics/ground_within.h"
#include "core/tactics/random_places.h"
#include "core/tactics/raycast.h"
#include "server/api/messages/messages.h"
#include "server/api/queries/ground_places.h"
#include "server/api/queries/path_message.h"
#include "server/api/queries/queries.h"

namespace signpost {
namespace {

constexpr int kMaxThreats = 1'000;
constexpr size_t kBytesPerPlace = 512;
constexpr size_t kPlacesMeasuredAtOnce = 4'096;  // On a surface.

absl::Status CheckRays(const Query& query, const v1::RaycastRequest& request) {
  const std::optional<LinkRule>& rule = query.map.parts().link_rule;
  if (!KnowsWalls(query.graph()))
    return Invalid("Raycast needs a map that knows its walls: a grid, a surface, or linked nodes");
  if (rule && rule->max_climb && !rule->mesh.triangles.empty())
    return Invalid(
        "Raycast cannot tell where the ground of linked nodes can be walked; upload the level as a "
        "surface, or with --sight-only to test its walls alone");
  if (request.starts_size() % 3 != 0 || request.ends_size() != request.starts_size())
    return Invalid("starts has {} and ends has {}; each needs x, y and z for every ray",
                   Count(request.starts_size(), "number"), request.ends_size());
  return query.CheckItemCount("starts", request.starts_size() / 3);
}

// What a flood takes, or on a surface the routes between `ends` and many places.
absl::Status ReserveForReach(const Query& query, size_t ends) {
  if (!query.graph().has_surface())
    return query.Reserve(2 * kSearchBytesPerNode * query.graph().node_count());
  const size_t places = query.graph().ground()->surface().side_count() + kPlacesMeasuredAtOnce;
  return query.Reserve(WalkRouter::ScratchBytes(query.index, places) +
                       places * (kBytesPerPlace + ends * sizeof(double)));
}

Work ReachWork(const Index& index, double max_cost, double places) {
  if (index.graph->has_surface()) return MatrixWork(index, 1, places);
  return FloodWork(index, 1, max_cost) + places * LookupWork(index);
}

}  // namespace

WorkEstimate EstimateWork(const Index& index, const v1::RaycastRequest& request) {
  const int rays = request.starts_size() / 3;
  return {rays * Work(1), static_cast<size_t>(rays) * 64 <= kQuickSteps && LocatesQuickly(index)};
}

absl::Status Answer(const Query& query, const v1::RaycastRequest& request,
                    v1::RaycastResponse& reply) {
  SP_RETURN_IF_ERROR(CheckRays(query, request));
  const Graph& graph = query.graph();
  query.record.batch_items = request.starts_size() / 3;
  for (int item = 0; item < request.starts_size() / 3; ++item) {
    if (item % 64 == 63) SP_RETURN_IF_ERROR(query.CheckWanted());
    const Position given = PointAt(request.starts(), item);
    const absl::StatusOr<Position> start = graph.FromGiven(given);
    const absl::StatusOr<Position> end = graph.FromGiven(PointAt(request.ends(), item));
    const std::optional<Ray> ray =
        start.ok() && end.ok() ? Raycast(query.view(), *start, *end) : std::nullopt;
    if (!ray) reply.add_unknown(item);
    reply.add_clear(ray && ray->is_clear);
    AddPoint(ray ? graph.AsGiven(ray->stop) : given, *reply.mutable_points());
  }
  return absl::OkStatus();
}

WorkEstimate EstimateWork(const Index& index, const v1::RandomPlacesRequest& request) {
  const double places = 3.0 * std::max(request.count(), 8);
  if (!request.has_max_cost() && !index.graph->has_surface() && index.answers_by_lookup())
    return {places * LookupWork(index)};
  return {ReachWork(index, request.has_max_cost() ? request.max_cost() : kNoRoute, places)};
}

absl::Status Answer(const Query& query, const v1::RandomPlacesRequest& request,
                    v1::RandomPlacesResponse& reply) {
  SP_RETURN_IF_ERROR(CheckNotNegative("count", request.count()));
  SP_RETURN_IF_ERROR(CheckNotNegative("max_cost", request.max_cost()));
  const size_t count = std::max(request.count(), 1);
  SP_RETURN_IF_ERROR(query.CheckItemCount("count", count));
  SP_ASSIGN_OR_RETURN(const Location start, query.Locate("start", request.start()));
  if (!start.known())
    return query.AnswerUnknown(Outcome::kUnknownStart, "start", request.start(), reply);
  SP_RETURN_IF_ERROR(ReserveForReach(query, 1));
  SP_RETURN_IF_ERROR(query.Reserve(count * kBytesPerPlace));
  const std::vector<Location> places =
      DrawPlaces(query.view(), start, request.has_max_cost() ? request.max_cost() : kNoRoute, count,
                 request.seed(), std::cref(query.abandoned));
  SP_RETURN_IF_ERROR(query.CheckWanted());
  reply.set_outcome(query.Tally(places.empty() ? Outcome::kUnreachable : Outcome::kFound));
  const Graph& graph = query.graph();
  const bool has_points = std::ranges::all_of(
      places, [&](const Location& place) { return place.spot || graph.has_position(place.node); });
  for (const Location& place : places) {
    if (!place.spot) reply.add_node_ids(graph.id(place.node));
    if (has_points)
      AddPoint(place.spot ? place.point : graph.given_position(place.node),
               *reply.mutable_points());
  }
  return absl::OkStatus();
}

WorkEstimate EstimateWork(const Index& index, const v1::FleeRequest& request) {
  if (index.graph->has_surface()) return {MatrixWork(index, 1 + request.threats_size(), 1'000)};
  const Work from_threats = index.answers_by_lookup()
                                ? FloodWork(index, request.threats_size(), request.max_cost())
                                : WholeMapSearch(index);
  return {FloodWork(index, 1, request.max_cost()) + from_threats + PathWork(index)};
}

absl::Status Answer(const Query& query, const v1::FleeRequest& request, v1::FleeResponse& reply) {
  if (!request.has_max_cost()) return Invalid("max_cost is required");
  SP_RETURN_IF_ERROR(CheckNotNegative("max_cost", request.max_cost()));
  if (request.threats().empty()) return Invalid("threats is empty");
  if (request.threats_size() > kMaxThreats)
    return OverLimit("threats has {}; the limit is {}", Count(request.threats_size(), "item"),
                     kMaxThreats);
  if (request.smooth() && !query.graph().grid() && !query.graph().has_surface())
    return Invalid("smooth: the map is not a grid");
  SP_ASSIGN_OR_RETURN(const Location start, query.Locate("start", request.start()));
  GroundPlaces threats;
  SP_RETURN_IF_ERROR(threats.Add(query, "threats", request.threats()));
  if (!start.known())
    return query.AnswerUnknown(Outcome::kUnknownStart, "start", request.start(), reply);
  for (int i = 0; i < request.threats_size(); ++i) {
    if (!threats.is_known(i))
      return query.AnswerUnknown(Outcome::kUnknownGoal, fmt::format("threats[{}]", i),
                                 request.threats(i), reply);
  }
  SP_RETURN_IF_ERROR(ReserveForReach(query, 1 + threats.locations().size()));
  const Location refuge = FindRefugeFrom(query.view(), start, threats.locations(),
                                         request.max_cost(), std::cref(query.abandoned));
  SP_RETURN_IF_ERROR(query.CheckWanted());
  Trip trip = refuge.known() ? FindTrip(query.view(), start, refuge) : Trip{Outcome::kUnreachable};
  if (HasRoute(trip.outcome) && trip.cost == 0 && trip.legs.empty())
    trip.outcome = Outcome::kArrived;
  reply.set_outcome(query.Tally(trip.outcome));
  reply.set_start_distance(start.distance * query.graph().unit());
  if (HasRoute(trip.outcome)) AddTrip(query, std::move(trip), request, reply);
  return absl::OkStatus();
}

}  // namespace signpost
