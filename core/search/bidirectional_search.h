// Routing without an index.
#pragma once

#include <memory>

#include "core/graph/router.h"

namespace signpost {

// Dijkstra's algorithm from both ends: the router for a map whose hierarchy is too big to build.
std::shared_ptr<const Router> MakeBidirectionalSearch(std::shared_ptr<const Costs> costs,
                                                      const TickScale& scale);

}  // namespace signpost
