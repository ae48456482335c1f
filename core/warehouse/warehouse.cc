#include "core/warehouse/warehouse.h"

#include "core/base/text.h"
#include "core/graph/layout_names.h"
#include "core/warehouse/obstacles.h"
#include "core/warehouse/steps.h"

namespace signpost {
namespace {

constexpr double kLabelDrop = 1.2;  // So that a route's marker does not hide it.

absl::Status AddFloor(const Warehouse::Floor& floor, Site& site) {
  for (const FloorPlan::Floor& other : site.plan.floors) {
    if (LabelKey(other.name) == LabelKey(floor.name))
      return Invalid("two floors are named {}", Quote(floor.name));
    if (other.z == floor.height)
      return Invalid("floor {} has the same height; give each its own", Quote(other.name));
  }
  site.plan.floors.push_back({floor.name, floor.height});
  return absl::OkStatus();
}

absl::Status CheckPlanSize(size_t shapes) {
  if (shapes <= kMaxPlanShapes) return absl::OkStatus();
  return OverLimit("the layout has more than {}, aisles, obstacles and labels",
                   Count(kMaxPlanShapes, "rack"));
}

absl::Status AddShape(const Warehouse::Block& block, bool qualify, Site& site) {
  // Each aisle gets its own copy of its tags.
  size_t bytes = block.aisles.size() * (sizeof(BlockShape::Aisle) + BytesOf(block.aisle.tags));
  for (const Warehouse::AisleRule& rule : block.rules)
    bytes += rule.aisles.size() * BytesOf(rule.note.tags);
  SP_RETURN_IF_ERROR(site.Reserve(bytes + 2 * block.bays.size() * sizeof(BlockShape::Row)));
  SP_ASSIGN_OR_RETURN(const size_t floor, site.FindFloor(block.floor));
  SP_ASSIGN_OR_RETURN(BlockShape shape, BlockShape::Of(block, qualify, site.plan.floors[floor].z));
  site.blocks.push_back({std::move(shape), floor});
  return absl::OkStatus();
}

// An aisle's label alone names it, unless another block has that label too.
absl::Status ShapeBlocks(const std::vector<Warehouse::Block>& blocks, Site& site) {
  std::map<std::string, int> uses;
  for (const Warehouse::Block& block : blocks) {
    for (const std::string& aisle : block.aisles) ++uses[LabelKey(aisle)];
  }
  size_t aisles = 0;
  size_t bays = 0;
  for (const Warehouse::Block& block : blocks) {
    if (blocks.size() > 1 &&
        (block.name.empty() || std::ranges::count(blocks, block.name, &Warehouse::Block::name) > 1))
      return Invalid("{}: where there are several blocks, each needs a name of its own",
                     block.source);
    const bool qualify = std::ranges::any_of(
        block.aisles, [&](const std::string& aisle) { return uses[LabelKey(aisle)] > 1; });
    aisles += block.aisles.size();
    bays += block.bays.size();
    // All shapes are held before any block is laid, so the limits must bound them too.
    SP_RETURN_IF_ERROR(At(block.source, CheckPlanSize(aisles)));
    if (bays > 2 * kMaxWarehouseStops)
      return OverLimit("{}: the layout has more than {}", block.source,
                       Count(kMaxWarehouseStops, "stop"));
    SP_RETURN_IF_ERROR(At(block.source, AddShape(block, qualify, site)));
  }
  return absl::OkStatus();
}

absl::Status LayBlocks(Site& site) {
  for (size_t index = 0; index < site.blocks.size(); ++index) {
    const std::string& source = site.blocks[index].shape.block->source;
    SP_RETURN_IF_ERROR(At(source, LayBlock(index, site)));
    SP_RETURN_IF_ERROR(At(source, CheckPlanSize(site.plan.shape_count())));
  }
  for (const Site::Block& laid : site.blocks) {
    SP_RETURN_IF_ERROR(At(laid.shape.block->source, CheckWalkways(laid, site)));
    SP_RETURN_IF_ERROR(At(laid.shape.block->source, JoinOpenEnds(laid, site)));
  }
  return absl::OkStatus();
}

// Adds a spot on the free floor, with a label on the floor plan.
absl::StatusOr<Site::Spot> AddPlace(const Note& note, const std::string& label,
                                    const std::string& floor_name, Position position, Site& site) {
  SP_ASSIGN_OR_RETURN(const size_t floor, site.FindFloor(floor_name));
  position.z = site.plan.floors[floor].z;
  if (const auto* obstacle = ObstacleBetween(position, position, site.ObstaclesAt(position.z)))
    return Invalid("{} at ({}, {}) is in {}; put it on the floor in front of that",
                   Quote(note.name), position.x, position.y, DescribeObstacle(*obstacle));
  site.plan.floors[floor].labels.push_back({label, position.x, position.y - kLabelDrop});
  return site.AddSpot(note, position);
}

absl::Status JoinToPlaces(Site::Spot spot, const Series& places, Site& site) {
  for (const std::string& name : places) {
    SP_ASSIGN_OR_RETURN(const Site::Spot other, site.Find(name));
    SP_RETURN_IF_ERROR(AddWalk(spot, other, site));
  }
  return absl::OkStatus();
}

// Its code is an alias, so that closing the bin leaves the floor there open. See IsBin().
absl::Status AddFloorBin(const Warehouse::FloorBin& bin, Site& site) {
  Note note = bin.note;
  note.name = std::string(bin.is_dock ? kDockWord : kLaneWord) + bin.code;
  SP_ASSIGN_OR_RETURN(const Site::Spot spot,
                      AddPlace(note, bin.code, bin.floor, bin.position, site));
  return site.AddAlias(spot, bin.code);
}

absl::Status LinkIfFree(Site::Spot from, Site::Spot to, Site& site) {
  SP_ASSIGN_OR_RETURN(const bool is_free, IsFreeFloor(from, to, site));
  return is_free ? site.Link(from, to, {}) : absl::OkStatus();
}

// `lanes` are the spots of all staging lanes.
absl::Status JoinFloorBin(const Warehouse::FloorBin& bin, const std::vector<Site::Spot>& lanes,
                          Site& site) {
  SP_ASSIGN_OR_RETURN(const Site::Spot spot, site.Find(bin.code));
  if (!bin.join.empty()) return JoinToPlaces(spot, bin.join, site);
  SP_RETURN_IF_ERROR(JoinToAisles(spot, site));
  // Nobody goes by way of the racks to the next door, or from a lane to the door in front of it.
  if (bin.follows_in_row) SP_RETURN_IF_ERROR(LinkIfFree(spot - 1, spot, site));
  if (!bin.is_dock) return absl::OkStatus();
  const Position position = site.PositionOf(spot);
  const auto distance = [&](Site::Spot lane) { return Distance(position, site.PositionOf(lane)); };
  std::optional<Site::Spot> nearest;
  for (const Site::Spot lane : lanes) {
    if (site.PositionOf(lane).z == position.z && (!nearest || distance(lane) < distance(*nearest)))
      nearest = lane;
  }
  return nearest ? LinkIfFree(*nearest, spot, site) : absl::OkStatus();
}

absl::Status JoinFloorBins(const std::vector<Warehouse::FloorBin>& bins, Site& site) {
  std::vector<Site::Spot> lanes;
  for (const Warehouse::FloorBin& bin : bins) {
    if (!bin.is_dock) lanes.push_back(*site.Find(bin.code));
  }
  for (const Warehouse::FloorBin& bin : bins)
    SP_RETURN_IF_ERROR(At(bin.source, JoinFloorBin(bin, lanes, site)));
  return absl::OkStatus();
}

absl::Status AddPoint(const Warehouse::Point& point, Site& site) {
  if (point.is_depot) site.plan.depots.push_back(point.note.name);
  if (!point.position) {
    SP_ASSIGN_OR_RETURN(const Site::Spot spot, site.Find(point.join.front()));
    return site.AddAlias(spot, point.note.name);
  }
  const std::string& label = point.label.empty() ? point.note.name : point.label;
  return AddPlace(point.note, label, point.floor, *point.position, site).status();
}

absl::Status JoinPoint(const Warehouse::Point& point, Site& site) {
  if (!point.position) return absl::OkStatus();
  SP_ASSIGN_OR_RETURN(const Site::Spot spot, site.Find(point.note.name));
  SP_RETURN_IF_ERROR(JoinToPlaces(spot, point.join, site));
  return point.join_nearest ? JoinToAisles(spot, site) : absl::OkStatus();
}

absl::Status AddWay(const Warehouse::Way& way, Site& site) {
  Note note = way.note;
  if (note.width == 0 && std::ranges::count(note.tags, "stairs") > 0) {
    note.width = kStairsWidth;
    site.AssumeWidth(note.width, "stairs", "width");
  }
  for (size_t i = 1; i < way.places.size(); ++i) {
    SP_ASSIGN_OR_RETURN(const Site::Spot from, site.Find(way.places[i - 1]));
    SP_ASSIGN_OR_RETURN(const Site::Spot to, site.Find(way.places[i]));
    SP_RETURN_IF_ERROR(AddWalk(from, to, site, note, way.one_way, way.cost));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status BuildWarehouse(const Warehouse& warehouse, MapDraft& draft) {
  Site site(draft, warehouse.widest_profile);
  const auto each = [&](const auto& items, const auto& add) -> absl::Status {
    for (const auto& item : items) SP_RETURN_IF_ERROR(At(item.source, add(item, site)));
    return absl::OkStatus();
  };
  SP_RETURN_IF_ERROR(each(warehouse.floors, AddFloor));
  if (warehouse.floors.empty()) site.plan.floors.emplace_back();
  SP_RETURN_IF_ERROR(each(warehouse.obstacles, AddObstacle));
  SP_RETURN_IF_ERROR(ShapeBlocks(warehouse.blocks, site));
  SP_RETURN_IF_ERROR(FitAislesToBins(warehouse, site));
  SP_RETURN_IF_ERROR(LayBlocks(site));
  SP_RETURN_IF_ERROR(each(warehouse.floor_bins, AddFloorBin));
  SP_RETURN_IF_ERROR(each(warehouse.points, AddPoint));
  SP_RETURN_IF_ERROR(each(warehouse.points, JoinPoint));
  SP_RETURN_IF_ERROR(JoinFloorBins(warehouse.floor_bins, site));
  SP_RETURN_IF_ERROR(PlaceBins(warehouse, site));
  SP_RETURN_IF_ERROR(each(warehouse.ways, AddWay));
  SP_RETURN_IF_ERROR(CheckGaps(site));
  SP_RETURN_IF_ERROR(ReportTraps(site));
  return std::move(site).Finish();
}

}  // namespace signpost
