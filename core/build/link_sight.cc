#include "core/build/link_sight.h"

#include "core/map/geometry.h"

namespace signpost {

absl::StatusOr<std::unique_ptr<const LinkSight>> LinkSight::Of(const LinkRule& rule, UpAxis up) {
  if (rule.mesh.triangles.empty() && !rule.walls) return nullptr;
  std::unique_ptr<LinkSight> sight(new LinkSight(rule, up));
  if (!rule.mesh.triangles.empty()) {
    SP_ASSIGN_OR_RETURN(sight->mesh_, MeshSight::Of(rule.mesh));
  }
  return sight;
}

bool LinkSight::Sees(const Position& a, const Position& b) const {
  if (rule_.walls && !rule_.walls->IsClear(InTiles(a), InTiles(b), 0)) return false;
  const Position eye = Upward(up_) * rule_.eye_height;
  return !mesh_ || mesh_->Sees(a + eye, b + eye);
}

Position LinkSight::OutOfWall(const Position& position) const {
  const Position in_tiles = InTiles(position);
  if (!rule_.walls || rule_.walls->IsClear(in_tiles, in_tiles, 0)) return position;
  Position nearest = position;
  double least = INFINITY;
  for (const int dy : {0, -1, 1}) {
    for (const int dx : {0, -1, 1}) {
      const Position tile{std::round(in_tiles.x) + dx, std::round(in_tiles.y) + dy};
      if (Distance(tile, in_tiles) >= least || !rule_.walls->IsClear(tile, tile, 0)) continue;
      least = Distance(tile, in_tiles);
      nearest = AtHeight(tile * rule_.tile_size, Height(position, up_), up_);
    }
  }
  return nearest;
}

Position LinkSight::InTiles(const Position& position) const {
  return OnGround(position, up_) * (1 / rule_.tile_size);
}

}  // namespace signpost
