#pragma once

#include <array>

#include "tests/support/moving_ai.h"

namespace signpost::testing {

// Boost.Graph on one map: a compressed sparse row graph, with its buffers reused between searches.
struct Baselines {
  static constexpr size_t kSearches = 1'000;  // Of A*, on the first of Pairs.

  static Baselines Measure(const MovingAiMap& map);

  // Means over random pairs or starts.
  double a_star_seconds;    // With the octile heuristic, stopping at the goal.
  double dijkstra_seconds;  // To every node.
};

// The mean time that nanoflann takes to find the nearest open cell to each (x, y).
double NanoflannSeconds(const MovingAiMap& map,
                        const std::vector<std::array<double, 2>>& positions);

}  // namespace signpost::testing
