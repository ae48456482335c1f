#include "core/graph/walkways.h"

#include "core/surface/footing.h"
#include "core/surface/grid_surface.h"

namespace signpost {
namespace {

bool IsGate(const Costs& costs, NodeIndex node) {
  const Graph& graph = costs.graph();
  const auto is_unusual = [&](ArcIndex arc) {
    return !graph.edge(arc).is_link || costs.edits().of(arc) != Edits::State();
  };
  for (const ArcIndex arc : graph.arcs(node)) {
    if (is_unusual(arc)) return true;
  }
  return costs.EntryFactor(node) != 1 || std::ranges::any_of(graph.incoming(node), is_unusual);
}

// A gate blocks its own cell. A closed cell blocks all from which the agent's body would touch it.
std::shared_ptr<const Obstacle> ObstacleOfCell(const Costs& costs, NodeIndex node, bool is_gate) {
  const Graph& graph = costs.graph();
  const Surface& surface = graph.ground()->surface();
  const Position& middle = graph.position(node);
  const double reach =
      is_gate ? 0.5
              : 0.5 + HalfSideOnGround(*graph.open_floor()) - HairsBreadth(*graph.source_grid());
  const int64_t before = is_gate ? 0 : costs.footprint() / 2;
  const int64_t after = is_gate ? 0 : (costs.footprint() - 1) / 2;
  const Position low = middle - Position{1, 1} * (static_cast<double>(before) + reach);
  const Position high = middle + Position{1, 1} * (static_cast<double>(after) + reach);
  std::optional<Corner> post;
  if (is_gate) post = Corner{FindFooting(surface, middle)->spot, middle};
  return std::make_shared<Obstacle>(
      *Obstacle::Of(surface, {{low, {high.x, low.y}, high, {low.x, high.y}}}, post));
}

}  // namespace

// A point may not even touch a wall's corner.
double HalfSideOnGround(const OpenFloor& floor) {
  constexpr double kLeastHalfSide = 0x1p-12;
  return std::max(
      {std::min(floor.agent_width(), 1.0) / 2, kLeastHalfSide, 2 * HairsBreadth(floor.grid())});
}

Walkways::Walkways(const Costs& costs, const Walkways* earlier)
    : graph_(costs.graph()), obstacles_(ground().surface(), ListObstacles(costs, earlier)) {
  if (const std::optional<OpenFloor>& floor = graph_.open_floor()) {
    least_pace_ = floor->grid().terrain_costs.front();
    is_even_ = floor->grid().terrain_costs.size() == 1;
    for (uint32_t obstacle = 0; obstacle < cells_.size(); ++obstacle) {
      const auto [node, is_gate] = cells_[obstacle];
      if (!is_gate) continue;
      const Grid& grid = floor->grid();
      const double terrain = grid.terrain_costs[grid.cells[graph_.id(node)] - 1];
      vertices_[node] = VertexOfPost(obstacles_.last_post(obstacle));
      gates_[vertices_[node]] = {node, obstacle,
                                 std::max(costs.EntryFactor(node) - 1, 0.0) * terrain};
    }
    for (const NodeIndex node : graph_.nodes()) {
      if (graph_.is_on_floor(node)) continue;
      vertices_[node] = static_cast<Vertex>(vertex_count());
      off_floor_.push_back(node);
    }
  }
  FindShortcuts(costs);
}

std::vector<std::shared_ptr<const Obstacle>> Walkways::ListObstacles(const Costs& costs,
                                                                     const Walkways* earlier) {
  if (graph_.has_surface()) return costs.edits().areas().ListObstacles();
  std::vector<std::shared_ptr<const Obstacle>> obstacles;
  for (const NodeIndex node : graph_.nodes()) {
    if (!graph_.is_on_floor(node)) continue;
    if (!costs.closed(node) && (costs.barred(node) || !IsGate(costs, node))) continue;
    const CellKey key = cells_.emplace_back(node, !costs.closed(node));
    if (earlier != nullptr && std::ranges::binary_search(earlier->cells_, key)) {
      const auto place = std::ranges::lower_bound(earlier->cells_, key) - earlier->cells_.begin();
      obstacles.push_back(earlier->obstacles_.all()[place]);
    } else {
      obstacles.push_back(ObstacleOfCell(costs, node, key.second));
    }
  }
  return obstacles;
}

void Walkways::FindShortcuts(const Costs& costs) {
  const UpAxis up = ground().surface().lattice().up();
  for (const NodeIndex node : graph_.nodes()) {
    if (graph_.is_corner(node) || VertexOf(node) == kNoVertex) continue;
    const auto is_shortcut = [&](ArcIndex arc) {
      const NodeIndex tail = graph_.tail(arc);
      if (!costs.open(arc) || graph_.is_on_surface(arc)) return false;
      if (!graph_.has_position(tail) || !graph_.has_position(node)) return true;
      const double length =
          Distance(OnGround(graph_.position(tail), up), OnGround(graph_.position(node), up));
      return costs[arc] < least_pace_ * length * (1 - 1e-9);
    };
    if (std::ranges::any_of(graph_.incoming(node), is_shortcut))
      shortcut_ends_.push_back(VertexOf(node));
  }
}

NodeIndex Walkways::NodeAt(Vertex vertex) const {
  if (graph_.has_surface())
    return Raw(vertex) < graph_.node_count() ? NodeIndex{Raw(vertex)} : kNoNode;
  if (Raw(vertex) >= first_off_floor()) return off_floor_[Raw(vertex) - first_off_floor()];
  const Gate* found = gate(vertex);
  return found != nullptr ? found->node : kNoNode;
}

Vertex Walkways::VertexOf(NodeIndex node) const {
  if (graph_.has_surface()) return Vertex{Raw(node)};
  const auto found = vertices_.find(node);
  return found != vertices_.end() ? found->second : kNoVertex;
}

const Walkways::Regions& Walkways::regions(const std::function<Regions()>& measure) const {
  std::call_once(regions_made_, [&] {
    regions_ = measure();
    has_regions_ = true;
  });
  return regions_;
}

size_t Walkways::bytes() const {
  size_t total = obstacles_.bytes() + vertex_count() * sizeof(uint32_t) + 64 * vertices_.size();
  // Those of areas are counted with their edits.
  for (size_t i = 0; i < cells_.size(); ++i) total += obstacles_.all()[i]->bytes();
  return total;
}

}  // namespace signpost
