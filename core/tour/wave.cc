#include "core/tour/wave.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/tour/cart_search.h"

namespace signpost {
namespace {

// Plans one wave: fills first-come carts, improves on them, and gives both their tours.
class WavePlanner {
 public:
  WavePlanner(const TourMap& map, const TourRequest& tour, const Workload& work)
      : map_(map), tour_(tour), work_(work) {}

  // Each order joins the last cart, or starts a new one if it cannot.
  absl::StatusOr<std::vector<Cart>> FirstComeCarts() const {
    std::vector<Cart> carts;
    CartLoad load;
    bool may_conflict = false;
    for (size_t index = 0; index < work_.orders.size(); ++index) {
      const Workload::Order& order = work_.orders[index];
      if (order.calls.empty()) continue;
      may_conflict |= order.may_conflict;
      std::optional<Circuit> joined;
      if (!carts.empty() && (load + order.load).FitsIn(work_.limit)) {
        SP_ASSIGN_OR_RETURN(joined, Lengthen(carts.back().circuit, order.calls, may_conflict));
      }
      if (!joined) {
        carts.emplace_back();
        load = {};
        may_conflict = order.may_conflict;
        SP_ASSIGN_OR_RETURN(joined, Lengthen({}, order.calls, /*may_conflict=*/false));
      }
      carts.back().orders.push_back(index);
      carts.back().circuit = std::move(joined).value_or(Circuit());
      load = load + order.load;
    }
    return carts;
  }

  // Gives each cart the best tour of the nodes that it has chosen.
  absl::StatusOr<Wave> Route(const std::vector<Cart>& carts, Reservation& memory) const {
    Wave wave;
    for (const Cart& cart : carts) {
      SP_ASSIGN_OR_RETURN(Tour tour, PlanTour(map_, RequestFor(cart.circuit.stops())));
      wave.cost += tour.outcome == Outcome::kFound ? tour.cost : kNoRoute;
      for (const Tour::Walk& walk : tour.legs)
        SP_RETURN_IF_ERROR(memory.Grow(sizeof(walk) + walk.path.arcs.size() * sizeof(ArcIndex),
                                       "the carts' routes"));
      Wave::Cart& routed =
          wave.carts.emplace_back(Wave::Cart{cart.orders, {}, std::move(tour.legs), tour.cost});
      std::ranges::sort(routed.orders);
      for (const size_t stop : tour.order) AddVisit(cart.circuit.calls[stop], routed);
    }
    std::ranges::sort(wave.carts, {}, &Wave::Cart::orders);
    return wave;
  }

 private:
  TourRequest RequestFor(std::span<const Call> calls) const {
    TourRequest request = tour_;
    request.skip = false;
    for (const Call& call : calls)
      request.stops.push_back({{work_.NodeOf(call)}, work_.errands[call.errand].group});
    return request;
  }

  // Returns the circuit with more calls, in an order that can be walked; nullopt if there is none.
  absl::StatusOr<std::optional<Circuit>> Lengthen(Circuit circuit, const std::vector<Call>& more,
                                                  bool may_conflict) const {
    circuit.calls.insert(circuit.calls.end() - 1, more.begin(), more.end());
    const std::span<Call> calls = std::span(circuit.calls).first(circuit.size());
    std::ranges::stable_sort(calls, {},
                             [this](const Call& call) { return work_.errands[call.errand].group; });
    if (!may_conflict) return circuit;
    TourRequest hurried = RequestFor(calls);
    hurried.out_of_time = [] { return true; };
    SP_ASSIGN_OR_RETURN(const Tour tour, PlanTour(map_, hurried));
    if (tour.outcome != Outcome::kFound) return std::nullopt;
    const std::vector<Call> listed(calls.begin(), calls.end());
    for (size_t i = 0; i < calls.size(); ++i) calls[i] = listed[tour.order[i]];
    return circuit;
  }

