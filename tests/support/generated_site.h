// A large warehouse with random orders, for tests and benchmarks of waves.
#pragma once

#include <string>
#include <vector>

#include "core/tour/wave.h"

namespace signpost::testing {

struct GeneratedSite {
  using Line = std::vector<std::string>;  // The bins that have its article.

  // A layout file: 60,000 bins in 50 aisles of 120 bays, and a depot named "depot".
  static std::string Layout();

  // Each order has from one to `most_lines` lines. Each line's article lies in one to three bins,
  // anywhere on the site.
  GeneratedSite(size_t order_count, size_t most_lines, unsigned seed);

  // Round trips from the depot, with carts of eight orders.
  WaveRequest Request(const Graph& graph) const;

  std::vector<std::vector<Line>> orders;
};

}  // namespace signpost::testing
