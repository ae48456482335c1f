// The waypoint tables of Bot Warfare: a count, then a row for each node with its neighbours.
#pragma once

#include "core/formats/text/text_file.h"
#include "core/map/map_draft.h"

namespace signpost {

bool LooksLikeWaypointTable(const TextFile& file);
absl::Status ReadWaypointTable(const TextFile& file, MapDraft& draft);

}  // namespace signpost
