#include "core/crowd/near_walls.h"

#include "core/graph/walkways.h"
#include "core/query/clear_walk.h"

namespace signpost {
namespace {

constexpr size_t kMaxNearWalls = 48;
constexpr size_t kMaxNearPolygons = 256;
constexpr double kMaxReachInCells = 16;

}  // namespace

double NearWalls::ClearanceFor(double radius) const {
  const Graph& graph = map_.graph();
  if (graph.has_surface()) return std::max(radius - graph.ground()->surface().agent_radius(), 0.0);
  return std::max(radius - static_cast<double>(map_.costs().footprint() - 1) / 2, 0.0);
}

double NearWalls::Collect(const Location& body, double reach) {
  walls_.clear();
  place_ = OnGround(body.point, body.spot ? map_.graph().up_axis() : UpAxis::kZ);
  reach_ = reach;
  if (body.spot) CollectOnSurface(*body.spot);
  if (body.cell && body.is_exact && !map_.costs().CoversClosed(*body.cell)) CollectAmongCells();
  Spend(map_.work, 8 + walls_.size());
  std::ranges::sort(walls_, {}, &Wall::distance);
  if (walls_.size() > kMaxNearWalls) {
    reach_ = std::min(reach_, walls_[kMaxNearWalls].distance);
    walls_.resize(kMaxNearWalls);
  }
  return reach_;
}

void NearWalls::Offer(const Position& a, const Position& b) {
  Wall wall{a, b, 0};
  wall.distance = Distance(wall.NearestTo(place_), place_);
  if (wall.distance <= reach_) walls_.push_back(wall);
}

void NearWalls::CollectAmongCells() {
  const Costs& costs = map_.costs();
  const Graph& graph = map_.graph();
  reach_ = std::min(reach_, kMaxReachInCells);
  const auto open_at = [&](int64_t x, int64_t y) {
    const NodeIndex node = graph.FindCell(x, y);
    return node != kNoNode && !costs.barred(node) ? node : kNoNode;
  };
  const auto cell_of = [](double value) { return static_cast<int64_t>(value + 64.5) - 64; };
  const bool may_have_closed_steps = costs.edits().changes_arcs();
  Spend(map_.work, static_cast<size_t>(4 * reach_ * reach_));
  for (int64_t y = cell_of(place_.y - reach_); y <= cell_of(place_.y + reach_); ++y) {
    for (int64_t x = cell_of(place_.x - reach_); x <= cell_of(place_.x + reach_); ++x) {
      const NodeIndex own = open_at(x, y);
      if (own == kNoNode) continue;
      for (const auto& [dx, dy] : {std::pair(1, 0), {0, 1}, {-1, 0}, {0, -1}}) {
        const NodeIndex beside = open_at(x + dx, y + dy);
        if (beside != kNoNode && !(may_have_closed_steps && IsStepClosed(costs, own, beside)))
          continue;
        const Position half{dx / 2.0, dy / 2.0};
        const Position face = graph.position(own) + half;
        Offer(face - LeftOf(half), face + LeftOf(half));
      }
    }
  }
}

void NearWalls::CollectOnSurface(const Spot& spot) {
  const Walkways& ways = map_.costs().walkways();
  const Surface& surface = ways.ground().surface();
  const Lattice& lattice = surface.lattice();
  const auto in_plan = [&](PlanPoint point) {
    return OnGround(lattice.ToPosition(point, 0), lattice.up());
  };
  const PlanBox near = PlanBox::Around(spot.point, reach_ / lattice.step());
  absl::InlinedVector<const PlanPoint*, 4> outlines;
  const auto add_piece = [&](std::span<const PlanPoint> outline) {
    if (std::ranges::find(outlines, outline.data()) != outlines.end()) return;
    outlines.push_back(outline.data());
    if (Enters(outline, spot.point, spot.point)) return;
    for (PlanPoint from = outline.back(); const PlanPoint to : outline)
      Offer(in_plan(to), in_plan(std::exchange(from, to)));
  };
  polygons_ = {spot.polygon};
  for (size_t i = 0; i < polygons_.size(); ++i) {
    const PolygonIndex polygon = polygons_[i];
    Spend(map_.work, surface.sides(polygon).size());
    ways.obstacles().ForEachPieceOn(polygon, near, add_piece);
    for (const SideIndex side : surface.sides(polygon)) {
      const PlanPoint a = surface.point(side);
      const PlanPoint b = surface.point(surface.After(polygon, side));
      if (!PlanBox::Of(a, b).Touches(near)) continue;
      const PolygonIndex next = surface.beyond(side);
      if (next == kWall) Offer(in_plan(a), in_plan(b));
      if (next == kWall || std::ranges::find(polygons_, next) != polygons_.end()) continue;
      const double distance = DistanceToSegment(in_plan(a), in_plan(b), place_);
      if (polygons_.size() == kMaxNearPolygons) reach_ = std::min(reach_, distance);
      if (distance < reach_) polygons_.push_back(next);
    }
  }
}

bool NearWalls::HasNoWallAhead(const Position& point, const Position& way, double distance) const {
  return std::ranges::none_of(walls_, [&](const Wall& wall) {
    const Position offset = wall.NearestTo(point) - point;
    return LengthOf(offset) < distance && Dot(offset, way) > 0.3 * LengthOf(offset) * LengthOf(way);
  });
}

double NearWalls::RoomAt(const Position& point, const Position& inward, double wanted) const {
  // No two walls of a grid are less than a cell apart.
  if (!map_.graph().has_surface() && wanted <= 0.5) return INFINITY;
  double gap = INFINITY;
  for (const Wall& wall : walls_) {
    const Position across = wall.NearestTo(point) - point;
    const double length = LengthOf(across);
    if (length < gap && Dot(across, inward) > 0.5 * length && Dot(wall.inward(), inward) < -0.3)
      gap = length;
  }
  return gap / 2;
}

Position NearWalls::AwayFromWalls(const Position& point, double clearance) const {
  // At a corner, the way out is between the two walls.
  const double touching = 1e-3 * clearance;
  Position out;
  for (const Wall& wall : walls_) {
    if (Distance(wall.NearestTo(point), point) < touching) out = out + wall.inward();
  }
  Position moved = LengthOf(out) > 1e-6 ? point + out * (2 * touching / LengthOf(out)) : point;
  // The wall that it is deepest in comes first, so that the ends of its neighbours do not push it
  // along.
  for (int round = 0; round < 4; ++round) {
    Position push;
    for (const Wall& wall : walls_) {
      const Position nearest = wall.NearestTo(moved);
      const double distance = Distance(nearest, moved);
      if (distance >= clearance - LengthOf(push) || distance == 0 ||
          Dot(moved - nearest, wall.inward()) <= 0)
        continue;
      const Position away = (moved - nearest) * (1 / distance);
      const double lack = std::min(clearance, RoomAt(nearest, away, clearance)) - distance;
      if (lack > LengthOf(push)) push = away * lack;
    }
    if (LengthOf(push) < touching) break;
    moved = moved + push;
  }
  return moved;
}

void NearWalls::AddBounds(const Position& place, double clearance, double seconds, double max_speed,
                          std::vector<VelocityBound>& bounds) const {
  const double touching = map_.extent().tolerance();
  absl::InlinedVector<std::pair<Position, Position>, 8> heeded;  // A point and the way to it.
  for (const Wall& wall : walls_) {
    if (wall.distance > clearance + max_speed * seconds) break;
    if (Dot(place - wall.a, wall.inward()) < -touching) continue;
    // A wall that lies behind a nearer one's line would only slow a body that slides along both.
    const auto hides = [&](const auto& line) {
      return std::min(Dot(wall.a - line.first, line.second),
                      Dot(wall.b - line.first, line.second)) > -touching;
    };
    if (std::ranges::any_of(heeded, hides)) continue;
    const Position nearest = wall.NearestTo(place);
    const Position towards =
        wall.distance > touching ? (nearest - place) * (1 / wall.distance) : wall.inward() * -1;
    heeded.emplace_back(nearest, towards);
    const double kept = std::min(clearance, 0.98 * RoomAt(nearest, towards * -1, clearance));
    bounds.push_back({towards, std::max(wall.distance - kept, 0.0) / seconds});
  }
}

}  // namespace signpost
