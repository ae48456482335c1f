#include "core/query/location.h"

#include <algorithm>

#include "core/map/geometry.h"
#include "core/surface/footing.h"
#include "core/surface/ground.h"

namespace signpost {
namespace {

// Casting a ray is about this much work.
constexpr size_t kStepsPerRay = 16;
// From a sealed place, every edge of the map would be tried.
constexpr int kMaxBlockedRays = 20'000;
// Feet may sink into the floor by this share of a usual edge, and still see what is on it.
constexpr double kSinkingOfEdge = 0.01;

// What can be seen from one position, past the walls of a link rule.
class View {
 public:
  View(const SpatialIndex& spatial, const Position& position, WorkLimit* work)
      : sight_(spatial.graph().link_sight()),
        eye_(sight_ != nullptr ? sight_->OutOfWall(position) : position),
        lift_(Upward(spatial.graph().up_axis()) *
              (kSinkingOfEdge * spatial.extent().usual_edge_length())),
        work_(work) {}

  bool Includes(const Position& point) {
    if (sight_ == nullptr) return true;
    if (blocked_rays_ == kMaxBlockedRays || !Spend(work_, kStepsPerRay)) return false;
    if (sight_->Sees(eye_, point) || sight_->Sees(eye_ + lift_, point)) return true;
    ++blocked_rays_;
    return false;
  }

