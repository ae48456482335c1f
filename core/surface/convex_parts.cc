#include "core/surface/convex_parts.h"

#include <numeric>

namespace signpost {
namespace {

using Ring = std::vector<uint32_t>;

bool AreOpposite(int64_t a, int64_t b) { return (a < 0 && b > 0) || (a > 0 && b < 0); }

bool CrossesItself(std::span<const PlanPoint> points) {
  for (size_t i = 0; i < points.size(); ++i) {
    for (size_t j = i + 2; j < points.size(); ++j) {
      const PlanPoint a = points[i];
      const PlanPoint b = points[i + 1];
      const PlanPoint c = points[j];
      const PlanPoint d = points[(j + 1) % points.size()];
      if (AreOpposite(SideOf(a, b, c), SideOf(a, b, d)) &&
          AreOpposite(SideOf(c, d, a), SideOf(c, d, b)))
        return true;
    }
  }
  return false;
}

// Whether the triangle at corner `i` of the ring can be cut off.
bool IsEar(std::span<const PlanPoint> points, const Ring& ring, size_t i) {
  const PlanPoint a = points[ring[(i + ring.size() - 1) % ring.size()]];
  const PlanPoint b = points[ring[i]];
  const PlanPoint c = points[ring[(i + 1) % ring.size()]];
  return SideOf(a, b, c) > 0 && std::ranges::none_of(ring, [&](uint32_t other) {
           const PlanPoint point = points[other];
           return point != a && point != b && point != c && SideOf(a, b, point) >= 0 &&
                  SideOf(b, c, point) >= 0 && SideOf(c, a, point) >= 0;
         });
}

// Adds the triangle to a part that has its side from `c` to `a` the other way round, if that leaves
// the part convex. `b` is the triangle's tip.
bool Extend(std::span<const PlanPoint> points, Ring& part, uint32_t a, uint32_t b, uint32_t c) {
  const size_t size = part.size();
  const size_t at = std::ranges::find(part, a) - part.begin();
  if (at == size || part[(at + 1) % size] != c) return false;
  if (SideOf(points[part[(at + size - 1) % size]], points[a], points[b]) < 0 ||
      SideOf(points[b], points[c], points[part[(at + 2) % size]]) < 0)
    return false;
  part.insert(part.begin() + static_cast<ptrdiff_t>(at) + 1, b);
  return true;
}

}  // namespace

// Cuts off one ear after another, and then puts them back, last first, wherever they fit.
std::vector<Ring> ConvexParts(std::span<const PlanPoint> points) {
  Ring ring(points.size());
  std::iota(ring.begin(), ring.end(), 0);
  if (IsOutline(points)) return {ring};
  if (points.size() > kMaxPointsToCut || CrossesItself(points)) return {};
  std::vector<std::array<uint32_t, 3>> ears;
  for (size_t i = 0, misses = 0; ring.size() >= 3 && misses < ring.size(); i %= ring.size()) {
    if (!IsEar(points, ring, i)) {
      ++i;
      ++misses;
      continue;
    }
    ears.push_back(
        {ring[(i + ring.size() - 1) % ring.size()], ring[i], ring[(i + 1) % ring.size()]});
    ring.erase(ring.begin() + static_cast<ptrdiff_t>(i));
    misses = 0;
  }
  std::vector<PlanPoint> rest;
  for (const uint32_t corner : ring) rest.push_back(points[corner]);
  if (DoubleArea(rest) != 0) return {};

  std::vector<Ring> parts;
  for (; !ears.empty(); ears.pop_back()) {
    const std::array<uint32_t, 3>& ear = ears.back();
    if (std::ranges::none_of(
            parts, [&](Ring& part) { return Extend(points, part, ear[0], ear[1], ear[2]); }))
      parts.emplace_back(ear.begin(), ear.end());
  }
  return parts;
}

}  // namespace signpost
