// Exports a map in Signpost's own JSON format.
#pragma once

#include <string>

#include "core/map/map_spec.h"

namespace signpost {

// The native JSON of a map, one node or edge a line. Reading it gives the same hash.
std::string WriteJsonMap(const CanonicalMap& map);

}  // namespace signpost
