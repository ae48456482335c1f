// Two ways to read labels: StoredLabels where every node has one, and DerivedLabels where only the
// top of the tree has. They give the same results through the same methods:
//   Between(start, goal)        the ticks of an optimal route, or kInfinite if there is none;
//   FindTop(start, goal, from)  the same, with the route's highest node. It may pass over routes
//                               whose top is above the depth `from`;
//   TicksUp(rank, depth)        one entry of a node's kUp label.
// The labels must outlive their reader.
#pragma once

#include <algorithm>
#include <array>
#include <cassert>
#include <vector>

#include "core/index/labels.h"
#include "core/index/min_plus.h"

namespace signpost {

// The highest node of an optimal route. If several routes are optimal, the highest of their tops is
// taken, which then stays the top at every step up to it.
template <class Word>
struct Top {
  static Top Of(const Word* up, const Word* down, uint32_t common, uint32_t from = 0) {
    if (from >= common) return {};
    from -= from % kLaneCount<Word>;
    const Word ticks = MinPlus(up + from, down + from, common - from);
    if (ticks == kInfinite<Word>) return {};
    return {from + FirstWithSum(up + from, down + from, ticks), ticks};
  }

  uint32_t depth = 0;
  Word ticks = kInfinite<Word>;  // The length of the whole route.
};

// Reads labels that every node has. Thread-safe.
template <class Word>
class StoredLabels {
 public:
  explicit StoredLabels(const Labels<Word>& labels) : labels_(labels) {}

  Word Between(Rank start, Rank goal) const {
    return MinPlus(labels_.label(kUp, start), labels_.label(kDown, goal),
                   labels_.tree().CommonAncestors(start, goal));
  }
  Top<Word> FindTop(Rank start, Rank goal, uint32_t from) const {
    return Top<Word>::Of(labels_.label(kUp, start), labels_.label(kDown, goal),
                         labels_.tree().CommonAncestors(start, goal), from);
  }
  Word TicksUp(Rank rank, uint32_t depth) const { return labels_.label(kUp, rank)[depth]; }

 private:
  const Labels<Word>& labels_;
};

// A node without a label lies in a *patch*: a small subtree without labels. Every way out of a
// patch leads through an *exit*, an upward neighbour of the patch's root, and exits have labels.

// Works out single entries of missing kUp labels. A node's entry follows from those of its upward
// neighbours, so this computes the entries of the whole path from the patch's root down to the
// node. It remembers that path, since the nodes along a route share most of it. Not thread-safe.
template <class Word>
class PatchPath {
 public:
  explicit PatchPath(const Labels<Word>& labels)
      : labels_(labels), shortcuts_(labels.shortcuts()), tree_(labels.tree()) {}

  // The ticks from `rank` up to its ancestor at `target_depth`.
  Word TicksUp(Rank rank, uint32_t target_depth) {
    assert(!labels_.has_label(rank));
    const uint32_t own_depth = tree_.depth(rank);
    if (own_depth >= path_.size()) path_.resize(own_depth + 16);
    if (target_depth != target_depth_) known_end_ = 0;
    target_depth_ = target_depth;
    Vectorized<Word>([&] {
      for (uint32_t depth = TraceUpFrom(rank); depth <= own_depth; ++depth) {
        ComputeEntry(depth);
        known_end_ = depth + 1;
      }
    });
    return path_[own_depth].ticks;
  }

 private:
  struct Entry {
    Rank rank = kNoRank;
    Word ticks = 0;
    uint32_t stacked = 0;  // How many values stack_ holds, with its upward neighbours' on top.
  };

  // Notes `rank` and its ancestors in the path, up to one whose entry is known, or else to the root
  // of the patch. Returns the least depth whose entry has to be computed.
  uint32_t TraceUpFrom(Rank rank) {
    for (uint32_t depth = tree_.depth(rank);; rank = tree_.parent(rank), --depth) {
      if (depth >= known_begin_ && depth < known_end_ && path_[depth].rank == rank)
        return depth + 1;
      path_[depth].rank = rank;
      if (labels_.is_patch_root(rank)) {
        known_begin_ = depth;
        ReadExitsOf(rank);
        return depth;
      }
    }
  }

  void ReadExitsOf(Rank root) {
    for (const Rank exit : shortcuts_.hierarchy().upward(root)) {
      const uint32_t depth = tree_.depth(exit);
      path_[depth].ticks =
          depth < target_depth_ ? kInfinite<Word> : labels_.label(kUp, exit)[target_depth_];
    }
  }

