// One step for many units at once, in which none collide.
#pragma once

#include <span>
#include <vector>

#include "core/query/routes.h"

namespace signpost {

// A unit on a grid, or a robot on a graph. Either node may be kNoNode, for one that is unknown.
struct Mover {
  const Index* index;  // Its profile's. All must be of one graph, which is no surface.
  NodeIndex node;
  NodeIndex goal;
  double priority = 0;  // The one from its last move. Higher ones go first.
};

struct MoverStep {
  // kArrived if the unit is at its goal and stays. Whatever the outcome, it must go to `next`.
  Outcome outcome;
  NodeIndex next;
  double priority;
};

// About the most memory that PlanMoves() takes for each node that a unit covers.
inline constexpr size_t kMoveBytesPerNode = 768;

// After the moves, no two units share a node. On the way, none swap along an edge or cross
// diagonals. Units that overlap already get kOverlapping, and are moved apart one at a time.
//
// This is priority inheritance with backtracking (Okumura and others, 2022). Units choose in order
// of priority, which rises with every step away from the goal. One that wants an occupied node
// pushes its occupant, who chooses next; if that one cannot move, the first tries its next best.
// Where pushing would only shut the other in, the unit backs out and draws it after itself.
//
// The same units give the same moves. They are meaningless if `work` is exceeded. Thread-safe.
std::vector<MoverStep> PlanMoves(std::span<const Mover> units, WorkLimit* work = nullptr);

}  // namespace signpost
