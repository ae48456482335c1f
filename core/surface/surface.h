// Walkable ground: convex polygons that know their neighbours and their heights.
#pragma once

#include <span>
#include <vector>

#include "core/base/array.h"
#include "core/base/status.h"
#include "core/map/map_spec.h"
#include "core/surface/facet.h"
#include "core/surface/plan_buckets.h"

namespace signpost {

enum class PolygonIndex : uint32_t {};
enum class SideIndex : uint32_t {};
inline constexpr PolygonIndex kWall{UINT32_MAX};  // What is beyond a side without a neighbour.

// A place on a surface. The polygon tells the floor, and holds the point.
struct Spot {
  bool operator==(const Spot&) const = default;

  PolygonIndex polygon;
  PlanPoint point;
};

// Lines are followed from polygon to polygon in plan, so floors above each other need no special
// case. Two polygons are neighbours if they have a side with the same two ends. Those that share
// only a point are not, so nobody slips through a pinch.
//
// Immutable and thread-safe.
class Surface {
 public:
  // Where a straight walk stops: at its end, or at a wall `fraction` of the way there.
  struct Stop {
    PolygonIndex polygon;
    double fraction;
    bool is_at_end;
  };

  // Both require polygons that pass CheckSurface(). They fail if there are none, or if one is not
  // convex and anticlockwise.
  static absl::Status CheckShapes(const SurfaceSpec& spec, UpAxis up);
  static absl::StatusOr<Surface> Of(const SurfaceSpec& spec, UpAxis up);
  // The box round the points of at least one polygon.
  static Box BoxOf(std::span<const SurfacePolygon> polygons);

  const Lattice& lattice() const { return lattice_; }
  const Box& box() const { return box_; }
  const PlanBuckets& buckets() const { return buckets_; }
  double agent_radius() const { return agent_radius_; }
  double agent_height() const { return agent_height_; }
  double assumed_height() const { return assumed_height_; }  // See SurfaceSpec.
  // Heights that differ by less than this are not worth telling apart.
  double height_tolerance() const { return height_tolerance_; }
  // Whether all of it lies at one height.
  bool is_flat() const { return is_flat_; }

  Range<PolygonIndex> polygons() const { return centers_.keys(); }
  Range<SideIndex> sides(PolygonIndex polygon) const {
    return {first_sides_[polygon], first_sides_[Next(polygon)]};
  }
  std::span<const PlanPoint> outline(PolygonIndex polygon) const { return points_[sides(polygon)]; }
  PlanPoint center(PolygonIndex polygon) const { return centers_[polygon]; }
  const PlanBox& box(PolygonIndex polygon) const { return boxes_[polygon]; }
  double AreaOf(PolygonIndex polygon) const {
    return DoubleArea(outline(polygon)) / 2 * lattice_.step() * lattice_.step();
  }

  size_t side_count() const { return points_.size(); }
  // A side begins at its point, and ends at that of the side after it.
  PlanPoint point(SideIndex side) const { return points_[side]; }
  PolygonIndex beyond(SideIndex side) const { return joins_[side].polygon; }
  SideIndex After(PolygonIndex polygon, SideIndex side) const {
    return Next(side) == first_sides_[Next(polygon)] ? first_sides_[polygon] : Next(side);
  }
  SideIndex Before(PolygonIndex polygon, SideIndex side) const {
    return SideIndex{Raw(side == first_sides_[polygon] ? first_sides_[Next(polygon)] : side) - 1};
  }

  // The facets that cover the polygon. If there is only one, its plane does.
  std::span<const Facet> facets(PolygonIndex polygon) const {
    return facets_[Range(first_facets_[polygon], first_facets_[Next(polygon)])];
  }
  double HeightAt(PolygonIndex polygon, const Position& loose) const;
  Position PositionOf(const Spot& spot) const {
    return lattice_.ToPosition(spot.point, HeightAt(spot.polygon, Loose(spot.point)));
  }

  // Whether the point is inside the polygon or on its border.
  bool Holds(PolygonIndex polygon, PlanPoint point) const {
    const std::span<const PlanPoint> corners = outline(polygon);
    int64_t signs = 0;
    for (PlanPoint from = corners.back(); const PlanPoint to : corners)
      signs |= SideOf(std::exchange(from, to), to, point);
    return signs >= 0;
  }
  // The spot of the polygon that is nearest in plan, to within a few steps of the lattice.
  Spot NearestIn(PolygonIndex polygon, const Position& loose) const;

  // Calls visit(polygon, side) for the polygons that are joined round the point of `side`,
  // anticlockwise and from a wall if there is one. Each `side` begins at that point.
  template <class Visit>
  void ForEachAround(PolygonIndex polygon, SideIndex side, const Visit& visit) const;
  // Calls visit(polygon) for the spot's own, and for the neighbours on whose border it lies.
  template <class Visit>
  void ForEachAt(const Spot& spot, const Visit& visit) const;

