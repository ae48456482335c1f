#pragma once

#include "core/base/array.h"
#include "core/graph/graph.h"

namespace signpost {

struct Components {
  Array<NodeIndex, uint32_t> of_node;
  uint32_t count = 0;
};

// Groups nodes that can all reach each other. No arc leads to a higher-numbered component.
// A closed node is a component of its own. O(nodes + arcs), without recursion.
Components StrongComponents(const Graph& graph);

// Groups nodes joined by edges in either direction, not through closed nodes.
Components WeakComponents(const Graph& graph);

}  // namespace signpost
