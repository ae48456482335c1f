// What a position means. Every call that takes one asks Locate(), so they all agree.
//
// - On a grid or a map of waypoints, a position in an open cell is in that cell, even if the cell
//   is closed. One in a wall stands for the nearest open cell.
// - On a graph, a position is on its nearest edge, open or closed, and so on its own floor and in
//   its own aisle. It is never moved through a wall that the map knows.
// - On a surface, a position is itself, on the ground beneath it. See FindFooting().
// - One that is far outside the map is unknown, unless a limit says how far it may be moved.
//
// None of that depends on edits or profiles. They decide only how an agent gets to and from there.
#pragma once

#include <optional>
#include <vector>

#include "core/index/spatial_index.h"
#include "core/surface/surface.h"

namespace signpost {

// A place on a map: a node, a cell, a spot or a point of some edges. It is a plain value, and is
// unknown if it has none of those.
struct Location {
  // `node` may be kNoNode, for an unknown location.
  static Location AtNode(const Graph& graph, NodeIndex node);

  bool known() const { return node != kNoNode || cell || spot || !edges.empty(); }
  // The node itself, or else the nearer end of the edge. kNoNode on open ground.
  NodeIndex NearerNode(const Graph& graph) const;

  NodeIndex node = kNoNode;      // Set if the location is at a node, or in a grid's cell.
  std::optional<NodeId> cell{};  // On a grid or a map of waypoints.
  std::optional<Spot> spot{};    // On a surface.
  // The edges that it is on: several where they meet, cross or overlap. No steps of a grid, and no
  // links between waypoints or corners.
  std::vector<NearbyEdge> edges{};
  // `given` is the caller's position in the graph's coordinates, and `point` is where that is on
  // the map. Both are zero for a node without a position.
  Position given{};
  Position point{};
  double distance = 0;  // From `given` to `point`.
  // Whether the caller's position is itself there, and does not merely stand for it.
  bool is_exact = true;
  bool is_position = false;  // Whether Locate() made it, even if it is at a node.
};

// How Locate() may move a position onto the map.
struct LocateOptions {
  // How far a position may be moved. Without a max_distance, the map's size sets the limit.
  NearestLimits limits{};
  // For an agent that walks freely: a position in a grid's open cell is not moved to its middle.
  bool keep_place_in_cell = false;
  // A listed edge that runs over a grid's cells counts too, if it is this near.
  double edge_reach = 0;
};

// Returns the location that `position`, in the graph's coordinates, stands for by the rules above.
// It is unknown if nothing is within the limits. Thread-safe.
Location Locate(const SpatialIndex& spatial, const Position& position,
                const LocateOptions& options = {});

// Whether an agent at `start` is at `goal` already.
bool IsAtGoal(const SpatialIndex& spatial, const Location& start, const Location& goal);

// Returns the position of a goal that lies beside the edges of a graph, or else nullopt. An agent
// goes there last, straight from `goal.point`.
std::optional<Position> PointBeyond(const Graph& graph, const Location& goal);

}  // namespace signpost
