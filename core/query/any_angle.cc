#include "core/query/any_angle.h"

#include <map>

#include "core/query/many_goals.h"

namespace signpost {
namespace {

// How an end of the route gets to a waypoint: straight, or by way of a corner that was left out.
struct Approach {
  double cost;
  std::optional<NodeId> corner;
};

// A point of the route, and the step that leads to it.
struct Bend {
  Position point;
  NodeIndex node = kNoNode;
  double cost = 0;
  bool on_floor = true;  // A listed edge, such as a teleporter, is kept as it is.
};

class AnyAngleRouter {
 public:
  explicit AnyAngleRouter(const Index& index)
      : index_(index), graph_(*index.graph), floor_(*graph_.open_floor()) {}

  AnyAnglePath Find(const Position& start, const Position& goal) && {
    const std::optional<NodeId> first = CellOf(start);
    const std::optional<NodeId> last = CellOf(goal);
    if (!first || !last) return {first ? Outcome::kUnknownGoal : Outcome::kUnknownStart};
    if (start == goal) return {Outcome::kArrived, {start}};
    bends_ = {{start}};
    WalkTo(At(*first));
    if (!Connect(*first, *last)) return {Outcome::kUnreachable};
    WalkTo(At(*last));
    WalkTo(goal);
    return Pulled();
  }

  std::optional<NodeIndex> NearestTo(const Position& position) const {
    const std::optional<NodeId> cell = CellOf(position);
    if (!cell) return std::nullopt;
    std::pair<double, NodeIndex> best(INFINITY, kNoNode);
    for (const auto& [node, approach] : EndAt(*cell).waypoints)
      best = std::min(best, {approach.cost, node});
    return best.second;
  }

 private:
  struct End {
    std::map<NodeIndex, Approach> waypoints;
    std::map<NodeId, double> corners;  // Those in direct reach that were left out.
  };

  Position At(NodeId cell) const { return floor_.grid().PositionOf(cell); }
  double Cost(NodeId a, NodeId b) const { return floor_.CostOf(At(a), At(b)); }

  // Whether the cell is a node at which costs are not just the floor's: a shut door, say, or an end
  // of a one-way edge. Only the graph's own edges lead over those.
  bool IsSpecial(NodeId cell) const {
    const NodeIndex node = graph_.FindId(cell);
    const auto unusual = [this](ArcIndex arc) {
      return !graph_.edge(arc).is_link || (*index_.costs)[arc] != graph_.edge(arc).cost;
    };
    if (node == kNoNode) return false;
    for (const ArcIndex arc : graph_.arcs(node)) {
      if (!graph_.edge(arc).is_link) return true;
    }
    return index_.costs->barred(node) || std::ranges::any_of(graph_.incoming(node), unusual);
  }
  bool Sees(const Position& a, const Position& b) const {
    return floor_.Sees(a, b, [this](NodeId cell) { return IsSpecial(cell); });
  }

  std::optional<NodeId> CellOf(const Position& position) const {
    const std::optional<NodeId> cell =
        floor_.grid().CellAt({std::round(position.x), std::round(position.y)});
    return cell && floor_.Fits(*cell) ? cell : std::nullopt;
  }

  void WalkTo(const Position& point) {
    bends_.push_back({point, kNoNode, floor_.CostOf(bends_.back().point, point)});
  }

  // A closed waypoint may be left, so it can be the last one before the goal.
  End EndAt(NodeId cell, bool is_goal = false) const {
    const OpenFloor::IsNode is_node = [this](NodeId other) {
      return graph_.FindId(other) != kNoNode;
    };
    End end;
    if (IsSpecial(cell)) {
      end.waypoints[graph_.FindId(cell)] = {0, {}};
      return end;
    }
    const auto offer = [&](NodeId waypoint, Approach approach) {
      if (!is_node(waypoint) || (!is_goal && index_.costs->barred(graph_.FindId(waypoint)))) return;
      Approach& best = end.waypoints.try_emplace(graph_.FindId(waypoint), approach).first->second;
      if (approach.cost < best.cost) best = approach;
    };
    std::vector<NodeId> direct = floor_.Neighbors(cell, is_node);
    if (is_node(cell) || floor_.IsCorner(cell)) direct.push_back(cell);
    for (const NodeId other : direct) {
      const double cost = Cost(cell, other);
      offer(other, {cost, {}});
      if (is_node(other)) continue;
      end.corners[other] = cost;
      for (const NodeId beyond : floor_.Neighbors(other, is_node))
        offer(beyond, {cost + Cost(other, beyond), other});
    }
    return end;
  }

