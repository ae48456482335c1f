// Corners, and the ground from which each can be seen.
#pragma once

#include <functional>
#include <vector>

#include "core/surface/surface.h"

namespace signpost {

// A point at which a shortest route may bend.
struct Corner {
  // Whether a line in this direction only touches the walls. A shortest route bends at a corner
  // only between two such lines.
  bool IsTangent(PlanPoint direction) const {
    const int64_t first = Cross(direction, first_wall);
    const int64_t second = Cross(direction, second_wall);
    return (first ^ second) >= 0 || first == 0 || second == 0;
  }
  // Whether a route that comes along `in` and leaves along `out` is pulled tight round the walls.
  bool IsTaut(PlanPoint in, PlanPoint out) const {
    const int64_t turn = Cross(in, out);
    const int64_t first = Cross(in, first_wall);
    const int64_t walls = first != 0 ? first : Cross(in, second_wall);
    return (turn ^ walls) >= 0 || turn == 0 || walls == 0;
  }
  bool is_open_all_round() const { return first_wall == PlanPoint{}; }

  Spot spot;
  Position position;  // As routes give it.
  // The directions of the two walls, with the ground anticlockwise from the first to the second.
  // They are zero at a point where a route may turn any way, such as the foot of a ladder.
  PlanPoint first_wall{};
  PlanPoint second_wall{};
};

// The places where the ground goes more than halfway round the end of a wall. Where walls pinch,
// each wedge of ground has its own.
std::vector<Corner> FindCorners(const Surface& surface);

// Within some polygon, the points in `cone` from `apex` see a corner there along a tangent.
struct Glimpse {
  bool Includes(PlanPoint point) const { return cone.Contains(point - apex); }

  PlanPoint apex;
  Cone cone;
  uint32_t corner;
};

// Calls visit(polygon, cone) for all the ground that the corner sees along its tangents. It leaves
// out lines that thread between two other corners with no room at all, since a route along one of
// those may as well pass by way of them.
void Sweep(const Surface& surface, const Corner& corner,
           const std::function<void(PolygonIndex, const Cone&)>& visit);

}  // namespace signpost
