// Answers queries from the hierarchy alone, for an index without labels.
#pragma once

#include <algorithm>
#include <optional>
#include <type_traits>
#include <vector>

#include "core/index/shortcuts.h"

namespace signpost {

// One query on Shortcuts. It climbs the tree from both ends and meets at the best common ancestor.
// That is exact because an optimal route can be told as shortcuts up to its highest node and then
// shortcuts down, and shortcuts lead up only to ancestors.
//
// The constructor does the search. The shortcuts must outlive the object.
template <class Word>
class ShortcutSearch {
 public:
  ShortcutSearch(const Shortcuts<Word>& shortcuts, NodeIndex start, NodeIndex goal)
      : shortcuts_(shortcuts), tree_(shortcuts.tree()) {
    const uint32_t common = tree_.CommonAncestors(tree_.rank(start), tree_.rank(goal));
    if (common == 0) return;
    climbs_ = {Climb(kUp, tree_.rank(start)), Climb(kDown, tree_.rank(goal))};
    for (uint32_t depth = 0; depth < common; ++depth) {
      const Sum through = climbs_[kUp][depth].ticks + climbs_[kDown][depth].ticks;
      if (through < best_) {
        best_ = through;
        top_ = depth;
      }
    }
  }

  std::optional<Ticks> Distance() const {
    return best_ < kInfinite<Sum> ? std::optional<Ticks>(best_) : std::nullopt;
  }

  // The first `max_arcs` arcs of the route. Each shortcut is either an arc, or is replaced by the
  // two shortcuts through the lower node that gave it its ticks.
  std::vector<ArcIndex> Unpack(size_t max_arcs) const {
    std::vector<ArcIndex> arcs;
    if (!Distance()) return arcs;
    // The nodes still to be visited, with the next one last.
    std::vector<Rank> ahead = Descent(kDown);
    std::ranges::reverse(ahead);
    const std::vector<Rank> ascent = Descent(kUp);
    ahead.insert(ahead.end(), ascent.begin() + 1, ascent.end());
    while (ahead.size() > 1 && arcs.size() < max_arcs) {
      const Rank from = ahead.back();
      const Rank to = ahead[ahead.size() - 2];
      const auto [lower, upper] = std::minmax(from, to);
      const Word ticks = shortcuts_.ticks(from < to ? kUp : kDown,
                                          lower)[shortcuts_.hierarchy().Place(lower, upper)];
      if (const ArcIndex arc = DirectArc(from, to, ticks); arc != kNoArc) {
        arcs.push_back(arc);
        ahead.pop_back();
      } else {
        ahead.insert(ahead.end() - 1, NodeBetween(from, to, ticks));
      }
    }
    return arcs;
  }

 private:
  using Sum = std::conditional_t<sizeof(Word) == 4, uint64_t, Ticks>;

  struct Ancestor {
    Sum ticks = kInfinite<Sum>;
    Rank rank = kNoRank;
    uint32_t reached_from = 0;  // The depth of the node before it on the climb.
  };

  // The best ticks between `origin` and each of its ancestors, by depth.
  std::vector<Ancestor> Climb(Direction direction, Rank origin) const {
    std::vector<Ancestor> ancestors(tree_.depth(origin) + 1);
    ancestors.back().ticks = 0;
    for (Rank rank = origin; rank != kNoRank; rank = tree_.parent(rank)) {
      const uint32_t depth = tree_.depth(rank);
      ancestors[depth].rank = rank;
      const Sum here = ancestors[depth].ticks;
      if (here == kInfinite<Sum>) continue;
      const std::span<const Rank> upward = shortcuts_.hierarchy().upward(rank);
      const Word* ticks = shortcuts_.ticks(direction, rank);
      for (size_t i = 0; i < upward.size(); ++i) {
        Ancestor& above = ancestors[tree_.depth(upward[i])];
        if (here + ticks[i] < above.ticks && ticks[i] != kInfinite<Word>) {
          above.ticks = here + ticks[i];
          above.reached_from = depth;
        }
      }
    }
    return ancestors;
  }

  // The nodes of one climb, from the meeting point back to its origin.
  std::vector<Rank> Descent(Direction direction) const {
    const std::vector<Ancestor>& climb = climbs_[direction];
    std::vector<Rank> ranks = {climb[top_].rank};
    for (uint32_t depth = top_; depth + 1 < climb.size();) {
      depth = climb[depth].reached_from;
      ranks.push_back(climb[depth].rank);
    }
    return ranks;
  }

  // An arc between the two nodes that has exactly these ticks, or kNoArc.
  ArcIndex DirectArc(Rank from, Rank to, Word ticks) const {
    for (const ArcIndex arc : shortcuts_.graph().arcs(tree_.node(from))) {
      if (shortcuts_.graph().head(arc) == tree_.node(to) && shortcuts_.ticks(arc) == ticks)
        return arc;
    }
    return kNoArc;
  }

  // The lower node through which the shortcut between `from` and `to` got its ticks.
  Rank NodeBetween(Rank from, Rank to, Word ticks) const {
    Rank between = kNoRank;
    shortcuts_.hierarchy().ForEachTriangleBelow(
        std::min(from, to), std::max(from, to), [&](Rank lowest, uint32_t lower, uint32_t upper) {
          between = lowest;
          const Word down = shortcuts_.ticks(kDown, lowest)[from < to ? lower : upper];
          const Word up = shortcuts_.ticks(kUp, lowest)[from < to ? upper : lower];
          return down + up != ticks;
        });
    return between;
  }

  const Shortcuts<Word>& shortcuts_;
  const EliminationTree& tree_;
  std::array<std::vector<Ancestor>, 2> climbs_;  // By Direction.
  Sum best_ = kInfinite<Sum>;
  uint32_t top_ = 0;
};

}  // namespace signpost
