// Steering on a graph or a grid.
#include <tuple>

#include "core/query/steering/walker.h"

namespace signpost {
namespace {

// Answers one call of SteerOnGraph(), in two steps. First, each edge part by which the agent could
// begin is *offered*, and best_ keeps the one with the shortest whole route. Then ChooseTarget()
// follows that route past the points that the agent has reached. Lengths are in ticks.
//
// The agent arrives because each hop from a node takes at least one tick off what is left, and a
// tie between two ends goes to the one that is nearer the goal. OfferEdgeTo() keeps an agent that
// has cut a corner from being sent back.
class GraphSteerer {
 public:
  GraphSteerer(const MapView& map, const Location& agent, const Location& goal, double radius)
      : map_(map),
        graph_(map.graph()),
        costs_(map.costs()),
        agent_(agent),
        goal_(goal),
        walker_(map, agent, radius),
        arrivals_(ArrivalsAt(costs_, map.extent(), goal)) {
    // A body with a width may not fit anywhere but the middle of a cell.
    if (goal.cell && costs_.profile().width > 0) arrivals_[0].point = graph_.position(goal.node);
  }

  Steering Run(NodeIndex heading) {
    if (agent_.cell && agent_.cell == goal_.cell) return FinishInCell();
    if (agent_.cell && costs_.barred(agent_.node) && !OfferBridgeTo(heading)) {
      for (const EdgePart& step :
           StepsOutOfCell(costs_, map_.extent(), agent_.node, agent_.given, map_.work))
        Offer(step);
      return has_choice() ? GoTo(best_.part) : Steering{Outcome::kUnreachable};
    }
    if (heading != kNoNode && !has_choice()) OfferEdgeTo(heading);
    if (!has_choice()) OfferNearest();
    return has_choice() ? KeepInSight(ChooseTarget()) : Steering{Outcome::kUnreachable};
  }

 private:
  // The rest of the route from a node.
  struct Onward {
    double ticks = kNoRoute;
    const EdgePart* arrival = nullptr;
  };
  // A way to begin, and the length of the whole route by it.
  struct Choice {
    double total = kNoRoute;
    Onward onward;
    EdgePart part;
  };

  bool has_choice() const { return best_.total != kNoRoute; }

  // For an agent that is in the same cell as its goal.
  Steering FinishInCell() const {
    if (walker_.HasArrived(goal_, arrivals_[0].point)) return ArrivedAt(graph_, goal_);
    if (costs_.barred(goal_.node)) return {Outcome::kUnreachable};
    return Finish(arrivals_[0]);
  }

  // Offers the ways on from the agent's own location.
  void OfferNearest() {
    if (agent_.cell) {
      OfferNearestSteps();
    } else if (agent_.node != kNoNode) {
      Offer({.node = agent_.node, .point = agent_.point});
    }
    for (const NearbyEdge& edge : agent_.edges) OfferEnds(edge);
  }

  // On a grid, the agent counts as being on the nearest step out of its cell. Offers both its ends.
  void OfferNearestSteps() {
    const Position& middle = graph_.position(agent_.node);
    NearbyEdge nearest{kNoArc, 0, middle, kNoRoute};
    for (const ArcIndex arc : graph_.arcs(agent_.node)) {
      if (!agent_.is_exact || walker_.IsOn(middle)) break;
      if (!graph_.is_grid_step(arc) || !costs_.open(arc)) continue;
      const NearbyEdge step = Project(arc);
      if (step.distance < nearest.distance) nearest = step;
    }
    const EdgePart back_to_middle{.arc = nearest.arc, .share = nearest.fraction};
    Offer({agent_.node, kNoArc, 0, middle}, back_to_middle.TicksIn(map_.index));
    if (nearest.arc == kNoArc) return;
    const Choice by_middle = best_;
    const NodeIndex next = graph_.head(nearest.arc);
    Offer({next, nearest.arc, 1 - nearest.fraction, nearest.point});
    // Beside the step there may be a wall, and an agent that is off it then goes by the middle.
    if (best_.part.node == next && !walker_.IsAt(nearest.point) &&
        !walker_.CanWalkTo(graph_.position(next))) {
      best_ = {best_.total, OnwardFrom(agent_.node), by_middle.part};
      best_.part.node = agent_.node;
    }
  }

