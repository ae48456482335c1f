#pragma once

#include <string>

#include "core/graph/graph.h"

namespace signpost {

// The native JSON of a map, one node or edge a line. Reading it gives the same hash.
std::string WriteJsonMap(const Graph& graph);

}  // namespace signpost
