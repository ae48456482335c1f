#pragma once

#include <span>

#include "core/map/grid.h"

namespace signpost {

// Makes one cell of each `size` by `size` tiles. It is open if the mean of their `values` is at
// least `threshold`, and has their commonest terrain. With no values, an open tile has 1 and a wall
// 0. The result lists the passages that this has closed or opened.
Grid Coarsen(const Grid& fine, std::span<const float> values, uint32_t size, double threshold);

}  // namespace signpost
