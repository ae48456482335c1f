#include "core/formats/tiled/lattice.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "core/base/text.h"

namespace signpost {
namespace {

int64_t RoundDown(double value) {
  constexpr double kFar = 1e12;  // Outside every map.
  return static_cast<int64_t>(std::floor(std::clamp(value, -kFar, kFar)));
}

}  // namespace

TiledLattice::TiledLattice(const TiledElement& map)
    : tile_width_(map.Number("tilewidth", 1)),
      tile_height_(map.Number("tileheight", 1)),
      staggers_x_(map.Text("staggeraxis") == "x"),
      staggers_even_(map.Text("staggerindex") == "even") {
  constexpr std::array<std::string_view, 4> kNames = {"orthogonal", "isometric", "staggered",
                                                      "hexagonal"};
  const auto name = std::ranges::find(kNames, map.Text("orientation"));
  if (name == kNames.end()) {
    map.Fail(Invalid("orientation is {}; it must be orthogonal, isometric, staggered or hexagonal",
                     Quote(map.Text("orientation"))));
    return;
  }
  orientation_ = static_cast<Orientation>(name - kNames.begin());
  const double side = orientation_ == Orientation::kHexagonal ? map.Number("hexsidelength") : 0;
  if (tile_width_ < 1 || tile_height_ < 1 || side < 0)
    map.Fail(Invalid("tilewidth and tileheight must be at least 1, and hexsidelength at least 0"));
  if (is_square()) return;
  // Tiled draws these maps on whole pixels, so it rounds each slanted part of a tile down.
  double& along = staggers_x_ ? tile_height_ : tile_width_;
  double& across = staggers_x_ ? tile_width_ : tile_height_;
  const double slant = std::trunc((across - side) / 2);
  along = std::max(1.0, 2 * std::trunc(along / 2));
  across = std::max(1.0, 2 * slant + side);
  line_pitch_ = std::max(1.0, slant + side);
}

ScreenPoint TiledLattice::ToScreen(double x, double y) const {
  if (orientation_ != Orientation::kIsometric) return {x, y};
  return {(x - y) * tile_width_ / (2 * tile_height_), (x + y) / 2};
}

ScreenPoint TiledLattice::MiddleOf(TiledCell cell) const {
  const double x = static_cast<double>(cell.x) + 0.5;
  const double y = static_cast<double>(cell.y) + 0.5;
  if (orientation_ == Orientation::kOrthogonal) return {x * tile_width_, y * tile_height_};
  if (orientation_ == Orientation::kIsometric) return ToScreen(x * tile_height_, y * tile_height_);
  const double along = Along(Swapped(cell)) + 0.5;
  const double across = static_cast<double>(Swapped(cell).y) * line_pitch_;
  if (staggers_x_) return {across + tile_width_ / 2, along * tile_height_};
  return {along * tile_width_, across + tile_height_ / 2};
}

TiledCell TiledLattice::CellAround(ScreenPoint point) const {
  const double x = point.x / tile_width_;
  const double y = point.y / tile_height_;
  if (orientation_ == Orientation::kOrthogonal) return {RoundDown(x), RoundDown(y)};
  if (orientation_ == Orientation::kIsometric) return {RoundDown(y + x), RoundDown(y - x)};
  const auto distance = [&](TiledCell cell) {
    const ScreenPoint gap = MiddleOf(cell) - point;
    if (orientation_ == Orientation::kHexagonal) return std::hypot(gap.x, gap.y);
    return std::abs(gap.x) / tile_width_ + std::abs(gap.y) / tile_height_;  // Within a diamond.
  };
  const auto in_line = [&](int64_t line) {
    return Swapped({RoundDown((staggers_x_ ? y : x) - (IsShifted(line) ? 0.5 : 0)), line});
  };
  // Each line reaches into the next.
  const int64_t line = RoundDown((staggers_x_ ? point.x : point.y) / line_pitch_);
  return std::ranges::min({in_line(line), in_line(line - 1)}, {}, distance);
}

std::vector<TiledCell> TiledLattice::SidesOf(TiledCell cell) const {
  if (is_square())
    return {{cell.x - 1, cell.y}, {cell.x + 1, cell.y}, {cell.x, cell.y - 1}, {cell.x, cell.y + 1}};
  const auto [along, line] = Swapped(cell);
  const int64_t first = IsShifted(line) ? along : along - 1;
  std::vector<TiledCell> sides = {
      {first, line - 1}, {first + 1, line - 1}, {first, line + 1}, {first + 1, line + 1}};
  if (orientation_ == Orientation::kHexagonal)
    sides.insert(sides.end(), {{along - 1, line}, {along + 1, line}});
  for (TiledCell& side : sides) side = Swapped(side);
  return sides;
}

std::vector<TiledCell> TiledLattice::CornersOf(TiledCell cell) const {
  if (orientation_ != Orientation::kStaggered) return {};
  const auto [along, line] = Swapped(cell);
  return {Swapped({along - 1, line}), Swapped({along + 1, line}), Swapped({along, line - 2}),
          Swapped({along, line + 2})};
}

Position TiledLattice::PositionOf(TiledCell cell) const {
  const bool is_hexagon = orientation_ == Orientation::kHexagonal;
  const double along = Along(Swapped(cell)) * (is_hexagon ? 1 : std::numbers::sqrt2);
  const double across = static_cast<double>(Swapped(cell).y) *
                        (is_hexagon ? std::numbers::sqrt3 : std::numbers::sqrt2) / 2;
  // Subtracting from 0 never gives a negative zero.
  return staggers_x_ ? Position{across, 0 - along} : Position{along, 0 - across};
}

}  // namespace signpost
