// The steps by which BuildWarehouse() lays out a Site, in the order in which it takes them.
#pragma once

#include <optional>

#include "core/warehouse/site.h"

namespace signpost {

// In each block that asks for it, ends the aisles at their first and last bins. The blocks must
// have their shapes, and not yet be laid.
absl::Status FitAislesToBins(const Warehouse& warehouse, Site& site);

// Adds the stops, junctions, edges and racks of `site.blocks[index]`. The obstacles must be there.
absl::Status LayBlock(size_t index, Site& site);

// The next five keep walks out of racks and obstacles, so they need all blocks to have been laid.

// Fails if an aisle or a cross-aisle of `laid` runs through another block's rack.
absl::Status CheckWalkways(const Site::Block& laid, Site& site);
// Adds those of the block's `end_walks` for which there is a way.
absl::Status JoinOpenEnds(const Site::Block& laid, Site& site);
// Whether a straight walk on one floor meets no obstacle, no rack and no aisle between racks.
absl::StatusOr<bool> IsFreeFloor(Site::Spot from, Site::Spot to, Site& site);
// Adds a straight edge, or the shortest walk if an obstacle is in the way. `cost` is for all of it.
// Fails, naming the rack, if the two are on one floor and a rack is between them.
absl::Status AddWalk(Site::Spot from, Site::Spot to, Site& site, const Note& note = {},
                     bool one_way = false, std::optional<double> cost = {});
// Links `spot` to the junction that is the shortest walk away, round racks, closed ends and
// obstacles. A spot in an aisle is linked to the stop beside it.
absl::Status JoinToAisles(Site::Spot spot, Site& site);

// Gives each bin's code to the stop from which it is picked.
absl::Status PlaceBins(const Warehouse& warehouse, Site& site);

// Tells of each two blocks that nearly meet. Fails instead if the gap is plainly a slip, and
// leaves one of them without a way to the other or to a depot.
absl::Status CheckGaps(Site& site);
// Tells of each one-way aisle from which there is no way back.
absl::Status ReportTraps(Site& site);

}  // namespace signpost
