// What a request names, in terms that outlive a re-upload.
#pragma once

#include "core/graph/edits.h"
#include "core/index/spatial_index.h"
#include "signpost/v1/map_service.pb.h"

namespace signpost {

absl::StatusOr<EditTarget> TargetOf(const Graph& graph, const SpatialIndex& spatial,
                                    const v1::Edit& message);
absl::StatusOr<EditTarget> TargetOf(const Graph& graph, const SpatialIndex& spatial,
                                    const v1::Target& message);
absl::StatusOr<EditTarget> TargetOf(const Graph& graph, const SpatialIndex& spatial,
                                    const v1::Place& message);

}  // namespace signpost
