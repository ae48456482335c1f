// Steering on a graph or a grid.
#include <tuple>

#include "core/query/walker.h"

namespace signpost {
namespace {

// Lengths are in ticks.
class GraphSteerer {
 public:
  GraphSteerer(const Terrain& terrain, const Location& agent, const Location& goal, double radius)
      : terrain_(terrain),
        graph_(terrain.graph()),
        costs_(terrain.costs()),
        agent_(agent),
        goal_(goal),
        walker_(terrain, agent, radius),
        arrivals_(ArrivalsAt(costs_, terrain.extent(), goal)) {
    // A body with a width may not fit anywhere but the middle of a cell.
    if (goal.cell && costs_.profile().width > 0) arrivals_[0].point = graph_.position(goal.node);
  }

  Steering Run(NodeIndex heading) {
    if (agent_.cell && agent_.cell == goal_.cell) return FinishInCell();
    if (agent_.cell && costs_.barred(agent_.node)) {
      for (const Stretch& step :
           StepsOutOfCell(costs_, terrain_.extent(), agent_.node, agent_.given, terrain_.work))
        Offer(step);
      return best_.total == kNoRoute ? Steering{Outcome::kUnreachable} : GoTo(best_.stretch);
    }
    if (heading != kNoNode) OfferEdgeTo(heading);
    if (best_.total == kNoRoute) OfferNearest();
    return best_.total == kNoRoute ? Steering{Outcome::kUnreachable} : KeepInSight(Decide());
  }

 private:
  // The rest of the route from a node.
  struct Onward {
    double ticks = kNoRoute;
    const Stretch* arrival = nullptr;
  };
  struct Choice {
    double total = kNoRoute;
    Onward onward;
    Stretch stretch;
  };

  Steering FinishInCell() const {
    if (walker_.HasArrived(goal_, arrivals_[0].point)) return Arrived();
    if (costs_.barred(goal_.node)) return {Outcome::kUnreachable};
    return Finish(arrivals_[0]);
  }

  void OfferNearest() {
    if (agent_.cell) {
      OfferNearestSteps();
    } else if (agent_.node != kNoNode) {
      Offer({.node = agent_.node, .point = agent_.point});
    }
    for (const NearbyEdge& edge : agent_.edges) OfferEnds(edge);
  }

  // The agent is on the step out of its cell that it is nearest to.
  void OfferNearestSteps() {
    const Position& middle = graph_.position(agent_.node);
    NearbyEdge nearest{kNoArc, 0, middle, kNoRoute};
    for (const ArcIndex arc : graph_.arcs(agent_.node)) {
      if (!agent_.is_exact || walker_.IsOn(middle)) break;
      if (!graph_.is_grid_step(arc) || !costs_.open(arc)) continue;
      const NearbyEdge step = Project(arc, middle);
      if (step.distance < nearest.distance) nearest = step;
    }
    Offer({agent_.node, kNoArc, 0, middle},
          nearest.arc == kNoArc
              ? 0
              : Stretch{.arc = nearest.arc, .share = nearest.fraction}.TicksIn(terrain_.index));
    if (nearest.arc == kNoArc) return;
    const Choice by_middle = best_;
    const NodeIndex next = graph_.head(nearest.arc);
    Offer({next, nearest.arc, 1 - nearest.fraction, nearest.point});
    // Beside the step there may be a wall, and an agent that is off it then goes by the middle.
    if (best_.stretch.node == next && !walker_.IsAt(nearest.point) &&
        !walker_.CanWalkTo(graph_.position(next))) {
      best_ = {best_.total, OnwardFrom(agent_.node), by_middle.stretch};
      best_.stretch.node = agent_.node;
    }
  }

  void OfferEnds(const NearbyEdge& edge) {
    if (const std::optional<Stretch> whole = AlongOneEdge(costs_, edge, goal_)) Offer(*whole);
    Stretches departures;
    AddDepartures(terrain_.index, terrain_.extent(), edge, terrain_.work, departures);
    for (const Stretch& departure : departures) Offer(departure);

    // An agent that has overshot a point on a one-way edge, within its radius, is still at it.
    const NodeIndex tail = graph_.tail(edge.arc);
    if (!graph_.edge(edge.arc).one_way || !costs_.open(edge.arc)) return;
    if (edge.fraction <= 0.5 && walker_.IsAt(graph_.position(tail)) && !costs_.barred(tail))
      Offer({.node = tail, .point = edge.point});
    for (const Stretch& arrival : arrivals_) {
      if (arrival.arc == edge.arc && walker_.IsAt(arrival.point))
        Offer({kNoNode, edge.arc, 0, arrival.point});
    }
  }

