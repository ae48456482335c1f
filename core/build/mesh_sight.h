#pragma once

#include <memory>

#include "core/base/status.h"
#include "core/map/link_rule.h"

namespace signpost {

// Casts rays against a mesh. Embree only finds the triangles worth testing; the test itself is in
// doubles, so that every processor gives one map the same links.
class MeshSight {
 public:
  static constexpr size_t kBytesATriangle = 256;

  // `mesh` must outlive the result.
  static absl::StatusOr<std::unique_ptr<MeshSight>> Of(const Mesh& mesh);
  ~MeshSight();

  // A surface that the line only ends on, or runs along, does not block it.
  bool Sees(const Position& from, const Position& to) const;

 private:
  struct Scene;

  MeshSight();

  std::unique_ptr<Scene> scene_;
};

}  // namespace signpost
