#include "core/graph/ticks.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>
#include <vector>

namespace signpost {
namespace {

constexpr size_t kFewCosts = 8;
constexpr double kMinTicks = 16'384;
// So that an edit can make the cheapest edge this many times cheaper without a new scale.
constexpr double kRoomForEdits = 4;

struct CostSurvey {
  double smallest = std::numeric_limits<double>::infinity();  // The smallest cost above zero.
  double largest = 0;
  ArcIndex smallest_arc = kNoArc;
  ArcIndex largest_arc = kNoArc;
  double longest_route = 0;      // An upper bound, since a route leaves each node at most once.
  size_t zero_steps = 0;         // An upper bound on the zero-cost arcs of one route.
  std::vector<double> distinct;  // Stops growing past kFewCosts.
};

CostSurvey Survey(const Costs& costs) {
  const Graph& graph = costs.graph();
  CostSurvey survey;
  for (const NodeIndex node : graph.nodes()) {
    double costliest = 0;
    bool has_zero = false;
    for (const ArcIndex arc : graph.arcs(node)) {
      const double cost = costs[arc];
      if (cost == 0 || std::isinf(cost)) {
        has_zero |= graph.edge(arc).cost == 0;  // Closed or not, since an edit may open it.
        continue;
      }
      costliest = std::max(costliest, cost);

      if (cost < survey.smallest)
        std::tie(survey.smallest, survey.smallest_arc) = std::pair(cost, arc);
      if (cost > survey.largest)
        std::tie(survey.largest, survey.largest_arc) = std::pair(cost, arc);
      if (survey.distinct.size() <= kFewCosts && std::ranges::count(survey.distinct, cost) == 0) {
        survey.distinct.push_back(cost);
      }
    }
    survey.longest_route += costliest;
    survey.zero_steps += has_zero ? 1 : 0;
  }
  return survey;
}

double RoundingError(double ticks) { return std::abs(ticks - std::round(ticks)) / ticks; }

// With only a few costs, as on a grid, some scales round all of them almost perfectly. Returns the
// best of the candidates from `ticks` up, as ticks for the smallest cost.
double BestFit(const CostSurvey& survey, double ticks) {
  if (survey.distinct.size() > kFewCosts) return ticks;
  double best = ticks;
  double best_error = 1;
  for (int step = 0; step < 16'384; ++step) {
    double error = 0;
    for (const double cost : survey.distinct) {
      error = std::max(error, RoundingError(cost / survey.smallest * (ticks + step)));
    }
    if (error < best_error) std::tie(best, best_error) = std::pair(ticks + step, error);
  }
  return best;
}

std::string Describe(const Costs& costs, ArcIndex arc) {
  const Graph& graph = costs.graph();
  const Edge& edge = graph.edge(arc);
  return fmt::format("{:g} (the edge from {} to {})", costs[arc], graph.Describe(edge.source),
                     graph.Describe(edge.target));
}

}  // namespace

absl::StatusOr<TickScale> TickScale::Choose(const Costs& costs) {
  const CostSurvey survey = Survey(costs);
  auto ticks_per_unit = static_cast<double>(survey.zero_steps + 1);
  double parts = 1;
  if (costs.all_whole()) {
    for (const double more : {4, 20, 100, 1'000}) {
      if (survey.longest_route * ticks_per_unit * more < 0x1p26) parts = more;
    }
    ticks_per_unit *= parts;
  } else if (survey.smallest_arc != kNoArc) {
    // A small map has room in 32 bits for more precision than is promised.
    const double roomy = std::floor(0x1p28 * (survey.smallest / survey.longest_route));
    ticks_per_unit = BestFit(survey, std::max(kRoomForEdits * kMinTicks * ticks_per_unit, roomy)) /
                     survey.smallest;
  }
  if (!(survey.longest_route * ticks_per_unit < 0x1p124)) {
    return Invalid("costs from {} to {} are too far apart to compare; round the smallest to 0",
                   Describe(costs, survey.smallest_arc), Describe(costs, survey.largest_arc));
  }
  return TickScale(ticks_per_unit, parts, survey.zero_steps, costs.all_whole());
}

std::optional<TickScale> TickScale::After(const Costs::Changed& change) const {
  const Costs& costs = *change.costs;
  if (costs.all_whole() && !exact_) return std::nullopt;
  for (const ArcIndex arc : change.arcs) {
    if (!costs.open(arc) || costs[arc] == 0) continue;
    const double ticks = costs[arc] * ticks_per_unit_;
    if (ticks * static_cast<double>(costs.graph().node_count()) >= 0x1p124) return std::nullopt;
    if (exact_) {
      const bool whole = costs[arc] == std::floor(costs[arc]);
      if (whole || (ticks < 0x1p40 && RoundingError(costs[arc] * parts_) < 1e-15)) continue;
      return std::nullopt;
    }
    if (ticks < kMinTicks * static_cast<double>(zero_steps_ + 1)) return std::nullopt;
  }
  return *this;
}

Ticks TickScale::ToTicks(double cost) const {
  if (cost == 0) return 1;
  // The common case avoids conversions between doubles and 128 bits, which are library calls.
  const double ticks = cost * ticks_per_unit_;
  if (ticks < 0x1p52) return static_cast<Ticks>(std::llrint(ticks));
  return exact_ ? static_cast<Ticks>(cost) * static_cast<Ticks>(ticks_per_unit_)
                : static_cast<Ticks>(ticks);
}

double TickScale::ToCost(Ticks ticks) const {
  if (ticks <= zero_steps_) return 0;
  if (!exact_) return ToDouble(ticks) / ticks_per_unit_;
  // Dividing as integers drops the ticks of the zero costs.
  return ToDouble(zero_steps_ == 0 ? ticks : ticks / (zero_steps_ + 1)) / parts_;
}

}  // namespace signpost
