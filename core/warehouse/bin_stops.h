// Finding the stop from which a bin is picked. It needs only the blocks' shapes, so it also works
// before they are laid.
#pragma once

#include <functional>
#include <set>
#include <string>

#include "core/warehouse/site.h"

namespace signpost {

// A stop, by its block and its indexes in that block's shape.
struct BinStop {
  auto operator<=>(const BinStop&) const = default;

  const Site::Block* laid;
  size_t aisle;
  size_t row;
};
using BinStops = std::set<BinStop>;

std::string NameOfStop(const BinStop& stop);

// Every stop that `bin` could be at. With `heed_code`, what its code says counts too, and it is an
// error if its columns say otherwise.
absl::StatusOr<BinStops> FindStops(const Warehouse::Bin& bin, bool heed_code, const Site& site);
// For a bin that has no stop.
std::string WhyInNoRack(const Warehouse::Bin& bin, const Site& site);

// Calls `visit` for each row of the bin list, other than those of docks and staging lanes. The
// layout places those, whatever their rows say.
absl::Status ForEachListedBin(const Warehouse& warehouse,
                              const std::function<absl::Status(const Warehouse::Bin&)>& visit);

}  // namespace signpost
