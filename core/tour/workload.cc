#include "core/tour/workload.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/tour/allocation.h"

namespace signpost {
namespace {

// Whole millionths add up exactly, so that 0.1 and 0.2 empty a shelf of 0.3.
constexpr double kPartsOfOne = 1e6;

int64_t InParts(double quantity) { return std::llround(quantity * kPartsOfOne); }

int ShelfOf(const WaveRequest::Source& source) {
  return source.shelf ? static_cast<int>(*source.shelf) : kEndlessShelf;
}

class Surveyor {
 public:
  Surveyor(const TourMap& map, const WaveRequest& request, Reservation& memory)
      : map_(map), request_(request), memory_(memory) {}

  absl::StatusOr<Workload> Run() && {
    SetTerms();
    SP_RETURN_IF_ERROR(MeasureReach());
    for (size_t order = 0; order < request_.orders.size(); ++order) AddClaims(order);
    Allocate(work_.stock, claims_, request_.tour.abandoned);
    SP_RETURN_IF_ERROR(CheckNotAbandoned(request_.tour));
    left_ = work_.stock;
    for (size_t claim = 0; claim < claims_.size(); ++claim) AddErrands(claim);
    // What an order has to drop can help only later ones, since the earlier were served before it.
    for (size_t order = 0, claim = 0; order < request_.orders.size(); ++order) {
      for (; claim < claims_.size() && claimants_[claim].order == order; ++claim) TopUp(claim);
      SP_RETURN_IF_ERROR(Settle(order));
    }
    std::ranges::stable_sort(work_.problems, {}, [](const Wave::Problem& problem) {
      return std::pair(problem.order, problem.line);
    });
    return std::move(work_);
  }

 private:
  using Kind = Wave::Problem::Kind;

  struct Reach {
    bool from_start = false;
    bool to_end = false;
    bool is_central = false;  // It has routes to and from the first node that the start reaches.
  };

  void SetTerms() {
    const TourRequest& tour = request_.tour;
    if (!tour.round_trip) work_.end = tour.end;
    for (const NodeIndex start : tour.round_trip ? tour.start : Choices())
      std::ranges::copy(map_.return_points(start), std::back_inserter(work_.end));
    std::ranges::transform(request_.stock, std::back_inserter(work_.stock), InParts);
    work_.orders.resize(request_.orders.size());
    work_.limit = {request_.max_orders == 0 ? kMaxWaveOrders : request_.max_orders,
                   // Sums of the same weights round differently.
                   request_.max_weight == 0 ? INFINITY : request_.max_weight * (1 + 1e-12),
                   kMaxTourStops};
    for (const WaveRequest::Order& order : request_.orders) {
      for (const WaveRequest::Line& line : order.lines) {
        for (const WaveRequest::Source& source : line.sources) {
          for (const NodeIndex node : source.nodes) {
            if (places_.try_emplace(node, work_.nodes.size()).second) work_.nodes.push_back(node);
          }
        }
      }
    }
  }

  absl::Status MeasureReach() {
    const Choices& nodes = work_.nodes;
    reach_.resize(nodes.size());
    std::vector<double> costs(nodes.size());
    for (const NodeIndex start : request_.tour.start) {
      map_.costs(start, nodes, costs);
      for (size_t i = 0; i < nodes.size(); ++i) reach_[i].from_start |= costs[i] < kNoRoute;
    }
    const auto first = std::ranges::find(reach_, true, &Reach::from_start);
    if (first == reach_.end()) return absl::OkStatus();
    Choices goals = work_.end;
    goals.push_back(nodes[first - reach_.begin()]);
    map_.costs(goals.back(), nodes, costs);
    std::vector<double> onward(goals.size());
    for (size_t i = 0; i < nodes.size(); ++i) {
      SP_RETURN_IF_ERROR(CheckNotAbandoned(request_.tour));
      if (!reach_[i].from_start) continue;
      map_.costs(nodes[i], goals, onward);
      reach_[i].to_end =
          work_.end.empty() || *std::min_element(onward.begin(), onward.end() - 1) < kNoRoute;
      reach_[i].is_central = costs[i] + onward.back() < kNoRoute;
    }
    return absl::OkStatus();
  }

