#include "core/surface/obstacle.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <numbers>

#include "core/surface/convex_parts.h"

namespace signpost {
namespace {

// A polygon of so many sides stands for a circle. It lies round it, 2% or 0.5% out at its corners.
constexpr int kSidesOfGrowth = 16;
constexpr int kSidesOfCircle = 32;
// Every piece is grown by this many steps of the lattice at least, so that two which touch, or one
// that touches a wall, leave no crack between them.
constexpr double kSeal = 4;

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

// Finds the polygons on which one piece stands. Ground that is joined within the piece's outline
// makes a *patch*, which is blocked as a whole or not at all. So the blocked ground ends only at
// walls and at the outline, and a ramp that the piece stands on is blocked from side to side.
class FloorFinder {
 public:
  FloorFinder(const Surface& surface, const ObstacleShape& shape,
              std::span<const PlanPoint> outline)
      : surface_(surface), shape_(shape), outline_(outline) {
    for (const uint32_t item : surface.buckets().Near(outline)) Measure(PolygonIndex{item});
    for (const PolygonIndex polygon : overlapped_) {
      if (overlaps_[polygon].patch == kNoPatch) Flood(polygon);
    }
  }

  bool is_over_ground() const { return !patches_.empty(); }

  std::vector<PolygonIndex> Choose() {
    std::vector<std::pair<double, size_t>> by_gap;
    by_gap.reserve(patches_.size());
    for (const Patch& patch : patches_) by_gap.emplace_back(patch.gap, by_gap.size());
    std::ranges::sort(by_gap);
    if (!shape_.spans_floors && patches_.size() > 1) FindStacks();
    std::vector<PolygonIndex> floor;
    for (const auto& [gap, index] : by_gap) {
      Patch& patch = patches_[index];
      patch.is_blocked =
          patch.is_in_reach && std::ranges::none_of(patch.stacked, [&](size_t other) {
            return patches_[other].is_blocked;
          });
      if (patch.is_blocked) floor.insert(floor.end(), patch.polygons.begin(), patch.polygons.end());
    }
    std::ranges::sort(floor);
    return floor;
  }

 private:
  static constexpr size_t kNoPatch = SIZE_MAX;

  // The part of a polygon that is within the outline.
  struct Overlap {
    PlanPoint middle;
    ObstacleShape::Heights heights{INFINITY, -INFINITY};
    size_t patch = kNoPatch;
  };
  struct Patch {
    std::vector<PolygonIndex> polygons{};
    bool is_in_reach = false;
    double gap = INFINITY;                  // From the middle of the shape's heights.
    absl::flat_hash_set<size_t> stacked{};  // The patches above or below it.
    bool is_blocked = false;
  };

  void Measure(PolygonIndex polygon) {
    const std::span<const PlanPoint> own = surface_.outline(polygon);
    std::vector<Position> shared(own.size());
    std::ranges::transform(own, shared.begin(), Loose);
    shared = Clipped(std::move(shared), outline_);
    if (shared.empty()) return;
    overlapped_.push_back(polygon);
    Overlap& overlap = overlaps_[polygon];
    shared.push_back(MiddleOf(shared));
    overlap.middle = Rounded(shared.back());
    for (const Position& point : shared) {
      const double height = surface_.HeightAt(polygon, point);
      overlap.heights = {std::min(overlap.heights.bottom, height),
                         std::max(overlap.heights.top, height)};
    }
  }

  void Flood(PolygonIndex first) {
    overlaps_[first].patch = patches_.size();
    Patch& patch = patches_.emplace_back(Patch{{first}});
    const auto [bottom, top] = shape_.heights;
    for (size_t i = 0; i < patch.polygons.size(); ++i) {
      const PolygonIndex polygon = patch.polygons[i];
      const auto [low, high] = overlaps_[polygon].heights;
      patch.is_in_reach |= low <= top && high >= bottom;
      const double middle = (bottom + top) / 2;
      patch.gap = std::min(patch.gap, std::abs(middle - std::clamp(middle, low, high)));
      for (const SideIndex side : surface_.sides(polygon)) {
        const auto next = overlaps_.find(surface_.beyond(side));
        if (next == overlaps_.end() || next->second.patch != kNoPatch ||
            !Enters(outline_, surface_.point(side), surface_.point(surface_.After(polygon, side))))
          continue;
        next->second.patch = patches_.size() - 1;
        patch.polygons.push_back(next->first);
      }
    }
  }

  void FindStacks() {
    for (const auto& [polygon, overlap] : overlaps_) {
      const double height = surface_.HeightAt(polygon, Loose(overlap.middle));
      for (const uint32_t item : surface_.buckets().At(overlap.middle)) {
        const auto other = overlaps_.find(PolygonIndex{item});
        if (other == overlaps_.end() || other->second.patch == overlap.patch ||
            !surface_.Holds(other->first, overlap.middle) ||
            std::abs(surface_.HeightAt(other->first, Loose(overlap.middle)) - height) <=
                surface_.height_tolerance())
          continue;
        patches_[overlap.patch].stacked.insert(other->second.patch);
        patches_[other->second.patch].stacked.insert(overlap.patch);
      }
    }
  }

  const Surface& surface_;
  const ObstacleShape& shape_;
  const std::span<const PlanPoint> outline_;
  std::vector<PolygonIndex> overlapped_;  // Ascending.
  absl::flat_hash_map<PolygonIndex, Overlap> overlaps_;
  std::vector<Patch> patches_;
};

}  // namespace

absl::StatusOr<Obstacle> Obstacle::Of(const Surface& surface, const ObstacleShape& shape,
                                      const std::optional<Corner>& middle) {
  SP_ASSIGN_OR_RETURN(const auto parts, PartsOf(surface.lattice(), shape));
  const double reach = (shape.radius + shape.growth) / surface.lattice().step() + kSeal;
  Obstacle obstacle;
  for (const std::vector<Position>& part : parts) {
    std::vector<PlanPoint> outline = Grown(part, reach);
    if (outline.size() < 3) continue;
    FloorFinder finder(surface, shape, outline);
    obstacle.is_over_ground_ |= finder.is_over_ground();
    std::vector<PolygonIndex> floor = finder.Choose();
    const PlanBox box = PlanBox::Of(outline);
    if (!floor.empty()) obstacle.pieces_.push_back({std::move(outline), box, std::move(floor)});
  }
  for (const Piece& piece : obstacle.pieces_) obstacle.AddPosts(surface, piece);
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
