#include "core/query/steering.h"

#include <algorithm>
#include <tuple>

#include "core/graph/geometry.h"
#include "core/query/snapping.h"

namespace signpost {
namespace {

constexpr double kNoRoute = std::numeric_limits<double>::infinity();

class Helm {
 public:
  Helm(const Index& index, const Position& agent, NodeIndex goal, double arrive_radius)
      : index_(index),
        graph_(*index.graph),
        costs_(*index.costs),
        agent_(agent),
        goal_(goal),
        // A game's positions are usually single-precision, so they miss a node by this much.
        precision_(1e-6 *
                   std::max({std::abs(agent.x), std::abs(agent.y), std::abs(agent.z), 1e-3})),
        radius_(std::max(arrive_radius, precision_)) {}

  Steering Run(const SpatialIndex& spatial, NearestLimits limits, NodeIndex heading) {
    limits.count = 1;
    if (Distance(agent_, graph_.position(goal_)) <= precision_) return {Outcome::kArrived, goal_};
    if (heading != kNoNode) OfferEdgeTo(heading);
    if (best_.total != kNoRoute) return Decide();
    // Edges that are equally near, as where two cross, are all candidates.
    const auto accept = [&](const NearbyEdge& edge) {
      return costs_.Admits(graph_.note(graph_.edge(edge.arc))) &&
             (!costs_.barred(graph_.tail(edge.arc)) || !costs_.barred(graph_.head(edge.arc)));
    };
    const std::vector<NearbyEdge> edges =
        spatial.NearestEdges(agent_, limits, precision_, std::cref(accept));
    // A node can be nearer than any edge if it has only leaps.
    if (!edges.empty()) limits.max_distance = edges.front().distance - precision_;
    const auto nodes = limits.max_distance < 0 ? std::vector<NearbyNode>()
                                               : SnapToNodes(index_, spatial, agent_, {limits});
    if (!nodes.empty()) {
      Offer(nodes.front().node, kNoArc, 0);
    } else if (edges.empty()) {
      return {Outcome::kUnknownStart};
    } else {
      for (const NearbyEdge& edge : edges) OfferEnds(edge);
    }
    return best_.total == kNoRoute ? Steering{Outcome::kUnreachable} : Decide();
  }

 private:
  // An end of an edge that the agent could make for. Lengths are in ticks.
  struct Choice {
    double total = kNoRoute;
    double beyond = kNoRoute;  // From the node to the goal.
    NodeIndex node = kNoNode;
    ArcIndex arc = kNoArc;
  };

  bool IsAt(NodeIndex node) const {
    return graph_.has_position(node) && Distance(agent_, graph_.position(node)) <= radius_;
  }

  // An agent that left an edge's start by at most the radius, and walks straight to its end, stays
  // within the radius of that edge, whichever others it passes. It is only ever sent on to a node
  // that is nearer the goal than `heading`, so it cannot circle.
  void OfferEdgeTo(NodeIndex heading) {
    if (!graph_.has_position(heading)) return;
    NearbyEdge nearest{kNoArc, 0, {}, radius_ + precision_};
    for (const ArcIndex arc : graph_.incoming(heading)) {
      if (!costs_.open(arc) || !graph_.has_position(graph_.tail(arc)) ||
          SpatialIndex::IsLeap(graph_, arc))
        continue;
      const Position& from = graph_.position(graph_.tail(arc));
      const double fraction = ClosestFraction(from, graph_.position(heading), agent_);
      const Position point = Between(from, graph_.position(heading), fraction);
      const NearbyEdge edge{arc, fraction, point, Distance(point, agent_)};
      if (edge.distance < nearest.distance ||
          (edge.distance == nearest.distance && nearest.arc != kNoArc &&
           costs_[arc] < costs_[nearest.arc]))
        nearest = edge;
    }
    if (nearest.arc == kNoArc) return;
    Offer(heading, nearest.arc, (1 - nearest.fraction) * TicksOf(nearest.arc));
    const Choice onward = best_;
    if (const ArcIndex back = ReverseArc(graph_, nearest.arc); back != kNoArc && costs_.open(back))
      Offer(graph_.head(back), back, nearest.fraction * TicksOf(back));
    if (best_.beyond >= onward.beyond) best_ = onward;
  }

