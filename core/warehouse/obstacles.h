// What walls, pillars and offices do to the walks that they stand in or beside.
#pragma once

#include <string>
#include <vector>

#include "core/warehouse/site.h"

namespace signpost {

// A straight piece of an aisle or a cross-aisle, and the obstacles on it.
struct Passage {
  const Warehouse::Obstacle* cut_by = nullptr;  // The first that touches its middle line.
  const Warehouse::Obstacle* narrowed_by = nullptr;
  double width = 0;  // What is left between the obstacles on its two sides.
};

// Such as `the pillar that covers x from 1 to 1.4 and y from 6 to 6.4 (w.yaml:9: pillars[0])`.
std::string DescribeObstacle(const Warehouse::Obstacle& obstacle);

// Puts `obstacle` on its floor and on the floor plan. It must outlive the site.
absl::Status AddObstacle(const Warehouse::Obstacle& obstacle, Site& site);

// The obstacles that touch a walkway of that width. It runs along x or y, towards higher values.
absl::StatusOr<Site::Obstacles> ObstaclesAlong(const Position& from, const Position& to,
                                               double width, Site& site);
// What `obstacles` leave of such a walkway.
Passage FindPassage(const Position& from, const Position& to, double width,
                    const Site::Obstacles& obstacles);

// The first of `obstacles` that a straight walk touches, or null. The walk may have no length.
const Warehouse::Obstacle* ObstacleBetween(const Position& from, const Position& to,
                                           const Site::Obstacles& obstacles);

}  // namespace signpost
