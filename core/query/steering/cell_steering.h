// Steering for the usual agent on a grid, which has nothing but plain cells just ahead of it.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/graph/plain_cells.h"
#include "core/query/steering/steering.h"

namespace signpost {

// Follows the routes from a block of agents' cells, all a step at a time, and sends each agent
// straight to a cell of its route. That takes only first moves, and no costs.
//
// A line counts as clear if a square as wide as a cell can slide along it, over plain cells of the
// agent's own terrain. Every cell that the line crosses then has steps that run beside the rest of
// it, and so is nearer the goal than the last. That is why an agent cannot circle.
//
// The map and the options must outlive it. Not thread-safe.
class CellSteerer {
 public:
  // Requires a map with a grid().
  CellSteerer(const MapView& map, const SteerOptions& options);

  // Takes up to Steerer::kBlock agents, and returns a bit for each that it has answered. It leaves
  // the others to SteerOne(): those in their goals' cells, shut in, or about to take an unusual
  // step.
  uint64_t Steer(std::span<const Agent> agents, std::span<const Location> starts,
                 std::span<const Location> goals, std::span<Steering> answers);

 private:
  static constexpr uint32_t kLongestStride = 32;

  // One agent's progress along its route.
  struct Walk {
    const Location* agent;
    const Location* goal;
    Position middle;  // Of the agent's cell.
    Position eye;     // Where its lines begin.
    uint8_t terrain;
    NodeIndex target;  // The furthest cell that is known to be in sight, or kNoNode.
    uint32_t steps;    // From the agent's cell to `target`.
    // The cells of the route after `target`, which have not been looked at.
    uint32_t unseen_count;
    std::array<NodeIndex, kLongestStride> unseen;
  };

  bool Begin(const Location& agent, const Location& goal, Walk& walk) const;
  bool HasArrived(const Walk& walk) const;
  bool MayKeep(NodeIndex heading, const Walk& walk) const;
  // Adds to going_ the walks whose targets are on no optimal route, and returns its new size.
  size_t DropTargetsOffRoute(std::span<const uint8_t> keeping, size_t going_count);
  bool PlaceEye(Walk& walk) const;
  void FollowTogether(size_t count);
  void FollowWholeRoute(Walk& walk) const;
  // Each of these takes the next arc or cell of the route, and returns whether to go on.
  bool Take(ArcIndex arc, Walk& walk) const;
  bool PassIfReached(NodeIndex cell, Walk& walk) const;
  bool IsUsualStep(ArcIndex arc, const Walk& walk) const;
  bool LookAtUnseen(Walk& walk) const;
  bool Sees(const Walk& walk, NodeIndex cell) const;
  bool IsClear(const Walk& walk, const Position& from, const Position& to, double reach) const;
  bool IsAt(const Walk& walk, const Position& point) const;
  const Position& PointIn(NodeIndex cell, const Walk& walk) const;
  // Returns false, and leaves `answer` alone, if the walk has none.
  bool Answer(const Walk& walk, Steering& answer) const;

  const MapView& map_;
  const Graph& graph_;
  const Grid& grid_;
  const PlainCells& plain_;
  const SteerOptions& options_;
  const double radius_;
  const bool is_point_;  // Whether the agent has no width.
  // How far an agent may be from its eye, and still have its body within the square that slides.
  const double slack_;
  const size_t steps_per_label_;  // What a lookup in the labels spends.
  const bool has_one_terrain_;
  const bool has_only_usual_steps_;
  std::array<Walk, Steerer::kBlock> walks_;
  std::array<uint8_t, Steerer::kBlock> going_;  // The walks that want another step.
};

}  // namespace signpost
