// Keeping a warehouse's walks out of its racks and obstacles.
#include "core/base/text.h"
#include "core/warehouse/obstacles.h"
#include "core/warehouse/steps.h"
#include "core/warehouse/way_round.h"

namespace signpost {
namespace {

// A walk may touch a rack's face or end, but may not slip between two that stand back to back.
GroundBox SolidPartOf(const Site::Rack& rack, const Site::Block& laid) {
  constexpr double kGraze = 1e-4;
  constexpr double kOverlap = 1e-6;
  const Warehouse::Block& block = *laid.shape.block;
  const auto across = block.along_x ? &Position::y : &Position::x;
  const double middle = block.origin.*across + static_cast<double>(rack.aisle) * block.aisle_pitch;
  GroundBox solid = rack.box.Grown(-kGraze);
  if (rack.box.low.*across < middle) {
    solid.low.*across -= kGraze + kOverlap;
  } else {
    solid.high.*across += kGraze + kOverlap;
  }
  return solid;
}

// Names the first rack on a straight walk, other than those of `except`. Empty if there is none.
absl::StatusOr<std::string> RackBetween(const Position& from, const Position& to, Site& site,
                                        const Site::Block* except = nullptr) {
  SP_RETURN_IF_ERROR(site.CountComparisons(site.blocks.size()));
  std::string first;
  double first_entry = 1;
  for (const Site::Block& laid : site.blocks) {
    if (&laid == except || laid.shape.height != from.z ||
        !laid.shape.ground.Grown(1).Entry(from, to))
      continue;
    SP_RETURN_IF_ERROR(site.CountComparisons(laid.racks.size()));
    const Warehouse::Block& block = *laid.shape.block;
    for (const Site::Rack& rack : laid.racks) {
      const std::optional<double> entry = SolidPartOf(rack, laid).Entry(from, to);
      if (!entry || *entry >= first_entry) continue;
      first_entry = *entry;
      first = fmt::format("the rack of aisle {}{} that covers x from {} to {} and y from {} to {}",
                          Quote(block.aisles[rack.aisle]),
                          block.name.empty() ? "" : " in block " + Quote(block.name),
                          rack.box.low.x, rack.box.high.x, rack.box.low.y, rack.box.high.y);
    }
  }
  return first;
}

// Describes the first obstacle on a straight walk. Empty if there is none.
absl::StatusOr<std::string> ObstacleOnWalk(const Position& from, const Position& to, Site& site) {
  const Site::Obstacles& obstacles = site.ObstaclesAt(from.z);
  SP_RETURN_IF_ERROR(site.CountComparisons(obstacles.size()));
  const Warehouse::Obstacle* obstacle = ObstacleBetween(from, to, obstacles);
  return obstacle == nullptr ? "" : DescribeObstacle(*obstacle);
}

absl::Status JoinWithinAisle(Site::Spot spot, const Site::Block& laid, Site& site) {
  const Position position = site.PositionOf(spot);
  const BlockShape& shape = laid.shape;
  const auto [aisle, row] = shape.NearestStop(position);
  const Site::Spot stop =
      laid.StopAt(aisle, std::clamp(row, shape.FirstStop(aisle), shape.LastStop(aisle)));
  SP_ASSIGN_OR_RETURN(const std::string rack, RackBetween(position, site.PositionOf(stop), site));
  if (!rack.empty())
    return Invalid("{} is in or behind {}; mend its \"at\", or the block's \"aisle_width\"",
                   Quote(site.NameOf(spot)), rack);
  site.Assume(fmt::format("{} stands in an aisle, and is joined to {}", Quote(site.NameOf(spot)),
                          Quote(site.NameOf(stop))));
  return AddWalk(spot, stop, site);
}

// The shortest walk across the free floor from `start` to the nearest of `goals`.
absl::StatusOr<std::optional<WayRound>> FindWalk(Site::Spot start,
                                                 const std::vector<Site::Spot>& goals, Site& site) {
  // This is the work of gathering what is on the floor.
  SP_RETURN_IF_ERROR(site.CountComparisons(site.plan.shape_count()));
  const Position position = site.PositionOf(start);
  // Aisles count as solid too. One may end at a wall, and a second walk along one would escape its
  // direction, its width and its closures.
  Barriers barriers;
  for (const Site::Block& laid : site.blocks) {
    if (laid.shape.height == position.z)
      barriers.racks.insert(barriers.racks.end(), laid.sections.begin(), laid.sections.end());
  }
  for (const Warehouse::Obstacle* obstacle : site.ObstaclesAt(position.z)) {
    GroundBox& box = barriers.obstacles.emplace_back(obstacle->box);
    box.low.z = box.high.z = position.z;
  }
  std::vector<Position> places;
  places.reserve(goals.size());
  for (const Site::Spot goal : goals) places.push_back(site.PositionOf(goal));
  return FindWayRound(position, places, barriers, std::bind_front(&Site::CountComparisons, &site));
}

// Each edge gets a share of `cost` by its length.
absl::Status LinkByBends(Site::Spot from, const std::vector<Position>& bends, Site::Spot to,
                         Site& site, const Note& note = {}, bool one_way = false,
                         std::optional<double> cost = {}) {
  std::vector<Site::Spot> spots = {from};
  for (const Position& bend : bends) {
    SP_ASSIGN_OR_RETURN(spots.emplace_back(), site.AddBend(from, bend));
  }
  spots.push_back(to);
  const auto length_up_to = [&](size_t i) {
    return Distance(site.PositionOf(spots[i - 1]), site.PositionOf(spots[i]));
  };
  double length = 0;
  for (size_t i = 1; i < spots.size(); ++i) length += length_up_to(i);
  for (size_t i = 1; i < spots.size(); ++i) {
    std::optional<double> share;
    if (cost) share = RoundLength(*cost * length_up_to(i) / length);
    SP_RETURN_IF_ERROR(site.Link(spots[i - 1], spots[i], note, one_way, share));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckWalkways(const Site::Block& laid, Site& site) {
  for (const Site::Walkway& way : laid.walkways) {
    SP_ASSIGN_OR_RETURN(const std::string rack, RackBetween(way.from, way.to, site, &laid));
    if (!rack.empty())
      return Invalid("its {} runs through {}; mend its \"origin\", or give it a \"closed_end\"",
                     Quote(way.name), rack);
  }
  return absl::OkStatus();
}

absl::Status JoinOpenEnds(const Site::Block& laid, Site& site) {
  Note note = laid.shape.block->cross_aisle;
  for (const Site::EndWalk& walk : laid.end_walks) {
    SP_ASSIGN_OR_RETURN(const std::optional<WayRound> way, FindWalk(walk.from, {walk.to}, site));
    note.name = walk.name;
    if (way) {
      SP_RETURN_IF_ERROR(LinkByBends(walk.from, way->bends, walk.to, site, note));
    } else {
      site.Assume(fmt::format("there is no room to walk from the open end {} to {}",
                              Quote(site.NameOf(walk.from)), Quote(site.NameOf(walk.to))));
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<bool> IsFreeFloor(Site::Spot from, Site::Spot to, Site& site) {
  const Position start = site.PositionOf(from);
  const Position end = site.PositionOf(to);
  for (const Site::Block& laid : site.blocks) {
    if (laid.shape.height != start.z) continue;
    SP_RETURN_IF_ERROR(site.CountComparisons(laid.sections.size()));
    // Grown by a hair, so that a walk between two sections that touch is in both.
    const auto is_crossed = [&](const GroundBox& section) {
      return section.Grown(1e-7).Entry(start, end).has_value();
    };
    if (std::ranges::any_of(laid.sections, is_crossed)) return false;
  }
  SP_ASSIGN_OR_RETURN(const std::string obstacle, ObstacleOnWalk(start, end, site));
  return obstacle.empty();
}

absl::Status AddWalk(Site::Spot from, Site::Spot to, Site& site, const Note& note, bool one_way,
                     std::optional<double> cost) {
  const Position start = site.PositionOf(from);
  const Position end = site.PositionOf(to);
  if (start.z != end.z) return site.Link(from, to, note, one_way, cost);
  SP_ASSIGN_OR_RETURN(const std::string rack, RackBetween(start, end, site));
  if (!rack.empty())
    return Invalid(
        "the straight walk from {} to {} crosses {}; lead it round by \"points\", or give the "
        "block a gap with \"cross_aisles_after\"",
        Quote(site.NameOf(from)), Quote(site.NameOf(to)), rack);
  SP_ASSIGN_OR_RETURN(const std::string obstacle, ObstacleOnWalk(start, end, site));
  if (obstacle.empty()) return site.Link(from, to, note, one_way, cost);

  SP_ASSIGN_OR_RETURN(const std::optional<WayRound> way, FindWalk(from, {to}, site));
  if (!way)
    return Invalid("no walk from {} to {} leads round {}; leave a gap of over {} m for a door",
                   Quote(site.NameOf(from)), Quote(site.NameOf(to)), obstacle,
                   2 * kObstacleClearance);
  site.Assume(fmt::format("the floor is free for a walk from {} to {} round {}",
                          Quote(site.NameOf(from)), Quote(site.NameOf(to)), obstacle));
  return LinkByBends(from, way->bends, to, site, note, one_way, cost);
}

absl::Status JoinToAisles(Site::Spot spot, Site& site) {
  const Position position = site.PositionOf(spot);
  for (const Site::Block& laid : site.blocks) {
    if (laid.shape.height != position.z) continue;
    SP_RETURN_IF_ERROR(site.CountComparisons(laid.sections.size()));
    for (const GroundBox& section : laid.sections) {
      if (section.DistanceTo(position) < 0) return JoinWithinAisle(spot, laid, site);
    }
  }
  const std::vector<Site::Spot> junctions = site.JunctionsAt(position.z);
  if (junctions.empty()) return Invalid("its floor has no aisle; say in \"join\" what it leads to");
  SP_ASSIGN_OR_RETURN(const std::optional<WayRound> way, FindWalk(spot, junctions, site));
  const bool has_obstacles = !site.ObstaclesAt(position.z).empty();
  if (!way && has_obstacles)
    return Invalid(
        "walls, obstacles or racks shut {} in; mend its \"at\", or leave a gap of over {} m for a "
        "door",
        Quote(site.NameOf(spot)), 2 * kObstacleClearance);
  if (!way)
    return Invalid(
        "racks and closed ends shut {} in; mend its \"at\", or give its way out in "
        "\"join\" or \"between\"",
        Quote(site.NameOf(spot)));
  const Site::Spot junction = junctions[way->goal];
  if (!way->bends.empty())
    site.Assume(fmt::format(
        "the floor is free for a walk from {} round the {} to {}", Quote(site.NameOf(spot)),
        has_obstacles ? "racks and obstacles" : "racks", Quote(site.NameOf(junction))));
  return LinkByBends(spot, way->bends, junction, site);
}

}  // namespace signpost
