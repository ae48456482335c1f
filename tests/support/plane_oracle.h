// Shortest routes in a plane, by a plain visibility graph that shares no code with the router's.
#pragma once

#include <vector>

#include "core/map/types.h"

namespace signpost::testing {

class PlaneOracle {
 public:
  struct Jump {
    Position from;
    Position to;
    double cost;
  };

  // Each obstacle is convex. All are grown by a hair, so that nothing passes between two that
  // touch.
  PlaneOracle(std::vector<std::vector<Position>> obstacles, const std::vector<Jump>& jumps);

  bool IsFree(const Position& point) const { return IsClear(point, point, 0); }
  // Whether the line stays out of every obstacle that is shrunk by `slack`.
  bool IsClear(const Position& a, const Position& b, double slack) const;
  // Infinite if there is no route.
  double Cost(const Position& start, const Position& goal) const;

 private:
  std::vector<std::vector<Position>> obstacles_;  // Anticlockwise.
  std::vector<Position> points_;
  std::vector<std::vector<double>> steps_;  // Between those.
};

}  // namespace signpost::testing
