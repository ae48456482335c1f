// Which cells of a grid a straight line may cross, in a form that is quick to ask.
#pragma once

#include <span>

#include "core/base/shared_array.h"
#include "core/graph/graph.h"

namespace signpost {

class Costs;

// A cell is *plain* if the agent may enter it from every side, at the cost that its terrain says. A
// straight line knows nothing of closed steps, move_mod or factors, so it keeps to plain cells.
//
// There is a bit for each cell, once by rows and once by columns. A line is traced across whichever
// it crosses fewer of, and the cells that it covers in each are tested together.
//
// Immutable and thread-safe. Requires costs on a graph that has a grid().
class PlainCells {
 public:
  // Takes a pass over the cells. `as_uploaded` says that every arc costs what its edge does.
  PlainCells(const Costs& costs, bool as_uploaded);
  // Returns the cells under `costs`, given that these are the ones under `before`, and that only
  // `suspects` may differ. Those must have no repeats. The result shares the memory of all that is
  // unchanged.
  PlainCells After(const Costs& before, const Costs& costs,
                   std::span<const NodeIndex> suspects) const;

  // Whether every cell whose middle is within `reach` of the line, on both axes, is plain. `reach`
  // must be under 1, and both ends must be in cells of the grid.
  bool AreAlong(const Position& a, const Position& b, double reach) const;
  // Whether the cell is plain. It may be just outside the grid.
  bool Has(int64_t x, int64_t y) const { return by_row_.HasRun(y, x, x); }
  // Whether every cell is plain, but for the walls and those that are barred.
  bool has_all_open_cells() const { return open_but_left_out_ == 0; }

  size_t bytes() const { return by_row_.words.bytes() + by_column_.words.bytes(); }
  size_t replaced_bytes() const {
    return by_row_.words.replaced_bytes() + by_column_.words.replaced_bytes();
  }

 private:
  // The rows, or the columns, one after another. A border of cells that are not plain lies all
  // round them.
  struct Lines {
    size_t BitOf(int64_t line, int64_t place) const { return (line + 1) * stride + place + 1; }
    bool HasRun(int64_t line, int64_t first, int64_t last) const {
      const size_t begin = BitOf(line, first);
      const size_t end = BitOf(line, last);
      uint64_t wanted = ~uint64_t{0} << begin % 64;
      for (size_t word = begin / 64; word < end / 64; ++word, wanted = ~uint64_t{0}) {
        if ((wanted & ~words[word]) != 0) return false;
      }
      return (wanted & ~words[end / 64]) << (63 - end % 64) == 0;
    }
    // `bits` are indexes from BitOf(), with their new values.
    void Set(std::vector<std::pair<size_t, bool>> bits);

    int64_t stride;
    SharedArray<size_t, uint64_t> words{};
  };

  Lines by_row_;
  Lines by_column_;
  size_t open_but_left_out_ = 0;
};

// Calls accept(y, first_x, last_x) with the cells of each row whose middles are within `reach` of
// the line, on both axes. It begins at `b`, and stops with false as soon as `accept` gives false.
// No coordinate may be under -1.
template <class Accept>
bool AllRowsAlong(const Position& a, const Position& b, double reach, const Accept& accept) {
  // Truncating is much quicker than std::floor(), and does the same above zero.
  const auto floor = [](double value) { return static_cast<int64_t>(value + 4) - 4; };
  // Lines point every way, so nothing here branches on the direction.
  const double top = std::min(a.y, b.y);
  const double bottom = std::max(a.y, b.y);
  const int64_t first_row = floor(top - reach) + 1;
  const int64_t rows = floor(bottom + reach) - first_row + 1;
  const int64_t is_downward = a.y < b.y ? 1 : 0;
  const int64_t step = 1 - 2 * is_downward;
  const bool is_level = a.y == b.y;
  const double slope = is_level ? 0 : (b.x - a.x) / (b.y - a.y);
  const double other_x = is_level ? b.x : a.x;  // A level line has all of its length in each row.
  for (int64_t row = first_row + is_downward * (rows - 1), rows_left = rows; rows_left > 0;
       row += step, --rows_left) {
    const auto y = static_cast<double>(row);
    const double enters = a.x + (std::max(y - reach, top) - a.y) * slope;
    const double leaves = other_x + (std::min(y + reach, bottom) - a.y) * slope;
    if (!accept(row, floor(std::min(enters, leaves) - reach) + 1,
                floor(std::max(enters, leaves) + reach)))
      return false;
  }
  return true;
}

}  // namespace signpost
