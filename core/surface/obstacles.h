// All the obstacles that stand on a surface at one time.
#pragma once

#include <array>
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
  // Up to two obstacles that a line may pass through.
  using Ignored = std::array<uint32_t, 2>;
  static constexpr Ignored kIgnoreNone = {kNone, kNone};

  Obstacles(const Surface& surface, std::vector<std::shared_ptr<const Obstacle>> obstacles);

  const std::vector<std::shared_ptr<const Obstacle>>& all() const { return obstacles_; }
  bool empty() const { return obstacles_.empty(); }
  size_t post_count() const { return posts_.size(); }
  const Corner& post(uint32_t index) const { return *posts_[index]; }
  uint32_t last_post(uint32_t obstacle) const { return first_posts_[obstacle + 1] - 1; }

  // Whether the walk from a spot to a point that it sees enters an obstacle.
  bool Block(const Spot& from, PlanPoint to, const Ignored& ignored = kIgnoreNone) const {
    return !empty() && AnyPieceBlocks(from, to, ignored);
  }
  bool Cover(const Spot& spot, const Ignored& ignored = kIgnoreNone) const {
    return Block(spot, spot.point, ignored);
  }

  // Calls visit(post) for each that sees the spot along a tangent, unless an obstacle is between.
  template <class Visit>
  void ForEachPostInSight(const Spot& spot, const Visit& visit) const {
    if (empty()) return;
    surface_.ForEachAt(spot, [&](PolygonIndex polygon) {
      for (const View& view : std::ranges::equal_range(views_, polygon, {}, &View::polygon)) {
        for (const Glimpse& glimpse : view.glimpses) {
          if (glimpse.Includes(spot.point)) visit(view.first_post + glimpse.corner);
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
    uint32_t first_post;
    std::span<const Glimpse> glimpses;
  };

  std::span<const Stand> StandsOn(PolygonIndex polygon) const {
    return std::ranges::equal_range(stands_, polygon, {}, &Stand::polygon);
  }
  bool AnyPieceBlocks(const Spot& from, PlanPoint to, const Ignored& ignored) const;

  const Surface& surface_;
  std::vector<std::shared_ptr<const Obstacle>> obstacles_;
  std::vector<uint32_t> first_posts_;
  std::vector<const Corner*> posts_;
  std::vector<Stand> pieces_;  // Each once, with no polygon.
  std::vector<Stand> stands_;  // By polygon.
  std::vector<View> views_;    // By polygon.
};

}  // namespace signpost
