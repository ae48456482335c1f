// Vector arithmetic on positions, and the geometry of segments and boxes.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "core/map/types.h"

namespace signpost {

inline Position operator-(const Position& a, const Position& b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}
inline Position operator+(const Position& a, const Position& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}
inline Position operator*(const Position& a, double factor) {
  return {a.x * factor, a.y * factor, a.z * factor};
}
inline double Dot(const Position& a, const Position& b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}
inline Position Cross(const Position& a, const Position& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
inline double Distance(const Position& a, const Position& b) {
  return std::sqrt(Dot(a - b, a - b));
}

inline double Coordinate(const Position& position, size_t axis) {
  return axis == 0 ? position.x : (axis == 1 ? position.y : position.z);
}
inline double Height(const Position& position, UpAxis up) {
  return Coordinate(position, 2 - static_cast<size_t>(up));
}

// Returns the two level coordinates of `position`, as x and y.
inline Position OnGround(const Position& position, UpAxis up) {
  return {up == UpAxis::kX ? position.y : position.x, up == UpAxis::kZ ? position.y : position.z};
}

// Returns the position at `height` above `ground`, which is a result of OnGround().
inline Position AtHeight(const Position& ground, double height, UpAxis up) {
  if (up == UpAxis::kX) return {height, ground.x, ground.y};
  if (up == UpAxis::kY) return {ground.x, height, ground.y};
  return {ground.x, ground.y, height};
}
inline Position Upward(UpAxis up) { return AtHeight({}, 1, up); }

// The point `fraction` of the way from a to b; exactly b at 1.
inline Position Between(const Position& a, const Position& b, double fraction) {
  return {std::lerp(a.x, b.x, fraction), std::lerp(a.y, b.y, fraction),
          std::lerp(a.z, b.z, fraction)};
}

// How far from a to b, from 0 to 1, the segment comes closest to `point`.
inline double ClosestFraction(const Position& a, const Position& b, const Position& point) {
  const double squared_length = Dot(b - a, b - a);
  return squared_length == 0 ? 0 : std::clamp(Dot(point - a, b - a) / squared_length, 0.0, 1.0);
}

inline double DistanceToSegment(const Position& a, const Position& b, const Position& point) {
  return Distance(point, Between(a, b, ClosestFraction(a, b, point)));
}

using Triangle = std::array<Position, 3>;

// A box with its sides along the axes.
struct Box {
  // Grows the box until it holds `p`.
  void Add(const Position& p) {
    low = {std::min(low.x, p.x), std::min(low.y, p.y), std::min(low.z, p.z)};
    high = {std::max(high.x, p.x), std::max(high.y, p.y), std::max(high.z, p.z)};
  }
  // Returns the vector to `p` from the nearest point of the box. It is zero if `p` is inside.
  Position OffsetOf(const Position& p) const {
    return p - Position{std::clamp(p.x, low.x, high.x), std::clamp(p.y, low.y, high.y),
                        std::clamp(p.z, low.z, high.z)};
  }
  double SquaredDistance(const Position& p) const { return Dot(OffsetOf(p), OffsetOf(p)); }

  Position low;
  Position high;
};

}  // namespace signpost
