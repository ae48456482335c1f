// Makes the grid of a map whose file gives numbers or pixels, and not characters.
#pragma once

#include <cmath>
#include <set>
#include <span>
#include <string>

#include "core/formats/readers/readers.h"

namespace signpost {

// The cost of crossing a wall.
inline constexpr double kWallCost = INFINITY;

// Makes `grid`, which has its cells and terrains, the grid of the map, under the user's rules for
// neighbours, corners and coarsening.
absl::Status SetGrid(Grid grid, ReaderInput& in);
// The same, from the cost of each cell, row by row. Fails if there are more than 255 costs.
absl::Status SetGridOfCosts(size_t width, std::span<const double> costs, ReaderInput& in);

// Gathers the different values that a file has, to show a few in a question.
class ValuesSeen {
 public:
  void Add(double value) {
    values_.insert(value);
    if (values_.size() > kMaxShown + 1) values_.erase(std::prev(values_.end()));
  }
  bool has_several() const { return values_.size() > 1; }
  // Such as "0, 1, 5". It has the lowest values, and says if there are more.
  std::string Describe() const;

 private:
  static constexpr size_t kMaxShown = 12;

  std::set<double> values_;
};

}  // namespace signpost
