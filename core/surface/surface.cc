#include "core/surface/surface.h"

#include <absl/container/flat_hash_map.h>

#include <tuple>

#include "core/map/validation.h"

namespace signpost {

Box Surface::BoxOf(std::span<const SurfacePolygon> polygons) {
  Box box{polygons[0].points[0], polygons[0].points[0]};
  for (const SurfacePolygon& polygon : polygons) {
    for (const Position& point : polygon.points) box.Add(point);
  }
  return box;
}

Surface::Surface(const SurfaceSpec& spec, UpAxis up)
    : box_(BoxOf(spec.polygons)),
      lattice_(box_, up),
      agent_radius_(spec.agent_radius),
      agent_height_(spec.agent_height),
      assumed_height_(spec.assumed_height()),
      height_tolerance_(agent_height_ > 0 ? agent_height_ / 50
                                          : Distance(box_.low, box_.high) / 1e5) {}

absl::Status Surface::CheckShapes(const SurfaceSpec& spec, UpAxis up) {
  if (spec.polygons.empty()) return Invalid("the surface has no polygons");
  const Lattice lattice(BoxOf(spec.polygons), up);
  std::vector<PlanPoint> outline;
  for (size_t i = 0; i < spec.polygons.size(); ++i) {
    outline.clear();
    for (const Position& point : spec.polygons[i].points) outline.push_back(lattice.ToPoint(point));
    if (!IsOutline(outline))
      return Invalid(
          "{}: the polygon is not convex and anticlockwise; without \"exact\", it is mended",
          PlaceOf(spec, i));
  }
  return absl::OkStatus();
}

absl::StatusOr<Surface> Surface::Of(const SurfaceSpec& spec, UpAxis up) {
  SP_RETURN_IF_ERROR(CheckShapes(spec, up));
  Surface surface(spec, up);
  surface.first_sides_.push_back({});
  surface.first_facets_.push_back(0);
  for (const PolygonIndex index : Range<PolygonIndex>(spec.polygons.size())) {
    const SurfacePolygon& polygon = spec.polygons[Raw(index)];
    for (const Position& point : polygon.points)
      surface.points_.push_back(surface.lattice_.ToPoint(point));
    surface.first_sides_.push_back(static_cast<SideIndex>(surface.points_.size()));
    surface.centers_.push_back(surface.lattice_.ToPoint(MiddleOf(polygon.points)));
    surface.boxes_.push_back(PlanBox::Of(surface.outline(index)));
    surface.AddFacets(polygon);
    surface.first_facets_.push_back(surface.facets_.size());
  }
  surface.is_flat_ = std::ranges::all_of(surface.facets_, [&](const Facet& facet) {
    return facet.height == surface.facets_[0].height && facet.slope_x == 0 && facet.slope_y == 0;
  });
  surface.JoinSides(spec);
  surface.buckets_ = PlanBuckets(spec.polygons.size(), [&surface](uint32_t polygon) {
    return surface.outline(PolygonIndex{polygon});
  });
  return surface;
}

void Surface::AddFacets(const SurfacePolygon& polygon) {
  const size_t first = facets_.size();
  const auto add = [this](const Triangle& triangle) {
    if (const std::optional<Facet> facet = Facet::Of(lattice_, triangle)) facets_.push_back(*facet);
  };
  for (size_t i = 0; i < polygon.relief.size(); i += 3)
    add({polygon.relief[i], polygon.relief[i + 1], polygon.relief[i + 2]});
  if (facets_.size() > first) return;

  // The plane of the largest triangle will do if all points are in it. A fan fits any others.
  const std::vector<Position>& points = polygon.points;
  const auto area_before = [&](size_t i) {
    return SideOf(lattice_.ToPoint(points[0]), lattice_.ToPoint(points[i - 1]),
                  lattice_.ToPoint(points[i]));
  };
  size_t largest = 2;
  for (size_t i = 3; i < points.size(); ++i) {
    if (area_before(i) > area_before(largest)) largest = i;
  }
  add({points[0], points[largest - 1], points[largest]});
  const Facet plane = facets_.back();
  if (std::ranges::all_of(points, [&](const Position& point) {
        return std::abs(plane.HeightAt(lattice_.ToLoose(point)) - Height(point, lattice_.up())) <=
               height_tolerance_ / 4;
      }))
    return;
  facets_.pop_back();
  const Position middle = MiddleOf(points);
  for (size_t i = 0; i < points.size(); ++i)
    add({middle, points[i], points[(i + 1) % points.size()]});
}

// A third polygon on one side stays apart.
void Surface::JoinSides(const SurfaceSpec& spec) {
  using End = std::pair<PlanPoint, double>;
  absl::flat_hash_map<std::pair<End, End>, Join> unjoined;
  joins_.assign(points_.size(), {});
  for (const PolygonIndex polygon : polygons()) {
    const auto end_at = [&](SideIndex side) {
      const size_t place = Raw(side) - Raw(first_sides_[polygon]);
      return End(point(side), Height(spec.polygons[Raw(polygon)].points[place], lattice_.up()));
    };
    for (const SideIndex side : sides(polygon)) {
      const End from = end_at(side);
      const End to = end_at(After(polygon, side));
      if (const auto other = unjoined.extract(std::pair(to, from))) {
        joins_[side] = other.mapped();
        joins_[other.mapped().side] = {polygon, side};
      } else {
        unjoined.try_emplace({from, to}, Join{polygon, side});
      }
    }
  }
}

double Surface::HeightAt(PolygonIndex polygon, const Position& loose) const {
  if (is_flat_) return facets_[0].height;
  const std::span<const Facet> own = facets(polygon);
  std::pair<double, const Facet*> nearest(-INFINITY, own.data());
  for (size_t i = 0; own.size() > 1 && i < own.size() && nearest.first < 0; ++i)
    nearest = std::max(nearest, {own[i].DepthOf(loose), &own[i]});
  const Facet& facet = *nearest.second;
  if (own.size() == 1 || nearest.first >= 0) return facet.HeightAt(loose);
  // The plane of a sliver may be far off the ground just beside it.
  const auto [low, high] = std::minmax({facet.height, facet.HeightAt(Loose(facet.corners[1])),
                                        facet.HeightAt(Loose(facet.corners[2]))});
  return std::clamp(facet.HeightAt(loose), low, high);
}

Spot Surface::NearestIn(PolygonIndex polygon, const Position& loose) const {
  if (Holds(polygon, Rounded(loose))) return {polygon, Rounded(loose)};
  const std::span<const PlanPoint> corners = outline(polygon);
  Position nearest = Loose(corners[0]);
  for (PlanPoint from = corners.back(); const PlanPoint to : corners) {
    const Position a = Loose(std::exchange(from, to));
    const Position point = a + (Loose(to) - a) * ClosestFraction(a, Loose(to), loose);
    if (Dot(point - loose, point - loose) < Dot(nearest - loose, nearest - loose)) nearest = point;
  }
  // Rounding may put it just outside. A sliver may hold no lattice point but its corners.
  const Position inwards = Loose(center(polygon)) - nearest;
  const double steps_to_center = Distance(inwards, {});
  for (int64_t steps = 0; static_cast<double>(steps) < steps_to_center; steps = 2 * steps + 1) {
    const PlanPoint point =
        Rounded(nearest + inwards * (static_cast<double>(steps) / steps_to_center));
    if (Holds(polygon, point)) return {polygon, point};
  }
  return {polygon, std::ranges::min(corners, {}, [&](PlanPoint corner) {
            return Distance(Loose(corner), loose);
          })};
}

PolygonIndex Surface::PastPoint(PolygonIndex polygon, SideIndex side, PlanPoint along) const {
  PolygonIndex found = kWall;
  ForEachAround(polygon, side, [&](PolygonIndex each, SideIndex own) {
    const Cone angle{point(After(each, own)) - point(own), point(Before(each, own)) - point(own)};
    if (found == kWall && angle.Contains(along)) found = each;
  });
  return found;
}

bool Surface::Sees(const Spot& a, const Spot& b) const {
  if (a.polygon == b.polygon) return true;
  const Stop stop = Follow(a, b.point);
  bool is_there = stop.is_at_end && stop.polygon == b.polygon;
  if (stop.is_at_end && !is_there)
    ForEachAt(b, [&](PolygonIndex polygon) { is_there |= polygon == stop.polygon; });
  return is_there;
}

size_t Surface::bytes() const {
  return first_sides_.bytes() + centers_.bytes() + boxes_.bytes() + points_.bytes() +
         joins_.bytes() + first_facets_.bytes() + facets_.bytes() + buckets_.bytes();
}

}  // namespace signpost
