#include "core/index/elimination_tree.h"

#include <algorithm>
#include <utility>

namespace signpost {
namespace {

constexpr int32_t kNone = -1;

// Liu's algorithm. Takes and returns places in `order`.
std::vector<int32_t> Parents(const Adjacency& adjacency, const std::vector<int32_t>& order) {
  const int32_t size = adjacency.size();
  std::vector<int32_t> place_of(size);
  for (int32_t place = 0; place < size; ++place) place_of[order[place]] = place;
  std::vector<int32_t> parents(size, kNone);
  std::vector<int32_t> known_ancestor(size, kNone);
  for (int32_t place = 0; place < size; ++place) {
    for (const int32_t neighbor : adjacency[order[place]]) {
      for (int32_t below = place_of[neighbor]; below != kNone && below < place;) {
        if (known_ancestor[below] == kNone) parents[below] = place;
        below = std::exchange(known_ancestor[below], place);
      }
    }
  }
  return parents;
}

// Renumbers a forest whose parents come after their children, so that subtrees are intervals.
std::vector<Rank> Postorder(const std::vector<int32_t>& parents) {
  std::vector<uint32_t> sizes(parents.size(), 1);
  for (size_t i = 0; i < parents.size(); ++i) {
    if (parents[i] != kNone) sizes[parents[i]] += sizes[i];
  }
  std::vector<Rank> ranks(parents.size());
  // The end of the ranks that each node has left to hand out.
  std::vector<uint32_t> unused_end(parents.size());
  auto roots_end = static_cast<uint32_t>(parents.size());
  for (size_t i = parents.size(); i-- > 0;) {
    uint32_t& end = parents[i] == kNone ? roots_end : unused_end[parents[i]];
    unused_end[i] = end - 1;
    ranks[i] = Rank{end - 1};
    end -= sizes[i];
  }
  return ranks;
}

}  // namespace

EliminationTree::EliminationTree(const Adjacency& adjacency, const std::vector<int32_t>& order)
    : nodes_(order.size()), parents_(order.size()) {
  const std::vector<int32_t> parents = Parents(adjacency, order);
  const std::vector<Rank> ranks = Postorder(parents);
  for (size_t place = 0; place < order.size(); ++place) {
    nodes_[ranks[place]] = static_cast<NodeIndex>(order[place]);
    parents_[ranks[place]] = parents[place] == kNone ? kNoRank : ranks[parents[place]];
  }
  Derive();
}

EliminationTree::Split EliminationTree::SplitForThreads() const {
  const size_t max_forest = std::clamp<size_t>(size() / 8, 2'048, 65'536);
  Split split;
  Rank first{0};
  for (const Rank rank : ranks()) {
    if (subtree_size(rank) > max_forest) {
      if (first < rank) split.forests.emplace_back(first, rank);
      split.crown.push_back(rank);
      first = Next(rank);
    } else if (parent(rank) == kNoRank || subtree_size(parent(rank)) > max_forest) {
      if (Raw(Next(rank)) - Raw(first) < max_forest / 2 && Raw(Next(rank)) < size()) continue;
      split.forests.emplace_back(first, Next(rank));
      first = Next(rank);
    }
  }
  return split;
}

void EliminationTree::Derive() {
  ranks_.resize(size());
  depths_.resize(size());
  first_descendants_.assign(size(), kNoRank);
  for (const Rank rank : ranks()) {
    ranks_[nodes_[rank]] = rank;
    const Rank first = std::min(first_descendants_[rank], rank);
    first_descendants_[rank] = first;
    if (const Rank up = parent(rank); up != kNoRank) {
      first_descendants_[up] = std::min(first_descendants_[up], first);
    }
  }
  for (size_t i = size(); i-- > 0;) {
    const Rank rank = ranks()[i];
    depths_[rank] = parent(rank) == kNoRank ? 0 : depths_[parent(rank)] + 1;
    height_ = std::max(height_, depths_[rank] + 1);
  }
  least_depth_ = RangeMinimum(depths_);
}

}  // namespace signpost
