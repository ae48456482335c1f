// Places to wander to, or to spawn at.
#pragma once

#include <vector>

#include "core/query/trips.h"

namespace signpost {

// Draws `count` places that can be reached from `start` for at most `max_cost`, which may be
// infinite. Each draw is uniform and independent: over the nodes, or on a surface by area. The same
// seed gives the same places on the same revision, whichever layers are ready.
//
// Returns none if nothing can be reached. They are meaningless once `abandoned` is true. Requires a
// known start. Thread-safe.
std::vector<Location> DrawPlaces(const MapView& map, const Location& start, double max_cost,
                                 size_t count, uint64_t seed,
                                 const std::function<bool()>& abandoned);

}  // namespace signpost
