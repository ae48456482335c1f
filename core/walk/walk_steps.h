// The graph on which routes over the ground are searched for live. It is never stored: its steps
// follow from the ground's links, the views of the obstacles' posts, and the listed edges.
#pragma once

#include "core/walk/walk.h"

namespace signpost {

// Lists the steps from a vertex or from a start. The costs must outlive it. Const use is
// thread-safe.
class WalkSteps {
 public:
  // A straight walk, which obstacles may still block; or else a listed edge.
  struct Step {
    Vertex to;
    double cost;
    ArcIndex arc = kNoArc;
  };
  // Where steps begin.
  struct Origin {
    const Corner* corner;  // Null off the ground.
    Vertex vertex;         // kNoVertex for a start.
    const Walkways::Gate* gate;
  };

  // With `sees_obstacles` false, the ground is as it was uploaded.
  WalkSteps(const Costs& costs, bool sees_obstacles)
      : costs_(costs),
        graph_(costs.graph()),
        ways_(costs.walkways()),
        ground_(ways_.ground()),
        has_obstacles_(sees_obstacles && !ways_.obstacles().empty()) {}

  const Walkways& ways() const { return ways_; }
  bool has_obstacles() const { return has_obstacles_; }
  // Makes the steps pass through the obstacles that are not marked, or with null through none.
  void Heed(const std::vector<bool>* obstacles) { heeded_ = obstacles; }

  Origin OriginAt(Vertex vertex) const {
    return {ways_.corner(vertex), vertex, ways_.gate(vertex)};
  }
  // Whether a route may pass this corner of the ground.
  bool IsOpen(uint32_t corner) const {
    return costs_.barred_count() == 0 || !graph_.has_surface() || !costs_.barred(NodeIndex{corner});
  }

  // Calls visit(vertex) for those that see the spot along a tangent, whatever obstacle is between.
  template <class Visit>
  void ForEachInSight(const Spot& spot, const Visit& visit) const {
    ground_.ForEachInSight(spot, [&](const Glimpse& glimpse) {
      if (IsOpen(glimpse.corner)) visit(Vertex{glimpse.corner});
    });
    ForEachPostInSight(spot, visit);
  }

  // Calls visit(step) for each, of which the walks are those whose direction `is_wanted`.
  template <class IsWanted, class Visit>
  void ForEachFrom(const Origin& origin, const IsWanted& is_wanted, const Visit& visit) const {
    if (origin.vertex != kNoVertex) ForEachEdgeFrom(origin.vertex, visit);
    if (origin.corner == nullptr) return;
    const Corner& from = *origin.corner;
    const auto walk_to = [&](Vertex vertex) {
      const Corner& to = *ways_.corner(vertex);
      const PlanPoint direction = to.spot.point - from.spot.point;
      if (vertex == origin.vertex || !from.IsTangent(direction) || !is_wanted(direction)) return;
      double cost = ways_.CostOfWalk(from.position, to.position);
      if (const Walkways::Gate* gate = ways_.gate(vertex)) cost = Entering(origin, *gate, cost);
      if (!std::isinf(cost)) visit(Step{vertex, cost});
    };
    if (Raw(origin.vertex) >= ground_.corners().size() || !ground_.has_lists())
      return ForEachInSight(from.spot, walk_to);
    for (const uint32_t corner : ground_.links(Raw(origin.vertex))) {
      if (IsOpen(corner)) walk_to(Vertex{corner});
    }
    ForEachPostInSight(from.spot, walk_to);
  }

  // Whether an obstacle is between an origin on the ground and a point in its sight. `gate` is the
  // one at that point, if any.
  bool IsBlocked(const Origin& origin, PlanPoint to, const Walkways::Gate* gate = nullptr) const {
    const auto own = [](const Walkways::Gate* of) {
      return of != nullptr ? of->obstacle : Obstacles::kNone;
    };
    return has_obstacles_ &&
           ways_.obstacles().Block(origin.corner->spot, to, {own(origin.gate), own(gate), heeded_});
  }
  bool IsBlocked(const Origin& origin, const Step& step) const {
    if (!has_obstacles_) return false;
    if (step.arc == kNoArc)
      return IsBlocked(origin, ways_.corner(step.to)->spot.point, ways_.gate(step.to));
    return graph_.has_surface() &&
           ways_.obstacles().Cover(ways_.corner(step.to)->spot,
                                   {Obstacles::kNone, Obstacles::kNone, heeded_});
  }

  // The bend at which a step ends. One to a node without a position stays at `last_point`.
  Bend BendOf(const Step& step, const Position& last_point) const {
    const NodeIndex node = ways_.NodeAt(step.to);
    if (const Corner* corner = ways_.corner(step.to))
      return {corner->position, corner->spot, node, step.arc, step.cost, step.to};
    return {graph_.has_position(node) ? graph_.position(node) : last_point,
            std::nullopt,
            node,
            step.arc,
            step.cost,
            step.to};
  }

 private:
  template <class Visit>
  void ForEachPostInSight(const Spot& spot, const Visit& visit) const {
    if (!has_obstacles_) return;
    ways_.obstacles().ForEachPostInSight(spot, {Obstacles::kNone, Obstacles::kNone, heeded_},
                                         [&](uint32_t post) { visit(ways_.VertexOfPost(post)); });
  }

  template <class Visit>
  void ForEachEdgeFrom(Vertex vertex, const Visit& visit) const {
    const NodeIndex node = ways_.NodeAt(vertex);
    if (node == kNoNode || graph_.is_corner(node)) return;
    for (const ArcIndex arc : graph_.arcs(node)) {
      if (graph_.edge(arc).is_link || !costs_.open(arc)) continue;
      visit(Step{ways_.VertexOf(graph_.head(arc)), costs_[arc], arc});
    }
  }

  // What a walk of this cost takes if it ends in a gate.
  double Entering(const Origin& origin, const Walkways::Gate& gate, double cost) const {
    if (origin.gate == nullptr) return cost + gate.toll;
    if (origin.gate == &gate) return cost;
    for (const ArcIndex arc : graph_.incoming(gate.node)) {
      if (graph_.tail(arc) != origin.gate->node) continue;
      const Edge& edge = graph_.edge(arc);
      if (!edge.is_link || !costs_.open(arc)) return INFINITY;
      return edge.cost > 0 ? cost * costs_[arc] / edge.cost : 0;
    }
    for (const ArcIndex arc : graph_.arcs(gate.node)) {
      if (graph_.head(arc) == origin.gate->node) return INFINITY;
    }
    return cost + gate.toll;
  }

  const Costs& costs_;
  const Graph& graph_;
  const Walkways& ways_;
  const Ground& ground_;
  const bool has_obstacles_;
  const std::vector<bool>* heeded_ = nullptr;
};

}  // namespace signpost
