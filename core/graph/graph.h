#pragma once

#include <cmath>
#include <functional>
#include <limits>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/array.h"
#include "core/build/link_sight.h"
#include "core/graph/id_lookup.h"
#include "core/graph/names.h"
#include "core/graph/note_index.h"
#include "core/graph/open_floor.h"
#include "core/map/floor_plan.h"
#include "core/map/grid.h"
#include "core/map/projection.h"
#include "core/map/types.h"

namespace signpost {

struct Edge {
  NodeIndex source;  // On a two-way edge, the lower end.
  NodeIndex target;
  double cost;    // Before the move_mod of the node entered.
  uint32_t note;  // See Graph::note().
  bool one_way;
  bool is_link = false;  // It follows from a link rule, or joins two waypoints.
};

// A validated map in canonical order: nodes by id, edges by their ends. Two uploads of the same
// map give the same Graph whatever their row order, so everything compiled from it is the same.
//
// Made by GraphBuilder. Immutable and thread-safe.
class Graph {
 public:
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;

  size_t node_count() const { return ids_.size(); }
  Range<NodeIndex> nodes() const { return ids_.keys(); }
  NodeId id(NodeIndex node) const { return ids_[node]; }
  const Note& note(NodeIndex node) const {
    return notes_[node_notes_.empty() ? 0 : node_notes_[node]];
  }
  double move_mod(NodeIndex node) const { return move_mods_.empty() ? 0 : move_mods_[node]; }
  // An agent may leave a closed node but never enter one.
  bool closed(NodeIndex node) const { return move_mod(node) >= 1; }

  // True if any node has a position.
  bool has_positions() const { return !positions_.empty(); }
  bool has_position(NodeIndex node) const {
    return has_positions() && !std::isnan(positions_[node].x);
  }
  // Requires has_position(node). It is in metres on a geographic map, and in cells on any grid.
  const Position& position(NodeIndex node) const { return positions_[node]; }

  // Users give and get positions as longitude and latitude on a geographic map, and in the world on
  // a grid with a frame. These convert.
  bool geographic() const { return projection_.has_value(); }
  Position given_position(NodeIndex node) const {
    return geographic() ? degrees_[node] : AsGiven(positions_[node]);
  }
  Position AsGiven(const Position& position) const {
    if (frame_) return frame_->ToWorld(position);
    return projection_ ? projection_->ToDegrees(position) : position;
  }
  const std::optional<Grid::Frame>& frame() const { return frame_; }
  // What a distance of 1 between positions is to users.
  double unit() const { return frame_ ? frame_->resolution : 1; }
  // What an edge between two nodes with positions costs, unless it says.
  double Length(NodeIndex a, NodeIndex b) const;
  // Fails if it is not finite, or not on the earth.
  absl::StatusOr<Position> FromGiven(const Position& given) const;

  // These return kNoNode if there is no such node.
  NodeIndex FindId(NodeId id) const { return id_lookup_.Find(id); }
  // By name or alias. Of the nodes that share an alias, the first.
  NodeIndex FindName(std::string_view name) const;
  const Names& names() const { return names_; }
  // By node, then by name.
  const std::vector<Alias>& aliases() const { return aliases_; }
  std::span<const Alias> aliases(NodeIndex node) const;
  // `; did you mean "x"?` for a name that was not found, or nothing.
  std::string NameHint(std::string_view name) const;
  // The node's name in quotes, or else its id: for messages.
  std::string Describe(NodeIndex node) const;

  // The grid's steps come first, then the edges that were listed or linked.
  const Array<EdgeIndex, Edge>& edges() const { return edges_; }
  size_t grid_edge_count() const { return grid_edge_count_; }
  std::span<const Edge> listed_edges() const { return std::span(edges_).subspan(grid_edge_count_); }
  const Note& note(const Edge& edge) const { return notes_[edge.note]; }
  const std::vector<Note>& notes() const { return notes_; }
  // The first call takes a pass over the graph.
  const NoteIndex& note_index() const;

  // Arcs are the directions in which edges can be walked. Self-loops have none.
  size_t arc_count() const { return heads_.size(); }
  Range<ArcIndex> arcs(NodeIndex node) const {
    return {first_arcs_[node], first_arcs_[Next(node)]};
  }
  // The most arcs that leave or enter one node.
  size_t max_degree() const { return max_degree_; }
  std::span<const ArcIndex> incoming(NodeIndex node) const {
    return incoming_[Range(first_incoming_[node], first_incoming_[Next(node)])];
  }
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
    return speed > 0 ? edge(arc).cost / speed : std::numeric_limits<double>::infinity();
  }

  const std::optional<Grid>& grid() const { return grid_; }
  bool is_cell(NodeIndex node) const { return grid_ && grid_->HasCell(id(node)); }
  // Whether it is a cell, or a waypoint that stands in one.
  bool is_on_floor(NodeIndex node) const {
    return source_grid() != nullptr && source_grid()->HasCell(id(node));
  }
  bool is_grid_step(ArcIndex arc) const { return Raw(arc_edges_[arc]) < grid_edge_count_; }
  // kNoNode for a wall, or outside the grid.
  NodeIndex FindCell(int64_t x, int64_t y) const {
    const bool inside = grid_ && x >= 0 && x < grid_->width && y >= 0 && y < grid_->height;
    return inside ? FindId(y * grid_->width + x) : kNoNode;
  }
  // For a map of waypoints. It then has no grid().
  const std::optional<OpenFloor>& open_floor() const { return open_floor_; }
  const std::optional<LinkRule>& link_rule() const { return link_rule_; }
  // Null unless the link rule has walls.
  const LinkSight* link_sight() const { return link_sight_.get(); }

  // These three say what the map was made from. The grid is that of its cells or its waypoints.
  const Grid* source_grid() const {
    return open_floor_ ? &open_floor_->grid() : (grid_ ? &*grid_ : nullptr);
  }
  // Whether the grid says all that there is to say of the node.
  bool is_implied(NodeIndex node) const;
  // As its file has it; nullopt if it has none, or the grid gives it.
  std::optional<Position> source_position(NodeIndex node) const;

  UpAxis up_axis() const { return up_axis_; }
  const std::vector<Profile>& profiles() const { return profiles_; }
  const FloorPlan& floor_plan() const { return floor_plan_; }

  size_t bytes() const;

 private:
  friend class GraphBuilder;

  Graph() = default;
  void BuildArcs();

  Array<NodeIndex, NodeId> ids_;
  // Each of these three is empty if no node has a value.
  Array<NodeIndex, Position> positions_;  // x is NaN for a node without one.
  Array<NodeIndex, double> move_mods_;
  Array<NodeIndex, uint32_t> node_notes_;
  std::vector<Note> notes_;  // The first is empty.
  mutable std::once_flag note_index_made_;
  mutable std::optional<NoteIndex> note_index_;
  IdLookup id_lookup_;
  std::vector<Alias> aliases_;
  Names names_;  // Points into notes_ and aliases_.
  std::optional<Projection> projection_;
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
  std::optional<LinkRule> link_rule_;
  std::unique_ptr<const LinkSight> link_sight_;  // Points into link_rule_.
  UpAxis up_axis_ = UpAxis::kZ;
  std::vector<Profile> profiles_;
  FloorPlan floor_plan_;
};

}  // namespace signpost
