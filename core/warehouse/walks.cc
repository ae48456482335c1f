// Keeping a warehouse's walks out of its racks.
#include "core/base/text.h"
#include "core/warehouse/steps.h"
#include "core/warehouse/way_round.h"

namespace signpost {
namespace {

// A walk may touch a rack's face or end, but may not slip between two that stand back to back.
GroundBox SolidPartOf(const Site::Rack& rack, const Site::BlockStops& laid) {
  constexpr double kGraze = 1e-4;
  constexpr double kOverlap = 1e-6;
  const Warehouse::Block& block = *laid.block;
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
                                        const Site::BlockStops* except = nullptr) {
  SP_RETURN_IF_ERROR(site.CountComparisons(site.blocks.size()));
  std::string first;
  double first_entry = 1;
  for (const Site::BlockStops& laid : site.blocks) {
    if (&laid == except || laid.ground.low.z != from.z || !laid.ground.Grown(1).Entry(from, to))
      continue;
    SP_RETURN_IF_ERROR(site.CountComparisons(laid.racks.size()));
    for (const Site::Rack& rack : laid.racks) {
      const std::optional<double> entry = SolidPartOf(rack, laid).Entry(from, to);
      if (!entry || *entry >= first_entry) continue;
      first_entry = *entry;
      first = fmt::format("the rack of aisle {}{} that covers x from {} to {} and y from {} to {}",
                          Quote(laid.block->aisles[rack.aisle]),
                          laid.block->name.empty() ? "" : " in block " + Quote(laid.block->name),
                          rack.box.low.x, rack.box.high.x, rack.box.low.y, rack.box.high.y);
    }
  }
  return first;
}

absl::Status JoinWithinAisle(Site::Spot spot, const Site::BlockStops& laid, Site& site) {
  const Position position = site.PositionOf(spot);
  const Site::Spot stop = laid.NearestStop(position);
  SP_ASSIGN_OR_RETURN(const std::string rack, RackBetween(position, site.PositionOf(stop), site));
  if (!rack.empty())
    return Invalid("{} is in or behind {}; mend its \"at\", or the block's \"aisle_width\"",
                   Quote(site.NameOf(spot)), rack);
  site.account().Assume(fmt::format("{} stands in an aisle, and is joined to {}",
                                    Quote(site.NameOf(spot)), Quote(site.NameOf(stop))));
  return site.Link(spot, stop, {});
}

absl::Status LinkByBends(Site::Spot from, const std::vector<Position>& bends, Site::Spot to,
                         Site& site) {
  const std::string name = site.NameOf(from);
  if (!bends.empty())
    site.account().Assume(fmt::format("the floor is free for a walk from {} round the racks to {}",
                                      Quote(name), Quote(site.NameOf(to))));
  for (size_t i = 0; i < bends.size(); ++i) {
    SP_ASSIGN_OR_RETURN(
        const Site::Spot bend,
        site.AddSpot({fmt::format("{} corner {}", name, i + 1), {}},
                     {RoundLength(bends[i].x), RoundLength(bends[i].y), bends[i].z}));
    SP_RETURN_IF_ERROR(site.Link(std::exchange(from, bend), bend, {}));
  }
  return site.Link(from, to, {});
}

}  // namespace

absl::Status CheckWalkways(const Site::BlockStops& laid, Site& site) {
  for (const Site::Walkway& way : laid.walkways) {
    SP_ASSIGN_OR_RETURN(const std::string rack, RackBetween(way.from, way.to, site, &laid));
    if (!rack.empty())
      return Invalid("its {} runs through {}; mend its \"origin\", or give it a \"closed_end\"",
                     Quote(way.name), rack);
  }
  return absl::OkStatus();
}

absl::Status CheckStraightWalk(Site::Spot from, Site::Spot to, Site& site) {
  const Position start = site.PositionOf(from);
  const Position end = site.PositionOf(to);
  if (start.z != end.z) return absl::OkStatus();
  SP_ASSIGN_OR_RETURN(const std::string rack, RackBetween(start, end, site));
  if (rack.empty()) return absl::OkStatus();
  return Invalid(
      "the straight walk from {} to {} crosses {}; lead it round by \"points\", or give the block "
      "a gap with \"cross_aisles_after\"",
      Quote(site.NameOf(from)), Quote(site.NameOf(to)), rack);
}

absl::Status JoinToAisles(Site::Spot spot, Site& site) {
  // This is the work of gathering what is on the spot's floor.
  SP_RETURN_IF_ERROR(site.CountComparisons(site.plan.shape_count()));
  const Position position = site.PositionOf(spot);
  // Aisles count as solid too. One may end at a wall, and a second walk along one would escape its
  // direction, its width and its closures.
  std::vector<GroundBox> sections;
  for (const Site::BlockStops& laid : site.blocks) {
    if (laid.ground.low.z != position.z) continue;
    for (const GroundBox& section : laid.sections) {
      if (section.DistanceTo(position) < 0) return JoinWithinAisle(spot, laid, site);
      sections.push_back(section);
    }
  }
  const std::vector<Site::Spot> junctions = site.JunctionsAt(position.z);
  if (junctions.empty()) return Invalid("its floor has no aisle; say in \"join\" what it leads to");
  std::vector<Position> goals;
  goals.reserve(junctions.size());
  for (const Site::Spot junction : junctions) goals.push_back(site.PositionOf(junction));
  SP_ASSIGN_OR_RETURN(
      const std::optional<WayRound> way,
      FindWayRound(position, goals, sections, std::bind_front(&Site::CountComparisons, &site)));
  if (!way)
    return Invalid(
        "racks and closed ends shut {} in; mend its \"at\", or give its way out in "
        "\"join\" or \"between\"",
        Quote(site.NameOf(spot)));
  return LinkByBends(spot, way->bends, junctions[way->goal], site);
}

}  // namespace signpost