  // Offers the ends of an edge that the agent is on, and the goal if it is on that edge too.
  void OfferEnds(const NearbyEdge& edge) {
    if (const std::optional<EdgePart> whole = AlongOneEdge(costs_, edge, goal_)) Offer(*whole);
    EdgeParts departures;
    AddDepartures(map_.index, map_.extent(), edge, map_.work, departures);
    for (const EdgePart& departure : departures) Offer(departure);

    // An agent that has overshot a point on a one-way edge, within its radius, is still at it.
    const NodeIndex tail = graph_.tail(edge.arc);
    if (!graph_.edge(edge.arc).one_way || !costs_.open(edge.arc)) return;
    if (edge.fraction <= 0.5 && walker_.IsAt(graph_.position(tail)) && !costs_.barred(tail))
      Offer({.node = tail, .point = edge.point});
    for (const EdgePart& arrival : arrivals_) {
      if (arrival.arc == edge.arc && walker_.IsAt(arrival.point))
        Offer({kNoNode, edge.arc, 0, arrival.point});
    }
  }

  // How far an agent may be from an edge and still count as on it.
  double reach() const { return walker_.radius() + map_.extent().tolerance(); }

  // The open edge into `heading` that the agent is on, if there is one. An agent that left an
  // edge's start by at most the radius, and walks straight to its end, stays within the radius of
  // that edge, whichever others it passes.
  std::optional<NearbyEdge> EdgeInto(NodeIndex heading) const {
    if (!graph_.has_position(heading) || !Spend(map_.work, graph_.incoming(heading).size()))
      return std::nullopt;
    NearbyEdge nearest{kNoArc, 0, {}, kNoRoute};
    double nearest_closed = kNoRoute;
    for (const ArcIndex arc : graph_.incoming(heading)) {
      if (!graph_.has_position(graph_.tail(arc)) || IsLeap(arc)) continue;
      const NearbyEdge edge = Project(arc);
      if (!costs_.open(arc)) {
        nearest_closed = std::min(nearest_closed, edge.distance);
      } else if (edge.distance < nearest.distance ||
                 (edge.distance == nearest.distance && costs_[arc] < costs_[nearest.arc])) {
        nearest = edge;
      }
    }
    // The way there may have closed since the agent was sent.
    if (nearest.distance > reach() || nearest_closed < nearest.distance) return std::nullopt;
    return nearest;
  }

  // Offers the ways on from the edge to the node that the agent was last sent to. The agent is only
  // ever sent on to a node that is nearer the goal than `heading`, so it cannot circle.
  void OfferEdgeTo(NodeIndex heading) {
    const std::optional<NearbyEdge> edge = EdgeInto(heading);
    if (!edge || OfferLastPart(heading, *edge)) return;
    const bool bridges_cells = agent_.cell && !graph_.is_grid_step(edge->arc);
    if (!bridges_cells && !walker_.CanWalkTo(graph_.position(heading))) return;
    if (const std::optional<EdgePart> whole = AlongOneEdge(costs_, *edge, goal_)) {
      Offer(*whole);
      return;
    }
    const auto is_reached = [&](const EdgePart& arrival) {
      return arrival.arc == edge->arc && walker_.IsAt(arrival.point);
    };
    if (std::ranges::any_of(arrivals_, is_reached)) return;
    Offer({heading, edge->arc, 1 - edge->fraction, edge->point});

    // Turning back counts only if the other end is nearer the goal, and in sight.
    const Choice forwards = best_;
    const ArcIndex back = graph_.reverse(edge->arc);
    if (back == kNoArc || !costs_.open(back)) return;
    Offer({graph_.head(back), back, edge->fraction, edge->point});
    if (best_.onward.ticks >= forwards.onward.ticks ||
        !walker_.CanWalkTo(graph_.position(graph_.head(back))))
      best_ = forwards;
  }

