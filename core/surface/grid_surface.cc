#include "core/surface/grid_surface.h"

#include <algorithm>

#include "core/map/validation.h"

namespace signpost {
namespace {

// Larger rectangles would have long lists of corners in sight.
constexpr int64_t kMaxSideInCells = 64;
constexpr size_t kBytesPerRectangle = 256;

// A strip across one axis, in which the square covers the same cells wherever it is.
struct Strip {
  double low;
  double high;
  int64_t first_cell;
  int64_t last_cell;
};

std::vector<Strip> StripsOf(int64_t cells, double half_side) {
  std::vector<double> cuts;
  for (int64_t border = 0; border <= cells; ++border) {
    for (const double side : {-half_side, half_side})
      cuts.push_back(static_cast<double>(border) - 0.5 + side);
  }
  SortUnique(cuts);
  std::vector<Strip> strips;
  for (size_t i = 1; i < cuts.size(); ++i) {
    const double middle = (cuts[i - 1] + cuts[i]) / 2;
    const Strip strip{cuts[i - 1], cuts[i], std::llround(middle - half_side),
                      std::llround(middle + half_side)};
    if (strip.first_cell >= 0 && strip.last_cell < cells) strips.push_back(strip);
  }
  return strips;
}

// Covers the free patches between two sets of strips with rectangles. The largest squares come
// first, and each is grown as far as it goes, which gives few polygons and few slivers.
class RectangleCover {
 public:
  RectangleCover(const Grid& grid, double half_side)
      : columns_(StripsOf(grid.width, half_side)),
        rows_(StripsOf(grid.height, half_side)),
        width_(std::ssize(columns_)),
        height_(std::ssize(rows_)),
        max_side_(half_side == 0 ? kMaxSideInCells : 2 * kMaxSideInCells) {
    // How many open cells end at each of the last row, going up; and then at each, going left.
    std::vector<int64_t> open_above(grid.width);
    std::vector<int64_t> open_before(grid.width);
    int64_t next_row = 0;
    free_.reserve(width_ * height_);
    for (const Strip& row : rows_) {
      for (; next_row <= row.last_cell; ++next_row) {
        for (int64_t x = 0; x < grid.width; ++x)
          open_above[x] = grid.IsOpenAt(x, next_row) ? open_above[x] + 1 : 0;
      }
      for (int64_t x = 0, run = 0; x < grid.width; ++x) {
        run = open_above[x] > row.last_cell - row.first_cell ? run + 1 : 0;
        open_before[x] = run;
      }
      for (const Strip& column : columns_)
        free_.push_back(open_before[column.last_cell] > column.last_cell - column.first_cell);
    }
  }

  absl::StatusOr<std::vector<SurfacePolygon>> Run(ReaderMemory& memory) && {
    for (int64_t side = max_side_; side > 0; side /= 2)
      SP_RETURN_IF_ERROR(TakeSquares(side, memory));
    return std::move(rectangles_);
  }

 private:
  struct Patches {
    int64_t left;
    int64_t top;
    int64_t right;
    int64_t bottom;
  };

  bool IsFree(int64_t x, int64_t y) const {
    return x >= 0 && x < width_ && y >= 0 && y < height_ && free_[y * width_ + x];
  }
  bool AreFree(const Patches& patches) const {
    for (int64_t y = patches.top; y <= patches.bottom; ++y) {
      for (int64_t x = patches.left; x <= patches.right; ++x) {
        if (!IsFree(x, y)) return false;
      }
    }
    return true;
  }

  // What is taken meanwhile is no smaller than a square, and so covers a corner of any it overlaps.
  absl::Status TakeSquares(int64_t side, ReaderMemory& memory) {
    std::vector<int64_t> free_above(width_);
    for (int64_t y = 0; y < height_; ++y) {
      const size_t before = rectangles_.size();
      for (int64_t x = 0, run = 0; x < width_; ++x) {
        free_above[x] = IsFree(x, y) ? free_above[x] + 1 : 0;
        run = free_above[x] >= side ? run + 1 : 0;
        const Patches square{x - side + 1, y - side + 1, x, y};
        if (run >= side && IsFree(square.left, square.top) && IsFree(x, square.top) &&
            IsFree(square.left, y))
          Take(square);
      }
      if (rectangles_.size() > kMaxPolygons) return TooMany(kMaxPolygons, "polygon");
      SP_RETURN_IF_ERROR(memory.Add((rectangles_.size() - before) * kBytesPerRectangle));
    }
    return absl::OkStatus();
  }

  void Take(Patches box) {
    for (int64_t area = 0; area < (box.right - box.left + 1) * (box.bottom - box.top + 1);) {
      area = (box.right - box.left + 1) * (box.bottom - box.top + 1);
      if (box.right - box.left < max_side_ - 1) {
        if (AreFree({box.right + 1, box.top, box.right + 1, box.bottom})) ++box.right;
        if (AreFree({box.left - 1, box.top, box.left - 1, box.bottom})) --box.left;
      }
      if (box.bottom - box.top < max_side_ - 1) {
        if (AreFree({box.left, box.bottom + 1, box.right, box.bottom + 1})) ++box.bottom;
        if (AreFree({box.left, box.top - 1, box.right, box.top - 1})) --box.top;
      }
    }
    for (int64_t y = box.top; y <= box.bottom; ++y)
      std::fill_n(free_.begin() + y * width_ + box.left, box.right - box.left + 1, false);
    const Position low{columns_[box.left].low, rows_[box.top].low};
    const Position high{columns_[box.right].high, rows_[box.bottom].high};
    rectangles_.push_back({{low, {high.x, low.y}, high, {low.x, high.y}}});
  }

  const std::vector<Strip> columns_;
  const std::vector<Strip> rows_;
  const int64_t width_;
  const int64_t height_;
  const int64_t max_side_;
  std::vector<bool> free_;  // Row by row: the patches that are not covered yet.
  std::vector<SurfacePolygon> rectangles_;
};

}  // namespace

double HairsBreadth(const Grid& grid) {
  return std::ldexp(1, std::max(std::ilogb(std::max(grid.width, grid.height)) - 23, -18));
}

absl::StatusOr<std::vector<SurfacePolygon>> GridRectangles(const Grid& grid, double half_side,
                                                           ReaderMemory& memory) {
  const double hair = HairsBreadth(grid);
  half_side = std::round(half_side / hair) * hair;
  if (half_side > 0 && 2 * half_side == std::floor(2 * half_side)) half_side -= hair;
  return RectangleCover(grid, half_side).Run(memory);
}

}  // namespace signpost
