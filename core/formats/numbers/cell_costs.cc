#include "core/formats/numbers/cell_costs.h"

#include <algorithm>

#include "core/map/validation.h"

namespace signpost {

absl::Status SetGrid(Grid grid, ReaderInput& in) {
  const GridRules& rules = in.grid_rules;
  if (!rules.legend.empty() || !rules.tile_values.empty())
    return Invalid("this map has no characters, so it takes no legend or tile values");
  SP_RETURN_IF_ERROR(GridDrawing::Start(rules).status());
  SP_RETURN_IF_ERROR(in.draft.reader_memory().Add(rules.BytesToDraw(grid.cells.size())));
  grid.diagonals = rules.neighbors != 4;
  if (grid.diagonals) grid.corner_cutting = rules.corner_cutting.value_or(CornerCutting::kNever);
  in.draft.spec().grid = Coarsen(std::move(grid), {}, rules);
  return absl::OkStatus();
}

absl::Status SetGridOfCosts(size_t width, std::span<const double> costs, ReaderInput& in) {
  std::set<double> terrains;
  for (const double cost : costs) {
    if (cost == kWallCost || terrains.contains(cost)) continue;
    SP_RETURN_IF_ERROR(CheckCost("a cell's cost", cost));
    terrains.insert(cost == 0 ? 0 : cost);  // Never negative zero.
    if (terrains.size() > UINT8_MAX)
      return OverLimit("the cells have more than {} different costs; round them", UINT8_MAX);
  }
  Grid grid{.width = static_cast<uint32_t>(width),
            .height = static_cast<uint32_t>(costs.size() / width),
            .terrain_costs = {terrains.begin(), terrains.end()}};
  SP_RETURN_IF_ERROR(in.draft.reader_memory().Add(costs.size()));
  grid.cells.reserve(costs.size());
  for (const double cost : costs) {
    const auto terrain = std::ranges::lower_bound(grid.terrain_costs, cost);
    grid.cells.push_back(cost == kWallCost ? Grid::kWall
                                           : 1 + (terrain - grid.terrain_costs.begin()));
  }
  return SetGrid(std::move(grid), in);
}

std::string ValuesSeen::Describe() const {
  std::string text;
  size_t shown = 0;
  for (const double value : values_) {
    if (shown++ == kMaxShown) return text + " and more";
    text += fmt::format("{}{}", text.empty() ? "" : ", ", value);
  }
  return text;
}

}  // namespace signpost