  bool CanVisit(NodeIndex node) const { return reach_[places_.at(node)].to_end; }

  // Why a line has no source that can be visited. The nearest miss counts.
  Tour::Obstacle ObstacleOf(const WaveRequest::Line& line) const {
    Tour::Obstacle why = Tour::Obstacle::kUnknown;
    for (const WaveRequest::Source& source : line.sources) {
      if (source.closed) why = std::max(why, Tour::Obstacle::kClosed);
      for (const NodeIndex node : source.closed ? Choices() : source.nodes)
        why = std::max(why, reach_[places_.at(node)].from_start ? Tour::Obstacle::kNoWayOn
                                                                : Tour::Obstacle::kNoWayThere);
    }
    return why;
  }

  void AddClaims(size_t index) {
    const WaveRequest::Order& order = request_.orders[index];
    if (order.weight > work_.limit.weight || order.lines.size() > kMaxTourStops) {
      work_.problems.push_back(
          {order.weight > work_.limit.weight ? Kind::kTooHeavy : Kind::kTooLong, index});
      return;
    }
    for (size_t line = 0; line < order.lines.size(); ++line) {
      const std::vector<WaveRequest::Source>& sources = order.lines[line].sources;
      Claim claim{std::max<int64_t>(InParts(order.lines[line].quantity), 1), {}};
      Workload::Origin claimant{index, line, order.lines[line].quantity, {}};
      for (size_t source = 0; source < sources.size(); ++source) {
        if (sources[source].closed ||
            std::ranges::none_of(sources[source].nodes, [&](auto node) { return CanVisit(node); }))
          continue;
        claim.shelves.push_back(ShelfOf(sources[source]));
        claimant.sources.push_back(source);
      }
      if (claim.shelves.empty()) {
        work_.problems.push_back({Kind::kObstacle, index, line, ObstacleOf(order.lines[line])});
        continue;
      }
      claims_.push_back(std::move(claim));
      claimants_.push_back(std::move(claimant));
    }
  }

  // Adds an errand for each share that the claim was given.
  void AddErrands(size_t index) {
    const Claim& claim = claims_[index];
    const Workload::Origin& claimant = claimants_[index];
    for (size_t share = 0; share < claim.taken.size(); ++share) {
      if (claim.taken[share] > 0) AddErrand(claimant, claimant.sources[share], claim.taken[share]);
    }
  }

  // Gives a short claim what earlier orders have put back, and reports what it still lacks.
  void TopUp(size_t index) {
    const Claim& claim = claims_[index];
    const Workload::Origin& claimant = claimants_[index];
    int64_t served = std::reduce(claim.taken.begin(), claim.taken.end());
    // A claim with an endless shelf is never short.
    for (size_t share = 0; share < claim.shelves.size() && served < claim.quantity; ++share) {
      const int64_t more = std::min(claim.quantity - served, left_[claim.shelves[share]]);
      if (more > 0) AddErrand(claimant, claimant.sources[share], more);
      served += more;
    }
    if (served < claim.quantity)
      work_.problems.push_back({Kind::kShort,
                                claimant.order,
                                claimant.line,
                                {},
                                static_cast<double>(served) / kPartsOfOne});
  }

  void AddErrand(const Workload::Origin& claimant, size_t held, int64_t quantity) {
    const WaveRequest::Line& line = request_.orders[claimant.order].lines[claimant.line];
    CircuitCall call{static_cast<int>(work_.errands.size())};
    Errand& errand = work_.errands.emplace_back(Errand{{}, line.group, quantity});
    Workload::Origin& origin = work_.origins.emplace_back(Workload::Origin{
        claimant.order, claimant.line, static_cast<double>(quantity) / kPartsOfOne, {}});
    for (const size_t source : claimant.sources) {
      if (source == held) call.option = static_cast<int>(errand.options.size());
      for (const NodeIndex node : line.sources[source].nodes) {
        if (!CanVisit(node)) continue;
        errand.options.push_back({places_.at(node), ShelfOf(line.sources[source])});
        origin.sources.push_back(source);
      }
    }
    work_.orders[claimant.order].calls.push_back(call);
    SetAside(call, 1);
  }

