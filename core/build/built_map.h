// Turns a MapSpec into a graph.
#pragma once

#include <functional>
#include <memory>

#include "core/base/memory_budget.h"
#include "core/base/status.h"
#include "core/graph/graph.h"
#include "core/map/map_spec.h"

namespace signpost {

class MapDraft;

// Whether no triangle of one mesh stands between two points. A surface that the line only ends on,
// or runs along, does not block it. Must be thread-safe.
using MeshSight = std::function<bool(const Position& from, const Position& to)>;
// Prepares to cast rays against `mesh`, which has triangles and outlives the result.
using RayCaster = absl::StatusOr<MeshSight> (*)(const Mesh& mesh);

// The choices of BuildMap(). The defaults suit a map that is described in code and has no mesh.
struct BuildOptions {
  // A link rule with a mesh is refused without one. See core/build/embree/ray_caster.h.
  RayCaster ray_caster = nullptr;
  // Refuses tags, and names that identify nodes, which differ only in letter case. This is for
  // uploads: a stored map must load whatever its spelling.
  bool check_letter_case = false;
  // Takes a map that has been accepted before, even if it would be refused as an upload.
  bool is_stored = false;
};

// A Graph, with the rest of the spec that it was built from. Routing takes it as a Graph; drawing,
// export, encoding and amendments also use what was authored. Immutable and thread-safe.
class BuiltMap final : public Graph, public CanonicalMap {
 public:
  const Grid* authored_grid() const override { return source_grid(); }
  const MapParts& parts() const override { return parts_; }
  void ForEachNode(const std::function<void(const NodeView&)>& visit) const override;
  void ForEachEdge(const std::function<void(const EdgeView&)>& visit) const override;

  size_t bytes() const override { return Graph::bytes() + parts_.bytes(); }
  // Returns the ray caster that the map was built with, for building an amended map.
  RayCaster ray_caster() const { return ray_caster_; }

 private:
  friend class GraphBuilder;

  BuiltMap() = default;

  MapParts parts_;  // The graph's link_sight() and layout() point into these.
  // On a surface: where the listed nodes were put, before they were moved onto the ground.
  std::vector<Position> authored_positions_;
  RayCaster ray_caster_ = nullptr;
};

// Validates `spec`, puts it in canonical order, and adds the nodes and edges that follow from its
// grid and its rules. Errors name the item at fault. Move the spec in, or its arrays are copied.
// `memory`, if given, grows to what the map needs at its peak, or else the build fails.
absl::StatusOr<std::shared_ptr<const BuiltMap>> BuildMap(MapSpec spec,
                                                         const BuildOptions& options = {},
                                                         Reservation* memory = nullptr);

// Builds the map of a reader's draft, under the draft's reservation. It uses up the draft's spec.
absl::StatusOr<std::shared_ptr<const BuiltMap>> BuildMap(MapDraft& draft,
                                                         const BuildOptions& options);

}  // namespace signpost
