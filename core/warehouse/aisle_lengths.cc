// Taking the length of each aisle from a bin list.
#include <map>

#include "core/base/text.h"
#include "core/warehouse/bin_stops.h"
#include "core/warehouse/steps.h"

namespace signpost {
namespace {

// The rows of an aisle's first and last stops that have a bin, by its block and index.
using RowsInUse = std::map<std::pair<const Site::Block*, size_t>, std::pair<size_t, size_t>>;

absl::StatusOr<RowsInUse> FindRowsInUse(const Warehouse& warehouse, const Site& site) {
  RowsInUse in_use;
  const auto add = [&](const Warehouse::Bin& bin, bool heed_code) -> absl::Status {
    SP_ASSIGN_OR_RETURN(const BinStops stops, FindStops(bin, heed_code, site));
    if (stops.size() != 1) return absl::OkStatus();  // PlaceBins() deals with it.
    const auto& [laid, aisle, row] = *stops.begin();
    auto& [first, last] = in_use.try_emplace({laid, aisle}, row, row).first->second;
    first = std::min(first, row);
    last = std::max(last, row);
    return absl::OkStatus();
  };
  SP_RETURN_IF_ERROR(ForEachListedBin(
      warehouse, [&](const Warehouse::Bin& bin) { return add(bin, /*heed_code=*/true); }));
  if (warehouse.extra_bins) {
    SP_RETURN_IF_ERROR(warehouse.extra_bins(
        [&](const Warehouse::Bin& bin) { return add(bin, /*heed_code=*/false); }));
  }
  return in_use;
}

void FitAisles(const RowsInUse& in_use, Site::Block& laid, Site& site) {
  BlockShape& shape = laid.shape;
  const Series& bays = shape.block->bays;
  for (size_t index = 0; index < shape.aisles.size(); ++index) {
    BlockShape::Aisle& aisle = shape.aisles[index];
    if (aisle.has_own_bays) continue;
    const std::string name = Quote(shape.LabelOf(index));
    const auto rows = in_use.find({&laid, index});
    if (rows == in_use.end()) {
      site.Assume(fmt::format("aisle {} has every bay, since no bin is in it", name));
      continue;
    }
    const BlockShape::Row& last = shape.rows[rows->second.second];
    aisle.first_bay = shape.rows[rows->second.first].first_bay;
    aisle.last_bay = last.first_bay + last.bays - 1;
    if (aisle.first_bay > 0 || aisle.last_bay + 1 < bays.size())
      site.Assume(fmt::format("aisle {} runs from bay {} to bay {}, as its bins do", name,
                              Quote(bays[aisle.first_bay]), Quote(bays[aisle.last_bay])));
  }
}

}  // namespace

absl::Status FitAislesToBins(const Warehouse& warehouse, Site& site) {
  const auto asking =
      std::ranges::find(warehouse.blocks, true, &Warehouse::Block::lengths_from_bins);
  if (asking == warehouse.blocks.end()) return absl::OkStatus();
  if (!warehouse.bin_list)
    return Invalid(
        "{}: aisle_lengths is from-bins, so upload a bin list with the layout, or give \"bays\" "
        "under \"special_aisles\" instead",
        asking->source);
  SP_ASSIGN_OR_RETURN(const RowsInUse in_use, FindRowsInUse(warehouse, site));
  for (Site::Block& laid : site.blocks) {
    if (laid.shape.block->lengths_from_bins) FitAisles(in_use, laid, site);
  }
  return absl::OkStatus();
}

}  // namespace signpost
