#include "server/api/queries/tours/tour_places.h"

#include "core/query/ground_router.h"

namespace signpost {
namespace {

constexpr size_t kMaxIdBytes = 256;
constexpr size_t kMaxTourSteps = 2'000'000;
constexpr size_t kBytesPerStep = 256;  // A step's size in a reply with every detail.

}  // namespace

absl::Status CheckId(const std::string& field, const std::string& id) {
  if (id.size() <= kMaxIdBytes) return absl::OkStatus();
  return OverLimit("{}.id has {}; the limit is {}", field, Count(id.size(), "byte"), kMaxIdBytes);
}

absl::StatusOr<Choices> TourPlaces::Add(std::string_view field, const v1::Place& place) {
  if (!query_.graph().has_surface()) {
    SP_ASSIGN_OR_RETURN(const NodeIndex node, query_.Resolve(field, place));
    const std::span<const NodeIndex> nodes = query_.Choices(place, node);
    return node == kNoNode ? Choices() : Choices(nodes.begin(), nodes.end());
  }
  const auto [known, is_new] = by_bytes_.try_emplace(place.SerializeAsString(), on_surface_.size());
  if (is_new) SP_RETURN_IF_ERROR(on_surface_.Add(query_, field, place));
  if (on_surface_.locations().size() > kMaxTourNodes)
    return OverLimit("{}: on a surface, the limit is {} different places", field,
                     FormatCount(kMaxTourNodes));
  Choices choices;
  for (const size_t index : on_surface_.of(known->second))
    choices.push_back(static_cast<NodeIndex>(index));
  return on_surface_.is_known(known->second) ? choices : Choices();
}

absl::StatusOr<TourMap> TourPlaces::Map() {
  if (!query_.index.answers_by_lookup()) SP_RETURN_IF_ERROR(query_.ReserveSearch());
  if (!query_.graph().has_surface()) return TourMapOf(query_.index);
  const std::vector<Location>& all = on_surface_.locations();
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
  return TourMap{costs, path, [](NodeIndex start) { return Choices{start}; }};
}

bool TourPlaces::AreJoined(const Choices& starts, const Choices& goals) const {
  if (!query_.graph().has_surface())
    return !std::isinf(CheapestEnds(query_.index, starts, goals).cost);
  return std::ranges::any_of(starts, [&](NodeIndex start) {
    return std::ranges::any_of(
        goals, [&](NodeIndex goal) { return CostOnSurface(start, goal) < kNoRoute; });
  });
}

std::string TourPlaces::FieldOf(const std::string& stop, size_t index) {
  return index == 0 ? stop + ".place" : fmt::format("{}.alternatives[{}]", stop, index - 1);
}

std::string_view TourPlaces::Reason(Tour::Obstacle why) {
  if (why == Tour::Obstacle::kClosed) return "is closed";
  if (why == Tour::Obstacle::kNoWayOn) return "has no way on to the end";
  if (why == Tour::Obstacle::kConflict)
    return "cannot be visited along with the other stops, for lack of a way between them in an "
           "allowed order";
  return "cannot be reached from the start";
}

std::string TourPlaces::Describe(const v1::Place& place, const WaveRequest::Source& source) const {
  if (place.has_name()) return Quote(place.name());
  if (!query_.graph().has_surface()) return "node " + query_.graph().Describe(source.nodes.front());
  const Position& given = on_surface_.locations()[Raw(source.nodes.front())].given;
  return fmt::format("({}, {}, {})", given.x, given.y, given.z);
}

absl::StatusOr<Trip> TourPlaces::TripOf(const Tour::Walk& walk, bool drop_collinear) {
  Trip trip = query_.graph().has_surface() ? TripOnSurface(walk.from, walk.to)
                                           : Trip{walk.path.outcome, walk.path.cost, walk.from,
                                                  LegsOf(query_.index, walk.path)};
  if (drop_collinear && trip.line.empty())
    trip.legs = DropCollinear(query_.graph(), trip.first, trip.legs);
  const size_t steps = trip.legs.size() + trip.line.size();
  steps_ += steps;
  if (steps_ > kMaxTourSteps)
    return OverLimit("the legs have more than {}; set drop_collinear, or split the list",
                     Count(kMaxTourSteps, "step"));
  SP_RETURN_IF_ERROR(query_.Reserve(steps * kBytesPerStep));
  return trip;
}

double TourPlaces::CostOnSurface(NodeIndex start, NodeIndex goal) const {
  return costs_[Raw(start) * on_surface_.locations().size() + Raw(goal)];
}

Trip TourPlaces::TripOnSurface(NodeIndex start, NodeIndex goal) const {
  return FindTrip(query_.view(), on_surface_.locations()[Raw(start)],
                  on_surface_.locations()[Raw(goal)]);
}

}  // namespace signpost
