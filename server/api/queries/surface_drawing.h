// The part of GetDrawing that draws a surface.
#pragma once

#include "core/graph/graph.h"
#include "signpost/v1/path_service.pb.h"

namespace signpost {

// Requires a graph with a surface. Returns false, and draws nothing, if its polygons have more than
// `max_points`.
bool DrawSurface(const Graph& graph, size_t max_points, v1::GetDrawingResponse::Surface& out);

}  // namespace signpost
