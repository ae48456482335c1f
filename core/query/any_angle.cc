#include "core/query/any_angle.h"

#include <cassert>
#include <map>

#include "core/graph/floor_regions.h"
#include "core/map/geometry.h"
#include "core/query/clear_walk.h"
#include "core/query/edge_parts.h"
#include "core/query/floor_search.h"
#include "core/query/many_goals.h"
#include "core/query/way_out.h"

namespace signpost {
namespace {

// How an end of the route gets to a waypoint: over the floor, straight or by way of a corner that
// was left out; or along a listed edge.
struct Approach {
  double cost = 0;
  std::optional<NodeId> corner{};
  ArcIndex listed_arc = kNoArc;
};

// A start or a goal, with the best approach to each waypoint near it.
struct End {
  void Offer(NodeIndex waypoint, const Approach& approach) {
    Approach& best = waypoints.try_emplace(waypoint, approach).first->second;
    if (approach.cost < best.cost) best = approach;
  }

  std::optional<NodeId> cell;
  Position point;
  std::map<NodeIndex, Approach> waypoints{};
  std::map<NodeId, double> corners{};  // Those in direct reach that were left out.
};

// The waypoints that can be reached from a point in a cell without passing another.
End EndInCell(const Costs& costs, NodeId cell, const Position& point, WorkLimit* work) {
  const Graph& graph = costs.graph();
  const OpenFloor& floor = *graph.open_floor();
  const auto is_node = [&](NodeId other) { return graph.FindId(other) != kNoNode; };
  const auto at = [&](NodeId other) { return floor.grid().PositionOf(other); };
  // Such cells are in plain sight of each other, unless a waypoint has been closed between them.
  const auto is_clear = [&](NodeId a, NodeId b) {
    return costs.barred_count() == 0 || IsClearWalk(costs, at(a), at(b));
  };
  const auto neighbors = [&](NodeId of) {
    size_t cells_scanned = 0;
    std::vector<NodeId> found = floor.Neighbors(of, cells_scanned);
    Spend(work, cells_scanned / 8);
    return found;
  };
  End end{cell, point};
  if (IsSpecialCell(costs, cell) || !HasRoomIn(costs, cell)) {
    if (is_node(cell)) end.Offer(graph.FindId(cell), {floor.CostOf(point, at(cell))});
    return end;
  }
  std::vector<NodeId> direct = neighbors(cell);
  if (is_node(cell) || floor.IsCorner(cell)) direct.push_back(cell);
  for (const NodeId other : direct) {
    if (!is_clear(cell, other)) continue;
    const double cost = floor.CostOf(point, at(other));
    if (is_node(other)) {
      end.Offer(graph.FindId(other), {cost});
      continue;
    }
    end.corners[other] = cost;
    for (const NodeId beyond : neighbors(other)) {
      if (is_node(beyond) && is_clear(other, beyond))
        end.Offer(graph.FindId(beyond), {cost + floor.CostOf(at(other), at(beyond)), other});
    }
  }
  return end;
}

// Finds one route as steps between cells and waypoints, and then pulls it taut.
class AnyAngleRouter {
 public:
  AnyAngleRouter(const Index& index, const Extent& extent, WorkLimit* work)
      : index_(index),
        costs_(*index.costs),
        graph_(*index.graph),
        floor_(*graph_.open_floor()),
        extent_(extent),
        work_(work) {}

  AnyAnglePath Find(Location start, const Location& goal) && {
    if (goal.cell && !HasRoomIn(costs_, *goal.cell)) return {Outcome::kUnreachable};
    steps_ = {{{start.point, start.node}}};
    if (start.cell && !HasRoomIn(costs_, *start.cell) && !MayLeaveEitherWay(start)) {
      const std::vector<NodeId> way_out = WalkOutOfClosure(costs_, *start.cell, start.point);
      if (way_out.empty()) return {Outcome::kUnreachable};
      for (const NodeId cell : way_out) WalkTo(cell, /*is_fixed=*/true);
      start = {graph_.FindId(way_out.back()), way_out.back(), {}, {}, At(way_out.back())};
    }
    if (!ConnectByWaypoints(start, goal) && !ConnectByCells(start, goal))
      return {Outcome::kUnreachable};
    return PullTaut();
  }

 private:
  struct Step {
    Bend bend;
    // It is kept as it is: a listed edge, such as a teleporter, or a step out of a closure.
    bool is_fixed = false;
    // It only leads to the middle of a cell that the route is in, or about to end in.
    bool is_within_cell = false;
  };

  Position At(NodeId cell) const { return floor_.grid().PositionOf(cell); }
  const Position& here() const { return steps_.back().bend.point; }

