// The walls round a body that moves freely on a grid or a surface.
#pragma once

#include <vector>

#include "core/crowd/velocity_bounds.h"
#include "core/query/trips.h"

namespace signpost {

// Holds the walls near one body at a time. Points are in plan, and on a grid those of the body's
// node. The map must outlive it. Not thread-safe.
class NearWalls {
 public:
  explicit NearWalls(const MapView& map) : map_(map) {}

  // How far the middle of a body must keep from the walls. The map's own ground is already short of
  // them by the agent's radius or the profile's width.
  double ClearanceFor(double radius) const;

  // Collects the walls within `reach`, and returns how far it has really looked, which is less
  // among very many. A body that is in a wall or an obstacle has none, so that it can walk out.
  double Collect(const Location& body, double reach);
  void Clear() { walls_.clear(); }

  // Moves a point `clearance` away from the walls, or as far as there is room.
  Position AwayFromWalls(const Position& point, double clearance) const;
  // Whether no wall lies within `distance` of a point, on the side that `way` leads to.
  bool HasNoWallAhead(const Position& point, const Position& way, double distance) const;
  // Adds the bounds that keep a body at `place` from coming nearer than that for `seconds`.
  void AddBounds(const Position& place, double clearance, double seconds, double max_speed,
                 std::vector<VelocityBound>& bounds) const;

 private:
  // The ground is on its left.
  struct Wall {
    Position NearestTo(const Position& point) const {
      return a + (b - a) * ClosestFraction(a, b, point);
    }
    Position inward() const { return LeftOf(b - a) * (1 / Distance(a, b)); }

    Position a;
    Position b;
    double distance;  // From the body.
  };

  void Offer(const Position& a, const Position& b);
  void CollectAmongCells();
  void CollectOnSurface(const Spot& spot);
  // Half the gap to the wall that is opposite this point of a wall.
  double RoomAt(const Position& point, const Position& inward, double wanted) const;

  const MapView& map_;
  Position place_;
  double reach_ = 0;
  std::vector<Wall> walls_;  // Nearest first.
  std::vector<PolygonIndex> polygons_;
};

}  // namespace signpost
