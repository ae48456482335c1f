// Route questions in terms of nodes and costs, answered by an index's fastest layer.
#pragma once

#include <span>
#include <vector>

#include "core/index/index.h"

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

// Everywhere below, a start or goal may be kNoNode, which gives the matching "unknown" outcome.

struct Hop {
  Outcome outcome;
  NodeIndex next;  // The start, unless found.
  ArcIndex arc = kNoArc;
  double remaining_cost = 0;  // From the start to the goal.
};

// Following it always arrives. With labels or a table, it walks exactly the arcs of FindPath.
Hop FindHop(const Index& index, NodeIndex start, NodeIndex goal);

// FindHop for many pairs, without the costs. All four spans have one length.
void FindHops(const Index& index, std::span<const NodeIndex> starts,
              std::span<const NodeIndex> goals, std::span<Outcome> outcomes,
              std::span<NodeIndex> nexts);

struct Path {
  Outcome outcome;
  std::vector<ArcIndex> arcs{};
  double cost = 0;  // The sum of the arcs' own costs.
};

Path FindPath(const Index& index, NodeIndex start, NodeIndex goal);

}  // namespace signpost
