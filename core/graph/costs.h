// What walking costs one kind of agent on one revision of a map.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <memory>
#include <span>
#include <vector>

#include "core/base/shared_array.h"
#include "core/graph/edits.h"
#include "core/graph/graph.h"

namespace signpost {

class PlainCells;
class Walkways;
enum class Norm : uint8_t;
struct Pace;

// What each arc of a graph costs one kind of agent, under a set of edits. This is all that routing
// knows of move_mod, profiles, widths and closures.
//
// On a grid or a map of waypoints, a closed cell blocks as a wall does: it also closes the diagonal
// steps and the links that would pass its corner.
//
// Immutable and thread-safe.
class Costs {
 public:
  struct Changed;

  // Computes the costs for `profile` without edits, in a pass over the graph. The default profile
  // is the agent that goes anywhere, at no extra cost.
  explicit Costs(std::shared_ptr<const Graph> graph, Profile profile = {});

  // Returns the same profile's costs under `edits`, in place of any that these have, with the arcs
  // that differ. The result shares the memory of all that is unchanged.
  Changed Under(Edits edits) const;

  const Graph& graph() const { return *graph_; }
  const std::shared_ptr<const Graph>& shared_graph() const { return graph_; }
  const Profile& profile() const { return profile_; }
  const Edits& edits() const { return edits_; }

  // Returns the cost of the arc, which is infinite if it may not be walked.
  double operator[](ArcIndex arc) const { return arcs_[arc]; }
  // For a tight loop: the costs of this arc and of some that follow it, up to `most` in all.
  std::span<const double> RunFrom(ArcIndex arc, size_t most) const {
    return arcs_.RunFrom(arc, most);
  }
  bool open(ArcIndex arc) const { return !std::isinf(arcs_[arc]); }
  // Whether a route that began elsewhere may take the arc. It cannot if the arc's tail is barred.
  bool open_in_passing(ArcIndex arc) const {
    return open(arc) && (barred_count_ == 0 || !barred(graph_->tail(arc)));
  }
  // Whether the edge itself may be walked that way, whatever is at its ends. An agent may go up to
  // a closed node on such an arc.
  bool edge_open(ArcIndex arc) const;
  // Whether a part of a listed edge may be walked that way. An area closes only what lies in it,
  // and may be left but not entered.
  bool part_open(ArcIndex arc, const Position& from, const Position& to) const;
  // Returns what the arc costs if it is open, and otherwise what it would cost if it were. The
  // result is always finite.
  double IgnoringClosures(ArcIndex arc) const;

  // Whether the node is closed, avoided or too narrow. An agent may still leave it.
  bool barred(NodeIndex node) const { return bars_[node] != Bar::kNone; }
  // Whether the node is barred in itself, and not only for lack of room round it.
  bool closed(NodeIndex node) const { return bars_[node] == Bar::kClosed; }
  // Whether the node would be open but for an area.
  bool closed_by_area_alone(NodeIndex node) const {
    return closed(node) && !edits_.ApartFromAreas(node).closed && !graph_->closed(node) &&
           Admits(graph_->note(node));
  }
  // On a grid or a map of waypoints: whether an agent in this cell would cover a closed one, other
  // than `except`. On a grid, a wall that it would cover counts too.
  bool CoversClosed(NodeId cell, NodeIndex except = kNoNode) const;
  // Whether the profile may use a node or an edge with this note.
  bool Admits(const Note& note) const;
  // Whether every edge is two-way, and costs the same both ways in passing. Takes a pass over the
  // arcs.
  bool IsMirrored() const;
  size_t barred_count() const { return barred_count_; }
  // Whether every open arc costs a whole number. On a surface, the ends of a route never do.
  bool all_whole() const { return fraction_count_ == 0 && !graph_->has_surface(); }
  // What entering the node multiplies the cost of an edge by.
  double EntryFactor(NodeIndex node) const;
  // Returns the least cost for a unit of distance, for heuristics. The first call for a norm takes
  // a pass over the arcs.
  const Pace& pace(Norm norm) const;
  // Returns what stands on the ground under these costs. Requires a graph with a ground().
  const Walkways& walkways() const;
  // Returns the cells that straight lines may cross. Requires a graph with a grid().
  const PlainCells& plain_cells() const { return *plain_cells_; }
  // closure_depths() returns how deep each node lies inside a closure. The first call computes that
  // with `measure`, and later calls return the same result.
  using Depths = absl::flat_hash_map<NodeIndex, double>;
  const Depths& closure_depths(Depths (*measure)(const Costs&)) const;

  // On a grid an agent covers a square of cells with this side. Its node is the middle cell, or for
  // an even side the one above and to the left of the middle.
  int64_t footprint() const { return footprint_; }
  // Whether the arc is a diagonal step, or a link between waypoints, that passes too near to a
  // wall or a closed cell for this agent.
  bool cuts_corner(ArcIndex arc) const;

  size_t bytes() const;
  // Whether these costs came from Under(), and so hold only replaced_bytes() of their own.
  bool is_edited_copy() const { return is_edited_copy_; }
  size_t replaced_bytes() const;

 private:
  enum class Bar : uint8_t { kNone, kNoRoom, kClosed };

  double Factor(const Note& note) const;
  bool IsClosed(NodeIndex node) const;
  Bar BarOf(NodeIndex node) const;
  double CostOf(ArcIndex arc) const;
  double WithFactors(ArcIndex arc, double cost) const;
  // Calls visit(node) for the nodes among the cells from `before` cells before `cell` to `after`
  // cells after it, in both axes.
  template <class Visit>
  void ForEachAroundCell(NodeId cell, int64_t before, int64_t after, const Visit& visit) const;
  // Like ForEachAroundCell(), round the cell of `node`. A node that is not on the floor is visited
  // alone.
  template <class Visit>
  void ForEachAround(NodeIndex node, int64_t before, int64_t after, const Visit& visit) const;
  // UpdateBars and UpdateArcs apply edits_. The first returns the nodes whose bars it looked at,
  // and the second the arcs that changed.
  std::vector<NodeIndex> UpdateBars(const std::vector<NodeIndex>& edited);
  std::vector<ArcIndex> UpdateArcs(
      const std::vector<ArcIndex>& suspects);  // Ascending, without repeats.
  void AddLinksNear(const std::vector<NodeIndex>& waypoints, std::vector<ArcIndex>& arcs) const;

  std::shared_ptr<const Graph> graph_;
  Profile profile_;
  Edits edits_;
  bool is_edited_copy_ = false;
  int64_t footprint_;
  SharedArray<NodeIndex, Bar> bars_;
  SharedArray<ArcIndex, double> arcs_;
  std::shared_ptr<const PlainCells> plain_cells_;
  size_t barred_count_ = 0;
  size_t fraction_count_ = 0;  // How many arcs have a cost that is not a whole number.
  struct MadeOnDemand;
  std::shared_ptr<MadeOnDemand> on_demand_;
};

// The result of Costs::Under().
struct Costs::Changed {
  std::shared_ptr<const Costs> costs;
  std::vector<ArcIndex> arcs;            // The arcs whose cost differs, ascending.
  std::vector<NodeIndex> toggled_nodes;  // Barred now and not before, or the reverse.
};

}  // namespace signpost
