#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/query/routes.h"
#include "core/search/flood.h"

namespace signpost {

// The cost from `start` to each goal; infinite where there is no route, or an end is kNoNode.
// Costs come from ticks, so they are exact if all of the map's are whole, and otherwise within
// 0.01%.
void CostsToGoals(const Index& index, NodeIndex start, std::span<const NodeIndex> goals,
                  std::span<double> costs, WorkLimit* work = nullptr);

// Of several starts and several goals, the pair with the cheapest route; or else the first of each.
struct Ends {
  NodeIndex start;
  NodeIndex goal;
  double cost = 0;  // As from CostsToGoals.
};
Ends CheapestEnds(const Index& index, std::span<const NodeIndex> starts,
                  std::span<const NodeIndex> goals, WorkLimit* work = nullptr);

// The places of the `count` lowest finite costs: cheapest first, then earliest.
std::vector<size_t> Cheapest(std::span<const double> costs, size_t count);

// Where a flood or a search from these starts begins: at each, and at the ends of their ways out.
std::vector<Flood::Origin> OriginsOf(const Costs& costs, std::span<const NodeIndex> starts);

// For a goal that cannot be reached: the reachable node that is closest to it. That is in a
// straight line to `target`, or without one in steps over any edges to `goal`.
NodeIndex ClosestReachable(const Index& index, std::span<const NodeIndex> starts, NodeIndex goal,
                           const std::optional<Position>& target,
                           const std::function<bool()>& abandoned);

}  // namespace signpost
