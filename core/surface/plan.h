// Geometry as seen from above, on a lattice of whole numbers. There, whether a point is left of a
// line, right of it or on it has one exact answer, so that collinear corners and routes along walls
// need no tolerances.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/map/geometry.h"

namespace signpost {

// A point of a Lattice, or the difference of two.
struct PlanPoint {
  auto operator<=>(const PlanPoint&) const = default;
  template <class Hash>
  friend Hash AbslHashValue(Hash hash, PlanPoint point) {
    return Hash::combine(std::move(hash), point.x, point.y);
  }

  int32_t x = 0;
  int32_t y = 0;
};

inline PlanPoint operator-(PlanPoint a, PlanPoint b) { return {a.x - b.x, a.y - b.y}; }
inline PlanPoint operator-(PlanPoint a) { return {-a.x, -a.y}; }
// Positive if `b` points to the left of `a`.
inline int64_t Cross(PlanPoint a, PlanPoint b) { return int64_t{a.x} * b.y - int64_t{a.y} * b.x; }
inline int64_t Dot(PlanPoint a, PlanPoint b) { return int64_t{a.x} * b.x + int64_t{a.y} * b.y; }
// Positive if `point` is to the left of the line from a to b.
inline int64_t SideOf(PlanPoint a, PlanPoint b, PlanPoint point) { return Cross(b - a, point - a); }
inline double Length(PlanPoint offset) {
  return std::sqrt(static_cast<double>(Dot(offset, offset)));
}
inline double Ratio(int64_t a, int64_t b) {
  return static_cast<double>(a) / static_cast<double>(b);
}

// For what need not be exact: the point as a Position, still in steps of the lattice.
inline Position Loose(PlanPoint point) {
  return {static_cast<double>(point.x), static_cast<double>(point.y)};
}
// The nearest point within the lattice's reach.
PlanPoint Rounded(const Position& loose);

// A box with its sides along the axes. Its border belongs to it.
struct PlanBox {
  // Requires at least one point.
  static PlanBox Of(std::span<const PlanPoint> points);
  static PlanBox Of(PlanPoint a, PlanPoint b) {
    return {{std::min(a.x, b.x), std::min(a.y, b.y)}, {std::max(a.x, b.x), std::max(a.y, b.y)}};
  }
  static PlanBox Around(PlanPoint middle, double reach) {
    return {Rounded(Loose(middle) - Position{reach + 1, reach + 1}),
            Rounded(Loose(middle) + Position{reach + 1, reach + 1})};
  }

  bool Touches(const PlanBox& other) const {
    return low.x <= other.high.x && other.low.x <= high.x && low.y <= other.high.y &&
           other.low.y <= high.y;
  }
  double DistanceTo(PlanPoint point) const {
    return Length(
        point - PlanPoint{std::clamp(point.x, low.x, high.x), std::clamp(point.y, low.y, high.y)});
  }

  PlanPoint low;
  PlanPoint high;
};

// The directions from `right` anticlockwise to `left`, with both: over 0 and up to 180 degrees. If
// both are zero, it has all directions.
struct Cone {
  bool Contains(PlanPoint direction) const {
    return (Cross(right, direction) | Cross(direction, left)) >= 0;
  }
  // The directions in both cones, unless they have no width. `other` must be under 180 degrees.
  std::optional<Cone> Within(const Cone& other) const {
    const Cone both{Contains(other.right) ? other.right : right,
                    Contains(other.left) ? other.left : left};
    const bool is_real =
        Cross(both.right, both.left) > 0 && other.Contains(both.right) && other.Contains(both.left);
    return is_real ? std::optional(both) : std::nullopt;
  }

  PlanPoint right;
  PlanPoint left;
};

// Converts between a map's positions and lattice points. Its step is a power of two, and about a
// 500 millionth of the map's size, so whole numbers and halves stay as they are.
class Lattice {
 public:
  // No coordinate is further from zero, so that no product overflows. The box takes half of that.
  static constexpr int32_t kReach = 1 << 29;

  // `coarseness` multiplies the step, and must be a power of two.
  Lattice(const Box& box, UpAxis up, double coarseness = 1);

  UpAxis up() const { return up_; }
  double step() const { return step_; }
  Position ToLoose(const Position& position) const {
    return (OnGround(position, up_) - origin_) * per_step_;
  }
  PlanPoint ToPoint(const Position& position) const { return Rounded(ToLoose(position)); }
  Position ToPosition(const Position& loose, double height) const {
    return AtHeight(loose * step_ + origin_, height, up_);
  }
  Position ToPosition(PlanPoint point, double height) const {
    return ToPosition(Loose(point), height);
  }

 private:
  UpAxis up_;
  double step_;
  double per_step_;
  Position origin_;
};

// The part of a segment between two fractions of its length.
struct Stretch {
  double begin = 0;
  double end = 1;
};

// An *outline* below is the corners of a convex polygon, anticlockwise.

// Twice the area, which is negative if the points run clockwise.
double DoubleArea(std::span<const PlanPoint> points);
// Whether the points are an outline with an area. Some may be collinear, but no two the same.
bool IsOutline(std::span<const PlanPoint> points);
// The smallest outline round the points, without collinear corners.
std::vector<PlanPoint> ConvexHull(std::vector<PlanPoint> points);
// Whether the segment, which may be a point, meets the inside of the outline and not only its
// border.
bool Enters(std::span<const PlanPoint> outline, PlanPoint a, PlanPoint b);
// The part of a segment that is within `margin` of being in the outline.
std::optional<Stretch> StretchIn(std::span<const PlanPoint> outline, const Position& a,
                                 const Position& b, double margin = 0);
// The part of the convex polygon `corners` that is at least `depth` inside the outline.
std::vector<Position> Clipped(std::vector<Position> corners, std::span<const PlanPoint> outline,
                              double depth = 0);
// The mean of at least one point.
Position MiddleOf(std::span<const Position> points);

}  // namespace signpost
