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

  Steering Run(const SpatialIndex& spatial, NearestLimits limits) {
    limits.count = 1;
    if (IsAt(goal_)) return {Outcome::kArrived, goal_};
    // Edges that are equally near, as where two cross, are all candidates.
    const auto accept = [&](const NearbyEdge& edge) {
      return !costs_.barred(graph_.tail(edge.arc)) || !costs_.barred(graph_.head(edge.arc));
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

  void OfferEnds(const NearbyEdge& edge) {
    const NodeIndex source = graph_.tail(edge.arc);
    const NodeIndex target = graph_.head(edge.arc);
    for (const auto& [node, other, arc, left] :
         {std::tuple(target, source, edge.arc, 1 - edge.fraction),
          {source, target, ReverseArc(graph_, edge.arc), edge.fraction}}) {
      if (arc != kNoArc && costs_.open(arc)) {
        Offer(node, arc, left * static_cast<double>(index_.scale.ToTicks(costs_[arc])));
        continue;
      }
      // Without an open arc, an end will do if the agent is there already, or has to get off the
      // edge.
      const ArcIndex opposite = node == target ? ReverseArc(graph_, edge.arc) : edge.arc;
      const bool stranded = opposite == kNoArc || !costs_.open(opposite);
      const bool way_out =
          stranded && !costs_.barred(node) && (left <= 0.5 || costs_.barred(other));
      if (left == 0 || IsAt(node) || way_out) Offer(node, kNoArc, 0);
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

  // Passes over the nodes that the agent is at already, and any that are nowhere.
  Steering Decide() const {
    Steering steering{Outcome::kFound, best_.node, best_.arc};
    while (steering.next != goal_ && (IsAt(steering.next) || !graph_.has_position(steering.next))) {
      steering.arc = index_.router().FirstArc(steering.next, goal_);
      steering.next = graph_.head(steering.arc);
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
               NodeIndex goal, const SteerOptions& options) {
  if (goal == kNoNode || !index.graph->has_position(goal)) return {Outcome::kUnknownGoal};
  return Helm(index, agent, goal, options.arrive_radius).Run(spatial, options.limits);
}

}  // namespace signpost
