// Queries with several starts or several goals. All of these functions are thread-safe.
#pragma once

#include <span>
#include <vector>

#include "core/query/routes.h"
#include "core/search/flood.h"

namespace signpost {

// Sets costs[i] to the cost from `start` to goals[i]. It is infinite where there is no route, or an
// end is kNoNode. Costs come from ticks, so they are exact if all of the map's are whole, and
// otherwise within 0.01%.
void CostsToGoals(const Index& index, NodeIndex start, std::span<const NodeIndex> goals,
                  std::span<double> costs, WorkLimit* work = nullptr);

// A start and a goal, with the cost of the route between them.
struct Ends {
  NodeIndex start;
  NodeIndex goal;
  double cost = 0;  // As from CostsToGoals.
};

// Returns the start and the goal with the cheapest route, or the first of each if no pair has a
// route. Neither span may be empty.
Ends CheapestEnds(const Index& index, std::span<const NodeIndex> starts,
                  std::span<const NodeIndex> goals, WorkLimit* work = nullptr);

// The places of the `count` lowest finite costs: cheapest first, then earliest.
std::vector<size_t> Cheapest(std::span<const double> costs, size_t count);

// Where a flood or a search from these starts begins: at each, and at the ends of their ways out.
std::vector<Flood::Origin> OriginsOf(const Costs& costs, std::span<const NodeIndex> starts);

}  // namespace signpost
