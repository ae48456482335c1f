// Giving each bin's code to the stop from which it is picked.
#include <absl/strings/ascii.h>

#include <set>

#include "core/base/text.h"
#include "core/graph/names.h"
#include "core/map/geometry.h"
#include "core/warehouse/steps.h"

namespace signpost {
namespace {

using Bin = Warehouse::Bin;
using Field = CodePattern::Field;
using Spots = std::set<Site::Spot>;

absl::Status MakeBins(const Site::BlockStops& laid, Site& site) {
  const Warehouse::Block& block = *laid.block;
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
  if (bins_per_bay > kMaxAliases / block.aisles.size() / block.bays.size())
    return OverLimit("the block has more than {}", Count(kMaxAliases, "bin"));
  CodePattern::Values values;
  values[Field::kBlock] = block.name;
  for (size_t aisle = 0; aisle < block.aisles.size(); ++aisle) {
    for (size_t bin = 0; bin < block.bays.size() * bins_per_bay; ++bin) {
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
    return std::ranges::all_of(value, absl::ascii_isalnum);
  };
  block.code->Match(code, fits, [&](const CodePattern::Values& values) {
    AddStop(laid, block.code->Has(Field::kAisle) ? values[Field::kAisle] : block.aisles[0],
            values[Field::kBay], spots);
  });
}

// The stops of each block that `bin` may be in, as `add` finds them.
template <class Add>
Spots StopsOf(const Bin& bin, size_t floor, const Site& site, const Add& add) {
  Spots spots;
  for (const Site::BlockStops& laid : site.blocks) {
    if ((bin.block.empty() || LabelKey(bin.block) == LabelKey(laid.block->name)) &&
        (bin.floor.empty() || laid.floor == floor))
      add(laid, spots);
  }
  return spots;
}

bool HasBay(const Bin& bin) { return !bin.aisle.empty() && !bin.bay.empty(); }

// Where a bin's columns put it. A position within `tolerance` of two stops' border is at both.
Spots StopsByColumns(const Bin& bin, size_t floor, const Site& site, double tolerance) {
  return StopsOf(bin, floor, site, [&](const Site::BlockStops& laid, Spots& spots) {
    if (HasBay(bin)) return AddStop(laid, bin.aisle, bin.bay, spots);
    if (!bin.position || laid.ground.DistanceTo(*bin.position) > tolerance) return;
    for (const double shift : {-tolerance, tolerance}) {
      spots.insert(laid.NearestStop(*bin.position + Position{shift, shift}));
      if (tolerance == 0) break;
      spots.insert(laid.NearestStop(*bin.position + Position{shift, -shift}));
    }
  });
}

std::string DescribeColumns(const Bin& bin) {
  if (HasBay(bin)) return fmt::format("bay {} in an aisle {}", Quote(bin.bay), Quote(bin.aisle));
  const Position position = bin.position.value_or(Position());
  return fmt::format("({}, {})", position.x, position.y);
}

absl::Status Disagreement(const Bin& bin, Site::Spot by_code, const Spots& by_columns,
                          const Site& site) {
  return Invalid(
      "bin {} is at {} by its code, but {} is {}; to go by the codes, give {}, or to go by the "
      "columns, take \"code\" out of the layout",
      Quote(bin.code), Quote(site.NameOf(by_code)), DescribeColumns(bin),
      by_columns.empty() ? "in no block" : "at " + Quote(site.NameOf(*by_columns.begin())),
      HasBay(bin) ? "--column aisle= --column bay=" : "--column x= --column y=");
}

// Every stop that `bin` could be at. With `heed_code`, what its code says counts too.
absl::StatusOr<Spots> FindStops(const Bin& bin, bool heed_code, const Site& site) {
  constexpr double kBorderTolerance = 0.01;
  SP_ASSIGN_OR_RETURN(const size_t floor, site.FindFloor(bin.floor));
  Spots by_code = StopsOf(bin, floor, site, [&](const Site::BlockStops& laid, Spots& spots) {
    if (heed_code) AddByCode(laid, bin.code, spots);
  });
  if (!HasBay(bin) && !bin.position) return by_code;
  if (by_code.empty()) return StopsByColumns(bin, floor, site, 0);
  Spots agreed = StopsByColumns(bin, floor, site, kBorderTolerance);
  std::erase_if(agreed, [&](Site::Spot spot) { return !by_code.contains(spot); });
  if (!agreed.empty()) return agreed;
  return Disagreement(bin, *by_code.begin(), StopsByColumns(bin, floor, site, 0), site);
}

std::string WhyInNoRack(const Bin& bin, const Site& site) {
  const std::string code = Quote(bin.code);
  const auto is_its_block = [&](const Site::BlockStops& laid) {
    return LabelKey(bin.block) == LabelKey(laid.block->name);
  };
  if (!bin.block.empty() && std::ranges::none_of(site.blocks, is_its_block))
    return fmt::format("bin {}: the layout has no block {}", code, Quote(bin.block));
  if (HasBay(bin)) return fmt::format("bin {}: the layout has no {}", code, DescribeColumns(bin));
  if (bin.position)
    return fmt::format("bin {}: {} is outside every block", code, DescribeColumns(bin));
  return fmt::format(
      "bin {} has no aisle and bay, and the layout's \"code\" finds none of its own in it{}", code,
      std::ranges::all_of(bin.code, absl::ascii_isdigit)
          ? " (did a spreadsheet drop its leading zeros?)"
          : "");
}

// Returns false, and adds nothing, if the bin is in no rack.
absl::StatusOr<bool> Place(const Bin& bin, bool heed_code, Site& site) {
  if (bin.code.empty()) return Invalid("the bin has no code");
  SP_ASSIGN_OR_RETURN(const Spots spots, FindStops(bin, heed_code, site));
  // Without a bay the aisle places nothing, but it must not say otherwise.
  const auto is_in_its_aisle = [&](const Site::BlockStops& laid) {
    const auto aisle = laid.aisles.find(LabelKey(bin.aisle));
    return aisle != laid.aisles.end() &&
           std::ranges::count(laid.stops[aisle->second], *spots.begin()) > 0;
  };
  if (spots.size() == 1 && !bin.aisle.empty() && std::ranges::none_of(site.blocks, is_in_its_aisle))
    return Invalid(
        "bin {} is at {}, but its aisle is given as {}; mend that, or give --column aisle=",
        Quote(bin.code), Quote(site.NameOf(*spots.begin())), Quote(bin.aisle));
  if (spots.size() > 1)
    return Invalid(
        "bin {} fits several places of the layout; give its block or floor, and its aisle and bay",
        Quote(bin.code));
  if (spots.empty()) return false;
  SP_RETURN_IF_ERROR(site.AddAlias(*spots.begin(), std::string(bin.code)));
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
  SP_RETURN_IF_ERROR(warehouse.bin_list([&](Bin bin) -> absl::Status {
    ++rows;
    const std::string plain = WithPlainSeparators(bin.code);
    if (Trim(plain).size() < plain.size()) bin.code = Trim(plain);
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
        "layout, under \"points\" or \"bins\"",
        non_rack.first_cause(), non_rack.Describe());
  site.account().PassOver(non_rack.Describe());
  return absl::OkStatus();
}

}  // namespace

absl::Status PlaceBins(const Warehouse& warehouse, Site& site) {
  for (const Site::BlockStops& laid : site.blocks) {
    if (laid.block->code && !warehouse.bin_list)
      SP_RETURN_IF_ERROR(At(laid.block->source, MakeBins(laid, site)));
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
