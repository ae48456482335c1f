// The ground of a level's mesh, as feet find it.
#pragma once

#include <optional>

#include "core/build/built_map.h"
#include "core/surface/facet.h"
#include "core/surface/plan_buckets.h"

namespace signpost {

// The faces of a mesh that have an area in plan, whichever way they face. Immutable and
// thread-safe.
class MeshGround {
 public:
  static constexpr size_t kBytesPerTriangle = sizeof(Facet) + PlanBuckets::kMaxBytesPerItem;

  // Requires a mesh with a triangle. Faces that are steeper than the limit give no footing.
  MeshGround(const Mesh& mesh, UpAxis up, double max_slope_degrees);

  // The height of the highest footing that is at most `above` over the position.
  std::optional<double> HeightUnder(const Position& position, double above) const;

  // Whether one can walk straight between two points of the ground: there is footing all the way,
  // no step up or down is higher than `max_climb`, no wall is, and nothing hangs lower than
  // `headroom`. Adds the faces tried to `work`.
  bool CanWalk(const Position& from, const Position& to, double max_climb, double headroom,
               const MeshSight& sight, size_t& work) const;

 private:
  bool GivesFooting(const Facet& facet) const {
    return std::hypot(facet.slope_x, facet.slope_y) <= max_slope_;
  }

  Lattice lattice_;
  double max_slope_;  // As in Facet.
  std::vector<Facet> facets_;
  PlanBuckets buckets_;
};

// The box round a mesh's triangles, of which it must have one.
Box BoxOf(const Mesh& mesh);

}  // namespace signpost
