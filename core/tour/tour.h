// Finds the best order in which to visit many stops. PlanTour() is thread-safe.
#pragma once

#include <functional>
#include <vector>

#include "core/base/status.h"
#include "core/query/routes.h"

namespace signpost {

inline constexpr size_t kMaxTourStops = 500;
inline constexpr size_t kMaxTourNodes = 1'000;  // Of all the stops' choices together.
inline constexpr size_t kTourScratchBytes = size_t{12} << 20;  // At most, beside the legs.

// Fails with RESOURCE_EXHAUSTED if a tour may not have so many stops.
absl::Status CheckStopCount(size_t stops);

// The nodes at any one of which a place can be visited. None, if the place is unknown.
using Choices = std::vector<NodeIndex>;

struct TourRequest {
  struct Stop {
    Choices nodes;
    int group = 0;        // Lower groups are visited first.
    bool closed = false;  // It is out of use, although its nodes may be open.
  };

  Choices start;  // Not empty.
  std::vector<Stop> stops;
  Choices end{};  // Empty for a tour that ends at its last stop.
  // In place of `end`: back at the very node that it left, or if that is closed, just outside.
  bool round_trip = false;
  // Leaves out the stops that cannot be visited, instead of giving no tour.
  bool skip = false;
  // Once this is true, the best order so far is taken.
  std::function<bool()> out_of_time = [] { return false; };
  // Once this is true, planning fails.
  std::function<bool()> abandoned = [] { return false; };
};

struct Tour {
  enum class Obstacle : uint8_t {
    kUnknown,
    kClosed,
    kNoWayThere,
    kNoWayOn,   // To the end.
    kConflict,  // One-way edges or the groups rule it out along with the other stops.
  };
  struct LeftOut {
    size_t stop;
    Obstacle why;
  };
  struct Walk {
    NodeIndex from;
    Path path;
  };

  // kFound; kPartial if stops were skipped; otherwise there is no tour, and only `left_out` is set.
  Outcome outcome = Outcome::kUnreachable;
  std::vector<LeftOut> left_out;  // By stop.
  std::vector<size_t> order;
  std::vector<Walk> legs;  // To each stop in `order`, then to the end if there is one.
  double cost = 0;
  // The cost of the same stops as listed, group by group. Infinite if they cannot be walked so.
  double listed_cost = 0;
  bool proven_optimal = false;
  bool stopped_early = false;
};

// Exact for up to 15 different places, or more in small groups; otherwise by local search. Unless
// time runs out, the same request gives the same tour.
absl::StatusOr<Tour> PlanTour(const Index& index, const TourRequest& request);

}  // namespace signpost
