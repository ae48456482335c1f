// The steps that make the ground of a surface or of a map of waypoints.
#include "core/base/text.h"
#include "core/build/steps.h"
#include "core/graph/walkways.h"
#include "core/map/validation.h"
#include "core/surface/footing.h"
#include "core/surface/grid_surface.h"
#include "core/surface/mending.h"

namespace signpost {
namespace {

// A listed node may be this share of the surface's diagonal from the ground, or else twice the
// agent's size.
constexpr double kReachOfDiagonal = 0.02;
// Waypoints are chosen to save memory, so their ground may take only so much.
constexpr size_t kGlimpsesPerCell = 4;
constexpr size_t kMaxGlimpsesOfWaypoints = 2'000'000;

absl::Status Mend(SurfaceSpec& surface, UpAxis up, PolygonSource source, MapDraft& draft) {
  size_t points = 0;
  for (const SurfacePolygon& polygon : surface.polygons) points += polygon.points.size();
  SP_RETURN_IF_ERROR(
      draft.reader_memory().Add(kMendingBytesPerPoint * points + 2 * surface.bytes()));
  SP_RETURN_IF_ERROR(MendSurface(surface, up, source, draft.account()));
  draft.reader_memory().Release();
  return absl::OkStatus();
}

absl::Status CoverGrid(const Grid& grid, double half_side, SurfaceSpec& surface, MapDraft& draft) {
  SP_RETURN_IF_ERROR(draft.reader_memory().Add(grid.cells.size()));
  SP_ASSIGN_OR_RETURN(surface.polygons, GridRectangles(grid, half_side, draft.reader_memory()));
  if (surface.polygons.empty())
    return Invalid("surface: an agent of radius {} fits nowhere on the grid", surface.agent_radius);
  return Mend(surface, UpAxis::kZ, PolygonSource::kGenerated, draft);
}

// Takes the grid out of the spec, and gives the surface its open cells.
absl::Status TakeGrid(MapDraft& draft) {
  MapSpec& spec = draft.spec();
  SurfaceSpec& surface = *spec.parts.surface;
  const Grid grid = *std::exchange(spec.grid, {});
  if (!surface.polygons.empty()) return Invalid("surface: give polygons or a grid, not both");
  if (spec.parts.up_axis != UpAxis::kZ)
    return Invalid("surface: a grid lies in x and y, so its up axis is z");
  if (grid.terrain_costs.size() > 1)
    return Invalid(
        "surface: the grid has {} kinds of terrain, and a surface has no terrain costs; serve it "
        "as "
        "a grid, or give them all one cost with --legend",
        grid.terrain_costs.size());
  const double half_side = surface.agent_radius / (grid.frame ? grid.frame->resolution : 1);
  if (half_side > kMaxAgentCells)
    return OverLimit("surface: agent_radius is {:g} cells; the limit is {}", half_side,
                     kMaxAgentCells);
  surface.max_climb.reset();
  SP_RETURN_IF_ERROR(CoverGrid(grid, half_side, surface, draft));
  for (MapSpec::Node& node : spec.nodes) {
    if (std::isnan(node.position.x) && grid.HasCell(node.id))
      node.position = grid.PositionOf(node.id);
    if (grid.frame) node.position = grid.frame->ToWorld(node.position);
  }
  if (!grid.frame) return absl::OkStatus();
  for (SurfacePolygon& polygon : surface.polygons) {
    for (Position& point : polygon.points) point = grid.frame->ToWorld(point);
  }
  return Mend(surface, UpAxis::kZ, PolygonSource::kGenerated, draft);
}

absl::StatusOr<Surface> MakeSurface(const SurfaceSpec& spec, UpAxis up, MapDraft& draft) {
  SP_RETURN_IF_ERROR(draft.ReserveScratch(6 * spec.bytes() +
                                          spec.polygons.size() * PlanBuckets::kMaxBytesPerItem));
  return Surface::Of(spec, up);
}

absl::StatusOr<Corner> StandOnGround(const Surface& surface, const MapSpec::Node& node) {
  if (node.id < 0) return Invalid("on a surface, ids below 0 are those of its corners");
  if (std::isnan(node.position.x)) return Invalid("on a surface, a node needs a position");
  const std::optional<Footing> footing = FindFooting(surface, node.position);
  const double reach = std::max(kReachOfDiagonal * Distance(surface.box().low, surface.box().high),
                                2 * (surface.agent_height() + surface.agent_radius()));
  const double distance = footing ? Distance(footing->point, node.position) : INFINITY;
  if (distance > reach)
    return Invalid(
        "the node is {:.4g} from the ground, and may be at most {:.4g}; check its position and the "
        "up axis",
        distance, reach);
  return Corner{footing->spot, footing->point};
}

}  // namespace

absl::StatusOr<Surface> PrepareSurface(MapDraft& draft) {
  MapParts& parts = draft.parts();
  SurfaceSpec& surface = *parts.surface;
  if (parts.link_rule || parts.waypoint_width || parts.geographic)
    return Invalid("surface: it links itself, and goes with no link rule, waypoints or degrees");
  if (draft.spec().grid) {
    SP_RETURN_IF_ERROR(TakeGrid(draft));
  } else if (!surface.is_exact) {
    SP_RETURN_IF_ERROR(Mend(surface, parts.up_axis, PolygonSource::kFile, draft));
  } else {
    SP_RETURN_IF_ERROR(Surface::CheckShapes(surface, parts.up_axis));  // While each has its place.
    SortPolygons(surface.polygons);
  }
  return MakeSurface(surface, parts.up_axis, draft);
}

absl::StatusOr<std::vector<Corner>> PlaceCorners(const Surface& surface, MapDraft& draft,
                                                 std::vector<Position>& authored) {
  MapSpec& spec = draft.spec();
  std::vector<Corner> corners = FindCorners(surface);
  // A graph needs a node, even if the ground is convex.
  if (corners.empty()) {
    const Spot spot{PolygonIndex{0}, surface.outline(PolygonIndex{0}).front()};
    corners.push_back({spot, surface.PositionOf(spot)});
  }
  if (corners.size() + spec.nodes.size() > kMaxNodes) return TooMany(kMaxNodes, "node");
  SP_RETURN_IF_ERROR(draft.ReserveScratch(0, corners.size()));
  const auto count = std::ssize(corners);
  std::ranges::stable_sort(spec.nodes, {}, &MapSpec::Node::id);
  for (MapSpec::Node& node : spec.nodes) {
    SP_ASSIGN_OR_RETURN(corners.emplace_back(), At(spec.Where(node), StandOnGround(surface, node)));
    authored.push_back(std::exchange(node.position, corners.back().position));
  }
  for (NodeId i = 0; i < count; ++i) spec.nodes.push_back({i - count, corners[i].position});
  return corners;
}

absl::StatusOr<Ground> LinkCorners(Surface surface, std::vector<Corner> corners, const Graph& graph,
                                   MapDraft& draft, Array<EdgeIndex, Edge>& edges) {
  // A node without edges is only a name for a place, and no route passes it.
  std::vector<bool> has_edge(graph.node_count());
  for (const Edge& edge : edges) {
    if (graph.id(edge.source) < 0 || graph.id(edge.target) < 0)
      return Invalid("an edge ends at a corner of the surface; add a node there for it to end at");
    has_edge[Raw(edge.source)] = has_edge[Raw(edge.target)] = true;
  }
  SP_ASSIGN_OR_RETURN(
      Ground ground,
      Ground::Of(
          std::move(surface), std::move(corners),
          [&](uint32_t corner) { return graph.id(NodeIndex{corner}) < 0 || has_edge[corner]; },
          [&draft](size_t bytes) { return draft.ReserveScratch(bytes); }));
  if (edges.size() + ground.link_count() > kMaxEdges) return TooMany(kMaxEdges, "edge");
  SP_RETURN_IF_ERROR(draft.ReserveScratch(PeakBytes(graph.node_count(), 0, ground.link_count())));
  edges.reserve(edges.size() + ground.link_count());
  for (uint32_t a = 0; a < ground.corners().size(); ++a) {
    for (const uint32_t b : ground.links(a)) {
      const double steps = Length(ground.corners()[b].spot.point - ground.corners()[a].spot.point);
      if (a < b)
        edges.push_back({NodeIndex{a}, NodeIndex{b}, steps * ground.surface().lattice().step(), 0,
                         /*one_way=*/false, /*is_link=*/true});
    }
  }
  return ground;
}

absl::StatusOr<Ground> GroundOfWaypoints(const OpenFloor& floor, MapDraft& draft) {
  SurfaceSpec spec;
  SP_RETURN_IF_ERROR(CoverGrid(floor.room(), HalfSideOnGround(floor), spec, draft));
  SP_ASSIGN_OR_RETURN(Surface surface, MakeSurface(spec, UpAxis::kZ, draft));
  std::vector<Corner> corners = FindCorners(surface);
  return Ground::ForSearch(
      std::move(surface), std::move(corners),
      std::min(kGlimpsesPerCell * floor.grid().cells.size(), kMaxGlimpsesOfWaypoints),
      [&draft](size_t bytes) { return draft.ReserveScratch(bytes); });
}

}  // namespace signpost
