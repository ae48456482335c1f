#include "core/walk/free_spots.h"

#include <absl/container/flat_hash_set.h>

#include <queue>

namespace signpost {
namespace {

// Hands out the spots that free ground ends at, nearest to a target first: the nearest of each
// polygon that it is given, and those along the obstacles in it.
class NearestSpots {
 public:
  NearestSpots(const Walkways& ways, const Position& target, WorkLimit* work)
      : ways_(ways),
        surface_(ways.ground().surface()),
        target_(target),
        loose_(surface_.lattice().ToLoose(target)),
        work_(work) {}

  void Add(PolygonIndex polygon) {
    const double steps = surface_.box(polygon).DistanceTo(Rounded(loose_));
    waiting_.push({steps * surface_.lattice().step(), {polygon, {}}, /*is_whole_polygon=*/true});
  }

  // Returns the next that is nearer than `bound`. Calls opened(polygon) as it looks into each.
  template <class Opened>
  std::optional<WalkEnd> Next(double bound, const Opened& opened) {
    while (!waiting_.empty() && waiting_.top().distance < bound && Spend(work_, 8)) {
      const Candidate next = waiting_.top();
      waiting_.pop();
      if (!next.is_whole_polygon) return WalkEnd{surface_.PositionOf(next.spot), next.spot};
      std::vector<Spot> spots = {surface_.NearestIn(next.spot.polygon, loose_)};
      if (ways_.obstacles().Cover(spots[0])) spots.clear();
      ways_.obstacles().AddSpotsAlongBorders(next.spot.polygon, loose_, spots, work_);
      for (const Spot& spot : spots)
        waiting_.push({Distance(surface_.PositionOf(spot), target_), spot, false});
      opened(next.spot.polygon);
    }
    return std::nullopt;
  }

 private:
  struct Candidate {
    bool operator<(const Candidate& other) const {
      return std::tie(distance, spot.polygon, spot.point) >
             std::tie(other.distance, other.spot.polygon, other.spot.point);
    }

    double distance;  // For a whole polygon, at most that of any of its spots.
    Spot spot;
    bool is_whole_polygon;
  };

  const Walkways& ways_;
  const Surface& surface_;
  const Position target_;
  const Position loose_;
  WorkLimit* work_;
  std::priority_queue<Candidate> waiting_;
};

}  // namespace

Walk WalkOutOfObstacles(const Index& index, const WalkEnd& start, WorkLimit* work) {
  WalkRouter router(index, work, /*sees_obstacles=*/false);
  const Surface& surface = router.ways().ground().surface();
  NearestSpots exits(router.ways(), start.point, work);
  absl::flat_hash_set<PolygonIndex> seen = {kWall, start.spot->polygon};
  exits.Add(start.spot->polygon);
  const auto add_neighbors = [&](PolygonIndex polygon) {
    for (const SideIndex side : surface.sides(polygon)) {
      if (seen.insert(surface.beyond(side)).second) exits.Add(surface.beyond(side));
    }
  };
  Walk best;
  while (std::optional<WalkEnd> exit = exits.Next(best.cost, add_neighbors)) {
    WalkGoal goal(*std::move(exit));
    if (Walk walk = router.Find(start, goal); walk.cost < best.cost) best = std::move(walk);
  }
  return best;
}

WalkEnd NearestReachableEnd(WalkRouter& router, const WalkEnd& start, const Position& target,
                            WorkLimit* work) {
  const Range<PolygonIndex> polygons = router.ways().ground().surface().polygons();
  if (!Spend(work, polygons.size())) return start;
  NearestSpots spots(router.ways(), target, work);
  for (const PolygonIndex polygon : polygons) spots.Add(polygon);
  while (std::optional<WalkEnd> end = spots.Next(INFINITY, [](PolygonIndex) {})) {
    if (!router.MayReach(start, *end)) continue;
    if (WalkGoal goal(*end); !std::isinf(router.Cost(start, goal))) return *std::move(end);
  }
  return start;
}

}  // namespace signpost
