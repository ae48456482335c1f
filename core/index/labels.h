// The middle layer of the index, which answers a distance without any search.
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <vector>

#include "core/index/index_file.h"
#include "core/index/shortcuts.h"

namespace signpost {

// The gaps that are tried, from all labels to few; see Labels. With a wider gap, labels are hardly
// faster than the hierarchy.
inline constexpr std::array<uint32_t, 22> kLabelGaps = {
    0, 1, 2, 3, 4, 6, 8, 11, 16, 20, 25, 32, 40, 50, 64, 90, 128, 180, 256, 360, 512, 1024};

// Layer 2: the ticks between each node and each of its ancestors, indexed by the ancestor's depth,
// over paths inside that ancestor's subtree. The highest node of an optimal route is a common
// ancestor of its ends, so a query is one vector min-plus over a prefix of two labels.
//
// Memory is O(nodes x tree depth). Where that is too much, only the top of the tree keeps its
// labels: the nodes whose subtrees are larger than some `gap`. A query works out the others from
// those round them, so its answers are the same.
//
// Whole labels can also be *narrowed* to such a gap, so that edits need repair only the top. They
// go on sharing the rows that they were built with, and can be widened again.
//
// Immutable and thread-safe.
template <class Word>
class Labels final : public Router, public std::enable_shared_from_this<Labels<Word>> {
 public:
  // Fails with WordTooNarrow() if some ticks do not fit in a Word.
  static absl::StatusOr<std::shared_ptr<const Labels>> Build(
      std::shared_ptr<const Shortcuts<Word>> shortcuts, uint32_t gap, unsigned threads,
      const Progress& progress);
  // Returns the labels of repaired shortcuts, which share all unchanged rows with these. Fails with
  // WordTooNarrow() as Build() does, or with RESOURCE_EXHAUSTED if the changed rows take more than
  // `max_bytes`.
  absl::StatusOr<std::shared_ptr<const Labels>> Repaired(
      const typename Shortcuts<Word>::Repair& repair, size_t max_bytes) const;
  // Returns these labels with a gap, without the repairs that they have below it. Requires that
  // they have no gap yet. Fails with WordTooNarrow() as Build() does.
  absl::StatusOr<std::shared_ptr<const Labels>> Narrowed(uint32_t gap) const;
  // Undoes Narrowed(), by repairing the rest. Fails as Repaired() does.
  absl::StatusOr<std::shared_ptr<const Labels>> Widened(size_t max_bytes) const;
  // Returns null if the file has no labels with this gap.
  static std::shared_ptr<const Labels> Load(std::shared_ptr<const Shortcuts<Word>> shortcuts,
                                            uint32_t gap, IndexFileReader& file);
  // Requires labels that were built or loaded, and not repaired.
  void Save(IndexFileWriter& file) const;

  struct Estimate {
    size_t nodes = 0;  // How many nodes have a label.
    size_t bytes = 0;
    double work = 0;  // An upper bound on the vector steps that Build takes.
  };
  static Estimate EstimateFor(const Shortcuts<Word>& shortcuts, uint32_t gap);
  // The gap that keeps about a sixteenth of the labels, or 0 if they are too small to bother with
  // one.
  static uint32_t FrugalGap(const Shortcuts<Word>& shortcuts);
  size_t replaced_bytes() const { return ticks_.replaced_bytes(); }
  // How many lookups have been made since the labels were narrowed, in these and their repairs.
  size_t lookups_while_narrowed() const { return narrowed() ? lookups_->load() : 0; }

  const Shortcuts<Word>& shortcuts() const { return *shortcuts_; }
  const EliminationTree& tree() const { return shortcuts_->tree(); }
  bool has_label(Rank rank) const { return gap_ == 0 || tree().subtree_size(rank) > gap_; }
  // Whether `rank`, which has no label, is the highest node of a subtree without labels.
  bool is_patch_root(Rank rank) const {
    return tree().parent(rank) == kNoRank || has_label(tree().parent(rank));
  }
  // Returns the node's label, which has depth(rank) + 1 entries, and then kInfinite up to a whole
  // number of vectors. Requires has_label(rank).
  const Word* label(Direction direction, Rank rank) const { return ticks_[direction][rank]; }

  // The places, among the upward neighbours of `rank`, of the shortcuts down to it that optimal
  // routes cannot do without. Any other can be replaced by a path that ends with one of these.
  // Requires every label.
  std::vector<uint32_t> NeededShortcutsDownTo(Rank rank) const;

  std::optional<Ticks> Distance(NodeIndex start, NodeIndex goal) const override;
  ArcIndex FirstArc(NodeIndex start, NodeIndex goal) const override;
  Step FirstStep(NodeIndex start, NodeIndex goal) const override;
  void DistancesOfPairs(std::span<const NodeIndex> starts, std::span<const NodeIndex> goals,
                        std::span<Ticks> ticks) const override;
  void FirstArcs(std::span<const NodeIndex> starts, std::span<const NodeIndex> goals,
                 std::span<ArcIndex> arcs) const override;
  std::vector<ArcIndex> Route(NodeIndex start, NodeIndex goal) const override;
  void Distances(NodeIndex start, std::span<const NodeIndex> goals,
                 std::span<Ticks> ticks) const override;

  Labels(std::shared_ptr<const Shortcuts<Word>> shortcuts, uint32_t gap,
         typename DirectedRows<Word>::Blocks blocks);

 private:
  // Stored ticks stay below this. With a gap, they leave half of the range for the way across it.
  Word limit() const { return gap_ == 0 ? kTickLimit<Word> : kTickLimit<Word> / 2; }
  // For two nodes between which the labels found no route: whether that may be because a very dear
  // way across the gap took the sum past kInfinite. The shortcuts must then be asked.
  bool MayHaveOverflowed(NodeIndex start, NodeIndex goal) const;
  bool narrowed() const { return lookups_ != nullptr; }
  void CountLookups(size_t count) const {
    if (narrowed()) lookups_->fetch_add(count, std::memory_order_relaxed);
  }

  // Computes the labels of one node, whose ancestors' labels are final.
  absl::Status Fill(Rank rank);
  absl::Status RepairDirection(Direction direction, const std::vector<Rank>& changed_shortcuts,
                               size_t& max_bytes);
  template <class Used>
  void Compute(Direction direction, Rank rank, Word* out, const Used& used) const;
  // Calls ask(the LabelWalk that suits these labels).
  template <class Ask>
  auto Walk(const Ask& ask) const;

  std::shared_ptr<const Shortcuts<Word>> shortcuts_;
  uint32_t gap_;
  DirectedRows<Word> ticks_;
  std::shared_ptr<const Labels>
      original_;  // These labels as they were built; null if they still are.
  std::shared_ptr<std::atomic<size_t>> lookups_;  // Null unless narrowed.
};

}  // namespace signpost
