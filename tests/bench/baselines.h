#pragma once

#include "tests/support/moving_ai.h"

namespace signpost::testing {

// Boost.Graph on one map: a compressed sparse row graph, with its buffers reused between searches.
struct Baselines {
  static Baselines Measure(const MovingAiMap& map);

  // Means over random pairs or starts.
  double a_star_seconds;    // With the octile heuristic, stopping at the goal.
  double dijkstra_seconds;  // To every node.
};

}  // namespace signpost::testing
