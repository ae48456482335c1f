// MapSpec is the one description of a map. Readers, the warehouse and games produce one, and
// BuildMap() in core/build/built_map.h turns it into a graph.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "core/base/array.h"
#include "core/base/status.h"
#include "core/map/grid.h"
#include "core/map/types.h"

namespace signpost {

// One node, as its author gives it. Every member has a default, so callers name only what they set.
struct NodeSpec {
  std::optional<NodeId> id{};  // Derived from the name if absent.
  std::optional<Position> position{};
  // From 0 (no delay) to 1 (closed). Entering costs 1 / (1 - move_mod) times as much.
  double move_mod = 0;
  Note note{};
  uint32_t line = 0;  // In the source file, for errors; 0 if there is none.
  std::vector<std::string> aliases{};
};

// An edge's end as a file may give it: text that is an id if a node has that id, and otherwise a
// name. Protobuf's JSON writes ids as strings.
struct IdOrName {
  std::string text;
};
using EdgeEnd = std::variant<NodeId, std::string, IdOrName>;

// Returns the id that `text` spells, or nullopt. Only an integer's plain spelling is an id, so
// "007" is a name.
std::optional<NodeId> ParseId(std::string_view text);

// One edge, as its author gives it.
struct EdgeSpec {
  EdgeEnd source;
  EdgeEnd target;
  std::optional<double> cost{};  // The edge's length if absent; 1 on a map without positions.
  bool one_way = false;
  Note note{};
  uint32_t line = 0;
};

// What a building looks like, for drawing. Routing does not use it.
struct FloorPlan {
  struct Rack {
    double x = 0;  // x and y are those of the corner where both are lowest.
    double y = 0;
    double size_x = 0;
    double size_y = 0;
  };
  struct Label {
    std::string text;
    double x = 0;
    double y = 0;
  };
  struct Floor {
    std::string name;
    double z = 0;  // The height of the floor's nodes.
    std::vector<Rack> racks{};
    std::vector<Label> labels{};
  };

  bool empty() const { return floors.empty() && depots.empty(); }
  size_t shape_count() const {
    size_t count = 0;
    for (const Floor& floor : floors) count += floor.racks.size() + floor.labels.size();
    return count;
  }

  std::vector<Floor> floors;
  std::vector<std::string> depots;  // Names of the nodes where tours start; the usual one first.
};

// The triangles of a level, which block the sight of a LinkRule.
struct Mesh {
  std::vector<Position> vertices;
  std::vector<std::array<uint32_t, 3>> triangles;  // Indexes into `vertices`.
};

inline constexpr double kDefaultClimb = 0.9;

// Joins, both ways, the nodes that are near each other and can see each other.
struct LinkRule {
  double radius = 80;
  double max_slope_degrees = 90;
  double eye_height = 0;  // Rays run this far above the nodes.
  Mesh mesh{};            // Its triangles block sight from both sides.
  // A grid whose walls block sight at every height. Tile (i, j) has its middle at (i, j) times
  // `tile_size`.
  std::optional<Grid> walls{};
  double tile_size = 1;
  // Nodes that stand on the mesh's ground are linked only if one can walk between them, with no
  // step higher than this. Without it, sight alone decides.
  std::optional<double> max_climb = kDefaultClimb;
};

// One face of a surface.
struct SurfacePolygon {
  std::vector<Position> points;
  // Triangles, as three points each, that give the heights of uneven ground inside the polygon.
  std::vector<Position> relief{};
  uint32_t line = 0;
};

// Ground on which an agent's middle may be anywhere, such as a game's navigation mesh.
struct SurfaceSpec {
  // The agent's height, or if that is not known, a person's. It tells floors apart.
  double assumed_height() const {
    if (agent_height > 0) return agent_height;
    return std::max(agent_radius / 0.3, 2.0);
  }
  size_t bytes() const;

  // If there are none, they are made from the map's grid, which is then dropped.
  std::vector<SurfacePolygon> polygons{};
  // Obstacles are grown by the radius, and block the ground up to the height below them.
  double agent_radius = 0;
  double agent_height = 0;
  // The polygons need no mending: they are convex, and neighbours have the very same points.
  bool is_exact = false;

  // The rest says how to come by exact polygons, and is not stored.
  // Sides whose heights differ by no more than this are joined.
  std::optional<double> max_climb{};
  // For a mesh that comes with the map's files: it is baked with no steeper ground than this,
  // unless its faces are the polygons.
  std::optional<double> max_slope_degrees{};
  bool is_navmesh = false;
  std::string file{};  // For errors.
};

// Everything in a map besides its nodes, edges and grid. A built map keeps this value whole, and an
// amendment copies it whole, so neither needs to know of a new member.
struct MapParts {
  // About how much memory the parts take, and how much more it takes to build a graph from them.
  size_t bytes() const;
  size_t BytesToBuild() const;

