// The router through which an index is asked.
#pragma once

#include "core/graph/router.h"

namespace signpost {

// Answers from a layer, and adds the first step out of a barred node.
//
// A barred node may be left but not entered. The layers treat it as if it could be neither, so that
// a map whose costs are the same both ways stays so, and needs only one set of labels. Only a route
// that starts at the node can tell the difference.
//
// It refers to its arguments. Thread-safe.
class IndexRouter final : public Router {
 public:
  // `is_layer` is false for live search, which leaves barred nodes by itself.
  IndexRouter(const Router& inner, bool is_layer, const Costs& costs, const TickScale& scale)
      : inner_(inner),
        costs_(costs),
        scale_(scale),
        adds_steps_(is_layer && costs.barred_count() > 0) {}

  std::optional<Ticks> Distance(NodeIndex start, NodeIndex goal) const override {
    return HasBarredEnd(start, goal) ? BarredDistance(start, goal) : inner_.Distance(start, goal);
  }
  ArcIndex FirstArc(NodeIndex start, NodeIndex goal) const override {
    return HasBarredEnd(start, goal) ? BarredStep(start, goal).arc : inner_.FirstArc(start, goal);
  }
  Step FirstStep(NodeIndex start, NodeIndex goal) const override {
    return HasBarredEnd(start, goal) ? BarredStep(start, goal) : inner_.FirstStep(start, goal);
  }
  void Distances(NodeIndex start, std::span<const NodeIndex> goals,
                 std::span<Ticks> ticks) const override;
  void DistancesOfPairs(std::span<const NodeIndex> starts, std::span<const NodeIndex> goals,
                        std::span<Ticks> ticks) const override;
  void FirstArcs(std::span<const NodeIndex> starts, std::span<const NodeIndex> goals,
                 std::span<ArcIndex> arcs) const override;
  std::vector<ArcIndex> Route(NodeIndex start, NodeIndex goal) const override;

 private:
  bool HasBarredEnd(NodeIndex start, NodeIndex goal) const {
    return adds_steps_ && (costs_.barred(start) || costs_.barred(goal));
  }
  // These two require HasBarredEnd().
  Step BarredStep(NodeIndex start, NodeIndex goal) const;
  std::optional<Ticks> BarredDistance(NodeIndex start, NodeIndex goal) const;

  const Router& inner_;
  const Costs& costs_;
  const TickScale& scale_;
  const bool adds_steps_;
};

}  // namespace signpost
