// A flat piece of ground, and its height at each point.
#pragma once

#include <array>
#include <optional>

#include "core/surface/plan.h"

namespace signpost {

// A triangle in plan, and the plane through it. Points are in steps of a lattice, and heights in
// the map's own units.
struct Facet {
  // Returns nullopt for a triangle that has no area in plan.
  static std::optional<Facet> Of(const Lattice& lattice, Triangle triangle) {
    Facet facet;
    std::ranges::transform(triangle, facet.corners.begin(),
                           [&](const Position& corner) { return lattice.ToPoint(corner); });
    auto& [a, b, c] = facet.corners;
    const auto area = static_cast<double>(SideOf(a, b, c));
    if (area == 0) return std::nullopt;
    facet.height = Height(triangle[0], lattice.up());
    const double to_b = Height(triangle[1], lattice.up()) - facet.height;
    const double to_c = Height(triangle[2], lattice.up()) - facet.height;
    facet.slope_x = (to_b * (c - a).y - to_c * (b - a).y) / area;
    facet.slope_y = (to_c * (b - a).x - to_b * (c - a).x) / area;
    if (area < 0) std::swap(b, c);
    return facet;
  }

  double HeightAt(const Position& point) const {
    return height + slope_x * (point.x - corners[0].x) + slope_y * (point.y - corners[0].y);
  }
  // Positive inside the triangle, and more negative the further outside a point is.
  double DepthOf(const Position& point) const {
    double least = INFINITY;
    for (PlanPoint from = corners.back(); const PlanPoint to : corners) {
      least = std::min(least, Cross(Loose(to - from), point - Loose(from)).z);
      from = to;
    }
    return least / static_cast<double>(SideOf(corners[0], corners[1], corners[2]));
  }

  std::array<PlanPoint, 3> corners;  // Anticlockwise.
  double height = 0;                 // At the first corner.
  double slope_x = 0;
  double slope_y = 0;
};

}  // namespace signpost
