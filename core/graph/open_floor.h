// The floor under a map of waypoints, and the choice of those waypoints.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/base/status.h"
#include "core/map/grid.h"

namespace signpost {

// A grid as floor that an agent of some width crosses at any angle, by way of waypoints at the
// corners of its walls. Those are the subgoals of Uras, Koenig and Hernández: some shortest route
// of the grid goes from one to the next, and each such stretch is so wide open that it is in plain
// sight. So straight lines between waypoints are never longer than the grid's route.
//
// Const use is thread-safe. Cells have the ids of the grid.
class OpenFloor {
 public:
  using IsNode = std::function<bool(NodeId)>;
  // The waypoints, and the pairs of them that are joined by straight lines.
  struct Net {
    std::vector<NodeId> waypoints;  // Ascending.
    std::vector<std::pair<NodeId, NodeId>> links;
  };

  // Fails if `agent_width` is not from 0 to kMaxAgentCells, or if the grid cuts corners.
  static absl::StatusOr<OpenFloor> Of(Grid grid, double agent_width);

  const Grid& grid() const { return grid_; }
  double agent_width() const { return agent_width_; }
  // Whether the agent fits with this cell as its own, as in Costs::footprint().
  bool Fits(NodeId cell) const { return room_.IsOpen(cell); }
  // The grid, with walls wherever the agent does not fit.
  const Grid& room() const { return room_; }
  // Whether the agent can walk straight from `a` to `b`. Cells for which `in_the_way` returns true
  // count as walls, unless it is null.
  bool Sees(const Position& a, const Position& b, const IsNode& in_the_way) const {
    return room_.IsClear(a, b, std::min(agent_width_, 1.0) / 2, in_the_way);
  }
  // Returns the cost of the straight line from `a` to `b`, over the terrain that it crosses.
  double CostOf(const Position& a, const Position& b) const;

  // Makes a cell in which the agent fits a waypoint, whether or not it is a corner.
  void AddWaypoint(NodeId cell) { AddStop(cell); }
  // Chooses the waypoints and links them. They are the corners, and the cells that are `wanted`,
  // which must have been given to AddWaypoint(). It leaves out some corners whose neighbours all
  // see each other, but never two neighbours. Fails if that is too much work, or if `reserve`,
  // which is asked for each further piece of memory, fails.
  //
  // The net is not stored, so what this gives is part of the stored format; see docs/storage.md.
  absl::StatusOr<Net> MakeNet(const IsNode& wanted,
                              const std::function<absl::Status(size_t bytes)>& reserve) const;

  // Whether the agent fits in the cell, and can walk round the outer corner of a wall there.
  bool IsCorner(NodeId cell) const;
  // Whether a scan of the floor stops at the cell: it is a corner or a waypoint, or the agent does
  // not fit there.
  bool IsStop(NodeId cell) const { return stops_by_row_[cell] != 0; }
  // The corners and waypoints that can be reached from `cell` without passing or turning at
  // another. Adds the cells that it looks at to `work`.
  std::vector<NodeId> Neighbors(NodeId cell, size_t& work) const;

  size_t bytes() const { return 4 * grid_.cells.size(); }

 private:
  OpenFloor(Grid grid, double agent_width);
  void AddStop(NodeId cell);
  // How many cells that are no stops follow (x, y) in this direction, up to `most`.
  int64_t CountPlain(int64_t x, int64_t y, int dx, int dy, int64_t most) const;

  Grid grid_;
  double agent_width_;
  Grid room_;
  // 1 where IsStop(). Kept both ways round, so that either kind of straight scan reads a string.
  std::string stops_by_row_;
  std::string stops_by_column_;
};

}  // namespace signpost
