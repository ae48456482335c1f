#include "core/index/labels.h"

#include <algorithm>
#include <numeric>

#include "core/base/parallel.h"
#include "core/index/label_walk.h"
#include "core/index/min_plus.h"

namespace signpost {
namespace {

template <class Word>
uint32_t LabelLength(const EliminationTree& tree, uint32_t gap, Rank rank) {
  return tree.subtree_size(rank) > gap ? Padded<Word>(tree.depth(rank) + 1) : 0;
}

// How one ancestor's label differs after a repair.
template <class Word>
struct LabelChange {
  // Whether a label that has a shortcut of `step` ticks to this ancestor may differ too: if one of
  // its entries came from an entry that changed, or can now be bettered through one.
  bool Affects(const Word* label, Word step) const {
    for (uint32_t i = first; i <= last; ++i) {
      if (before[i] != after[i] && (before[i] + step == label[i] || after[i] + step < label[i]))
        return true;
    }
    return false;
  }

  Rank rank = kNoRank;
  const Word* before = nullptr;
  const Word* after = nullptr;
  uint32_t first = 0;  // The entries that differ lie from here to `last`.
  uint32_t last = 0;
};

// How far the changes to its ancestors' labels concern a node.
enum class Impact : uint8_t {
  kUntouched,  // No upward neighbour changed, so the whole subtree is unaffected.
  kSubtree,    // The node's own label stands, but labels below it may not.
  kLabel,      // The node's label must be recomputed.
};

// `changes` holds the latest change at each depth.
template <class Word>
Impact ImpactOn(const Labels<Word>& labels, Direction direction, Rank rank,
                const std::vector<LabelChange<Word>>& changes) {
  Impact impact = Impact::kUntouched;
  if (!labels.has_label(rank)) return impact;
  const std::span<const Rank> upward = labels.shortcuts().hierarchy().upward(rank);
  for (uint32_t place = 0; place < upward.size(); ++place) {
    const LabelChange<Word>& change = changes[labels.tree().depth(upward[place])];
    if (change.rank != upward[place]) continue;
    if (change.Affects(labels.label(direction, rank),
                       labels.shortcuts().ticks(direction, rank)[place]))
      return Impact::kLabel;
    impact = Impact::kSubtree;
  }
  return impact;
}

}  // namespace

template <class Word>
Labels<Word>::Labels(std::shared_ptr<const Shortcuts<Word>> shortcuts, uint32_t gap,
                     typename DirectedRows<Word>::Blocks blocks)
    : shortcuts_(std::move(shortcuts)),
      gap_(gap),
      ticks_(std::move(blocks), tree().size(),
             [this](Rank rank) { return LabelLength<Word>(tree(), gap_, rank); }) {}

template <class Word>
typename Labels<Word>::Estimate Labels<Word>::EstimateFor(const Shortcuts<Word>& shortcuts,
                                                          uint32_t gap) {
  const size_t directions = StoredDirections(shortcuts.symmetric()).size();
  Estimate estimate;
  for (const Rank rank : shortcuts.tree().ranks()) {
    const size_t words = LabelLength<Word>(shortcuts.tree(), gap, rank) * directions;
    estimate.nodes += words > 0 ? 1 : 0;
    estimate.bytes += words * sizeof(Word) + directions * sizeof(Word*);
    estimate.work += static_cast<double>(shortcuts.hierarchy().upward(rank).size() * words);
  }
  estimate.work /= kLaneCount<Word>;
  return estimate;
}

template <class Word>
uint32_t Labels<Word>::FrugalGap(const Shortcuts<Word>& shortcuts) {
  constexpr size_t kWorthNarrowing = size_t{256} << 10;
  constexpr size_t kShare = 16;
  std::array<size_t, kLabelGaps.size()>
      words{};  // Of the labels that each gap is the last to keep.
  for (const Rank rank : shortcuts.tree().ranks()) {
    const auto wider = std::ranges::lower_bound(kLabelGaps, shortcuts.tree().subtree_size(rank));
    words[wider - kLabelGaps.begin() - 1] += LabelLength<Word>(shortcuts.tree(), 0, rank);
  }
  const size_t all = std::reduce(words.begin(), words.end());
  if (all * sizeof(Word) < kWorthNarrowing) return 0;
  size_t kept = all;
  size_t choice = 0;
  while (kept > all / kShare && choice + 1 < kLabelGaps.size()) kept -= words[choice++];
  return kLabelGaps[choice];
}

template <class Word>
absl::StatusOr<std::shared_ptr<const Labels<Word>>> Labels<Word>::Build(
    std::shared_ptr<const Shortcuts<Word>> shortcuts, uint32_t gap, unsigned threads,
    const Progress& progress) {
  const EliminationTree& tree = shortcuts->tree();
  size_t words = 0;
  for (const Rank rank : tree.ranks()) words += LabelLength<Word>(tree, gap, rank);
  typename DirectedRows<Word>::Blocks blocks;
  for (const Direction direction : StoredDirections(shortcuts->symmetric()))
    blocks[direction].resize(words);
  auto labels = std::make_shared<Labels>(std::move(shortcuts), gap, std::move(blocks));

  // Ranks are filled in descending order, so that ancestors come first.
  constexpr size_t kNodesPerReport = 256;
  std::atomic<size_t> done = 0;
  const auto fill = [&](const auto& ranks, unsigned thread) {
    for (size_t left = ranks.size(); left > 0; --left) {
      if (left % kNodesPerReport == 0) done += kNodesPerReport;
      if ((ranks.size() - left) % kNodesPerReport == 0 && thread == 0)
        SP_RETURN_IF_ERROR(Advance(progress, done, tree.size()));
      const Rank rank = ranks[left - 1];
      if (labels->has_label(rank)) SP_RETURN_IF_ERROR(labels->Fill(rank));
    }
    return absl::OkStatus();
  };
  const EliminationTree::Split split = tree.SplitForThreads();
  SP_RETURN_IF_ERROR(fill(split.crown, 0));
  SP_RETURN_IF_ERROR(ParallelFor(split.forests.size(), threads, [&](size_t i, unsigned thread) {
    return fill(split.forests[i], thread);
  }));
  SP_RETURN_IF_ERROR(Advance(progress, 1, 1));
  return labels;
}

template <class Word>
absl::Status Labels<Word>::Fill(Rank rank) {
  for (const Direction direction : StoredDirections(ticks_.symmetric())) {
    Word* label = ticks_[direction].Unshared(rank);
    const bool overflows = Vectorized<Word>([&] {
      Compute(direction, rank, label, [](uint32_t) {});
      return AnyReaches(label, tree().depth(rank), limit());
    });
    if (overflows) return WordTooNarrow();
  }
  return absl::OkStatus();
}

template <class Word>
absl::StatusOr<std::shared_ptr<const Labels<Word>>> Labels<Word>::Repaired(
    const typename Shortcuts<Word>::Repair& repair, size_t max_bytes) const {
  auto labels = std::make_shared<Labels>(*this);
  labels->shortcuts_ = repair.shortcuts;
  if (!original_) labels->original_ = this->shared_from_this();
  if (!repair.shortcuts->symmetric()) labels->ticks_.SplitDirections();
  std::vector<Rank> changed = repair.changed;
  std::erase_if(changed, [this](Rank rank) { return !has_label(rank); });
  for (const Direction direction : StoredDirections(repair.shortcuts->symmetric())) {
    SP_RETURN_IF_ERROR(
        Vectorized<Word>([&] { return labels->RepairDirection(direction, changed, max_bytes); }));
  }
  return labels;
}

template <class Word>
absl::StatusOr<std::shared_ptr<const Labels<Word>>> Labels<Word>::Narrowed(uint32_t gap) const {
  assert(gap_ == 0 && gap > 0);
  auto labels = std::make_shared<Labels>(*this);
  if (!original_) labels->original_ = this->shared_from_this();
  labels->gap_ = gap;
  labels->lookups_ = std::make_shared<std::atomic<size_t>>(0);
  labels->ticks_ = labels->original_->ticks_;
  if (!ticks_.symmetric()) labels->ticks_.SplitDirections();
  for (const Direction direction : StoredDirections(ticks_.symmetric())) {
    for (const Rank rank : tree().ranks()) {
      if (!labels->has_label(rank)) continue;
      const Word* row = label(direction, rank);
      if (AnyReaches(row, tree().depth(rank), labels->limit())) return WordTooNarrow();
      if (row != labels->label(direction, rank))
        labels->ticks_[direction].Replace(rank, {row, LabelLength<Word>(tree(), gap, rank)});
    }
  }
  return labels;
}

template <class Word>
absl::StatusOr<std::shared_ptr<const Labels<Word>>> Labels<Word>::Widened(size_t max_bytes) const {
  assert(narrowed());
  return original_->Repaired(Shortcuts<Word>::Between(*original_->shortcuts_, shortcuts_),
                             max_bytes);
}

// Walks down the tree, and recomputes a label if its shortcuts changed or a change to an upward
// neighbour's label affects it. A subtree is passed over if it has no changed shortcuts and no
// label on its border changed. The old labels must outlive the call.
template <class Word>
absl::Status Labels<Word>::RepairDirection(Direction direction,
                                           const std::vector<Rank>& changed_shortcuts,
                                           size_t& max_bytes) {
  std::vector<LabelChange<Word>> changes(tree().height());  // By depth.
  std::vector<Word> fresh(Padded<Word>(tree().height()));
  // The nodes with changed shortcuts that are still to be visited, with the next one last.
  std::span<const Rank> pending = changed_shortcuts;
  Rank end = kNoRank;    // All ranks from this one up are done.
  Rank reach = kNoRank;  // No label below this rank has a changed ancestor.
  while (end > reach || !pending.empty()) {
    const Rank rank = end > reach ? Rank{Raw(end) - 1} : pending.back();
    const bool shortcuts_changed = !pending.empty() && pending.back() == rank;
    if (shortcuts_changed) pending = pending.first(pending.size() - 1);
    const Impact impact =
        shortcuts_changed ? Impact::kLabel : ImpactOn(*this, direction, rank, changes);
    end = rank;
    if (impact == Impact::kUntouched) {
      // Pass over the subtree, as far as its next changed shortcuts.
      end = tree().first_descendant(rank);
      if (!pending.empty()) end = std::max(end, Next(pending.back()));
    }
    if (impact != Impact::kLabel) continue;

    const Word* old = label(direction, rank);
    const uint32_t depth = tree().depth(rank);
    Compute(direction, rank, fresh.data(), [](uint32_t) {});
    if (AnyReaches(fresh.data(), depth, limit())) return WordTooNarrow();
    const uint32_t first = std::mismatch(old, old + depth, fresh.begin()).first - old;
    if (first == depth) continue;
    uint32_t last = depth - 1;
    while (old[last] == fresh[last]) --last;
    // A row that an earlier edit replaced is held twice until the old labels go.
    const size_t bytes = (depth + 1) * sizeof(Word);
    if (bytes > max_bytes) return absl::ResourceExhaustedError("the repair outgrew its memory");
    max_bytes -= bytes;
    ticks_[direction].Replace(rank, std::span(fresh).first(Padded<Word>(depth + 1)));
    changes[depth] = {rank, old, label(direction, rank), first, last};
    reach = std::min(reach, tree().first_descendant(rank));
  }
  return absl::OkStatus();
}

// A label is the element-wise minimum, over upward shortcuts, of the shortcut's ticks plus that
// neighbour's label. A neighbour that is already reached as cheaply through a lower one adds
// nothing, and most are. Calls used(place) for the others.
template <class Word>
template <class Used>
void Labels<Word>::Compute(Direction direction, Rank rank, Word* out, const Used& used) const {
  std::fill_n(out, Padded<Word>(tree().depth(rank) + 1), kInfinite<Word>);
  const std::span<const Rank> upward = shortcuts_->hierarchy().upward(rank);
  const Word* ticks = shortcuts_->ticks(direction, rank);
  for (uint32_t place = 0; place < upward.size(); ++place) {
    const uint32_t depth = tree().depth(upward[place]);
    if (out[depth] <= ticks[place]) continue;
    used(place);
    LowerTo(label(direction, upward[place]), ticks[place], depth + 1, out);
  }
  out[tree().depth(rank)] = 0;
}

template <class Word>
std::vector<uint32_t> Labels<Word>::NeededShortcutsDownTo(Rank rank) const {
  std::vector<uint32_t> needed;
  std::vector<Word> scratch(Padded<Word>(tree().depth(rank) + 1));
  Vectorized<Word>([&] {
    // Compute drops those that a lower neighbour can replace; this drops those a higher one can.
    Compute(kDown, rank, scratch.data(), [&](uint32_t place) {
      const Rank upper = shortcuts_->hierarchy().upward(rank)[place];
      const Word round_above = MinPlus(label(kUp, upper), label(kDown, rank), tree().depth(upper));
      if (shortcuts_->ticks(kDown, rank)[place] < round_above) needed.push_back(place);
    });
  });
  return needed;
}

template <class Word>
template <class Ask>
auto Labels<Word>::Walk(const Ask& ask) const {
  if (gap_ == 0)
    return Vectorized<Word>([&] { return ask(LabelWalk<Word, StoredLabels<Word>>(*this)); });
  return ask(LabelWalk<Word, DerivedLabels<Word>>(*this));
}

// Ticks grow by less than kTickLimit at a time, so a climb that passes kInfinite has passed
// limit().
template <class Word>
bool Labels<Word>::MayHaveOverflowed(NodeIndex start, NodeIndex goal) const {
  if (gap_ == 0 || shortcuts_->max_arc_ticks() < limit() / (gap_ + 1)) return false;
  return DerivedLabels<Word>(*this).ClimbsReach(tree().rank(start), tree().rank(goal), limit());
}

template <class Word>
std::optional<Ticks> Labels<Word>::Distance(NodeIndex start, NodeIndex goal) const {
  CountLookups(1);
  const Word ticks =
      Walk([&](auto walk) { return walk.Between(tree().rank(start), tree().rank(goal)); });
  if (ticks < kInfinite<Word>) return ticks;
  return MayHaveOverflowed(start, goal) ? shortcuts_->Distance(start, goal) : std::nullopt;
}

template <class Word>
void Labels<Word>::Distances(NodeIndex start, std::span<const NodeIndex> goals,
                             std::span<Ticks> ticks) const {
  CountLookups(goals.size());
  Walk([&](auto walk) {
    for (size_t i = 0; i < goals.size(); ++i) {
      const Word word = goals[i] == kNoNode
                            ? kInfinite<Word>
                            : walk.Between(tree().rank(start), tree().rank(goals[i]));
      ticks[i] = word < kInfinite<Word> ? word : kInfinite<Ticks>;
    }
  });
  for (size_t i = 0; gap_ > 0 && i < goals.size(); ++i) {
    if (ticks[i] == kInfinite<Ticks> && goals[i] != kNoNode && MayHaveOverflowed(start, goals[i]))
      ticks[i] = shortcuts_->Distance(start, goals[i]).value_or(ticks[i]);
  }
}

template <class Word>
void Labels<Word>::DistancesOfPairs(std::span<const NodeIndex> starts,
                                    std::span<const NodeIndex> goals,
                                    std::span<Ticks> ticks) const {
  if (gap_ > 0) return Router::DistancesOfPairs(starts, goals, ticks);
  Vectorized<Word>([&] {
    for (size_t first = 0; first < starts.size(); first += kLabelBlock) {
      const size_t count = std::min(kLabelBlock, starts.size() - first);
      DistancesOfBlock(*this, starts.subspan(first, count), goals.subspan(first, count),
                       ticks.subspan(first, count));
    }
  });
}

template <class Word>
Router::Step Labels<Word>::FirstStep(NodeIndex start, NodeIndex goal) const {
  Step step{};
  if (gap_ == 0) {
    step.distance = Vectorized<Word>(
        [&] { return FirstArcsOfBlock(*this, {&start, 1}, {&goal, 1}, {&step.arc, 1}); });
    return step;
  }
  CountLookups(1);
  Walk([&](auto walk) {
    Top<Word> top = walk.FindTop(tree().rank(start), tree().rank(goal));
    step.distance = top.ticks;
    step.arc = walk.ArcFrom(tree().rank(start), tree().rank(goal), top);
  });
  const bool is_sure = step.arc != kNoArc || !MayHaveOverflowed(start, goal);
  return is_sure ? step : shortcuts_->FirstStep(start, goal);
}

template <class Word>
ArcIndex Labels<Word>::FirstArc(NodeIndex start, NodeIndex goal) const {
  return FirstStep(start, goal).arc;
}

template <class Word>
void Labels<Word>::FirstArcs(std::span<const NodeIndex> starts, std::span<const NodeIndex> goals,
                             std::span<ArcIndex> arcs) const {
  if (gap_ > 0) return Router::FirstArcs(starts, goals, arcs);
  Vectorized<Word>([&] {
    for (size_t first = 0; first < starts.size(); first += kLabelBlock) {
      const size_t count = std::min(kLabelBlock, starts.size() - first);
      FirstArcsOfBlock(*this, starts.subspan(first, count), goals.subspan(first, count),
                       arcs.subspan(first, count));
    }
  });
}

template <class Word>
std::vector<ArcIndex> Labels<Word>::Route(NodeIndex start, NodeIndex goal) const {
  std::vector<ArcIndex> route =
      Walk([&](auto walk) { return walk.Route(tree().rank(start), tree().rank(goal)); });
  CountLookups(1 + route.size() / 8);
  if (!route.empty() || !MayHaveOverflowed(start, goal)) return route;
  // Hop by hop, since the shortcuts break ties in another way than the labels nearer the goal do.
  for (NodeIndex here = start; here != goal; here = shortcuts_->graph().head(route.back())) {
    const ArcIndex arc = FirstArc(here, goal);
    if (arc == kNoArc) break;
    route.push_back(arc);
  }
  return route;
}

template <class Word>
void Labels<Word>::Save(IndexFileWriter& file) const {
  file.WriteNumber(gap_);
  ticks_.Save(file);
}

template <class Word>
std::shared_ptr<const Labels<Word>> Labels<Word>::Load(
    std::shared_ptr<const Shortcuts<Word>> shortcuts, uint32_t gap, IndexFileReader& file) {
  typename DirectedRows<Word>::Blocks blocks;
  if (file.ReadNumber() != gap || !file.Read(blocks[kUp], blocks[kDown])) return nullptr;
  return std::make_shared<Labels>(std::move(shortcuts), gap, std::move(blocks));
}

template class Labels<uint32_t>;
template class Labels<uint64_t>;
template class Labels<Ticks>;

}  // namespace signpost
