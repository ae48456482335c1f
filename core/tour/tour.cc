#include "core/tour/tour.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <map>
#include <numeric>

#include "core/base/text.h"
#include "core/query/many_goals.h"
#include "core/query/way_out.h"
#include "core/tour/circuit.h"
#include "core/tour/cycle.h"

namespace signpost {
namespace {

// With choices of nodes, the order and the choices are at last improved in turn, at most this
// often.
constexpr int kMaxTurns = 4;

// All the stops of one group that are at the same place.
struct Visit {
  std::vector<int> choices;  // Places in Planner::nodes_.
  int group = 0;
  std::vector<size_t> stops{};
};

// Plans one tour. It gathers the stops into visits, drops those that cannot be made, and then
// improves their order and the choice of nodes. A *call* is the node chosen for the start,
// a visit or the end, as a place in nodes_.
class Planner {
 public:
  Planner(const TourMap& map, const TourRequest& request) : map_(map), request_(request) {}

  absl::StatusOr<Tour> Run() && {
    GatherVisits();
    SP_RETURN_IF_ERROR(MeasureCosts());
    KeepReachable();
    KeepLongestChain();
    std::vector<int> calls = ChooseNodes(visits_);
    if (calls.empty()) {
      for (const Visit& visit : visits_) LeaveOut(visit, Tour::Obstacle::kConflict);
    }
    std::ranges::sort(tour_.left_out, {}, &Tour::LeftOut::stop);
    if (calls.empty() || (!tour_.left_out.empty() && !request_.skip)) {
      if (std::ranges::count(tour_.left_out, Tour::Obstacle::kUnknown, &Tour::LeftOut::why) > 0 &&
          !request_.skip)
        tour_.outcome = Outcome::kUnknownGoal;
      return std::move(tour_);
    }
    if (has_choices_) {
      tour_.proven_optimal = ReorderWithChoices(calls);
      calls = ChooseNodes(visits_);
    }
    for (int turn = 0; turn < kMaxTurns && !tour_.proven_optimal; ++turn) {
      const bool exact = Reorder(calls);
      tour_.proven_optimal = exact && !has_choices_;
      const std::vector<int> before = std::exchange(calls, ChooseNodes(visits_));
      if (calls == before || !has_choices_) break;
    }
    SP_RETURN_IF_ERROR(TraceLegs(calls));
    return std::move(tour_);
  }

 private:
  double Cost(int from, int to) const { return costs_[from * nodes_.size() + to]; }
  bool HasWay(const Visit& from, const Visit& to) const {
    return std::ranges::any_of(from.choices, [&](int a) {
      return std::ranges::any_of(to.choices, [&](int b) { return Cost(a, b) < kNoRoute; });
    });
  }
  bool has_end() const { return !request_.end.empty(); }
  bool MustStop() {
    if (request_.out_of_time() || request_.abandoned()) tour_.stopped_early = true;
    return tour_.stopped_early;
  }

  void LeaveOut(const Visit& visit, Tour::Obstacle why) {
    for (const size_t stop : visit.stops) tour_.left_out.push_back({stop, why});
  }
  void GatherVisits() {
    std::map<NodeIndex, int> places;
    const auto visit_of = [&](const Choices& nodes, int group) {
      Visit visit{{}, group};
      for (const NodeIndex node : nodes) {
        const auto [known, added] = places.try_emplace(node, nodes_.size());
        if (added) nodes_.push_back(node);
        visit.choices.push_back(known->second);
      }
      has_choices_ |= nodes.size() > 1;
      return visit;
    };
    start_ = visit_of(request_.start, 0);
    end_ = visit_of(request_.end, 0);
    std::map<std::pair<int, Choices>, size_t> seen;
    for (size_t stop = 0; stop < request_.stops.size(); ++stop) {
      const auto& [nodes, group, closed] = request_.stops[stop];
      if (closed) {
        tour_.left_out.push_back({stop, Tour::Obstacle::kClosed});
        continue;
      }
      const auto [known, added] = seen.try_emplace({group, nodes}, visits_.size());
      if (added) visits_.push_back(visit_of(nodes, group));
      visits_[known->second].stops.push_back(stop);
    }
  }