  // Walks straight towards `end`, and calls visit(polygon, stretch) for each polygon on the way
  // until that returns false. A walk may run along walls and touch their corners.
  template <class Visit>
  Stop Follow(const Spot& start, PlanPoint end, const Visit& visit) const;
  Stop Follow(const Spot& start, PlanPoint end) const {
    return Follow(start, end, [](PolygonIndex, const Stretch&) { return true; });
  }
  // Whether a straight walk from `a` gets to `b`, and not to a floor above or below it.
  bool Sees(const Spot& a, const Spot& b) const;

  size_t bytes() const;

 private:
  struct Join {
    PolygonIndex polygon = kWall;
    SideIndex side{};  // The same side, as that polygon has it.
  };
  // Where a line leaves a polygon: through a side, or through the point of one.
  struct Exit {
    SideIndex side;
    bool is_at_point;
  };

  Surface(const SurfaceSpec& spec, UpAxis up);
  void AddFacets(const SurfacePolygon& polygon);
  void JoinSides(const SurfaceSpec& spec);
  Exit ExitFrom(PolygonIndex polygon, PlanPoint start, PlanPoint along) const;
  // The polygon in which a line goes on from the point of `side`, or kWall.
  PolygonIndex PastPoint(PolygonIndex polygon, SideIndex side, PlanPoint along) const;

  Box box_;
  Lattice lattice_;
  double agent_radius_;
  double agent_height_;
  double assumed_height_;
  double height_tolerance_;
  bool is_flat_ = true;
  Array<PolygonIndex, SideIndex> first_sides_;
  Array<PolygonIndex, PlanPoint> centers_;
  Array<PolygonIndex, PlanBox> boxes_;
  Array<SideIndex, PlanPoint> points_;
  Array<SideIndex, Join> joins_;
  Array<PolygonIndex, uint32_t> first_facets_;
  Array<uint32_t, Facet> facets_;
  PlanBuckets buckets_;
};

template <class Visit>
void Surface::ForEachAround(PolygonIndex polygon, SideIndex side, const Visit& visit) const {
  for (const SideIndex given = side; beyond(side) != kWall;) {
    polygon = beyond(side);
    side = After(polygon, joins_[side].side);
    if (side == given) break;
  }
  Join here{polygon, side};
  do {
    visit(here.polygon, here.side);
    here = joins_[Before(here.polygon, here.side)];
  } while (here.polygon != kWall && here.side != side);
}

template <class Visit>
void Surface::ForEachAt(const Spot& spot, const Visit& visit) const {
  const Range<SideIndex> own = sides(spot.polygon);
  for (SideIndex side = own[own.size() - 1]; const SideIndex next : own) {
    const PlanPoint from = point(side) - spot.point;
    const PlanPoint to = point(next) - spot.point;
    if (Cross(from, to) == 0) {
      if (to == PlanPoint{})
        return ForEachAround(spot.polygon, next,
                             [&](PolygonIndex each, SideIndex) { visit(each); });
      if (Dot(from, to) < 0 && beyond(side) != kWall) visit(beyond(side));
    }
    side = next;
  }
  visit(spot.polygon);
}

template <class Visit>
Surface::Stop Surface::Follow(const Spot& start, PlanPoint end, const Visit& visit) const {
  const PlanPoint along = end - start.point;
  Stop stop{start.polygon, 0, along == PlanPoint{}};
  if (stop.is_at_end) visit(stop.polygon, Stretch{});
  while (!stop.is_at_end) {
    const auto [side, is_at_point] = ExitFrom(stop.polygon, start.point, along);
    const PlanPoint across = point(After(stop.polygon, side)) - point(side);
    const PlanPoint offset = point(side) - start.point;
    const int64_t to_exit = is_at_point ? Dot(offset, along) : Cross(offset, across);
    const int64_t to_end = is_at_point ? Dot(along, along) : Cross(along, across);
    stop.is_at_end = to_exit >= to_end;
    const Stretch stretch{stop.fraction, stop.is_at_end ? 1 : Ratio(to_exit, to_end)};
    stop.fraction = stretch.end;
    if (!visit(stop.polygon, stretch) || stop.is_at_end) break;
    const PolygonIndex next = is_at_point ? PastPoint(stop.polygon, side, along) : beyond(side);
    if (next == kWall) break;
    stop.polygon = next;
  }
  return stop;
}

inline Surface::Exit Surface::ExitFrom(PolygonIndex polygon, PlanPoint start,
                                       PlanPoint along) const {
  const Range<SideIndex> own = sides(polygon);
  SideIndex side = own[own.size() - 1];
  int64_t last_offset = Cross(along, point(side) - start);
  std::pair<int64_t, SideIndex> furthest_on_line(INT64_MIN, side);
  for (const SideIndex next : own) {
    const int64_t offset = Cross(along, point(next) - start);
    if (last_offset < 0 && offset > 0) return {side, /*is_at_point=*/false};
    if (offset == 0)
      furthest_on_line = std::max(furthest_on_line, {Dot(along, point(next) - start), next});
    side = next;
    last_offset = offset;
  }
  return {furthest_on_line.second, /*is_at_point=*/true};
}

}  // namespace signpost
