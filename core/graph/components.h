// The connected components of a graph.
#pragma once

#include <functional>

#include "core/base/array.h"
#include "core/graph/graph.h"

namespace signpost {

// The component of each node, as a number below `count`.
struct Components {
  Array<NodeIndex, uint32_t> of_node;
  uint32_t count = 0;
};

// Groups the nodes that can all reach each other by open arcs. No open arc leads to a component
// with a higher number. Takes O(nodes + arcs), without recursion.
Components StrongComponents(const Graph& graph, const std::function<bool(ArcIndex)>& open);

// Groups nodes that are joined by open arcs, in either direction.
Components WeakComponents(const Graph& graph, const std::function<bool(ArcIndex)>& open);

}  // namespace signpost
