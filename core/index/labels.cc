#include "core/index/labels.h"

#include <algorithm>

#include "core/index/index_file.h"

namespace signpost {
namespace {

// How many lookups of a batch go through their steps together.
constexpr size_t kLookupBlock = 16;

// The least of a[i] + b[i] for i < count, and at most kInfinite. Both must be padded.
template <class Word>
Word MinPlus(const Word* a, const Word* b, uint32_t count) {
  const Lanes<Word> infinite = Broadcast(kInfinite<Word>);
  Lanes<Word> least = infinite;
  uint32_t i = 0;
  for (; i + kLaneCount<Word> <= count; i += kLaneCount<Word>) {
    least = Min(least, LoadLanes(a + i) + LoadLanes(b + i));
  }
  if (i < count) {
    const auto wanted = LaneNumbers<Word>() < Broadcast<Word>(count - i);
    least = Min(least, wanted ? LoadLanes(a + i) + LoadLanes(b + i) : infinite);
  }
  return MinOfLanes<Word>(least);
}

// The first i at which a[i] + b[i] is `sum`. There must be one.
template <class Word>
uint32_t FirstWithSum(const Word* a, const Word* b, Word sum) {
  uint32_t i = 0;
  while (!Any(LoadLanes(a + i) + LoadLanes(b + i) == Broadcast(sum))) i += kLaneCount<Word>;
  const Lanes<Word> none = Broadcast<Word>(kLaneCount<Word>);
  return i + MinOfLanes<Word>(LoadLanes(a + i) + LoadLanes(b + i) == Broadcast(sum)
                                  ? LaneNumbers<Word>()
                                  : none);
}

template <class Word>
bool AnyOverflows(const Word* label, uint32_t count) {
  // The limit's bit is set from the limit up to infinity, and adding one clears it for infinity.
  Lanes<Word> seen{};
  for (uint32_t i = 0; i < count; i += kLaneCount<Word>)
    seen |= LoadLanes(label + i) & (LoadLanes(label + i) + 1);
  return Any((seen & kTickLimit<Word>) != 0);
}

template <class Word>
size_t WordsInOneDirection(const EliminationTree& tree) {
  size_t words = 0;
  for (const Rank rank : tree.ranks()) words += Padded<Word>(tree.depth(rank) + 1);
  return words;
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

}  // namespace

template <class Word>
Labels<Word>::Labels(std::shared_ptr<const Shortcuts<Word>> shortcuts,
                     typename DirectedRows<Word>::Blocks blocks)
    : shortcuts_(std::move(shortcuts)), ticks_(std::move(blocks), tree().size(), [this](Rank rank) {
        return Padded<Word>(tree().depth(rank) + 1);
      }) {}

template <class Word>
size_t Labels<Word>::EstimateBytes(const Shortcuts<Word>& shortcuts) {
  const EliminationTree& tree = shortcuts.tree();
  return (WordsInOneDirection<Word>(tree) * sizeof(Word) + tree.size() * sizeof(Word*)) *
         StoredDirections(shortcuts.symmetric()).size();
}

template <class Word>
double Labels<Word>::EstimateWork(const Shortcuts<Word>& shortcuts) {
  double words = 0;
  for (const Rank rank : shortcuts.tree().ranks()) {
    words += static_cast<double>(shortcuts.hierarchy().upward(rank).size()) *
             shortcuts.tree().depth(rank);
  }
  return words / kLaneCount<Word> * (shortcuts.symmetric() ? 1 : 2);
}

template <class Word>
absl::StatusOr<std::shared_ptr<const Labels<Word>>> Labels<Word>::Build(
    std::shared_ptr<const Shortcuts<Word>> shortcuts, const Progress& progress) {
  const EliminationTree& tree = shortcuts->tree();
  const auto directions = StoredDirections(shortcuts->symmetric());
  typename DirectedRows<Word>::Blocks blocks;
  for (const Direction direction : directions)
    blocks[direction].resize(WordsInOneDirection<Word>(tree));
  auto labels = std::make_shared<Labels>(std::move(shortcuts), std::move(blocks));
  for (size_t done = 0; done < tree.size(); ++done) {
    if (done % 256 == 0) SP_RETURN_IF_ERROR(Advance(progress, done, tree.size()));
    const Rank rank = tree.ranks()[tree.size() - 1 - done];  // Ancestors first.
    for (const Direction direction : directions) {
      Word* label = labels->ticks_[direction].Unshared(rank);
      const bool overflows = Vectorized<Word>([&] {
        labels->Compute(direction, rank, label, [](uint32_t) {});
        return AnyOverflows(label, tree.depth(rank));
      });
      if (overflows) return NeedsWiderWord();
    }
  }
  return labels;
}

template <class Word>
absl::StatusOr<std::shared_ptr<const Labels<Word>>> Labels<Word>::Repaired(
    const typename Shortcuts<Word>::Repair& repair) const {
  auto labels = std::make_shared<Labels>(*this);
  labels->shortcuts_ = repair.shortcuts;
  if (!repair.shortcuts->symmetric()) labels->ticks_.SplitDirections();
  for (const Direction direction : StoredDirections(repair.shortcuts->symmetric())) {
    SP_RETURN_IF_ERROR(
        Vectorized<Word>([&] { return labels->RepairDirection(direction, repair.changed); }));
  }
  return labels;
}

// Walks down the tree, and recomputes a label if its shortcuts changed or a change to an upward
// neighbour's label affects it. A subtree is passed over if it has no changed shortcuts and no
// label on its border changed. The old labels must outlive the call.
template <class Word>
absl::Status Labels<Word>::RepairDirection(Direction direction,
                                           const std::vector<Rank>& changed_shortcuts) {
  std::vector<LabelChange<Word>> changes(tree().height());  // By depth.
  std::vector<Word> fresh(Padded<Word>(tree().height()));
  auto next_changed = changed_shortcuts.rbegin();
  Rank reach = kNoRank;  // No label below this rank has a changed ancestor.
  for (Rank end = kNoRank; end > reach || next_changed != changed_shortcuts.rend();) {
    const Rank rank = end > reach ? Rank{Raw(end) - 1} : *next_changed;
    bool stale = next_changed != changed_shortcuts.rend() && *next_changed == rank;
    if (stale) ++next_changed;
    bool border_changed = stale;
    const Word* old = label(direction, rank);
    const std::span<const Rank> upward = shortcuts_->hierarchy().upward(rank);
    for (uint32_t place = 0; place < upward.size() && !stale; ++place) {
      const LabelChange<Word>& change = changes[tree().depth(upward[place])];
      if (change.rank != upward[place]) continue;
      border_changed = true;
      stale = change.Affects(old, shortcuts_->ticks(direction, rank)[place]);
    }
    end = rank;
    if (!border_changed) {
      end = tree().first_descendant(rank);
      if (next_changed != changed_shortcuts.rend()) end = std::max(end, Next(*next_changed));
    }
    if (!stale) continue;

    const uint32_t depth = tree().depth(rank);
    Compute(direction, rank, fresh.data(), [](uint32_t) {});
    if (AnyOverflows(fresh.data(), depth)) return NeedsWiderWord();
    const uint32_t first = std::mismatch(old, old + depth, fresh.begin()).first - old;
    if (first == depth) continue;
    uint32_t last = depth - 1;
    while (old[last] == fresh[last]) --last;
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
    const Word* above = label(direction, upward[place]);
    const Lanes<Word> step = Broadcast(ticks[place]);
    for (uint32_t i = 0; i <= depth; i += kLaneCount<Word>) {
      StoreLanes(Min(LoadLanes(out + i), LoadLanes(above + i) + step), out + i);
    }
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
Word Labels<Word>::Between(Rank start, Rank goal) const {
  if (start == goal) return 0;
  return MinPlus(label(kUp, start), label(kDown, goal), tree().CommonAncestors(start, goal));
}

// Of several optimal tops this takes the highest, which then stays the top at every step up to it.
template <class Word>
typename Labels<Word>::Top Labels<Word>::TopOf(const Word* up, const Word* down, uint32_t common) {
  const Word ticks = MinPlus(up, down, common);
  return {ticks == kInfinite<Word> ? 0 : FirstWithSum(up, down, ticks), ticks};
}

template <class Word>
typename Labels<Word>::Top Labels<Word>::FindTop(Rank start, Rank goal) const {
  return TopOf(label(kUp, start), label(kDown, goal), tree().CommonAncestors(start, goal));
}

// The first arc out of `start` that leaves exactly the rest of the route to walk.
template <class Word>
ArcIndex Labels<Word>::ArcFrom(Rank start, Rank goal, Top top) const {
  const Graph& graph = shortcuts_->graph();
  const bool climbing = top.depth < tree().depth(start);
  // While climbing it is enough to head for the top, which takes one entry of each neighbour.
  const Word left = climbing ? label(kUp, start)[top.depth] : top.ticks;
  for (const ArcIndex arc : graph.arcs(tree().node(start))) {
    const Word step = shortcuts_->ticks(arc);
    const Rank head = tree().rank(graph.head(arc));
    if (step > left || tree().depth(head) < top.depth) continue;
    if (step + (climbing ? label(kUp, head)[top.depth] : Between(head, goal)) == left) return arc;
  }
  return kNoArc;
}

template <class Word>
std::optional<Ticks> Labels<Word>::Distance(NodeIndex start, NodeIndex goal) const {
  const Word ticks =
      Vectorized<Word>([&] { return Between(tree().rank(start), tree().rank(goal)); });
  return ticks < kInfinite<Word> ? std::optional<Ticks>(ticks) : std::nullopt;
}

template <class Word>
ArcIndex Labels<Word>::FirstArc(NodeIndex start, NodeIndex goal) const {
  return Vectorized<Word>([&] {
    const Top top = FindTop(tree().rank(start), tree().rank(goal));
    return top.ticks < kInfinite<Word> ? ArcFrom(tree().rank(start), tree().rank(goal), top)
                                       : kNoArc;
  });
}

template <class Word>
void Labels<Word>::FirstArcs(std::span<const NodeIndex> starts, std::span<const NodeIndex> goals,
                             std::span<ArcIndex> arcs) const {
  Vectorized<Word>([&] {
    for (size_t first = 0; first < starts.size(); first += kLookupBlock) {
      const size_t count = std::min(kLookupBlock, starts.size() - first);
      FirstArcsOfBlock(starts.subspan(first, count), goals.subspan(first, count),
                       arcs.subspan(first, count));
    }
  });
}

// A lookup is a chain of cache misses. Here each link is done for every lookup before the next
// link, so that their misses overlap.
template <class Word>
void Labels<Word>::FirstArcsOfBlock(std::span<const NodeIndex> starts,
                                    std::span<const NodeIndex> goals,
                                    std::span<ArcIndex> arcs) const {
  struct Lookup {
    Rank start;
    Rank goal;
    Range<ArcIndex> arcs{0};
    const Word* up;
    const Word* down;
    uint32_t common;
    Top top;
  };
  const Graph& graph = shortcuts_->graph();
  std::array<Lookup, kLookupBlock> block;
  const std::span lookups(block.data(), starts.size());
  for (size_t i = 0; i < lookups.size(); ++i) {
    lookups[i].start = tree().rank(starts[i]);
    lookups[i].goal = tree().rank(goals[i]);
    lookups[i].arcs = graph.arcs(starts[i]);
  }
  for (Lookup& each : lookups) {
    each.up = label(kUp, each.start);
    each.down = label(kDown, each.goal);
    tree().PrefetchCommonAncestors(each.start, each.goal);
    Prefetch(graph.heads()[each.arcs].data());
    if (!each.arcs.empty()) shortcuts_->PrefetchTicks(each.arcs.front());
  }
  for (Lookup& each : lookups) {
    each.common = tree().CommonAncestors(each.start, each.goal);
    Prefetch(each.up, each.common);
    Prefetch(each.down, each.common);
    if (!each.arcs.empty()) tree().PrefetchRank(graph.head(each.arcs.front()));
  }
  for (Lookup& each : lookups) {
    each.top = TopOf(each.up, each.down, each.common);
    const std::span<const NodeIndex> heads = graph.heads()[each.arcs];
    for (const NodeIndex head : heads.first(std::min<size_t>(heads.size(), 16))) {
      const Rank rank = tree().rank(head);
      Prefetch(label(kUp, rank) + std::min(each.top.depth, tree().depth(rank)));
    }
  }
  for (size_t i = 0; i < lookups.size(); ++i) {
    const Lookup& each = lookups[i];
    arcs[i] = each.top.ticks < kInfinite<Word> ? ArcFrom(each.start, each.goal, each.top) : kNoArc;
  }
}

template <class Word>
std::vector<ArcIndex> Labels<Word>::Route(NodeIndex start, NodeIndex goal) const {
  std::vector<ArcIndex> route;
  Vectorized<Word>([&] {
    const Rank last = tree().rank(goal);
    Rank here = tree().rank(start);
    Top top = FindTop(here, last);
    while (here != last && top.ticks < kInfinite<Word>) {
      const bool at_top = top.depth == tree().depth(here);
      route.push_back(ArcFrom(here, last, top));
      here = tree().rank(shortcuts_->graph().head(route.back()));
      top.ticks -= shortcuts_->ticks(route.back());
      if (at_top && here != last) top = FindTop(here, last);
    }
  });
  return route;
}

template <class Word>
void Labels<Word>::Save(IndexFileWriter& file) const {
  ticks_.Save(file);
}

template <class Word>
std::shared_ptr<const Labels<Word>> Labels<Word>::Load(
    std::shared_ptr<const Shortcuts<Word>> shortcuts, IndexFileReader& file) {
  typename DirectedRows<Word>::Blocks blocks;
  if (!file.Read(blocks[kUp], blocks[kDown])) return nullptr;
  return std::make_shared<Labels>(std::move(shortcuts), std::move(blocks));
}

template class Labels<uint32_t>;
template class Labels<uint64_t>;
template class Labels<Ticks>;

}  // namespace signpost
