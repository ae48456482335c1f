// Tours by brute force, on costs from Boost.Graph.
#pragma once

#include <vector>

#include "core/tour/tour.h"
#include "tests/support/oracle.h"

namespace signpost::testing {

using CostTable = std::vector<std::vector<double>>;

CostTable AllCosts(const PlainMap& map);

// Of the stops in this order, each at its best node. Infinite if that breaks the groups' order.
double CostInOrder(const CostTable& costs, const TourRequest& request,
                   const std::vector<size_t>& order);

// Of these stops in their best order.
double CostByBruteForce(const CostTable& costs, const TourRequest& request,
                        std::vector<size_t> stops);

}  // namespace signpost::testing
