#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/query/routes.h"

namespace signpost {

// The cost from `start` to each goal; infinite where there is no route, or an end is kNoNode.
// Costs come from ticks, so they are exact if all of the map's are whole, and otherwise within
// 0.01%.
void CostsToGoals(const Index& index, NodeIndex start, std::span<const NodeIndex> goals,
                  std::span<double> costs);

// Of several starts and several goals, the pair with the cheapest route; or else the first of each.
struct Ends {
  NodeIndex start;
  NodeIndex goal;
  double cost = 0;  // As from CostsToGoals.
};
Ends CheapestEnds(const Index& index, std::span<const NodeIndex> starts,
                  std::span<const NodeIndex> goals);

// The places of the `count` lowest finite costs: cheapest first, then earliest.
std::vector<size_t> Cheapest(std::span<const double> costs, size_t count);

// For a goal that cannot be reached: the optimal path to the reachable node that is closest to it,
// in a straight line, or without positions in steps over any edges. Its outcome is kPartial.
Path FindPartialPath(const Index& index, NodeIndex start, NodeIndex goal,
                     const std::function<bool()>& abandoned);

}  // namespace signpost