  // Adds the visit for the cart's next leg. The parts of a line that end up at one source are one
  // visit.
  void AddVisit(const Call& call, Wave::Cart& cart) const {
    const Workload::Origin& origin = work_.origins[call.errand];
    const Wave::Visit visit{origin.order, origin.line, origin.sources[call.option],
                            origin.quantity};
    const auto twin = std::ranges::find_if(cart.visits, [&](const Wave::Visit& other) {
      return other.order == visit.order && other.line == visit.line && other.source == visit.source;
    });
    const auto leg = cart.legs.begin() + std::ssize(cart.visits);
    if (twin == cart.visits.end() || leg->from != leg->to) {
      cart.visits.push_back(visit);
      return;
    }
    twin->quantity += visit.quantity;
    cart.legs.erase(leg);
  }

  const TourMap& map_;
  const TourRequest& tour_;
  const Workload& work_;
};

Wave NoPlan(std::vector<Wave::Problem> problems) {
  Wave wave;
  const bool has_unknown = std::ranges::any_of(problems, [](const Wave::Problem& problem) {
    return problem.kind == Wave::Problem::Kind::kObstacle &&
           problem.obstacle == Tour::Obstacle::kUnknown;
  });
  wave.outcome = has_unknown ? Outcome::kUnknownGoal : Outcome::kUnreachable;
  wave.problems = std::move(problems);
  return wave;
}

}  // namespace

absl::Status CheckWaveSize(size_t orders, size_t lines) {
  if (orders > kMaxWaveOrders)
    return OverLimit("the wave has {}; the limit is {}", Count(orders, "order"),
                     FormatCount(kMaxWaveOrders));
  if (lines > kMaxWaveLines)
    return OverLimit("the orders have {}; the limit is {}", Count(lines, "stop"),
                     FormatCount(kMaxWaveLines));
  return absl::OkStatus();
}

absl::StatusOr<Wave> PlanWave(const TourMap& map, const WaveRequest& request, Reservation& memory) {
  size_t lines = 0;
  for (const WaveRequest::Order& order : request.orders) lines += order.lines.size();
  SP_RETURN_IF_ERROR(CheckWaveSize(request.orders.size(), lines));
  SP_ASSIGN_OR_RETURN(Workload work, SurveyWave(map, request));
  if (!work.problems.empty() && !request.tour.skip) return NoPlan(std::move(work.problems));

  TourRequest longest = request.tour;
  longest.stops.resize(std::min(work.errands.size(), kMaxTourStops),
                       {{request.tour.start.front()}});
  SP_RETURN_IF_ERROR(memory.Grow(TourScratchBytes(longest), "planning the wave"));

  bool stopped_early = false;
  TourRequest tour = request.tour;
  tour.out_of_time = [&] {
    stopped_early = stopped_early || request.tour.out_of_time();
    return stopped_early;
  };
  const WavePlanner planner(map, tour, work);
  SP_ASSIGN_OR_RETURN(const std::vector<Cart> first_come, planner.FirstComeCarts());
  // The search goes first, so that a deadline costs the comparison and not the plan.
  SP_ASSIGN_OR_RETURN(const std::vector<Cart> carts,
                      ImproveCarts(map, tour, work, first_come, memory));
  SP_ASSIGN_OR_RETURN(Wave wave, planner.Route(carts, memory));
  SP_ASSIGN_OR_RETURN(Wave plain, planner.Route(first_come, memory));
  // Only a round trip from a start with several nodes can fail here, since the search lets it end
  // at any of them.
  if (std::min(wave.cost, plain.cost) == kNoRoute) return NoPlan(std::move(work.problems));
  const double first_come_cost = plain.cost == kNoRoute ? wave.cost : plain.cost;
  if (plain.cost <= wave.cost) wave = std::move(plain);
  wave.first_come_cost = first_come_cost;
  wave.first_come_carts = first_come.size();
  wave.outcome = work.problems.empty() ? Outcome::kFound : Outcome::kPartial;
  wave.problems = std::move(work.problems);
  wave.stopped_early = stopped_early;
  return wave;
}

}  // namespace signpost
