#include "core/graph/pace.h"

#include <queue>

#include "core/graph/costs.h"

namespace signpost {

Pace Pace::Of(const Costs& costs, Norm norm) {
  constexpr size_t kMaxOutliers = 32;  // A heuristic looks at each of them for every node.
  const Graph& graph = costs.graph();
  std::priority_queue<std::pair<double, ArcIndex>> lowest;
  for (const NodeIndex node : graph.nodes()) {
    if (!graph.has_position(node)) return {};
    for (const ArcIndex arc : graph.arcs(node)) {
      const double pace =
          costs[arc] / Measure(norm, graph.position(graph.head(arc)) - graph.position(node));
      if (!std::isfinite(pace) || (lowest.size() > kMaxOutliers && pace >= lowest.top().first))
        continue;
      lowest.emplace(pace, arc);
      if (lowest.size() > kMaxOutliers + 1) lowest.pop();
    }
  }
  Pace result;
  const double typical = lowest.empty() ? 0 : lowest.top().first;
  for (; !lowest.empty(); lowest.pop()) {
    result.least = lowest.top().first;
    if (result.least < 0.8 * typical) {
      result.outliers.push_back(lowest.top().second);
    } else {
      result.least_usual = result.least;
    }
  }
  return result;
}

}  // namespace signpost
