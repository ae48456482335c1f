#include "core/surface/obstacles.h"

namespace signpost {
namespace {

// Up to this many pieces, testing each in plan is quicker than following the line.
constexpr size_t kFewPieces = 64;
// A spot along a border is this many steps of the lattice outside it, which is more than single
// precision rounds by near the origin.
constexpr double kClearance = 256;

// Removes `cut` from the stretches.
void Subtract(const Stretch& cut, std::vector<Stretch>& stretches) {
  for (const Stretch& whole : std::exchange(stretches, {})) {
    if (whole.begin < cut.begin) stretches.push_back({whole.begin, std::min(whole.end, cut.begin)});
    if (whole.end > cut.end) stretches.push_back({std::max(whole.begin, cut.end), whole.end});
  }
}

}  // namespace

Obstacles::Obstacles(const Surface& surface, std::vector<std::shared_ptr<const Obstacle>> obstacles)
    : surface_(surface), obstacles_(std::move(obstacles)), first_posts_{0} {
  for (uint32_t index = 0; index < obstacles_.size(); ++index) {
    const Obstacle& obstacle = *obstacles_[index];
    for (const Obstacle::Piece& piece : obstacle.pieces()) {
      pieces_.push_back({kWall, index, piece.box, piece.outline});
      for (const PolygonIndex polygon : piece.floor)
        stands_.push_back({polygon, index, piece.box, piece.outline});
    }
    const std::vector<PolygonIndex>& polygons = obstacle.glimpsed_from();
    for (auto first = polygons.begin(); first != polygons.end();) {
      const auto end = std::upper_bound(first, polygons.end(), *first);
      views_.push_back(
          {*first, index,
           std::span(obstacle.glimpses()).subspan(first - polygons.begin(), end - first)});
      first = end;
    }
    for (const Corner& post : obstacle.posts()) posts_.push_back(&post);
    first_posts_.push_back(posts_.size());
  }
  std::ranges::stable_sort(stands_, {}, &Stand::polygon);
  std::ranges::stable_sort(views_, {}, &View::polygon);
}

bool Obstacles::VisitEntered(const Spot& from, PlanPoint to, const Ignored& ignored,
                             absl::FunctionRef<bool(uint32_t, double)> go_on) const {
  const PlanBox box = PlanBox::Of(from.point, to);
  const auto is_entered = [&](const Stand& piece) {
    return piece.box.Touches(box) && !ignored.Has(piece.obstacle) &&
           Enters(piece.outline, from.point, to);
  };
  if (pieces_.size() <= kFewPieces && std::ranges::none_of(pieces_, is_entered)) return true;
  bool is_stopped = false;
  surface_.Follow(from, to, [&](PolygonIndex polygon, const Stretch& here) {
    is_stopped = std::ranges::any_of(StandsOn(polygon), [&](const Stand& piece) {
      if (!is_entered(piece)) return false;
      // The line may pass the piece later, on another floor.
      const auto inside = StretchIn(piece.outline, Loose(from.point), Loose(to), /*margin=*/1);
      return inside && inside->begin <= here.end && inside->end >= here.begin &&
             !go_on(piece.obstacle, std::max(inside->begin, here.begin));
    });
    return !is_stopped;
  });
  return !is_stopped;
}

void Obstacles::AddSpotsAlongBorders(PolygonIndex polygon, const Position& loose,
                                     std::vector<Spot>& spots, WorkLimit* work) const {
  const std::span<const Stand> stands = StandsOn(polygon);
  for (const Stand& piece : stands) {
    if (!Spend(work, piece.outline.size() * (4 + stands.size() / 8))) return;
    for (PlanPoint last = piece.outline.back(); const PlanPoint next : piece.outline) {
      const PlanPoint side = next - std::exchange(last, next);
      const Position outwards = Loose({side.y, -side.x}) * (kClearance / Length(side));
      const Position b = Loose(next) + outwards;
      const Position a = b - Loose(side);
      const std::optional<Stretch> on_ground = StretchIn(surface_.outline(polygon), a, b);
      if (!on_ground) continue;
      std::vector<Stretch> free = {*on_ground};
      const PlanBox box = PlanBox::Of(Rounded(a), Rounded(b));
      for (const Stand& other : stands) {
        if (&other == &piece || !other.box.Touches(box)) continue;
        if (const auto cut = StretchIn(other.outline, a, b, kClearance / 2)) Subtract(*cut, free);
      }
      for (const Stretch& stretch : free) {
        const double fraction =
            std::clamp(ClosestFraction(a, b, loose), stretch.begin, stretch.end);
        const Spot spot = surface_.NearestIn(polygon, Between(a, b, fraction));
        if (!Cover(spot)) spots.push_back(spot);
      }
    }
  }
}

size_t Obstacles::bytes() const {
  return obstacles_.size() * (sizeof(obstacles_[0]) + sizeof(uint32_t)) +
         posts_.capacity() * sizeof(void*) + (pieces_.size() + stands_.capacity()) * sizeof(Stand) +
         views_.capacity() * sizeof(View);
}

}  // namespace signpost
