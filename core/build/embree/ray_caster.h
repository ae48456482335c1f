// Ray casting with Embree 3 or 4. It is a library of its own, so that a program without meshes need
// not link Embree.
#pragma once

#include "core/build/built_map.h"

namespace signpost {

// A RayCaster, for BuildOptions. Embree only finds the triangles worth testing; the test itself is
// in doubles, so that every processor gives one map the same links.
absl::StatusOr<MeshSight> CastRaysWithEmbree(const Mesh& mesh);

}  // namespace signpost
