// Giving each bin's code to the stop from which it is picked.
#include <set>

#include "core/authoring/warehouse_site.h"
#include "core/base/text.h"
#include "core/graph/geometry.h"

namespace signpost {
namespace {

using Bin = Warehouse::Bin;
using Field = CodePattern::Field;
using Spots = std::set<Site::Spot>;

absl::Status MakeBins(const Site::BlockStops& laid, Site& site) {
  const Warehouse::Block& block = *laid.block;
  const std::array<std::pair<Field, const Series*>, 3> within_bay = {
      {{Field::kLevel, &block.levels}, {Field::kSlot, &block.slots}, {Field::kSide, &block.sides}}};
  size_t bins_a_bay = 1;
  for (const auto& [field, labels] : within_bay) {
    const std::string_view name = CodePattern::NameOf(field);
    if (block.code->Has(field) && labels->empty())
      return Invalid("the code has a {0}, so give \"{0}s\", or upload a bin list with the layout",
                     name);
    if (!block.code->Has(field) && labels->size() > 1)
      return Invalid("the block has {0}s, but its code has no {{{0}}}", name);
    bins_a_bay *= std::max<size_t>(labels->size(), 1);
  }
  if (bins_a_bay > kMaxAliases / block.aisles.size() / block.bays.size())
    return OverLimit("the block has more than {}", Count(kMaxAliases, "bin"));
  CodePattern::Values values;
  values[Field::kBlock] = block.name;
  for (size_t aisle = 0; aisle < block.aisles.size(); ++aisle) {
    for (size_t bin = 0; bin < block.bays.size() * bins_a_bay; ++bin) {
      size_t rest = bin;
      for (const auto& [field, labels] : within_bay) {
        if (labels->empty()) continue;
        values[field] = (*labels)[rest % labels->size()];
        rest /= labels->size();
      }
      values[Field::kAisle] = block.aisles[aisle];
      values[Field::kBay] = block.bays[rest];
      SP_RETURN_IF_ERROR(site.AddAlias(laid.stops[aisle][rest], block.code->Format(values)));
    }
  }
  return absl::OkStatus();
}

void AddStop(const Site::BlockStops& laid, std::string_view aisle, std::string_view bay,
             Spots& spots) {
  const auto in_aisle = laid.aisles.find(LabelKey(aisle));
  const auto at_bay = laid.bays.find(LabelKey(bay));
  if (in_aisle != laid.aisles.end() && at_bay != laid.bays.end())
    spots.insert(laid.stops[in_aisle->second][at_bay->second]);
}

void AddByCode(const Site::BlockStops& laid, std::string_view code, Spots& spots) {
  const Warehouse::Block& block = *laid.block;
  if (!block.code || (!block.code->Has(Field::kAisle) && block.aisles.size() > 1)) return;
  const auto fits = [&](Field field, std::string_view value) {
    if (field == Field::kAisle) return laid.aisles.contains(LabelKey(value));
    if (field == Field::kBay) return laid.bays.contains(LabelKey(value));
    if (field == Field::kBlock) return LabelKey(value) == LabelKey(block.name);
    return std::ranges::all_of(value, IsLetterOrDigit);
  };
  block.code->Match(code, fits, [&](const CodePattern::Values& values) {
    AddStop(laid, block.code->Has(Field::kAisle) ? values[Field::kAisle] : block.aisles[0],
            values[Field::kBay], spots);
  });
}

void AddByPosition(const Site::BlockStops& laid, const Position& position, Spots& spots) {
  if (position.x < laid.low.x || position.x > laid.high.x || position.y < laid.low.y ||
      position.y > laid.high.y)
    return;
  const Position offset = position - laid.block->origin;
  const double depth = laid.block->along_x ? offset.x : offset.y;
  const double aisles = (laid.block->along_x ? offset.y : offset.x) / laid.block->aisle_pitch;
  const std::vector<Site::Spot>& stops =
      laid.stops[std::clamp<int64_t>(std::llround(aisles), 0, std::ssize(laid.stops) - 1)];
  const auto bay = std::ranges::min_element(laid.bay_depths, {},
                                            [&](double each) { return std::abs(each - depth); });
  spots.insert(stops[bay - laid.bay_depths.begin()]);
}

absl::Status Place(const Bin& bin, Site& site) {
  if (bin.code.empty()) return Invalid("the bin has no code");
  const bool by_bay = !bin.aisle.empty() && !bin.bay.empty();
  SP_ASSIGN_OR_RETURN(const size_t floor, site.FindFloor(bin.floor));
  Spots spots;
  bool block_known = false;
  for (const Site::BlockStops& laid : site.blocks) {
    if (!bin.block.empty() && LabelKey(bin.block) != LabelKey(laid.block->name)) continue;
    block_known = true;
    if (!bin.floor.empty() && laid.floor != floor) continue;
    if (by_bay) {
      AddStop(laid, bin.aisle, bin.bay, spots);
    } else if (bin.position) {
      AddByPosition(laid, *bin.position, spots);
    } else {
      AddByCode(laid, bin.code, spots);
    }
  }
  if (spots.size() == 1) return site.AddAlias(*spots.begin(), std::string(bin.code));
  const std::string code = Quote(bin.code);
  if (!block_known) return Invalid("bin {}: the layout has no block {}", code, Quote(bin.block));
  if (!spots.empty())
    return Invalid(
        "bin {} fits several places of the layout; give its block or floor, and its aisle and bay",
        code);
  if (by_bay)
    return Invalid("bin {}: the layout has no bay {} in an aisle {}", code, Quote(bin.bay),
                   Quote(bin.aisle));
  if (bin.position)
    return Invalid("bin {}: ({}, {}) is outside every block", code, bin.position->x,
                   bin.position->y);
  return Invalid(
      "bin {} has no aisle and bay, and the layout's \"code\" finds none of its own in it{}", code,
      std::ranges::all_of(bin.code, IsDigit) ? "; did a spreadsheet drop its leading zeros?" : "");
}

}  // namespace

absl::Status PlaceBins(const Warehouse& warehouse, Site& site) {
  for (const Site::BlockStops& laid : site.blocks) {
    if (laid.block->code && !warehouse.bin_list)
      SP_RETURN_IF_ERROR(At(laid.block->source, MakeBins(laid, site)));
  }
  for (const Warehouse::BinList* list : {&warehouse.bin_list, &warehouse.extra_bins}) {
    if (*list) SP_RETURN_IF_ERROR((*list)([&](const Bin& bin) { return Place(bin, site); }));
  }
  return absl::OkStatus();
}

}  // namespace signpost
