#pragma once

#include <memory>
#include <vector>

#include "core/index/lanes.h"
#include "core/index/shortcuts.h"

namespace signpost {

// Layer 2: the ticks between each node and each of its ancestors, indexed by the ancestor's depth,
// over paths inside that ancestor's subtree. The highest node of an optimal route is a common
// ancestor of its ends, so a query is one vector min-plus over a prefix of two labels.
//
// Immutable and thread-safe. Memory is O(nodes x tree depth); see EstimateBytes().
template <class Word>
class Labels final : public Router {
 public:
  // Fails with OUT_OF_RANGE if the ticks need a wider word.
  static absl::StatusOr<std::shared_ptr<const Labels>> Build(
      std::shared_ptr<const Shortcuts<Word>> shortcuts, const Progress& progress);

  // The labels of repaired shortcuts. They share all that is the same with these. Fails likewise.
  absl::StatusOr<std::shared_ptr<const Labels>> Repaired(
      const typename Shortcuts<Word>::Repair& repair) const;

  static std::shared_ptr<const Labels> Load(std::shared_ptr<const Shortcuts<Word>> shortcuts,
                                            IndexFileReader& file);
  // Not for repaired labels.
  void Save(IndexFileWriter& file) const;

  static size_t EstimateBytes(const Shortcuts<Word>& shortcuts);
  // An upper bound on the vector steps that Build takes.
  static double EstimateWork(const Shortcuts<Word>& shortcuts);
  size_t bytes() const { return ticks_.bytes(); }
  size_t replaced_bytes() const { return ticks_.replaced_bytes(); }

  const Shortcuts<Word>& shortcuts() const { return *shortcuts_; }
  // Has depth(rank) + 1 entries, then kInfinite up to a whole number of vectors.
  const Word* label(Direction direction, Rank rank) const { return ticks_[direction][rank]; }

  // The places, among the upward neighbours of `rank`, of the shortcuts down to it that optimal
  // routes cannot do without. Any other can be replaced by a path that ends with one of these.
  std::vector<uint32_t> NeededShortcutsDownTo(Rank rank) const;

  std::optional<Ticks> Distance(NodeIndex start, NodeIndex goal) const override;
  ArcIndex FirstArc(NodeIndex start, NodeIndex goal) const override;
  void FirstArcs(std::span<const NodeIndex> starts, std::span<const NodeIndex> goals,
                 std::span<ArcIndex> arcs) const override;
  std::vector<ArcIndex> Route(NodeIndex start, NodeIndex goal) const override;

  Labels(std::shared_ptr<const Shortcuts<Word>> shortcuts,
         typename DirectedRows<Word>::Blocks blocks);

 private:
  // The highest node of an optimal route.
  struct Top {
    uint32_t depth;
    Word ticks;  // Of the whole route; kInfinite or more if there is none.
  };

  const EliminationTree& tree() const { return shortcuts_->tree(); }
  absl::Status RepairDirection(Direction direction, const std::vector<Rank>& changed_shortcuts);
  template <class Used>
  void Compute(Direction direction, Rank rank, Word* out, const Used& used) const;
  void FirstArcsOfBlock(std::span<const NodeIndex> starts, std::span<const NodeIndex> goals,
                        std::span<ArcIndex> arcs) const;
  Word Between(Rank start, Rank goal) const;
  static Top TopOf(const Word* up, const Word* down, uint32_t common);
  Top FindTop(Rank start, Rank goal) const;
  ArcIndex ArcFrom(Rank start, Rank goal, Top top) const;

  std::shared_ptr<const Shortcuts<Word>> shortcuts_;
  DirectedRows<Word> ticks_;
};

}  // namespace signpost
