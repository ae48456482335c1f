#include "core/map/terrain.h"

#include <algorithm>

namespace signpost {

std::optional<uint8_t> FindOrAddTerrain(Grid& grid, double cost) {
  std::vector<double>& costs = grid.terrain_costs;
  const auto place = std::ranges::lower_bound(costs, cost);
  const auto terrain = static_cast<uint8_t>(place - costs.begin() + 1);
  if (place != costs.end() && *place == cost) return terrain;
  if (costs.size() == UINT8_MAX) return std::nullopt;
  costs.insert(place, cost);
  for (uint8_t& cell : grid.cells) cell += cell >= terrain ? 1 : 0;
  return terrain;
}

}  // namespace signpost
