// Repairs the shortcuts after an edit, without computing them all again.
#pragma once

#include <algorithm>
#include <map>
#include <vector>

#include "core/index/shortcuts.h"
#include "core/index/triangle_scan.h"

namespace signpost {

// Brings a copy of Shortcuts up to date with a change of costs.
//
// A shortcut's ticks are the least of its *ways*: its own arcs, and the triangles through lower
// nodes. So nodes are repaired from the lowest up, and each tells the shortcuts above it of the
// ways that it has changed. A way that is now better than its shortcut lowers that at once. One
// that was as good and is now worse makes the shortcut a *suspect*, whose other ways must be looked
// at.
//
// The copy must outlive the repairer, and no other thread may read it meanwhile.
template <class Word>
class Shortcuts<Word>::Repairer {
 public:
  explicit Repairer(Shortcuts& copy)
      : shortcuts_(copy),
        hierarchy_(copy.hierarchy()),
        tree_(copy.tree()),
        graph_(copy.graph()),
        scan_(copy) {}

  // Takes the new costs of `arcs`. Returns the nodes whose shortcuts changed, ascending.
  absl::StatusOr<std::vector<Rank>> Run(const Costs& costs, const std::vector<ArcIndex>& arcs,
                                        const TickScale& scale) {
    SP_RETURN_IF_ERROR(SetArcs(costs, arcs, scale));
    for (const ArcIndex arc : arcs) TellOfArc(arc);
    std::vector<Rank> changed;
    while (!drafts_.empty()) {
      auto next = drafts_.extract(drafts_.begin());
      SP_ASSIGN_OR_RETURN(const bool differs, RepairRow(next.key(), next.mapped()));
      if (differs) changed.push_back(next.key());
    }
    return changed;
  }

 private:
  // The shortcuts of a node that is still to be repaired. Both are by Direction, then by place.
  struct Draft {
    std::array<std::vector<Word>, 2> ticks;
    std::array<std::vector<bool>, 2> suspect;
  };
  using Rows = std::array<const Word*, 2>;  // By Direction.

  std::span<const Direction> directions() const { return StoredDirections(shortcuts_.symmetric()); }

