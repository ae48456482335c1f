// Where a flood from a location begins.
#pragma once

#include "core/query/many_goals.h"
#include "core/query/trips.h"

namespace signpost {

// The nodes by which routes leave a known location, with what it costs to get to each. Requires a
// map that is no surface.
inline std::vector<Flood::Origin> OriginsAt(const MapView& map, const Location& location) {
  EdgeParts parts;
  if (location.node == kNoNode && !location.cell)
    parts = DeparturesFrom(map.index, map.extent(), location, map.work);
  if (location.node != kNoNode || location.cell) parts = {{NodeOf(map.index, location)}};
  std::vector<Flood::Origin> origins;
  for (const EdgePart& part : parts) {
    if (part.node == kNoNode) continue;
    double to_node = part.Cost(map.costs());
    if (location.node == kNoNode && location.cell)
      to_node = FindTrip(map, location, Location::AtNode(map.graph(), part.node)).cost;
    if (std::isinf(to_node)) continue;
    for (const Flood::Origin& origin : OriginsOf(map.costs(), {&part.node, 1}))
      origins.push_back({origin.node, to_node + origin.cost});
  }
  return origins;
}

}  // namespace signpost
