#pragma once

#include <array>
#include <memory>

#include "core/graph/router.h"
#include "core/index/direction.h"
#include "core/index/hierarchy.h"
#include "core/index/progress.h"

namespace signpost {

class IndexFileReader;
class IndexFileWriter;

// Layer 1: a Hierarchy with costs. A shortcut's ticks are those of the best path between its ends
// through lower nodes, so every optimal route can be told as shortcuts up, then shortcuts down.
// A query scans the shortcuts of both ends' ancestors.
//
// Immutable and thread-safe.
template <class Word>
class Shortcuts final : public Router {
 public:
  // Fails with OUT_OF_RANGE if the ticks need a wider word.
  static absl::StatusOr<std::shared_ptr<const Shortcuts>> Build(
      std::shared_ptr<const Graph> graph, std::shared_ptr<const Hierarchy> hierarchy,
      const TickScale& scale, const Progress& progress);

  static std::shared_ptr<const Shortcuts> Load(std::shared_ptr<const Graph> graph,
                                               std::shared_ptr<const Hierarchy> hierarchy,
                                               IndexFileReader& file);
  void Save(IndexFileWriter& file) const;

  // At most; a symmetric map takes less. Neither counts the Hierarchy.
  static size_t EstimateBytes(const Graph& graph, size_t shortcut_count) {
    return (graph.arc_count() + 2 * shortcut_count) * sizeof(Word);
  }
  size_t bytes() const { return arcs_.bytes() + ticks_[kUp].bytes() + ticks_[kDown].bytes(); }

  const Graph& graph() const { return *graph_; }
  const Hierarchy& hierarchy() const { return *hierarchy_; }
  const EliminationTree& tree() const { return hierarchy_->tree(); }
  bool symmetric() const { return ticks_[kDown].empty(); }
  Word ticks(ArcIndex arc) const { return arcs_[arc]; }
  // Parallel to hierarchy().upward(rank).
  const Word* ticks(Direction direction, Rank rank) const {
    return ticks_[symmetric() ? kUp : direction].data() + hierarchy_->first_shortcut(rank);
  }

  std::optional<Ticks> Distance(NodeIndex start, NodeIndex goal) const override;
  ArcIndex FirstArc(NodeIndex start, NodeIndex goal) const override;
  std::vector<ArcIndex> Route(NodeIndex start, NodeIndex goal) const override;

  Shortcuts(std::shared_ptr<const Graph> graph, std::shared_ptr<const Hierarchy> hierarchy)
      : graph_(std::move(graph)), hierarchy_(std::move(hierarchy)) {}

 private:
  Word* mutable_ticks(Direction direction, Rank rank) {
    return ticks_[direction].data() + hierarchy_->first_shortcut(rank);
  }
  void SeedFromArcs();
  absl::Status RelaxTriangles(const Progress& progress);
  void RelaxThrough(Rank lowest, uint32_t place, Rank middle, const Array<Rank, uint32_t>& places);

  std::shared_ptr<const Graph> graph_;
  std::shared_ptr<const Hierarchy> hierarchy_;
  ArcTicks<Word> arcs_;
  std::array<Array<uint32_t, Word>, 2> ticks_;  // By Direction; kDown is empty if symmetric.
};

inline absl::Status NeedsWiderWord() {
  return absl::OutOfRangeError("the ticks need a wider word");
}

}  // namespace signpost
