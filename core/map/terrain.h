// Adding a kind of terrain to a grid.
#pragma once

#include <cstdint>
#include <optional>

#include "core/map/grid.h"

namespace signpost {

// Returns what `grid.cells` holds for a cell of this cost. A new terrain renumbers the dearer ones.
// Returns nullopt, and changes nothing, if the terrain is new and the grid has too many.
std::optional<uint8_t> FindOrAddTerrain(Grid& grid, double cost);

}  // namespace signpost
