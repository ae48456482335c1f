// The bare structure of a graph, from which the index is ordered and shaped.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/graph/graph.h"

namespace signpost {

// Which nodes are joined, ignoring direction, cost and parallel edges: all that the node order and
// the hierarchy depend on. The layout and the integer type are those that METIS takes.
struct Adjacency {
  static Adjacency Of(const Graph& graph);

  int32_t size() const { return static_cast<int32_t>(first.size()) - 1; }
  size_t bytes() const { return (first.size() + neighbors.size()) * sizeof(int32_t); }
  std::span<const int32_t> operator[](int32_t node) const {
    return std::span(neighbors).subspan(first[node], first[node + 1] - first[node]);
  }

  std::vector<int32_t> first{0};
  std::vector<int32_t> neighbors;
};

}  // namespace signpost
