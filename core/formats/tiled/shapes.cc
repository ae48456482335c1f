#include "core/formats/tiled/shapes.h"

#include <cmath>
#include <numbers>

#include "core/base/text.h"

namespace signpost {
namespace {

constexpr int kEllipseSides = 32;
constexpr size_t kMaxOutlinePoints = 10'000;

// TMX writes "0,0 8,4", and JSON a list of objects.
std::vector<ScreenPoint> ListedPoints(const TiledElement& object, std::string_view shape) {
  std::vector<ScreenPoint> points;
  const std::optional<TiledElement> list = object.Child(shape);
  if (list->value().kind == JsonKind::kArray) {
    for (const TiledElement& point : object.Items(shape))
      points.push_back({point.Number("x"), point.Number("y")});
  }
  const std::vector<std::string_view> words = SplitWords(list->Text("points"), " ,\t\n");
  for (size_t i = 0; i + 1 < words.size(); i += 2)
    points.push_back(
        {ParseNumber(words[i]).value_or(NAN), ParseNumber(words[i + 1]).value_or(NAN)});
  const auto is_sound = [](ScreenPoint point) { return std::hypot(point.x, point.y) < 0x1p32; };
  if (!points.empty() && points.size() <= kMaxOutlinePoints && words.size() % 2 == 0 &&
      std::ranges::all_of(points, is_sound))
    return points;
  object.Fail(Invalid("a {} needs from 1 to {}, each of two numbers", shape,
                      Count(kMaxOutlinePoints, "point")));
  return {{}};
}

// In the object's own coordinates.
std::vector<ScreenPoint> PointsOfShape(const TiledElement& object) {
  for (const std::string_view shape : {"polygon", "polyline"}) {
    if (object.Has(shape)) return ListedPoints(object, shape);
  }
  const double width = object.Number("width");
  const double height = object.Number("height");
  if (object.Flag("point") || (width == 0 && height == 0)) return {{}};
  if (!object.Flag("ellipse")) return {{0, 0}, {width, 0}, {width, height}, {0, height}};
  std::vector<ScreenPoint> points;
  for (int i = 0; i < kEllipseSides; ++i) {
    const double angle = 2 * std::numbers::pi * i / kEllipseSides;
    points.push_back({width * (1 + std::cos(angle)) / 2, height * (1 + std::sin(angle)) / 2});
  }
  return points;
}

// The picture of a tile stands upright on the screen, even on an isometric map. There, it takes up
// the diamond of ground at its foot.
std::vector<ScreenPoint> PointsOfTile(const TiledElement& object, const TileKind& tile,
                                      const TiledLattice& lattice) {
  const bool is_isometric = lattice.orientation() == TiledLattice::Orientation::kIsometric;
  std::string_view anchor =
      tile.tileset != nullptr ? tile.tileset->object_alignment : std::string_view();
  if (anchor.empty() || anchor == "unspecified") anchor = is_isometric ? "bottom" : "bottomleft";
  const double width = object.Number("width", lattice.tile_width());
  const double height = object.Number("height", lattice.tile_height());
  double left = -width / 2;
  if (anchor.ends_with("left")) left = 0;
  if (anchor.ends_with("right")) left = -width;
  double bottom = height / 2;
  if (anchor.starts_with("top")) bottom = height;
  if (anchor.starts_with("bottom")) bottom = 0;
  const double right = left + width;
  if (!is_isometric)
    return {{left, bottom - height}, {right, bottom - height}, {right, bottom}, {left, bottom}};
  const double middle = left + width / 2;
  const double depth = width * lattice.tile_height() / lattice.tile_width();
  return {{middle, bottom},
          {left, bottom - depth / 2},
          {middle, bottom - depth},
          {right, bottom - depth / 2}};
}

double CrossProduct(ScreenPoint a, ScreenPoint b) { return a.x * b.y - a.y * b.x; }

// By the even-odd rule.
bool OutlineHolds(const ObjectOutline& outline, ScreenPoint point) {
  if (!outline.is_closed) return false;
  bool inside = false;
  ScreenPoint a = outline.points.back();
  for (const ScreenPoint b : outline.points) {
    if ((a.y > point.y) != (b.y > point.y) &&
        point.x < a.x + (point.y - a.y) * (b.x - a.x) / (b.y - a.y))
      inside = !inside;
    a = b;
  }
  return inside;
}

// The share of the way from `from` to `to` at which the outline is first met, if it is.
std::optional<double> FirstCrossing(const ObjectOutline& outline, ScreenPoint from,
                                    ScreenPoint to) {
  std::optional<double> first;
  const std::vector<ScreenPoint>& points = outline.points;
  for (size_t i = outline.is_closed ? 0 : 1; i < points.size(); ++i) {
    const ScreenPoint start = i == 0 ? points.back() : points[i - 1];
    const double turn = CrossProduct(to - from, points[i] - start);
    if (turn == 0) continue;
    const double share = CrossProduct(start - from, points[i] - start) / turn;
    const double of_side = CrossProduct(start - from, to - from) / turn;
    if (share >= 0 && share <= 1 && of_side >= 0 && of_side <= 1)
      first = std::min(share, first.value_or(1));
  }
  return first;
}

// Of two cells whose middles the outline does not hold. If both are as near, the later one is.
bool IsNearerToOutline(const ObjectOutline& outline, const TiledLattice& lattice, TiledCell cell,
                       TiledCell other) {
  const ScreenPoint here = lattice.MiddleOf(cell);
  const ScreenPoint there = lattice.MiddleOf(other);
  const std::optional<double> from_here = FirstCrossing(outline, here, there);
  if (!from_here || OutlineHolds(outline, there)) return false;
  const double from_there = FirstCrossing(outline, there, here).value_or(1);
  if (*from_here != from_there) return *from_here < from_there;
  return std::pair(cell.y, cell.x) > std::pair(other.y, other.x);
}

}  // namespace

ObjectOutline OutlineOf(const TiledElement& object, const std::optional<TileKind>& tile,
                        ScreenPoint offset, const TiledLattice& lattice) {
  ObjectOutline outline{tile ? PointsOfTile(object, *tile, lattice) : PointsOfShape(object),
                        !object.Has("polyline")};
  const ScreenPoint origin = lattice.ToScreen(object.Number("x"), object.Number("y")) + offset;
  const double angle = object.Number("rotation") * std::numbers::pi / 180;  // Clockwise.
  for (ScreenPoint& point : outline.points) {
    if (!tile) point = lattice.ToScreen(point.x, point.y);
    point = origin + ScreenPoint{point.x * std::cos(angle) - point.y * std::sin(angle),
                                 point.x * std::sin(angle) + point.y * std::cos(angle)};
  }
  return outline;
}

absl::Status SpendShapeTests(int64_t tests, int64_t& tests_left) {
  tests_left -= tests;
  if (tests_left >= 0) return absl::OkStatus();
  return OverLimit("the shapes cover more than the limit in docs/tiled.md; draw them as tiles");
}

absl::Status ForEachCellUnder(const ObjectOutline& outline, const TiledLattice& lattice,
                              const CellBox& within, int64_t& tests_left,
                              const std::function<void(TiledCell)>& visit) {
  CellBox box;
  for (const ScreenPoint point : outline.points) box.Include(lattice.CellAround(point));
  box = {{std::max(box.first.x - 1, within.first.x), std::max(box.first.y - 1, within.first.y)},
         {std::min(box.last.x + 1, within.last.x), std::min(box.last.y + 1, within.last.y)}};
  const int64_t cells = box.width() * box.height();
  SP_RETURN_IF_ERROR(SpendShapeTests(cells * std::ssize(outline.points), tests_left));
  for (int64_t i = 0; i < cells; ++i) {
    const TiledCell cell = box.CellAt(i);
    const auto is_nearer = [&](TiledCell side) {
      return within.Holds(side) && IsNearerToOutline(outline, lattice, cell, side);
    };
    if (OutlineHolds(outline, lattice.MiddleOf(cell)) ||
        std::ranges::any_of(lattice.SidesOf(cell), is_nearer))
      visit(cell);
  }
  return absl::OkStatus();
}

}  // namespace signpost
