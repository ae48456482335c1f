#include "core/graph/grid.h"

#include <algorithm>
#include <array>

namespace signpost {

bool Grid::Open(NodeId id) {
  const auto place = std::ranges::lower_bound(terrain_costs, 1.0);
  const auto plain = static_cast<uint8_t>(place - terrain_costs.begin() + 1);
  if (place == terrain_costs.end() || *place != 1) {
    if (terrain_costs.size() == UINT8_MAX) return false;
    terrain_costs.insert(place, 1);
    for (uint8_t& cell : cells) cell += cell >= plain ? 1 : 0;
  }
  cells[id] = plain;
  return true;
}

void Grid::DropUnusedTerrains() {
  std::array<uint8_t, 256> renumbered{};
  for (const uint8_t cell : cells) renumbered[cell] = 1;
  renumbered[kWall] = kWall;
  std::vector<double> used;
  for (size_t terrain = 0; terrain < terrain_costs.size(); ++terrain) {
    if (renumbered[terrain + 1] == 0) continue;
    used.push_back(terrain_costs[terrain]);
    renumbered[terrain + 1] = used.size();
  }
  for (uint8_t& cell : cells) cell = renumbered[cell];
  terrain_costs = std::move(used);
}

}  // namespace signpost
