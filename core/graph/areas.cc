#include "core/graph/areas.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/graph/outline_in_plan.h"
#include "core/surface/ground.h"
#include "core/surface/obstacle.h"

namespace signpost {
namespace {

using ShapeKind = AreaShape::Kind;

// Floors of a warehouse are further apart than this, in metres.
constexpr double kHeightOfAFloorsArea = 1;

absl::Status OutsideTheMap() {
  return Invalid("it lies outside the map; check its coordinates and their order");
}

absl::Status OffEveryFloor() {
  return Invalid(
      "it lies above or below all that it could cover; give its height, or max_vertical_distance");
}

absl::Status CheckShape(const AreaShape& shape) {
  const size_t count = shape.points.size();
  if (shape.kind == ShapeKind::kPolygon && (count < 3 || count > kMaxAreaPoints))
    return Invalid("the polygon has {}; it needs from 3 to {}", Count(count, "point"),
                   kMaxAreaPoints);
  if (shape.kind == ShapeKind::kCircle &&
      !(count == 1 && shape.radius > 0 && shape.radius <= kMaxCoordinate))
    return Invalid("the circle needs a center, and a radius above 0 and up to {:g}",
                   kMaxCoordinate);
  if (shape.kind == ShapeKind::kBox && count != 2) return Invalid("the box needs a min and a max");
  if (!(shape.max_vertical_distance.value_or(0) >= 0))
    return Invalid("max_vertical_distance must be a number that is not negative");
  return absl::OkStatus();
}

}  // namespace

// A shape in the graph's own coordinates, with the heights that it reaches.
class AreaSolid {
 public:
  static absl::StatusOr<AreaSolid> Of(const Graph& graph, const AreaShape& shape) {
    if (!graph.has_positions()) return Invalid("the map has no positions, so it can have no areas");
    if (graph.open_floor())
      return Invalid("a map of waypoints can have no areas; upload the grid without --waypoints");
    SP_RETURN_IF_ERROR(CheckShape(shape));
    const UpAxis up = UpAxisOf(graph);
    std::vector<Position> corners;
    double bottom = INFINITY;
    double top = -INFINITY;
    for (const Position& given : CornersOf(graph, shape)) {
      SP_ASSIGN_OR_RETURN(const Position corner, graph.FromGiven(given));
      corners.push_back(OnGround(corner, up));
      bottom = std::min(bottom, Height(corner, up));
      top = std::max(top, Height(corner, up));
    }
    AreaSolid solid({std::move(corners), shape.radius / graph.unit()}, up);
    const Position size = solid.outline.box().high - solid.outline.box().low;
    solid.has_stated_heights =
        shape.max_vertical_distance || (shape.kind == ShapeKind::kBox && top > bottom);
    double reach = graph.layout() ? kHeightOfAFloorsArea : std::min(size.x, size.y) / 2;
    if (solid.has_stated_heights) reach = shape.max_vertical_distance.value_or(0) / graph.unit();
    solid.bottom_ = bottom - reach;
    solid.top_ = top + reach;
    return solid;
  }

  // Requires a graph with a surface. Returns null if the shape stands on no ground.
  absl::StatusOr<std::shared_ptr<const Obstacle>> StandOn(const Graph& graph,
                                                          const AreaShape& shape) const {
    const Surface& surface = graph.ground()->surface();
    ObstacleShape standing{CornersOf(graph, shape), shape.radius, surface.agent_radius()};
    for (Position& corner : standing.corners) corner = OnGround(corner, up_);
    // An agent is blocked if any of its body would be in the shape.
    const double slack = 2 * surface.height_tolerance();
    const double headroom = std::max(surface.agent_height() - slack, slack);
    standing.heights = {bottom_ - headroom, top_ + (has_stated_heights ? slack : headroom)};
    standing.spans_floors = has_stated_heights;
    SP_ASSIGN_OR_RETURN(Obstacle obstacle, Obstacle::Of(surface, standing));
    if (!obstacle.pieces().empty()) return std::make_shared<const Obstacle>(std::move(obstacle));
    if (obstacle.is_over_ground() && !has_stated_heights) return OffEveryFloor();
    const Box& box = outline.box();
    if (!PlanBox::Of(surface.lattice().ToPoint(AtHeight(box.low, 0, up_)),
                     surface.lattice().ToPoint(AtHeight(box.high, 0, up_)))
             .Touches(surface.buckets().box()))
      return OutsideTheMap();
    return nullptr;
  }

