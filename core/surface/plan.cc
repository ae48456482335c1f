#include "core/surface/plan.h"

#include "core/base/array.h"

namespace signpost {
namespace {

// How far `point` is to the left of the outline's side that begins at corner `i`.
double DepthBehind(std::span<const PlanPoint> outline, size_t i, const Position& point) {
  const PlanPoint side = outline[(i + 1) % outline.size()] - outline[i];
  return Cross(Loose(side), point - Loose(outline[i])).z / Length(side);
}

}  // namespace

PlanPoint Rounded(const Position& loose) {
  // The sum is positive, so dropping its fraction rounds down. std::round() is a slow call.
  const auto round = [](double value) {
    constexpr double kReach = Lattice::kReach;
    constexpr double kShift = kReach + 0.5;
    return static_cast<int32_t>(std::clamp(value, -kReach, kReach) + kShift) - Lattice::kReach;
  };
  return {round(loose.x), round(loose.y)};
}

PlanBox PlanBox::Of(std::span<const PlanPoint> points) {
  PlanBox box{points[0], points[0]};
  for (const PlanPoint point : points) box = {Of(box.low, point).low, Of(box.high, point).high};
  return box;
}

Lattice::Lattice(const Box& box, UpAxis up, double coarseness) : up_(up) {
  const Position low = OnGround(box.low, up);
  const Position high = OnGround(box.high, up);
  // Far from the origin, doubles themselves are coarser than the map's size asks for.
  const double furthest = std::max({-low.x, -low.y, high.x, high.y});
  const double size = std::max({high.x - low.x, high.y - low.y, furthest * 0x1p-22, 1e-9});
  step_ = std::ldexp(coarseness, std::ilogb(size) - 28);
  per_step_ = 1 / step_;
  const Position middle = (low + high) * (0.5 * per_step_);
  origin_ = Position{std::round(middle.x), std::round(middle.y)} * step_;
}

double DoubleArea(std::span<const PlanPoint> points) {
  __extension__ __int128 area = 0;
  for (size_t i = 2; i < points.size(); ++i) area += SideOf(points[0], points[i - 1], points[i]);
  return static_cast<double>(area);
}

bool IsOutline(std::span<const PlanPoint> points) {
  int laps = 0;  // A star turns left at every corner too, but goes round twice.
  for (size_t i = 0; i < points.size(); ++i) {
    const PlanPoint corner = points[(i + 1) % points.size()];
    const PlanPoint in = corner - points[i];
    const PlanPoint out = points[(i + 2) % points.size()] - corner;
    if (Cross(in, out) < 0 || (Cross(in, out) == 0 && Dot(in, out) <= 0)) return false;
    laps += in < PlanPoint{} && out > PlanPoint{} ? 1 : 0;
  }
  return laps == 1;
}

// Andrew's monotone chain: the lower half from left to right, and then the upper half back.
std::vector<PlanPoint> ConvexHull(std::vector<PlanPoint> points) {
  SortUnique(points);
  if (points.size() < 3) return points;
  std::vector<PlanPoint> hull;
  for (int half = 0; half < 2; ++half, std::ranges::reverse(points)) {
    const size_t first = hull.size();
    for (const PlanPoint point : points) {
      while (hull.size() >= first + 2 && SideOf(hull[hull.size() - 2], hull.back(), point) <= 0)
        hull.pop_back();
      hull.push_back(point);
    }
    hull.pop_back();
  }
  return hull;
}

// Two convex shapes are apart exactly if the line of some side lies between them.
bool Enters(std::span<const PlanPoint> outline, PlanPoint a, PlanPoint b) {
  bool has_left = false;
  bool has_right = false;
  for (PlanPoint from = outline.back(); const PlanPoint to : outline) {
    if (SideOf(from, to, a) <= 0 && SideOf(from, to, b) <= 0) return false;
    has_left |= SideOf(a, b, to) > 0;
    has_right |= SideOf(a, b, to) < 0;
    from = to;
  }
  return a == b || (has_left && has_right);
}

std::optional<Stretch> StretchIn(std::span<const PlanPoint> outline, const Position& a,
                                 const Position& b, double margin) {
  Stretch stretch;
  for (size_t i = 0; i < outline.size(); ++i) {
    const double at_a = DepthBehind(outline, i, a) + margin;
    const double at_b = DepthBehind(outline, i, b) + margin;
    if (at_a < 0 && at_b < 0) return std::nullopt;
    if (at_a < 0) stretch.begin = std::max(stretch.begin, at_a / (at_a - at_b));
    if (at_b < 0) stretch.end = std::min(stretch.end, at_a / (at_a - at_b));
  }
  return stretch.begin <= stretch.end ? std::optional(stretch) : std::nullopt;
}

std::vector<Position> Clipped(std::vector<Position> corners, std::span<const PlanPoint> outline,
                              double depth) {
  std::vector<Position> kept;
  for (size_t i = 0; i < outline.size() && !corners.empty(); ++i) {
    kept.clear();
    for (Position from = corners.back(); const Position& to : corners) {
      const double at_from = DepthBehind(outline, i, from) - depth;
      const double at_to = DepthBehind(outline, i, to) - depth;
      if ((at_from < 0) != (at_to < 0))
        kept.push_back(Between(from, to, at_from / (at_from - at_to)));
      if (at_to >= 0) kept.push_back(to);
      from = to;
    }
    corners.swap(kept);
  }
  return corners;
}

Position MiddleOf(std::span<const Position> points) {
  Position sum;
  for (const Position& point : points) sum = sum + point;
  return sum * (1 / static_cast<double>(points.size()));
}

}  // namespace signpost
