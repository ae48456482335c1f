#include "server/api/queries/surface_drawing.h"

#include "core/surface/ground.h"
#include "server/api/messages/messages.h"

namespace signpost {
namespace {

struct Face {
  double height;
  PolygonIndex polygon;
  const Facet* facet;  // Null for a whole polygon.
};

// Uneven polygons are drawn as their facets, unless that takes more than `max_points`.
std::optional<std::vector<Face>> ListFaces(const Surface& surface, size_t max_points) {
  size_t facet_points = surface.side_count();
  for (const PolygonIndex polygon : surface.polygons())
    facet_points += 3 * surface.facets(polygon).size();
  if (surface.side_count() > max_points) return std::nullopt;
  std::vector<Face> faces;
  for (const PolygonIndex polygon : surface.polygons()) {
    const std::span<const Facet> facets = surface.facets(polygon);
    if (facets.size() == 1 || facet_points > max_points) {
      faces.push_back(
          {surface.HeightAt(polygon, Loose(surface.center(polygon))), polygon, nullptr});
      continue;
    }
    for (const Facet& facet : facets) {
      const auto [a, b, c] = facet.corners;
      faces.push_back(
          {facet.HeightAt(MiddleOf(std::array{Loose(a), Loose(b), Loose(c)})), polygon, &facet});
    }
  }
  std::ranges::stable_sort(faces, {}, &Face::height);
  return faces;
}

bool RunsAlongWall(const Surface& surface, PolygonIndex polygon, PlanPoint from, PlanPoint to) {
  for (const SideIndex side : surface.sides(polygon)) {
    const PlanPoint a = surface.point(side);
    const PlanPoint b = surface.point(surface.After(polygon, side));
    const auto is_on_it = [&](PlanPoint point) {
      const double nearest = ClosestFraction(Loose(a), Loose(b), Loose(point));
      return Distance(Loose(point), Between(Loose(a), Loose(b), nearest)) <= 1e-4 * Length(b - a);
    };
    if (surface.beyond(side) == kWall && is_on_it(from) && is_on_it(to)) return true;
  }
  return false;
}

}  // namespace

bool DrawSurface(const Graph& graph, size_t max_points, v1::GetDrawingResponse::Surface& out) {
  const Ground& ground = *graph.ground();
  const Surface& surface = ground.surface();
  const std::optional<std::vector<Face>> faces = ListFaces(surface, max_points);
  if (!faces) return false;
  for (const auto& [height, polygon, facet] : *faces) {
    const std::span<const PlanPoint> points =
        facet != nullptr ? facet->corners : surface.outline(polygon);
    out.add_point_counts(static_cast<int32_t>(points.size()));
    out.add_islands(static_cast<int32_t>(ground.island(polygon)));
    for (size_t i = 0; i < points.size(); ++i) {
      AddPoint(surface.PositionOf({polygon, points[i]}), *out.mutable_points());
      out.add_walls(facet != nullptr
                        ? RunsAlongWall(surface, polygon, points[i], points[(i + 1) % 3])
                        : surface.beyond(surface.sides(polygon)[i]) == kWall);
    }
  }
  for (const NodeIndex node : graph.nodes()) {
    if (graph.is_corner(node)) AddPoint(graph.position(node), *out.mutable_corners());
  }
  return true;
}

}  // namespace signpost
