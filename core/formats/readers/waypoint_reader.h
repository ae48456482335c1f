// The waypoint tables of Bot Warfare: a count, then a row for each node with its neighbours.
#pragma once

#include "core/build/builder.h"
#include "core/formats/text/text_file.h"

namespace signpost {

bool LooksLikeWaypointTable(const TextFile& file);
absl::Status ReadWaypointTable(const TextFile& file, GraphBuilder& builder);

}  // namespace signpost