  // Requires the entries of the exits, and of the path above `depth`.
  void ComputeEntry(uint32_t depth) {
    Entry& entry = path_[depth];
    const Hierarchy& hierarchy = shortcuts_.hierarchy();
    const std::span<const Rank> upward = hierarchy.upward(entry.rank);
    const bool has_parent = depth > known_begin_;
    // Inside a separator, a node has the upward neighbours of its parent, and the parent itself.
    const bool extends =
        has_parent && upward.size() == hierarchy.upward(path_[depth - 1].rank).size() + 1;
    const uint32_t fresh = extends ? 1 : upward.size();
    entry.stacked = (has_parent ? path_[depth - 1].stacked : 0) + fresh;
    if (entry.stacked > stack_.size()) stack_.insert(stack_.begin(), entry.stacked + 1'024, 0);
    Word* above = stack_.data() + stack_.size() - entry.stacked;
    for (uint32_t i = 0; i < fresh; ++i) above[i] = path_[tree_.depth(upward[i])].ticks;

    const Word* ticks = shortcuts_.ticks(kUp, entry.rank);
    Word best = depth == target_depth_ ? 0 : kInfinite<Word>;
    for (size_t i = 0; i < upward.size(); ++i) best = Min<Word>(best, ticks[i] + above[i]);
    entry.ticks = best;
  }

  const Labels<Word>& labels_;
  const Shortcuts<Word>& shortcuts_;
  const EliminationTree& tree_;
  // By depth. The entries in [known_begin_, known_end_) are those of the remembered path, towards
  // target_depth_. The exits' entries lie above them.
  std::vector<Entry> path_;
  std::vector<Word> stack_;  // It grows from the end towards the front.
  uint32_t known_begin_ = 0;
  uint32_t known_end_ = 0;
  uint32_t target_depth_ = 0;
};

// Reads labels of which some are missing, and works out what it needs of those from the exits'.
// It remembers the last start and goal. Not thread-safe; make one for each call.
template <class Word>
class DerivedLabels {
 public:
  explicit DerivedLabels(const Labels<Word>& labels)
      : labels_(labels), shortcuts_(labels.shortcuts()), tree_(labels.tree()), path_(labels) {}

  Word Between(Rank start, Rank goal) { return FindTop(start, goal, 0).ticks; }

  Top<Word> FindTop(Rank start, Rank goal, uint32_t from) {
    const uint32_t common = tree_.CommonAncestors(start, goal);
    if (from >= common) return {};
    for (const auto& [direction, rank] : {std::pair(kUp, start), {kDown, goal}}) {
      if (ends_[direction].rank != rank) PrefetchClimb(direction, rank);
    }
    if (ends_[kUp].rank != start) SetEnd(kUp, start);
    if (ends_[kDown].rank != goal) SetEnd(kDown, goal);
    const uint32_t labelled = std::min({common, ends_[kUp].labelled, ends_[kDown].labelled});
    Top<Word> top = labelled > from
                        ? Vectorized<Word>([&] { return TopAmongLabelled(from, labelled); })
                        : Top<Word>();
    // If the two ends share a patch, the top may be inside it.
    for (uint32_t depth = labelled; depth < common; ++depth) {
      const Word ticks = ends_[kUp].climb[depth] + ends_[kDown].climb[depth];
      if (ticks < top.ticks) top = {depth, ticks};
    }
    return top;
  }

  Word TicksUp(Rank rank, uint32_t depth) {
    return labels_.has_label(rank) ? labels_.label(kUp, rank)[depth] : path_.TicksUp(rank, depth);
  }

  // Whether some way from the start or to the goal, inside its patch, takes `limit` or more.
  bool ClimbsReach(Rank start, Rank goal, Word limit) {
    SetEnd(kUp, start);
    SetEnd(kDown, goal);
    return std::ranges::any_of(ends_, [&](const End& end) {
      return std::ranges::any_of(
          end.climb, [&](Word ticks) { return ticks >= limit && ticks < kInfinite<Word>; });
    });
  }

 private:
  struct Exit {
    const Word* label;
    uint32_t depth;
    Word ticks;       // Between the end and the exit, the way that the route goes.
    Word round_trip;  // There and back; at least kInfinite if there is no such trip.
  };
  // A start or a goal. An end that has a label is its own exit.
  struct End {
    Rank rank = kNoRank;
    uint32_t labelled = 0;    // How many of its ancestors have labels.
    std::vector<Exit> exits;  // Deepest first.
    std::vector<Word> climb;  // By depth: the ticks of the best way that stays in the patch.
  };

