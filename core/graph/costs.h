#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <vector>

#include "core/base/shared_array.h"
#include "core/graph/edits.h"
#include "core/graph/graph.h"
#include "core/graph/pace.h"

namespace signpost {

// What each arc of a graph costs one kind of agent, under a set of edits. This is all that routing
// knows of move_mod, profiles, widths and closures.
//
// Immutable and thread-safe.
class Costs {
 public:
  struct Changed;

  // The default profile is the agent that goes anywhere, at no extra cost.
  explicit Costs(std::shared_ptr<const Graph> graph, Profile profile = {});

  // These costs, which are under the edits `from`, as they are under `to`. Shares what is the same.
  Changed Under(const Edits& from, const Edits& to) const;

  const Graph& graph() const { return *graph_; }
  const std::shared_ptr<const Graph>& shared_graph() const { return graph_; }
  const Profile& profile() const { return profile_; }

  // Infinite if the arc may not be walked.
  double operator[](ArcIndex arc) const { return arcs_[arc]; }
  // For a tight loop: the costs of this arc and of some that follow it, up to `most` in all.
  std::span<const double> RunFrom(ArcIndex arc, size_t most) const {
    return arcs_.RunFrom(arc, most);
  }
  bool open(ArcIndex arc) const { return !std::isinf(arcs_[arc]); }
  // Whether the node is closed, avoided or too narrow. An agent may still leave it.
  bool barred(NodeIndex node) const { return barred_[node] != 0; }
  // Whether the profile may use a node or an edge with this note.
  bool Admits(const Note& note) const;
  // Whether every edge is two-way, and costs the same both ways. Takes a pass over the arcs.
  bool IsMirrored() const;
  size_t barred_count() const { return barred_count_; }
  bool all_whole() const { return fraction_count_ == 0; }
  // The first call for a norm takes a pass over the arcs.
  const Pace& pace(Norm norm) const;

  // On a grid an agent covers a square of cells with this side. Its node is the middle cell, or for
  // an even side the one above and to the left of the middle.
  int64_t footprint() const { return footprint_; }
  // Whether the arc is a diagonal step of a grid with too little room beside it for this agent.
  bool blocked_by_width(ArcIndex arc) const;
  // The arcs that this agent could no longer take if the node were closed. Some may repeat.
  std::vector<ArcIndex> ArcsLostWith(NodeIndex closed) const;

  size_t bytes() const { return arcs_.bytes() + barred_.bytes(); }
  size_t replaced_bytes() const { return arcs_.replaced_bytes() + barred_.replaced_bytes(); }

 private:
  double Factor(const Note& note) const;
  bool IsBarred(NodeIndex node, const Edits& edits) const;
  double CostOf(ArcIndex arc, const Edits& edits) const;
  // Calls visit(node) for the open cells from `before` cells before `node` to `after` cells after
  // it, in both axes; or for the node alone if it is no cell.
  template <class Visit>
  void ForEachAround(NodeIndex node, int64_t before, int64_t after, const Visit& visit) const;

  std::shared_ptr<const Graph> graph_;
  Profile profile_;
  int64_t footprint_;
  SharedArray<NodeIndex, uint8_t> barred_;
  SharedArray<ArcIndex, double> arcs_;
  size_t barred_count_ = 0;
  size_t fraction_count_ = 0;  // Of arcs whose cost is not a whole number.
  using Paces = std::array<std::pair<std::once_flag, Pace>, kNormCount>;
  std::shared_ptr<Paces> paces_ = std::make_shared<Paces>();
};

struct Costs::Changed {
  std::shared_ptr<const Costs> costs;
  std::vector<ArcIndex> arcs;  // Those whose cost differs, ascending.
};

}  // namespace signpost
