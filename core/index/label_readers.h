// Two ways to read labels, with the same results. Each has:
//   Between(start, goal): the ticks of an optimal route; kInfinite if there is none;
//   FindTop(start, goal): the same with its highest node;
//   TicksUp(rank, depth): one entry of a kUp label.
#pragma once

#include <array>
#include <vector>

#include "core/index/labels.h"
#include "core/index/min_plus.h"

namespace signpost {

// The highest node of an optimal route. Of several this is the highest, which then stays the top at
// every step up to it.
template <class Word>
struct Top {
  static Top Of(const Word* up, const Word* down, uint32_t common) {
    const Word ticks = MinPlus(up, down, common);
    return {ticks == kInfinite<Word> ? 0 : FirstWithSum(up, down, ticks), ticks};
  }

  uint32_t depth = 0;
  Word ticks = kInfinite<Word>;  // Of the whole route.
};

// For when every node has its label.
template <class Word>
class StoredLabels {
 public:
  explicit StoredLabels(const Labels<Word>& labels) : labels_(labels) {}

  Word Between(Rank start, Rank goal) const {
    return MinPlus(labels_.label(kUp, start), labels_.label(kDown, goal),
                   labels_.tree().CommonAncestors(start, goal));
  }
  Top<Word> FindTop(Rank start, Rank goal) const {
    return Top<Word>::Of(labels_.label(kUp, start), labels_.label(kDown, goal),
                         labels_.tree().CommonAncestors(start, goal));
  }
  Word TicksUp(Rank rank, uint32_t depth) const { return labels_.label(kUp, rank)[depth]; }

 private:
  const Labels<Word>& labels_;
};

// Works out what it needs of a missing label. The node lies in a small subtree without labels, its
// patch. Every way out of that leads through an exit on its border, and exits have labels.
//
// Holds scratch; use one for each call.
template <class Word>
class DerivedLabels {
 public:
  explicit DerivedLabels(const Labels<Word>& labels)
      : labels_(labels), shortcuts_(labels.shortcuts()), tree_(labels.tree()) {}

  Word Between(Rank start, Rank goal) { return FindTop(start, goal).ticks; }

  Top<Word> FindTop(Rank start, Rank goal) {
    for (const auto& [direction, rank] : {std::pair(kUp, start), {kDown, goal}}) {
      if (ends_[direction].rank != rank) PrefetchClimb(direction, rank);
    }
    Prepare(kUp, start);
    Prepare(kDown, goal);
    const uint32_t common = tree_.CommonAncestors(start, goal);
    const uint32_t labelled = std::min({common, ends_[kUp].labelled, ends_[kDown].labelled});
    Top<Word> top =
        labelled > 0 ? Vectorized<Word>([&] { return TopAmongLabelled(labelled); }) : Top<Word>();
    for (uint32_t depth = labelled; depth < common; ++depth) {  // The two share a patch.
      if (const Word ticks = ends_[kUp].climb[depth] + ends_[kDown].climb[depth]; ticks < top.ticks)
        top = {depth, ticks};
    }
    return top;
  }

  // Fills in the entry for the node's border, then for its ancestors in the patch from the top
  // down. Neighbours share most of that.
  Word TicksUp(Rank rank, uint32_t depth) {
    if (labels_.has_label(rank)) return labels_.label(kUp, rank)[depth];
    const uint32_t own_depth = tree_.depth(rank);
    if (own_depth >= path_.size()) path_.resize(own_depth + 16);
    if (std::exchange(path_towards_, depth) != depth) path_end_ = 0;

    uint32_t first = own_depth + 1;  // Of those that are not known.
    for (Rank node = rank;
         first > path_end_ || first <= path_begin_ || path_[first - 1].rank != node;
         node = tree_.parent(node)) {
      path_[--first].rank = node;
      if (!IsPatchRoot(node)) continue;
      path_begin_ = first;
      for (const Rank exit : shortcuts_.hierarchy().upward(node)) {
        const uint32_t exit_depth = tree_.depth(exit);
        path_[exit_depth].ticks =
            exit_depth < depth ? kInfinite<Word> : labels_.label(kUp, exit)[depth];
      }
      break;
    }
    for (; first <= own_depth; path_end_ = ++first) {
      Word best = first == depth ? 0 : kInfinite<Word>;
      const Word* ticks = shortcuts_.ticks(kUp, path_[first].rank);
      for (const Rank upper : shortcuts_.hierarchy().upward(path_[first].rank))
        best = Min<Word>(best, *ticks++ + path_[tree_.depth(upper)].ticks);
      path_[first].ticks = best;
    }
    return path_[own_depth].ticks;
  }

 private:
  struct Exit {
    const Word* label;
    uint32_t depth;
    Word ticks;       // Between the end and the exit, the way that the route goes.
    Word round_trip;  // At least kInfinite if there is none.
  };
  // A start or a goal. One with a label is its own exit.
  struct End {
    Rank rank = kNoRank;
    uint32_t labelled = 0;  // How many of its ancestors have labels.
    std::vector<Exit> exits;
    std::vector<Word> climb;  // By depth: the ways that stay in the patch.
  };
  struct OnPath {
    Rank rank = kNoRank;
    Word ticks = 0;
  };

