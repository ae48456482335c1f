#include "core/tactics/ground_within.h"

namespace signpost {
namespace {

// The islands of the start, and those that open edges lead to from there.
std::vector<bool> IslandsInReach(const MapView& map, const Location& start) {
  const Graph& graph = map.graph();
  const Ground& ground = *graph.ground();
  const auto island_of = [&](NodeIndex node) {
    return ground.island(ground.corners()[Raw(node)].spot.polygon);
  };
  std::vector<std::pair<uint32_t, uint32_t>> ways;
  for (size_t node = graph.node_count(); node > 0 && !graph.is_corner(graph.nodes()[node - 1]);
       --node) {
    for (const ArcIndex arc : graph.arcs(graph.nodes()[node - 1])) {
      if (!graph.is_on_surface(arc) && map.costs().open(arc))
        ways.emplace_back(island_of(graph.tail(arc)), island_of(graph.head(arc)));
    }
  }
  std::ranges::sort(ways);
  std::vector<uint32_t> waiting;
  if (start.spot) waiting.push_back(ground.island(start.spot->polygon));
  for (const NearbyEdge& edge : start.edges)
    waiting.insert(waiting.end(),
                   {island_of(graph.tail(edge.arc)), island_of(graph.head(edge.arc))});
  std::vector<bool> in_reach(ground.islands().size());
  while (!waiting.empty()) {
    const uint32_t island = waiting.back();
    waiting.pop_back();
    if (in_reach[island]) continue;
    in_reach[island] = true;
    for (const auto& [from, to] :
         std::ranges::equal_range(ways, island, {}, &std::pair<uint32_t, uint32_t>::first))
      waiting.push_back(to);
  }
  return in_reach;
}

// The furthest that the start gets towards each of four distant points.
double ExtentOfReach(const MapView& map, GroundRouter& router, const Location& start) {
  const Surface& surface = map.graph().ground()->surface();
  const double far = Distance(surface.box().low, surface.box().high) / 2;
  double extent = 0;
  for (const Position& way : {Position{1, 0}, {0, 1}, {-1, 0}, {0, -1}}) {
    const Location target{.point = start.point + AtHeight(way * far, 0, surface.lattice().up())};
    const Location nearest = router.NearestReachable(start, target);
    if (nearest.known()) extent = std::max(extent, Distance(nearest.point, start.point));
  }
  return 2 * extent;
}

}  // namespace

Location GroundTriangle::At(const Surface& surface, const Position& loose) const {
  const Spot spot = surface.Holds(polygon, Rounded(loose)) ? Spot{polygon, Rounded(loose)}
                                                           : surface.NearestIn(polygon, loose);
  const Position point = surface.PositionOf(spot);
  return {.spot = spot, .given = point, .point = point};
}

std::vector<GroundTriangle> GroundWithin(const MapView& map, GroundRouter& router,
                                         const Location& start, double max_cost, bool fit_closely) {
  const Ground& ground = *map.graph().ground();
  const Surface& surface = ground.surface();
  const Lattice& lattice = surface.lattice();
  std::vector<PlanBox> boxes;
  const auto add_box = [&](const Position& middle, double reach) {
    boxes.push_back(
        PlanBox::Around(lattice.ToPoint(middle), std::min(reach / lattice.step(), 1e10)));
  };
  add_box(start.point,
          fit_closely ? std::min(max_cost, ExtentOfReach(map, router, start)) : max_cost);

  // An edge that costs less than walking may lead out of that box.
  std::vector<Location> landings;
  for (const Vertex end : router.ways().shortcut_ends())
    landings.push_back(Location::AtNode(map.graph(), router.ways().NodeAt(end)));
  const std::vector<double> costs = router.Matrix({&start, 1}, landings);
  for (size_t i = 0; i < landings.size(); ++i) {
    if (costs[i] < max_cost) add_box(landings[i].point, max_cost - costs[i]);
  }

  const std::vector<bool> in_reach = IslandsInReach(map, start);
  std::vector<GroundTriangle> triangles;
  Spend(map.work, surface.polygons().size() * boxes.size() / 4);
  for (const PolygonIndex polygon : surface.polygons()) {
    if (!in_reach[ground.island(polygon)]) continue;
    std::vector<PlanPoint> ends;
    for (const PlanBox& box : boxes) {
      if (box.Touches(surface.box(polygon))) ends.insert(ends.end(), {box.low, box.high});
    }
    if (ends.empty()) continue;
    const auto [low, high] = PlanBox::Of(ends);
    std::vector<Position> part(surface.outline(polygon).size());
    std::ranges::transform(surface.outline(polygon), part.begin(), Loose);
    part = Clipped(std::move(part),
                   std::array<PlanPoint, 4>{{low, {high.x, low.y}, high, {low.x, high.y}}});
    for (size_t i = 2; i < part.size(); ++i) {
      const GroundTriangle triangle{polygon, {part[0], part[i - 1], part[i]}};
      if (triangle.area() > 0) triangles.push_back(triangle);
    }
  }
  return triangles;
}

}  // namespace signpost
