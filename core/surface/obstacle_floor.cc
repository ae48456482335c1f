#include "core/surface/obstacle_floor.h"

#include <absl/container/flat_hash_map.h>

#include <set>

namespace signpost {
namespace {

// Finds the polygons on which one piece stands. Ground that is joined within the piece's outline
// makes a *patch*, so a ramp that the piece stands on is blocked from side to side. Stairs may join
// two floors into one patch, which is then blocked only until it runs over or under itself.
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

  // The first piece has the whole outline. One polygon may hold both a ramp and the floor at its
  // top, and then gets a smaller piece of its own.
  std::vector<Obstacle::Piece> MakePieces() {
    const double middle = (shape_.heights.bottom + shape_.heights.top) / 2;
    const auto [bottom, top] = shape_.spans_floors
                                   ? shape_.heights
                                   : ObstacleShape::Heights{middle - surface_.assumed_height(),
                                                            middle + surface_.assumed_height()};
    std::vector<Obstacle::Piece> pieces = {{{outline_.begin(), outline_.end()}, {}, {}}};
    for (const PolygonIndex polygon : Choose()) {
      const auto [low, high] = overlaps_[polygon].heights;
      if ((low < bottom || high > top) && low <= top && high >= bottom &&
          (shape_.spans_floors || IsStackedWithBlocked(polygon))) {
        pieces.push_back({OutlineBetween(polygon, bottom, top), {}, {polygon}});
      } else {
        pieces.front().floor.push_back(polygon);
      }
    }
    std::erase_if(
        pieces, [](const auto& piece) { return piece.floor.empty() || piece.outline.size() < 3; });
    for (Obstacle::Piece& piece : pieces) piece.box = PlanBox::Of(piece.outline);
    return pieces;
  }

 private:
  static constexpr size_t kNoPatch = SIZE_MAX;

  // The part of a polygon that is within the outline.
  struct Overlap {
    PlanPoint middle;
    ObstacleShape::Heights heights{};
    bool is_in_reach = false;
    double gap = 0;  // From the middle of the shape's heights.
    size_t patch = kNoPatch;
    std::vector<PolygonIndex> stacked{};  // Those above or below it.
    bool is_blocked = false;
  };
  struct Patch {
    std::vector<PolygonIndex> polygons{};
    bool is_in_reach = false;
    double gap = INFINITY;
  };

  std::vector<PolygonIndex> Choose() {
    std::vector<PolygonIndex> floor;
    if (shape_.spans_floors) {
      std::ranges::copy_if(overlapped_, std::back_inserter(floor),
                           [this](PolygonIndex polygon) { return overlaps_[polygon].is_in_reach; });
      return floor;
    }
    std::vector<std::pair<double, size_t>> by_gap;
    by_gap.reserve(patches_.size());
    for (const Patch& patch : patches_) by_gap.emplace_back(patch.gap, by_gap.size());
    std::ranges::sort(by_gap);
    FindStacks();
    for (const auto& [gap, index] : by_gap) {
      const Patch& patch = patches_[index];
      const auto lies_over_blocked = [this](PolygonIndex each) {
        return IsStackedWithBlocked(each);
      };
      if (patch.is_in_reach && std::ranges::none_of(patch.polygons, lies_over_blocked))
        Block(patch, floor);
    }
    std::ranges::sort(floor);
    return floor;
  }

  // The outline round the part of the polygon that is within both outline_ and the two heights.
  std::vector<PlanPoint> OutlineBetween(PolygonIndex polygon, double bottom, double top) const {
    const std::span<const Facet> facets = surface_.facets(polygon);
    std::vector<Position> points;
    for (const Facet& facet : facets) {
      const std::vector<Position> part =
          PartInside(facets.size() == 1 ? surface_.outline(polygon) : facet.corners);
      for (size_t i = 0; i < part.size(); ++i) {
        const Position& next = part[(i + 1) % part.size()];
        const double from = facet.HeightAt(part[i]);
        const double to = facet.HeightAt(next);
        if (from >= bottom && from <= top) points.push_back(part[i]);
        for (const double limit : {bottom, top}) {
          if ((from < limit) != (to < limit))
            points.push_back(Between(part[i], next, (limit - from) / (to - from)));
        }
      }
    }
    std::vector<PlanPoint> corners;
    for (const Position& point : points) {
      for (const Position& offset : {Position{-1, -1}, {1, -1}, {1, 1}, {-1, 1}})
        corners.push_back(Rounded(point + offset * kSeal));
    }
    return corners.empty() ? corners : ConvexHull(std::move(corners));
  }

