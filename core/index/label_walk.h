// Turns labels into arcs and routes. These are the inner loops of Labels' queries.
#pragma once

#include <array>
#include <cassert>

#include "core/index/label_readers.h"

namespace signpost {

// Finds routes from labels. `Reader` is StoredLabels or DerivedLabels.
//
// The labels must outlive the walk. Not thread-safe; make one for each call.
template <class Word, class Reader>
class LabelWalk {
 public:
  // The node that a route has just left.
  struct Behind {
    NodeIndex node = kNoNode;
    Word ticks = 0;  // Of the arc that it took.
    Range<ArcIndex> arcs{0};
  };

  explicit LabelWalk(const Labels<Word>& labels)
      : reader_(labels),
        shortcuts_(labels.shortcuts()),
        graph_(shortcuts_.graph()),
        tree_(labels.tree()) {}

  Word Between(Rank start, Rank goal) { return start == goal ? 0 : reader_.Between(start, goal); }
  Top<Word> FindTop(Rank start, Rank goal) { return reader_.FindTop(start, goal, 0); }

  // Returns the first arc out of `start` whose ticks, plus the distance from its head, equal the
  // whole route's. Such an arc begins an optimal route. Returns kNoArc if there is no route. Sets
  // `top` to that of the route from the arc's head.
  ArcIndex ArcFrom(Rank start, Rank goal, Top<Word>& top, Behind behind = {}) {
    if (top.ticks == kInfinite<Word>) return kNoArc;
    const bool climbing = top.depth < tree_.depth(start);
    // While climbing it is enough to head for the top, which takes one entry of each neighbour.
    const Word left = climbing ? reader_.TicksUp(start, top.depth) : top.ticks;
    for (const ArcIndex arc : graph_.arcs(tree_.node(start))) {
      const Word step = shortcuts_.ticks(arc);
      if (step > left || IsDetour(behind, graph_.head(arc), step)) continue;
      const Rank head = tree_.rank(graph_.head(arc));
      if (tree_.depth(head) < top.depth) continue;
      if (climbing) {
        if (reader_.TicksUp(head, top.depth) != left - step) continue;
        top.ticks -= step;
      } else {
        // No optimal route rises above its highest top, so the rest of it stays below `start`.
        const Top<Word> next =
            head == goal ? Top<Word>{0, 0} : reader_.FindTop(head, goal, top.depth + 1);
        if (next.ticks != left - step) continue;
        top = next;
      }
      return arc;
    }
    return kNoArc;
  }

  std::vector<ArcIndex> Route(Rank here, Rank goal) {
    std::vector<ArcIndex> route;
    Behind behind;
    for (Top<Word> top = FindTop(here, goal); here != goal && top.ticks < kInfinite<Word>;) {
      route.push_back(ArcFrom(here, goal, top, behind));
      behind = {tree_.node(here), shortcuts_.ticks(route.back()), graph_.arcs(tree_.node(here))};
      here = tree_.rank(graph_.head(route.back()));
    }
    return route;
  }

 private:
  // Whether the node behind has a better way to `head` than the one through here, which ends with
  // `step`. That rules out half of a grid's moves without reading a label. Heads come in ascending
  // order, so `behind` drops the arcs that it has passed.
  bool IsDetour(Behind& behind, NodeIndex head, Word step) const {
    if (head == behind.node) return true;
    for (const ArcIndex arc : behind.arcs) {
      if (graph_.head(arc) < head) continue;
      behind.arcs = {arc, *behind.arcs.end()};
      return graph_.head(arc) == head && shortcuts_.ticks(arc) < behind.ticks + step;
    }
    behind.arcs = Range<ArcIndex>(0);
    return false;
  }

