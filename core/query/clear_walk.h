// Whether a straight walk passes the walls of a map.
#pragma once

#include "core/graph/costs.h"

namespace signpost {

// How much of an agent must stay clear of walls.
enum class Body : uint8_t { kWhole, kMiddle };

// Whether an agent can walk straight from `from` to `to`, as far as the map knows its walls: those
// of a grid, with its closed cells and steps, or those of a link rule. On a map without walls,
// every walk is clear.
//
// A body that already overlaps a wall counts as standing just beside it.
bool IsClearWalk(const Costs& costs, const Position& from, const Position& to,
                 Body body = Body::kWhole);

// The nearest place in the same cell of a grid at which the body overlaps no blocked cell.
Position BesideTheWalls(const Costs& costs, const Position& position);

}  // namespace signpost
