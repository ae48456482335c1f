// The costs that a search for circuits reads.
#pragma once

#include <span>
#include <vector>

#include "core/base/array.h"

namespace signpost {

// The cost from each place to each other; infinite where there is no route. They are floats, since
// a search spends most of its time waiting for them.
class PlaceCosts {
 public:
  static constexpr int kStart = 0;
  static constexpr int kEnd = 1;
  static constexpr int kFirstStop = 2;

  static size_t BytesFor(size_t places) { return 2 * places * places * sizeof(float); }

  // Makes room for so many places. Set the row of each, and then call Finish(). The row of kEnd and
  // the column of kStart may be left out.
  void Reset(int places);
  std::span<float> row(int from) { return {&from_[from * size_], size_}; }
  void Finish();

  const float* From(int place) const { return &from_[place * size_]; }
  const float* Into(int place) const { return into_.empty() ? From(place) : &into_[place * size_]; }
  // Starts to load the costs from and into a place, for when most of them are about to be read.
  [[gnu::always_inline]] void Prefetch(int place) const {
    signpost::Prefetch(From(place), size_);
    if (!into_.empty()) signpost::Prefetch(Into(place), size_);
  }

 private:
  using Floats = std::vector<float, BlockAllocator<float>>;

  size_t size_ = 0;
  Floats from_;
  Floats into_;  // The transpose; empty if that is the same.
};

}  // namespace signpost
