// Conversion between the messages that name part of a map and EditTarget, whose terms outlive a
// re-upload.
#pragma once

#include "core/graph/edits.h"
#include "core/index/spatial_index.h"
#include "signpost/v1/map_service.pb.h"

namespace signpost {

void ToMessage(const Edit& edit, v1::Edit& out);

// The code of the layout's bin that `place` means, as the map spells it; or else empty. A node with
// that very name or id comes first. An id counts, since a code of digits is easily sent as one.
std::string_view BinOf(const Graph& graph, const v1::Place& place);

absl::StatusOr<EditTarget> TargetOf(const Graph& graph, const SpatialIndex& spatial,
                                    const v1::Edit& message);
absl::StatusOr<EditTarget> TargetOf(const Graph& graph, const SpatialIndex& spatial,
                                    const v1::Target& message);
absl::StatusOr<EditTarget> TargetOf(const Graph& graph, const SpatialIndex& spatial,
                                    const v1::Place& place);

}  // namespace signpost