  // An agent that left an edge's start by at most the radius, and walks straight to its end, stays
  // within the radius of that edge, whichever others it passes. It is only ever sent on to a node
  // that is nearer the goal than `heading`, so it cannot circle.
  void OfferEdgeTo(NodeIndex heading) {
    if (!graph_.has_position(heading) || !Spend(terrain_.work, graph_.incoming(heading).size()))
      return;
    const double reach = walker_.radius() + terrain_.extent().tolerance();
    NearbyEdge nearest{kNoArc, 0, {}, kNoRoute};
    double nearest_closed = kNoRoute;
    for (const ArcIndex arc : graph_.incoming(heading)) {
      const NodeIndex tail = graph_.tail(arc);
      if (!graph_.has_position(tail) || SpatialIndex::IsLeap(graph_, arc)) continue;
      const NearbyEdge edge = Project(arc, graph_.position(tail));
      if (!costs_.open(arc)) {
        nearest_closed = std::min(nearest_closed, edge.distance);
      } else if (edge.distance < nearest.distance ||
                 (edge.distance == nearest.distance && costs_[arc] < costs_[nearest.arc])) {
        nearest = edge;
      }
    }
    // The way there may have closed since the agent was sent.
    if (nearest.distance > reach || nearest_closed < nearest.distance) return;
    if (OfferLastStretch(heading, nearest, reach)) return;
    const bool bridges_cells = agent_.cell && !graph_.is_grid_step(nearest.arc);
    if (!bridges_cells && !walker_.CanWalkTo(graph_.position(heading))) return;
    if (const std::optional<Stretch> whole = AlongOneEdge(costs_, nearest, goal_))
      return Offer(*whole);
    if (std::ranges::any_of(arrivals_, [&](const Stretch& arrival) {
          return arrival.arc == nearest.arc && walker_.IsAt(arrival.point);
        }))
      return;
    Offer({heading, nearest.arc, 1 - nearest.fraction, nearest.point});
    const Choice onward = best_;
    const ArcIndex back = graph_.reverse(nearest.arc);
    if (back == kNoArc || !costs_.open(back)) return;
    Offer({graph_.head(back), back, nearest.fraction, nearest.point});
    if (best_.onward.ticks >= onward.onward.ticks ||
        !walker_.CanWalkTo(graph_.position(graph_.head(back))))
      best_ = onward;
  }

  // An agent that has cut the corner onto the goal's edge may be nearer to another edge that runs
  // beside it, and must not be sent back along that.
  bool OfferLastStretch(NodeIndex heading, const NearbyEdge& nearest, double reach) {
    for (const Stretch& arrival : arrivals_) {
      if (arrival.arc == kNoArc || graph_.head(arrival.arc) != heading || !costs_.open(arrival.arc))
        continue;
      const Position& tail = graph_.position(graph_.tail(arrival.arc));
      const NearbyEdge edge = Project(arrival.arc, tail);
      const bool is_same_way = graph_.link_sight() != nullptr ||
                               Distance(tail, graph_.position(graph_.tail(nearest.arc))) <= reach;
      if (edge.distance > reach || edge.fraction > arrival.share || !is_same_way ||
          !walker_.CanWalkTo(arrival.point))
        continue;
      Offer({kNoNode, arrival.arc, arrival.share - edge.fraction, arrival.point});
      return true;
    }
    return false;
  }

  NearbyEdge Project(ArcIndex arc, const Position& from) const {
    const Position& to = graph_.position(graph_.head(arc));
    const double fraction = ClosestFraction(from, to, walker_.place());
    const Position point = from + (to - from) * fraction;
    return {arc, fraction, point, Distance(point, walker_.place())};
  }

  void Offer(const Stretch& stretch) { Offer(stretch, stretch.TicksIn(terrain_.index)); }
  void Offer(const Stretch& stretch, double ticks) {
    if (ticks > best_.total) return;
    const Onward onward = stretch.node == kNoNode ? Onward{0} : OnwardFrom(stretch.node);
    const double total = ticks + onward.ticks;
    // On a tie the end nearer the goal wins, which is the way forward.
    if (std::tie(total, onward.ticks) < std::tie(best_.total, best_.onward.ticks))
      best_ = {total, onward, stretch};
  }

