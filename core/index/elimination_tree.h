// The tree on which all three layers of the index rest.
#pragma once

#include <cassert>
#include <cstdint>
#include <vector>

#include "core/base/array.h"
#include "core/index/adjacency.h"
#include "core/index/index_file.h"
#include "core/index/range_minimum.h"

namespace signpost {

// A node's place in the postorder of the elimination tree: every subtree is one interval of ranks,
// ending at its root.
enum class Rank : uint32_t {};
inline constexpr Rank kNoRank{UINT32_MAX};

// The forest that contracting nodes in a given order produces. Its key property: every edge joins a
// node to one of its own ancestors. So the highest node of any path is a common ancestor of the
// path's ends, and the path stays inside that node's subtree.
//
// Immutable and thread-safe.
class EliminationTree {
 public:
  EliminationTree() = default;
  // `order` lists the nodes in the order in which they are contracted.
  EliminationTree(const Adjacency& adjacency, const std::vector<int32_t>& order);

  size_t size() const { return nodes_.size(); }
  Range<Rank> ranks() const { return nodes_.keys(); }
  Rank rank(NodeIndex node) const { return ranks_[node]; }
  NodeIndex node(Rank rank) const { return nodes_[rank]; }

  // Returns kNoRank for a root.
  Rank parent(Rank rank) const { return parents_[rank]; }
  // Returns the number of nodes above `rank`, which is 0 for a root.
  uint32_t depth(Rank rank) const { return depths_[rank]; }
  uint32_t height() const { return height_; }
  // The subtree of `rank` is [first_descendant(rank), rank].
  Rank first_descendant(Rank rank) const { return first_descendants_[rank]; }

  uint32_t subtree_size(Rank rank) const { return Raw(rank) - Raw(first_descendant(rank)) + 1; }

  // The tree in parts that threads can work on side by side.
  struct Split {
    std::vector<Rank> crown;           // The nodes whose subtrees are too large, ascending.
    std::vector<Range<Rank>> forests;  // The rest, as runs of whole subtrees.
  };
  Split SplitForThreads() const;

  // How many ancestors two different nodes share, counting each as its own ancestor. They are
  // those at the depths below this count.
  uint32_t CommonAncestors(Rank a, Rank b) const {
    assert(a != b);
    // The shallowest node between them in postorder is a child of their lowest common ancestor.
    return least_depth_.Of(Raw(std::min(a, b)), Raw(std::max(a, b)) - 1);
  }

  void PrefetchCommonAncestors(Rank a, Rank b) const {
    least_depth_.PrefetchEnds(Raw(std::min(a, b)), Raw(std::max(a, b)) - 1);
  }
  void PrefetchRank(NodeIndex node) const { Prefetch(&ranks_[node]); }

  // Calls visit(child) from the last child to the first.
  template <class Visit>
  void ForEachChild(Rank rank, const Visit& visit) const {
    for (Rank end = rank; end > first_descendant(rank);) {
      const Rank child{Raw(end) - 1};
      visit(child);
      end = first_descendant(child);
    }
  }

  bool operator==(const EliminationTree& other) const { return nodes_ == other.nodes_; }

  size_t bytes() const { return size() * 5 * sizeof(uint32_t) + least_depth_.bytes(); }

  void Save(IndexFileWriter& file) const { file.Write(nodes_, parents_); }
  void Load(IndexFileReader& file) {
    if (file.Read(nodes_, parents_)) Derive();
  }

 private:
  // Fills in everything else from nodes_ and parents_.
  void Derive();

  Array<Rank, NodeIndex> nodes_;
  Array<Rank, Rank> parents_;
  Array<NodeIndex, Rank> ranks_;
  Array<Rank, uint32_t> depths_;
  Array<Rank, Rank> first_descendants_;
  RangeMinimum least_depth_;
  uint32_t height_ = 0;
};

}  // namespace signpost
