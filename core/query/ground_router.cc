#include "core/query/ground_router.h"

#include "core/query/clear_walk.h"
#include "core/query/waypoint_cells.h"
#include "core/surface/footing.h"
#include "core/surface/grid_surface.h"
#include "core/walk/free_spots.h"

namespace signpost {

// Among waypoints, a body that overlaps a wall or a closed cell counts as standing just beside it.
WalkEnd GroundRouter::EndAt(const Location& location) const {
  WalkEnd end{location.point, location.spot, location.node};
  const Graph& graph = map_.graph();
  if (!location.cell) return end;
  if (const NodeIndex own = graph.FindId(*location.cell); own != kNoNode)
    end.gate = ways().VertexOf(own);
  const Walkways::Gate* gate = ways().gate(end.gate);
  const Position beside = BesideTheWalls(map_.costs(), location.point);
  for (const double share : {0.0, 0x1p-9, 0x1p-5, 0.25, 1.0}) {
    const Position point = Between(beside, graph.source_grid()->PositionOf(*location.cell), share);
    const std::optional<Footing> footing = FindFooting(ways().ground().surface(), point, 0);
    if (!footing ||
        ways().obstacles().Cover(
            footing->spot, {gate != nullptr ? gate->obstacle : Obstacles::kNone, Obstacles::kNone}))
      continue;
    end.spot = footing->spot;
    break;
  }
  return end;
}

WalkEnd GroundRouter::StartAt(const Location& start) const {
  WalkEnd end = EndAt(start);
  if (const Walkways::Gate* gate = ways().gate(end.gate))
    end.joins.push_back(
        {gate->node, kNoArc, ways().CostOfWalk(end.point, map_.graph().position(gate->node))});
  // No route passes a barred node, but one may begin there.
  if (map_.graph().has_surface() && start.node != kNoNode && map_.costs().barred(start.node)) {
    for (const ArcIndex arc : map_.graph().arcs(start.node)) {
      if (!map_.graph().is_on_surface(arc) && map_.costs().open(arc))
        end.joins.push_back({map_.graph().head(arc), arc, map_.costs()[arc]});
    }
  }
  if (end.spot && start.edges.empty()) return end;
  for (const EdgePart& part : DeparturesFrom(map_.index, map_.extent(), start, map_.work)) {
    if (ways().VertexOf(part.node) != kNoVertex)
      end.joins.push_back({part.node, part.arc, part.Cost(map_.costs())});
  }
  return end;
}

GroundRouter::Goal GroundRouter::Aim(const Location& goal) const {
  const bool is_closed = goal.cell ? !HasRoomIn(map_.costs(), *goal.cell)
                                   : goal.node != kNoNode && map_.costs().barred(goal.node);
  if (is_closed || !goal.known()) return {{}, WalkGoal({goal.point})};
  WalkEnd end = EndAt(goal);
  if (const Walkways::Gate* gate = ways().gate(std::exchange(end.gate, kNoVertex))) {
    end.spot.reset();
    end.joins.push_back(
        {gate->node, kNoArc, ways().CostOfWalk(map_.graph().position(gate->node), end.point)});
  }
  if (!end.spot || !goal.edges.empty()) {
    for (const EdgePart& part : ArrivalsAt(map_.costs(), map_.extent(), goal)) {
      if (ways().VertexOf(part.node) != kNoVertex && !map_.costs().barred(part.node))
        end.joins.push_back({part.node, part.arc, part.Cost(map_.costs())});
    }
  }
  return {goal, WalkGoal(std::move(end))};
}

std::vector<Walk> GroundRouter::WaysOut(const Location& start) const {
  if (start.spot && ways().obstacles().Cover(*start.spot))
    return {WalkOutOfObstacles(map_.index, EndAt(start), map_.work)};
  if (!start.cell || HasRoomIn(map_.costs(), *start.cell)) return {};

  // At the very middle of a closed waypoint, every way out is as near as any other.
  const Graph& graph = map_.graph();
  std::vector<Position> leanings = {{}};
  if (start.node != kNoNode) leanings = {{0, -1}, {-1, 0}, {1, 0}, {0, 1}};
  std::vector<Walk> walks;
  for (const Position& leaning : leanings) {
    const std::vector<NodeId> cells =
        WalkOutOfClosure(map_.costs(), *start.cell, start.point + leaning);
    Walk& walk = walks.emplace_back();
    if (!cells.empty()) walk.Add({start.point, std::nullopt, start.node});
    for (const NodeId cell : cells) {
      const Position middle = graph.source_grid()->PositionOf(cell);
      walk.Add({middle, std::nullopt, graph.FindId(cell), kNoArc,
                ways().CostOfWalk(walk.bends.back().point, middle)});
    }
  }
  return walks;
}

Location GroundRouter::LocationOf(const Bend& bend) const {
  Location location{.node = bend.node, .given = bend.point, .point = bend.point};
  if (map_.graph().has_surface()) {
    location.spot = bend.spot;
  } else {
    location.cell = map_.graph().source_grid()->CellAround(bend.point);
  }
  return location;
}

Walk GroundRouter::Find(const Location& start, Goal& goal) {
  if (!goal.location.known()) return {};
  std::vector<Walk> ways_out = WaysOut(start);
  if (ways_out.empty()) return FindFromFree(start, goal);
  Walk best;
  for (Walk& walk : ways_out) {
    if (!walk.found()) continue;
    const Walk onward = FindFromFree(LocationOf(walk.bends.back()), goal);
    if (walk.cost + onward.cost >= best.cost) continue;
    for (const Bend& bend : onward.bends) walk.Add(bend);
    best = std::move(walk);
  }
  return best;
}

Walk GroundRouter::FindFromFree(const Location& start, Goal& goal) {
  Walk walk = router_.Find(StartAt(start), goal.walk);
  if (Walk other = ShortWay(start, goal.location); other.found() && other.cost <= walk.cost)
    return other;
  if (!map_.graph().open_floor()) return walk;
  return ThroughMiddles(walk);
}

Walk GroundRouter::ShortWay(const Location& start, const Location& goal) const {
  if (!start.cell && start.edges.empty()) return {};
  Bend last{goal.point, goal.spot, goal.node, kNoArc, kNoRoute};
  if (start.cell && start.cell == goal.cell) last.cost = ways().CostOfWalk(start.point, goal.point);
  for (const NearbyEdge& edge : start.edges) {
    const std::optional<EdgePart> whole = AlongOneEdge(map_.costs(), edge, goal);
    if (!whole || whole->Cost(map_.costs()) >= last.cost) continue;
    last.arc = whole->arc;
    last.cost = whole->Cost(map_.costs());
  }
  Walk walk;
  if (last.cost == kNoRoute) return walk;
  walk.Add({start.point, start.spot, start.node});
  walk.Add(last);
  return walk;
}

// The ground gives a body that fills its cell a hair's breadth of room, so it bends that far from a
// waypoint. This puts such bends on their waypoints.
Walk GroundRouter::ThroughMiddles(const Walk& walk) const {
  const Grid& grid = *map_.graph().source_grid();
  Walk moved;
  for (Position before; Bend bend : walk.bends) {
    const Position exact = bend.point;
    const Position middle{std::round(exact.x), std::round(exact.y)};
    if (bend.vertex != kNoVertex && bend.spot &&
        Distance(exact, middle) <= 2 * HairsBreadth(grid)) {
      bend.point = middle;
      bend.node = map_.graph().FindId(*grid.CellAt(middle));
    }
    if (moved.found() && bend.arc == kNoArc)
      bend.cost += ways().CostOfWalk(moved.bends.back().point, bend.point) -
                   ways().CostOfWalk(before, exact);
    moved.Add(bend);
    before = exact;
  }
  return moved;
}

// The goals are taken in blocks, so that few labels are kept at a time.
std::vector<double> GroundRouter::Matrix(std::span<const Location> starts,
                                         std::span<const Location> goals) {
  std::vector<double> costs(starts.size() * goals.size(), kNoRoute);
  const size_t block = router_.Floods(goals.size()) ? goals.size() : WalkRouter::kMaxLabelledGoals;
  for (size_t first = 0; first < goals.size(); first += block) {
    std::vector<Goal> aims;
    for (const Location& goal : goals.subspan(first, std::min(block, goals.size() - first)))
      aims.push_back(Aim(goal));
    for (size_t row = 0; row < starts.size() && Spend(map_.work); ++row) {
      if (starts[row].known())
        FillRow(starts[row], aims,
                std::span(costs).subspan(row * goals.size() + first, aims.size()));
    }
  }
  return costs;
}

void GroundRouter::FillRow(const Location& start, std::span<Goal> goals, std::span<double> costs) {
  if (map_.graph().open_floor() && !router_.Floods(goals.size())) {
    std::ranges::transform(goals, costs.begin(),
                           [&](Goal& goal) { return Find(start, goal).cost; });
    return;
  }
  std::vector<WalkGoal*> walk_goals(goals.size());
  std::ranges::transform(goals, walk_goals.begin(),
                         [](Goal& goal) { return goal.location.known() ? &goal.walk : nullptr; });
  std::vector<double> onward(goals.size(), kNoRoute);
  const auto measure_from = [&](const Location& free, double cost_so_far) {
    router_.Costs(StartAt(free), walk_goals, onward);
    for (size_t i = 0; i < goals.size(); ++i) {
      const double cost = std::min(onward[i], ShortWay(free, goals[i].location).cost);
      costs[i] = std::min(costs[i], cost_so_far + cost);
    }
  };
  const std::vector<Walk> ways_out = WaysOut(start);
  if (ways_out.empty()) measure_from(start, 0);
  for (const Walk& walk : ways_out) {
    if (walk.found()) measure_from(LocationOf(walk.bends.back()), walk.cost);
  }
}

Location GroundRouter::NearestReachable(const Location& start, const Location& goal) {
  const std::vector<Walk> ways_out = WaysOut(start);
  if (!ways_out.empty() && !ways_out[0].found()) return {};
  const WalkEnd free = StartAt(ways_out.empty() ? start : LocationOf(ways_out[0].bends.back()));
  const WalkEnd nearest = NearestReachableEnd(router_, free, goal.point, map_.work);
  return LocationOf({nearest.point, nearest.spot});
}

Trip GroundRouter::TripOf(const Walk& walk) const {
  if (!walk.found()) return {Outcome::kUnreachable};
  Trip trip{Outcome::kFound, walk.cost};
  trip.line.reserve(walk.bends.size());
  trip.legs.reserve(walk.bends.size());
  double since_last_node = 0;
  for (const Bend* before = nullptr; const Bend& bend : walk.bends) {
    if (before != nullptr && bend.arc == kNoArc && before->spot && bend.spot)
      AddPointsOnGround(ways().ground().surface(), *before->spot, *bend.spot, trip.line);
    before = &bend;
    if (trip.line.empty() || bend.point != trip.line.back()) trip.line.push_back(bend.point);
    since_last_node += bend.cost;
    if (bend.node == kNoNode) continue;
    const NodeIndex last = trip.legs.empty() ? trip.first : trip.legs.back().to;
    if (last == kNoNode) {
      trip.first = bend.node;
    } else if (last != bend.node) {
      trip.legs.push_back({bend.node, since_last_node, bend.arc});
    }
    since_last_node = 0;
  }
  return trip;
}

}  // namespace signpost
