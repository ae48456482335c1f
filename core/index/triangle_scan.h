// Works out some of one node's shortcuts again, from the triangles below them.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "core/index/shortcuts.h"

namespace signpost {

// The place of the first of `ranks` that is not below `rank`, which must be `from` or later. It is
// mostly just there.
inline uint32_t PlaceFrom(std::span<const Rank> ranks, Rank rank, uint32_t from) {
  constexpr uint32_t kStride = 8;
  while (from + kStride < ranks.size() && ranks[from + kStride] <= rank) from += kStride;
  while (from < ranks.size() && ranks[from] < rank) ++from;
  return from;
}

// Walks down from a node through its lower neighbours, which form a tree. A child has only its
// parent and some of its parent's upward neighbours. Inside a separator it has all of them, so
// their places just move up by one, and need no search.
//
// The shortcuts must outlive it. Not thread-safe.
template <class Word>
class TriangleScan {
 public:
  explicit TriangleScan(const Shortcuts<Word>& shortcuts)
      : shortcuts_(shortcuts), hierarchy_(shortcuts.hierarchy()) {}

  // For each of `places`, which are ascending, lowers ticks[place] to the best triangle below that
  // shortcut of `rank`. None may be better than least[place], and the search for one ends there.
  void Lower(Direction direction, Rank rank, std::span<const uint32_t> places, const Word* least,
             Word* ticks) {
    sides_.clear();
    for (const uint32_t place : places) {
      if (ticks[place] > least[place]) sides_.push_back({place, place});
    }
    size_t open = sides_.size();
    visits_.assign(1, {rank, 0, 0, static_cast<uint32_t>(sides_.size()), 0});
    while (!visits_.empty() && open > 0) {
      const Visit visit = visits_.back();
      visits_.pop_back();
      if (visit.rank != rank) {
        const Word down = shortcuts_.ticks(Opposite(direction), visit.rank)[visit.below];
        const Word* up = shortcuts_.ticks(direction, visit.rank) + visit.shift;
        for (const Side& side : std::span(sides_).subspan(visit.first_side, visit.side_count)) {
          const Word through = down + up[side.place];
          if (through >= ticks[side.shortcut]) continue;
          ticks[side.shortcut] = through;
          open -= through == least[side.shortcut] ? 1 : 0;
        }
      }
      hierarchy_.tree().ForEachChild(
          visit.rank, [&](Rank child) { AddVisit(rank, visit, child, least, ticks); });
    }
  }

 private:
  // The upper end of a shortcut that is being worked out.
  struct Side {
    uint32_t shortcut;  // Its place among the upward neighbours of the node at the top.
    uint32_t place;     // With Visit::shift, its place among those of the visited node.
  };
  struct Visit {
    Rank rank;
    uint32_t below;  // How many upward neighbours it has below the node at the top.
    uint32_t first_side;
    uint32_t side_count;
    uint32_t shift;
  };

  // Queues `child`, unless it has no triangle that is wanted. Nor then has its subtree.
  void AddVisit(Rank top, const Visit& parent, Rank child, const Word* least, const Word* ticks) {
    const std::span<const Rank> upward = hierarchy_.upward(child);
    const uint32_t missing = hierarchy_.upward(parent.rank).size() + 1 - upward.size();
    const uint32_t most_below = parent.rank == top ? 0 : parent.below + 1;
    if (missing == 0) {
      visits_.push_back(
          {child, most_below, parent.first_side, parent.side_count, parent.shift + 1});
      return;
    }
    const uint32_t below = PlaceFrom(upward, top, most_below - std::min(most_below, missing));
    if (below == upward.size() || upward[below] != top) return;
    Visit visit{child, below, static_cast<uint32_t>(sides_.size()), 0, 0};
    const std::span<const Rank> uppers = hierarchy_.upward(top);
    uint32_t place = below;
    for (uint32_t i = 0; i < parent.side_count && place < upward.size(); ++i) {
      const uint32_t shortcut = sides_[parent.first_side + i].shortcut;
      if (ticks[shortcut] == least[shortcut]) continue;
      place = PlaceFrom(upward, uppers[shortcut], place);
      if (place == upward.size() || upward[place] != uppers[shortcut]) continue;
      sides_.push_back({shortcut, place});
      ++visit.side_count;
    }
    if (visit.side_count > 0) visits_.push_back(visit);
  }

  const Shortcuts<Word>& shortcuts_;
  const Hierarchy& hierarchy_;
  std::vector<Side> sides_;
  std::vector<Visit> visits_;
};

}  // namespace signpost
