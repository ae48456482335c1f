// All the obstacles that stand on a surface at one time.
#pragma once

#include <absl/functional/function_ref.h>

#include <memory>
#include <vector>

#include "core/base/work_limit.h"
#include "core/surface/obstacle.h"

namespace signpost {

// Says what some obstacles block, and which of their posts are in sight. Obstacles and posts are
// numbered in the order in which they were given. The surface must outlive it.
//
// Immutable and thread-safe.
class Obstacles {
 public:
  static constexpr uint32_t kNone = UINT32_MAX;
  // The obstacles that a line may pass through: up to two by number, and all that are not heeded.
  struct Ignored {
    bool Has(uint32_t obstacle) const {
      return obstacle == first || obstacle == second || (heeded != nullptr && !(*heeded)[obstacle]);
    }

    uint32_t first;
    uint32_t second = kNone;
    const std::vector<bool>* heeded = nullptr;
  };

  Obstacles(const Surface& surface, std::vector<std::shared_ptr<const Obstacle>> obstacles);

  const std::vector<std::shared_ptr<const Obstacle>>& all() const { return obstacles_; }
  bool empty() const { return obstacles_.empty(); }
  size_t post_count() const { return posts_.size(); }
  const Corner& post(uint32_t index) const { return *posts_[index]; }
  uint32_t last_post(uint32_t obstacle) const { return first_posts_[obstacle + 1] - 1; }

  // Whether the walk from a spot to a point that it sees enters an obstacle.
  bool Block(const Spot& from, PlanPoint to,
             const Ignored& ignored = {kNone, kNone, nullptr}) const {
    return !empty() && !VisitEntered(from, to, ignored, [](uint32_t, double) { return false; });
  }
  bool Cover(const Spot& spot, const Ignored& ignored = {kNone, kNone, nullptr}) const {
    return Block(spot, spot.point, ignored);
  }
  // Calls go_on(obstacle, fraction) wherever that walk enters one, about in order, until it returns
  // false. Returns whether it never did.
  bool VisitEntered(const Spot& from, PlanPoint to, const Ignored& ignored,
                    absl::FunctionRef<bool(uint32_t, double)> go_on) const;
  // Calls visit(outline) for each piece that stands on the polygon and touches the box.
  template <class Visit>
  void ForEachPieceOn(PolygonIndex polygon, const PlanBox& box, const Visit& visit) const {
    for (const Stand& piece : StandsOn(polygon)) {
      if (piece.box.Touches(box)) visit(piece.outline);
    }
  }

  // Calls visit(post) for each that sees the spot along a tangent, unless an obstacle is between.
  template <class Visit>
  void ForEachPostInSight(const Spot& spot, const Ignored& ignored, const Visit& visit) const {
    if (empty()) return;
    surface_.ForEachAt(spot, [&](PolygonIndex polygon) {
      for (const View& view : std::ranges::equal_range(views_, polygon, {}, &View::polygon)) {
        if (ignored.Has(view.obstacle)) continue;
        for (const Glimpse& glimpse : view.glimpses) {
          if (glimpse.Includes(spot.point)) visit(first_posts_[view.obstacle] + glimpse.corner);
        }
      }
    });
  }

  // Appends, for each stretch of free ground that runs along an obstacle in this polygon, its spot
  // that is nearest to `loose`.
  void AddSpotsAlongBorders(PolygonIndex polygon, const Position& loose, std::vector<Spot>& spots,
                            WorkLimit* work) const;

  size_t bytes() const;

 private:
  // A piece that stands on a polygon.
  struct Stand {
    PolygonIndex polygon;
    uint32_t obstacle;
    PlanBox box;
    std::span<const PlanPoint> outline;
  };
  // The glimpses of one obstacle's posts from a polygon.
  struct View {
    PolygonIndex polygon;
    uint32_t obstacle;
    std::span<const Glimpse> glimpses;
  };

  std::span<const Stand> StandsOn(PolygonIndex polygon) const {
    return std::ranges::equal_range(stands_, polygon, {}, &Stand::polygon);
  }

  const Surface& surface_;
  std::vector<std::shared_ptr<const Obstacle>> obstacles_;
  std::vector<uint32_t> first_posts_;
  std::vector<const Corner*> posts_;
  std::vector<Stand> pieces_;  // Each once, with no polygon.
  std::vector<Stand> stands_;  // By polygon.
  std::vector<View> views_;    // By polygon.
};

}  // namespace signpost