  std::vector<Position> PartInside(std::span<const PlanPoint> corners) const {
    std::vector<Position> loose(corners.size());
    std::ranges::transform(corners, loose.begin(), Loose);
    return Clipped(std::move(loose), outline_);
  }

  void Measure(PolygonIndex polygon) {
    std::vector<Position> shared = PartInside(surface_.outline(polygon));
    if (shared.empty()) return;
    overlapped_.push_back(polygon);
    Overlap& overlap = overlaps_[polygon];
    shared.push_back(MiddleOf(shared));
    overlap.middle = Rounded(shared.back());
    double low = INFINITY;
    double high = -low;
    for (const Position& point : shared) {
      const double height = surface_.HeightAt(polygon, point);
      low = std::min(low, height);
      high = std::max(high, height);
    }
    const auto [bottom, top] = shape_.heights;
    overlap.heights = {low, high};
    overlap.is_in_reach = low <= top && high >= bottom;
    overlap.gap = std::abs((bottom + top) / 2 - std::clamp((bottom + top) / 2, low, high));
  }

  // Calls visit(neighbour) for those that are joined to the polygon within the outline.
  template <class Visit>
  void ForEachBeside(PolygonIndex polygon, const Visit& visit) const {
    for (const SideIndex side : surface_.sides(polygon)) {
      if (overlaps_.contains(surface_.beyond(side)) &&
          Enters(outline_, surface_.point(side), surface_.point(surface_.After(polygon, side))))
        visit(surface_.beyond(side));
    }
  }

  void Flood(PolygonIndex first) {
    overlaps_[first].patch = patches_.size();
    Patch& patch = patches_.emplace_back(Patch{{first}});
    for (size_t i = 0; i < patch.polygons.size(); ++i) {
      const Overlap& overlap = overlaps_[patch.polygons[i]];
      patch.is_in_reach |= overlap.is_in_reach;
      patch.gap = std::min(patch.gap, overlap.gap);
      ForEachBeside(patch.polygons[i], [&](PolygonIndex next) {
        if (std::exchange(overlaps_[next].patch, patches_.size() - 1) == kNoPatch)
          patch.polygons.push_back(next);
      });
    }
  }

  // Blocks the patch outwards from the ground that is at the shape's own height.
  void Block(const Patch& patch, std::vector<PolygonIndex>& floor) {
    const double own_floor = patch.gap + surface_.assumed_height() / 2;
    std::set<std::pair<double, PolygonIndex>> waiting;
    for (const PolygonIndex polygon : patch.polygons) {
      if (overlaps_[polygon].gap <= own_floor) waiting.emplace(overlaps_[polygon].gap, polygon);
    }
    while (!waiting.empty()) {
      const auto [gap, polygon] = waiting.extract(waiting.begin()).value();
      if (gap > own_floor && IsStackedWithBlocked(polygon)) continue;
      overlaps_[polygon].is_blocked = true;
      floor.push_back(polygon);
      ForEachBeside(polygon, [&](PolygonIndex next) {
        if (!overlaps_[next].is_blocked) waiting.emplace(overlaps_[next].gap, next);
      });
    }
  }

  bool IsStackedWithBlocked(PolygonIndex polygon) {
    return std::ranges::any_of(overlaps_[polygon].stacked,
                               [this](PolygonIndex other) { return overlaps_[other].is_blocked; });
  }

  void FindStacks() {
    for (auto& [polygon, overlap] : overlaps_) {
      const double height = surface_.HeightAt(polygon, Loose(overlap.middle));
      for (const uint32_t item : surface_.buckets().At(overlap.middle)) {
        const auto other = overlaps_.find(PolygonIndex{item});
        if (other == overlaps_.end() || !surface_.Holds(other->first, overlap.middle) ||
            std::abs(surface_.HeightAt(other->first, Loose(overlap.middle)) - height) <=
                surface_.assumed_height() / 2)
          continue;
        overlap.stacked.push_back(other->first);
        other->second.stacked.push_back(polygon);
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

Standing StandOnFloor(const Surface& surface, const ObstacleShape& shape,
                      std::span<const PlanPoint> outline) {
  FloorFinder finder(surface, shape, outline);
  return {finder.MakePieces(), finder.is_over_ground()};
}

}  // namespace signpost