  absl::Status SetArcs(const Costs& costs, const std::vector<ArcIndex>& arcs,
                       const TickScale& scale) {
    std::vector<std::pair<ArcIndex, Word>> ticks;
    for (const ArcIndex arc : arcs) {
      const std::optional<Word> word = ArcTicks<Word>(costs, scale, arc);
      if (!word) return WordTooNarrow();
      ticks.emplace_back(arc, *word);
      if (*word != kInfinite<Word>)
        shortcuts_.max_arc_ticks_ = std::max(shortcuts_.max_arc_ticks_, *word);
    }
    shortcuts_.arcs_.Apply(ticks);
    for (const ArcIndex arc : arcs) {
      const Rank from = tree_.rank(graph_.tail(arc));
      const Rank to = tree_.rank(graph_.head(arc));
      if (shortcuts_.symmetric() && BestArc(from, to) != BestArc(to, from))
        shortcuts_.ticks_.SplitDirections();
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

  void TellOfArc(ArcIndex arc) {
    const Rank from = tree_.rank(graph_.tail(arc));
    const Rank to = tree_.rank(graph_.head(arc));
    const auto [lower, upper] = std::minmax(from, to);
    const Direction direction = from < to || shortcuts_.symmetric() ? kUp : kDown;
    const uint32_t place = hierarchy_.Place(lower, upper);
    Draft& draft = DraftOf(lower);
    draft.ticks[direction][place] = std::min(draft.ticks[direction][place], BestArc(from, to));
    draft.suspect[direction][place] = true;
  }

  Draft& DraftOf(Rank rank) {
    const auto [found, is_new] = drafts_.try_emplace(rank);
    Draft& draft = found->second;
    if (!is_new) return draft;
    const size_t size = hierarchy_.upward(rank).size();
    for (const Direction direction : directions()) {
      const Word* ticks = shortcuts_.ticks(direction, rank);
      draft.ticks[direction].assign(ticks, ticks + size);
      draft.suspect[direction].resize(size);
    }
    return draft;
  }

  // Requires that all lower nodes are done. Returns whether any shortcut of `rank` changed.
  absl::StatusOr<bool> RepairRow(Rank rank, Draft& draft) {
    for (const Direction direction : directions()) {
      SettleSuspects(direction, rank, draft);
      if (std::ranges::any_of(draft.ticks[direction], Overflows<Word>)) return WordTooNarrow();
    }
    const Rows before = {shortcuts_.ticks(kUp, rank), shortcuts_.ticks(kDown, rank)};
    const Rows after = {draft.ticks[kUp].data(), draft.ticks[directions().back()].data()};
    changed_.clear();
    for (uint32_t place = 0; place < draft.ticks[kUp].size(); ++place) {
      if (before[kUp][place] != after[kUp][place] || before[kDown][place] != after[kDown][place])
        changed_.push_back(place);
    }
    if (changed_.empty()) return false;
    TellOfTriangles(hierarchy_.upward(rank), before, after);
    for (const Direction direction : directions()) {
      const std::vector<Word>& ticks = draft.ticks[direction];
      if (!std::equal(ticks.begin(), ticks.end(), shortcuts_.ticks(direction, rank)))
        shortcuts_.ticks_[direction].Replace(rank, ticks);
    }
    return true;
  }

  // A suspect that was also lowered is final: every way that changed has been told, and the others
  // were no better than the shortcut.
  void SettleSuspects(Direction direction, Rank rank, Draft& draft) {
    const std::span<const Rank> upward = hierarchy_.upward(rank);
    std::vector<Word>& ticks = draft.ticks[direction];
    const Word* before = shortcuts_.ticks(direction, rank);
    suspects_.clear();
    for (uint32_t place = 0; place < upward.size(); ++place) {
      if (!draft.suspect[direction][place] || ticks[place] < before[place]) continue;
      suspects_.push_back(place);
      ticks[place] = direction == kUp ? BestArc(rank, upward[place]) : BestArc(upward[place], rank);
    }
    scan_.Lower(direction, rank, suspects_, before, ticks.data());
  }

  // Tells the shortcuts between a node's upward neighbours of the triangles through it that have a
  // side in changed_.
  void TellOfTriangles(std::span<const Rank> upward, const Rows& before, const Rows& after) {
    std::span<const uint32_t> later = changed_;
    for (uint32_t low = 0; !later.empty(); ++low) {
      const bool low_changed = later.front() == low;
      if (low_changed) later = later.subspan(1);
      const std::span<const Rank> above = hierarchy_.upward(upward[low]);
      const Rows current = {shortcuts_.ticks(kUp, upward[low]),
                            shortcuts_.ticks(kDown, upward[low])};
      Draft* draft = nullptr;
      uint32_t place = 0;
      const auto tell = [&](uint32_t high) {
        place = PlaceFrom(above, upward[high], std::max(place, high - low - 1));
        for (const Direction direction : directions()) {
          const Word was = before[Opposite(direction)][low] + before[direction][high];
          const Word is = after[Opposite(direction)][low] + after[direction][high];
          const Word best = current[direction][place];
          if (is >= best && (was != best || is == was || best == kInfinite<Word>)) continue;
          if (draft == nullptr) draft = &DraftOf(upward[low]);
          draft->ticks[direction][place] = std::min(draft->ticks[direction][place], is);
          draft->suspect[direction][place] = true;
        }
      };
      if (low_changed) {
        for (uint32_t high = low + 1; high < upward.size(); ++high) tell(high);
      } else {
        std::ranges::for_each(later, tell);
      }
    }
  }

  Shortcuts& shortcuts_;
  const Hierarchy& hierarchy_;
  const EliminationTree& tree_;
  const Graph& graph_;
  TriangleScan<Word> scan_;
  std::map<Rank, Draft> drafts_;
  // Places among the upward neighbours of the node that is being repaired, ascending.
  std::vector<uint32_t> suspects_;
  std::vector<uint32_t> changed_;
};

}  // namespace signpost
