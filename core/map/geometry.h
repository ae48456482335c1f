#pragma once

#include <algorithm>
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

// Its two level coordinates, as x and y.
inline Position OnGround(const Position& position, UpAxis up) {
  return {up == UpAxis::kX ? position.y : position.x, up == UpAxis::kZ ? position.y : position.z};
}

// The reverse: the position at this height above a point of the ground.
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

}  // namespace signpost