  // An agent on a listed edge may be over a cell that it could not stand in. Returns whether it is.
  bool OfferBridgeTo(NodeIndex heading) {
    const std::optional<NearbyEdge> edge = heading != kNoNode ? EdgeInto(heading) : std::nullopt;
    if (edge && !graph_.is_grid_step(edge->arc)) OfferEdgeTo(heading);
    return has_choice();
  }

  // An agent that has cut the corner onto the goal's edge may be nearer to another edge that runs
  // beside it, and must not be sent back along that. Returns whether it offered the goal's edge.
  bool OfferLastPart(NodeIndex heading, const NearbyEdge& nearest) {
    for (const EdgePart& arrival : arrivals_) {
      if (arrival.arc == kNoArc || graph_.head(arrival.arc) != heading || !costs_.open(arrival.arc))
        continue;
      const Position& tail = graph_.position(graph_.tail(arrival.arc));
      const NearbyEdge edge = Project(arrival.arc);
      const bool is_same_way = graph_.link_sight() != nullptr ||
                               Distance(tail, graph_.position(graph_.tail(nearest.arc))) <= reach();
      if (edge.distance > reach() || edge.fraction > arrival.share || !is_same_way ||
          !walker_.CanWalkTo(arrival.point))
        continue;
      Offer({kNoNode, arrival.arc, arrival.share - edge.fraction, arrival.point});
      return true;
    }
    return false;
  }

  // The point of `arc` that is nearest to the agent.
  NearbyEdge Project(ArcIndex arc) const {
    const Position& from = graph_.position(graph_.tail(arc));
    const Position& to = graph_.position(graph_.head(arc));
    const double fraction = ClosestFraction(from, to, walker_.place());
    const Position point = from + (to - from) * fraction;
    return {arc, fraction, point, Distance(point, walker_.place())};
  }

  // Makes `part` the choice if the whole route by it is the shortest so far.
  void Offer(const EdgePart& part) { Offer(part, part.TicksIn(map_.index)); }
  void Offer(const EdgePart& part, double ticks) {
    if (ticks > best_.total) return;
    const Onward onward = part.node == kNoNode ? Onward{0} : OnwardFrom(part.node);
    const double total = ticks + onward.ticks;
    // On a tie the end nearer the goal wins, which is the way forward.
    if (std::tie(total, onward.ticks) < std::tie(best_.total, best_.onward.ticks))
      best_ = {total, onward, part};
  }

  // The best way from `node` to the goal. Successive offers often ask for the same node.
  Onward OnwardFrom(NodeIndex node) {
    if (node == cached_node_) return cached_onward_;
    cached_node_ = node;
    cached_onward_ = {};
    for (const EdgePart& arrival : arrivals_) {
      // Only an agent that is on a closed node can get to it, or on from it to the goal.
      if (costs_.barred(arrival.node) && arrival.node != agent_.node) continue;
      if (!Spend(map_.work, kStepsPerLookup)) break;
      const double ticks =
          TicksBetween(map_.index, node, arrival.node, map_.work) + arrival.TicksIn(map_.index);
      if (ticks < cached_onward_.ticks) cached_onward_ = {ticks, &arrival};
    }
    return cached_onward_;
  }

