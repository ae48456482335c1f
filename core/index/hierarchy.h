// Which shortcuts a graph has, under a given order of its nodes.
#pragma once

#include <algorithm>
#include <optional>
#include <span>

#include "core/index/elimination_tree.h"
#include "core/index/index_file.h"

namespace signpost {

// The size of a hierarchy, found without building it.
struct HierarchyPlan {
  Array<Rank, uint32_t> upward_counts;
  size_t shortcuts = 0;
  double triangles = 0;  // The steps that giving costs to the shortcuts will take.
};

// Counts the shortcuts. Gives up, returning nullopt, once the count passes `max_shortcuts`.
std::optional<HierarchyPlan> PlanHierarchy(const Adjacency& adjacency, const EliminationTree& tree,
                                           size_t max_shortcuts);

// The shape of a customizable contraction hierarchy. A shortcut joins a node to an ancestor, its
// upward neighbour, if some path between them runs only through nodes below both. It depends on
// which edges exist, not on their directions or costs; Shortcuts adds those.
//
// The upward neighbours of a node, apart from its parent, are upward neighbours of the parent too.
// Those of a subtree's root are exactly the nodes outside the subtree that touch it.
//
// Immutable and thread-safe.
class Hierarchy {
 public:
  Hierarchy() = default;
  Hierarchy(const Adjacency& adjacency, EliminationTree tree, const HierarchyPlan& plan);

  const EliminationTree& tree() const { return tree_; }
  size_t shortcut_count() const { return heads_.size(); }
  // Where the shortcuts of `rank` start in an array of all shortcuts.
  uint32_t first_shortcut(Rank rank) const { return firsts_[rank]; }
  // Returns the upward neighbours of `rank`. They are ascending, so the parent comes first.
  std::span<const Rank> upward(Rank rank) const {
    return heads_[Range(firsts_[rank], firsts_[Next(rank)])];
  }
  // The place of `upper` in upward(lower). If it is not there, the place where it would be.
  uint32_t Place(Rank lower, Rank upper) const {
    const std::span<const Rank> heads = upward(lower);
    return std::ranges::lower_bound(heads, upper) - heads.begin();
  }
  // Like Place(), but nullopt if there is no such shortcut.
  std::optional<uint32_t> Find(Rank lower, Rank upper) const {
    const uint32_t place = Place(lower, upper);
    if (place == upward(lower).size() || upward(lower)[place] != upper) return std::nullopt;
    return place;
  }

  // Calls visit(lowest, place of `lower`, place of `upper`) for each node that has both among its
  // upward neighbours, until it returns false.
  template <class Visit>
  void ForEachTriangleBelow(Rank lower, Rank upper, const Visit& visit) const {
    for (Rank end = lower; end > tree_.first_descendant(lower);) {
      const Rank lowest{Raw(end) - 1};
      const std::optional<uint32_t> to_lower = Find(lowest, lower);
      const std::optional<uint32_t> to_upper = to_lower ? Find(lowest, upper) : std::nullopt;
      if (to_lower && to_upper && !visit(lowest, *to_lower, *to_upper)) return;
      // If a node lacks either neighbour, so does its whole subtree.
      end = to_upper ? lowest : tree_.first_descendant(lowest);
    }
  }

  size_t bytes() const { return tree_.bytes() + firsts_.bytes() + heads_.bytes(); }

  void Save(IndexFileWriter& file) const {
    tree_.Save(file);
    file.Write(firsts_, heads_);
  }
  void Load(IndexFileReader& file) {
    tree_.Load(file);
    file.Read(firsts_, heads_);
  }

 private:
  EliminationTree tree_;
  Array<Rank, uint32_t> firsts_;
  Array<uint32_t, Rank> heads_;
};

}  // namespace signpost
