#include "core/index/shortcuts.h"

#include <algorithm>
#include <utility>

#include "core/index/lanes.h"
#include "core/index/shortcut_repairer.h"
#include "core/index/shortcut_search.h"

namespace signpost {

template <class Word>
absl::StatusOr<std::shared_ptr<const Shortcuts<Word>>> Shortcuts<Word>::Build(
    const Costs& costs, std::shared_ptr<const Hierarchy> hierarchy, const TickScale& scale,
    const Progress& progress) {
  Array<size_t, Word> arcs(costs.graph().arc_count());
  for (const ArcIndex arc : costs.graph().heads().keys()) {
    const std::optional<Word> ticks = ArcTicks<Word>(costs, scale, arc);
    if (!ticks) return WordTooNarrow();
    arcs[Raw(arc)] = *ticks;
  }
  auto shortcuts = std::make_shared<Shortcuts>(costs.shared_graph(), std::move(hierarchy));
  shortcuts->SetArcs(std::move(arcs));
  shortcuts->SeedFromArcs(costs.IsMirrored());
  SP_RETURN_IF_ERROR(shortcuts->RelaxTriangles(progress));
  return shortcuts;
}

template <class Word>
void Shortcuts<Word>::SetArcs(Array<size_t, Word> arcs) {
  for (const Word ticks : arcs) {
    if (ticks != kInfinite<Word>) max_arc_ticks_ = std::max(max_arc_ticks_, ticks);
  }
  arcs_ = SharedArray<ArcIndex, Word>(std::move(arcs));
}

// Gives each shortcut the ticks of the best arc between its ends, or kInfinite if there is none.
template <class Word>
void Shortcuts<Word>::SeedFromArcs(bool mirrored) {
  typename DirectedRows<Word>::Blocks blocks;
  for (const Direction direction : StoredDirections(mirrored))
    blocks[direction].assign(hierarchy_->shortcut_count(), kInfinite<Word>);
  for (const NodeIndex tail : graph_->nodes()) {
    const Rank from = tree().rank(tail);
    for (const ArcIndex arc : graph_->arcs(tail)) {
      const Rank to = tree().rank(graph_->head(arc));
      if (mirrored && to < from) continue;
      const auto [lower, upper] = std::minmax(from, to);
      const size_t shortcut = hierarchy_->first_shortcut(lower) + hierarchy_->Place(lower, upper);
      Word& ticks = blocks[from < to ? kUp : kDown][shortcut];
      ticks = std::min(ticks, arcs_[arc]);
    }
  }
  if (blocks[kUp] == blocks[kDown]) blocks[kDown] = Array<size_t, Word>();
  SetTicks(std::move(blocks));
}

template <class Word>
void Shortcuts<Word>::SetTicks(typename DirectedRows<Word>::Blocks blocks) {
  ticks_ = {std::move(blocks), tree().size(),
            [this](Rank rank) { return hierarchy_->upward(rank).size(); }};
}

// Finishes the shortcuts of each node in ascending order, by trying every way through a lower
// neighbour, whose own shortcuts are final by then. To find those neighbours without a second copy
// of the hierarchy, each finished node waits in the list of its next upward neighbour.
template <class Word>
absl::Status Shortcuts<Word>::RelaxTriangles(const Progress& progress) {
  const size_t size = tree().size();
  Array<Rank, Rank> first_waiting(size, kNoRank);
  Array<Rank, Rank> next_waiting(size);
  Array<Rank, uint32_t> waiting_at(size);  // The place of the neighbour that each node waits for.
  Array<Rank, uint32_t> places(size);  // The place of each upward neighbour of the current node.
  const auto wait = [&](Rank lowest, uint32_t place) {
    const std::span<const Rank> upward = hierarchy_->upward(lowest);
    if (place + 1 >= upward.size()) return;  // Its last neighbour is the middle of no triangle.
    waiting_at[lowest] = place;
    next_waiting[lowest] = std::exchange(first_waiting[upward[place]], lowest);
  };
  for (const Rank middle : tree().ranks()) {
    if (Raw(middle) % 64 == 0) SP_RETURN_IF_ERROR(Advance(progress, Raw(middle), size));
    const std::span<const Rank> upward = hierarchy_->upward(middle);
    for (uint32_t place = 0; place < upward.size(); ++place) places[upward[place]] = place;
    Vectorized<Word>([&] {
      for (Rank lowest = first_waiting[middle]; lowest != kNoRank;) {
        const Rank next = next_waiting[lowest];
        RelaxThrough(lowest, waiting_at[lowest], middle, places);
        wait(lowest, waiting_at[lowest] + 1);
        lowest = next;
      }
    });
    for (const Direction direction : StoredDirections(symmetric())) {
      const std::span<const Word> row(ticks(direction, middle), upward.size());
      if (std::ranges::any_of(row, Overflows<Word>)) return WordTooNarrow();
    }
    wait(middle, 0);
  }
  return absl::OkStatus();
}

// Lowers the shortcuts from `middle` to each higher neighbour of `lowest`, where the way through
// `lowest` is better. `middle` is at `place` among the upward neighbours of `lowest`.
template <class Word>
void Shortcuts<Word>::RelaxThrough(Rank lowest, uint32_t place, Rank middle,
                                   const Array<Rank, uint32_t>& places) {
  const std::span<const Rank> tops = hierarchy_->upward(lowest).subspan(place + 1);
  const uint32_t first_place = places[tops.front()];
  const bool contiguous = places[tops.back()] - first_place + 1 == tops.size();
  for (const Direction direction : StoredDirections(symmetric())) {
    const Word to_lowest = ticks(Opposite(direction), lowest)[place];
    if (to_lowest == kInfinite<Word>) continue;
    const Word* onward = ticks(direction, lowest) + place + 1;
    Word* row = ticks_[direction].Unshared(middle);
    if (contiguous) {  // Usual inside a separator, and the compiler vectorizes it.
      row += first_place;
      for (size_t i = 0; i < tops.size(); ++i) row[i] = Min<Word>(row[i], to_lowest + onward[i]);
    } else {
      for (size_t i = 0; i < tops.size(); ++i) {
        Word& best = row[places[tops[i]]];
        best = Min<Word>(best, to_lowest + onward[i]);
      }
    }
  }
}

template <class Word>
std::optional<Ticks> Shortcuts<Word>::Distance(NodeIndex start, NodeIndex goal) const {
  return ShortcutSearch<Word>(*this, start, goal).Distance();
}

template <class Word>
ArcIndex Shortcuts<Word>::FirstArc(NodeIndex start, NodeIndex goal) const {
  const std::vector<ArcIndex> first = ShortcutSearch<Word>(*this, start, goal).Unpack(1);
  return first.empty() ? kNoArc : first.front();
}

template <class Word>
std::vector<ArcIndex> Shortcuts<Word>::Route(NodeIndex start, NodeIndex goal) const {
  return ShortcutSearch<Word>(*this, start, goal).Unpack(SIZE_MAX);
}

template <class Word>
void Shortcuts<Word>::Save(IndexFileWriter& file) const {
  file.Write(arcs_.block());
  ticks_.Save(file);
}

template <class Word>
std::shared_ptr<const Shortcuts<Word>> Shortcuts<Word>::Load(
    std::shared_ptr<const Graph> graph, std::shared_ptr<const Hierarchy> hierarchy,
    IndexFileReader& file) {
  auto shortcuts = std::make_shared<Shortcuts>(std::move(graph), std::move(hierarchy));
  Array<size_t, Word> arcs;
  typename DirectedRows<Word>::Blocks blocks;
  if (!file.Read(arcs, blocks[kUp], blocks[kDown])) return nullptr;
  shortcuts->SetArcs(std::move(arcs));
  shortcuts->SetTicks(std::move(blocks));
  return shortcuts;
}

template <class Word>
absl::StatusOr<typename Shortcuts<Word>::Repair> Shortcuts<Word>::Repaired(
    const Costs::Changed& change, const TickScale& scale) const {
  auto repaired = std::make_shared<Shortcuts>(*this);
  std::vector<ArcIndex> arcs = change.arcs;
  for (const NodeIndex node : change.toggled_nodes) {
    for (const ArcIndex arc : graph_->arcs(node)) arcs.push_back(arc);
  }
  SortUnique(arcs);
  SP_ASSIGN_OR_RETURN(std::vector<Rank> changed,
                      Repairer(*repaired).Run(*change.costs, arcs, scale));
  return Repair{std::move(repaired), std::move(changed)};
}

template <class Word>
typename Shortcuts<Word>::Repair Shortcuts<Word>::Between(const Shortcuts& before,
                                                          std::shared_ptr<const Shortcuts> after) {
  Repair repair{std::move(after), {}};
  const Shortcuts& now = *repair.shortcuts;
  // A row that was never replaced is still shared.
  for (const Rank rank : now.tree().ranks()) {
    if (before.ticks(kUp, rank) != now.ticks(kUp, rank) ||
        before.ticks(kDown, rank) != now.ticks(kDown, rank))
      repair.changed.push_back(rank);
  }
  return repair;
}

template class Shortcuts<uint32_t>;
template class Shortcuts<uint64_t>;
template class Shortcuts<Ticks>;

}  // namespace signpost