  // Takes the call's stock, or with a `sign` of -1 puts it back. Returns false if there is too
  // little.
  bool SetAside(const CircuitCall& call, int64_t sign) {
    const Errand& errand = work_.errands[call.errand];
    const int shelf = errand.options[call.option].shelf;
    if (shelf == kEndlessShelf) return true;
    if (left_[shelf] < sign * errand.quantity) return false;
    left_[shelf] -= sign * errand.quantity;
    return true;
  }

  // Leaves out an order that fits no cart, and the lines that its others rule out.
  absl::Status Settle(size_t index) {
    Workload::Order& order = work_.orders[index];
    if (order.calls.empty()) return absl::OkStatus();
    order.load = {1, request_.orders[index].weight, order.calls.size()};
    if (!order.load.FitsIn(work_.limit)) {
      work_.problems.push_back({Kind::kTooLong, index});
      for (const CircuitCall& call : order.calls) SetAside(call, -1);
      order.calls.clear();
    }
    order.may_conflict = std::ranges::any_of(order.calls, [&](const CircuitCall& call) {
      return !reach_[places_.at(work_.NodeOf(call))].is_central;
    });
    return order.may_conflict ? ResolveConflicts(order) : absl::OkStatus();
  }

  // Returns the call at up to `most` of its options, its own first, and sets stock aside for each.
  std::vector<CircuitCall> Offers(const CircuitCall& call, size_t most) {
    std::vector<CircuitCall> offers = {call};
    for (CircuitCall other{call.errand};
         other.option < std::ssize(work_.errands[call.errand].options); ++other.option) {
      if (other.option != call.option && offers.size() < most && SetAside(other, 1))
        offers.push_back(other);
    }
    return offers;
  }

  // Lets a tour of the order alone choose options that can be walked together.
  absl::Status ResolveConflicts(Workload::Order& order) {
    TourRequest alone = request_.tour;
    alone.skip = true;
    std::vector<std::vector<CircuitCall>> offers;
    for (const CircuitCall& call : order.calls) {
      offers.push_back(Offers(call, kMaxTourNodes / 2 / order.calls.size()));
      alone.stops.push_back({{}, work_.errands[call.errand].group});
      for (const CircuitCall& offer : offers.back())
        alone.stops.back().nodes.push_back(work_.NodeOf(offer));
    }
    if (const size_t bytes = TourScratchBytes(alone); bytes > reserved_) {
      SP_RETURN_IF_ERROR(memory_.Grow(bytes - reserved_, "planning the wave"));
      reserved_ = bytes;
    }
    SP_ASSIGN_OR_RETURN(const Tour tour, PlanTour(map_, alone));
    for (const Tour::LeftOut& left_out : tour.left_out) {
      const Workload::Origin& origin = work_.origins[order.calls[left_out.stop].errand];
      work_.problems.push_back({Kind::kObstacle, origin.order, origin.line, left_out.why});
    }
    for (const std::vector<CircuitCall>& own : offers) {
      for (const CircuitCall& offer : own) SetAside(offer, -1);
    }
    order.calls.clear();
    for (size_t i = 0; i < tour.order.size(); ++i) {
      const Choices& nodes = alone.stops[tour.order[i]].nodes;
      order.calls.push_back(
          offers[tour.order[i]][std::ranges::find(nodes, tour.legs[i].to) - nodes.begin()]);
      SetAside(order.calls.back(), 1);
    }
    return absl::OkStatus();
  }

  const TourMap& map_;
  const WaveRequest& request_;
  Reservation& memory_;
  size_t reserved_ = 0;        // For the largest tour so far.
  std::vector<int64_t> left_;  // On each shelf, beside what the calls take.
  Workload work_;
  absl::flat_hash_map<NodeIndex, int> places_;  // Into work_.nodes.
  std::vector<Reach> reach_;                    // By place.
  std::vector<Claim> claims_;
  std::vector<Workload::Origin> claimants_;  // By claim, with a source for each of its shelves.
};

}  // namespace

absl::StatusOr<Workload> SurveyWave(const TourMap& map, const WaveRequest& request,
                                    Reservation& memory) {
  return Surveyor(map, request, memory).Run();
}

}  // namespace signpost