  bool Contains(const Position& point) const { return Touches(point, point); }
  bool TouchesInPlan(const Position& a, const Position& b) const {
    return outline.Touches(OnGround(a, up_), OnGround(b, up_));
  }
  bool Touches(const Position& a, const Position& b) const {
    const double start = Height(a, up_);
    const double rise = Height(b, up_) - start;
    if (rise == 0) return start >= bottom_ && start <= top_ && TouchesInPlan(a, b);
    // Only the part of a slope that is between the two heights counts.
    const auto [enters, leaves] = std::minmax({(bottom_ - start) / rise, (top_ - start) / rise});
    return enters <= 1 && leaves >= 0 &&
           TouchesInPlan(Between(a, b, std::max(enters, 0.0)),
                         Between(a, b, std::min(leaves, 1.0)));
  }

  OutlineInPlan outline;
  bool has_stated_heights = false;

 private:
  AreaSolid(OutlineInPlan in_plan, UpAxis up) : outline(std::move(in_plan)), up_(up) {}

  UpAxis up_;
  double bottom_ = 0;
  double top_ = 0;
};

namespace {

// Returns false if the outline lies outside the grid.
bool CoverCells(const Graph& graph, const OutlineInPlan& outline, Coverage& coverage) {
  const Box& box = outline.box();
  const double width = graph.grid()->width;
  const double height = graph.grid()->height;
  if (box.high.x < -0.5 || box.low.x > width - 0.5 || box.high.y < -0.5 || box.low.y > height - 0.5)
    return false;
  const auto first = [](double low) { return static_cast<int64_t>(std::max(low, 0.0)); };
  const auto last = [](double high, double size) {
    return static_cast<int64_t>(std::min(high, size - 1));
  };
  for (int64_t y = first(box.low.y); y <= last(box.high.y, height); ++y) {
    for (int64_t x = first(box.low.x); x <= last(box.high.x, width); ++x) {
      const NodeIndex cell = graph.FindCell(x, y);
      if (cell != kNoNode && outline.Contains(graph.position(cell))) coverage.nodes.push_back(cell);
    }
  }
  return true;
}

// What a pass over the nodes that are no cells, and the listed edges, has seen.
struct Surroundings {
  std::optional<Box> box;  // Of those nodes, in plan.
  bool has_part_in_plan = false;
  bool has_leap_through_it = false;
};

Surroundings CoverListedParts(const Graph& graph, const AreaSolid& solid, Coverage& coverage) {
  Surroundings seen;
  const auto cover_node = [&](NodeIndex node) {
    if (!graph.has_position(node) || graph.has_surface()) return;
    const Position ground = OnGround(graph.position(node), UpAxisOf(graph));
    if (!seen.box) seen.box = {ground, ground};
    seen.box->Add(ground);
    if (!solid.outline.Contains(ground)) return;
    seen.has_part_in_plan = true;
    if (solid.Contains(graph.position(node))) coverage.nodes.push_back(node);
  };
  // Nodes are in order of id, so the cells lie together among them.
  size_t low = 0;
  for (; low < graph.node_count() && !graph.is_cell(graph.nodes()[low]); ++low)
    cover_node(graph.nodes()[low]);
  for (size_t high = graph.node_count(); high > low && !graph.is_cell(graph.nodes()[high - 1]);
       --high)
    cover_node(graph.nodes()[high - 1]);
  std::ranges::sort(coverage.nodes);

  const auto is_covered = [&](NodeIndex node) {
    return std::ranges::binary_search(coverage.nodes, node);
  };
  for (const Edge& edge : graph.listed_edges()) {
    if (!graph.has_position(edge.source) || !graph.has_position(edge.target) ||
        (edge.is_link && graph.has_surface()))
      continue;
    const Position& a = graph.position(edge.source);
    const Position& b = graph.position(edge.target);
    if (!solid.TouchesInPlan(a, b)) continue;
    seen.has_part_in_plan = true;
    if (!solid.Touches(a, b) || is_covered(edge.source) || is_covered(edge.target)) continue;
    for (const NodeIndex end : {edge.source, edge.target}) {
      for (const ArcIndex arc : graph.arcs(end)) {
        if (&graph.edge(arc) != &edge) continue;
        seen.has_leap_through_it |= graph.is_leap(arc);
        if (!graph.is_leap(arc)) coverage.arcs.push_back(arc);
      }
    }
  }
  std::ranges::sort(coverage.arcs);
  return seen;
}

absl::StatusOr<Coverage> CoverSolid(const Graph& graph, const AreaSolid& solid) {
  Coverage coverage;
  const bool is_over_grid = graph.grid() && CoverCells(graph, solid.outline, coverage);
  const Surroundings seen = CoverListedParts(graph, solid, coverage);
  if (!coverage.empty() || is_over_grid || graph.has_surface()) return coverage;
  const Box& box = solid.outline.box();
  if (!seen.box || box.high.x < seen.box->low.x || box.low.x > seen.box->high.x ||
      box.high.y < seen.box->low.y || box.low.y > seen.box->high.y)
    return OutsideTheMap();
  if (seen.has_part_in_plan && !seen.has_leap_through_it && !solid.has_stated_heights)
    return OffEveryFloor();
  return coverage;
}

// A node's factor is on entering it, so the walk out of an area has to be priced by itself.
void AddListedArcsOut(const Graph& graph, Coverage& coverage) {
  if (graph.listed_edges().empty()) return;
  for (const NodeIndex node : coverage.nodes) {
    for (const ArcIndex arc : graph.arcs(node)) {
      if (!graph.is_grid_step(arc) && !graph.is_leap(arc) &&
          !std::ranges::binary_search(coverage.nodes, graph.head(arc)))
        coverage.arcs.push_back(arc);
    }
  }
}

}  // namespace

UpAxis UpAxisOf(const Graph& graph) { return graph.grid() ? UpAxis::kZ : graph.up_axis(); }

std::vector<Position> CornersOf(const Graph& graph, const AreaShape& shape) {
  if (shape.kind != ShapeKind::kBox) return shape.points;
  const UpAxis up = UpAxisOf(graph);
  const Position& min = shape.points[0];
  const Position& max = shape.points[1];
  const Position low = OnGround(min, up);
  const Position high = OnGround(max, up);
  const std::array corners = {min, AtHeight({high.x, low.y}, Height(min, up), up), max,
                              AtHeight({low.x, high.y}, Height(max, up), up), min};
  // A parallel of the earth is curved in the graph's coordinates.
  const int pieces = graph.geographic() ? kMaxAreaPoints / 4 : 1;
  std::vector<Position> outline;
  for (size_t side = 0; side < 4; ++side) {
    for (int piece = 0; piece < pieces; ++piece)
      outline.push_back(
          Between(corners[side], corners[side + 1], static_cast<double>(piece) / pieces));
  }
  return outline;
}

absl::StatusOr<Coverage> CoverArea(const Graph& graph, const AreaShape& shape) {
  SP_ASSIGN_OR_RETURN(const AreaSolid solid, AreaSolid::Of(graph, shape));
  if (graph.has_surface()) SP_RETURN_IF_ERROR(solid.StandOn(graph, shape).status());
  return CoverSolid(graph, solid);
}

size_t Areas::Area::CoveredCount() const {
  size_t count = coverage.nodes.size() + coverage.arcs.size();
  if (!obstacle) return count;
  for (const Obstacle::Piece& piece : obstacle->pieces()) count += piece.floor.size();
  return count + obstacle->glimpses().size();
}

std::vector<std::shared_ptr<const Obstacle>> Areas::ListObstacles() const {
  std::vector<std::pair<std::string_view, std::shared_ptr<const Obstacle>>> named;
  by_name_.ForEach([&](const std::string& name, const auto& area) {
    if (area->obstacle) named.emplace_back(name, area->obstacle);
  });
  std::ranges::sort(named);
  std::vector<std::shared_ptr<const Obstacle>> obstacles;
  obstacles.reserve(named.size());
  for (auto& [name, obstacle] : named) obstacles.push_back(std::move(obstacle));
  return obstacles;
}

void Areas::CountIn(const std::shared_ptr<MemoryBudget>& budget) {
  budget_ = budget;
  by_name_.CountIn(budget);
  nodes_.CountIn(budget);
  arcs_.CountIn(budget);
}

absl::Status Areas::Set(const Graph& graph, const std::string& name, const AreaShape& shape,
                        double factor) {
  const std::shared_ptr<const Area>* known = by_name_.Find(name);
  if (known != nullptr && (*known)->shape == shape && (*known)->factor == factor)
    return absl::OkStatus();
  SP_ASSIGN_OR_RETURN(AreaSolid solid, AreaSolid::Of(graph, shape));
  const auto area = std::make_shared<Area>(shape, factor);
  if (factor != 1) {
    SP_ASSIGN_OR_RETURN(area->coverage, CoverSolid(graph, solid));
    if (graph.has_surface()) {
      SP_ASSIGN_OR_RETURN(area->obstacle, solid.StandOn(graph, shape));
    }
    if (std::isinf(factor)) {
      area->solid = std::make_shared<AreaSolid>(std::move(solid));
    } else {
      AddListedArcsOut(graph, area->coverage);
    }
  }
  Erase(name);
  const auto add = [&area](auto& by_part, const auto& parts) {
    for (const auto part : parts) {
      const Covering* old = by_part.Find(part);
      Covering areas = old != nullptr ? *old : Covering();
      areas.insert(std::ranges::upper_bound(areas, area->factor, {}, &Area::factor), area);
      by_part.Set(part, std::move(areas));
    }
  };
  add(nodes_, area->coverage.nodes);
  add(arcs_, area->coverage.arcs);
  const size_t count = area->coverage.nodes.size() + area->coverage.arcs.size();
  covered_count_ += area->CoveredCount();
  obstacle_count_ += area->obstacle ? 1 : 0;
  if (budget_) {
    // The shape is also in the area's edits, and a part's list may be outside its entry.
    area->memory.emplace(budget_).Resize(sizeof(Area) + name.size() +
                                         4 * shape.points.size() * sizeof(Position) +
                                         count * (sizeof(NodeIndex) + sizeof(area)) +
                                         (area->obstacle ? area->obstacle->bytes() : 0));
  }
  by_name_.Set(name, area);
  return absl::OkStatus();
}

void Areas::Erase(const std::string& name) {
  const std::shared_ptr<const Area>* found = by_name_.Find(name);
  if (found == nullptr) return;
  const std::shared_ptr<const Area> area = *found;
  const auto remove = [&area](auto& by_part, const auto& parts) {
    for (const auto part : parts) {
      Covering areas = *by_part.Find(part);
      areas.erase(std::ranges::find(areas, area));
      if (areas.empty()) {
        by_part.Erase(part);
      } else {
        by_part.Set(part, std::move(areas));
      }
    }
  };
  remove(nodes_, area->coverage.nodes);
  remove(arcs_, area->coverage.arcs);
  covered_count_ -= area->CoveredCount();
  obstacle_count_ -= area->obstacle ? 1 : 0;
  by_name_.Erase(name);
}

template <class Test>
bool Areas::AnyClosedOn(const Graph& graph, ArcIndex arc, const Test& test) const {
  const Edge& edge = graph.edge(arc);
  for (const Covering* areas :
       {arcs_.Find(arc), nodes_.Find(edge.source), nodes_.Find(edge.target)}) {
    if (areas != nullptr && std::ranges::any_of(*areas, [&](const auto& area) {
          return area->solid && test(*area->solid);
        }))
      return true;
  }
  return false;
}

bool Areas::Enters(const Graph& graph, ArcIndex arc, const Position& from,
                   const Position& to) const {
  return AnyClosedOn(graph, arc, [&](const AreaSolid& solid) {
    return !solid.Contains(from) && solid.Touches(from, to);
  });
}

bool Areas::Holds(const Graph& graph, ArcIndex arc, const Position& point) const {
  return AnyClosedOn(graph, arc, [&](const AreaSolid& solid) { return solid.Contains(point); });
}

const AreaShape* Areas::ShapeOf(const std::string& name) const {
  const std::shared_ptr<const Area>* found = by_name_.Find(name);
  return found != nullptr ? &(*found)->shape : nullptr;
}

void Areas::AddDifferences(const Areas& other, Coverage& differences) const {
  nodes_.ForEachDifference(other.nodes_,
                           [&](NodeIndex node, auto, auto) { differences.nodes.push_back(node); });
  arcs_.ForEachDifference(other.arcs_,
                          [&](ArcIndex arc, auto, auto) { differences.arcs.push_back(arc); });
}

Areas::Effect Areas::EffectOf(const Covering* areas) {
  Effect effect;
  if (areas == nullptr) return effect;
  for (const std::shared_ptr<const Area>& area : *areas) {
    if (std::isinf(area->factor)) {
      effect.closed = true;
    } else {
      effect.factor = std::clamp(effect.factor * area->factor, 1e-300, 1e300);
    }
  }
  return effect;
}

}  // namespace signpost
