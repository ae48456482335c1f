#include "core/surface/sight.h"

#include <numbers>
#include <queue>

namespace signpost {
namespace {

// Follows cones of sight outwards from one point. A point of the mesh in open ground splits a cone
// in two. Nearer polygons are taken first, so the halves mostly meet again in the next, and merge.
class Sweeper {
 public:
  Sweeper(const Surface& surface, PlanPoint apex,
          const std::function<void(PolygonIndex, const Cone&)>& visit)
      : surface_(surface), apex_(apex), visit_(visit) {}

  // Notes that the cone sees into the polygon, and passes it on through the far sides.
  void Pass(PolygonIndex polygon, const Cone& cone) {
    visit_(polygon, cone);
    for (const SideIndex side : surface_.sides(polygon)) {
      const PolygonIndex next = surface_.beyond(side);
      if (next == kWall) continue;
      const Cone through{surface_.point(side) - apex_,
                         surface_.point(surface_.After(polygon, side)) - apex_};
      if (Cross(through.right, through.left) <= 0) continue;
      if (const std::optional<Cone> narrowed = cone.Within(through)) {
        const PlanPoint offset = surface_.center(next) - apex_;
        waiting_.push({Dot(offset, offset), next, *narrowed});
      }
    }
  }

  void Finish() {
    std::vector<Cone> cones;
    while (!waiting_.empty()) {
      const PolygonIndex polygon = waiting_.top().polygon;
      for (cones.clear(); !waiting_.empty() && waiting_.top().polygon == polygon; waiting_.pop())
        cones.push_back(waiting_.top().cone);
      // They are all within half a turn, since the polygon is convex and does not hold the apex.
      std::ranges::sort(cones,
                        [](const Cone& a, const Cone& b) { return Cross(a.right, b.right) > 0; });
      for (size_t i = 0; i < cones.size();) {
        Cone merged = cones[i++];
        while (i < cones.size() && Cross(merged.left, cones[i].right) == 0)
          merged.left = cones[i++].left;
        Pass(polygon, merged);
      }
    }
  }

 private:
  struct Beam {
    bool operator<(const Beam& other) const {
      return std::pair(squared_distance, polygon) >
             std::pair(other.squared_distance, other.polygon);
    }

    int64_t squared_distance;
    PolygonIndex polygon;
    Cone cone;
  };

  const Surface& surface_;
  const PlanPoint apex_;
  const std::function<void(PolygonIndex, const Cone&)>& visit_;
  std::priority_queue<Beam> waiting_;
};

// The corner at the beginning of a wall, if the ground makes one there.
std::optional<Corner> CornerAt(const Surface& surface, PolygonIndex polygon, SideIndex wall) {
  const PlanPoint point = surface.point(wall);
  const PlanPoint first = surface.point(surface.After(polygon, wall)) - point;
  PlanPoint second = first;
  double half_turns = 0;
  surface.ForEachAround(polygon, wall, [&](PolygonIndex each, SideIndex side) {
    const PlanPoint next = surface.point(surface.Before(each, side)) - point;
    half_turns += std::atan2(static_cast<double>(Cross(second, next)),
                             static_cast<double>(Dot(second, next))) /
                  std::numbers::pi;
    second = next;
  });
  const Spot spot{polygon, point};
  // At the foot of a ramp, the ground goes all the way round, or further.
  if (half_turns > 1.5 && (Cross(first, second) >= 0 || half_turns > 2.5))
    return Corner{spot, surface.PositionOf(spot)};
  if (Cross(first, second) >= 0) return std::nullopt;
  return Corner{spot, surface.PositionOf(spot), first, second};
}

}  // namespace

std::vector<Corner> FindCorners(const Surface& surface) {
  std::vector<Corner> corners;
  for (const PolygonIndex polygon : surface.polygons()) {
    for (const SideIndex side : surface.sides(polygon)) {
      if (surface.beyond(side) != kWall) continue;
      if (const std::optional<Corner> corner = CornerAt(surface, polygon, side))
        corners.push_back(*corner);
    }
  }
  return corners;
}

void Sweep(const Surface& surface, const Corner& corner,
           const std::function<void(PolygonIndex, const Cone&)>& visit) {
  Sweeper sweeper(surface, corner.spot.point, visit);
  const auto sweep = [&](const Cone& tangents) {
    surface.ForEachAt(corner.spot, [&](PolygonIndex polygon) { sweeper.Pass(polygon, tangents); });
    sweeper.Finish();
  };
  sweep({corner.first_wall, -corner.second_wall});
  if (!corner.is_open_all_round()) sweep({-corner.first_wall, corner.second_wall});
}

}  // namespace signpost
