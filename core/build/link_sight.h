#pragma once

#include <memory>

#include "core/build/mesh_sight.h"

namespace signpost {

// What a link rule's walls hide: those of its mesh and of its grid. Linking asks it, and so does
// the snapping of positions. Immutable and thread-safe.
class LinkSight {
 public:
  // `rule` must outlive the result. Returns null if the rule has no walls.
  static absl::StatusOr<std::unique_ptr<const LinkSight>> Of(const LinkRule& rule, UpAxis up);

  // Whether no wall stands between two places on the floor, at the height of the rule's eyes.
  bool Sees(const Position& a, const Position& b) const;
  // The position itself; or if it is in a wall of the grid, the middle of the nearest open tile
  // beside that one, if there is any.
  Position OutOfWall(const Position& position) const;

  size_t bytes() const { return MeshSight::kBytesATriangle * rule_.mesh.triangles.size(); }

 private:
  LinkSight(const LinkRule& rule, UpAxis up) : rule_(rule), up_(up) {}

  Position InTiles(const Position& position) const;

  const LinkRule& rule_;
  const UpAxis up_;
  std::unique_ptr<MeshSight> mesh_;
};

}  // namespace signpost
