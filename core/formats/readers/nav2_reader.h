// The maps of ROS 2's Nav2.
#pragma once

#include "core/formats/text/json_stream.h"
#include "core/map/grid_drawing.h"
#include "core/map/map_draft.h"

namespace signpost {

// A route graph in GeoJSON. `root` is the tree of `file`.
absl::Status ReadRouteGraph(const TextFile& file, const JsonValue& root, MapDraft& draft);

// An occupancy map: its YAML file with that one's tree, and its PGM image.
bool IsPgm(std::string_view bytes);
absl::StatusOr<Grid> ReadOccupancyMap(const TextFile& file, const JsonValue& root,
                                      const MapFile& image, const GridRules& rules,
                                      Account& account);

}  // namespace signpost
