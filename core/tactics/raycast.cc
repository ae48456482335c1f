#include "core/tactics/raycast.h"

#include "core/graph/walkways.h"
#include "core/query/clear_walk.h"
#include "core/surface/footing.h"

namespace signpost {
namespace {

// A walk stops this far short, so that its end is in the open even in single precision. It is a
// share of a cell, or of the map's usual edge.
constexpr double kShortOfAWall = 1e-4;

Position ShortOf(const Position& start, const Position& end, double fraction, double gap) {
  return Between(start, end, std::max(fraction - gap / Distance(start, end), 0.0));
}

Ray AcrossCells(const MapView& map, const Position& start, const Position& end) {
  const Position to_middle = MiddleOfBody(map.costs());
  const Position from = BesideTheWalls(map.costs(), start - to_middle);
  const std::optional<double> hit = FirstWallAlong(map.costs(), from, end - to_middle, map.work);
  if (!hit) return {true, end};
  return {false, *hit == 0 ? start : ShortOf(from + to_middle, end, *hit, kShortOfAWall)};
}

Ray OverGround(const MapView& map, const Location& start, const Position& end) {
  const Walkways& ways = map.costs().walkways();
  const Surface& surface = ways.ground().surface();
  const Lattice& lattice = surface.lattice();
  if (!start.spot || !start.is_exact) return {false, start.given};
  // The lattice reaches well past the ground, so an end that is cut back to it is still beyond.
  const Position from = Loose(start.spot->point);
  const Position way = lattice.ToLoose(end) - from;
  const double longest = Lattice::kReach * 2.0;
  const auto share_within = [&](double at, double by) {
    return by == 0 ? 1 : (std::copysign(longest / 2, by) - at) / by;
  };
  const PlanPoint to = Rounded(
      from + way * std::min({1.0, share_within(from.x, way.x), share_within(from.y, way.y)}));

  double hit = 1;
  ways.obstacles().VisitEntered(*start.spot, to, {Obstacles::kNone},
                                [&](uint32_t, double fraction) {
                                  hit = std::min(hit, fraction);
                                  return true;
                                });
  const Surface::Stop stop = surface.Follow(
      *start.spot, to,
      [&](PolygonIndex, const Stretch& here) { return Spend(map.work) && here.end < hit; });
  const bool gets_there = stop.is_at_end && hit == 1;
  const double gap =
      kShortOfAWall * std::min(surface.assumed_height(), map.extent().usual_edge_length());
  const Position last =
      gets_there ? Loose(to)
                 : ShortOf(from, Loose(to), std::min(hit, stop.fraction), gap / lattice.step());
  const double height = surface.HeightAt(stop.polygon, last);
  if (!gets_there) return {false, lattice.ToPosition(last, height)};
  const std::optional<Footing> meant = FindFooting(surface, end, INFINITY, INFINITY, map.work);
  const bool is_its_floor =
      meant && std::abs(Height(meant->point, lattice.up()) - height) < surface.assumed_height() / 2;
  return {is_its_floor, AtHeight(OnGround(end, lattice.up()), height, lattice.up())};
}

// A link rule tells only whether a line is clear, so the stop is found by halving.
Ray PastWalls(const MapView& map, const Position& start, const Position& end) {
  const LinkSight& sight = *map.graph().link_sight();
  Spend(map.work, 64);
  if (sight.Sees(start, end)) return {true, end};
  const double gap = kShortOfAWall * map.extent().usual_edge_length();
  double clear = 0;
  double step = 1;
  while (step * Distance(start, end) > gap && Spend(map.work, 64)) {
    step /= 2;
    if (sight.Sees(start, Between(start, end, clear + step))) clear += step;
  }
  return {false, ShortOf(start, end, clear, gap)};
}

}  // namespace

std::optional<Ray> Raycast(const MapView& map, const Position& start, const Position& end) {
  if (map.extent().IsFarOutside(start)) return std::nullopt;
  if (map.graph().source_grid() != nullptr) return AcrossCells(map, start, end);
  if (!map.graph().has_surface()) return PastWalls(map, start, end);
  return OverGround(map, Locate(map.spatial, start, {.limits = {.work = map.work}}), end);
}

}  // namespace signpost