  // Passes over the nodes that the agent is at already, and any that are nowhere; but not through
  // a wall, nor over a step that the game must hear of.
  Steering ChooseTarget() const {
    EdgePart target = best_.part;
    if (target.node == kNoNode) return Finish(target);
    if (best_.onward.arrival == nullptr) return {Outcome::kUnreachable};
    const EdgePart& arrival = *best_.onward.arrival;
    while (!graph_.has_position(target.node) || walker_.IsAt(graph_.position(target.node))) {
      if (!Spend(map_.work, kStepsPerLookup)) break;
      if (target.node == arrival.node) {
        if (walker_.HasArrived(goal_, arrival.point)) return ArrivedAt(graph_, goal_);
        return MayPass(target, arrival.point) ? Finish(arrival) : GoTo(target);
      }
      const Leg leg = FirstLeg(map_.index, target.node, arrival.node, map_.work);
      const bool is_somewhere = graph_.has_position(leg.to);
      if (is_somewhere && !IsLeap(leg.arc) &&
          (!MayPass(target, graph_.position(leg.to)) || WouldFollowClosedEdge(target, leg)))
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

  bool IsLeap(ArcIndex arc) const { return arc != kNoArc && graph_.is_leap(arc); }
  Position PointOf(const EdgePart& target) const {
    return graph_.has_position(target.node) ? graph_.position(target.node) : walker_.place();
  }

  // Whether an agent that cut the corner at `target` would be nearer to a closed edge than to that
  // of `next`. It would then be taken for being on the closed one, and sent back.
  bool WouldFollowClosedEdge(const EdgePart& target, const Leg& next) const {
    if (agent_.cell || !graph_.has_position(target.node) || walker_.IsOn(PointOf(target)) ||
        next.arc == kNoArc || !costs_.open(next.arc) ||
        !Spend(map_.work, graph_.incoming(next.to).size()))
      return false;
    const double to_next = Project(next.arc).distance;
    return std::ranges::any_of(graph_.incoming(next.to), [&](ArcIndex arc) {
      return !costs_.open(arc) && graph_.has_position(graph_.tail(arc)) && !IsLeap(arc) &&
             Project(arc).distance < to_next - map_.extent().tolerance();
    });
  }

  // Whether an agent that is at `target` may go on straight to the next point.
  bool MayPass(const EdgePart& target, const Position& next) const {
    const Position point = PointOf(target);
    if (walker_.IsOn(point) || walker_.CanWalkTo(next)) return true;
    // From elsewhere in the cell, a body would clip a corner that it clears from the middle.
    return walker_.IsInCellOf(point) &&
           (costs_.profile().width == 0 || !IsClearWalk(costs_, point, next));
  }

  // An agent that is off its edge, and cannot see the end, first steps onto the edge.
  Steering KeepInSight(const Steering& steering) const {
    if (graph_.link_sight() == nullptr || steering.outcome != Outcome::kFound ||
        IsLeap(steering.arc))
      return steering;
    const Position& on_edge = best_.part.node == kNoNode ? agent_.point : best_.part.point;
    if (walker_.IsOn(on_edge) || walker_.CanWalkTo(steering.point)) return steering;
    return {Outcome::kFound, on_edge, steering.next, /*point_is_node=*/false, steering.arc};
  }

  Steering GoTo(const EdgePart& target) const {
    // A way out of a closure is nothing for the game to open.
    const bool is_open = target.arc != kNoArc && costs_.open(target.arc);
    return {Outcome::kFound, PointOf(target), target.node, true, is_open ? target.arc : kNoArc};
  }

  // To the goal itself, along the last part.
  Steering Finish(const EdgePart& last) const {
    if (walker_.HasArrived(goal_, last.point)) return ArrivedAt(graph_, goal_);
    const NodeIndex next = last.arc == kNoArc ? last.node : graph_.head(last.arc);
    return {Outcome::kFound, last.point, next, last.point == graph_.position(next), last.arc};
  }

  const MapView& map_;
  const Graph& graph_;
  const Costs& costs_;
  const Location& agent_;
  const Location& goal_;
  const Walker walker_;
  EdgeParts arrivals_;
  Choice best_;
  NodeIndex cached_node_ = kNoNode;
  Onward cached_onward_;
};

}  // namespace

Steering SteerOnGraph(const MapView& map, const Location& agent, const Location& goal,
                      double radius, NodeIndex heading) {
  return GraphSteerer(map, agent, goal, radius).Run(heading);
}

}  // namespace signpost
