// The ground of a surface that may lie within some cost of a start, as triangles.
#pragma once

#include <vector>

#include "core/query/ground_router.h"

namespace signpost {

// A part of one polygon. Its corners are in steps of the lattice.
struct GroundTriangle {
  double area() const {
    return std::abs(Cross(corners[1] - corners[0], corners[2] - corners[0]).z) / 2;
  }
  // The location of a point of the triangle.
  Location At(const Surface& surface, const Position& loose) const;

  PolygonIndex polygon;
  Triangle corners;
};

// Returns triangles that cover all that can be reached for `max_cost`, and some more. With
// `fit_closely`, it takes four more searches to leave out what obstacles shut the start off from.
std::vector<GroundTriangle> GroundWithin(const MapView& map, GroundRouter& router,
                                         const Location& start, double max_cost, bool fit_closely);

}  // namespace signpost
