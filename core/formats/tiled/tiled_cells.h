// The cells of a Tiled map once its layers are laid over each other, and the map that they make.
#pragma once

#include <string>
#include <vector>

#include "core/formats/readers/readers.h"
#include "core/formats/tiled/shapes.h"

namespace signpost {

struct TiledPlace {
  std::string name;
  TiledCell cell;
  uint32_t line = 0;
};

struct TiledCells {
  CellBox box;                // A cell's index in it is the id of its node.
  std::vector<double> costs;  // For each cell of the box; kWallCost for a wall.
  std::vector<TiledPlace> places;
};

// Adds the cells to the draft: as a grid if the lattice is square, or else as nodes and edges.
absl::Status AddTiledCells(const TiledCells& cells, const TiledLattice& lattice, ReaderInput& in);

}  // namespace signpost
