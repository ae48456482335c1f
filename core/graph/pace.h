// How little walking can cost for its distance: what a search's heuristic rests on.
#pragma once

#include <numbers>
#include <vector>

#include "core/map/geometry.h"

namespace signpost {

class Costs;

// The ways to measure a distance. Each obeys the triangle inequality.
enum class Norm : uint8_t { kEuclidean, kManhattan, kOctile, kChebyshev };
inline constexpr size_t kNormCount = 4;

inline double Measure(Norm norm, const Position& offset) {
  const double x = std::abs(offset.x);
  const double y = std::abs(offset.y);
  const double z = std::abs(offset.z);
  if (norm == Norm::kEuclidean) return std::sqrt(Dot(offset, offset));
  if (norm == Norm::kManhattan) return x + y + z;
  if (norm == Norm::kOctile && z == 0)  // As below, but in half the steps, for a search on a grid.
    return std::max(x, y) + (std::numbers::sqrt2 - 1) * std::min(x, y);
  const double most = std::max({x, y, z});
  if (norm == Norm::kChebyshev) return most;
  const double least = std::min({x, y, z});
  return most + (std::numbers::sqrt2 - 1) * (x + y + z - most - least) +
         (std::numbers::sqrt3 - std::numbers::sqrt2) * least;
}

// The least cost for a unit of distance, among the open arcs. Both figures are 0 unless every node
// has a position.
struct Pace {
  static Pace Of(const Costs& costs, Norm norm);

  double least = 0;
  // The least without a few outliers, such as teleporters, that would make a heuristic useless.
  double least_usual = 0;
  std::vector<ArcIndex> outliers;
};

}  // namespace signpost
