// Giving each bin's code to the stop from which it is picked.
#include "core/base/text.h"
#include "core/warehouse/bin_stops.h"
#include "core/warehouse/steps.h"

namespace signpost {
namespace {

using Bin = Warehouse::Bin;
using Field = CodePattern::Field;

absl::Status MakeBins(const Site::Block& laid, Site& site) {
  const Warehouse::Block& block = *laid.shape.block;
  const std::array<std::pair<Field, const Series*>, 3> within_bay = {
      {{Field::kLevel, &block.levels}, {Field::kSlot, &block.slots}, {Field::kSide, &block.sides}}};
  size_t bins_per_bay = 1;
  for (const auto& [field, labels] : within_bay) {
    const std::string_view name = CodePattern::NameOf(field);
    if (block.code->Has(field) && labels->empty())
      return Invalid("the code has a {0}, so give \"{0}s\", or upload a bin list with the layout",
                     name);
    if (!block.code->Has(field) && labels->size() > 1)
      return Invalid("the block has {0}s, but its code has no {{{0}}}", name);
    bins_per_bay *= std::max<size_t>(labels->size(), 1);
  }
  const BlockShape& shape = laid.shape;
  size_t bays = 0;
  for (const BlockShape::Aisle& aisle : shape.aisles) bays += aisle.last_bay - aisle.first_bay + 1;
  if (bins_per_bay > kMaxAliases / bays)
    return OverLimit("the block has more than {}", Count(kMaxAliases, "bin"));
  CodePattern::Values values;
  values[Field::kBlock] = block.name;
  for (size_t aisle = 0; aisle < block.aisles.size(); ++aisle) {
    const size_t end = (shape.aisles[aisle].last_bay + 1) * bins_per_bay;
    for (size_t bin = shape.aisles[aisle].first_bay * bins_per_bay; bin < end; ++bin) {
      size_t rest = bin;
      for (const auto& [field, labels] : within_bay) {
        if (labels->empty()) continue;
        values[field] = (*labels)[rest % labels->size()];
        rest /= labels->size();
      }
      values[Field::kAisle] = block.aisles[aisle];
      values[Field::kBay] = block.bays[rest];
      SP_RETURN_IF_ERROR(
          site.AddAlias(laid.StopAt(aisle, shape.row_of_bay[rest]), block.code->Format(values)));
    }
  }
  return absl::OkStatus();
}

// Returns false, and adds nothing, if the bin is in no rack.
absl::StatusOr<bool> Place(const Bin& bin, bool heed_code, Site& site) {
  if (bin.code.empty()) return Invalid("the bin has no code");
  SP_ASSIGN_OR_RETURN(const BinStops stops, FindStops(bin, heed_code, site));
  // Without a bay the aisle places nothing, but it must not say otherwise.
  const auto is_in_its_aisle = [&](const BinStop& stop) {
    return LabelKey(stop.laid->shape.block->aisles[stop.aisle]) == LabelKey(bin.aisle);
  };
  if (stops.size() == 1 && !bin.aisle.empty() && !is_in_its_aisle(*stops.begin()))
    return Invalid(
        "bin {} is at {}, but its aisle is given as {}; mend that, or give --column aisle=",
        Quote(bin.code), Quote(NameOfStop(*stops.begin())), Quote(bin.aisle));
  if (stops.size() > 1)
    return Invalid(
        "bin {} fits several places of the layout; give its block or floor, and its aisle and bay",
        Quote(bin.code));
  if (stops.empty()) return false;
  const auto& [laid, aisle, row] = *stops.begin();
  SP_RETURN_IF_ERROR(site.AddAlias(laid->StopAt(aisle, row), std::string(bin.code)));
  return true;
}

// The rows of a bin list that are in no rack, such as docks and staging areas.
class NonRackRows {
 public:
  void Add(const Bin& bin, const Site& site) {
    if (count_++ == 0)
      first_cause_ = fmt::format("{}:{}: {}", bin.list, bin.line, WhyInNoRack(bin, site));
    if (listing_.size() > kMaxListingBytes) return;
    listing_ += listed_++ == 0 ? "" : ", ";
    listing_ += bin.list == last_list_
                    ? fmt::format("{} (line {})", Quote(bin.code), bin.line)
                    : fmt::format("{} ({}:{})", Quote(bin.code), bin.list, bin.line);
    last_list_ = bin.list;
  }

  size_t count() const { return count_; }
  const std::string& first_cause() const { return first_cause_; }
  std::string Describe() const {
    return fmt::format(
        "{} in no rack: {}{}", Count(count_, "row"), listing_,
        count_ > listed_ ? fmt::format(", and {} more", FormatCount(count_ - listed_)) : "");
  }

 private:
  // An error has to fit in gRPC's 8 KB of metadata.
  static constexpr size_t kMaxListingBytes = 2'500;

  size_t count_ = 0;
  size_t listed_ = 0;
  std::string first_cause_;
  std::string listing_;
  std::string last_list_;
};

absl::Status PlaceListedBins(const Warehouse& warehouse, Site& site) {
  NonRackRows non_rack;
  size_t rows = 0;
  SP_RETURN_IF_ERROR(ForEachListedBin(warehouse, [&](const Bin& bin) -> absl::Status {
    ++rows;
    SP_ASSIGN_OR_RETURN(const bool placed, Place(bin, /*heed_code=*/true, site));
    // The layout itself may have a place of that name.
    if (!placed && !site.Has(bin.code)) non_rack.Add(bin, site);
    return absl::OkStatus();
  }));
  if (non_rack.count() == 0) return absl::OkStatus();
  if (non_rack.count() == rows)
    return Invalid(
        "{}. No row of the list is in a rack; check the layout's \"code\", or give "
        "columns aisle and bay",
        non_rack.first_cause());
  if (!warehouse.skip_non_rack_bins)
    return Invalid(
        "{}. The list has {}. Leave such rows out with --non-rack-bins skip, or place each in the "
        "layout, under \"docks\", \"staging_lanes\" or \"bins\"",
        non_rack.first_cause(), non_rack.Describe());
  site.PassOver(non_rack.Describe());
  return absl::OkStatus();
}

}  // namespace

absl::Status PlaceBins(const Warehouse& warehouse, Site& site) {
  for (const Site::Block& laid : site.blocks) {
    if (laid.shape.block->code && !warehouse.bin_list)
      SP_RETURN_IF_ERROR(At(laid.shape.block->source, MakeBins(laid, site)));
  }
  if (warehouse.extra_bins) {
    SP_RETURN_IF_ERROR(warehouse.extra_bins([&](const Bin& bin) -> absl::Status {
      SP_ASSIGN_OR_RETURN(const bool placed, Place(bin, /*heed_code=*/false, site));
      return placed ? absl::OkStatus() : Invalid("{}", WhyInNoRack(bin, site));
    }));
  }
  return warehouse.bin_list ? PlaceListedBins(warehouse, site) : absl::OkStatus();
}

}  // namespace signpost