 private:
  const LinkSight* sight_;
  Position eye_;
  Position lift_;
  WorkLimit* work_;
  int blocked_rays_ = 0;
};

Location InCell(const SpatialIndex& spatial, const Position& position,
                const LocateOptions& options) {
  const Graph& graph = spatial.graph();
  const std::optional<NodeId> nearest = spatial.NearestOpenCell(position, options.limits.work);
  Location location;  // Every return gives this one, so that it is never copied.
  if (!nearest) return location;
  const NodeId cell = *nearest;
  const Position middle = graph.source_grid()->PositionOf(cell);
  location.cell = cell;
  location.given = position;
  location.point = middle;
  location.is_exact =
      std::abs(position.x - middle.x) <= 0.5 && std::abs(position.y - middle.y) <= 0.5;
  if (location.is_exact && (options.keep_place_in_cell || graph.open_floor()))
    location.point = {position.x, position.y, 0};
  if (graph.grid() || spatial.extent().Coincide(location.point, middle))
    location.node = graph.FindId(cell);
  location.distance = Distance(position, location.point);
  const bool within_limits = location.distance <= options.limits.max_distance &&
                             std::abs(Height(position - location.point, graph.up_axis())) <=
                                 options.limits.max_height_difference;
  if (!within_limits) location = {};
  return location;
}

// Leaves out the cells of a grid, and the steps and links between them.
Location OnGraph(const SpatialIndex& spatial, const Position& position, NearestLimits limits) {
  const Graph& graph = spatial.graph();
  const Extent& extent = spatial.extent();
  View view(spatial, position, limits.work);
  Location location{.given = position};
  const auto takes_edge = [&](const NearbyEdge& edge) {
    if (graph.is_grid_step(edge.arc)) return false;
    return !(graph.open_floor() && graph.edge(edge.arc).is_link) && view.Includes(edge.point);
  };
  limits.count = 1;
  location.edges =
      spatial.NearestEdges(position, limits, extent.tolerance(), std::cref(takes_edge));
  double edge_distance = INFINITY;
  if (!location.edges.empty()) {
    location.point = location.edges.front().point;
    edge_distance = location.edges.front().distance;
    limits.max_distance = std::min(limits.max_distance, edge_distance + extent.tolerance());
  }

  // A node counts if an edge's nearest point is that node, or if it is nearer than any edge, as
  // one is that has only leaps.
  const auto takes_node = [&](NodeIndex node) {
    const Position& point = graph.position(node);
    if (std::ranges::any_of(location.edges, [&](const NearbyEdge& edge) {
          return extent.Coincide(edge.point, point);
        }))
      return true;
    return !graph.is_on_floor(node) &&
           Distance(position, point) < edge_distance - extent.tolerance() && view.Includes(point);
  };
  const std::vector<NearbyNode> nodes =
      spatial.NearestNodes(position, limits, std::cref(takes_node));
  if (!nodes.empty()) {
    location.node = nodes.front().node;
    location.point = graph.position(location.node);
    if (nodes.front().distance < edge_distance - extent.tolerance()) location.edges.clear();
  }
  location.is_exact = extent.Coincide(position, location.point);
  location.distance = location.is_exact ? 0 : Distance(position, location.point);
  return location;
}

Location OnSurface(const SpatialIndex& spatial, const Position& position, NearestLimits limits) {
  // An agent this much nearer to a listed edge than to the ground is on it, as on a ladder.
  constexpr double kNearerThanGround = 0.05;
  const Surface& surface = spatial.graph().ground()->surface();
  Location location{.given = position};
  if (const std::optional<Footing> footing = FindFooting(
          surface, position, limits.max_distance, limits.max_height_difference, limits.work)) {
    location.spot = footing->spot;
    location.point = footing->point;
    location.distance = Distance(position, footing->point);
    location.is_exact = footing->is_plumb || spatial.extent().Coincide(position, footing->point);
  }
  if (spatial.has_only_floor()) return location;

  const double tolerance = spatial.extent().tolerance();
  limits.count = 1;
  limits.max_distance =
      std::min(limits.max_distance, tolerance + kNearerThanGround * location.distance);
  location.edges =
      spatial.NearestEdges(position, limits, tolerance, [](const NearbyEdge&) { return true; });
  if (location.edges.empty() ||
      (location.spot && location.distance <= tolerance + surface.height_tolerance()))
    return location;
  location.spot.reset();
  location.point = location.edges.front().point;
  location.distance = location.edges.front().distance;
  location.is_exact = true;
  return location;
}

}  // namespace

Location Location::AtNode(const Graph& graph, NodeIndex node) {
  Location location{node};
  if (node == kNoNode || !graph.has_position(node)) return location;
  location.given = location.point = graph.position(node);
  if (graph.is_on_floor(node)) location.cell = graph.id(node);
  if (graph.has_surface()) location.spot = graph.ground()->corners()[Raw(node)].spot;
  return location;
}

NodeIndex Location::NearerNode(const Graph& graph) const {
  if (node != kNoNode) return node;
  if (cell) return graph.FindId(*cell);
  if (spot || edges.empty()) return kNoNode;
  const NearbyEdge& edge = edges.front();
  return edge.fraction <= 0.5 ? graph.tail(edge.arc) : graph.head(edge.arc);
}

static Location LocateOnAnyMap(const SpatialIndex& spatial, const Position& position,
                               const LocateOptions& options) {
  const Graph& graph = spatial.graph();
  if (std::isinf(options.limits.max_distance) && spatial.extent().IsFarOutside(position)) return {};
  if (graph.has_surface()) return OnSurface(spatial, position, options.limits);
  if (graph.source_grid() == nullptr) return OnGraph(spatial, position, options.limits);
  if (spatial.has_only_floor()) return InCell(spatial, position, options);

  // The map also has other nodes or edges, such as a bridge over the cells.
  Location in_cell = InCell(spatial, position, options);
  const double tolerance = spatial.extent().tolerance();
  double to_floor = INFINITY;
  if (in_cell.known()) to_floor = in_cell.is_exact ? std::abs(position.z) : in_cell.distance;
  NearestLimits limits = options.limits;
  limits.max_distance =
      std::min(limits.max_distance, to_floor + std::max(tolerance, options.edge_reach));
  Location on_graph = OnGraph(spatial, position, limits);
  const bool at_other_node = on_graph.node != kNoNode && !graph.is_on_floor(on_graph.node);
  if (on_graph.known() && (on_graph.distance < to_floor - tolerance ||
                           (at_other_node && on_graph.is_exact && !in_cell.is_exact)))
    return on_graph;
  in_cell.edges = std::move(on_graph.edges);
  // An edge between two other rooms only passes over this one.
  std::erase_if(in_cell.edges, [&](const NearbyEdge& edge) {
    const auto is_walled_off = [&](NodeIndex end) {
      return graph.is_on_floor(end) &&
             !graph.source_grid()->IsClear(edge.point, graph.position(end), 0);
    };
    return in_cell.is_exact && is_walled_off(graph.tail(edge.arc)) &&
           is_walled_off(graph.head(edge.arc));
  });
  return in_cell;
}

Location Locate(const SpatialIndex& spatial, const Position& position,
                const LocateOptions& options) {
  Location location = LocateOnAnyMap(spatial, position, options);
  location.is_position = true;
  return location;
}

bool IsAtGoal(const SpatialIndex& spatial, const Location& start, const Location& goal) {
  const Graph& graph = spatial.graph();
  if (!start.known() || !goal.known()) return false;
  // Two nodes are two places, even if they have one position.
  if (start.node != goal.node && start.node != kNoNode && goal.node != kNoNode) return false;
  if (start.node != kNoNode && !graph.has_position(start.node)) return start.node == goal.node;
  if (goal.node != kNoNode && !graph.has_position(goal.node)) return false;
  const Extent& extent = spatial.extent();
  return extent.Coincide(start.given, goal.given) ||
         (start.is_exact && !PointBeyond(graph, goal) && extent.Coincide(start.point, goal.point));
}

std::optional<Position> PointBeyond(const Graph& graph, const Location& goal) {
  if (goal.is_exact || goal.cell || goal.spot) return std::nullopt;
  const LinkSight* sight = graph.link_sight();
  // One in a wall stands for the nearest point of the map, as on a grid.
  if (sight != nullptr && sight->OutOfWall(goal.given) != goal.given) return std::nullopt;
  return goal.given;
}

}  // namespace signpost
