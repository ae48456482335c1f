// Measures the curves that LIF files give as the trajectories of edges.
#pragma once

#include <optional>
#include <vector>

#include "core/map/types.h"

namespace signpost {

// A rational B-spline in the plane.
struct Nurbs {
  struct Point {
    double x;
    double y;
    double weight;
  };
  struct Trace {
    Position first;
    Position last;
    double length;
  };

  // Returns the ends of the curve and its approximate length, or nullopt if it is not well formed.
  std::optional<Trace> Measure() const;

  size_t degree = 1;
  std::vector<double> knots;
  std::vector<Point> points;
};

}  // namespace signpost
