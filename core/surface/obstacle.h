// A shape that blocks some ground of a surface at run time.
#pragma once

#include <optional>
#include <vector>

#include "core/surface/sight.h"

namespace signpost {

// Where an obstacle stands, in the map's coordinates.
struct ObstacleShape {
  struct Heights {
    double bottom;
    double top;
  };

  // A polygon in plan, as from OnGround(), in either order; or the center of a circle.
  std::vector<Position> corners;
  double radius = 0;  // Of the circle.
  double growth = 0;  // All within this distance of the shape is blocked too.
  Heights heights{};
  // If true, it blocks all the ground between the heights. Otherwise it stands on the ground that
  // is nearest to them, and leaves the floors above and below that.
  bool spans_floors = true;
};

// The surface under an obstacle stays as it is. Lines are tested against its convex *pieces*, and
// routes bend round it at its *posts*. Immutable and thread-safe, and shared by forks.
class Obstacle {
 public:
  struct Piece {
    std::vector<PlanPoint> outline;  // Its border is not blocked.
    PlanBox box;
    std::vector<PolygonIndex> floor;  // The polygons on which it stands, ascending.
  };

  // `middle`, if given, becomes the last post. Fails if the polygon crosses itself.
  static absl::StatusOr<Obstacle> Of(const Surface& surface, const ObstacleShape& shape,
                                     const std::optional<Corner>& middle = std::nullopt);

  // Empty if it stands on no ground.
  const std::vector<Piece>& pieces() const { return pieces_; }
  const std::vector<Corner>& posts() const { return posts_; }
  // The views of its posts, as if no obstacle stood on the surface, and the polygon of each. They
  // are in the order of those polygons.
  const std::vector<Glimpse>& glimpses() const { return glimpses_; }
  const std::vector<PolygonIndex>& glimpsed_from() const { return glimpsed_from_; }
  // Whether there is ground above or below it, whatever it stands on.
  bool is_over_ground() const { return is_over_ground_; }

  size_t bytes() const;

 private:
  void AddPosts(const Surface& surface, const Piece& piece);
  void AddPostsWhereItEnds(const Surface& surface, const Piece& piece);
  void Look(const Surface& surface);

  std::vector<Piece> pieces_;
  std::vector<Corner> posts_;
  std::vector<Glimpse> glimpses_;
  std::vector<PolygonIndex> glimpsed_from_;
  bool is_over_ground_ = false;
};

}  // namespace signpost
