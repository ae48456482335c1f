// Draws a map as an SVG picture, for `signpost render`.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/map/types.h"
#include "signpost/v1/path_service.pb.h"

namespace signpost {

// What to show over a map.
struct SvgExtras {
  std::vector<std::string> caption;  // Lines of text.
  std::vector<v1::Position> route;
  std::vector<v1::Position> flagged;
  std::optional<size_t> floor;        // The index of the floor to show; all are shown if absent.
  std::optional<double> ceiling{};    // Nothing above this height is shown.
  std::vector<v1::Position> stops{};  // Each is marked with its number, from 1.
};

// The index of the floor that is nearest in height; 0 if the drawing has no floors.
size_t FloorAt(const v1::GetDrawingResponse& drawing, const Position& position);

// Returns a whole SVG document. `drawing` must have been asked for with include_nodes.
std::string DrawSvg(const v1::GetDrawingResponse& drawing, const SvgExtras& extras);

}  // namespace signpost
