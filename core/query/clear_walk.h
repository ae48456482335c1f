// Whether a straight walk passes the walls of a map.
#pragma once

#include "core/base/work_limit.h"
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

// On a grid or a map of waypoints: how far along the straight walk the body first touches a wall
// or a closed cell, or its middle takes a closed step. Returns nullopt if the walk is clear.
std::optional<double> FirstWallAlong(const Costs& costs, Position from, const Position& to,
                                     WorkLimit* work);

// Whether an edit has closed the grid's step from one cell to the next.
bool IsStepClosed(const Costs& costs, NodeIndex from, NodeIndex to);

// From a body's node to its middle. One of an even width has that between cells.
inline Position MiddleOfBody(const Costs& costs) {
  return costs.footprint() % 2 == 0 ? Position{0.5, 0.5} : Position{};
}

// The nearest place in the same cell of a grid at which the body overlaps no blocked cell.
Position BesideTheWalls(const Costs& costs, const Position& position);

}  // namespace signpost
