// Repairs the shortcuts after an edit, without computing them all again.
#pragma once

#include <algorithm>
#include <map>
#include <vector>

#include "core/index/shortcuts.h"

namespace signpost {

// Brings a copy of Shortcuts up to date with a change of costs.
//
// A shortcut depends only on its own arcs and on the shortcuts of lower nodes. So the *suspect*
// ones, at first those of the changed arcs, are recomputed from the lowest node up. Each that
// changes makes suspects of the shortcuts above it that got their ticks from it, or that it
// betters.
//
// The copy must outlive the repairer, and no other thread may read it meanwhile.
template <class Word>
class Shortcuts<Word>::Repairer {
 public:
  explicit Repairer(Shortcuts& copy)
      : shortcuts_(copy), hierarchy_(copy.hierarchy()), tree_(copy.tree()), graph_(copy.graph()) {}

  // Returns the nodes whose shortcuts changed, ascending.
  absl::StatusOr<std::vector<Rank>> Run(const Costs::Changed& change, const TickScale& scale) {
    SP_RETURN_IF_ERROR(SetArcs(change, scale));
    std::vector<Rank> changed;
    while (!suspects_.empty()) {
      auto row = suspects_.extract(suspects_.begin());
      SP_ASSIGN_OR_RETURN(const bool differs, RepairRow(row.key(), std::move(row.mapped())));
      if (differs) changed.push_back(row.key());
    }
    return changed;
  }

 private:
  using Rows = std::array<std::vector<Word>, 2>;  // By Direction.

  // Writes the new ticks of the changed arcs, and makes suspects of their shortcuts.
  absl::Status SetArcs(const Costs::Changed& change, const TickScale& scale) {
    std::vector<std::pair<ArcIndex, Word>> ticks;
    for (const ArcIndex arc : change.arcs) {
      const std::optional<Word> word = ArcTicks<Word>(*change.costs, scale, arc);
      if (!word) return WordTooNarrow();
      ticks.emplace_back(arc, *word);
      if (*word != kInfinite<Word>)
        shortcuts_.max_arc_ticks_ = std::max(shortcuts_.max_arc_ticks_, *word);
    }
    shortcuts_.arcs_.Apply(ticks);
    for (const ArcIndex arc : change.arcs) {
      const Rank from = tree_.rank(graph_.tail(arc));
      const Rank to = tree_.rank(graph_.head(arc));
      if (shortcuts_.symmetric() && BestArc(from, to) != BestArc(to, from))
        shortcuts_.ticks_.SplitDirections();
      const auto [lower, upper] = std::minmax(from, to);
      suspects_[lower].push_back(hierarchy_.Place(lower, upper));
    }
    return absl::OkStatus();
  }

  // The best arc from one node to the other.
  Word BestArc(Rank from, Rank to) const {
    Word best = kInfinite<Word>;
    for (const ArcIndex arc : graph_.arcs(tree_.node(from))) {
      if (graph_.head(arc) == tree_.node(to)) best = std::min(best, shortcuts_.ticks(arc));
    }
    return best;
  }

  // The ticks of one shortcut, by Direction, from its arcs and the triangles below it.
  std::array<Word, 2> Recompute(Rank lower, Rank upper) const {
    std::array<Word, 2> best = {BestArc(lower, upper), BestArc(upper, lower)};
    hierarchy_.ForEachTriangleBelow(
        lower, upper, [&](Rank lowest, uint32_t to_lower, uint32_t to_upper) {
          const Word* up = shortcuts_.ticks(kUp, lowest);
          const Word* down = shortcuts_.ticks(kDown, lowest);
          best[kUp] = std::min<Word>(best[kUp], down[to_lower] + up[to_upper]);
          best[kDown] = std::min<Word>(best[kDown], down[to_upper] + up[to_lower]);
          return true;
        });
    return best;
  }

  // Recomputes the shortcuts of `rank` at `places`. Returns whether any changed.
  absl::StatusOr<bool> RepairRow(Rank rank, std::vector<uint32_t> places) {
    const std::span<const Rank> upward = hierarchy_.upward(rank);
    Rows before;
    for (const Direction direction : {kUp, kDown}) {
      before[direction].assign(shortcuts_.ticks(direction, rank),
                               shortcuts_.ticks(direction, rank) + upward.size());
    }
    Rows after = before;
    SortUnique(places);
    std::vector<uint32_t> changed;
    for (const uint32_t place : places) {
      const std::array<Word, 2> ticks = Recompute(rank, upward[place]);
      if (std::ranges::any_of(ticks, Overflows<Word>)) return WordTooNarrow();
      for (const Direction direction : {kUp, kDown}) after[direction][place] = ticks[direction];
      if (ticks[kUp] != before[kUp][place] || ticks[kDown] != before[kDown][place])
        changed.push_back(place);
    }
    for (const Direction direction : StoredDirections(shortcuts_.symmetric())) {
      if (after[direction] != before[direction])
        shortcuts_.ticks_[direction].Replace(rank, after[direction]);
    }
    for (const uint32_t place : changed) {
      for (uint32_t other = 0; other < upward.size(); ++other) {
        if (other != place)
          SuspectIfAffected(upward, std::min(place, other), std::max(place, other), before, after);
      }
    }
    return !changed.empty();
  }

  // Checks the shortcut between upward[low] and upward[high], two neighbours of a node whose row
  // changed from `before` to `after`.
  void SuspectIfAffected(std::span<const Rank> upward, uint32_t low, uint32_t high,
                         const Rows& before, const Rows& after) {
    const uint32_t place = hierarchy_.Place(upward[low], upward[high]);
    for (const Direction direction : StoredDirections(shortcuts_.symmetric())) {
      const Word current = shortcuts_.ticks(direction, upward[low])[place];
      const Word was = before[Opposite(direction)][low] + before[direction][high];
      const Word is = after[Opposite(direction)][low] + after[direction][high];
      if (is < current || (was == current && is != was)) {
        suspects_[upward[low]].push_back(place);
        return;
      }
    }
  }

  Shortcuts& shortcuts_;
  const Hierarchy& hierarchy_;
  const EliminationTree& tree_;
  const Graph& graph_;
  std::map<Rank, std::vector<uint32_t>> suspects_;  // Places among each node's upward neighbours.
};

}  // namespace signpost
