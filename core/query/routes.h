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

enum class Outcome : uint8_t {
  kFound,
  kArrived,
  kUnreachable,
  kUnknownStart,
  kUnknownGoal,
  kPartial,         // The route leads as near to the goal as it can, or leaves some stops out.
  kBudgetExceeded,  // A live search reached its limit first.
};
inline constexpr size_t kOutcomeCount = 7;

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

// Everywhere below, a start or goal may be kNoNode, which gives the matching "unknown" outcome. A
// start that is shut in by a closure takes its way out first. That search spends `work`.

struct Hop {
  Outcome outcome;
  NodeIndex next;  // The start, unless found.
  ArcIndex arc = kNoArc;
  // From the start to the goal: exact for whole costs, and otherwise within 0.01%.
  double remaining_cost = kNoRoute;
};

// The first step of an optimal route. Following hops always arrives. With labels or a table, they
// walk exactly the legs of FindPath.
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

// An optimal route.
Path FindPath(const Index& index, NodeIndex start, NodeIndex goal, WorkLimit* work = nullptr);

// For comparing routes: the length in ticks, or kNoRoute. Each hop makes it less.
double TicksBetween(const Index& index, NodeIndex start, NodeIndex goal, WorkLimit* work = nullptr);

// The first step of a route that exists, between two different nodes.
Leg FirstLeg(const Index& index, NodeIndex start, NodeIndex goal, WorkLimit* work = nullptr);

// Of one map's indexes, the one for the profile with this name. The error lists the map's profiles.
absl::StatusOr<const Index*> FindIndex(std::span<const Index> indexes, std::string_view profile);

}  // namespace signpost
