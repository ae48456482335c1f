// Prints and writes the carts of a wave: their lists and their pictures.
#pragma once

#include "server/cli/picking.h"

namespace signpost {

using CartRows = std::vector<std::vector<RouteRow>>;

// Makes the folder, unless its name is empty. One that holds an earlier wave's files with this
// extension is refused, since a picker could be given one of them.
absl::Status PrepareFolder(const std::string& folder, std::string_view extension);

// Prints the lists as the options say, and writes each to `folder` if that is not empty.
absl::Status WriteLists(const PickingOptions& options, const std::string& folder,
                        const PickList& list, const CartRows& carts,
                        const v1::PlanWaveResponse& wave);

absl::StatusOr<v1::GetDrawingResponse> DrawingFor(const QueryOptions& options);

// One picture for each cart and each floor that it walks on. The carts must have their positions.
absl::Status WritePictures(const std::string& folder, const v1::GetDrawingResponse& drawing,
                           const v1::PlanWaveResponse& wave);

}  // namespace signpost
