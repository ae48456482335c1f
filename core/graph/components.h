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

// Groups nodes that are joined by open arcs, in either direction.
Components WeakComponents(const Graph& graph, const std::function<bool(ArcIndex)>& open);

}  // namespace signpost
