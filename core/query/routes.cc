#include "core/query/routes.h"

#include <algorithm>
#include <array>

namespace signpost {
namespace {

// The outcome, as far as it is known without routing: kFound stands for "ask the router".
Outcome Screen(NodeIndex start, NodeIndex goal) {
  if (start == kNoNode) return Outcome::kUnknownStart;
  if (goal == kNoNode) return Outcome::kUnknownGoal;
  return start == goal ? Outcome::kArrived : Outcome::kFound;
}

}  // namespace

Hop FindHop(const Index& index, NodeIndex start, NodeIndex goal) {
  if (Screen(start, goal) == Outcome::kFound && index.answers_by_lookup() &&
      index.scale.faithful()) {
    const auto [arc, ticks] = index.router().FirstStep(start, goal);
    if (arc == kNoArc) return {Outcome::kUnreachable, start};
    return {Outcome::kFound, index.graph->head(arc), arc, index.scale.ToCost(ticks)};
  }
  // Rounded ticks would give a cost slightly off the path's, so add up the path.
  const Path path = FindPath(index, start, goal);
  if (path.arcs.empty()) return {path.outcome, start};
  return {Outcome::kFound, index.graph->head(path.arcs.front()), path.arcs.front(), path.cost};
}

void FindHops(const Index& index, std::span<const NodeIndex> starts,
              std::span<const NodeIndex> goals, std::span<Outcome> outcomes,
              std::span<NodeIndex> nexts) {
  constexpr size_t kBlock = 512;
  std::array<NodeIndex, kBlock> asked_starts;
  std::array<NodeIndex, kBlock> asked_goals;
  std::array<ArcIndex, kBlock> arcs;
  for (size_t first = 0; first < starts.size(); first += kBlock) {
    const Range<size_t> items(first, std::min(first + kBlock, starts.size()));
    size_t asked = 0;
    for (const size_t item : items) {
      outcomes[item] = Screen(starts[item], goals[item]);
      asked_starts[asked] = starts[item];
      asked_goals[asked] = goals[item];
      asked += outcomes[item] == Outcome::kFound ? 1 : 0;
    }
    index.router().FirstArcs(std::span(asked_starts).first(asked),
                             std::span(asked_goals).first(asked), arcs);
    size_t answered = 0;
    for (const size_t item : items) {
      const ArcIndex arc = outcomes[item] == Outcome::kFound ? arcs[answered++] : kNoArc;
      if (arc == kNoArc && outcomes[item] == Outcome::kFound)
        outcomes[item] = Outcome::kUnreachable;
      nexts[item] = arc == kNoArc ? starts[item] : index.graph->head(arc);
    }
  }
}

Path FindPath(const Index& index, NodeIndex start, NodeIndex goal) {
  Path path{Screen(start, goal)};
  if (path.outcome != Outcome::kFound) return path;
  path.arcs = index.router().Route(start, goal);
  if (path.arcs.empty()) path.outcome = Outcome::kUnreachable;
  for (const ArcIndex arc : path.arcs) path.cost += (*index.costs)[arc];
  return path;
}

}  // namespace signpost
