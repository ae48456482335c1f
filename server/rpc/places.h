#pragma once

#include <string>

#include "server/maps/snapshot.h"
#include "signpost/v1/graph.pb.h"

namespace signpost {

// Fails if the map has no positions, or the position is not finite.
absl::StatusOr<Position> CheckedPosition(const Snapshot& snapshot, const v1::Position& message);

// Returns kNoNode for a place that is well formed but not on the map. Errors do not name the field.
absl::StatusOr<NodeIndex> Resolve(const Snapshot& snapshot, const v1::Place& place);

// Says, for people, why `place` resolved to kNoNode.
std::string WhyUnknown(const Graph& graph, const v1::Place& place);

}  // namespace signpost
