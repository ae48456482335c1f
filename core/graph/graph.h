// The nodes and arcs on which routes are found.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cmath>
#include <limits>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/array.h"
#include "core/base/status.h"
#include "core/graph/names.h"
#include "core/graph/open_floor.h"
#include "core/map/grid.h"
#include "core/map/types.h"

namespace signpost {

class Ground;
class NoteIndex;
class Projection;

// An edge of a Graph. It gives one arc if it is one-way and otherwise two, but a self-loop none.
struct Edge {
  NodeIndex source;  // On a two-way edge, the lower end.
  NodeIndex target;
  double cost;    // Before the move_mod of the node entered.
  uint32_t note;  // See Graph::note().
  bool one_way;
  bool is_link = false;  // It follows from a link rule, or joins two waypoints or corners.
};

// What the walls of a link rule hide, so that snapping and steering do not pass through them.
// Implementations are immutable and thread-safe.
class LinkSight {
 public:
  virtual ~LinkSight() = default;

  // Whether no wall stands between two places on the floor, at the height of the rule's eyes.
  virtual bool Sees(const Position& a, const Position& b) const = 0;
  // Returns `position`, unless it is in a wall of the rule's grid. It then returns the middle of
  // the nearest open tile beside that one, if there is any.
  virtual Position OutOfWall(const Position& position) const = 0;
};

// What edits need to know of the names on a map that has a floor plan. See layout_names.h.
struct LayoutNames {
  std::vector<std::string_view> depots;
  std::vector<std::string_view> labels;  // Among them, those of the aisles.
  size_t max_cross_aisles = 0;
};

// Finds a node's index from its id: by a plain array where ids are dense, as on grids and in most
// files, and by hashing otherwise.
class IdLookup {
 public:
  IdLookup() = default;
  // `ids` must be ascending and not empty.
  explicit IdLookup(const Array<NodeIndex, NodeId>& ids) : lowest_(ids.front()) {
    if (const uint64_t span = Offset(ids.back()); span < 16 * ids.size() + 1024) {
      dense_.assign(span + 1, kNoNode);
      for (const NodeIndex node : ids.keys()) dense_[Offset(ids[node])] = node;
    } else {
      sparse_.reserve(ids.size());
      for (const NodeIndex node : ids.keys()) sparse_.emplace(ids[node], node);
    }
  }

  // Returns kNoNode for an unknown id.
  NodeIndex Find(NodeId id) const {
    return Offset(id) < dense_.size() ? dense_[Offset(id)] : FindSparse(id);
  }

  size_t bytes() const { return dense_.bytes() + sparse_.capacity() * 17; }

 private:
  // Out of line, so that Find is small enough to be inlined in a batch's loop.
  [[gnu::noinline]] NodeIndex FindSparse(NodeId id) const {
    const auto found = sparse_.find(id);
    return found == sparse_.end() ? kNoNode : found->second;
  }
  uint64_t Offset(NodeId id) const {
    return static_cast<uint64_t>(id) - static_cast<uint64_t>(lowest_);
  }

  NodeId lowest_ = 0;
  Array<uint64_t, NodeIndex> dense_;
  absl::flat_hash_map<NodeId, NodeIndex> sparse_;
};

// What routing needs of a map, validated and in canonical order: nodes by id, edges by their ends.
// Two uploads of one map give the same Graph whatever their row order, so everything compiled from
// it is the same. Ids and names may be anything; a NodeIndex or an ArcIndex must be of this graph.
//
// BuildMap() in core/build/built_map.h makes one. Immutable and thread-safe.
class Graph {
 public:
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;
  virtual ~Graph();

  size_t node_count() const { return ids_.size(); }
  Range<NodeIndex> nodes() const { return ids_.keys(); }
  NodeId id(NodeIndex node) const { return ids_[node]; }
  const Note& note(NodeIndex node) const {
    return notes_[node_notes_.empty() ? 0 : node_notes_[node]];
  }
  // Returns how much the node slows an agent that enters it, from 0 (not at all) to 1 (closed).
  double move_mod(NodeIndex node) const { return move_mods_.empty() ? 0 : move_mods_[node]; }
  // An agent may leave a closed node but never enter one.
  bool closed(NodeIndex node) const { return move_mod(node) >= 1; }

