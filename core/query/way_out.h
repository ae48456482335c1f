// How an agent gets out of a closure that has formed round it.
//
// The index knows only open arcs, so to it an agent deep inside a new building, or in an aisle that
// has closed, can go nowhere. Such an agent is *shut in*, and walks through the closure to the
// nearest node that has an open arc. That holds for the cells of a grid, for areas, and for aisles:
// edges that have the tag "aisle", or a name that starts with that word. Any other closed edge may
// be a locked door, which nobody passes.
#pragma once

#include <functional>
#include <vector>

#include "core/base/work_limit.h"
#include "core/query/routes.h"

namespace signpost {

// A walk from a node that is shut in to an *exit*, where open arcs begin.
struct WayOut {
  NodeIndex exit() const { return legs.back().to; }

  std::vector<Leg> legs;  // Each costs what it would if it were open.
  double cost = 0;
  double length = 0;  // In steps on a grid, and otherwise the cost.
};

bool IsAisle(const Graph& graph, ArcIndex arc);
// Whether the arc would be open, but that both its ends lie in closed areas.
bool IsInsideArea(const Costs& costs, ArcIndex arc);
bool HasOpenArc(const Costs& costs, NodeIndex node);

// The steps through a closure that an agent at `node` may take, if it has no open arc.
std::vector<Leg> StepsThroughClosure(const Costs& costs, NodeIndex node);

// The shortest ways out: one to each of the nearest exits, by node. Empty unless `start` is shut
// in. From any node on one of them, the rest of it is a way out too.
std::vector<WayOut> FindWaysOut(const Costs& costs, NodeIndex start, WorkLimit* work = nullptr);

// The length of the shortest way out; 0 if `node` is not shut in, and infinite if there is none.
double LengthOfWayOut(const Costs& costs, NodeIndex node, WorkLimit* work);

// A node that is shut in, and the next node on its way out.
struct ShutIn {
  NodeIndex node;
  NodeIndex next;
  double cost;    // The cost from `node` to the goal.
  double length;  // The length of the way out.
};

// For a field of next hops. `remaining(node)` gives the cost from a node that is not shut in to the
// goal. Calls `found` for each node that is shut in, and whose way out leads there.
void ForEachShutIn(const Costs& costs, const std::function<double(NodeIndex)>& remaining,
                   const std::function<void(const ShutIn&)>& found);

}  // namespace signpost
