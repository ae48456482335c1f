#include "core/query/legs.h"

#include <algorithm>

#include "core/index/spatial_index.h"
#include "core/map/geometry.h"

namespace signpost {
namespace {

constexpr double kTolerance = 1e-9;

bool IsPlain(const Graph& graph, const Leg& leg) {
  return leg.arc == kNoArc ||
         (graph.note(graph.edge(leg.arc)).empty() && !SpatialIndex::IsLeap(graph, leg.arc));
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
  Sightlines(const Costs& costs, const Grid& grid)
      : costs_(costs),
        graph_(costs.graph()),
        grid_(grid),
        // Between cells, an agent covers the footprints of every cell less than this far away on
        // both axes. A point must not even touch a wall's corner; one a whole cell wide may graze
        // walls.
        clearance_(
            std::clamp((costs.profile().width - static_cast<double>(costs.footprint()) + 2) / 2,
                       0.5 + kTolerance, 1 - kTolerance)) {}

  // Infinite if the line is blocked.
  double Cost(const Position& a, const Position& b) const {
    double cost = 0;
    for (auto x = static_cast<int64_t>(std::min(a.x, b.x));
         static_cast<double>(x) <= std::max(a.x, b.x); ++x) {
      const Span column = Crossing(a.x, b.x, x, clearance_);
      const auto [low, high] =
          std::minmax({std::lerp(a.y, b.y, column.enter), std::lerp(a.y, b.y, column.leave)});
      for (auto y = static_cast<int64_t>(std::ceil(low - clearance_));
           static_cast<double>(y) <= high + clearance_; ++y) {
        const NodeIndex cell = graph_.FindCell(x, y);
        if (cell == kNoNode || !IsEven(cell)) return std::numeric_limits<double>::infinity();
        const Span across = Crossing(a.x, b.x, x, 0.5);
        const Span down = Crossing(a.y, b.y, y, 0.5);
        const double inside =
            std::min(across.leave, down.leave) - std::max(across.enter, down.enter);
        cost += std::max(inside, 0.0) * grid_.terrain_costs[grid_.cells[graph_.id(cell)] - 1];
      }
    }
    return cost * Distance(a, b);
  }

 private:
  struct Span {
    double enter;
    double leave;
  };

  // The part of the way from `from` to `to` that is within `half` of `middle`, on one axis.
  static Span Crossing(double from, double to, int64_t middle, double half) {
    const double offset = static_cast<double>(middle) - from;
    if (from == to) return {0, std::abs(offset) <= half ? 1.0 : 0.0};
    const auto [enter, leave] =
        std::minmax({(offset - half) / (to - from), (offset + half) / (to - from)});
    return {std::max(enter, 0.0), std::min(leave, 1.0)};
  }

  // Whether entering the cell costs what its terrain says. A line knows nothing of closed steps,
  // move_mod or factors, so it keeps away from them.
  bool IsEven(NodeIndex cell) const {
    return !costs_.barred(cell) && std::ranges::all_of(graph_.incoming(cell), [&](ArcIndex arc) {
      if (!graph_.is_grid_step(arc) || costs_[arc] == graph_.edge(arc).cost) return true;
      return costs_.cuts_corner(arc);
    });
  }

  const Costs& costs_;
  const Graph& graph_;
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
                              const std::function<bool()>& abandoned) {
  // A line can clear again after it was blocked, so a few more nodes are tried before giving up.
  constexpr size_t kLookAhead = 16;
  const Graph& graph = costs.graph();
  const std::optional<Grid>& grid = graph.grid();
  if (!grid) return legs;
  const Sightlines sightlines(costs, *grid);
  std::vector<Leg> smooth;
  for (size_t first = 0; first < legs.size();) {
    const NodeIndex from = smooth.empty() ? start : smooth.back().to;
    Leg best = legs[first];
    size_t last = first;
    double stepped = 0;
    const size_t end = abandoned() ? first : legs.size();
    for (size_t i = first; i < end && i <= last + kLookAhead && graph.is_grid_step(legs[i].arc);
         ++i) {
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
