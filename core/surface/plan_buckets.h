// Finds the shapes that are near a point or a line, in plan.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/surface/plan.h"

namespace signpost {

// A square grid, of which each bucket lists the items that touch it. Immutable and thread-safe.
class PlanBuckets {
 public:
  // The points of an item: a convex polygon in either order, or the ends of a segment. They need
  // last only until the next call.
  using PointsOf = std::function<std::span<const PlanPoint>(uint32_t item)>;
  static constexpr size_t kMaxBytesPerItem = 160;

  PlanBuckets() = default;
  // Requires at least one item.
  PlanBuckets(size_t count, const PointsOf& points_of);

  const PlanBox& box() const { return box_; }
  double bucket_size() const { return std::ldexp(1, shift_); }

  // At least the items that hold the point, ascending.
  std::span<const uint32_t> At(PlanPoint point) const {
    return Bucket(Column(point.x), Row(point.y));
  }
  // Calls visit(item) for at least those that touch the box, and for some of them several times.
  template <class Visit>
  void ForEachIn(const PlanBox& box, const Visit& visit) const {
    if (!box.Touches(box_)) return;
    for (uint32_t row = Row(box.low.y); row <= Row(box.high.y); ++row) {
      for (uint32_t column = Column(box.low.x); column <= Column(box.high.x); ++column) {
        for (const uint32_t item : Bucket(column, row)) visit(item);
      }
    }
  }
  // At least the items within `margin` of a shape like an item's, ascending.
  std::vector<uint32_t> Near(std::span<const PlanPoint> points, double margin = 0) const;

  size_t bytes() const { return (firsts_.size() + items_.size()) * sizeof(uint32_t); }

 private:
  uint32_t Column(int32_t x) const {
    return (std::clamp(x, box_.low.x, box_.high.x) - box_.low.x) >> shift_;
  }
  uint32_t Row(int32_t y) const {
    return (std::clamp(y, box_.low.y, box_.high.y) - box_.low.y) >> shift_;
  }
  std::span<const uint32_t> Bucket(uint32_t column, uint32_t row) const {
    const uint32_t* first = &firsts_[size_t{row} * columns_ + column];
    return {items_.data() + first[0], items_.data() + first[1]};
  }
  template <class Visit>
  void ForEachBucket(std::span<const PlanPoint> points, double margin, const Visit& visit) const;
  bool CountItems(size_t count, const PointsOf& points_of);

  PlanBox box_;
  int shift_ = 0;
  uint32_t columns_ = 0;
  std::vector<uint32_t> firsts_;
  std::vector<uint32_t> items_;
};

}  // namespace signpost
