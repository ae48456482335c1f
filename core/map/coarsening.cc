#include <absl/container/flat_hash_set.h>

#include <algorithm>

#include "core/map/grid_drawing.h"

namespace signpost {
namespace {

// A detour that strays by no more than this many coarse cells counts as the same passage.
constexpr int64_t kPassageMargin = 2;

template <class Visit>
void ForEachOpenNeighbor(const Grid& grid, NodeId cell, const Visit& visit) {
  for (const auto& [dx, dy] : {std::pair(1, 0), {0, 1}, {-1, 0}, {0, -1}}) {
    if (const std::optional<NodeId> beside = grid.OpenCellBeside(cell, dx, dy)) visit(*beside);
  }
}

// Whether there is a way from a to b that keeps within `margin` of the box around them.
bool JoinedNearby(const Grid& grid, NodeId a, NodeId b, int64_t margin) {
  const auto within = [&](int64_t value, int64_t one, int64_t other) {
    return value >= std::min(one, other) - margin && value <= std::max(one, other) + margin;
  };
  const int64_t width = grid.width;
  absl::flat_hash_set<NodeId> seen = {a};
  std::vector<NodeId> queue = {a};
  for (size_t done = 0; done < queue.size() && !seen.contains(b); ++done) {
    ForEachOpenNeighbor(grid, queue[done], [&](NodeId next) {
      if (within(next % width, a % width, b % width) &&
          within(next / width, a / width, b / width) && seen.insert(next).second)
        queue.push_back(next);
    });
  }
  return seen.contains(b);
}

// Does the work of Coarsen(). A *tile* is a square of the fine grid, and a *cell* one of the coarse
// grid.
class Coarsener {
 public:
  Coarsener(const Grid& fine, uint32_t size) : fine_(fine), size_(size) {}

  Grid Run(std::span<const float> values, double threshold) && {
    coarse_ = {(fine_.width + size_ - 1) / size_, (fine_.height + size_ - 1) / size_,
               fine_.diagonals, fine_.corner_cutting, fine_.terrain_costs};
    coarse_.frame = fine_.frame;
    if (coarse_.terrain_costs.empty()) coarse_.terrain_costs = {1};
    if (coarse_.frame) {  // Its costs stay in its own units.
      coarse_.frame->resolution *= size_;
      for (double& cost : coarse_.terrain_costs) cost *= size_;
    }
    for (NodeId cell = 0; cell < int64_t{coarse_.width} * coarse_.height; ++cell)
      AddCell(cell, values, threshold);
    FindOpened();
    FindClosed();
    coarse_.DropUnusedTerrains();
    return std::move(coarse_);
  }

 private:
  NodeId CellOf(NodeId tile) const {
    return tile / fine_.width / size_ * coarse_.width + tile % fine_.width / size_;
  }

  void AddCell(NodeId cell, std::span<const float> values, double threshold) {
    const int64_t left = cell % coarse_.width * size_;
    const int64_t top = cell / coarse_.width * size_;
    std::vector<uint32_t> terrains(coarse_.terrain_costs.size());
    double sum = 0;
    int tiles = 0;
    std::pair<int64_t, NodeId> middle(INT64_MAX, -1);
    for (int64_t y = top; y < std::min<int64_t>(top + size_, fine_.height); ++y) {
      for (int64_t x = left; x < std::min<int64_t>(left + size_, fine_.width); ++x, ++tiles) {
        const NodeId tile = y * fine_.width + x;
        sum += values.empty() ? static_cast<float>(fine_.IsOpen(tile)) : values[tile];
        if (!fine_.IsOpen(tile)) continue;
        ++terrains[fine_.cells[tile] - 1];
        middle = std::min(
            middle,
            {std::abs(2 * (x - left) + 1 - size_) + std::abs(2 * (y - top) + 1 - size_), tile});
      }
    }
    const bool open = sum / tiles >= threshold - 1e-6;
    coarse_.cells.push_back(open ? 1 + (std::ranges::max_element(terrains) - terrains.begin())
                                 : Grid::kWall);
    middles_.push_back(middle.second);
    plain_.push_back(std::ranges::max(terrains) == size_ * size_);
  }

  // Records a passage that was opened or closed, unless one of the same kind was found beside it.
  void Add(NodeId cell, bool opened) {
    bool known = false;
    for (int64_t dy = -kPassageMargin; dy <= kPassageMargin; ++dy) {
      for (int64_t dx = -kPassageMargin; dx <= kPassageMargin; ++dx)
        known |= found_.contains(std::pair(cell + dy * coarse_.width + dx, opened));
    }
    found_.emplace(cell, opened);
    if (!known) coarse_.changed_passages.push_back({coarse_.PositionOf(cell), opened});
  }

  // Records neighbouring open cells whose tiles had no way between them nearby.
  void FindOpened() {
    for (NodeId cell = 0; coarse_.HasCell(cell); ++cell) {
      ForEachOpenNeighbor(coarse_, cell, [&](NodeId next) {
        if (!coarse_.IsOpen(cell) || next < cell || (plain_[cell] && plain_[next])) return;
        if (middles_[cell] < 0 || middles_[next] < 0 ||
            !JoinedNearby(fine_, middles_[cell], middles_[next], kPassageMargin * size_))
          Add(cell, true);
      });
    }
  }

  // Each open cell claims the tiles that are nearest to it among those that were lost. Where two
  // claims meet there was a passage, unless the two cells are still joined nearby.
  void FindClosed() {
    std::vector<int32_t> owners(fine_.cells.size(), -1);
    std::vector<uint32_t> queue;
    for (NodeId tile = 0; fine_.HasCell(tile); ++tile) {
      if (!fine_.IsOpen(tile) || !coarse_.IsOpen(CellOf(tile))) continue;
      owners[tile] = static_cast<int32_t>(CellOf(tile));
      queue.push_back(tile);
    }
    absl::flat_hash_set<std::pair<int32_t, int32_t>> tried;
    for (size_t done = 0; done < queue.size(); ++done) {
      const int32_t owner = owners[queue[done]];
      ForEachOpenNeighbor(fine_, queue[done], [&](NodeId tile) {
        if (coarse_.IsOpen(CellOf(tile))) return;
        if (owners[tile] < 0) {
          owners[tile] = owner;
          queue.push_back(tile);
        } else if (tried.emplace(std::min(owner, owners[tile]), std::max(owner, owners[tile]))
                       .second &&
                   !JoinedNearby(coarse_, owner, owners[tile], kPassageMargin)) {
          Add(CellOf(tile), false);
        }
      });
    }
  }

  const Grid& fine_;
  const uint32_t size_;
  Grid coarse_;
  std::vector<NodeId> middles_;  // Each cell's open tile nearest to its middle, or -1.
  std::vector<bool> plain_;      // Whether all of its tiles are open.
  absl::flat_hash_set<std::pair<NodeId, bool>> found_;
};

}  // namespace

Grid Coarsen(Grid fine, std::span<const float> values, const GridRules& rules) {
  constexpr double kUsualThreshold = 0.5;
  fine.DropUnusedTerrains();
  if (rules.coarsen <= 1) return fine;
  return Coarsener(fine, rules.coarsen).Run(values, rules.threshold.value_or(kUsualThreshold));
}

}  // namespace signpost
