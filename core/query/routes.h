// Route questions in terms of nodes and costs, answered by an index's fastest layer.
#pragma once

#include <span>
#include <vector>

#include "core/index/index.h"
#include "core/query/way_out.h"

namespace signpost {

enum class Outcome : uint8_t {
  kFound,
  kArrived,
  kUnreachable,
  kUnknownStart,
  kUnknownGoal,
  kPartial,
  kBudgetExceeded
};
inline constexpr size_t kOutcomeCount = 7;

inline bool HasRoute(Outcome outcome) {
  return outcome == Outcome::kFound || outcome == Outcome::kArrived || outcome == Outcome::kPartial;
}

// The cost where there is no route.
inline constexpr double kNoRoute = std::numeric_limits<double>::infinity();

// Everywhere below, a start or goal may be kNoNode, which gives the matching "unknown" outcome. A
// start that is shut in takes its way out first; see way_out.h. That search spends `work`.

struct Hop {
  Outcome outcome;
  NodeIndex next;  // The start, unless found.
  ArcIndex arc = kNoArc;
  // From the start to the goal: exact for whole costs, and otherwise within 0.01%.
  double remaining_cost = kNoRoute;
};

// Following it always arrives. With labels or a table, it walks exactly the legs of FindPath.
Hop FindHop(const Index& index, NodeIndex start, NodeIndex goal, WorkLimit* work = nullptr);

// FindHop for many pairs, without the costs. The other spans are at least as long as `starts`.
void FindHops(const Index& index, std::span<const NodeIndex> starts,
              std::span<const NodeIndex> goals, std::span<Outcome> outcomes,
              std::span<NodeIndex> nexts, WorkLimit* work = nullptr);

struct Path {
  Outcome outcome;
  std::vector<ArcIndex> arcs{};
  double cost = kNoRoute;      // The sum of the steps' own costs.
  std::vector<Leg> way_out{};  // These steps come before the arcs.
};

Path FindPath(const Index& index, NodeIndex start, NodeIndex goal, WorkLimit* work = nullptr);

// For comparing routes: the length in ticks, or kNoRoute. Each hop makes it less.
double TicksBetween(const Index& index, NodeIndex start, NodeIndex goal, WorkLimit* work = nullptr);

// The first step of a route that exists, between two different nodes.
Leg FirstLeg(const Index& index, NodeIndex start, NodeIndex goal, WorkLimit* work = nullptr);

}  // namespace signpost
