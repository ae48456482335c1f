// Range-minimum queries, by which the elimination tree finds common ancestors.
#pragma once

#include <algorithm>
#include <bit>
#include <cassert>
#include <cstdint>
#include <span>
#include <vector>

namespace signpost {

// The least value in any range of an array, in constant time and 12 bytes a value: a sparse table
// over blocks, with each value's minimum to either end of its block.
class RangeMinimum {
 public:
  RangeMinimum() = default;
  explicit RangeMinimum(std::span<const uint32_t> values)
      : block_count_((values.size() + kBlock - 1) / kBlock) {
    items_.reserve(values.size());
    for (size_t i = 0; i < values.size(); ++i) {
      const uint32_t before = i % kBlock == 0 ? UINT32_MAX : items_.back().from_block_start;
      items_.push_back({values[i], std::min(before, values[i]), values[i]});
    }
    for (size_t i = values.size(); i-- > 1;) {
      if (i % kBlock == 0) continue;
      items_[i - 1].to_block_end = std::min(values[i - 1], items_[i].to_block_end);
    }
    for (size_t i = 0; i < values.size(); i += kBlock) spans_.push_back(items_[i].to_block_end);
    for (size_t half = 1; 2 * half <= block_count_; half *= 2) {
      const size_t below = spans_.size() - block_count_;
      for (size_t block = 0; block < block_count_; ++block) {
        spans_.push_back(std::min(spans_[below + block],
                                  spans_[below + std::min(block + half, block_count_ - 1)]));
      }
    }
  }

  // Returns the least of the values from `first` to `last`, both included.
  uint32_t Of(uint32_t first, uint32_t last) const {
    assert(first <= last);
    const uint32_t first_whole = first / kBlock + 1;
    const uint32_t last_block = last / kBlock;
    if (first_whole > last_block) {
      uint32_t least = UINT32_MAX;
      for (uint32_t i = first; i <= last; ++i) least = std::min(least, items_[i].value);
      return least;
    }
    const uint32_t ends = std::min(items_[first].to_block_end, items_[last].from_block_start);
    if (first_whole == last_block) return ends;
    const uint32_t level = std::bit_width(last_block - first_whole) - 1;
    const uint32_t* spans = &spans_[level * block_count_];
    return std::min({ends, spans[first_whole], spans[last_block - (1U << level)]});
  }

  void PrefetchEnds(uint32_t first, uint32_t last) const {
    __builtin_prefetch(&items_[first]);
    __builtin_prefetch(&items_[last]);
  }

  size_t bytes() const { return items_.size() * sizeof(Item) + spans_.size() * sizeof(uint32_t); }

 private:
  static constexpr uint32_t kBlock = 32;

  struct Item {
    uint32_t value;
    uint32_t from_block_start;
    uint32_t to_block_end;
  };

  size_t block_count_ = 0;
  std::vector<Item> items_;
  std::vector<uint32_t> spans_;  // Level L holds the minimum of the 2^L blocks from each block on.
};

}  // namespace signpost