  absl::Status MeasureCosts() {
    const size_t size = nodes_.size();
    if (size > kMaxTourNodes)
      return OverLimit("the stops stand for {}; the limit is {}", Count(size, "node"),
                       Count(kMaxTourNodes, "node"));
    costs_.resize(size * size);
    for (size_t row = 0; row < size; ++row) {
      SP_RETURN_IF_ERROR(CheckNotAbandoned(request_));
      map_.costs(nodes_[row], nodes_, std::span(costs_).subspan(row * size, size));
    }
    return absl::OkStatus();
  }

  // Drops the choices that the start cannot reach, or that cannot reach the end.
  void KeepReachable() {
    for (Visit& visit : std::exchange(visits_, {})) {
      Tour::Obstacle why = Tour::Obstacle::kUnknown;
      if (!visit.choices.empty()) why = Tour::Obstacle::kNoWayThere;
      std::erase_if(visit.choices, [&](int node) { return !HasWay(start_, {{node}}); });
      if (!visit.choices.empty()) why = Tour::Obstacle::kNoWayOn;
      std::erase_if(visit.choices, [&](int node) { return has_end() && !HasWay({{node}}, end_); });
      if (visit.choices.empty()) {
        LeaveOut(visit, why);
      } else {
        visits_.push_back(std::move(visit));
      }
    }
  }

  // Lists the possible calls as (visit, node), by group, and within a group those that lead to more
  // of the others first. Of a visit's nodes that can reach each other, only one is listed.
  std::vector<std::pair<size_t, int>> CallsInOrder() const {
    std::vector<std::tuple<int, ptrdiff_t, size_t, int>> ranks;
    for (size_t i = 0; i < visits_.size(); ++i) {
      const std::vector<int>& choices = visits_[i].choices;
      for (auto node = choices.begin(); node != choices.end(); ++node) {
        if (std::any_of(choices.begin(), node, [&](int other) {
              return Cost(other, *node) + Cost(*node, other) < kNoRoute;
            }))
          continue;
        const auto row = std::span(costs_).subspan(*node * nodes_.size(), nodes_.size());
        ranks.emplace_back(visits_[i].group, std::ranges::count(row, kNoRoute), i, *node);
      }
    }
    std::ranges::sort(ranks);
    std::vector<std::pair<size_t, int>> calls;
    calls.reserve(ranks.size());
    for (const auto& [group, unreached, visit, node] : ranks) calls.emplace_back(visit, node);
    return calls;
  }

  // "Has a route to" is transitive, so calls can be made together exactly if they form a chain in
  // that order. Keeps the chain with the most stops. A visit with several calls could be counted
  // several times, so those only break ties.
  void KeepLongestChain() {
    const std::vector<std::pair<size_t, int>> calls = CallsInOrder();
    std::vector<size_t> weight(calls.size() + 1);  // The weight of the best chain from each call.
    std::vector<size_t> next(calls.size(), calls.size());
    for (size_t i = calls.size(); i-- > 0;) {
      for (size_t j = i + 1; j < calls.size(); ++j) {
        if (weight[j] > weight[next[i]] && Cost(calls[i].second, calls[j].second) < kNoRoute)
          next[i] = j;
      }
      const bool only_call =
          std::ranges::count(calls, calls[i].first, &std::pair<size_t, int>::first) == 1;
      weight[i] =
          weight[next[i]] + visits_[calls[i].first].stops.size() * (only_call ? kMaxTourNodes : 1);
    }
    std::vector<Visit> all = std::exchange(visits_, {});
    std::vector<Visit> rest = all;
    for (size_t i = std::ranges::max_element(weight) - weight.begin(); i < calls.size();
         i = next[i]) {
      if (Visit& visit = rest[calls[i].first]; !visit.stops.empty())
        visits_.push_back(std::exchange(visit, {}));
    }
    // With choices, the longest chain may miss a way through all the visits.
    if (has_choices_ && visits_.size() < all.size() && TakeIfWalkable(all)) return;
    for (const Visit& visit : rest) LeaveOut(visit, Tour::Obstacle::kConflict);
  }