  // True if any node has a position.
  bool has_positions() const { return !positions_.empty(); }
  bool has_position(NodeIndex node) const {
    return has_positions() && !std::isnan(positions_[node].x);
  }
  // Returns the node's position, which is in metres on a geographic map and in cells on any grid.
  // Requires has_position(node).
  const Position& position(NodeIndex node) const { return positions_[node]; }

  // Users give and get positions as longitude and latitude on a geographic map, and in the world on
  // a grid with a frame. given_position, AsGiven and FromGiven convert.
  bool geographic() const { return projection_ != nullptr; }
  Position given_position(NodeIndex node) const {
    return geographic() ? degrees_[node] : AsGiven(positions_[node]);
  }
  Position AsGiven(const Position& position) const {
    if (frame_) return frame_->ToWorld(position);
    return geographic() ? ToDegrees(position) : position;
  }
  const std::optional<Grid::Frame>& frame() const { return frame_; }
  // What a distance of 1 between positions is to users.
  double unit() const { return frame_ ? frame_->resolution : 1; }
  // Returns the distance between two nodes in users' units, which is the default cost of an edge
  // between them. Both must have positions.
  double Length(NodeIndex a, NodeIndex b) const;
  // Converts a user's position to the graph's coordinates. Fails if it is not finite or out of
  // range, or if the map is geographic and it is not on the earth.
  absl::StatusOr<Position> FromGiven(const Position& given) const;

  // FindId and FindName return kNoNode if there is no such node.
  NodeIndex FindId(NodeId id) const { return id_lookup_.Find(id); }
  // Finds a node by its name or alias. Of the nodes that share an alias, it returns the first.
  NodeIndex FindName(std::string_view name) const;
  const Names& names() const { return names_; }
  // Returns all aliases, sorted by node and then by name.
  const std::vector<Alias>& aliases() const { return aliases_; }
  std::span<const Alias> aliases(NodeIndex node) const;
  // `; did you mean "x"?` for a name that was not found, or nothing.
  std::string NameHint(std::string_view name) const;
  // Returns the node's name in quotes, or else its id, for use in messages.
  std::string Describe(NodeIndex node) const;

  // The grid's steps come first, then the edges that were listed or linked.
  const Array<EdgeIndex, Edge>& edges() const { return edges_; }
  size_t grid_edge_count() const { return grid_edge_count_; }
  std::span<const Edge> listed_edges() const { return std::span(edges_).subspan(grid_edge_count_); }
  const Note& note(const Edge& edge) const { return notes_[edge.note]; }
  const std::vector<Note>& notes() const { return notes_; }
  // Returns the index of tags and edge names. The first call builds it, in a pass over the graph.
  const NoteIndex& note_index() const;

  // Arcs are the directions in which edges can be walked. Self-loops have none.
  size_t arc_count() const { return heads_.size(); }
  // Returns the arcs that leave `node`. incoming() returns those that enter it.
  Range<ArcIndex> arcs(NodeIndex node) const {
    return {first_arcs_[node], first_arcs_[Next(node)]};
  }
  // The most arcs that leave or enter one node.
  size_t max_degree() const { return max_degree_; }
  std::span<const ArcIndex> incoming(NodeIndex node) const {
    return incoming_[Range(first_incoming_[node], first_incoming_[Next(node)])];
  }
  // An arc leads from its tail() to its head().
  NodeIndex tail(ArcIndex arc) const {
    return edge(arc).source == head(arc) ? edge(arc).target : edge(arc).source;
  }
  // The other direction of the arc's edge; kNoArc if the edge is one-way.
  ArcIndex reverse(ArcIndex arc) const;
  NodeIndex head(ArcIndex arc) const { return heads_[arc]; }
  const Array<ArcIndex, NodeIndex>& heads() const { return heads_; }
  EdgeIndex edge_index(ArcIndex arc) const { return arc_edges_[arc]; }
  const Edge& edge(ArcIndex arc) const { return edges_[arc_edges_[arc]]; }
  // What walking the arc costs as uploaded; infinite if it enters a closed node. See Costs.
  double cost(ArcIndex arc) const {
    if (move_mods_.empty()) return edge(arc).cost;
    const double speed = 1 - move_mods_[head(arc)];
    if (speed > 0 && is_on_surface(arc)) return edge(arc).cost;
    return speed > 0 ? edge(arc).cost / speed : std::numeric_limits<double>::infinity();
  }

