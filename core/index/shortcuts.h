// The first layer of the index, from which the other two are computed.
#pragma once

#include <memory>

#include "core/graph/router.h"
#include "core/index/directed_rows.h"
#include "core/index/hierarchy.h"
#include "core/index/index_file.h"
#include "core/index/progress.h"

namespace signpost {

// Layer 1: a Hierarchy with costs. A shortcut's ticks are those of the best path between its ends
// through lower nodes, so every optimal route can be told as shortcuts up, then shortcuts down.
// A query scans the shortcuts of both ends' ancestors.
//
// Immutable and thread-safe.
template <class Word>
class Shortcuts final : public Router {
 public:
  struct Repair {
    std::shared_ptr<const Shortcuts> shortcuts;
    std::vector<Rank> changed;  // The nodes whose shortcuts differ, ascending.
  };

  // Build and Repaired fail with WordTooNarrow() if some ticks do not fit in a Word.
  static absl::StatusOr<std::shared_ptr<const Shortcuts>> Build(
      const Costs& costs, std::shared_ptr<const Hierarchy> hierarchy, const TickScale& scale,
      const Progress& progress);
  // Returns the shortcuts after a change of costs. They share all unchanged rows with these.
  absl::StatusOr<Repair> Repaired(const Costs::Changed& change, const TickScale& scale) const;
  // Returns the one repair that does what all those from `before` to `after` did.
  static Repair Between(const Shortcuts& before, std::shared_ptr<const Shortcuts> after);

  // Returns null if the file is damaged.
  static std::shared_ptr<const Shortcuts> Load(std::shared_ptr<const Graph> graph,
                                               std::shared_ptr<const Hierarchy> hierarchy,
                                               IndexFileReader& file);
  // Requires shortcuts that were built or loaded, and not repaired.
  void Save(IndexFileWriter& file) const;

  // The sizes leave out the Hierarchy, which may be shared.
  static size_t EstimateBytes(const Costs& costs, const Hierarchy& hierarchy) {
    const size_t directions = costs.IsMirrored() ? 1 : 2;
    return costs.graph().arc_count() * sizeof(Word) +
           directions * (hierarchy.shortcut_count() * sizeof(Word) +
                         hierarchy.tree().size() * sizeof(Word*));
  }
  size_t bytes() const { return arcs_.bytes() + ticks_.bytes(); }
  size_t replaced_bytes() const { return arcs_.replaced_bytes() + ticks_.replaced_bytes(); }

  const Graph& graph() const { return *graph_; }
  const Hierarchy& hierarchy() const { return *hierarchy_; }
  const EliminationTree& tree() const { return hierarchy_->tree(); }
  bool symmetric() const { return ticks_.symmetric(); }
  Word ticks(ArcIndex arc) const { return arcs_[arc]; }
  // No open arc has more ticks than this.
  Word max_arc_ticks() const { return max_arc_ticks_; }
  void PrefetchTicks(ArcIndex arc) const { Prefetch(&arcs_[arc]); }
  // Returns the ticks of the node's shortcuts, in the order of hierarchy().upward(rank).
  const Word* ticks(Direction direction, Rank rank) const { return ticks_[direction][rank]; }

  std::optional<Ticks> Distance(NodeIndex start, NodeIndex goal) const override;
  ArcIndex FirstArc(NodeIndex start, NodeIndex goal) const override;
  std::vector<ArcIndex> Route(NodeIndex start, NodeIndex goal) const override;

  Shortcuts(std::shared_ptr<const Graph> graph, std::shared_ptr<const Hierarchy> hierarchy)
      : graph_(std::move(graph)), hierarchy_(std::move(hierarchy)) {}

 private:
  class Repairer;

  void SetArcs(Array<size_t, Word> arcs);
  void SetTicks(typename DirectedRows<Word>::Blocks blocks);
  void SeedFromArcs(bool mirrored);
  absl::Status RelaxTriangles(const Progress& progress);
  void RelaxThrough(Rank lowest, uint32_t place, Rank middle, const Array<Rank, uint32_t>& places);

  std::shared_ptr<const Graph> graph_;
  std::shared_ptr<const Hierarchy> hierarchy_;
  SharedArray<ArcIndex, Word> arcs_;
  Word max_arc_ticks_ = 0;
  DirectedRows<Word> ticks_;
};

// The error of a build or a repair whose ticks overflow. The compiler then tries a wider word.
inline absl::Status WordTooNarrow() { return absl::OutOfRangeError("the ticks need a wider word"); }
inline bool IsWordTooNarrow(const absl::Status& status) { return absl::IsOutOfRange(status); }

}  // namespace signpost