  // The cheapest node for the start, each visit in turn and any end. Empty if there is no way.
  std::vector<int> ChooseNodes(std::vector<Visit> visits) const {
    visits.insert(visits.begin(), start_);
    if (has_end()) visits.push_back(end_);
    // For each visit and each of its choices: the least cost up to there, and the choice before.
    std::vector<std::vector<std::pair<double, size_t>>> best(visits.size());
    best[0].resize(start_.choices.size());
    for (size_t i = 1; i < visits.size(); ++i) {
      for (const int to : visits[i].choices) {
        auto& way = best[i].emplace_back(kNoRoute, 0);
        for (size_t from = 0; from < best[i - 1].size(); ++from)
          way = std::min(way,
                         {best[i - 1][from].first + Cost(visits[i - 1].choices[from], to), from});
      }
    }
    size_t choice = std::ranges::min_element(best.back()) - best.back().begin();
    if (best.back()[choice].first == kNoRoute) return {};
    std::vector<int> calls(visits.size());
    for (size_t i = visits.size(); i-- > 0; choice = best[i][choice].second)
      calls[i] = visits[i].choices[choice];
    return calls;
  }

  PlaceCosts CircuitCosts() const {
    const int size = static_cast<int>(nodes_.size());
    PlaceCosts costs;
    costs.Reset(PlaceCosts::kFirstStop + size);
    const auto set_row = [&](int place, const std::vector<int>& starts) {
      const std::span<float> row = costs.row(place);
      std::ranges::fill(row, INFINITY);
      if (!has_end()) row[PlaceCosts::kEnd] = 0;
      const auto lower = [](float& cost, double to) { cost = std::min<float>(cost, to); };
      for (const int from : starts) {
        for (int to = 0; to < size; ++to) lower(row[PlaceCosts::kFirstStop + to], Cost(from, to));
        for (const int to : end_.choices) lower(row[PlaceCosts::kEnd], Cost(from, to));
      }
    };
    set_row(PlaceCosts::kStart, start_.choices);
    for (int from = 0; from < size; ++from) set_row(PlaceCosts::kFirstStop + from, {from});
    costs.Finish();
    return costs;
  }

  // Makes `visits` the tour's, in the order that a search from `first` finds, if it finds one.
  // Returns whether that order is the best.
  bool SearchWithChoices(std::vector<Visit> visits, std::vector<CircuitCall> first) {
    std::vector<Errand> errands;
    for (const Visit& visit : visits) {
      Errand& errand = errands.emplace_back(Errand{{}, visit.group});
      for (const int node : visit.choices)
        errand.options.push_back({PlaceCosts::kFirstStop + node});
    }
    const auto [circuit, is_cheapest] =
        PlanCircuit(CircuitCosts(), errands, std::move(first), [this] { return MustStop(); });
    if (circuit.size() < visits.size()) return false;
    visits_.clear();
    for (const CircuitCall& call : circuit.stops())
      visits_.push_back(std::move(visits[call.errand]));
    return is_cheapest;
  }

  bool TakeIfWalkable(const std::vector<Visit>& visits) {
    SearchWithChoices(visits, {});
    return visits_.size() == visits.size();
  }

  bool ReorderWithChoices(const std::vector<int>& calls) {
    std::vector<CircuitCall> first;
    for (int i = 0; i < std::ssize(visits_); ++i) {
      const std::vector<int>& choices = visits_[i].choices;
      first.push_back(
          {i, static_cast<int>(std::ranges::find(choices, calls[i + 1]) - choices.begin())});
    }
    return SearchWithChoices(visits_, std::move(first));
  }

