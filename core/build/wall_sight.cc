#include "core/build/steps.h"
#include "core/map/geometry.h"

namespace signpost {
namespace {

// The LinkSight of a link rule, which tests its grid of walls and then its mesh.
class WallSight final : public LinkSight {
 public:
  WallSight(const LinkRule& rule, UpAxis up, MeshSight mesh)
      : rule_(rule), up_(up), mesh_(std::move(mesh)) {}

  bool Sees(const Position& a, const Position& b) const override {
    if (rule_.walls && !rule_.walls->IsClear(InTiles(a), InTiles(b), 0)) return false;
    const Position eye = Upward(up_) * rule_.eye_height;
    return !mesh_ || mesh_(a + eye, b + eye);
  }

  Position OutOfWall(const Position& position) const override {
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

 private:
  Position InTiles(const Position& position) const {
    return OnGround(position, up_) * (1 / rule_.tile_size);
  }

  const LinkRule& rule_;
  const UpAxis up_;
  const MeshSight mesh_;  // Empty if the rule has no mesh.
};

}  // namespace

absl::StatusOr<MeshSight> MakeMeshSight(const LinkRule& rule, RayCaster ray_caster) {
  if (rule.mesh.triangles.empty()) return MeshSight();
  if (ray_caster != nullptr) return ray_caster(rule.mesh);
  return Invalid(
      "link: a mesh needs a ray caster; link signpost::core, and set BuildOptions::ray_caster to "
      "CastRaysWithEmbree");
}

std::unique_ptr<const LinkSight> MakeWallSight(const LinkRule& rule, UpAxis up, MeshSight mesh) {
  if (!mesh && !rule.walls) return nullptr;
  return std::make_unique<WallSight>(rule, up, std::move(mesh));
}

}  // namespace signpost
