#include "core/surface/plan_buckets.h"

#include <numeric>

#include "core/base/array.h"

namespace signpost {
namespace {

constexpr size_t kMaxBucketsPerItem = 8;
constexpr size_t kMaxEntriesPerItem = 32;

}  // namespace

PlanBuckets::PlanBuckets(size_t count, const PointsOf& points_of)
    : box_(PlanBox::Of(points_of(0))) {
  for (uint32_t item = 0; item < count; ++item) {
    const PlanBox own = PlanBox::Of(points_of(item));
    box_ = {PlanBox::Of(box_.low, own.low).low, PlanBox::Of(box_.high, own.high).high};
  }
  while (!CountItems(count, points_of)) ++shift_;
  std::partial_sum(firsts_.begin(), firsts_.end(), firsts_.begin());
  items_.resize(firsts_.back());
  for (auto item = static_cast<uint32_t>(count); item-- > 0;)
    ForEachBucket(points_of(item), 0, [&](size_t bucket) { items_[--firsts_[bucket]] = item; });
}

// Returns false if buckets of this size would take too much memory.
bool PlanBuckets::CountItems(size_t count, const PointsOf& points_of) {
  columns_ = Column(box_.high.x) + 1;
  const size_t buckets = size_t{columns_} * (Row(box_.high.y) + 1);
  if (buckets > kMaxBucketsPerItem * count) return false;
  firsts_.assign(buckets + 1, 0);
  size_t entries = 0;
  for (uint32_t item = 0; item < count; ++item) {
    ForEachBucket(points_of(item), 0, [&](size_t bucket) {
      ++firsts_[bucket];
      ++entries;
    });
    if (entries > kMaxEntriesPerItem * count) return false;
  }
  return true;
}

// Row by row, so that a long diagonal shape is not in every bucket of its box.
template <class Visit>
void PlanBuckets::ForEachBucket(std::span<const PlanPoint> points, double margin,
                                const Visit& visit) const {
  const PlanBox box = PlanBox::Of(points);
  const uint32_t last_row = Row(PlanBox::Around(box.high, margin).high.y);
  for (uint32_t row = Row(PlanBox::Around(box.low, margin).low.y); row <= last_row; ++row) {
    const double bottom = box_.low.y + row * bucket_size() - margin - 1;
    const double top = bottom + bucket_size() + 2 * (margin + 1);
    double left = INFINITY;
    double right = -INFINITY;
    for (PlanPoint last = points.back(); const PlanPoint next : points) {
      const Position a = Loose(std::exchange(last, next));
      const Position b = Loose(next);
      if (std::max(a.y, b.y) < bottom || std::min(a.y, b.y) > top) continue;
      for (const Position& end : {a, b}) {
        const double y = std::clamp(end.y, bottom, top);
        const double x = y == end.y ? end.x : a.x + (b.x - a.x) * (y - a.y) / (b.y - a.y);
        left = std::min(left, x - margin - 1);
        right = std::max(right, x + margin + 1);
      }
    }
    if (left > right) continue;
    const uint32_t last_column = Column(Rounded({right}).x);
    for (uint32_t column = Column(Rounded({left}).x); column <= last_column; ++column)
      visit(size_t{row} * columns_ + column);
  }
}

std::vector<uint32_t> PlanBuckets::Near(std::span<const PlanPoint> points, double margin) const {
  std::vector<uint32_t> items;
  ForEachBucket(points, margin, [&](size_t bucket) {
    items.insert(items.end(), items_.data() + firsts_[bucket], items_.data() + firsts_[bucket + 1]);
  });
  SortUnique(items);
  return items;
}

}  // namespace signpost