  bool IsPatchRoot(Rank rank) const {
    return tree_.parent(rank) == kNoRank || labels_.has_label(tree_.parent(rank));
  }

  void Prepare(Direction direction, Rank rank) {
    End& end = ends_[direction];
    if (std::exchange(end.rank, rank) == rank) return;
    end.exits.clear();
    if (labels_.has_label(rank)) {
      end.labelled = tree_.depth(rank) + 1;
      return end.exits.push_back({labels_.label(direction, rank), tree_.depth(rank), 0, 0});
    }
    const Rank root = Climb(direction, rank, end.climb);
    if (!shortcuts_.symmetric()) Climb(Opposite(direction), rank, way_back_);
    const std::vector<Word>& back = shortcuts_.symmetric() ? end.climb : way_back_;
    end.labelled = tree_.depth(root);
    end.exits.reserve(shortcuts_.hierarchy().upward(root).size());
    for (const Rank exit : shortcuts_.hierarchy().upward(root)) {
      const uint32_t depth = tree_.depth(exit);
      end.exits.push_back({labels_.label(direction, exit), depth, end.climb[depth],
                           end.climb[depth] + back[depth]});
    }
  }

  void PrefetchClimb(Direction direction, Rank rank) const {
    for (; rank != kNoRank && !labels_.has_label(rank); rank = tree_.parent(rank)) {
      const std::span<const Rank> upward = shortcuts_.hierarchy().upward(rank);
      Prefetch(upward.data(), upward.size());
      Prefetch(shortcuts_.ticks(direction, rank), upward.size());
    }
  }

  // Returns the root of the patch.
  Rank Climb(Direction direction, Rank rank, std::vector<Word>& out) const {
    uint32_t depth = tree_.depth(rank);
    out.assign(depth + 1, kInfinite<Word>);
    for (out[depth] = 0;; rank = tree_.parent(rank), --depth) {
      const Word here = out[depth];
      const Word* ticks = shortcuts_.ticks(direction, rank);
      for (const Rank upper : shortcuts_.hierarchy().upward(rank)) {
        Word& best = out[tree_.depth(upper)];
        best = Min<Word>(best, here + *ticks++);
      }
      if (IsPatchRoot(rank)) return rank;
    }
  }

  // Reading the label of every exit would take most of the time, so this reads only the nearest
  // exit's in full. That differs from the end's own by no more than the round trip between them,
  // which rules out all but a few stretches of ancestors.
  Top<Word> TopAmongLabelled(uint32_t count) {
    const Exit& up = NearestExit(kUp, count);
    const Exit& down = NearestExit(kDown, count);
    Prefetch(up.label, count);
    Prefetch(down.label, count);
    const bool bounded = up.round_trip < kTickLimit<Word> && down.round_trip < kTickLimit<Word>;
    const Word least = MinPlus(up.label, down.label, count);
    if (bounded && least == kInfinite<Word>) return {};
    const Word most = bounded ? least + up.round_trip + down.round_trip : ~Word{0};

    stretches_.clear();
    stretches_.reserve(count / kLaneCount<Word> + 1);
    for (uint32_t first = 0; first < count; first += kLaneCount<Word>) {
      if (Any(LoadLanes(up.label + first) + LoadLanes(down.label + first) <= most))
        stretches_.push_back(first);
    }
    for (const End& end : ends_) {
      for (const Exit& exit : end.exits) {
        for (const uint32_t first : stretches_) Prefetch(exit.label + std::min(first, exit.depth));
      }
    }
    Top<Word> top;
    for (const uint32_t first : stretches_) {
      const Top<Word> best = Top<Word>::Of(Stretch(kUp, first).data(), Stretch(kDown, first).data(),
                                           std::min(count - first, kLaneCount<Word>));
      if (best.ticks < top.ticks) top = {first + best.depth, best.ticks};
    }
    return top;
  }

  // Of those whose labels have `count` entries. The first always has.
  const Exit& NearestExit(Direction direction, uint32_t count) const {
    const Exit* nearest = ends_[direction].exits.data();
    for (const Exit& exit : ends_[direction].exits) {
      if (exit.depth + 1 >= count && exit.round_trip < nearest->round_trip) nearest = &exit;
    }
    return *nearest;
  }

  // One vector of an end's label.
  std::array<Word, kLaneCount<Word>> Stretch(Direction direction, uint32_t first) const {
    std::array<Word, kLaneCount<Word>> ticks;
    ticks.fill(kInfinite<Word>);
    for (const Exit& exit : ends_[direction].exits) {
      if (exit.depth < first) break;
      LowerTo(exit.label + first, exit.ticks, 1, ticks.data());
    }
    return ticks;
  }

  const Labels<Word>& labels_;
  const Shortcuts<Word>& shortcuts_;
  const EliminationTree& tree_;
  std::array<End, 2> ends_;  // By Direction.
  std::vector<Word> way_back_;
  std::vector<uint32_t> stretches_;

  // By depth, from path_begin_ up to path_end_: the way down a patch to the last node given to
  // TicksUp, with each node's entry for the depth path_towards_. Above that are those of the exits.
  std::vector<OnPath> path_;
  uint32_t path_begin_ = 0;
  uint32_t path_end_ = 0;
  uint32_t path_towards_ = 0;
};

}  // namespace signpost
