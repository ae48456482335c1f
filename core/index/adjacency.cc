#include "core/index/adjacency.h"

#include <algorithm>
#include <numeric>

namespace signpost {

Adjacency Adjacency::Of(const Graph& graph) {
  const auto for_each_end = [&graph](const auto& visit) {
    for (const Edge& edge : graph.edges()) {
      if (edge.source == edge.target) continue;
      visit(Raw(edge.source), Raw(edge.target));
      visit(Raw(edge.target), Raw(edge.source));
    }
  };
  std::vector<int32_t> first(graph.node_count() + 1);
  for_each_end([&](uint32_t node, uint32_t) { ++first[node]; });
  std::partial_sum(first.begin(), first.end(), first.begin());
  std::vector<int32_t> repeated(first.back());
  for_each_end([&](uint32_t node, uint32_t other) {
    repeated[--first[node]] = static_cast<int32_t>(other);
  });

  Adjacency adjacency;
  adjacency.neighbors.reserve(repeated.size());
  for (size_t node = 0; node < graph.node_count(); ++node) {
    const auto row = std::span(repeated).subspan(first[node], first[node + 1] - first[node]);
    std::ranges::sort(row);
    std::ranges::unique_copy(row, std::back_inserter(adjacency.neighbors));
    adjacency.first.push_back(static_cast<int32_t>(adjacency.neighbors.size()));
  }
  return adjacency;
}

}  // namespace signpost