  double TicksOf(ArcIndex arc) const {
    return static_cast<double>(index_.scale.ToTicks(costs_[arc]));
  }

  void OfferEnds(const NearbyEdge& edge) {
    const NodeIndex source = graph_.tail(edge.arc);
    const NodeIndex target = graph_.head(edge.arc);
    for (const auto& [node, other, arc, left] :
         {std::tuple(target, source, edge.arc, 1 - edge.fraction),
          {source, target, ReverseArc(graph_, edge.arc), edge.fraction}}) {
      if (arc != kNoArc && costs_.open(arc)) {
        Offer(node, arc, left * TicksOf(arc));
        continue;
      }
      // Without an open arc, an end will do if the agent is there already, or has to get off the
      // edge.
      const ArcIndex opposite = node == target ? ReverseArc(graph_, edge.arc) : edge.arc;
      const bool stranded = opposite == kNoArc || !costs_.open(opposite);
      const bool way_out =
          stranded && !costs_.barred(node) && (left <= 0.5 || costs_.barred(other));
      const bool there = left == 0 || (left <= 0.5 && IsAt(node) && !costs_.barred(node));
      if (there || way_out) Offer(node, kNoArc, 0);
    }
  }

  void Offer(NodeIndex node, ArcIndex arc, double ticks_to_node) {
    if (ticks_to_node >= best_.total) return;
    if (node != last_node_) {
      const std::optional<Ticks> ticks = node == goal_ ? 0 : index_.router().Distance(node, goal_);
      last_node_ = node;
      last_beyond_ = ticks ? static_cast<double>(*ticks) : kNoRoute;
    }
    const Choice choice{ticks_to_node + last_beyond_, last_beyond_, node, arc};
    // On a tie the end nearer the goal wins, which is the way forward.
    if (std::tie(choice.total, choice.beyond) < std::tie(best_.total, best_.beyond)) best_ = choice;
  }

  // Passes over the nodes that the agent is at already, and any that are nowhere; but not over an
  // edge that the game must hear of.
  Steering Decide() const {
    Steering steering{Outcome::kFound, best_.node, best_.arc};
    while (IsAt(steering.next) || !graph_.has_position(steering.next)) {
      if (steering.next == goal_) return {Outcome::kArrived, goal_};
      steering.arc = index_.router().FirstArc(steering.next, goal_);
      steering.next = graph_.head(steering.arc);
      if (IsLink(graph_, steering.arc) && graph_.has_position(steering.next) &&
          Distance(agent_, graph_.position(steering.next)) > precision_)
        break;
    }
    return steering;
  }

  const Index& index_;
  const Graph& graph_;
  const Costs& costs_;
  const Position agent_;
  const NodeIndex goal_;
  const double precision_;
  const double radius_;
  Choice best_;
  NodeIndex last_node_ = kNoNode;
  double last_beyond_ = kNoRoute;
};

}  // namespace

Steering Steer(const Index& index, const SpatialIndex& spatial, const Position& agent,
               NodeIndex goal, const SteerOptions& options, NodeIndex heading) {
  if (goal == kNoNode || !index.graph->has_position(goal)) return {Outcome::kUnknownGoal};
  return Helm(index, agent, goal, options.arrive_radius).Run(spatial, options.limits, heading);
}

bool IsLink(const Graph& graph, ArcIndex arc) {
  const Note& note = graph.note(graph.edge(arc));
  return !note.name.empty() || !note.tags.empty() || SpatialIndex::IsLeap(graph, arc);
}

}  // namespace signpost
