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
  std::vector<Cart> FirstComeCarts() const {
    std::vector<Cart> carts;
    CartLoad load;
    bool may_conflict = false;
    for (size_t index = 0; index < work_.orders.size(); ++index) {
      const Workload::Order& order = work_.orders[index];
      if (order.calls.empty()) continue;
      may_conflict |= order.may_conflict;
      if (carts.empty() || !(load + order.load).FitsIn(work_.limit) ||
          !Lengthen(carts.back().circuit, order.calls, may_conflict)) {
        load = {};
        may_conflict = order.may_conflict;
        // The order's own calls are already in an order that can be walked.
        Lengthen(carts.emplace_back().circuit, order.calls, /*may_conflict=*/false);
      }
      carts.back().orders.push_back(index);
      load = load + order.load;
    }
    return carts;
  }

  // Gives each cart the best tour of the nodes that it has chosen.
  absl::StatusOr<Wave> Route(const std::vector<Cart>& carts, Reservation& memory) const {
    const std::vector<int64_t> stock = StockAfter(carts);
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
      for (const size_t stop : tour.order) AddVisit(cart.circuit.calls[stop], stock, routed);
    }
    std::ranges::sort(wave.carts, {}, &Wave::Cart::orders);
    return wave;
  }

 private:
  TourRequest RequestFor(std::span<const CircuitCall> calls) const {
    TourRequest request = tour_;
    request.skip = false;
    for (const CircuitCall& call : calls)
      request.stops.push_back({{work_.NodeOf(call)}, work_.errands[call.errand].group});
    return request;
  }

  bool HasRoute(const CircuitCall& from, const CircuitCall& to) const {
    const NodeIndex goal = work_.NodeOf(to);
    double cost = 0;
    map_.costs(work_.NodeOf(from), {&goal, 1}, {&cost, 1});
    return cost < kNoRoute;
  }

  // Adds calls to the circuit, in an order that can be walked. Returns false, and changes nothing,
  // if there is none. Each call of a circuit has a route to every later one, so a new call belongs
  // before the first of its group to which it has a route.
  bool Lengthen(Circuit& circuit, const std::vector<CircuitCall>& more, bool may_conflict) const {
    std::vector<CircuitCall> calls(circuit.stops().begin(), circuit.stops().end());
    const auto group_of = [this](const CircuitCall& call) {
      return work_.errands[call.errand].group;
    };
    for (const CircuitCall& call : more) {
      const auto group = std::ranges::equal_range(calls, group_of(call), {}, group_of);
      const auto next = std::ranges::partition_point(
          group, [&](const CircuitCall& other) { return !may_conflict || !HasRoute(call, other); });
      if (may_conflict && ((next != calls.begin() && !HasRoute(next[-1], call)) ||
                           (next != calls.end() && !HasRoute(call, *next))))
        return false;
      calls.insert(next, call);
    }
    calls.emplace_back();
    circuit.calls = std::move(calls);
    return true;
  }

  // What each shelf has once the carts have been picked.
  std::vector<int64_t> StockAfter(const std::vector<Cart>& carts) const {
    std::vector<int64_t> stock = work_.stock;
    for (const Cart& cart : carts) {
      for (const CircuitCall& call : cart.circuit.stops()) {
        const Errand& errand = work_.errands[call.errand];
        const int shelf = errand.options[call.option].shelf;
        if (shelf != kEndlessShelf) stock[shelf] -= errand.quantity;
      }
    }
    return stock;
  }

  // The call's other sources that have enough for it, the fullest first.
  std::vector<size_t> SparesFor(const CircuitCall& call, const std::vector<int64_t>& stock) const {
    const Errand& errand = work_.errands[call.errand];
    const std::vector<size_t>& sources = work_.origins[call.errand].sources;
    std::vector<std::pair<int64_t, size_t>> ranked;
    for (size_t option = 0; option < sources.size(); ++option) {
      const int shelf = errand.options[option].shelf;
      const int64_t left = shelf == kEndlessShelf ? INT64_MAX : stock[shelf];
      if (sources[option] != sources[call.option] && left >= errand.quantity)
        ranked.emplace_back(-left, sources[option]);
    }
    SortUnique(ranked);
    std::vector<size_t> spares(std::min(ranked.size(), kMaxSpares));
    for (size_t i = 0; i < spares.size(); ++i) spares[i] = ranked[i].second;
    return spares;
  }

  // Adds the visit for the cart's next leg. The parts of a line that end up at one source are one
  // visit.
  void AddVisit(const CircuitCall& call, const std::vector<int64_t>& stock,
                Wave::Cart& cart) const {
    const Workload::Origin& origin = work_.origins[call.errand];
    const Wave::Visit visit{origin.order, origin.line, origin.sources[call.option], origin.quantity,
                            SparesFor(call, stock)};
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
  SP_ASSIGN_OR_RETURN(Workload work, SurveyWave(map, request, memory));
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
  const std::vector<Cart> first_come = planner.FirstComeCarts();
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