  // A step to a lower group is forbidden, which is all that it takes to keep the groups in order.
  CycleCosts CycleCostsOf(const std::vector<int>& calls) const {
    double max_cost = 0;
    for (const double cost : costs_) max_cost = std::max(max_cost, cost < kNoRoute ? cost : 0);
    // By a power of two, so that whole costs stay exact.
    const int shift =
        max_cost == 0 ? 0 : std::ilogb(CycleCosts::kMaxCost) - std::ilogb(max_cost) - 1;
    CycleCosts costs(static_cast<int>(visits_.size()) + 1);
    for (int from = 0; from < costs.points(); ++from) {
      for (int to = 0; to < costs.points(); ++to) {
        double cost = Cost(calls[from], calls[to]);
        if (to == 0) cost = has_end() ? Cost(calls[from], calls.back()) : 0;
        const bool back = from > 0 && to > 0 && visits_[to - 1].group < visits_[from - 1].group;
        costs(from, to) = back || cost == kNoRoute ? CycleCosts::kForbidden
                                                   : std::llround(std::ldexp(cost, shift));
      }
    }
    return costs;
  }

  // Puts the visits, and their calls, in a better order. Returns whether it is the best.
  bool Reorder(std::vector<int>& calls) {
    const CycleCosts costs = CycleCostsOf(calls);
    std::vector<int> group_sizes;
    for (size_t i = 0; i < visits_.size(); ++i) {
      if (i == 0 || visits_[i].group != visits_[i - 1].group) group_sizes.push_back(0);
      ++group_sizes.back();
    }
    const OutOfTime out_of_time = [this] { return MustStop(); };
    const std::optional<Cycle> cheapest = CheapestCycle(costs, group_sizes, out_of_time);
    Cycle cycle(visits_.size());
    std::iota(cycle.begin(), cycle.end(), 1);
    cycle = cheapest ? *cheapest : ImproveCycle(costs, cycle, out_of_time);

    const std::vector<int> old_calls = calls;
    std::vector<Visit> old_visits = std::exchange(visits_, {});
    for (const int point : cycle) {
      visits_.push_back(std::move(old_visits[point - 1]));
      calls[visits_.size()] = old_calls[point];
    }
    return cheapest.has_value();
  }

  // Finds the path of each leg, and the cost of the same stops in their listed order.
  absl::Status TraceLegs(const std::vector<int>& calls) {
    NodeIndex here = nodes_[calls.front()];
    const auto walk_to = [&](int call) {
      tour_.legs.push_back({here, nodes_[call], map_.path(here, nodes_[call])});
      tour_.cost += tour_.legs.back().path.cost;
      here = nodes_[call];
    };
    std::vector<Visit> listed;
    for (size_t i = 0; i < visits_.size(); ++i) {
      SP_RETURN_IF_ERROR(CheckNotAbandoned(request_));
      for (const size_t stop : visits_[i].stops) {
        tour_.order.push_back(stop);
        walk_to(calls[i + 1]);
        listed.push_back({visits_[i].choices, visits_[i].group, {stop}});
      }
    }
    if (has_end()) walk_to(calls.back());
    tour_.outcome = tour_.left_out.empty() ? Outcome::kFound : Outcome::kPartial;

    std::ranges::sort(listed, {},
                      [](const Visit& visit) { return std::pair(visit.group, visit.stops[0]); });
    const std::vector<int> listed_calls = ChooseNodes(std::move(listed));
    if (listed_calls.empty()) tour_.listed_cost = kNoRoute;
    for (size_t i = 1; i < listed_calls.size(); ++i) {
      SP_RETURN_IF_ERROR(CheckNotAbandoned(request_));
      tour_.listed_cost += map_.path(nodes_[listed_calls[i - 1]], nodes_[listed_calls[i]]).cost;
    }
    return absl::OkStatus();
  }

