// The geometry of an area, as seen from above.
#pragma once

#include <algorithm>
#include <vector>

#include "core/map/geometry.h"

namespace signpost {

// A polygon, with all that is within some distance of it. A circle is one of a single point. Its
// border belongs to it. Every position is one from OnGround().
class OutlineInPlan {
 public:
  // `corners` must not be empty.
  OutlineInPlan(std::vector<Position> corners, double radius)
      : corners_(std::move(corners)), box_{corners_.front(), corners_.front()} {
    for (const Position& corner : corners_) box_.Add(corner);
    // A point on the border must not be lost to rounding.
    reach_ = radius + 1e-9 + 1e-14 * std::max(Distance(box_.low, {}), Distance(box_.high, {}));
    box_ = {box_.low - Position{reach_, reach_}, box_.high + Position{reach_, reach_}};
  }

  const Box& box() const { return box_; }

  bool Contains(const Position& point) const {
    if (box_.SquaredDistance(point) > 0) return false;
    bool is_inside = false;
    const bool is_near_a_side = AnySide([&](const Position& from, const Position& to) {
      // A ray from a point inside, towards greater x, crosses an odd number of sides.
      if ((from.y > point.y) != (to.y > point.y) &&
          (SideOf(from, to, point) > 0) == (to.y > from.y))
        is_inside = !is_inside;
      return DistanceToSegment(from, to, point) <= reach_;
    });
    return is_near_a_side || is_inside;
  }

  // Whether any point of the segment is in it.
  bool Touches(const Position& a, const Position& b) const {
    if (std::max(a.x, b.x) < box_.low.x || std::min(a.x, b.x) > box_.high.x ||
        std::max(a.y, b.y) < box_.low.y || std::min(a.y, b.y) > box_.high.y)
      return false;
    return Contains(a) || Contains(b) || AnySide([&](const Position& from, const Position& to) {
             return DistanceToSegment(a, b, from) <= reach_ ||
                    (SideOf(a, b, from) * SideOf(a, b, to) < 0 &&
                     SideOf(from, to, a) * SideOf(from, to, b) < 0);
           });
  }

 private:
  // Positive on one side of the line from a to b, and negative on the other.
  static double SideOf(const Position& a, const Position& b, const Position& point) {
    return Cross(b - a, point - a).z;
  }

  template <class Test>
  bool AnySide(const Test& test) const {
    for (size_t i = 0; i < corners_.size(); ++i) {
      if (test(corners_[i], corners_[(i + 1) % corners_.size()])) return true;
    }
    return false;
  }

  std::vector<Position> corners_;
  Box box_;
  double reach_;
};

}  // namespace signpost
