// Where the cells of a Tiled map lie, and which of them touch, in each orientation.
#pragma once

#include <cstdint>
#include <vector>

#include "core/formats/tiled/tiled_document.h"
#include "core/map/types.h"

namespace signpost {

// A cell's column and row, as Tiled shows them.
struct TiledCell {
  bool operator==(const TiledCell&) const = default;

  int64_t x = 0;
  int64_t y = 0;
};

// A point as the map is drawn, in pixels, with y downwards.
struct ScreenPoint {
  ScreenPoint operator+(const ScreenPoint& other) const { return {x + other.x, y + other.y}; }
  ScreenPoint operator-(const ScreenPoint& other) const { return {x - other.x, y - other.y}; }

  double x = 0;
  double y = 0;
};

// A plain value.
class TiledLattice {
 public:
  enum class Orientation : uint8_t { kOrthogonal, kIsometric, kStaggered, kHexagonal };

  // An error goes to the map's status.
  explicit TiledLattice(const TiledElement& map);

  Orientation orientation() const { return orientation_; }
  // Whether columns and rows make a square grid. On an isometric map they do, seen from an angle.
  bool is_square() const { return orientation_ <= Orientation::kIsometric; }
  double tile_width() const { return tile_width_; }
  double tile_height() const { return tile_height_; }

  // Objects have coordinates of their own, which on an isometric map run along its two axes.
  ScreenPoint ToScreen(double x, double y) const;
  ScreenPoint MiddleOf(TiledCell cell) const;
  TiledCell CellAround(ScreenPoint point) const;

  // The cells that share a side with `cell`.
  std::vector<TiledCell> SidesOf(TiledCell cell) const;
  // On a staggered map, those that share only a corner.
  std::vector<TiledCell> CornersOf(TiledCell cell) const;
  // For a map that is not square: where the cell lies if it is a regular hexagon or a square, 1
  // away from the cells beside it. Graphs are drawn with y up, so y falls from row to row.
  Position PositionOf(TiledCell cell) const;

 private:
  // Maps that are staggered along x are those along y with the axes swapped. So the code speaks of
  // lines, of which every other is shifted by half a cell, and has their number as y.
  TiledCell Swapped(TiledCell cell) const { return staggers_x_ ? TiledCell{cell.y, cell.x} : cell; }
  bool IsShifted(int64_t line) const { return (line % 2 == 0) == staggers_even_; }
  double Along(TiledCell swapped) const {
    return static_cast<double>(swapped.x) + (IsShifted(swapped.y) ? 0.5 : 0);
  }

  Orientation orientation_ = Orientation::kOrthogonal;
  double tile_width_;
  double tile_height_;
  bool staggers_x_;
  bool staggers_even_;
  double line_pitch_ = 0;  // In pixels.
};

}  // namespace signpost
