// Longitude and latitude, as metres. The earth is taken for a sphere, which is within 0.6%.
#pragma once

#include <span>

#include "core/base/status.h"
#include "core/map/types.h"

namespace signpost {

// Fails unless `degrees` is on the earth. Throughout this file, a position in degrees is
// (longitude, latitude, height in metres).
absl::Status CheckDegrees(const Position& degrees);
// Returns the distance between two positions in degrees, along the ground and allowing for their
// heights. It is rounded to millimetres, so that a map's hash is the same on every system.
double MetresBetween(const Position& a, const Position& b);

// An azimuthal equidistant projection. Within 1,500 km of its centre, it stretches no short
// distance by more than 1%. Immutable and thread-safe.
class Projection {
 public:
  // Centres the projection on these positions. Those whose x is NaN do not count.
  explicit Projection(std::span<const Position> degrees);

  // Metres east and north of the centre.
  Position ToMetres(const Position& degrees) const;
  Position ToDegrees(const Position& metres) const;

 private:
  // Unit vectors from the middle of the earth.
  Position up_;
  Position east_;
  Position north_;
};

}  // namespace signpost