  // At the very middle of a closed waypoint, every way out is as near as any other.
  bool MayLeaveEitherWay(const Location& start) const {
    return start.node != kNoNode &&
           (HasOpenArc(costs_, start.node) ||
            WalkOutOfClosure(costs_, *start.cell, start.point).size() == 1);
  }

  // Whether a straight line costs just what the floor says.
  bool IsPlain(const Position& a, const Position& b) const {
    return floor_.Sees(a, b, [this](NodeId cell) {
      return IsSpecialCell(costs_, cell) || costs_.CoversClosed(cell);
    });
  }

  void WalkTo(const Position& point, NodeIndex node, bool is_fixed = false) {
    const Grid& grid = floor_.grid();
    const bool is_within_cell = grid.CellAround(point) == grid.CellAround(here());
    steps_.push_back(
        {{point, node, kNoArc, floor_.CostOf(here(), point)}, is_fixed, is_within_cell});
  }
  void WalkTo(NodeId cell, bool is_fixed = false) {
    WalkTo(At(cell), graph_.FindId(cell), is_fixed);
  }
  void Take(ArcIndex arc) {
    const NodeIndex node = graph_.head(arc);
    const Position point = graph_.has_position(node) ? graph_.position(node) : here();
    steps_.push_back({{point, node, arc, costs_[arc]}, !graph_.edge(arc).is_link});
  }

  End EndOf(const Location& location, const EdgeParts& along_edges) const {
    End end = location.cell ? EndInCell(costs_, *location.cell, location.point, work_)
                            : End{std::nullopt, location.point};
    for (const EdgePart& part : along_edges)
      end.Offer(part.node, {part.Cost(costs_), std::nullopt, part.arc});
    return end;
  }

  // The best way without a waypoint: straight, round one corner, or along one listed edge.
  Approach BestDirectWay(const Location& start, const End& from, const Location& goal,
                         const End& to) const {
    Approach best{kNoRoute};
    if (from.cell && to.cell &&
        (from.cell == to.cell || IsPlain(At(*from.cell), At(*to.cell)) ||
         IsPlain(from.point, to.point)))
      best.cost = floor_.CostOf(from.point, to.point);
    for (const auto& [corner, cost] : from.corners) {
      const auto other = to.corners.find(corner);
      if (other != to.corners.end() && cost + other->second < best.cost)
        best = {cost + other->second, corner};
    }
    for (const NearbyEdge& edge : start.edges) {
      const std::optional<EdgePart> whole = AlongOneEdge(costs_, edge, goal);
      if (whole && whole->Cost(costs_) < best.cost)
        best = {whole->Cost(costs_), std::nullopt, whole->arc};
    }
    return best;
  }

  // Adds the steps of the cheapest way over waypoints, or returns false.
  bool ConnectByWaypoints(const Location& start, const Location& goal) {
    const End from = EndOf(start, DeparturesFrom(index_, extent_, start, work_));
    const End to = EndOf(goal, ArrivalsAt(costs_, extent_, goal));
    const Approach direct_way = BestDirectWay(start, from, goal, to);

    std::vector<NodeIndex> exits;
    exits.reserve(to.waypoints.size());
    for (const auto& [node, approach] : to.waypoints) exits.push_back(node);
    std::vector<double> costs(exits.size());
    // Ticks are rounded, and must not make a bend of a straight line.
    double best = direct_way.cost * (1 - 1e-6);
    std::optional<Ends> ends;
    for (const auto& [entry, approach] : from.waypoints) {
      CostsToGoals(index_, entry, exits, costs);
      for (size_t i = 0; i < exits.size(); ++i) {
        const double total = approach.cost + costs[i] + to.waypoints.at(exits[i]).cost;
        if (total < best) ends = Ends{entry, exits[i]};
        best = std::min(best, total);
      }
    }
    if (best == kNoRoute) return false;

    if (ends) {
      Depart(from, ends->start);
      for (const ArcIndex arc : FindPath(index_, ends->start, ends->goal).arcs) Take(arc);
      Arrive(to, to.waypoints.at(ends->goal), goal.node);
    } else if (direct_way.listed_arc != kNoArc) {
      Arrive(to, direct_way, goal.node);
    } else if (from.cell == to.cell || (!direct_way.corner && IsPlain(from.point, to.point))) {
      WalkTo(goal.point, goal.node);
    } else {
      WalkTo(*from.cell);
      Arrive(to, {0, direct_way.corner}, goal.node);
    }
    return true;
  }

