// What stands on a map's ground under one profile's costs.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <functional>
#include <mutex>

#include "core/graph/costs.h"
#include "core/surface/ground.h"
#include "core/surface/obstacles.h"

namespace signpost {

// A point at which a route over the ground may bend: a corner of the ground, then the posts of the
// obstacles, and then the nodes of a map of waypoints that are off its floor.
enum class Vertex : uint32_t {};
inline constexpr Vertex kNoVertex{UINT32_MAX};

// On a surface, the obstacles are the closed areas. On a map of waypoints they are the closed cells
// and the *gates*: waypoints at which costs are not just the floor's, such as the ends of a one-way
// edge. A route passes a gate only by way of its middle, and between two gates it keeps to any edge
// that joins them.
//
// The graph must outlive it. Immutable and thread-safe.
class Walkways {
 public:
  struct Gate {
    NodeIndex node;
    uint32_t obstacle;
    double toll;  // For entering it from the open floor.
  };

  // It takes over those obstacles of `earlier`, if given, that are still there.
  Walkways(const Costs& costs, const Walkways* earlier);

  const Ground& ground() const { return *graph_.ground(); }
  const Obstacles& obstacles() const { return obstacles_; }

  size_t vertex_count() const { return first_off_floor() + off_floor_.size(); }
  Vertex VertexOfPost(uint32_t post) const {
    return static_cast<Vertex>(ground().corners().size() + post);
  }
  // Returns null for a node that is off the floor.
  const Corner* corner(Vertex vertex) const {
    const std::vector<Corner>& corners = ground().corners();
    if (Raw(vertex) < corners.size()) return &corners[Raw(vertex)];
    return Raw(vertex) < first_off_floor() ? &obstacles_.post(Raw(vertex) - corners.size())
                                           : nullptr;
  }
  // Returns null unless the vertex is the middle of a gate.
  const Gate* gate(Vertex vertex) const {
    const auto found = gates_.empty() ? gates_.end() : gates_.find(vertex);
    return found != gates_.end() ? &found->second : nullptr;
  }
  // These two give kNoNode for a post, and kNoVertex for a waypoint that is just a part of the
  // floor.
  NodeIndex NodeAt(Vertex vertex) const;
  Vertex VertexOf(NodeIndex node) const;

  // What the straight walk between two points of the ground costs.
  double CostOfWalk(const Position& a, const Position& b) const {
    const Position offset = OnGround(b - a, ground().surface().lattice().up());
    return is_even_ ? least_pace_ * std::sqrt(Dot(offset, offset))
                    : graph_.open_floor()->CostOf(a, b);
  }
  // The least that walking costs for a unit of length, and whether it costs that everywhere.
  double least_pace() const { return least_pace_; }
  bool is_even() const { return is_even_; }
  // The vertices to which an open edge leads for less than a straight walk could cost.
  const std::vector<Vertex>& shortcut_ends() const { return shortcut_ends_; }

  // The connected component of each vertex, with one-way edges counting both ways. The first
  // call computes them with `measure`.
  using Regions = Array<Vertex, uint32_t>;
  const Regions& regions(const std::function<Regions()>& measure) const;
  bool has_regions() const { return has_regions_; }

  size_t bytes() const;

 private:
  // A waypoint, and whether its obstacle is that of a gate.
  using CellKey = std::pair<NodeIndex, bool>;

  size_t first_off_floor() const { return ground().corners().size() + obstacles_.post_count(); }
  std::vector<std::shared_ptr<const Obstacle>> ListObstacles(const Costs& costs,
                                                             const Walkways* earlier);
  void FindShortcuts(const Costs& costs);

  const Graph& graph_;
  std::vector<CellKey> cells_;  // Of each obstacle on a map of waypoints, ascending.
  Obstacles obstacles_;
  std::vector<NodeIndex> off_floor_;
  absl::flat_hash_map<Vertex, Gate> gates_;
  absl::flat_hash_map<NodeIndex, Vertex> vertices_;  // Of the gates, and the nodes off the floor.
  double least_pace_ = 1;
  bool is_even_ = true;
  std::vector<Vertex> shortcut_ends_;
  mutable std::once_flag regions_made_;
  mutable std::atomic<bool> has_regions_ = false;
  mutable Regions regions_;
};

// How far the body of an agent among waypoints reaches past the middles of the cells that it is
// taken to cover, on the ground that routes run on.
double HalfSideOnGround(const OpenFloor& floor);

}  // namespace signpost
