#include "core/surface/ground.h"

#include <deque>
#include <numeric>

#include "core/base/text.h"

namespace signpost {
namespace {

absl::Status TooMuchInSight() {
  return OverLimit(
      "the surface has too many corners in sight of each other: over {} views of a corner from a "
      "polygon, or {}; simplify its outlines, or serve it as a grid",
      FormatCount(kMaxGlimpses), Count(kMaxEdges, "link"));
}

void VisitOwnPolygons(const Surface& surface, const Corner& corner,
                      const std::function<void(PolygonIndex, const Cone&)>& visit) {
  surface.ForEachAt(corner.spot, [&](PolygonIndex polygon) { visit(polygon, {}); });
}

}  // namespace

absl::StatusOr<Ground> Ground::Of(Surface surface, std::vector<Corner> corners,
                                  const std::function<bool(uint32_t corner)>& is_on_routes,
                                  const Reserve& reserve) {
  Ground ground(std::move(surface), std::move(corners));
  std::vector<uint32_t> on_routes;
  for (uint32_t corner = 0; corner < ground.corners_.size(); ++corner) {
    if (is_on_routes(corner)) on_routes.push_back(corner);
  }
  SP_ASSIGN_OR_RETURN(const bool fits, ground.Look(on_routes, Sweep, kMaxGlimpses, reserve));
  if (!fits) return TooMuchInSight();
  SP_RETURN_IF_ERROR(ground.Link(on_routes, reserve));
  ground.FindWaysOn();
  ground.FindIslands();
  return ground;
}

absl::StatusOr<Ground> Ground::ForSearch(Surface surface, std::vector<Corner> corners,
                                         size_t max_glimpses, const Reserve& reserve) {
  Ground ground(std::move(surface), std::move(corners));
  std::vector<uint32_t> all(ground.corners_.size());
  std::iota(all.begin(), all.end(), 0);
  SP_ASSIGN_OR_RETURN(ground.has_lists_, ground.Look(all, Sweep, max_glimpses, reserve));
  SP_RETURN_IF_ERROR(ground.has_lists_
                         ? ground.Link(all, reserve)
                         : ground.Look(all, VisitOwnPolygons, SIZE_MAX, reserve).status());
  ground.FindIslands();
  return ground;
}

void Ground::SweepFrom(const Spot& spot, const std::function<void(const Glimpse&)>& visit) const {
  Sweep(surface_, {spot, {}}, [&](PolygonIndex polygon, const Cone& cone) {
    for (const Glimpse& own : glimpses(polygon)) {
      const PlanPoint offset = own.apex - spot.point;
      if (cone.Contains(offset) && corners_[own.corner].IsTangent(offset)) visit(own);
    }
  });
}

absl::StatusOr<bool> Ground::Look(const std::vector<uint32_t>& corners, decltype(&Sweep) sweep,
                                  size_t max_glimpses, const Reserve& reserve) {
  std::deque<std::pair<PolygonIndex, Glimpse>> found;
  first_glimpses_.assign(surface_.polygons().size() + 1, 0);
  for (const uint32_t corner : corners) {
    const size_t before = found.size();
    sweep(surface_, corners_[corner], [&](PolygonIndex polygon, const Cone& cone) {
      found.emplace_back(polygon, Glimpse{corners_[corner].spot.point, cone, corner});
      ++first_glimpses_[polygon];
    });
    if (found.size() > max_glimpses) return false;
    SP_RETURN_IF_ERROR(reserve((found.size() - before) * (sizeof(found[0]) + sizeof(Glimpse))));
  }
  std::partial_sum(first_glimpses_.begin(), first_glimpses_.end(), first_glimpses_.begin());
  glimpses_.resize(found.size());
  for (; !found.empty(); found.pop_back())
    glimpses_[--first_glimpses_[found.back().first]] = found.back().second;
  return true;
}

std::vector<uint32_t> Ground::NearestInEachDirection(uint32_t corner) const {
  const Corner& own = corners_[corner];
  struct Sighting {
    PlanPoint offset;
    uint32_t corner;
  };
  std::vector<Sighting> seen;
  std::vector<uint32_t> nearest;
  ForEachInSight(own.spot, [&](const Glimpse& glimpse) {
    const PlanPoint offset = glimpse.apex - own.spot.point;
    if (glimpse.corner == corner || !own.IsTangent(offset)) return;
    // A point that is open all round may be closed by an edit, so no line may rely on it.
    if (own.is_open_all_round() || corners_[glimpse.corner].is_open_all_round() ||
        offset == PlanPoint{}) {
      nearest.push_back(glimpse.corner);
    } else {
      seen.push_back({offset, glimpse.corner});
    }
  });
  std::ranges::sort(seen, [](const Sighting& a, const Sighting& b) {
    if ((a.offset < PlanPoint{}) != (b.offset < PlanPoint{})) return a.offset < b.offset;
    const int64_t turn = Cross(a.offset, b.offset);
    return turn != 0 ? turn > 0 : Dot(a.offset, a.offset) < Dot(b.offset, b.offset);
  });
  for (PlanPoint last; const Sighting& each : seen) {
    if (Cross(last, each.offset) != 0 || Dot(last, each.offset) <= 0)
      nearest.push_back(each.corner);
    last = each.offset;
  }
  SortUnique(nearest);
  return nearest;
}

absl::Status Ground::Link(const std::vector<uint32_t>& corners, const Reserve& reserve) {
  // Each link is noted from both ends, so that it is two-way even if only one end found it.
  std::vector<std::pair<uint32_t, uint32_t>> pairs;
  for (const uint32_t corner : corners) {
    const std::vector<uint32_t> others = NearestInEachDirection(corner);
    SP_RETURN_IF_ERROR(reserve(others.size() * (3 * sizeof(pairs[0]) + sizeof(uint32_t))));
    for (const uint32_t other : others) pairs.emplace_back(std::minmax(corner, other));
    if (pairs.size() > 2 * kMaxEdges) return TooMuchInSight();
  }
  SortUnique(pairs);
  first_links_.assign(corners_.size() + 1, 0);
  for (const auto& [a, b] : pairs) {
    ++first_links_[a];
    ++first_links_[b];
  }
  std::partial_sum(first_links_.begin(), first_links_.end(), first_links_.begin());
  links_.resize(2 * pairs.size());
  for (; !pairs.empty(); pairs.pop_back()) {
    const auto [a, b] = pairs.back();
    links_[--first_links_[a]] = b;
    links_[--first_links_[b]] = a;
  }
  return absl::OkStatus();
}

// A route that comes from beside the first wall turns towards the second, as far as the link that
// is nearest to that; and the other way round.
void Ground::FindWaysOn() {
  onward_.resize(corners_.size());
  for (uint32_t corner = 0; corner < corners_.size(); ++corner) {
    const Corner& own = corners_[corner];
    if (own.is_open_all_round()) continue;
    // A cone that starts at a wall and has no width yet. It holds only the line of that wall.
    auto& [first, second] = onward_[corner];
    first = {own.first_wall, own.first_wall};
    second = {own.second_wall, own.second_wall};
    for (const uint32_t other : links(corner)) {
      const PlanPoint back = own.spot.point - corners_[other].spot.point;
      if (back == PlanPoint{}) {
        first = second = {};
        break;
      }
      if (Cone{own.first_wall, -own.second_wall}.Contains(back)) {
        if (Cross(first.left, back) > 0) first.left = back;
      } else if (Cross(back, second.right) > 0) {
        second.right = back;
      }
    }
  }
}

void Ground::FindIslands() {
  std::vector<std::pair<Island, std::vector<PolygonIndex>>> found;
  std::vector<bool> seen(surface_.polygons().size());
  for (const PolygonIndex first : surface_.polygons()) {
    if (seen[Raw(first)]) continue;
    seen[Raw(first)] = true;
    auto& [island, polygons] = found.emplace_back(Island(), std::vector{first});
    for (size_t i = 0; i < polygons.size(); ++i) {
      island.area += surface_.AreaOf(polygons[i]);
      for (const SideIndex side : surface_.sides(polygons[i])) {
        const PolygonIndex next = surface_.beyond(side);
        if (next == kWall || seen[Raw(next)]) continue;
        seen[Raw(next)] = true;
        polygons.push_back(next);
      }
    }
    const PolygonIndex largest =
        std::ranges::max(polygons, {}, [this](PolygonIndex each) { return surface_.AreaOf(each); });
    island.point = surface_.PositionOf({largest, surface_.center(largest)});
  }
  std::ranges::stable_sort(found, std::greater(), [](const auto& each) { return each.first.area; });
  island_of_.resize(seen.size());
  for (const auto& [island, polygons] : found) {
    for (const PolygonIndex polygon : polygons) island_of_[polygon] = islands_.size();
    islands_.push_back(island);
  }
}

size_t Ground::bytes() const {
  return surface_.bytes() + corners_.size() * (sizeof(Corner) + sizeof(onward_[0])) +
         first_glimpses_.bytes() + glimpses_.bytes() +
         (first_links_.size() + links_.size()) * sizeof(uint32_t) +
         islands_.size() * sizeof(Island) + island_of_.bytes();
}

}  // namespace signpost
