#include "core/map/grid.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/map/terrain.h"

namespace signpost {

bool Grid::IsWellFormed() const {
  const auto is_cost = [](double cost) { return cost >= 0 && cost <= kMaxCost; };
  return !cells.empty() && cells.size() == uint64_t{width} * height &&
         std::ranges::max(cells) <= terrain_costs.size() &&
         std::ranges::all_of(terrain_costs, is_cost);
}

bool Grid::Open(NodeId id) {
  const std::optional<uint8_t> plain = FindOrAddTerrain(*this, 1);
  if (plain) cells[id] = *plain;
  return plain.has_value();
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

Position Grid::Frame::ToWorld(const Position& cell) const {
  const double right = (cell.x + 0.5) * resolution;
  const double down = (cell.y + 0.5) * resolution;
  return {x + right * std::cos(yaw) + down * std::sin(yaw),
          y + right * std::sin(yaw) - down * std::cos(yaw), cell.z * resolution};
}

Position Grid::Frame::ToCell(const Position& world) const {
  const double dx = (world.x - x) / resolution;
  const double dy = (world.y - y) / resolution;
  return {dx * std::cos(yaw) + dy * std::sin(yaw) - 0.5,
          dx * std::sin(yaw) - dy * std::cos(yaw) - 0.5, world.z / resolution};
}

bool Grid::IsClear(Position a, Position b, double half_side,
                   const std::function<bool(NodeId)>& also_wall) const {
  const double reach = std::clamp(0.5 + half_side, 0.5 + 1e-7, 1 - 1e-7);  // From a cell's middle.
  if (b.x < a.x) std::swap(a, b);
  if (a.x < -1 || b.x > width || std::min(a.y, b.y) < -1 || std::max(a.y, b.y) > height)
    return false;
  const auto whole = [](double value) { return static_cast<int64_t>(value); };
  for (int64_t x = whole(std::ceil(a.x - reach)); x <= whole(std::floor(b.x + reach)); ++x) {
    const auto y_at = [&](double side) {
      const double fraction =
          a.x == b.x ? (side + 1) / 2 : (static_cast<double>(x) + side * reach - a.x) / (b.x - a.x);
      return std::lerp(a.y, b.y, std::clamp(fraction, 0.0, 1.0));
    };
    const auto [low, high] = std::minmax({y_at(-1), y_at(1)});
    for (int64_t y = whole(std::ceil(low - reach)); y <= whole(std::floor(high + reach)); ++y) {
      if (!IsOpenAt(x, y) || (also_wall && also_wall(y * width + x))) return false;
    }
  }
  return true;
}

}  // namespace signpost
