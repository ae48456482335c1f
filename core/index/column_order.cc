#include "core/index/column_order.h"

#include <algorithm>
#include <numeric>

namespace signpost {
namespace {

// Works out a ColumnOrder. The header explains hosts and guests.
class Arranger {
 public:
  Arranger(const Adjacency& adjacency, const EliminationTree& tree)
      : adjacency_(adjacency),
        tree_(tree),
        hosts_(tree.size()),
        first_guests_(tree.size() + 1, 0),
        guests_(tree.size()),
        places_(tree.size(), 0) {
    for (const Rank rank : tree.ranks()) {
      Rank host = rank;
      ForEachNeighbor(rank, [&](Rank neighbor) {
        if (tree.depth(neighbor) > tree.depth(host)) host = neighbor;
      });
      hosts_[rank] = host;
      ++first_guests_[host];
    }
    std::partial_sum(first_guests_.begin(), first_guests_.end(), first_guests_.begin());
    for (const Rank rank : tree.ranks()) guests_[--first_guests_[hosts_[rank]]] = rank;
  }

  ColumnOrder Run() {
    ColumnOrder order;
    std::vector<Rank> stack;
    for (const Rank rank : tree_.ranks()) {
      if (tree_.parent(rank) == kNoRank) stack.push_back(rank);
    }
    while (!stack.empty()) {
      const Rank rank = stack.back();
      stack.pop_back();
      order.preorder.push_back(rank);
      order.first_columns.push_back(order.goals.size());
      for (const Rank guest : GuestsOf(rank, rank)) order.goals.push_back(guest);
      places_[rank] = order.preorder.size();
      PushChildren(rank, stack);
    }
    order.first_columns.push_back(order.goals.size());
    return order;
  }

 private:
  template <class Visit>
  void ForEachNeighbor(Rank rank, const Visit& visit) const {
    for (const int32_t neighbor : adjacency_[static_cast<int32_t>(tree_.node(rank))]) {
      visit(tree_.rank(static_cast<NodeIndex>(neighbor)));
    }
  }

  std::span<const Rank> GuestsOf(Rank first_host, Rank last_host) const {
    return guests_[Range(first_guests_[first_host], first_guests_[Next(last_host)])];
  }

  // How many more edges tie the subtree of `child` to later columns than to earlier ones, leaving
  // out those to its siblings.
  int64_t Pull(Rank child, Rank parent) const {
    int64_t pull = 0;
    for (const Rank guest : GuestsOf(tree_.first_descendant(child), child)) {
      ForEachNeighbor(guest, [&](Rank neighbor) {
        const Rank host = hosts_[neighbor];
        if (host < tree_.first_descendant(parent) || host > parent)
          pull += places_[host] > 0 ? -1 : 1;
      });
    }
    return pull;
  }

  void PushChildren(Rank rank, std::vector<Rank>& stack) const {
    std::vector<std::pair<int64_t, Rank>> children;
    tree_.ForEachChild(rank, [&](Rank child) { children.emplace_back(0, child); });
    // The largest child's pull is what is left of a balance, so it need not be counted. That keeps
    // the work at O(edges x log nodes) however lopsided the tree is.
    const auto largest = std::ranges::max_element(
        children, {}, [&](const auto& child) { return tree_.subtree_size(child.second); });
    for (auto& [pull, child] : children) {
      if (children.size() > 1 && child != largest->second) pull = Pull(child, rank);
    }
    std::ranges::sort(children, std::greater());
    for (const auto& [pull, child] : children) stack.push_back(child);
  }

  const Adjacency& adjacency_;
  const EliminationTree& tree_;
  Array<Rank, Rank> hosts_;
  Array<Rank, uint32_t> first_guests_;
  Array<uint32_t, Rank> guests_;
  Array<Rank, uint32_t> places_;  // In the preorder, from 1; 0 until placed.
};

}  // namespace

ColumnOrder ColumnOrder::Of(const Adjacency& adjacency, const EliminationTree& tree) {
  return Arranger(adjacency, tree).Run();
}

}  // namespace signpost
