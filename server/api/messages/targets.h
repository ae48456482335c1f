// Conversion between the messages that name part of a map and EditTarget, whose terms outlive a
// re-upload.
#pragma once

#include "core/graph/edits.h"
#include "core/index/spatial_index.h"
#include "signpost/v1/map_service.pb.h"

namespace signpost {

void ToMessage(const Edit& edit, v1::Edit& out);

// Each TargetOf() returns the part of `graph` that the message names. `spatial` is used to find a
// node that is given by position.
absl::StatusOr<EditTarget> TargetOf(const Graph& graph, const SpatialIndex& spatial,
                                    const v1::Edit& message);
absl::StatusOr<EditTarget> TargetOf(const Graph& graph, const SpatialIndex& spatial,
                                    const v1::Target& message);

}  // namespace signpost
