// Where to run to from some threats.
#pragma once

#include <span>

#include "core/query/trips.h"

namespace signpost {

// Of the places that the agent reaches for at most `max_cost`, and for less than any threat does,
// returns the one that costs the nearest threat the most. Among equals it is the cheapest for the
// agent, which may be the start itself. No threat gets to any point of the way there first.
//
// The places are nodes. On a surface they are all points, and the result is the best to within a
// hundredth of `max_cost`, or of the map's size if that is less.
//
// Returns an unknown location if there is no such place. It is meaningless once `abandoned` is
// true. Requires known locations. Thread-safe.
Location FindRefugeFrom(const MapView& map, const Location& start,
                        std::span<const Location> threats, double max_cost,
                        const std::function<bool()>& abandoned);

}  // namespace signpost
