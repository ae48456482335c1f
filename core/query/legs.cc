#include "core/query/legs.h"

#include <algorithm>

#include "core/graph/plain_cells.h"
#include "core/map/geometry.h"

namespace signpost {
namespace {

constexpr double kTolerance = 1e-9;

bool IsPlain(const Graph& graph, const Leg& leg) {
  return leg.arc == kNoArc || (graph.note(graph.edge(leg.arc)).empty() && !graph.is_leap(leg.arc));
}

bool RunsOn(const Graph& graph, NodeIndex a, NodeIndex b, NodeIndex c) {
  if (!graph.has_position(a) || !graph.has_position(b) || !graph.has_position(c)) return false;
  const Position& from = graph.position(a);
  const Position& to = graph.position(c);
  return DistanceToSegment(from, to, graph.position(b)) <= kTolerance * Distance(from, to);
}

// Prices straight lines between the cells of a grid.
class Sightlines {
 public:
  explicit Sightlines(const Costs& costs)
      : plain_(costs.plain_cells()),
        grid_(*costs.graph().grid()),
        // Between cells, an agent covers the footprints of every cell less than this far away on
        // both axes. A point must not even touch a wall's corner; one a whole cell wide may graze
        // walls.
        clearance_(
            std::clamp((costs.profile().width - static_cast<double>(costs.footprint()) + 2) / 2,
                       0.5 + kTolerance, 1 - kTolerance)) {}

  // Infinite if the line is blocked.
  double Cost(const Position& a, const Position& b) const {
    if (!plain_.AreAlong(a, b, clearance_)) return kNoRoute;
    if (grid_.terrain_costs.size() == 1) return grid_.terrain_costs.front() * Distance(a, b);
    double cost = 0;
    AllRowsAlong(a, b, 0.5 + kTolerance, [&](int64_t y, int64_t first, int64_t last) {
      const Span down = Crossing(a.y, b.y, y);
      for (int64_t x = first; x <= last; ++x) {
        const Span across = Crossing(a.x, b.x, x);
        const double inside =
            std::min(across.leave, down.leave) - std::max(across.enter, down.enter);
        // A wall may be among them only by rounding, and the line is then not inside it.
        if (inside > 0 && grid_.IsOpenAt(x, y))
          cost += inside * grid_.terrain_costs[grid_.cells[y * grid_.width + x] - 1];
      }
      return true;
    });
    return cost * Distance(a, b);
  }

 private:
  struct Span {
    double enter;
    double leave;
  };

  // The part of the way from `from` to `to` that is in the row or column `middle`.
  static Span Crossing(double from, double to, int64_t middle) {
    const double offset = static_cast<double>(middle) - from;
    if (from == to) return {0, std::abs(offset) <= 0.5 ? 1.0 : 0.0};
    const auto [enter, leave] =
        std::minmax({(offset - 0.5) / (to - from), (offset + 0.5) / (to - from)});
    return {std::max(enter, 0.0), std::min(leave, 1.0)};
  }

  const PlainCells& plain_;
  const Grid& grid_;
  double clearance_;
};

}  // namespace

std::vector<Leg> LegsOf(const Index& index, const Path& path) {
  std::vector<Leg> legs = path.way_out;
  legs.reserve(legs.size() + path.arcs.size());
  for (const ArcIndex arc : path.arcs)
    legs.push_back({index.graph->head(arc), (*index.costs)[arc], arc});
  return legs;
}

std::vector<Leg> DropCollinear(const Graph& graph, NodeIndex start, const std::vector<Leg>& legs) {
  std::vector<Leg> kept;
  for (const Leg& leg : legs) {
    const NodeIndex from = kept.size() > 1 ? kept[kept.size() - 2].to : start;
    if (!kept.empty() && IsPlain(graph, kept.back()) && IsPlain(graph, leg) &&
        RunsOn(graph, from, kept.back().to, leg.to)) {
      kept.back() = {leg.to, kept.back().cost + leg.cost, kNoArc};
    } else {
      kept.push_back(leg);
    }
  }
  return kept;
}

std::vector<Leg> SmoothOnGrid(const Costs& costs, NodeIndex start, const std::vector<Leg>& legs,
                              const std::function<bool()>& abandoned, WorkLimit* work) {
  // A line can clear again after it was blocked, so a few more nodes are tried before giving up.
  constexpr size_t kLookAhead = 16;
  constexpr size_t kLegsPerPoll = 256;
  const Graph& graph = costs.graph();
  if (!graph.grid()) return legs;
  const Sightlines sightlines(costs);
  // Over several terrains, a line is priced cell by cell.
  const size_t legs_per_step = graph.grid()->terrain_costs.size() == 1 ? 8 : 1;
  std::vector<Leg> smooth;
  for (size_t first = 0; first < legs.size();) {
    const NodeIndex from = smooth.empty() ? start : smooth.back().to;
    Leg best = legs[first];
    size_t last = first;
    double stepped = 0;
    for (size_t i = first; i < legs.size() && i <= last + kLookAhead; ++i) {
      if (!graph.listed_edges().empty() && !graph.is_grid_step(legs[i].arc)) break;
      if (!Spend(work, 2 + (i - first) / legs_per_step) ||
          (i % kLegsPerPoll == kLegsPerPoll - 1 && abandoned()))
        return legs;
      stepped += legs[i].cost;
      if (i == first) continue;
      if (const double cost = sightlines.Cost(graph.position(from), graph.position(legs[i].to));
          cost <= stepped * (1 + kTolerance)) {
        best = {legs[i].to, std::min(cost, stepped), kNoArc};
        last = i;
      }
    }
    smooth.push_back(best);
    first = last + 1;
  }
  return smooth;
}

}  // namespace signpost
