// Two ways to read a label, with the same results. Each has:
//   Prefix(direction, rank, count): at least the first `count` entries, valid until the next call
//     for that direction;
//   TicksUp(rank, depth): one entry of the kUp label.
#pragma once

#include <array>
#include <vector>

#include "core/index/labels.h"
#include "core/index/min_plus.h"

namespace signpost {

// For when every node has its label.
template <class Word>
class StoredLabels {
 public:
  explicit StoredLabels(const Labels<Word>& labels) : labels_(labels) {}

  const Word* Prefix(Direction direction, Rank rank, uint32_t /*count*/) const {
    return labels_.label(direction, rank);
  }
  Word TicksUp(Rank rank, uint32_t depth) const { return labels_.label(kUp, rank)[depth]; }

 private:
  const Labels<Word>& labels_;
};

// Works out a missing label. The node lies in a small subtree without labels, and every way out of
// that leads through its border, whose nodes have theirs. Holds scratch; use one for each call.
template <class Word>
class DerivedLabels {
 public:
  explicit DerivedLabels(const Labels<Word>& labels)
      : labels_(labels), shortcuts_(labels.shortcuts()), tree_(labels.tree()) {}

  const Word* Prefix(Direction direction, Rank rank, uint32_t count) {
    if (labels_.has_label(rank)) return labels_.label(direction, rank);
    Derived& derived = derived_[direction];
    if (derived.rank != rank || derived.count < count) {
      derived.rank = rank;
      derived.count = count;
      derived.ticks.assign(Padded<Word>(tree_.depth(rank) + 1), kInfinite<Word>);
      Word* out = derived.ticks.data();
      AddBorder(direction, Climb(direction, rank, out), count, out);
    }
    return derived.ticks.data();
  }

  Word TicksUp(Rank rank, uint32_t depth) {
    const uint32_t own_depth = tree_.depth(rank);
    if (own_depth <= depth) return own_depth == depth ? 0 : kInfinite<Word>;
    if (own_depth >= known_.size()) known_.resize(own_depth + 16);
    if (known_[own_depth].rank == rank && known_[own_depth].depth == depth)
      return known_[own_depth].ticks;

    Word best = kInfinite<Word>;
    if (labels_.has_label(rank)) {
      best = labels_.label(kUp, rank)[depth];
    } else {
      const Word* ticks = shortcuts_.ticks(kUp, rank);
      for (const Rank upper : shortcuts_.hierarchy().upward(rank)) {
        const Known& known = known_[tree_.depth(upper)];
        const Word rest =
            known.rank == upper && known.depth == depth ? known.ticks : TicksUp(upper, depth);
        best = Min<Word>(best, *ticks++ + rest);
      }
    }
    known_[own_depth] = {rank, depth, best};
    return best;
  }

 private:
  struct Derived {
    Rank rank = kNoRank;
    uint32_t count = 0;
    std::vector<Word> ticks;
  };
  struct Known {
    Rank rank = kNoRank;
    uint32_t depth = 0;
    Word ticks = 0;
  };
  struct Exit {
    const Word* label;
    uint32_t count;
    Word ticks;
  };

  // Fills in the ways through the subtree without labels. Returns its root.
  Rank Climb(Direction direction, Rank rank, Word* out) const {
    uint32_t depth = tree_.depth(rank);
    for (out[depth] = 0;; rank = tree_.parent(rank), --depth) {
      const Word here = out[depth];
      const Word* ticks = shortcuts_.ticks(direction, rank);
      for (const Rank upper : shortcuts_.hierarchy().upward(rank)) {
        Word& best = out[tree_.depth(upper)];
        best = Min<Word>(best, here + *ticks++);
      }
      if (depth == 0 || labels_.has_label(tree_.parent(rank))) return rank;
    }
  }

  // The time goes on waiting for memory, so all of the labels are asked for before any is read.
  void AddBorder(Direction direction, Rank root, uint32_t count, Word* out) {
    exits_.clear();
    for (const Rank border : shortcuts_.hierarchy().upward(root)) {
      const uint32_t depth = tree_.depth(border);
      if (out[depth] == kInfinite<Word>) continue;
      exits_.push_back({labels_.label(direction, border), std::min(count, depth + 1), out[depth]});
    }
    for (const Exit& exit : exits_) Prefetch(exit.label, exit.count);
    for (const Exit& exit : exits_) LowerTo(exit.label, exit.ticks, exit.count, out);
  }

  const Labels<Word>& labels_;
  const Shortcuts<Word>& shortcuts_;
  const EliminationTree& tree_;
  std::array<Derived, 2> derived_;  // By Direction.
  std::vector<Exit> exits_;
  std::vector<Known> known_;  // Results of TicksUp, by the node's own depth.
};

}  // namespace signpost
