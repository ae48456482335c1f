#include "core/query/routes.h"

#include <algorithm>
#include <array>
#include <cassert>
#include <string>

#include "core/base/text.h"
#include "core/query/way_out.h"

namespace signpost {
namespace {

// The outcome that these ends have if there is a route between them.
Outcome ExpectedOutcome(NodeIndex start, NodeIndex goal) {
  if (start == kNoNode) return Outcome::kUnknownStart;
  if (goal == kNoNode) return Outcome::kUnknownGoal;
  return start == goal ? Outcome::kArrived : Outcome::kFound;
}

// A way out of a closure, for a start that is shut in.
struct Escape {
  WayOut way;
  double ticks;  // All the way to the goal.
};

// For a start from which the index has no route: of its ways out, the best one for this goal.
std::optional<Escape> BestEscape(const Index& index, NodeIndex start, NodeIndex goal,
                                 WorkLimit* work) {
  if (index.costs->barred(goal)) return std::nullopt;
  std::optional<Escape> best;
  for (WayOut& way : FindWaysOut(*index.costs, start, work)) {
    std::optional<Ticks> ticks = way.exit() == goal ? 0 : index.router().Distance(way.exit(), goal);
    if (!ticks) continue;
    for (const Leg& leg : way.legs) *ticks += index.scale.ToTicks(leg.cost);
    if (!best || ToDouble(*ticks) < best->ticks) best = Escape{std::move(way), ToDouble(*ticks)};
  }
  return best;
}

}  // namespace

Hop FindHop(const Index& index, NodeIndex start, NodeIndex goal, WorkLimit* work) {
  const Outcome outcome = ExpectedOutcome(start, goal);
  if (outcome == Outcome::kArrived) return {outcome, start, kNoArc, 0};
  if (outcome != Outcome::kFound) return {outcome, start};
  if (index.answers_by_lookup()) {
    const auto [arc, ticks] = index.router().FirstStep(start, goal);
    if (arc != kNoArc) return {outcome, index.graph->head(arc), arc, index.scale.ToCost(ticks)};
  } else if (const std::vector<ArcIndex> arcs = index.router().Route(start, goal); !arcs.empty()) {
    double cost = 0;
    for (const ArcIndex arc : arcs) cost += (*index.costs)[arc];
    return {outcome, index.graph->head(arcs.front()), arcs.front(), cost};
  }
  const std::optional<Escape> escape = BestEscape(index, start, goal, work);
  if (!escape) return {Outcome::kUnreachable, start};
  const Leg& first = escape->way.legs.front();
  return {outcome, first.to, first.arc,
          escape->way.cost + FindHop(index, escape->way.exit(), goal).remaining_cost};
}

void FindHops(const Index& index, std::span<const NodeIndex> starts,
              std::span<const NodeIndex> goals, std::span<Outcome> outcomes,
              std::span<NodeIndex> nexts, WorkLimit* work) {
  assert(goals.size() >= starts.size() && outcomes.size() >= starts.size() &&
         nexts.size() >= starts.size());
  constexpr size_t kBlock = 512;
  std::array<NodeIndex, kBlock> asked_starts;
  std::array<NodeIndex, kBlock> asked_goals;
  std::array<ArcIndex, kBlock> arcs;
  for (size_t first = 0; first < starts.size(); first += kBlock) {
    const Range<size_t> items(first, std::min(first + kBlock, starts.size()));
    // Gather the pairs that need the router, without a branch on the data.
    size_t asked = 0;
    for (const size_t item : items) {
      outcomes[item] = ExpectedOutcome(starts[item], goals[item]);
      asked_starts[asked] = starts[item];
      asked_goals[asked] = goals[item];
      asked += outcomes[item] == Outcome::kFound ? 1 : 0;
    }
    index.router().FirstArcs(std::span(asked_starts).first(asked),
                             std::span(asked_goals).first(asked), arcs);
    // Hand the answers out. A start with no route may still have a way out of a closure.
    size_t answered = 0;
    for (const size_t item : items) {
      const ArcIndex arc = outcomes[item] == Outcome::kFound ? arcs[answered++] : kNoArc;
      nexts[item] = arc == kNoArc ? starts[item] : index.graph->head(arc);
      if (arc != kNoArc || outcomes[item] != Outcome::kFound) continue;
      if (const std::optional<Escape> escape = BestEscape(index, starts[item], goals[item], work)) {
        nexts[item] = escape->way.legs.front().to;
      } else {
        outcomes[item] = Outcome::kUnreachable;
      }
    }
  }
}

Path FindPath(const Index& index, NodeIndex start, NodeIndex goal, WorkLimit* work) {
  const Outcome outcome = ExpectedOutcome(start, goal);
  if (outcome == Outcome::kArrived) return {outcome, {}, 0};
  if (outcome != Outcome::kFound) return {outcome};
  Path path{outcome, index.router().Route(start, goal), 0};
  for (const ArcIndex arc : path.arcs) path.cost += (*index.costs)[arc];
  if (!path.arcs.empty()) return path;

  std::optional<Escape> escape = BestEscape(index, start, goal, work);
  if (!escape) return {Outcome::kUnreachable};
  Path onward = FindPath(index, escape->way.exit(), goal);
  return {outcome, std::move(onward.arcs), escape->way.cost + onward.cost,
          std::move(escape->way.legs)};
}

double TicksBetween(const Index& index, NodeIndex start, NodeIndex goal, WorkLimit* work) {
  if (start == goal) return 0;
  if (const std::optional<Ticks> ticks = index.router().Distance(start, goal))
    return ToDouble(*ticks);
  const std::optional<Escape> escape = BestEscape(index, start, goal, work);
  return escape ? escape->ticks : kNoRoute;
}

Leg FirstLeg(const Index& index, NodeIndex start, NodeIndex goal, WorkLimit* work) {
  const ArcIndex arc = index.router().FirstArc(start, goal);
  if (arc != kNoArc) return {index.graph->head(arc), (*index.costs)[arc], arc};
  const std::optional<Escape> escape = BestEscape(index, start, goal, work);
  return escape ? escape->way.legs.front() : Leg{goal, kNoRoute, kNoArc};
}

absl::StatusOr<const Index*> FindIndex(std::span<const Index> indexes, std::string_view profile) {
  for (const Index& index : indexes) {
    if (index.costs->profile().name == profile) return &index;
  }
  std::string known;
  for (const Profile& each : indexes.front().graph->profiles())
    known += (known.empty() ? "; it has " : ", ") + Quote(each.name);
  return Invalid("profile: the map has no profile {}{}", Quote(profile), known);
}

}  // namespace signpost
