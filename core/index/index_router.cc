#include "core/index/index_router.h"

namespace signpost {

// An open arc leads to a node that is not barred, from which the layer knows the way.
Router::Step IndexRouter::BarredStep(NodeIndex start, NodeIndex goal) const {
  Step best{kNoArc, kInfinite<Ticks>};
  if (costs_.barred(goal)) return best;
  for (const ArcIndex arc : costs_.graph().arcs(start)) {
    if (!costs_.open(arc)) continue;
    const NodeIndex head = costs_.graph().head(arc);
    const std::optional<Ticks> rest = head == goal ? 0 : inner_.Distance(head, goal);
    if (!rest) continue;
    const Ticks ticks = scale_.ToTicks(costs_[arc]) + *rest;
    if (ticks < best.distance) best = {arc, ticks};
  }
  return best;
}

std::optional<Ticks> IndexRouter::BarredDistance(NodeIndex start, NodeIndex goal) const {
  const Step step = BarredStep(start, goal);
  return step.arc == kNoArc ? std::nullopt : std::optional(step.distance);
}

void IndexRouter::Distances(NodeIndex start, std::span<const NodeIndex> goals,
                            std::span<Ticks> ticks) const {
  if (adds_steps_ && costs_.barred(start)) return Router::Distances(start, goals, ticks);
  inner_.Distances(start, goals, ticks);
}

void IndexRouter::DistancesOfPairs(std::span<const NodeIndex> starts,
                                   std::span<const NodeIndex> goals, std::span<Ticks> ticks) const {
  inner_.DistancesOfPairs(starts, goals, ticks);
  for (size_t i = 0; adds_steps_ && i < starts.size(); ++i) {
    if (starts[i] != goals[i] && HasBarredEnd(starts[i], goals[i]))
      ticks[i] = BarredStep(starts[i], goals[i]).distance;
  }
}

void IndexRouter::FirstArcs(std::span<const NodeIndex> starts, std::span<const NodeIndex> goals,
                            std::span<ArcIndex> arcs) const {
  inner_.FirstArcs(starts, goals, arcs);
  if (!adds_steps_) return;
  for (size_t i = 0; i < starts.size(); ++i) {
    if (arcs[i] == kNoArc && costs_.barred(starts[i]))
      arcs[i] = BarredStep(starts[i], goals[i]).arc;
  }
}

std::vector<ArcIndex> IndexRouter::Route(NodeIndex start, NodeIndex goal) const {
  if (!HasBarredEnd(start, goal)) return inner_.Route(start, goal);
  const ArcIndex first = BarredStep(start, goal).arc;
  std::vector<ArcIndex> route;
  if (first == kNoArc) return route;
  if (const NodeIndex head = costs_.graph().head(first); head != goal)
    route = inner_.Route(head, goal);
  route.insert(route.begin(), first);
  return route;
}

}  // namespace signpost
