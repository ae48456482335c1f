// Route questions in terms of nodes and costs, answered by an index's fastest layer. All of the
// functions are thread-safe, and none fails: what went wrong is in the Outcome.
#pragma once

#include <limits>
#include <span>
#include <string_view>
#include <variant>
#include <vector>

#include "core/base/work_limit.h"
#include "core/index/index.h"

namespace signpost {

// Somewhere on a map, as a user says it: a node's id, a name or an alias, or a position. A place
// does not own its name. Pathfinder takes places; the functions below take indexes of nodes.
using Place = std::variant<std::monostate, NodeId, std::string_view, Position>;

// How a query ended. kArrived means that the start is the goal already.
enum class Outcome : uint8_t {
  kFound,
  kArrived,
  kUnreachable,
  kUnknownStart,
  kUnknownGoal,
  kPartial,         // The route leads as near to the goal as it can, or leaves some stops out.
  kBudgetExceeded,  // A live search reached its limit first.
  kOverlapping,     // Two units stand on one node.
};
inline constexpr size_t kOutcomeCount = 8;

inline bool HasRoute(Outcome outcome) {
  return outcome == Outcome::kFound || outcome == Outcome::kArrived || outcome == Outcome::kPartial;
}

// The cost where there is no route.
inline constexpr double kNoRoute = std::numeric_limits<double>::infinity();

// One step of a route.
struct Leg {
  NodeIndex to;
  double cost;
  // kNoArc if the leg stands for several edges, or for none. On the way out of a one-way aisle, it
  // may run against the leg.
  ArcIndex arc;
};

// In FindHop(), FindHops() and FindPath(), a start or goal may be kNoNode, which gives the matching
// "unknown" outcome. A start that is shut in by a closure takes its way out first. Only that search
// spends `work`, and the result is meaningless if `work` is exceeded.

// The result of FindHop().
struct Hop {
  Outcome outcome;
  NodeIndex next;  // The node to go to; the start itself, unless the outcome is kFound.
  ArcIndex arc = kNoArc;
  // The cost from the start to the goal. It is exact for whole costs, and otherwise within 0.01%.
  double remaining_cost = kNoRoute;
};

// Returns the first step of an optimal route. Following hops always arrives. With labels or a
// table, they walk exactly the legs of FindPath().
Hop FindHop(const Index& index, NodeIndex start, NodeIndex goal, WorkLimit* work = nullptr);

// Like FindHop() for each pair of starts[i] and goals[i], but without the costs. It writes
// outcomes[i] and nexts[i]. The other spans must be at least as long as `starts`.
void FindHops(const Index& index, std::span<const NodeIndex> starts,
              std::span<const NodeIndex> goals, std::span<Outcome> outcomes,
              std::span<NodeIndex> nexts, WorkLimit* work = nullptr);

// The result of FindPath().
struct Path {
  Outcome outcome;
  std::vector<ArcIndex> arcs{};
  double cost = kNoRoute;      // The sum of the steps' own costs.
  std::vector<Leg> way_out{};  // The steps out of a closure, which come before `arcs`.
};

// Returns an optimal route. Its cost is 0 if the start is the goal, and kNoRoute if there is none.
Path FindPath(const Index& index, NodeIndex start, NodeIndex goal, WorkLimit* work = nullptr);

// Returns the length of an optimal route in ticks, or kNoRoute, for comparing routes. Each hop
// makes it less. Neither end may be kNoNode.
double TicksBetween(const Index& index, NodeIndex start, NodeIndex goal, WorkLimit* work = nullptr);

// Returns the first step of an optimal route, or a leg that costs kNoRoute if there is none.
// Requires two different nodes, of which neither is kNoNode.
Leg FirstLeg(const Index& index, NodeIndex start, NodeIndex goal, WorkLimit* work = nullptr);

// Returns the one of a map's `indexes` whose profile has this name; "" is the default profile.
// Fails if there is none, and lists the map's profiles. `indexes` must not be empty.
absl::StatusOr<const Index*> FindIndex(std::span<const Index> indexes, std::string_view profile);

}  // namespace signpost
