#pragma once

#include <algorithm>
#include <map>
#include <vector>

#include "core/index/shortcuts.h"

namespace signpost {

// Brings a copy of Shortcuts up to date with a change of costs.
//
// A shortcut depends only on its own arcs and on the shortcuts of lower nodes. So the doubtful ones
// are recomputed from the lowest node up, and each that changes casts doubt on the shortcuts above
// it that it gave their ticks, or can now better.
template <class Word>
class Shortcuts<Word>::Repairer {
 public:
  explicit Repairer(Shortcuts& copy)
      : shortcuts_(copy), hierarchy_(copy.hierarchy()), tree_(copy.tree()), graph_(copy.graph()) {}

  // Returns the nodes whose shortcuts changed, ascending.
  absl::StatusOr<std::vector<Rank>> Run(const Costs::Changed& change, const TickScale& scale) {
    SP_RETURN_IF_ERROR(SetArcs(change, scale));
    std::vector<Rank> changed;
    while (!doubts_.empty()) {
      auto doubt = doubts_.extract(doubts_.begin());
      SP_ASSIGN_OR_RETURN(const bool differs, RepairRow(doubt.key(), std::move(doubt.mapped())));
      if (differs) changed.push_back(doubt.key());
    }
    return changed;
  }

 private:
  using Rows = std::array<std::vector<Word>, 2>;  // By Direction.

  absl::Status SetArcs(const Costs::Changed& change, const TickScale& scale) {
    std::vector<std::pair<ArcIndex, Word>> ticks;
    for (const ArcIndex arc : change.arcs) {
      const std::optional<Word> word = ArcTicks<Word>(*change.costs, scale, arc);
      if (!word) return NeedsWiderWord();
      ticks.emplace_back(arc, *word);
      if (*word != kInfinite<Word>)
        shortcuts_.dearest_arc_ = std::max(shortcuts_.dearest_arc_, *word);
    }
    shortcuts_.arcs_.Apply(ticks);
    for (const ArcIndex arc : change.arcs) {
      const Rank from = tree_.rank(graph_.tail(arc));
      const Rank to = tree_.rank(graph_.head(arc));
      if (shortcuts_.symmetric() && Direct(from, to) != Direct(to, from))
        shortcuts_.ticks_.SplitDirections();
      const auto [lower, upper] = std::minmax(from, to);
      doubts_[lower].push_back(hierarchy_.Place(lower, upper));
    }
    return absl::OkStatus();
  }

  // The best arc from one node to the other.
  Word Direct(Rank from, Rank to) const {
    Word best = kInfinite<Word>;
    for (const ArcIndex arc : graph_.arcs(tree_.node(from))) {
      if (graph_.head(arc) == tree_.node(to)) best = std::min(best, shortcuts_.ticks(arc));
    }
    return best;
  }

  // By Direction.
  std::array<Word, 2> Recompute(Rank lower, Rank upper) const {
    std::array<Word, 2> best = {Direct(lower, upper), Direct(upper, lower)};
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

  absl::StatusOr<bool> RepairRow(Rank rank, std::vector<uint32_t> places) {
    const std::span<const Rank> upward = hierarchy_.upward(rank);
    Rows before;
    for (const Direction direction : {kUp, kDown}) {
      before[direction].assign(shortcuts_.ticks(direction, rank),
                               shortcuts_.ticks(direction, rank) + upward.size());
    }
    Rows after = before;
    std::ranges::sort(places);
    places.erase(std::unique(places.begin(), places.end()), places.end());
    std::vector<uint32_t> changed;
    for (const uint32_t place : places) {
      const std::array<Word, 2> ticks = Recompute(rank, upward[place]);
      if (std::ranges::any_of(ticks, Overflows<Word>)) return NeedsWiderWord();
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
          CastDoubt(upward, std::min(place, other), std::max(place, other), before, after);
      }
    }
    return !changed.empty();
  }

  // On the shortcut between two upward neighbours of the node whose row changed.
  void CastDoubt(std::span<const Rank> upward, uint32_t low, uint32_t high, const Rows& before,
                 const Rows& after) {
    const uint32_t place = hierarchy_.Place(upward[low], upward[high]);
    for (const Direction direction : StoredDirections(shortcuts_.symmetric())) {
      const Word current = shortcuts_.ticks(direction, upward[low])[place];
      const Word was = before[Opposite(direction)][low] + before[direction][high];
      const Word is = after[Opposite(direction)][low] + after[direction][high];
      if (is < current || (was == current && is != was))
        return doubts_[upward[low]].push_back(place);
    }
  }

  Shortcuts& shortcuts_;
  const Hierarchy& hierarchy_;
  const EliminationTree& tree_;
  const Graph& graph_;
  std::map<Rank, std::vector<uint32_t>> doubts_;  // Places among each node's upward neighbours.
};

}  // namespace signpost
