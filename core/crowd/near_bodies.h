// Which bodies of a crowd are near each other.
#pragma once

#include <span>
#include <vector>

#include "core/base/work_limit.h"
#include "core/map/geometry.h"

namespace signpost {

// Two bodies are near if their reaches meet, unless they are on different floors. Each keeps only
// the nearest few. Immutable and thread-safe.
class NearBodies {
 public:
  static constexpr size_t kMaxEach = 16;

  struct Disc {
    Position place;  // In plan, with the height of the ground as z.
    double radius = 0;
    double reach = 0;  // Zero for a body that takes no part.
  };
  struct Neighbour {
    float gap;  // Between the two rims.
    uint32_t body;
  };

  NearBodies(std::span<const Disc> discs, double floor_height, WorkLimit* work);

  // Nearest first.
  std::span<const Neighbour> of(size_t body) const {
    return std::span(lists_).subspan(body * kMaxEach, counts_[body]);
  }
  // No body that its list leaves out has a smaller gap to it than this, unless it is not near.
  double known_gap(size_t body) const {
    return counts_[body] < kMaxEach ? known_gaps_[body]
                                    : std::min<double>(known_gaps_[body], of(body).back().gap);
  }

 private:
  void Offer(size_t body, const Neighbour& neighbour);

  std::vector<Neighbour> lists_;
  std::vector<uint8_t> counts_;
  std::vector<double> known_gaps_;  // Finite where the search was cut short.
};

}  // namespace signpost
