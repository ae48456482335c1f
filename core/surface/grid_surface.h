// Makes the polygons of a surface from a grid's open cells.
#pragma once

#include <vector>

#include "core/base/reader_memory.h"
#include "core/map/map_spec.h"

namespace signpost {

// Returns rectangles, in cells, that cover where the middle of a square with this half side can be.
// One that only just fits between two walls has a hair's breadth. They are not mended, so they may
// have T-junctions. Fails if there are too many for `memory`, or more than kMaxPolygons.
absl::StatusOr<std::vector<SurfacePolygon>> GridRectangles(const Grid& grid, double half_side,
                                                           ReaderMemory& memory);

// That hair's breadth: it is wide enough for the lattice of the grid's surface to hold.
double HairsBreadth(const Grid& grid);

}  // namespace signpost
