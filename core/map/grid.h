// Grid, which is a map made of square cells, and the rules for moving between them.
#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <numbers>
#include <optional>
#include <vector>

#include "core/map/types.h"

namespace signpost {

// When a diagonal step may pass the corner of a wall.
enum class CornerCutting : uint8_t {
  kNever,    // Both cells beside the step must be open.
  kOneSide,  // One of them must be.
  kAlways,   // Even between two walls.
};

// A tile map. Each open cell is a node with id `y * width + x` at (x, y, 0). A plain value.
struct Grid {
  static constexpr uint8_t kWall = 0;

  // Where the grid lies in the world, with its first row furthest along the world's y axis.
  struct Frame {
    Position ToWorld(const Position& cell) const;
    Position ToCell(const Position& world) const;

    double x = 0;  // x and y are those of the outer corner of cell (0, 0).
    double y = 0;
    double yaw = 0;         // In radians, anticlockwise.
    double resolution = 1;  // The side of a cell.
  };
  // A place where coarsening has changed whether an agent can get through.
  struct Passage {
    Position cell;
    bool opened;  // False if the passage was closed.
  };

  uint32_t width = 0;
  uint32_t height = 0;
  bool diagonals = true;
  CornerCutting corner_cutting = CornerCutting::kNever;
  // The cost of crossing each kind of terrain in use, ascending.
  std::vector<double> terrain_costs{};
  // Row by row: kWall, or 1 + an index into terrain_costs.
  std::vector<uint8_t> cells{};
  std::optional<Frame> frame{};
  // The passages that Coarsen() opened or closed in making this grid. They are not stored.
  std::vector<Passage> changed_passages{};

  // Returns whether there are width x height cells, at least one, and each open cell has a terrain
  // with a valid cost.
  bool IsWellFormed() const;

  bool HasCell(NodeId id) const { return id >= 0 && static_cast<size_t>(id) < cells.size(); }
  bool IsOpen(NodeId id) const { return HasCell(id) && cells[id] != kWall; }
  bool IsOpenAt(int64_t x, int64_t y) const {
    return x >= 0 && x < width && y >= 0 && y < height && cells[y * width + x] != kWall;
  }
  // Returns the cell at the offset (dx, dy) from `cell`, or nullopt if that is a wall or outside
  // the grid.
  std::optional<NodeId> OpenCellBeside(NodeId cell, int64_t dx, int64_t dy) const {
    if (!IsOpenAt(cell % width + dx, cell / width + dy)) return std::nullopt;
    return cell + dy * width + dx;
  }
  // Whether a square with this half side, up to 0.5, can slide from a to b. A point may not even
  // touch a wall's corner; a square that fills its cell may brush along walls. Cells for which
  // `also_wall` returns true count as walls.
  bool IsClear(Position a, Position b, double half_side,
               const std::function<bool(NodeId)>& also_wall = nullptr) const;
  // Requires HasCell(id).
  Position PositionOf(NodeId id) const {
    const auto cell = static_cast<uint32_t>(id);  // Dividing 32 bits is quicker.
    const uint32_t row = cell / width;
    return {static_cast<double>(cell % width), static_cast<double>(row), 0};
  }

  // The cell, open or not, that is exactly at `position`.
  std::optional<NodeId> CellAt(const Position& position) const {
    if (!(position.x >= 0 && position.x < width && position.y >= 0 && position.y < height))
      return std::nullopt;
    const NodeId id = static_cast<NodeId>(position.y) * width + static_cast<NodeId>(position.x);
    return PositionOf(id) == position ? std::optional(id) : std::nullopt;
  }

  // Returns the cell, open or not, that `position` is in or above, or nullopt outside the grid. On
  // the border between two cells, the lower id wins.
  std::optional<NodeId> CellAround(const Position& position) const {
    const double x = position.x - 0.5;
    const double y = position.y - 0.5;
    if (!(x > -1 && x <= width - 1.0 && y > -1 && y <= height - 1.0)) return std::nullopt;
    // This is std::ceil(), which is a slow call unless the processor is known to have SSE 4.1.
    const auto round_up = [](double value) {
      const auto whole = static_cast<NodeId>(value);
      return whole + (static_cast<double>(whole) < value ? 1 : 0);
    };
    return round_up(y) * width + round_up(x);
  }

  // Makes the cell an open one of cost 1. Returns false, and changes nothing, if that needs a new
  // terrain and the grid has too many. Requires HasCell(id).
  bool Open(NodeId id);
  // Removes the terrains that no cell has, so that spare entries of a legend do not change a map's
  // hash.
  void DropUnusedTerrains();

  // Calls visit(from, to, cost) once for each pair of cells one step apart, with from < to. Half
  // of a step lies in each cell, so it costs its length times the mean of their terrain costs.
  template <class Visit>
  void ForEachStep(const Visit& visit) const {
    const auto step = [&](NodeId from, NodeId to, double length) {
      if (!IsOpen(to)) return;
      visit(from, to, length * (terrain_costs[cells[from] - 1] + terrain_costs[cells[to] - 1]) / 2);
    };
    const int open_sides_needed = 2 - static_cast<int>(corner_cutting);
    const auto diagonal = [&](NodeId from, int dx) {
      const int open_sides = int{IsOpen(from + dx)} + int{IsOpen(from + width)};
      if (diagonals && open_sides >= open_sides_needed) {
        step(from, from + width + dx, std::numbers::sqrt2);
      }
    };
    for (NodeId cell = 0; HasCell(cell); ++cell) {
      if (!IsOpen(cell)) continue;
      const NodeId x = cell % width;
      if (x + 1 < width) step(cell, cell + 1, 1);
      if (x > 0) diagonal(cell, -1);
      step(cell, cell + width, 1);
      if (x + 1 < width) diagonal(cell, 1);
    }
  }
};

}  // namespace signpost
