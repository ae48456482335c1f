// Grids as people draw them: rows of characters, and a legend.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/status.h"
#include "core/map/grid.h"

namespace signpost {

class ReaderMemory;

// How to read a drawing of a grid. What is unset has a default: eight neighbours, no corner
// cutting, `.`, `G` and `S` open at cost 1, and `#`, `@`, `O`, `T` and `W` walls.
struct GridRules {
  // From a character to its terrain's cost, or to nullopt for a wall.
  using Legend = std::map<std::string, std::optional<double>>;

  std::optional<int> neighbors;
  std::optional<CornerCutting> corner_cutting;
  Legend legend;

  // `coarsen`, `threshold` and `tile_values` are for Coarsen(). `coarsen` is the side of a new
  // cell, in tiles, and 0 or 1 leaves the grid as it is.
  static constexpr int64_t kMaxCoarsening = 64;
  int64_t coarsen = 0;
  std::optional<double> threshold{};
  std::map<std::string, double> tile_values{};  // By character.

  // Each Parse method sets one rule from text as people write it, and fails if it cannot read that.
  // Examples are "4", "one-side" and "~=3 X=wall space=1", in this order.
  absl::Status ParseNeighbors(std::string_view text);
  absl::Status ParseCornerCutting(std::string_view text);
  absl::Status ParseLegend(std::string_view text);
  // Replaces the legend. Each character of `walls` is a wall. Fails if a character is both a wall
  // and a terrain, or if a key or a cost is not valid.
  absl::Status SetLegend(const std::map<std::string, double>& terrain_costs,
                         std::string_view walls);

  // Copies each rule that `other` sets, and keeps the rest.
  void Override(const GridRules& other);
  // About the most memory that it takes to draw this many tiles, and to coarsen them.
  size_t BytesToDraw(size_t tiles) const {
    return tiles * (2 + (coarsen > 1 ? 16 : 0) + (tile_values.empty() ? 0 : 8));
  }
  bool empty() const {
    return !neighbors && !corner_cutting && legend.empty() && coarsen == 0 && !threshold &&
           tile_values.empty();
  }
};

// Makes a Grid from rows of characters, top row first. Not thread-safe.
class GridDrawing {
 public:
  // Begins an empty drawing. Fails if the rules are not valid.
  static absl::StatusOr<GridDrawing> Start(const GridRules& rules);

  // Adds a row below the others. Fails if a character is not in the legend, or if the row is not as
  // wide as the others. The caller adds the line to the error.
  absl::Status AddRow(std::string_view row);
  bool Knows(std::string_view character) const { return symbols_.contains(character); }
  uint32_t width() const { return grid_.width; }
  uint32_t height() const { return grid_.height; }

  // Returns the grid, coarsened if the rules say so. Fails if it has no cells.
  absl::StatusOr<Grid> Finish(std::optional<Grid::Frame> frame = {}) &&;

 private:
  static constexpr int kUnknown = -1;

  GridDrawing() = default;

  Grid grid_;
  GridRules rules_;
  std::vector<float> values_;  // Each tile's value, if the rules have tile values.
  std::map<std::string, uint8_t, std::less<>> symbols_;  // To values of Grid::cells.
  std::array<int, 256> ascii_symbols_{};
};

// Makes one cell of each square of rules.coarsen tiles a side. The cell is open if the mean of
// their `values` is at least the threshold, and has their commonest terrain. With no values, an
// open tile has 1 and a wall 0. The result lists the passages that this has closed or opened.
// Whatever the rules, it has no unused terrains.
Grid Coarsen(Grid fine, std::span<const float> values, const GridRules& rules);

// Makes a grid from all of its rows at once, and counts what that takes in `memory`. Errors name
// the row, as "rows[3]".
absl::StatusOr<Grid> DrawGrid(const std::vector<std::string>& rows, const GridRules& rules,
                              ReaderMemory& memory, std::optional<Grid::Frame> frame = {});

}  // namespace signpost
