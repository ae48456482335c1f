// A quick test of whether closures have cut a map of waypoints apart.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/graph/graph.h"

namespace signpost {

class Costs;

// The parts into which walls and closed waypoints cut a map of waypoints. Open edges join parts,
// whichever way they lead. It tells without a search that a gate has cut an agent off.
//
// Immutable and thread-safe. It takes memory for each stretch of a row, and not for each cell.
class FloorRegions {
 public:
  FloorRegions() = default;
  // Requires costs.graph().open_floor(). Takes a pass over the cells and the arcs.
  explicit FloorRegions(const Costs& costs);

  // Whether the agent fits in both cells, and surely cannot get from one to the other.
  bool AreApart(NodeId a, NodeId b) const;

 private:
  // Cells of one row, in each of which the agent fits.
  struct Run {
    NodeId first;
    NodeId end;
    size_t region;
  };

  std::optional<size_t> RunAt(NodeId cell) const;

  std::vector<Run> runs_;  // Ascending.
};

}  // namespace signpost
