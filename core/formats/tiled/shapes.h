// The shapes of Tiled's objects, and the cells that they take up.
#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "core/formats/tiled/lattice.h"
#include "core/formats/tiled/tilesets.h"

namespace signpost {

// A rectangle of cells, with both its first and its last.
struct CellBox {
  int64_t width() const { return std::max<int64_t>(last.x - first.x + 1, 0); }
  int64_t height() const { return std::max<int64_t>(last.y - first.y + 1, 0); }
  bool Holds(TiledCell cell) const {
    return cell.x >= first.x && cell.x <= last.x && cell.y >= first.y && cell.y <= last.y;
  }
  // IndexOf() and CellAt() count row by row.
  int64_t IndexOf(TiledCell cell) const { return (cell.y - first.y) * width() + cell.x - first.x; }
  TiledCell CellAt(int64_t index) const {
    return {first.x + index % width(), first.y + index / width()};
  }
  void Include(TiledCell cell) {
    if (width() == 0) first = last = cell;
    first = {std::min(first.x, cell.x), std::min(first.y, cell.y)};
    last = {std::max(last.x, cell.x), std::max(last.y, cell.y)};
  }

  TiledCell first;
  TiledCell last{-1, -1};
};

struct ObjectOutline {
  std::vector<ScreenPoint> points;  // Just one for a point.
  bool is_closed = true;
};

// `tile` is that of an object that shows one. `offset` is that of the object's layer.
ObjectOutline OutlineOf(const TiledElement& object, const std::optional<TileKind>& tile,
                        ScreenPoint offset, const TiledLattice& lattice);

// Lessens `tests_left`, and fails if there are not that many. A test is of one cell and one point.
absl::Status SpendShapeTests(int64_t tests, int64_t& tests_left);

// Visits the cells in `within` whose middles the outline holds. So that a thin wall leaves no gap,
// it also visits the nearer of two cells where it runs between their middles and holds neither.
// A cell may come more than once. It spends tests as above.
absl::Status ForEachCellUnder(const ObjectOutline& outline, const TiledLattice& lattice,
                              const CellBox& within, int64_t& tests_left,
                              const std::function<void(TiledCell)>& visit);

}  // namespace signpost
