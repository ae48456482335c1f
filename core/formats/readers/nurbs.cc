#include "core/formats/readers/nurbs.h"

#include <array>

#include "core/map/geometry.h"

namespace signpost {
namespace {

constexpr size_t kMaxDegree = 10;
constexpr int kChordsPerSpan = 128;  // A quarter circle comes out 0.001% short.

// De Boor's algorithm, for a `t` from knots[span] to the next knot. Here z is the weight.
// Returns nullopt where only control points of weight 0 bear on the curve.
std::optional<Position> Evaluate(const Nurbs& curve, size_t span, double t) {
  std::array<Position, kMaxDegree + 1> blend;
  const size_t first = span - curve.degree;
  for (size_t i = 0; i <= curve.degree; ++i) {
    const Nurbs::Point& point = curve.points[first + i];
    blend[i] = Position{point.x, point.y, 1} * point.weight;
  }
  for (size_t round = 1; round <= curve.degree; ++round) {
    for (size_t i = curve.degree; i >= round; --i) {
      const double low = curve.knots[first + i];
      blend[i] =
          Between(blend[i - 1], blend[i], (t - low) / (curve.knots[span + i + 1 - round] - low));
    }
  }
  const Position& point = blend[curve.degree];
  if (!(point.z > 0)) return std::nullopt;
  return Position{point.x / point.z, point.y / point.z};
}

}  // namespace

std::optional<Nurbs::Trace> Nurbs::Measure() const {
  if (degree < 1 || degree > kMaxDegree || knots.size() != points.size() + degree + 1 ||
      !std::ranges::is_sorted(knots) ||
      std::ranges::any_of(points, [](const Point& point) { return !(point.weight >= 0); }))
    return std::nullopt;
  std::optional<Trace> trace;
  for (size_t span = degree; span < points.size(); ++span) {
    for (int chord = 0; chord <= kChordsPerSpan && knots[span] < knots[span + 1]; ++chord) {
      const std::optional<Position> point = Evaluate(
          *this, span, std::lerp(knots[span], knots[span + 1], chord / double{kChordsPerSpan}));
      if (!point) continue;
      trace = trace ? Trace{trace->first, *point, trace->length + Distance(trace->last, *point)}
                    : Trace{*point, *point, 0};
    }
  }
  return trace;
}

}  // namespace signpost
