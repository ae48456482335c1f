#include "tests/support/plane_oracle.h"

#include <algorithm>
#include <cmath>

namespace signpost::testing {
namespace {

constexpr double kHair = 1e-7;

double Gap(const Position& a, const Position& b) { return std::hypot(a.x - b.x, a.y - b.y); }

// How far `point` is to the left of the line from a to b.
double LeftOf(const Position& a, const Position& b, const Position& point) {
  return ((b.x - a.x) * (point.y - a.y) - (b.y - a.y) * (point.x - a.x)) / Gap(a, b);
}

// The corner `b`, with both its sides moved outwards by two hairs.
Position Outside(const Position& a, const Position& b, const Position& c) {
  const double sine = LeftOf(a, b, c) / Gap(b, c);
  const double in = 2 * kHair / sine / Gap(a, b);
  const double out = 2 * kHair / sine / Gap(b, c);
  return {b.x + (b.x - a.x) * in + (b.x - c.x) * out, b.y + (b.y - a.y) * in + (b.y - c.y) * out};
}

}  // namespace

PlaneOracle::PlaneOracle(std::vector<std::vector<Position>> obstacles,
                         const std::vector<Jump>& jumps)
    : obstacles_(std::move(obstacles)) {
  for (std::vector<Position>& corners : obstacles_) {
    if (LeftOf(corners[0], corners[1], corners[2]) < 0) std::ranges::reverse(corners);
  }
  for (const Jump& jump : jumps) points_.insert(points_.end(), {jump.from, jump.to});
  for (const std::vector<Position>& corners : obstacles_) {
    for (size_t i = 0, n = corners.size(); i < n; ++i) {
      const Position point = Outside(corners[i], corners[(i + 1) % n], corners[(i + 2) % n]);
      if (IsFree(point)) points_.push_back(point);
    }
  }
  for (const Position& a : points_) {
    steps_.emplace_back();
    for (const Position& b : points_)
      steps_.back().push_back(IsClear(a, b, 0) ? Gap(a, b) : INFINITY);
  }
  for (size_t i = 0; i < jumps.size(); ++i) {
    if (IsFree(jumps[i].from) && IsFree(jumps[i].to))
      steps_[2 * i][2 * i + 1] = std::min(steps_[2 * i][2 * i + 1], jumps[i].cost);
  }
}

bool PlaneOracle::IsClear(const Position& a, const Position& b, double slack) const {
  return std::ranges::none_of(obstacles_, [&](const std::vector<Position>& corners) {
    double enter = 0;
    double leave = 1;
    for (size_t i = 0; i < corners.size(); ++i) {
      const Position& next = corners[(i + 1) % corners.size()];
      const double at_a = LeftOf(corners[i], next, a) + kHair - slack;
      const double at_b = LeftOf(corners[i], next, b) + kHair - slack;
      if (at_a < 0 && at_b < 0) return false;
      if (at_a < 0) enter = std::max(enter, at_a / (at_a - at_b));
      if (at_b < 0) leave = std::min(leave, at_a / (at_a - at_b));
    }
    return enter <= leave;
  });
}

double PlaneOracle::Cost(const Position& start, const Position& goal) const {
  std::vector<double> costs(points_.size());
  for (size_t i = 0; i < costs.size(); ++i)
    costs[i] = IsClear(start, points_[i], 0) ? Gap(start, points_[i]) : INFINITY;
  for (bool changed = true; changed;) {
    changed = false;
    for (size_t a = 0; a < costs.size(); ++a) {
      for (size_t b = 0; b < costs.size(); ++b) {
        changed |= costs[a] + steps_[a][b] < costs[b];
        costs[b] = std::min(costs[b], costs[a] + steps_[a][b]);
      }
    }
  }
  double least = IsClear(start, goal, 0) ? Gap(start, goal) : INFINITY;
  for (size_t i = 0; i < costs.size(); ++i) {
    if (IsClear(points_[i], goal, 0)) least = std::min(least, costs[i] + Gap(points_[i], goal));
  }
  return least;
}

}  // namespace signpost::testing
