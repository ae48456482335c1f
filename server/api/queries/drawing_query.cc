// Answers GetDrawing, with the lines, cells and nodes from which a client draws a map.
#include <map>
#include <numbers>

#include "core/graph/components.h"
#include "core/map/geometry.h"
#include "core/query/outline.h"
#include "server/api/messages/messages.h"
#include "server/api/queries/queries.h"
#include "server/api/queries/surface_drawing.h"

namespace signpost {
namespace {

struct DrawingLimits {
  size_t lines;
  size_t cells;
  size_t nodes;
  size_t surface_points;
};
// kPlainDrawing keeps a reply under the 4 MB that clients take by default.
constexpr DrawingLimits kPlainDrawing{30'000, 1'500'000, 0, 100'000};
constexpr DrawingLimits kFullDrawing{200'000, 4'000'000, 100'000, 1'000'000};
constexpr int32_t kUnlinked = -1;

// Each node's net, numbered from 0 by size.
Array<NodeIndex, int32_t> NetsBySize(const Costs& costs) {
  const Graph& graph = costs.graph();
  const Components components =
      WeakComponents(graph, [&](ArcIndex arc) { return costs.open_in_passing(arc); });
  // Each component's size is negated, so that the largest sorts first.
  std::vector<std::pair<int64_t, uint32_t>> sizes(components.count);
  for (const uint32_t component : components.of_node)
    sizes[component] = {sizes[component].first - 1, component};
  std::ranges::sort(sizes);
  std::vector<int32_t> numbers(components.count);
  for (int32_t net = 0; const auto& [size, component] : sizes)
    numbers[component] = size == -1 ? kUnlinked : net++;
  Array<NodeIndex, int32_t> nets(graph.node_count());
  for (const NodeIndex node : graph.nodes()) nets[node] = numbers[components.of_node[node]];
  return nets;
}

void AddGridRows(const Query& query, const Grid& grid, v1::GetDrawingResponse& reply) {
  reply.mutable_terrain_costs()->Assign(grid.terrain_costs.begin(), grid.terrain_costs.end());
  const size_t dearest = grid.terrain_costs.size();
  for (NodeId cell = 0; grid.HasCell(cell); ++cell) {
    if (cell % grid.width == 0) reply.add_grid_rows();
    const size_t terrain = grid.cells[cell];
    char symbol = terrain == Grid::kWall ? '#' : '.';
    if (terrain > 1)
      symbol = static_cast<char>('0' + (9 * (terrain - 1) + dearest - 2) / (dearest - 1));
    const NodeIndex node =
        &grid == query.graph().source_grid() ? query.graph().FindId(cell) : kNoNode;
    *reply.mutable_grid_rows()->rbegin() +=
        node != kNoNode && query.index.costs->barred(node) ? 'x' : symbol;
  }
}

// The largest net is 'a', and the others take turns at the rest of the alphabet.
char NetSymbol(int32_t net) {
  if (net == kUnlinked) return '!';
  return static_cast<char>(net == 0 ? 'a' : 'b' + (net - 1) % 25);
}

void AddNodes(const Query& query, v1::GetDrawingResponse& reply) {
  const Graph& graph = query.graph();
  const Array<NodeIndex, int32_t> nets = NetsBySize(*query.index.costs);
  if (graph.grid())
    reply.mutable_grid_net_rows()->Assign(reply.grid_rows().begin(), reply.grid_rows().end());
  v1::GetDrawingResponse::Nodes& nodes = *reply.mutable_nodes();
  for (const NodeIndex node : graph.nodes()) {
    if (graph.is_cell(node) && !reply.grid_net_rows().empty()) {
      const NodeId cell = graph.id(node);
      reply.mutable_grid_net_rows(static_cast<int>(cell / graph.grid()->width))
          ->at(cell % graph.grid()->width) = NetSymbol(nets[node]);
    }
    if ((graph.is_cell(node) && graph.note(node).empty()) || graph.is_corner(node) ||
        !graph.has_position(node))
      continue;
    if (std::cmp_equal(nodes.ids_size(), kFullDrawing.nodes)) {
      reply.set_too_large(true);
      return reply.clear_nodes();
    }
    nodes.add_ids(graph.id(node));
    AddPoint(graph.given_position(node), *nodes.mutable_points());
    nodes.add_names(graph.note(node).name);
    nodes.add_nets(graph.has_surface() ? 0 : nets[node]);
    nodes.add_closed(query.index.costs->barred(node));
  }
}

// Draws each steep triangle as its longest side in plan, at the height of its lowest corner.
void AddWalls(const Graph& graph, const Mesh& mesh, v1::GetDrawingResponse& reply) {
  const auto height = [&](const Position& position) { return Height(position, graph.up_axis()); };
  const auto span = [&](const Position& a, const Position& b) {
    return Distance(OnGround(a, graph.up_axis()), OnGround(b, graph.up_axis()));
  };
  for (const auto& [i, j, k] : mesh.triangles) {
    std::array corners = {mesh.vertices[i], mesh.vertices[j], mesh.vertices[k]};
    const Position normal = Cross(corners[1] - corners[0], corners[2] - corners[0]);
    // A slope under 60 degrees is no wall.
    if (4 * height(normal) * height(normal) >= Dot(normal, normal)) continue;
    if (std::cmp_equal(reply.wall_lines_size(), 6 * kFullDrawing.lines)) {
      reply.set_too_large(true);
      return reply.clear_wall_lines();
    }
    const double foot = std::min({height(corners[0]), height(corners[1]), height(corners[2])});
    if (span(corners[0], corners[2]) > span(corners[0], corners[1]))
      std::swap(corners[1], corners[2]);
    if (span(corners[1], corners[2]) > span(corners[0], corners[1]))
      std::swap(corners[0], corners[2]);
    for (Position end : {corners[0], corners[1]}) {
      if (graph.up_axis() == UpAxis::kX) end.x = foot;
      if (graph.up_axis() == UpAxis::kY) end.y = foot;
      if (graph.up_axis() == UpAxis::kZ) end.z = foot;
      AddPoint(end, *reply.mutable_wall_lines());
    }
  }
}

void AddLines(const Query& query, size_t max_lines, v1::GetDrawingResponse& reply) {
  const std::optional<std::vector<OutlineLine>> lines = Outline(*query.index.costs, max_lines);
  if (!lines) return reply.set_too_large(true);
  const std::array by_kind = {reply.mutable_two_way_lines(), reply.mutable_one_way_lines(),
                              reply.mutable_closed_lines()};
  for (const OutlineLine& line : *lines) {
    for (const NodeIndex end : {line.from, line.to})
      AddPoint(query.graph().given_position(end), *by_kind[Raw(line.kind)]);
  }
}

// The corners of an area, or for a circle those of a polygon that looks like it.
std::vector<Position> OutlineOf(const Graph& graph, const AreaShape& shape) {
  constexpr int kSidesOfACircle = 24;
  const UpAxis up = UpAxisOf(graph);
  if (shape.kind != AreaShape::Kind::kCircle) return CornersOf(graph, shape);
  const Position center = *graph.FromGiven(shape.points.front());
  std::vector<Position> corners;
  for (int side = 0; side < kSidesOfACircle; ++side) {
    const double angle = 2 * std::numbers::pi * side / kSidesOfACircle;
    const Position offset = AtHeight({std::cos(angle), std::sin(angle)}, 0, up);
    corners.push_back(graph.AsGiven(center + offset * (shape.radius / graph.unit())));
  }
  return corners;
}

void AddAreas(const Query& query, v1::GetDrawingResponse& reply) {
  constexpr int kMaxAreaLines = 10'000;
  std::map<std::string_view, const AreaShape*> by_name;
  query.edits.areas().ForEach([&](const std::string& name, const AreaShape& shape, double factor) {
    if (factor != 1) by_name[name] = &shape;
  });
  for (const auto& [name, shape] : by_name) {
    const std::vector<Position> corners = OutlineOf(query.graph(), *shape);
    if (reply.area_lines_size() / 6 + corners.size() > kMaxAreaLines) return;
    for (size_t i = 0; i < corners.size(); ++i) {
      for (const size_t end : {i, (i + 1) % corners.size()})
        AddPoint(corners[end], *reply.mutable_area_lines());
    }
  }
}

}  // namespace

WorkEstimate EstimateWork(const Index& index, const v1::GetDrawingRequest& /*request*/) {
  return {WholeMapSearch(index)};
}

absl::Status Answer(const Query& query, const v1::GetDrawingRequest& request,
                    v1::GetDrawingResponse& reply) {
  const Graph& graph = query.graph();
  const DrawingLimits& limits = request.include_nodes() ? kFullDrawing : kPlainDrawing;
  SP_RETURN_IF_ERROR(query.Reserve(2 * graph.edges().size() +
                                   128 * std::min(graph.listed_edges().size(), limits.lines)));
  ToMessage(query.map.parts().floor_plan, *reply.mutable_floor_plan());
  reply.set_up_axis(ToMessage(graph.up_axis()));
  reply.set_geographic(graph.geographic());
  const std::optional<LinkRule>& link = query.map.parts().link_rule;
  if (const Grid* grid = link && link->walls ? &*link->walls : graph.source_grid()) {
    reply.set_too_large(grid->cells.size() > limits.cells);
    if (!reply.too_large()) AddGridRows(query, *grid, reply);
    if (grid->frame) ToMessage(*grid->frame, *reply.mutable_grid_frame());
    reply.set_tile_size(link ? link->tile_size : 1);
  }
  if (!graph.listed_edges().empty()) AddLines(query, limits.lines, reply);
  if (graph.has_surface()) {
    SP_RETURN_IF_ERROR(
        query.Reserve(std::min(128 * limits.surface_points, 8 * query.map.parts().bytes())));
    if (!DrawSurface(graph, limits.surface_points, *reply.mutable_surface()))
      reply.set_too_large(true);
  }
  AddAreas(query, reply);
  if (!request.include_nodes()) return absl::OkStatus();
  SP_RETURN_IF_ERROR(query.ReserveSearch());
  if (link && !graph.geographic()) AddWalls(graph, link->mesh, reply);
  AddNodes(query, reply);
  return absl::OkStatus();
}

}  // namespace signpost
