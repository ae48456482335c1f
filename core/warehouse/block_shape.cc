#include "core/warehouse/block_shape.h"

#include <set>

#include "core/base/text.h"
#include "core/graph/layout_names.h"

namespace signpost {
namespace {

// Where the layout gives no width, the racks leave this much between them.
constexpr double kAisleShareOfPitch = 0.45;

absl::StatusOr<std::map<std::string, size_t>> IndexLabels(std::string_view field,
                                                          const Series& labels) {
  std::map<std::string, size_t> places;
  for (const std::string& label : labels) {
    if (!places.emplace(LabelKey(label), places.size()).second)
      return Invalid("{} has {} twice", field, Quote(label));
  }
  return places;
}

absl::Status CheckAisleWidth(std::string_view field, double width, const Warehouse::Block& block) {
  if (width <= block.aisle_pitch) return absl::OkStatus();
  return Invalid(
      "{} is {}, which is more than the aisle_pitch of {}; the pitch runs from the middle of one "
      "aisle to the middle of the next, so it includes the aisle",
      field, width, block.aisle_pitch);
}

// The block's bays that `labels` name, in the block's order. Fails if they leave a gap.
absl::StatusOr<std::set<size_t>> FindOwnBays(const Series& labels, const BlockShape& shape) {
  const Series& all = shape.block->bays;
  std::set<size_t> bays;
  for (const std::string& label : labels) {
    const auto found = shape.bay_by_key.find(LabelKey(label));
    if (found == shape.bay_by_key.end())
      return Invalid(
          "bays: the block has no bay {}; its bays are {} to {}, and must include those of every "
          "aisle",
          Quote(label), Quote(all.front()), Quote(all.back()));
    bays.insert(found->second);
  }
  const auto gap = std::ranges::adjacent_find(bays, [](size_t a, size_t b) { return b > a + 1; });
  if (gap == bays.end()) return bays;
  return Invalid("bays leaves out bay {}; an aisle has every bay from its first to its last",
                 Quote(all[*gap + 1]));
}

absl::Status ApplyAisleRule(const Warehouse::AisleRule& rule, BlockShape& shape) {
  SP_RETURN_IF_ERROR(CheckAisleWidth("width", rule.note.width, *shape.block));
  SP_ASSIGN_OR_RETURN(const std::set<size_t> bays, FindOwnBays(rule.bays, shape));
  for (const std::string& name : rule.aisles) {
    const auto found = shape.aisle_by_key.find(LabelKey(name));
    if (found == shape.aisle_by_key.end()) return Invalid("the block has no aisle {}", Quote(name));
    BlockShape::Aisle& aisle = shape.aisles[found->second];
    aisle.flow = rule.flow.value_or(aisle.flow);
    aisle.open_short_ends = rule.open_short_ends.value_or(aisle.open_short_ends);
    if (rule.note.width > 0) aisle.note.width = rule.note.width;
    aisle.note.tags.insert(aisle.note.tags.end(), rule.note.tags.begin(), rule.note.tags.end());
    if (bays.empty()) continue;
    aisle.first_bay = *bays.begin();
    aisle.last_bay = *bays.rbegin();
    aisle.has_own_bays = true;
  }
  return absl::OkStatus();
}

absl::Status PlanRows(BlockShape& shape) {
  const Warehouse::Block& block = *shape.block;
  const size_t bays = block.bays.size();
  const size_t bays_per_stop = block.facing_bays ? 2 : 1;
  std::set<size_t> cuts;  // How many bays come before each.
  for (const std::string& bay : block.cross_aisles_after) {
    const auto found = shape.bay_by_key.find(LabelKey(bay));
    if (found == shape.bay_by_key.end())
      return Invalid("cross_aisles_after: the block has no bay {}", Quote(bay));
    cuts.insert((found->second / bays_per_stop + 1) * bays_per_stop);
  }
  if (!cuts.empty() && *cuts.rbegin() >= bays)
    return Invalid(
        "cross_aisles_after names the last bay, where the back cross-aisle is; leave that one out");
  if (!block.front_open && !block.back_open && cuts.empty())
    return Invalid("the block has no cross-aisle");

  std::vector<BlockShape::Row>& rows = shape.rows;
  const double cross_width = shape.CrossAisleWidth();
  double edge = cross_width / 2;  // Where the next bay or cross-aisle begins.
  if (block.front_open) rows.push_back({0, "front"});
  for (size_t bay = 0, crossed = 0; bay < bays; bay += bays_per_stop) {
    if (cuts.contains(bay)) {
      rows.push_back({edge + cross_width / 2, fmt::format("{}{}", kCrossWord, ++crossed)});
      edge += cross_width;
    }
    rows.push_back({edge + block.bay_pitch / 2, std::string(kBayWord) + block.bays[bay], bay,
                    std::min(bays_per_stop, bays - bay), edge, edge + block.bay_pitch});
    shape.row_of_bay.insert(shape.row_of_bay.end(), rows.back().bays, rows.size() - 1);
    edge += block.bay_pitch;
  }
  if (block.back_open) rows.push_back({edge + cross_width / 2, "back"});
  shape.ground = shape.GroundOf({0, shape.aisles.size() - 1}, {cross_width / 2, edge});
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<BlockShape> BlockShape::Of(const Warehouse::Block& block, bool qualify,
                                          double height) {
  BlockShape shape;
  shape.block = &block;
  shape.height = height;
  shape.prefix = qualify ? block.name + " " : "";
  shape.aisles.assign(block.aisles.size(),
                      {block.flow, block.aisle, block.open_short_ends, 0, block.bays.size() - 1});
  SP_ASSIGN_OR_RETURN(shape.aisle_by_key, IndexLabels("aisles", block.aisles));
  SP_ASSIGN_OR_RETURN(shape.bay_by_key, IndexLabels("bays", block.bays));
  SP_RETURN_IF_ERROR(CheckAisleWidth("aisle_width", block.aisle.width, block));
  for (const Warehouse::AisleRule& rule : block.rules)
    SP_RETURN_IF_ERROR(At(rule.source, ApplyAisleRule(rule, shape)));
  SP_RETURN_IF_ERROR(PlanRows(shape));
  return shape;
}

Position BlockShape::PointAt(double across, double depth) const {
  const Position offset = block->along_x ? Position{depth, across} : Position{across, depth};
  return {RoundLength(block->origin.x + offset.x), RoundLength(block->origin.y + offset.y), height};
}

double BlockShape::CrossAisleWidth() const {
  return block->cross_aisle.width > 0 ? block->cross_aisle.width : block->aisle_pitch;
}

double BlockShape::WidthBetweenRacks(size_t aisle) const {
  const double given = aisles[aisle].note.width;
  return given > 0 ? std::min(given, 0.9 * block->aisle_pitch)
                   : kAisleShareOfPitch * block->aisle_pitch;
}

std::pair<size_t, size_t> BlockShape::NearestStop(const Position& position) const {
  const Position offset = position - block->origin;
  const double depth = block->along_x ? offset.x : offset.y;
  const double across = (block->along_x ? offset.y : offset.x) / block->aisle_pitch;
  const auto distance = [&](size_t row) { return std::abs(rows[row].depth - depth); };
  return {std::clamp<int64_t>(std::llround(across), 0, std::ssize(aisles) - 1),
          std::ranges::min(row_of_bay, {}, distance)};
}

std::vector<BlockShape::Group> BlockShape::Groups() const {
  std::vector<Group> groups;
  for (size_t aisle = 0; aisle < aisles.size(); ++aisle) {
    if (aisle == 0 || FirstStop(aisle) != FirstStop(aisle - 1) ||
        LastStop(aisle) != LastStop(aisle - 1))
      groups.push_back({aisle, aisle});
    groups.back().last_aisle = aisle;
  }
  return groups;
}

std::vector<BlockShape::Section> BlockShape::SectionsOf(size_t aisle) const {
  std::vector<Section> sections;
  for (size_t row = FirstStop(aisle); row <= LastStop(aisle); ++row) {
    if (rows[row].is_cross_aisle()) continue;
    if (sections.empty() || rows[row - 1].is_cross_aisle())
      sections.push_back({rows[row].front, 0});
    sections.back().back = rows[row].back;
  }
  return sections;
}

GroundBox BlockShape::GroundOf(const Group& group, const Section& section) const {
  const double left = -block->aisle_pitch / 2;
  return {PointAt(left + Across(group.first_aisle), section.front),
          PointAt(left + Across(group.last_aisle + 1), section.back)};
}

}  // namespace signpost
