// The search for a wave's carts.
#pragma once

#include "core/tour/cart_exchange.h"

namespace signpost {

// Returns carts for the same orders that cost no more, within the limits and the stock. Of each
// call that is given, only the errand and the option count, and each cart's calls must be in an
// order that can be walked. `tour` gives the start, and is polled. Fails if `memory` cannot grow.
absl::StatusOr<std::vector<Cart>> ImproveCarts(const TourMap& map, const TourRequest& tour,
                                               const Workload& work, std::vector<Cart> carts,
                                               Reservation& memory);

}  // namespace signpost
