#include "core/warehouse/warehouse.h"

#include "core/base/text.h"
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

// An aisle's label alone names it, unless another block has that label too.
absl::Status LayBlocks(const std::vector<Warehouse::Block>& blocks, Site& site) {
  std::map<std::string, int> uses;
  for (const Warehouse::Block& block : blocks) {
    for (const std::string& aisle : block.aisles) ++uses[LabelKey(aisle)];
  }
  for (const Warehouse::Block& block : blocks) {
    if (blocks.size() > 1 &&
        (block.name.empty() || std::ranges::count(blocks, block.name, &Warehouse::Block::name) > 1))
      return Invalid("{}: where there are several blocks, each needs a name of its own",
                     block.source);
    const bool qualify = std::ranges::any_of(
        block.aisles, [&](const std::string& aisle) { return uses[LabelKey(aisle)] > 1; });
    SP_RETURN_IF_ERROR(At(block.source, LayBlock(block, qualify, site)));
    if (site.plan.shape_count() > kMaxPlanShapes)
      return OverLimit("{}: the layout has more than {} and aisles", block.source,
                       Count(kMaxPlanShapes, "rack"));
  }
  for (const Site::BlockStops& laid : site.blocks)
    SP_RETURN_IF_ERROR(At(laid.block->source, CheckWalkways(laid, site)));
  return absl::OkStatus();
}

absl::Status AddPoint(const Warehouse::Point& point, Site& site) {
  if (point.is_depot) site.plan.depots.push_back(point.note.name);
  if (!point.position) {
    SP_ASSIGN_OR_RETURN(const Site::Spot spot, site.Find(point.join.front()));
    return site.AddAlias(spot, point.note.name);
  }
  SP_ASSIGN_OR_RETURN(const size_t floor, site.FindFloor(point.floor));
  const Position position{point.position->x, point.position->y, site.plan.floors[floor].z};
  SP_RETURN_IF_ERROR(site.AddSpot(point.note, position).status());
  site.plan.floors[floor].labels.push_back(
      {point.label.empty() ? point.note.name : point.label, position.x, position.y - kLabelDrop});
  return absl::OkStatus();
}

absl::Status JoinPoint(const Warehouse::Point& point, Site& site) {
  if (!point.position) return absl::OkStatus();
  SP_ASSIGN_OR_RETURN(const Site::Spot spot, site.Find(point.note.name));
  for (const std::string& name : point.join) {
    SP_ASSIGN_OR_RETURN(const Site::Spot other, site.Find(name));
    SP_RETURN_IF_ERROR(CheckStraightWalk(spot, other, site));
    SP_RETURN_IF_ERROR(site.Link(spot, other, {}));
  }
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
    SP_RETURN_IF_ERROR(CheckStraightWalk(from, to, site));
    SP_RETURN_IF_ERROR(site.Link(from, to, note, way.one_way, way.cost));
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
  SP_RETURN_IF_ERROR(LayBlocks(warehouse.blocks, site));
  SP_RETURN_IF_ERROR(each(warehouse.points, AddPoint));
  SP_RETURN_IF_ERROR(each(warehouse.points, JoinPoint));
  SP_RETURN_IF_ERROR(PlaceBins(warehouse, site));
  SP_RETURN_IF_ERROR(each(warehouse.ways, AddWay));
  return std::move(site).Finish();
}

}  // namespace signpost