  Onward OnwardFrom(NodeIndex node) {
    if (node == last_node_) return last_onward_;
    last_node_ = node;
    last_onward_ = {};
    for (const Stretch& arrival : arrivals_) {
      // Only an agent that is on a closed node can get to it, or on from it to the goal.
      if (costs_.barred(arrival.node) && arrival.node != agent_.node) continue;
      if (!Spend(terrain_.work, kStepsALookup)) break;
      const double ticks = TicksBetween(terrain_.index, node, arrival.node, terrain_.work) +
                           arrival.TicksIn(terrain_.index);
      if (ticks < last_onward_.ticks) last_onward_ = {ticks, &arrival};
    }
    return last_onward_;
  }

  // Passes over the nodes that the agent is at already, and any that are nowhere; but not through
  // a wall, nor over a step that the game must hear of.
  Steering Decide() const {
    Stretch target = best_.stretch;
    if (target.node == kNoNode) return Finish(target);
    if (best_.onward.arrival == nullptr) return {Outcome::kUnreachable};
    const Stretch& arrival = *best_.onward.arrival;
    while (!graph_.has_position(target.node) || walker_.IsAt(graph_.position(target.node))) {
      if (!Spend(terrain_.work, kStepsALookup)) break;
      if (target.node == arrival.node) {
        if (walker_.HasArrived(goal_, arrival.point)) return Arrived();
        return MayPass(target, arrival.point) ? Finish(arrival) : GoTo(target);
      }
      const Leg leg = FirstLeg(terrain_.index, target.node, arrival.node, terrain_.work);
      const bool is_somewhere = graph_.has_position(leg.to);
      if (is_somewhere && !IsLeap(leg.arc) && !MayPass(target, graph_.position(leg.to)))
        return GoTo(target);
      // A leap starts at its node, which the agent must truly have reached.
      if (IsLeap(leg.arc) && !MayPass(target, PointOf(target))) return GoTo(target);
      target = {leg.to, leg.arc};
      if (is_somewhere && MustBeReported(graph_, leg.arc, leg.to) &&
          !walker_.IsOn(graph_.position(leg.to)))
        return GoTo(target);
    }
    return GoTo(target);
  }

  bool IsLeap(ArcIndex arc) const { return arc != kNoArc && SpatialIndex::IsLeap(graph_, arc); }
  Position PointOf(const Stretch& target) const {
    return graph_.has_position(target.node) ? graph_.position(target.node) : walker_.place();
  }

  // Whether an agent that is at `target` may go on straight to the next point.
  bool MayPass(const Stretch& target, const Position& next) const {
    const Position point = PointOf(target);
    return walker_.IsOn(point) || walker_.IsInCellOf(point) || walker_.CanWalkTo(next);
  }

  // An agent that is off its edge, and cannot see the end, first steps onto the edge.
  Steering KeepInSight(const Steering& steering) const {
    if (graph_.link_sight() == nullptr || steering.outcome != Outcome::kFound ||
        IsLeap(steering.arc))
      return steering;
    const Position& on_edge = best_.stretch.node == kNoNode ? agent_.point : best_.stretch.point;
    if (walker_.IsOn(on_edge) || walker_.CanWalkTo(steering.point)) return steering;
    return {Outcome::kFound, on_edge, steering.next, /*point_is_node=*/false, steering.arc};
  }

  Steering GoTo(const Stretch& target) const {
    // A way out of a closure is nothing for the game to open.
    const bool is_open = target.arc != kNoArc && costs_.open(target.arc);
    return {Outcome::kFound, PointOf(target), target.node, true, is_open ? target.arc : kNoArc};
  }

  // To the goal itself, along the last stretch.
  Steering Finish(const Stretch& last) const {
    if (walker_.HasArrived(goal_, last.point)) return Arrived();
    const NodeIndex next = last.arc == kNoArc ? last.node : graph_.head(last.arc);
    return {Outcome::kFound, last.point, next, last.point == graph_.position(next), last.arc};
  }

  Steering Arrived() const {
    return {.outcome = Outcome::kArrived, .next = goal_.NearerNode(graph_)};
  }

  const Terrain& terrain_;
  const Graph& graph_;
  const Costs& costs_;
  const Location& agent_;
  const Location& goal_;
  const Walker walker_;
  Stretches arrivals_;
  Choice best_;
  NodeIndex last_node_ = kNoNode;
  Onward last_onward_;
};

}  // namespace

Steering SteerOnGraph(const Terrain& terrain, const Location& agent, const Location& goal,
                      double radius, NodeIndex heading) {
  return GraphSteerer(terrain, agent, goal, radius).Run(heading);
}

}  // namespace signpost