  Reader reader_;
  const Shortcuts<Word>& shortcuts_;
  const Graph& graph_;
  const EliminationTree& tree_;
};

// How many lookups of a batch go through their steps together.
inline constexpr size_t kLabelBlock = 16;

// A lookup is a chain of cache misses. Here each link is done for every lookup before the next
// link, so that their misses overlap. Requires every label. Returns the first lookup's ticks.
template <class Word>
Word FirstArcsOfBlock(const Labels<Word>& labels, std::span<const NodeIndex> starts,
                      std::span<const NodeIndex> goals, std::span<ArcIndex> arcs) {
  struct Lookup {
    Rank start;
    Rank goal;
    Range<ArcIndex> arcs{0};
    const Word* up;
    const Word* down;
    uint32_t common;
    Top<Word> top;
  };
  const Graph& graph = labels.shortcuts().graph();
  const EliminationTree& tree = labels.tree();
  assert(!starts.empty() && starts.size() <= kLabelBlock);
  std::array<Lookup, kLabelBlock> block;
  const std::span lookups(block.data(), starts.size());
  // Find the ranks.
  for (size_t i = 0; i < lookups.size(); ++i) {
    lookups[i].start = tree.rank(starts[i]);
    lookups[i].goal = tree.rank(goals[i]);
    lookups[i].arcs = graph.arcs(starts[i]);
  }
  // Find the two labels.
  for (Lookup& each : lookups) {
    each.up = labels.label(kUp, each.start);
    each.down = labels.label(kDown, each.goal);
    tree.PrefetchCommonAncestors(each.start, each.goal);
    Prefetch(graph.heads()[each.arcs].data());
    if (!each.arcs.empty()) labels.shortcuts().PrefetchTicks(each.arcs.front());
  }
  // Find how much of them is shared, and fetch that part.
  for (Lookup& each : lookups) {
    each.common = tree.CommonAncestors(each.start, each.goal);
    Prefetch(each.up, each.common);
    Prefetch(each.down, each.common);
    if (!each.arcs.empty()) tree.PrefetchRank(graph.head(each.arcs.front()));
  }
  // Find the top, and fetch each neighbour's entry for it.
  for (Lookup& each : lookups) {
    each.top = Top<Word>::Of(each.up, each.down, each.common);
    const std::span<const NodeIndex> heads = graph.heads()[each.arcs];
    for (const NodeIndex head : heads.first(std::min<size_t>(heads.size(), 16))) {
      const Rank rank = tree.rank(head);
      Prefetch(labels.label(kUp, rank) + std::min(each.top.depth, tree.depth(rank)));
    }
  }
  LabelWalk<Word, StoredLabels<Word>> walk(labels);
  const Word ticks = lookups[0].top.ticks;
  for (size_t i = 0; i < lookups.size(); ++i)
    arcs[i] = walk.ArcFrom(lookups[i].start, lookups[i].goal, lookups[i].top);
  return ticks;
}

// Like FirstArcsOfBlock(), for the distances alone.
template <class Word>
void DistancesOfBlock(const Labels<Word>& labels, std::span<const NodeIndex> starts,
                      std::span<const NodeIndex> goals, std::span<Ticks> ticks) {
  const EliminationTree& tree = labels.tree();
  std::array<const Word*, kLabelBlock> ups;
  std::array<const Word*, kLabelBlock> downs;
  std::array<uint32_t, kLabelBlock> common;
  for (size_t i = 0; i < starts.size(); ++i) {
    ups[i] = labels.label(kUp, tree.rank(starts[i]));
    downs[i] = labels.label(kDown, tree.rank(goals[i]));
    if (starts[i] != goals[i])
      tree.PrefetchCommonAncestors(tree.rank(starts[i]), tree.rank(goals[i]));
  }
  for (size_t i = 0; i < starts.size(); ++i) {
    common[i] =
        starts[i] == goals[i] ? 0 : tree.CommonAncestors(tree.rank(starts[i]), tree.rank(goals[i]));
    Prefetch(ups[i], common[i]);
    if (i == 0 || goals[i] != goals[i - 1]) Prefetch(downs[i], common[i]);
  }
  for (size_t i = 0; i < starts.size(); ++i) {
    const Word word = starts[i] == goals[i] ? 0 : MinPlus(ups[i], downs[i], common[i]);
    ticks[i] = word < kInfinite<Word> ? word : kInfinite<Ticks>;
  }
}

}  // namespace signpost
