// The waypoint tables of Bot Warfare: a count, then a row for each node with its neighbours.
#pragma once

#include "core/formats/text_file.h"
#include "core/graph/builder.h"

namespace signpost {

bool LooksLikeWaypointTable(const TextFile& file);
absl::Status ReadWaypointTable(const TextFile& file, GraphBuilder& builder);

}  // namespace signpost