  // Adds the bends of the cheapest way between two cells. Returns false if there is none.
  bool Connect(NodeId first, NodeId last) {
    const End from = EndAt(first);
    const End to = EndAt(last, /*is_goal=*/true);
    double best = Sees(At(first), At(last)) ? Cost(first, last) : INFINITY;
    std::optional<NodeId> shared_corner;
    for (const auto& [corner, cost] : from.corners) {
      const auto other = to.corners.find(corner);
      if (other != to.corners.end() && cost + other->second < best)
        std::tie(best, shared_corner) = std::pair(cost + other->second, corner);
    }
    std::vector<NodeIndex> exits;
    exits.reserve(to.waypoints.size());
    for (const auto& [node, approach] : to.waypoints) exits.push_back(node);
    std::vector<double> costs(exits.size());
    std::optional<Ends> ends;
    for (const auto& [entry, approach] : from.waypoints) {
      CostsToGoals(index_, entry, exits, costs);
      for (size_t i = 0; i < exits.size(); ++i) {
        const double total = approach.cost + costs[i] + to.waypoints.at(exits[i]).cost;
        if (total < best) std::tie(best, ends) = std::pair(total, Ends{entry, exits[i]});
      }
    }
    if (ends) {
      Follow(*ends, from.waypoints.at(ends->start), to.waypoints.at(ends->goal));
    } else if (shared_corner) {
      WalkTo(At(*shared_corner));
    }
    return best < INFINITY;
  }

  void Follow(const Ends& ends, const Approach& on, const Approach& off) {
    if (on.corner) WalkTo(At(*on.corner));
    WalkTo(graph_.position(ends.start));
    bends_.back().node = ends.start;
    for (const ArcIndex arc : FindPath(index_, ends.start, ends.goal).arcs) {
      const NodeIndex node = graph_.head(arc);
      bends_.push_back({graph_.has_position(node) ? graph_.position(node) : bends_.back().point,
                        node, (*index_.costs)[arc], graph_.edge(arc).is_link});
    }
    if (off.corner) WalkTo(At(*off.corner));
  }

  // From each point, goes straight to the last of the following ones that it sees for no more cost.
  AnyAnglePath Pulled() const {
    AnyAnglePath path{Outcome::kFound, {bends_[0].point}};
    for (size_t from = 0, to = 1; to < bends_.size(); from = to++) {
      const Position& here = bends_[from].point;
      double cost = bends_[to].cost;
      for (; bends_[to].on_floor && to + 1 < bends_.size() && bends_[to + 1].on_floor; ++to) {
        const Position& further = bends_[to + 1].point;
        if (further != bends_[to].point && !Sees(here, further)) break;
        const double straight = floor_.CostOf(here, further);
        if (straight > (cost + bends_[to + 1].cost) * (1 + 1e-9)) break;
        cost = straight;
      }
      path.cost += cost;
      if (bends_[to].point != here) path.points.push_back(bends_[to].point);
      if (bends_[to].node != kNoNode) path.nodes.push_back(bends_[to].node);
    }
    return path;
  }

  const Index& index_;
  const Graph& graph_;
  const OpenFloor& floor_;
  std::vector<Bend> bends_;
};

}  // namespace

AnyAnglePath FindAnyAnglePath(const Index& index, const Position& start, const Position& goal) {
  return AnyAngleRouter(index).Find({start.x, start.y}, {goal.x, goal.y});
}

std::optional<NodeIndex> NearestWaypoint(const Index& index, const Position& position) {
  return AnyAngleRouter(index).NearestTo(position);
}

}  // namespace signpost