  // Makes `rank` the start (kUp) or the goal (kDown), and finds the ticks to each of its exits.
  void SetEnd(Direction direction, Rank rank) {
    End& end = ends_[direction];
    end.rank = rank;
    end.exits.clear();
    if (labels_.has_label(rank)) {
      end.labelled = tree_.depth(rank) + 1;
      end.exits.push_back({labels_.label(direction, rank), tree_.depth(rank), 0, 0});
      return;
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

  // Sets out[depth] to the ticks between `rank` and its ancestor at that depth, over the shortcuts
  // of the patch. Returns the root of the patch.
  Rank Climb(Direction direction, Rank rank, std::vector<Word>& out) {
    const uint32_t depth = tree_.depth(rank);
    out.assign(depth + 1, kInfinite<Word>);
    out[depth] = 0;
    return Vectorized<Word>([&] {
      for (;; rank = tree_.parent(rank)) {
        rank = ClimbChain(direction, rank, out.data());
        if (labels_.is_patch_root(rank)) return rank;
      }
    });
  }

  // Takes the shortcuts of `rank`, and of the ancestors that follow it in its separator. Each of
  // those has the upward neighbours of the last but for itself, so their entries are gathered once,
  // and then lowered a vector at a time. Returns the last node that it took.
  Rank ClimbChain(Direction direction, Rank rank, Word* out) {
    const Hierarchy& hierarchy = shortcuts_.hierarchy();
    const std::span<const Rank> upward = hierarchy.upward(rank);
    const auto goes_on = [&] {
      return !labels_.is_patch_root(rank) &&
             hierarchy.upward(tree_.parent(rank)).size() + 1 == hierarchy.upward(rank).size();
    };
    Word here = out[tree_.depth(rank)];
    if (!goes_on()) {
      const Word* ticks = shortcuts_.ticks(direction, rank);
      for (const Rank upper : upward) {
        Word& best = out[tree_.depth(upper)];
        best = Min<Word>(best, here + *ticks++);
      }
      return rank;
    }
    if (front_.size() < upward.size()) front_.resize(2 * upward.size());
    Word* front = front_.data();
    for (size_t i = 0; i < upward.size(); ++i) front[i] = out[tree_.depth(upward[i])];
    for (size_t first = 0;; here = front[first++], rank = tree_.parent(rank)) {
      const Word* ticks = shortcuts_.ticks(direction, rank) - first;
      for (size_t i = first; i < upward.size(); ++i)
        front[i] = Min<Word>(front[i], here + ticks[i]);
      if (!goes_on()) break;
    }
    for (size_t i = 0; i < upward.size(); ++i) out[tree_.depth(upward[i])] = front[i];
    return rank;
  }

  // The best top among the ancestors at the depths from `from` to `count`, which all have labels.
  //
  // Reading the label of every exit would take most of the time, so this reads only the nearest
  // exit's in full. That differs from the end's own by no more than the round trip between them,
  // which rules out all but a few vectors of ancestors: the candidates.
  Top<Word> TopAmongLabelled(uint32_t from, uint32_t count) {
    from -= from % kLaneCount<Word>;
    const Exit& up = NearestExit(kUp, count);
    const Exit& down = NearestExit(kDown, count);
    Prefetch(up.label + from, count - from);
    Prefetch(down.label + from, count - from);
    const bool bounded = up.round_trip < kTickLimit<Word> && down.round_trip < kTickLimit<Word>;
    const Word least = MinPlus(up.label + from, down.label + from, count - from);
    if (bounded && least == kInfinite<Word>) return {};
    const Word bound = bounded ? least + up.round_trip + down.round_trip : ~Word{0};

    candidates_.clear();
    candidates_.reserve(count / kLaneCount<Word> + 1);
    for (uint32_t first = from; first < count; first += kLaneCount<Word>) {
      if (Any(LoadLanes(up.label + first) + LoadLanes(down.label + first) <= bound))
        candidates_.push_back(first);
    }
    for (const End& end : ends_) {
      for (const Exit& exit : end.exits) {
        for (const uint32_t first : candidates_) Prefetch(exit.label + std::min(first, exit.depth));
      }
    }
    Top<Word> top;
    for (const uint32_t first : candidates_) {
      const Top<Word> best =
          Top<Word>::Of(VectorOfLabel(kUp, first).data(), VectorOfLabel(kDown, first).data(),
                        std::min(count - first, kLaneCount<Word>));
      if (best.ticks < top.ticks) top = {first + best.depth, best.ticks};
    }
    return top;
  }

  // The nearest of the exits whose labels have `count` entries, as the first exit's always has.
  const Exit& NearestExit(Direction direction, uint32_t count) const {
    const Exit* nearest = ends_[direction].exits.data();
    for (const Exit& exit : ends_[direction].exits) {
      if (exit.depth + 1 >= count && exit.round_trip < nearest->round_trip) nearest = &exit;
    }
    return *nearest;
  }

  // One vector of the label that an end would have, from depth `first` on.
  std::array<Word, kLaneCount<Word>> VectorOfLabel(Direction direction, uint32_t first) const {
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
  std::vector<Word> front_;
  std::vector<uint32_t> candidates_;  // The first depth of each.
  PatchPath<Word> path_;
};

}  // namespace signpost