  const TourMap& map_;
  const TourRequest& request_;
  std::vector<NodeIndex> nodes_;  // Each that the request names, once.
  std::vector<double> costs_;     // Between those, row by row.
  Visit start_;
  Visit end_;
  std::vector<Visit> visits_;  // From KeepLongestChain on, in an order that can be walked.
  bool has_choices_ = false;
  Tour tour_;
};

// Returns where a round trip from `start` may end: at `start`, or if nobody may enter that, at the
// open nodes by which it was left.
Choices ReturnPoints(const Costs& costs, NodeIndex start) {
  const Graph& graph = costs.graph();
  std::vector<NodeIndex> exits;
  for (const WayOut& way : FindWaysOut(costs, start)) exits.push_back(way.exit());
  if (exits.empty()) exits.push_back(start);
  Choices points;
  for (const NodeIndex exit : exits) {
    if (!costs.barred(exit)) {
      points.push_back(exit);
      continue;
    }
    for (const ArcIndex arc : graph.arcs(exit)) {
      if (costs.open(arc)) points.push_back(graph.head(arc));
    }
  }
  points.resize(std::min(points.size(), kMaxNodesOfAnAlias));
  return points.empty() ? Choices{start} : points;
}

}  // namespace

absl::Status CheckStopCount(size_t stops) {
  if (stops <= kMaxTourStops) return absl::OkStatus();
  return OverLimit("the tour has {}; the limit is {}", Count(stops, "stop"), kMaxTourStops);
}

absl::Status CheckNotAbandoned(const TourRequest& request) {
  return request.abandoned() ? absl::CancelledError("the call was cancelled") : absl::OkStatus();
}

size_t TourScratchBytes(const TourRequest& request) {
  constexpr size_t kOrderingBytes = size_t{10} << 20;
  size_t nodes = request.start.size() + (request.round_trip ? 1 : request.end.size());
  for (const TourRequest::Stop& stop : request.stops) nodes += stop.nodes.size();
  const bool has_choices = nodes > request.stops.size() + 2;
  nodes = std::min(nodes + kMaxNodesOfAnAlias, kMaxTourNodes);
  return nodes * nodes * sizeof(double) +
         (has_choices ? PlaceCosts::BytesFor(nodes) + kCheapestCircuitBytes : kOrderingBytes);
}

TourMap TourMapOf(const Index& index) {
  return {
      [&](NodeIndex start, auto goals, auto costs) { CostsToGoals(index, start, goals, costs); },
      [&](NodeIndex start, NodeIndex goal) { return FindPath(index, start, goal); },
      [&](NodeIndex start) { return ReturnPoints(*index.costs, start); }};
}

absl::StatusOr<Tour> PlanTour(const Index& index, const TourRequest& request) {
  if (index.graph->has_surface()) return Invalid("on a surface, give PlanTour() a TourMap");
  return PlanTour(TourMapOf(index), request);
}

absl::StatusOr<Tour> PlanTour(const TourMap& map, const TourRequest& request) {
  SP_RETURN_IF_ERROR(CheckStopCount(request.stops.size()));
  assert(!request.start.empty());
  if (!request.round_trip) return Planner(map, request).Run();
  const auto rank = [](const Tour& tour) {
    return std::tuple(tour.legs.empty(), tour.left_out.size(), tour.cost);
  };
  std::optional<Tour> best;
  for (TourRequest from_one = request; const NodeIndex node : request.start) {
    from_one.start = {node};
    from_one.end = map.return_points(node);
    SP_ASSIGN_OR_RETURN(Tour tour, Planner(map, from_one).Run());
    tour.proven_optimal &= request.start.size() == 1;
    if (!best || rank(tour) < rank(*best)) best = std::move(tour);
  }
  return *std::move(best);
}

}  // namespace signpost
