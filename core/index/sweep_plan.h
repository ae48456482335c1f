// The read-only input that the threads which build a first-move table share.
#pragma once

#include <vector>

#include "core/index/column_order.h"
#include "core/index/labels.h"

namespace signpost {

// The elimination tree laid out flat, in the order in which a RowSweep reads it. A sweep only ever
// looks at ancestors of the node it is on, so they are named by depth.
template <class Word>
struct SweepPlan {
  // A visit to one node. Each of its lists ends where the next step's begins.
  struct Step {
    uint32_t depth;
    uint32_t subtree_end;  // The step after its last descendant.
    uint32_t first_border;
    uint32_t first_source;
    uint32_t first_column;
  };
  // A shortcut down to a step's node.
  struct Source {
    uint32_t depth;
    Word ticks;
  };

  static absl::StatusOr<SweepPlan> Of(const Labels<Word>& labels, const Progress& progress) {
    const Shortcuts<Word>& shortcuts = labels.shortcuts();
    const EliminationTree& tree = shortcuts.tree();
    const ColumnOrder order = ColumnOrder::Of(Adjacency::Of(shortcuts.graph()), tree);
    SweepPlan plan;
    plan.step_of.resize(tree.size());
    for (const Rank rank : order.preorder) {
      const uint32_t step = plan.steps.size();
      plan.step_of[rank] = step;
      if (step % 1024 == 0) SP_RETURN_IF_ERROR(Advance(progress, 0, 1));
      const uint32_t subtree_size = tree.subtree_size(rank);
      plan.AddStep(tree.depth(rank), step + subtree_size, order.first_columns[step]);
      const std::span<const Rank> upward = shortcuts.hierarchy().upward(rank);
      for (const uint32_t place : labels.NeededShortcutsDownTo(rank)) {
        plan.sources.push_back({tree.depth(upward[place]), shortcuts.ticks(kDown, rank)[place]});
      }
      // A border is much the same as its parent's unless the tree forks there.
      const Rank parent = tree.parent(rank);
      if (parent == kNoRank || subtree_size == 1 || tree.subtree_size(parent) == subtree_size + 1)
        continue;
      for (const Rank upper : upward) plan.borders.push_back(tree.depth(upper));
    }
    plan.AddStep(0, 0, tree.size());
    for (const Rank goal : order.goals) {
      plan.goals.push_back(tree.node(goal));
      plan.goal_depths.push_back(tree.depth(goal));
    }
    return plan;
  }

  void AddStep(uint32_t depth, uint32_t subtree_end, uint32_t first_column) {
    steps.push_back({depth, subtree_end, static_cast<uint32_t>(borders.size()),
                     static_cast<uint32_t>(sources.size()), first_column});
  }

  std::vector<Step> steps;  // With one more at the end, to close the lists.
  // The nodes outside a step's subtree that touch it; empty where skipping is not worth a try.
  std::vector<uint32_t> borders;
  std::vector<Source> sources;
  std::vector<NodeIndex> goals;  // By column.
  std::vector<uint32_t> goal_depths;
  Array<Rank, uint32_t> step_of;
};

}  // namespace signpost
