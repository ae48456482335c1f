#pragma once

#include <functional>

#include "core/base/array.h"
#include "core/graph/graph.h"

namespace signpost {

struct Components {
  Array<NodeIndex, uint32_t> of_node;
  uint32_t count = 0;
};

// Groups nodes that can all reach each other by open arcs, none of which then leads to a
// higher-numbered component. O(nodes + arcs), without recursion.
Components StrongComponents(const Graph& graph, const std::function<bool(ArcIndex)>& open);

// Groups nodes joined by edges in either direction, not through closed nodes.
Components WeakComponents(const Graph& graph);

}  // namespace signpost