  // Whether agents cross the edge without walking along it: it is tagged "jump" or "teleporter",
  // or is an edge of some length that costs nothing.
  bool is_leap(ArcIndex arc) const;

  const std::optional<Grid>& grid() const { return grid_; }
  bool is_cell(NodeIndex node) const { return grid_ && grid_->HasCell(id(node)); }
  // Whether the node is a cell, or a waypoint that stands in one.
  bool is_on_floor(NodeIndex node) const {
    return source_grid() != nullptr && source_grid()->HasCell(id(node));
  }
  bool is_grid_step(ArcIndex arc) const { return Raw(arc_edges_[arc]) < grid_edge_count_; }
  // Returns the node of the cell (x, y), or kNoNode for a wall, a place outside the grid, or a map
  // without a grid().
  NodeIndex FindCell(int64_t x, int64_t y) const {
    const bool inside = grid_ && x >= 0 && x < grid_->width && y >= 0 && y < grid_->height;
    return inside ? FindId(y * grid_->width + x) : kNoNode;
  }
  // Set only on a map of waypoints, which then has no grid().
  const std::optional<OpenFloor>& open_floor() const { return open_floor_; }
  // What routes at any angle run on. Null unless the map has a surface or waypoints.
  const Ground* ground() const { return ground_.get(); }
  // On a surface, each node is the corner of the ground with the same index. The surface's own
  // corners come first, and have negative ids. The nodes that were listed follow them.
  bool has_surface() const { return ground_ && !open_floor_; }
  bool is_corner(NodeIndex node) const { return has_surface() && id(node) < 0; }
  // Whether the arc is a straight walk over a surface, which costs its length whatever is at its
  // ends.
  bool is_on_surface(ArcIndex arc) const { return has_surface() && edge(arc).is_link; }
  // Null unless the map has a link rule with walls.
  const LinkSight* link_sight() const { return link_sight_.get(); }

  // The grid of the cells or of the waypoints. Null if the map has neither.
  const Grid* source_grid() const {
    return open_floor_ ? &open_floor_->grid() : (grid_ ? &*grid_ : nullptr);
  }

  UpAxis up_axis() const { return up_axis_; }
  const std::vector<Profile>& profiles() const { return profiles_; }
  // Absent unless the map has floors, as one made from a warehouse layout does.
  const std::optional<LayoutNames>& layout() const { return layout_; }

  // About how much memory the map holds.
  virtual size_t bytes() const;
  // About the most memory that it takes to build such a map and to put it into service.
  size_t BytesToRebuild() const;

 protected:
  Graph();

 private:
  friend class GraphBuilder;

  void BuildArcs();
  Position ToDegrees(const Position& metres) const;

  Array<NodeIndex, NodeId> ids_;
  // `positions_`, `move_mods_` and `node_notes_` are each empty if no node has a value.
  Array<NodeIndex, Position> positions_;  // x is NaN for a node without one.
  Array<NodeIndex, double> move_mods_;
  Array<NodeIndex, uint32_t> node_notes_;
  std::vector<Note> notes_;  // The first is empty.
  mutable std::once_flag note_index_made_;
  mutable std::unique_ptr<const NoteIndex> note_index_;
  IdLookup id_lookup_;
  std::vector<Alias> aliases_;
  Names names_;  // Points into notes_ and aliases_.
  std::unique_ptr<const Projection> projection_;
  Array<NodeIndex, Position> degrees_;

  Array<EdgeIndex, Edge> edges_;
  size_t grid_edge_count_ = 0;
  Array<NodeIndex, ArcIndex> first_arcs_;
  Array<ArcIndex, NodeIndex> heads_;
  Array<ArcIndex, EdgeIndex> arc_edges_;
  Array<NodeIndex, uint32_t> first_incoming_;
  Array<uint32_t, ArcIndex> incoming_;
  size_t max_degree_ = 0;

  std::optional<Grid> grid_;
  std::optional<Grid::Frame> frame_;
  std::optional<OpenFloor> open_floor_;
  std::unique_ptr<const Ground> ground_;
  std::unique_ptr<const LinkSight> link_sight_;
  UpAxis up_axis_ = UpAxis::kZ;
  std::vector<Profile> profiles_;
  std::optional<LayoutNames> layout_;
};

}  // namespace signpost
