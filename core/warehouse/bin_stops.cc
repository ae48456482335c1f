#include "core/warehouse/bin_stops.h"

#include <absl/strings/ascii.h>

#include "core/base/text.h"
#include "core/graph/names.h"
#include "core/map/geometry.h"

namespace signpost {
namespace {

using Bin = Warehouse::Bin;
using Field = CodePattern::Field;

// What is found for a bin.
struct Findings {
  void Add(const BinStop& stop, bool is_there) {
    if (is_there) {
      stops.insert(stop);
    } else {
      past_the_end = stop;
    }
  }

  BinStops stops;
  std::optional<BinStop> past_the_end;  // Where it would be, if a short aisle reached that far.
};

void AddStop(const Site::Block& laid, std::string_view aisle, std::string_view bay,
             Findings& found) {
  const BlockShape& shape = laid.shape;
  const auto in_aisle = shape.aisle_by_key.find(LabelKey(aisle));
  const auto at_bay = shape.bay_by_key.find(LabelKey(bay));
  if (in_aisle == shape.aisle_by_key.end() || at_bay == shape.bay_by_key.end()) return;
  const BlockShape::Aisle& own = shape.aisles[in_aisle->second];
  const bool is_there = at_bay->second >= own.first_bay && at_bay->second <= own.last_bay;
  found.Add({&laid, in_aisle->second, shape.row_of_bay[at_bay->second]}, is_there);
}

void AddNearestStop(const Site::Block& laid, const Position& position, Findings& found) {
  const auto [aisle, row] = laid.shape.NearestStop(position);
  found.Add({&laid, aisle, row},
            row >= laid.shape.FirstStop(aisle) && row <= laid.shape.LastStop(aisle));
}

void AddByCode(const Site::Block& laid, std::string_view code, Findings& found) {
  const Warehouse::Block& block = *laid.shape.block;
  if (!block.code || (!block.code->Has(Field::kAisle) && block.aisles.size() > 1)) return;
  const auto fits = [&](Field field, std::string_view value) {
    if (field == Field::kAisle) return laid.shape.aisle_by_key.contains(LabelKey(value));
    if (field == Field::kBay) return laid.shape.bay_by_key.contains(LabelKey(value));
    if (field == Field::kBlock) return LabelKey(value) == LabelKey(block.name);
    return std::ranges::all_of(value, absl::ascii_isalnum);
  };
  block.code->Match(code, fits, [&](const CodePattern::Values& values) {
    AddStop(laid, block.code->Has(Field::kAisle) ? values[Field::kAisle] : block.aisles[0],
            values[Field::kBay], found);
  });
}

// The stops of each block that `bin` may be in, as `add` finds them.
template <class Add>
Findings StopsOf(const Bin& bin, size_t floor, const Site& site, const Add& add) {
  Findings found;
  for (const Site::Block& laid : site.blocks) {
    if ((bin.block.empty() || LabelKey(bin.block) == LabelKey(laid.shape.block->name)) &&
        (bin.floor.empty() || laid.floor == floor))
      add(laid, found);
  }
  return found;
}

Findings StopsByCode(const Bin& bin, size_t floor, const Site& site) {
  return StopsOf(bin, floor, site, [&](const Site::Block& laid, Findings& found) {
    AddByCode(laid, bin.code, found);
  });
}

bool HasBay(const Bin& bin) { return !bin.aisle.empty() && !bin.bay.empty(); }

// Where a bin's columns put it. A position within `tolerance` of two stops' border is at both.
Findings StopsByColumns(const Bin& bin, size_t floor, const Site& site, double tolerance) {
  return StopsOf(bin, floor, site, [&](const Site::Block& laid, Findings& found) {
    if (HasBay(bin)) return AddStop(laid, bin.aisle, bin.bay, found);
    if (!bin.position || laid.shape.ground.DistanceTo(*bin.position) > tolerance) return;
    for (const double shift : {-tolerance, tolerance}) {
      AddNearestStop(laid, *bin.position + Position{shift, shift}, found);
      if (tolerance == 0) break;
      AddNearestStop(laid, *bin.position + Position{shift, -shift}, found);
    }
  });
}

std::string DescribeColumns(const Bin& bin) {
  if (HasBay(bin)) return fmt::format("bay {} in an aisle {}", Quote(bin.bay), Quote(bin.aisle));
  const Position position = bin.position.value_or(Position());
  return fmt::format("({}, {})", position.x, position.y);
}

absl::Status Disagreement(const Bin& bin, const BinStop& by_code, const BinStops& by_columns) {
  return Invalid(
      "bin {} is at {} by its code, but {} is {}; to go by the codes, give {}, or to go by the "
      "columns, take \"code\" out of the layout",
      Quote(bin.code), Quote(NameOfStop(by_code)), DescribeColumns(bin),
      by_columns.empty() ? "in no block" : "at " + Quote(NameOfStop(*by_columns.begin())),
      HasBay(bin) ? "--column aisle= --column bay=" : "--column x= --column y=");
}

}  // namespace

std::string NameOfStop(const BinStop& stop) {
  return stop.laid->shape.LabelOf(stop.aisle) + " " + stop.laid->shape.rows[stop.row].name;
}

absl::StatusOr<BinStops> FindStops(const Bin& bin, bool heed_code, const Site& site) {
  constexpr double kBorderTolerance = 0.01;
  SP_ASSIGN_OR_RETURN(const size_t floor, site.FindFloor(bin.floor));
  BinStops by_code = heed_code ? StopsByCode(bin, floor, site).stops : BinStops();
  if (!HasBay(bin) && !bin.position) return by_code;
  if (by_code.empty()) return StopsByColumns(bin, floor, site, 0).stops;
  BinStops agreed = StopsByColumns(bin, floor, site, kBorderTolerance).stops;
  std::erase_if(agreed, [&](const BinStop& stop) { return !by_code.contains(stop); });
  if (!agreed.empty()) return agreed;
  return Disagreement(bin, *by_code.begin(), StopsByColumns(bin, floor, site, 0).stops);
}

std::string WhyInNoRack(const Bin& bin, const Site& site) {
  const std::string code = Quote(bin.code);
  const auto is_its_block = [&](const Site::Block& laid) {
    return LabelKey(bin.block) == LabelKey(laid.shape.block->name);
  };
  if (!bin.block.empty() && std::ranges::none_of(site.blocks, is_its_block))
    return fmt::format("bin {}: the layout has no block {}", code, Quote(bin.block));
  const size_t floor = site.FindFloor(bin.floor).value_or(0);
  const Findings found = HasBay(bin) || bin.position ? StopsByColumns(bin, floor, site, 0)
                                                     : StopsByCode(bin, floor, site);
  if (const std::optional<BinStop>& stop = found.past_the_end) {
    const BlockShape& shape = stop->laid->shape;
    const BlockShape::Aisle& aisle = shape.aisles[stop->aisle];
    return fmt::format("bin {} would be at {}, but that aisle has only the bays {} to {}", code,
                       Quote(NameOfStop(*stop)), Quote(shape.block->bays[aisle.first_bay]),
                       Quote(shape.block->bays[aisle.last_bay]));
  }
  if (HasBay(bin)) return fmt::format("bin {}: the layout has no {}", code, DescribeColumns(bin));
  if (bin.position)
    return fmt::format("bin {}: {} is outside every block", code, DescribeColumns(bin));
  return fmt::format(
      "bin {} has no aisle and bay, and the layout's \"code\" finds none of its own in it{}", code,
      std::ranges::all_of(bin.code, absl::ascii_isdigit)
          ? " (did a spreadsheet drop its leading zeros?)"
          : "");
}

absl::Status ForEachListedBin(const Warehouse& warehouse,
                              const std::function<absl::Status(const Bin&)>& visit) {
  std::set<std::string> floor_bins;
  for (const Warehouse::FloorBin& bin : warehouse.floor_bins) floor_bins.insert(Lower(bin.code));
  return warehouse.bin_list([&](Bin bin) {
    const std::string plain = WithPlainSeparators(bin.code);
    if (Trim(plain).size() < plain.size()) bin.code = Trim(plain);
    return floor_bins.contains(Lower(bin.code)) ? absl::OkStatus() : visit(bin);
  });
}

}  // namespace signpost
