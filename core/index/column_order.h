// Chooses the order in which the first-move table lists its goals.
#pragma once

#include <vector>

#include "core/index/adjacency.h"
#include "core/index/elimination_tree.h"

namespace signpost {

// The order of the first-move table's columns. Rows are short when neighbouring goals get
// neighbouring columns, and quick to build when a subtree's goals are one interval. Postorder gives
// only the second: it strings each separator out on its own. So here
//  - each node is the guest of its lowest neighbour, and takes its column at that host's place;
//  - sibling subtrees are ordered so that each lies next to the earlier columns it touches.
// A subtree's interval then holds only nodes of the subtree and nodes that touch it.
struct ColumnOrder {
  static ColumnOrder Of(const Adjacency& adjacency, const EliminationTree& tree);

  std::vector<Rank> preorder;  // The tree, parents first, with siblings in their chosen order.
  // The guests of preorder[i] have the columns from first_columns[i] up to first_columns[i + 1].
  std::vector<uint32_t> first_columns;
  std::vector<Rank> goals;  // By column.
};

}  // namespace signpost
