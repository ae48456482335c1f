#include "core/tour/place_costs.h"

#include <algorithm>

namespace signpost {

void PlaceCosts::Reset(int places) {
  size_ = places;
  if (from_.capacity() < size_ * size_) from_ = Floats();  // Or both exist at once.
  from_.assign(size_ * size_, 0);
  into_ = Floats();
}

void PlaceCosts::Finish() {
  // Nothing leads into the start or out of the end, so those costs are free to mirror the others.
  for (size_t place = 0; place < size_; ++place) {
    from_[place * size_ + kStart] = from_[kStart * size_ + place];
    from_[kEnd * size_ + place] = from_[place * size_ + kEnd];
  }
  // Tile by tile, to stay in the cache.
  const auto for_each_pair = [this](const auto& visit) {
    constexpr size_t kTile = 16;
    for (size_t first = 0; first < size_; first += kTile) {
      for (size_t b = 0; b < size_; ++b) {
        for (size_t a = first; a < std::min(first + kTile, size_); ++a)
          visit(a * size_ + b, b * size_ + a);
      }
    }
  };
  bool is_symmetric = true;
  for_each_pair([&](size_t there, size_t back) { is_symmetric &= from_[there] == from_[back]; });
  if (is_symmetric) return;
  into_.resize(from_.size());
  for_each_pair([&](size_t there, size_t back) { into_[there] = from_[back]; });
}

}  // namespace signpost
