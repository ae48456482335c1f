// Changing the nodes and edges of a built map without a new upload.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/build/built_map.h"
#include "core/graph/edit_target.h"

namespace signpost {

// A few nodes and edges to take from a map and add to it. Removals come before additions, so
// removing and adding one id replaces that node.
struct Amendment {
  struct Move {
    EditTarget node;
    Position position;
    // Whether its listed edges that cost their length go on doing so. All others keep their costs.
    bool stretch_edges = false;
  };
  // Cells of the map's grid, or else of the grid that blocks the sight of its link rule.
  struct Paint {
    struct Cell {
      int32_t column;
      int32_t row;
    };

    std::vector<Cell> cells;
    // Without a cost they become walls, except those that the map lists as nodes or as the ends of
    // edges: a broad brush must not take a name or a teleporter away.
    std::optional<double> cost{};
  };

  // What to remove: nodes, with their edges; edges; or all that have a tag. A removed cell of a
  // grid becomes a wall.
  std::vector<EditTarget> remove;
  // A node at a wall of a grid opens that cell. One at an open cell names or tags it.
  std::vector<NodeSpec> add_nodes;
  std::vector<EdgeSpec> add_edges;
  std::vector<Move> move{};
  // Applied in order, before all the rest.
  std::vector<Paint> paint{};
};

// Builds the map that an upload of `graph` with these changes would give, and leaves `graph` as it
// is. Errors name the item at fault. `memory` is as in BuildMap().
absl::StatusOr<std::shared_ptr<const BuiltMap>> Amend(const BuiltMap& graph,
                                                      const Amendment& amendment,
                                                      Reservation* memory = nullptr);

}  // namespace signpost
