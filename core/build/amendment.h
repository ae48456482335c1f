// Changing the nodes and edges of a built map without a new upload.
#pragma once

#include <memory>
#include <vector>

#include "core/build/built_map.h"
#include "core/graph/edit_target.h"

namespace signpost {

// A few nodes and edges to take from a map and add to it. Removals come first, so removing and
// adding one id replaces that node.
struct Amendment {
  // What to remove: nodes, with their edges; edges; or all that have a tag. A removed cell of a
  // grid becomes a wall.
  std::vector<EditTarget> remove;
  // A node at a wall of a grid opens that cell. One at an open cell names or tags it.
  std::vector<NodeSpec> add_nodes;
  std::vector<EdgeSpec> add_edges;
  // Nodes with their new positions. Their listed edges keep their costs.
  std::vector<std::pair<EditTarget, Position>> move{};
};

// Builds the map that an upload of `graph` with these changes would give, and leaves `graph` as it
// is. Errors name the item at fault. `memory` is as in BuildMap().
absl::StatusOr<std::shared_ptr<const BuiltMap>> Amend(const BuiltMap& graph,
                                                      const Amendment& amendment,
                                                      Reservation* memory = nullptr);

}  // namespace signpost
