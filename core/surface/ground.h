// A surface with its corners, and the straight lines between those.
#pragma once

#include <array>
#include <functional>
#include <span>
#include <vector>

#include "core/surface/sight.h"

namespace signpost {

inline constexpr size_t kMaxGlimpses = 100'000'000;

// What any-angle routes are made from. A shortest route is straight but for its bends at corners,
// so it looks from each end for the corners in sight, and follows links between them.
//
// Each polygon lists the corners that can be seen from it, so looking round is a pass over one
// list. Immutable and thread-safe.
class Ground {
 public:
  // Asked for each further piece of memory. The work stops at its first error.
  using Reserve = std::function<absl::Status(size_t bytes)>;

  // Only the corners for which `is_on_routes` is true get glimpses and links.
  static absl::StatusOr<Ground> Of(Surface surface, std::vector<Corner> corners,
                                   const std::function<bool(uint32_t corner)>& is_on_routes,
                                   const Reserve& reserve);

  // For a ground that is only searched live. If there are more glimpses than `max_glimpses`, it
  // keeps neither them nor links, and ForEachInSight() sweeps the surface each time.
  static absl::StatusOr<Ground> ForSearch(Surface surface, std::vector<Corner> corners,
                                          size_t max_glimpses, const Reserve& reserve);

  // Whether links(), glimpses(), LeadsOn() and IsInSight() may be asked.
  bool has_lists() const { return has_lists_; }
  const Surface& surface() const { return surface_; }
  const std::vector<Corner>& corners() const { return corners_; }
  // The corners that see this one along a line that is tangent at both, ascending. A line that
  // passes a third corner is left to the two links on either side of that.
  std::span<const uint32_t> links(uint32_t corner) const {
    return {links_.data() + first_links_[corner], links_.data() + first_links_[corner + 1]};
  }
  size_t link_count() const { return links_.size() / 2; }
  // In the order of their corners.
  std::span<const Glimpse> glimpses(PolygonIndex polygon) const {
    return glimpses_[Range(first_glimpses_[polygon], first_glimpses_[Next(polygon)])];
  }

  // Calls visit(glimpse) for each corner that sees the spot along a tangent, and for a few twice.
  template <class Visit>
  void ForEachInSight(const Spot& spot, const Visit& visit) const {
    if (!has_lists()) return SweepFrom(spot, visit);
    surface_.ForEachAt(spot, [&](PolygonIndex polygon) {
      for (const Glimpse& glimpse : glimpses(polygon)) {
        if (glimpse.Includes(spot.point)) visit(glimpse);
      }
    });
  }
  // Whether a route that comes straight to the corner from this direction, in which it is seen, can
  // go on round it along a link. At most corners it cannot, as at the steps of a jagged wall, and
  // the corner is then of use only as a route's one bend.
  bool LeadsOn(uint32_t corner, PlanPoint back) const {
    const auto& [first, second] = onward_[corner];
    return first.Contains(back) | second.Contains(back);
  }
  // Whether the spot's own polygon has such a glimpse of this corner.
  bool IsInSight(const Spot& spot, uint32_t corner) const {
    const std::span<const Glimpse> all = glimpses(spot.polygon);
    auto glimpse = std::ranges::lower_bound(all, corner, {}, &Glimpse::corner);
    for (; glimpse != all.end() && glimpse->corner == corner; ++glimpse) {
      if (glimpse->Includes(spot.point)) return true;
    }
    return false;
  }

  // An island is some polygons that are joined, however far round. The largest comes first.
  struct Island {
    double area = 0;
    Position point{};  // The middle of its largest polygon.
  };
  const std::vector<Island>& islands() const { return islands_; }
  uint32_t island(PolygonIndex polygon) const { return island_of_[polygon]; }

  size_t bytes() const;

 private:
  Ground(Surface surface, std::vector<Corner> corners)
      : surface_(std::move(surface)), corners_(std::move(corners)) {}

  // Lists what `sweep` finds for each of `corners`. Returns false, and lists nothing, if that is
  // more than `max_glimpses`.
  absl::StatusOr<bool> Look(const std::vector<uint32_t>& corners, decltype(&Sweep) sweep,
                            size_t max_glimpses, const Reserve& reserve);
  void SweepFrom(const Spot& spot, const std::function<void(const Glimpse&)>& visit) const;
  absl::Status Link(const std::vector<uint32_t>& corners, const Reserve& reserve);
  std::vector<uint32_t> NearestInEachDirection(uint32_t corner) const;
  void FindWaysOn();
  void FindIslands();

  Surface surface_;
  std::vector<Corner> corners_;
  bool has_lists_ = true;
  Array<PolygonIndex, uint32_t> first_glimpses_;
  Array<uint32_t, Glimpse> glimpses_;  // Without lists, only those of the corners on each polygon.
  std::vector<uint32_t> first_links_;
  std::vector<uint32_t> links_;
  std::vector<std::array<Cone, 2>> onward_;  // By corner: where LeadsOn() is true.
  std::vector<Island> islands_;
  Array<PolygonIndex, uint32_t> island_of_;
};

}  // namespace signpost
