#include "tests/support/brute_tours.h"

#include <algorithm>
#include <cmath>

namespace signpost::testing {

CostTable AllCosts(const PlainMap& map) {
  const Oracle oracle(map);
  CostTable costs(map.move_mods.size());
  for (size_t node = 0; node < costs.size(); ++node) costs[node] = oracle.CostsFrom(node);
  return costs;
}

double CostInOrder(const CostTable& costs, const TourRequest& request,
                   const std::vector<size_t>& order) {
  if (!std::ranges::is_sorted(order, {}, [&](size_t stop) { return request.stops[stop].group; }))
    return INFINITY;
  const std::function<double(NodeIndex, size_t)> from = [&](NodeIndex here, size_t step) {
    if (step > order.size() || (step == order.size() && request.end.empty())) return 0.0;
    double best = INFINITY;
    for (const NodeIndex next :
         step < order.size() ? request.stops[order[step]].nodes : request.end)
      best = std::min(best, costs[Raw(here)][Raw(next)] + from(next, step + 1));
    return best;
  };
  return from(request.start[0], 0);
}

double CostByBruteForce(const CostTable& costs, const TourRequest& request,
                        std::vector<size_t> stops) {
  std::ranges::sort(stops);
  double best = INFINITY;
  do {
    best = std::min(best, CostInOrder(costs, request, stops));
  } while (std::ranges::next_permutation(stops).found);
  return best;
}

}  // namespace signpost::testing
