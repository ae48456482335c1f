// The steps by which BuildWarehouse() lays out a Site, in the order in which it takes them.
#pragma once

#include "core/warehouse/site.h"

namespace signpost {

// Adds the stops, junctions, edges and racks of one block. With `qualify`, the names of the block's
// places start with the block's.
absl::Status LayBlock(const Warehouse::Block& block, bool qualify, Site& site);

// CheckWalkways(), CheckStraightWalk() and JoinToAisles() keep walks out of the racks, so they need
// all blocks to have been laid.

// Fails if an aisle or a cross-aisle of `laid` runs through another block's rack.
absl::Status CheckWalkways(const Site::BlockStops& laid, Site& site);
// Fails, naming the rack, if the two are on one floor and a rack is between them.
absl::Status CheckStraightWalk(Site::Spot from, Site::Spot to, Site& site);
// Links `spot` to the junction that is the shortest walk away, round racks and closed ends. A spot
// in an aisle is linked to the stop beside it.
absl::Status JoinToAisles(Site::Spot spot, Site& site);

// Gives each bin's code to the stop from which it is picked.
absl::Status PlaceBins(const Warehouse& warehouse, Site& site);

}  // namespace signpost