  // Adds the steps of the cheapest way from cell to cell, or returns false. Only a closed waypoint
  // can leave such a way where the waypoints have none.
  bool ConnectByCells(const Location& start, const Location& goal) {
    if (costs_.barred_count() == 0 || !start.cell || !goal.cell ||
        costs_.floor_regions().AreApart(*start.cell, *goal.cell))
      return false;
    const std::vector<FloorStep> steps = SearchFloor(costs_, *start.cell, *goal.cell, work_);
    if (steps.empty()) return false;
    WalkTo(*start.cell);
    for (const FloorStep& step : steps) {
      if (step.arc == kNoArc) {
        WalkTo(step.to);
      } else {
        Take(step.arc);
      }
    }
    WalkTo(goal.point, goal.node);
    return true;
  }

  void Depart(const End& from, NodeIndex waypoint) {
    const Approach& approach = from.waypoints.at(waypoint);
    if (approach.listed_arc != kNoArc) {
      steps_.push_back(
          {{graph_.position(waypoint), waypoint, approach.listed_arc, approach.cost}, true});
    } else if (from.cell) {
      WalkTo(*from.cell);
      if (approach.corner) WalkTo(*approach.corner);
      WalkTo(graph_.position(waypoint), waypoint);
    }
  }

  void Arrive(const End& to, const Approach& approach, NodeIndex node) {
    if (approach.listed_arc != kNoArc) {
      steps_.push_back({{to.point, node, approach.listed_arc, approach.cost}, true});
    } else if (to.cell) {
      if (approach.corner) WalkTo(*approach.corner);
      WalkTo(*to.cell);
      WalkTo(to.point, node);
    }
  }

  // Whether the line from the point of step `from` may pass over step `over` to the one after it.
  bool MaySkip(size_t from, size_t over, double cost_so_far) const {
    const Step& next = steps_[over + 1];
    if (steps_[over].is_fixed || next.is_fixed) return false;
    const Position& a = steps_[from].bend.point;
    const Position& b = next.bend.point;
    if (b == steps_[over].bend.point) return true;
    // An agent on its way out of a cell is not called back to the middle, whatever that costs.
    if (steps_[over].is_within_cell && Distance(a, steps_[over].bend.point) < 1)
      return a == steps_[over].bend.point || IsClearWalk(costs_, a, b);
    return IsPlain(a, b) && floor_.CostOf(a, b) <= (cost_so_far + next.bend.cost) * (1 + 1e-9);
  }

  // From each point, goes straight to the last of the following ones that it sees for no more cost.
  AnyAnglePath PullTaut() const {
    AnyAnglePath path{Outcome::kFound, {steps_[0].bend}, 0};
    for (size_t from = 0, to = 1; to < steps_.size(); from = to++) {
      const Position& start = steps_[from].bend.point;
      Bend line = steps_[to].bend;
      for (; to + 1 < steps_.size() && MaySkip(from, to, line.cost); ++to) {
        const Bend& next = steps_[to + 1].bend;
        if (next.point == line.point) continue;
        const bool is_whole_step = line.point == start;
        // A link may cost more or less than its floor.
        const double floor_cost = floor_.CostOf(line.point, next.point);
        const double factor = next.arc != kNoArc && floor_cost > 0 && steps_[to].is_within_cell
                                  ? next.cost / floor_cost
                                  : 1;
        line = is_whole_step
                   ? next
                   : Bend{next.point, next.node, kNoArc, factor * floor_.CostOf(start, next.point)};
      }
      path.cost += line.cost;
      if (line.point != start || line.arc != kNoArc) path.bends.push_back(line);
    }
    if (path.bends.size() == 1) path.bends.push_back(steps_.back().bend);
    return path;
  }

  const Index& index_;
  const Costs& costs_;
  const Graph& graph_;
  const OpenFloor& floor_;
  const Extent& extent_;
  WorkLimit* work_;
  std::vector<Step> steps_;
};

}  // namespace

AnyAnglePath FindAnyAnglePath(const Index& index, const Extent& extent, const Location& start,
                              const Location& goal, WorkLimit* work) {
  assert(index.graph->open_floor() && start.known() && goal.known());
  return AnyAngleRouter(index, extent, work).Find(start, goal);
}

NodeIndex NearestWaypoint(const Index& index, NodeId cell) {
  const Costs& costs = *index.costs;
  const Grid& grid = *index.graph->source_grid();
  if (const NodeIndex own = index.graph->FindId(cell); own != kNoNode) return own;
  if (!HasRoomIn(costs, cell)) {
    const std::vector<NodeId> way_out = WalkOutOfClosure(costs, cell, grid.PositionOf(cell));
    if (way_out.empty()) return kNoNode;
    cell = way_out.back();
  }
  std::pair<double, NodeIndex> best(kNoRoute, kNoNode);
  for (const auto& [node, approach] :
       EndInCell(costs, cell, grid.PositionOf(cell), nullptr).waypoints)
    best = std::min(best, {approach.cost, node});
  return best.second;
}

}  // namespace signpost
