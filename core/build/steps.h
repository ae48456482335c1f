// The steps of BuildMap(), in the order in which it takes them.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "core/build/built_map.h"
#include "core/map/map_draft.h"
#include "core/surface/ground.h"

namespace signpost {

// Gives the id of a grid's cell to each node that has no id of its own and stands on that cell.
void NameCellsByPosition(MapSpec& spec);

// The result of PlaceWaypoints(): the floor, and the pairs of waypoints to link.
struct Waypoints {
  OpenFloor floor;
  std::vector<std::pair<NodeId, NodeId>> links;
};
// Takes the grid out of a spec that asks for waypoints, and adds a node for each waypoint.
absl::StatusOr<Waypoints> PlaceWaypoints(MapDraft& draft);
// The ground on which routes between any two positions of such a floor run.
absl::StatusOr<Ground> GroundOfWaypoints(const OpenFloor& floor, MapDraft& draft);

// Makes the polygons of a spec that has a surface exact, or makes them from its grid.
absl::StatusOr<Surface> PrepareSurface(MapDraft& draft);
// Moves the listed nodes onto the ground, and adds a node for each corner of the surface. Returns a
// corner for every node, and in `authored` where the listed ones were, both in order of id.
absl::StatusOr<std::vector<Corner>> PlaceCorners(const Surface& surface, MapDraft& draft,
                                                 std::vector<Position>& authored);

// Adds a node for each open cell of the grid, sorts the nodes by id, and checks that ids are
// unique. From then on, a node's place in spec.nodes is its NodeIndex.
absl::Status OrderNodes(MapSpec& spec);

// Indexes the names and the aliases, and checks that they are unique. It moves the spec's aliases
// to `aliases`. `names` then points into those, and into spec.notes.
absl::Status IndexNames(MapSpec& spec, std::vector<Alias>& aliases, Names& names);

// Refuses tags, and names that identify nodes, which differ only in letter case. Remarks on other
// such names in `account`. It needs only the names and aliases of `graph`.
absl::Status CheckLetterCase(const MapSpec& spec, const Graph& graph, Account& account);

// Returns the `grid_steps` steps of the grid, then the edges of the spec in their order, which it
// frees. It needs only the nodes and the grid of `graph`.
absl::StatusOr<Array<EdgeIndex, Edge>> ResolveEdges(MapSpec& spec, const Graph& graph,
                                                    size_t grid_steps);

// The sight that the mesh of `rule` leaves, or an empty function if it has none. Fails if it has
// one and `ray_caster` is null.
absl::StatusOr<MeshSight> MakeMeshSight(const LinkRule& rule, RayCaster ray_caster);
// The sight that the mesh and the grid of `rule` leave. Returns null if the rule has neither.
// `rule` must outlive the result.
std::unique_ptr<const LinkSight> MakeWallSight(const LinkRule& rule, UpAxis up, MeshSight mesh);

// Adds to `edges` the links between waypoints, or those of `rule` unless it is absent. It needs
// only the nodes, the floor and the link_sight() of `graph`. Links are not stored, so what this
// gives is part of the stored format; see docs/storage.md.
absl::Status AddLinks(const std::optional<LinkRule>& rule, const MeshSight& mesh,
                      const std::vector<std::pair<NodeId, NodeId>>& waypoint_links,
                      const Graph& graph, MapDraft& draft, Array<EdgeIndex, Edge>& edges);
// Adds to `edges` the links between the corners of a surface. It needs only the ids of `graph`.
absl::StatusOr<Ground> LinkCorners(Surface surface, std::vector<Corner> corners, const Graph& graph,
                                   MapDraft& draft, Array<EdgeIndex, Edge>& edges);

}  // namespace signpost
