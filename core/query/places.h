// What a Place means on a map, so that the server and the library agree. location.h has the rule
// for positions. All of these functions are thread-safe.
#pragma once

#include <span>
#include <string_view>

#include "core/graph/edits.h"
#include "core/query/trips.h"

namespace signpost {

// The code of the layout's bin that `place` means, as the map spells it; or else empty. A node with
// that very name or id comes first. An id counts, since a code of digits is easily sent as one.
std::string_view BinOf(const Graph& graph, const Place& place);

// A closed bin's node is open, so the index cannot tell. Every query asks this of its goals.
inline bool IsClosedBin(const Graph& graph, const Edits& edits, const Place& place) {
  return edits.closes_bins() && edits.closes_bin(BinOf(graph, place));
}

// A user's position in the graph's own coordinates. Fails if the map has no positions, or if the
// position is not finite.
absl::StatusOr<Position> CheckedPosition(const Graph& graph, const Position& given);

// Returns the node that `place` names by its id, its name or a bin's code, or else kNoNode. Of the
// nodes that share an alias, it prefers the first that is open.
NodeIndex FindNode(const Costs& costs, const Place& place);

// The nodes that a place stands for: those that share its alias, or else just `found`, which must
// outlive the result.
std::span<const NodeIndex> NodesOf(const Graph& graph, const Place& place, const NodeIndex& found);

// Finds where `place` is. Returns an unknown location for a place that is well formed but not on
// the map. Fails if the place is empty, or is a position that CheckedPosition() refuses. Errors
// start with `field`.
absl::StatusOr<Location> LocatePlace(const MapView& map, std::string_view field, const Place& place,
                                     NearestLimits limits = {});

// The two ends of a trip, as LocateEnds() finds them.
struct TripEnds {
  Location start;
  Location goal;
  bool goal_is_closed_bin = false;
};

// Locates both ends of a trip. An alias of several nodes stands for the one with the cheapest
// route, and each route that is tried spends `steps_per_lookup` from the map's limit on work.
absl::StatusOr<TripEnds> LocateEnds(const MapView& map, const Edits& edits, const Place& start,
                                    const Place& goal, const NearestLimits& limits = {},
                                    size_t steps_per_lookup = 0);

// These overloads are like those in trips.h, except that a closed bin is unreachable.
Trip FindTrip(const MapView& map, const TripEnds& ends, bool any_angle = false);
TripHop FindTripHop(const MapView& map, const TripEnds& ends);

// The node, cell or bin that an edit at `place` applies to, in terms that outlive a rebuilt map.
absl::StatusOr<EditTarget> NodeTarget(const SpatialIndex& spatial, const Place& place);

// What `target` stands for in an edit that opens or closes it: a bin's code is the bin alone, and
// not the stop from which it is picked.
EditTarget TargetOfClosure(const Graph& graph, EditTarget target);

}  // namespace signpost
