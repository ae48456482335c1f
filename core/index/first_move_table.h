// The fastest layer of the index, which stores the answer to every next-hop query.
#pragma once

#include <bit>
#include <memory>

#include "core/graph/router.h"
#include "core/index/index_file.h"

namespace signpost {

// Layer 3: for each start, which of its arcs to take towards every goal, as a run-length row. A
// lookup is a binary search in a row of a few dozen runs.
//
// Rows say nothing about unreachable goals, which lets runs pass over them. Two nodes of one strong
// component always have a route; for other pairs the table asks the labels whether there is one.
//
// Immutable and thread-safe. Made by TableBuilder.
class FirstMoveTable final : public Router {
 public:
  // A run is its first column, then MoveBits() bits that say which of the start's arcs to take.
  using Run = uint32_t;
  static uint32_t MoveBits(size_t node_count) { return 32 - std::bit_width(node_count); }

  struct Start {
    uint32_t first_run;
    uint32_t run_count;  // 0 if the node has more arcs than a run can name; the labels answer.
    ArcIndex first_arc;
    uint32_t component;
  };
  struct Goal {
    uint32_t column;
    uint32_t component;
  };
  struct Rows {
    Array<NodeIndex, Start> starts;
    Array<NodeIndex, Goal> goals;
    Array<uint32_t, Run> runs;
  };

  FirstMoveTable(std::shared_ptr<const Graph> graph, std::shared_ptr<const Router> labels,
                 Rows rows);

  static std::shared_ptr<const FirstMoveTable> Load(std::shared_ptr<const Graph> graph,
                                                    std::shared_ptr<const Router> labels,
                                                    IndexFileReader& file);
  void Save(IndexFileWriter& file) const;

  static size_t Bytes(size_t node_count, size_t run_count) {
    return node_count * (sizeof(Start) + sizeof(Goal)) + run_count * sizeof(Run);
  }
  size_t bytes() const { return Bytes(rows_.starts.size(), rows_.runs.size()); }

  std::optional<Ticks> Distance(NodeIndex start, NodeIndex goal) const override;
  ArcIndex FirstArc(NodeIndex start, NodeIndex goal) const override;
  void FirstArcs(std::span<const NodeIndex> starts, std::span<const NodeIndex> goals,
                 std::span<ArcIndex> arcs) const override;
  std::vector<ArcIndex> Route(NodeIndex start, NodeIndex goal) const override;
  void Distances(NodeIndex start, std::span<const NodeIndex> goals,
                 std::span<Ticks> ticks) const override {
    labels_->Distances(start, goals, ticks);
  }
  void DistancesOfPairs(std::span<const NodeIndex> starts, std::span<const NodeIndex> goals,
                        std::span<Ticks> ticks) const override {
    labels_->DistancesOfPairs(starts, goals, ticks);
  }

 private:
  void PrefetchRow(const Start& row) const;
  bool Reaches(NodeIndex start, NodeIndex goal) const;
  // Requires that `start` reaches `goal`.
  ArcIndex Lookup(NodeIndex start, NodeIndex goal) const;
  // Adds at least one arc of the route from the cell `here`. `stride` is the likely difference
  // between the ids of one cell and the next. Requires a route, and a row for `here`.
  void FollowStraight(NodeIndex here, NodeId stride, NodeIndex goal,
                      std::vector<ArcIndex>& route) const;

  std::shared_ptr<const Graph> graph_;
  std::shared_ptr<const Router> labels_;
  Rows rows_;
  uint32_t move_bits_;
};

}  // namespace signpost
