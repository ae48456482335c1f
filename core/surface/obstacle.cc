#include "core/surface/obstacle.h"

#include <numbers>

#include "core/surface/convex_parts.h"
#include "core/surface/obstacle_floor.h"

namespace signpost {
namespace {

// A polygon of so many sides stands for a circle. It lies round it, 2% or 0.5% out at its corners.
constexpr int kSidesOfGrowth = 16;
constexpr int kSidesOfCircle = 32;

// The convex parts of the shape, in steps of the lattice.
absl::StatusOr<std::vector<std::vector<Position>>> PartsOf(const Lattice& lattice,
                                                           const ObstacleShape& shape) {
  // The shape may reach far outside the surface, so it is cut up on a lattice of its own.
  Box box{shape.corners[0], shape.corners[0]};
  for (const Position& corner : shape.corners) box.Add(corner);
  const Lattice own(box, UpAxis::kZ);
  std::vector<PlanPoint> points;
  std::vector<Position> loose;
  for (const Position& corner : shape.corners) {
    if (!points.empty() && (own.ToPoint(corner) == points.back())) continue;
    points.push_back(own.ToPoint(corner));
    loose.push_back(lattice.ToLoose(AtHeight(corner, 0, lattice.up())));
  }
  if (points.size() > 1 && points.back() == points.front()) {
    points.pop_back();
    loose.pop_back();
  }
  if (ConvexHull(points).size() < 3) return std::vector(1, loose);
  if (DoubleArea(points) < 0) {
    std::ranges::reverse(points);
    std::ranges::reverse(loose);
  }
  std::vector<std::vector<Position>> parts;
  for (const std::vector<uint32_t>& part : ConvexParts(points)) {
    parts.emplace_back();
    for (const uint32_t corner : part) parts.back().push_back(loose[corner]);
  }
  if (parts.empty())
    return Invalid("the polygon crosses itself; list its points in order round it");
  return parts;
}

// The outline round all that is within `reach` of a convex part, as far as the lattice goes.
std::vector<PlanPoint> Grown(const std::vector<Position>& part, double reach) {
  const int sides = reach <= kSeal ? 4 : (part.size() == 1 ? kSidesOfCircle : kSidesOfGrowth);
  const double half_angle = std::numbers::pi / sides;
  std::vector<Position> points;
  Box box{part[0], part[0]};
  for (int side = 0; side < sides; ++side) {
    const double angle = (2 * side + 1) * half_angle;
    const Position offset =
        Position{std::cos(angle), std::sin(angle)} * (reach / std::cos(half_angle));
    for (const Position& corner : part) box.Add(points.emplace_back(corner + offset));
  }
  const auto hull_on = [&](const Lattice& lattice) {
    std::vector<PlanPoint> rounded(points.size());
    std::ranges::transform(points, rounded.begin(),
                           [&](const Position& point) { return lattice.ToPoint(point); });
    const std::vector<PlanPoint> hull = ConvexHull(std::move(rounded));
    std::vector<Position> corners(hull.size());
    std::ranges::transform(hull, corners.begin(),
                           [&](PlanPoint corner) { return lattice.ToPosition(corner, 0); });
    return corners;
  };
  constexpr int32_t kFar = Lattice::kReach;
  if (std::max({-box.low.x, -box.low.y, box.high.x, box.high.y}) > kFar) {
    const std::array<PlanPoint, 4> all = {
        {{-kFar, -kFar}, {kFar, -kFar}, {kFar, kFar}, {-kFar, kFar}}};
    points = Clipped(hull_on(Lattice(box, UpAxis::kZ)), all);
  }
  std::vector<PlanPoint> rounded(points.size());
  std::ranges::transform(points, rounded.begin(), Rounded);
  return ConvexHull(std::move(rounded));
}

}  // namespace

absl::StatusOr<Obstacle> Obstacle::Of(const Surface& surface, const ObstacleShape& shape,
                                      const std::optional<Corner>& middle) {
  SP_ASSIGN_OR_RETURN(const auto parts, PartsOf(surface.lattice(), shape));
  const double reach = (shape.radius + shape.growth) / surface.lattice().step() + kSeal;
  Obstacle obstacle;
  for (const std::vector<Position>& part : parts) {
    const std::vector<PlanPoint> outline = Grown(part, reach);
    if (outline.size() < 3) continue;
    Standing standing = StandOnFloor(surface, shape, outline);
    obstacle.is_over_ground_ |= standing.is_over_ground;
    std::ranges::move(standing.pieces, std::back_inserter(obstacle.pieces_));
  }
  for (const Piece& piece : obstacle.pieces_) {
    obstacle.AddPosts(surface, piece);
    obstacle.AddPostsWhereItEnds(surface, piece);
  }
  if (middle) obstacle.posts_.push_back(*middle);
  obstacle.Look(surface);
  return obstacle;
}

void Obstacle::AddPosts(const Surface& surface, const Piece& piece) {
  const std::vector<PlanPoint>& outline = piece.outline;
  for (size_t i = 0; i < outline.size(); ++i) {
    const PlanPoint point = outline[i];
    for (const uint32_t item : surface.buckets().At(point)) {
      const Spot spot{PolygonIndex{item}, point};
      const auto stands_there = [&](const Piece& each) {
        return std::ranges::binary_search(each.floor, spot.polygon);
      };
      const auto covers = [&](const Piece& each) {
        return stands_there(each) && Enters(each.outline, point, point);
      };
      if (!stands_there(piece) || !surface.Holds(spot.polygon, point) ||
          std::ranges::any_of(pieces_, covers))
        continue;
      posts_.push_back({spot, surface.PositionOf(spot),
                        outline[(i + outline.size() - 1) % outline.size()] - point,
                        outline[(i + 1) % outline.size()] - point});
    }
  }
}

// On stairs or a hill, the blocked ground may end within the outline, at the side of a polygon.
// Routes bend just beyond the ends of such a side.
void Obstacle::AddPostsWhereItEnds(const Surface& surface, const Piece& piece) {
  constexpr double kClear = 8 * kSeal;
  for (const PolygonIndex polygon : piece.floor) {
    for (const SideIndex side : surface.sides(polygon)) {
      const PolygonIndex open = surface.beyond(side);
      const PlanPoint a = surface.point(side);
      const PlanPoint b = surface.point(surface.After(polygon, side));
      if (open == kWall || std::ranges::binary_search(piece.floor, open) ||
          !Enters(piece.outline, a, b))
        continue;
      const Stretch inside = StretchIn(piece.outline, Loose(a), Loose(b)).value_or(Stretch());
      const Position along = Loose(b - a) * (kClear / Length(b - a));
      const Position outwards{along.y, -along.x};
      for (const Position& post : {Between(Loose(a), Loose(b), inside.begin) - along + outwards,
                                   Between(Loose(a), Loose(b), inside.end) + along + outwards}) {
        const Surface::Stop stop =
            surface.Follow({open, surface.center(open)}, Rounded(post),
                           [](PolygonIndex, const Stretch&) { return true; });
        const Spot spot{stop.polygon, Rounded(post)};
        if (stop.is_at_end) posts_.push_back({spot, surface.PositionOf(spot)});
      }
    }
  }
}

void Obstacle::Look(const Surface& surface) {
  std::vector<std::pair<PolygonIndex, Glimpse>> found;
  for (uint32_t post = 0; post < posts_.size(); ++post) {
    Sweep(surface, posts_[post], [&](PolygonIndex polygon, const Cone& cone) {
      found.emplace_back(polygon, Glimpse{posts_[post].spot.point, cone, post});
    });
  }
  std::ranges::stable_sort(found, {}, &std::pair<PolygonIndex, Glimpse>::first);
  glimpsed_from_.reserve(found.size());
  glimpses_.reserve(found.size());
  for (const auto& [polygon, glimpse] : found) {
    glimpsed_from_.push_back(polygon);
    glimpses_.push_back(glimpse);
  }
}

size_t Obstacle::bytes() const {
  size_t total = sizeof(Obstacle) + posts_.size() * sizeof(Corner) +
                 glimpses_.size() * (sizeof(Glimpse) + sizeof(PolygonIndex));
  for (const Piece& piece : pieces_)
    total += sizeof(Piece) + piece.outline.size() * sizeof(PlanPoint) +
             piece.floor.size() * sizeof(PolygonIndex);
  return total;
}

}  // namespace signpost
