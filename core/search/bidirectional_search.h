#pragma once

#include <memory>

#include "core/graph/router.h"

namespace signpost {

// Dijkstra's algorithm from both ends: the router for a map whose hierarchy is too big to build.
//
// Needs O(arcs) memory, and keeps 48 bytes a node of scratch on each thread that queries it.
std::shared_ptr<const Router> MakeBidirectionalSearch(std::shared_ptr<const Graph> graph,
                                                      const TickScale& scale);

// What such a router holds, beside the graph.
size_t BidirectionalSearchBytes(const Graph& graph);

}  // namespace signpost
