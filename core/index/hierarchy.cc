#include "core/index/hierarchy.h"

#include <utility>

namespace signpost {
namespace {

// Calls visit(lower, upper) for every shortcut, in ascending order of `upper`, until it returns
// false. The lower ends of a node's shortcuts are the tree paths from its lower neighbours up to
// it.
template <class Visit>
bool ForEachShortcut(const Adjacency& adjacency, const EliminationTree& tree, const Visit& visit) {
  Array<Rank, Rank> last_upper(tree.size(), kNoRank);
  for (const Rank upper : tree.ranks()) {
    for (const int32_t neighbor : adjacency[static_cast<int32_t>(tree.node(upper))]) {
      Rank lower = tree.rank(static_cast<NodeIndex>(neighbor));
      for (; lower < upper && last_upper[lower] != upper; lower = tree.parent(lower)) {
        last_upper[lower] = upper;
        if (!visit(lower, upper)) return false;
      }
    }
  }
  return true;
}

}  // namespace

std::optional<HierarchyPlan> PlanHierarchy(const Adjacency& adjacency, const EliminationTree& tree,
                                           size_t max_shortcuts) {
  HierarchyPlan plan{Array<Rank, uint32_t>(tree.size(), 0)};
  const bool fits = ForEachShortcut(adjacency, tree, [&](Rank lower, Rank) {
    ++plan.upward_counts[lower];
    ++plan.shortcuts;
    return plan.shortcuts <= max_shortcuts;
  });
  if (!fits) return std::nullopt;
  for (const double count : plan.upward_counts) plan.triangles += count * (count - 1) / 2;
  return plan;
}

Hierarchy::Hierarchy(const Adjacency& adjacency, EliminationTree tree, const HierarchyPlan& plan)
    : tree_(std::move(tree)), firsts_(tree_.size() + 1, 0), heads_(plan.shortcuts) {
  for (const Rank rank : tree_.ranks()) {
    firsts_[Next(rank)] = firsts_[rank] + plan.upward_counts[rank];
  }
  Array<Rank, uint32_t> cursors = firsts_;
  ForEachShortcut(adjacency, tree_, [&](Rank lower, Rank upper) {
    heads_[cursors[lower]++] = upper;
    return true;
  });
}

}  // namespace signpost
