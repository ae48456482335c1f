// The priority queue of live search.
#pragma once

#include <algorithm>
#include <cassert>
#include <cstdint>
#include <utility>
#include <vector>

#include "core/map/types.h"

namespace signpost {

// A heap with four children a node, which is half as deep as a binary one and needs no branches to
// choose among them. A key is its priority's bits, since doubles that are not negative sort as
// those.
class WideHeap {
 public:
  struct Entry {
    uint64_t key;
    NodeIndex node;
  };

  bool empty() const { return size_ == 0; }

  void Push(uint64_t key, NodeIndex node) {
    if (heap_.size() < size_ + 8) heap_.resize(2 * size_ + 1'024, {UINT64_MAX, kNoNode});
    Raise(size_++, {key, node});
  }

  NodeIndex Pop() {
    assert(!empty());
    const NodeIndex first = heap_[0].node;
    const Entry last = std::exchange(heap_[--size_], {UINT64_MAX, kNoNode});
    if (size_ == 0) return first;
    // Move the hole down to a leaf along the least children, then raise the last entry from there.
    size_t hole = 0;
    for (size_t child = 1; child < size_; child = 4 * hole + 1) {
      const size_t left = child + (heap_[child + 1].key < heap_[child].key ? 1 : 0);
      const size_t right = child + 2 + (heap_[child + 3].key < heap_[child + 2].key ? 1 : 0);
      child = heap_[right].key < heap_[left].key ? right : left;
      heap_[hole] = heap_[child];
      hole = child;
    }
    Raise(hole, last);
    return first;
  }

 private:
  void Raise(size_t hole, const Entry& entry) {
    for (; hole > 0 && entry.key < heap_[(hole - 1) / 4].key; hole = (hole - 1) / 4)
      heap_[hole] = heap_[(hole - 1) / 4];
    heap_[hole] = entry;
  }

  std::vector<Entry> heap_;  // Padded with the greatest key.
  size_t size_ = 0;
};

// A priority queue that keeps only its first entries in a heap. The rest wait unsorted, and many of
// them are out of date, and dropped, before their turn comes.
class OpenList {
 public:
  void Push(uint64_t key, NodeIndex node) {
    if (key <= last_near_) {
      near_.Push(key, node);
    } else {
      far_.push_back({key, node});
    }
  }

  // The first node that is still `open`, or kNoNode.
  template <class IsOpen>
  NodeIndex Pop(const IsOpen& open) {
    while (!near_.empty() || Refill(open)) {
      if (const NodeIndex node = near_.Pop(); open(node)) return node;
    }
    return kNoNode;
  }

 private:
  // Moves about an eighth of the far entries into the heap: those up to the least of a few samples.
  // Returns false if no entry is left.
  template <class IsOpen>
  bool Refill(const IsOpen& open) {
    constexpr size_t kSamples = 7;
    while (near_.empty() && !far_.empty()) {
      last_near_ = UINT64_MAX;
      for (size_t i = 1; i <= kSamples; ++i)
        last_near_ = std::min(last_near_, far_[i * far_.size() / (kSamples + 1)].key);
      size_t kept = 0;
      for (const WideHeap::Entry entry : far_) {
        far_[kept] = entry;
        kept += entry.key > last_near_ ? 1 : 0;
        if (entry.key <= last_near_ && open(entry.node)) near_.Push(entry.key, entry.node);
      }
      far_.resize(kept);
    }
    return !near_.empty();
  }

  WideHeap near_;
  std::vector<WideHeap::Entry> far_;  // Their keys are all greater than last_near_.
  uint64_t last_near_ = 0;
};

}  // namespace signpost