  UpAxis up_axis = UpAxis::kZ;
  // Positions are longitude, latitude and height, and lengths are in metres.
  bool geographic = false;
  std::vector<Profile> profiles;
  FloorPlan floor_plan;
  std::optional<LinkRule> link_rule;
  // If set, the grid gives waypoints for an agent of this width, instead of a node for each cell.
  std::optional<double> waypoint_width;
  // If set, the nodes are places on it, and the edges are ways that leave it, such as jumps.
  std::optional<SurfaceSpec> surface;
};

// A map as it was authored. Add its nodes and edges in any order, and assign `grid` and `parts`.
//
//   MapSpec spec;
//   SP_RETURN_IF_ERROR(spec.AddNode({.id = 1}));
//   SP_RETURN_IF_ERROR(spec.AddNode({.id = 2}));
//   SP_RETURN_IF_ERROR(spec.AddEdge({.source = 1, .target = 2, .cost = 3}));
//   SP_ASSIGN_OR_RETURN(const auto graph, BuildMap(std::move(spec)));
//
// A plain value: it owns all that it holds, and const use is thread-safe.
struct MapSpec {
  // AddNode(), AddEdge() and AddProfile() fail, naming the item, if it is not valid by itself or
  // the map has too many. BuildMap() checks how the items fit together. A node with the id of a
  // grid's cell, or with no id and a cell's position, adds its name, tags or move_mod to that cell.
  absl::Status AddNode(NodeSpec node);
  absl::Status AddEdge(EdgeSpec edge);
  absl::Status AddProfile(Profile profile);

  // Checks what has been assigned to `grid` and `parts`. BuildMap() calls this.
  absl::Status CheckParts();

  std::optional<Grid> grid;
  MapParts parts;
  // The files that the lines of the nodes, and of the edges, are in. Errors start with them.
  std::string node_file;
  std::string edge_file;

  // The rest is the flat form in which AddNode() and AddEdge() keep their items. The build sorts it
  // in place and takes it over, so that a large map is never in memory twice. Callers only read it.
  struct Node {
    NodeId id;
    Position position;  // x is NaN if absent.
    double move_mod = 0;
    uint32_t note = 0;  // An index into `notes`.
    uint32_t line = 0;
    uint32_t ordinal = UINT32_MAX;  // How many nodes were added before it, unless the grid gave it.
    bool has_own_id = true;
  };
  enum class EndKind : uint8_t { kId, kName, kIdOrName };
  struct Edge {
    int64_t source;  // An id, or an index into `end_names`.
    int64_t target;
    double cost;  // NaN if absent.
    uint32_t note;
    uint32_t line;
    EndKind source_kind;
    EndKind target_kind;
    bool one_way;
  };

  // Where an item was written, for errors: such as "level.json:14: nodes[3]".
  std::string Where(std::string_view list, size_t ordinal, uint32_t line) const;
  std::string Where(const Node& node) const { return Where("nodes", node.ordinal, node.line); }

  Array<size_t, Node> nodes;
  Array<size_t, Edge> edges;
  std::vector<Note> notes = {Note()};                     // The first is empty.
  std::vector<std::pair<std::string, uint32_t>> aliases;  // With the ordinals of their nodes.
  std::vector<std::string> end_names;
  // `unnamed_notes` and `end_name_indexes` let items share an entry of `notes` or of `end_names`.
  absl::flat_hash_map<std::pair<std::vector<std::string>, double>, uint32_t> unnamed_notes;
  absl::flat_hash_map<std::string, int64_t> end_name_indexes;
  size_t text_bytes = 0;  // About what the names and tags take, with what holds them.
};

// A map's spec in canonical form, read in place from the map that was built from it. Two uploads of
// one map show the same items in the same order. The encoding and the JSON writer work from this.
class CanonicalMap {
 public:
  struct NodeView {
    NodeId id;
    std::optional<Position> position;  // Absent if the node has none, or the grid gives it.
    double move_mod;
    const Note& note;
    std::span<const Alias> aliases;
  };
  struct EdgeView {
    NodeId source;
    NodeId target;
    double cost;
    bool one_way;
    const Note& note;
  };

  virtual ~CanonicalMap() = default;

  // Null if the map has no grid.
  virtual const Grid* authored_grid() const = 0;
  virtual const MapParts& parts() const = 0;
  // ForEachNode() and ForEachEdge() visit the items in canonical order. They leave out those that
  // follow from the grid or from a rule.
  virtual void ForEachNode(const std::function<void(const NodeView&)>& visit) const = 0;
  virtual void ForEachEdge(const std::function<void(const EdgeView&)>& visit) const = 0;
};

}  // namespace signpost
