#include "core/map/projection.h"

#include <cmath>
#include <numbers>

#include "core/map/geometry.h"

namespace signpost {
namespace {

constexpr double kEarthRadius = 6'371'008.8;
constexpr double kRadians = std::numbers::pi / 180;

Position UnitVector(double longitude, double latitude) {
  return {std::cos(latitude * kRadians) * std::cos(longitude * kRadians),
          std::cos(latitude * kRadians) * std::sin(longitude * kRadians),
          std::sin(latitude * kRadians)};
}

Position DegreesOf(const Position& vector) {
  return {std::atan2(vector.y, vector.x) / kRadians,
          std::atan2(vector.z, std::hypot(vector.x, vector.y)) / kRadians};
}

}  // namespace

absl::Status CheckDegrees(const Position& degrees) {
  if (std::abs(degrees.x) <= 360 && std::abs(degrees.y) <= 90) return absl::OkStatus();
  return Invalid("({}, {}) is not a longitude and a latitude, which this map's positions are",
                 degrees.x, degrees.y);
}

double MetresBetween(const Position& a, const Position& b) {
  const double chord = Distance(UnitVector(a.x, a.y), UnitVector(b.x, b.y));
  const double ground = 2 * kEarthRadius * std::asin(std::min(chord / 2, 1.0));
  return std::round(std::hypot(ground, a.z - b.z) * 1'000) / 1'000;
}

Projection::Projection(std::span<const Position> degrees) {
  Position sum;
  for (const Position& each : degrees) {
    if (!std::isnan(each.x)) sum = sum + UnitVector(each.x, each.y);
  }
  const Position centre = DegreesOf(sum);
  up_ = UnitVector(centre.x, centre.y);
  east_ = UnitVector(centre.x + 90, 0);
  north_ = UnitVector(centre.x, centre.y + 90);
}

Position Projection::ToMetres(const Position& degrees) const {
  const Position vector = UnitVector(degrees.x, degrees.y);
  const double east = Dot(vector, east_);
  const double north = Dot(vector, north_);
  const double sine = std::hypot(east, north);
  const double scale = sine == 0 ? 0 : kEarthRadius * std::atan2(sine, Dot(vector, up_)) / sine;
  return {east * scale, north * scale, degrees.z};
}

Position Projection::ToDegrees(const Position& metres) const {
  const double distance = std::hypot(metres.x, metres.y);
  const double angle = distance / kEarthRadius;
  const double scale = distance == 0 ? 0 : std::sin(angle) / distance;
  Position degrees =
      DegreesOf(up_ * std::cos(angle) + (east_ * metres.x + north_ * metres.y) * scale);
  degrees.z = metres.z;
  return degrees;
}

}  // namespace signpost
