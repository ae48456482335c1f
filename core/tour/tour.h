// Finds the best order in which to visit many stops. PlanTour() is thread-safe.
#pragma once

#include <functional>
#include <vector>

#include "core/base/status.h"
#include "core/query/routes.h"

namespace signpost {

inline constexpr size_t kMaxTourStops = 500;
// The most other places that a stop may have in the server's calls.
inline constexpr size_t kMaxAlternatives = 64;
// The nodes of the start, the stops and the end together.
inline constexpr size_t kMaxTourNodes = 4'000;

// Fails with RESOURCE_EXHAUSTED if a tour may not have so many stops.
absl::Status CheckStopCount(size_t stops);

// The nodes at any one of which a place can be visited. None, if the place is unknown.
using Choices = std::vector<NodeIndex>;

// What PlanTour() is asked. Every node must be one of the index's graph.
struct TourRequest {
  struct Stop {
    Choices nodes;        // The tour chooses among them.
    int group = 0;        // Lower groups are visited first.
    bool closed = false;  // The stop is out of use, although its nodes may be open.
  };

  Choices start;  // Must not be empty.
  std::vector<Stop> stops;
  Choices end{};  // Empty for a tour that ends at its last stop.
  // If true, `end` is ignored. The tour ends at the very node that it left, or just outside if that
  // is closed.
  bool round_trip = false;
  // Leaves out the stops that cannot be visited, instead of giving no tour.
  bool skip = false;
  // Polled now and then. Once it returns true, the best order so far is taken.
  std::function<bool()> out_of_time = [] { return false; };
  // Polled now and then. Once it returns true, planning fails with CANCELLED.
  std::function<bool()> abandoned = [] { return false; };
};

// Fails with CANCELLED if the request is abandoned.
absl::Status CheckNotAbandoned(const TourRequest& request);
// The most memory that planning it takes, beside the legs.
size_t TourScratchBytes(const TourRequest& request);

// The answer of PlanTour(). It names each stop by its index in TourRequest::stops.
struct Tour {
  // Why a stop cannot be visited.
  enum class Obstacle : uint8_t {
    kUnknown,
    kClosed,
    kNoWayThere,
    kNoWayOn,   // No route leads from the stop to the end.
    kConflict,  // One-way edges or the groups rule it out along with the other stops.
  };
  struct LeftOut {
    size_t stop;
    Obstacle why;
  };
  struct Walk {
    NodeIndex from;
    NodeIndex to;
    Path path;
  };

  // kFound; kPartial if stops were skipped; otherwise there is no tour, and only `left_out` is set.
  Outcome outcome = Outcome::kUnreachable;
  std::vector<LeftOut> left_out;  // By stop.
  std::vector<size_t> order;      // The stops, in the order in which they are visited.
  std::vector<Walk> legs;         // To each stop in `order`, then to the end if there is one.
  double cost = 0;
  // The cost of the same stops as listed, group by group. Infinite if they cannot be walked so.
  double listed_cost = 0;
  bool proven_optimal = false;
  bool stopped_early = false;  // The search was cut short by `out_of_time`.
};

// Orders the stops, chooses the node of each, and finds the path of each leg. The tour is exact for
// up to 15 different stops unless they have very many nodes, and for more in small groups if each
// has one node. Otherwise it comes from local search. Unless time runs out, the same request gives
// the same tour. It looks up the cost between every two nodes of the request.
//
// Fails with RESOURCE_EXHAUSTED past kMaxTourStops or kMaxTourNodes, and with CANCELLED if it is
// abandoned. A stop that cannot be visited is no error; see Tour::left_out.
absl::StatusOr<Tour> PlanTour(const Index& index, const TourRequest& request);

// What a tour knows of the places that its request calls nodes.
struct TourMap {
  // Sets costs[i] to the cost from `start` to goals[i], which is kNoRoute if there is none.
  std::function<void(NodeIndex start, std::span<const NodeIndex> goals, std::span<double> costs)>
      costs;
  // Returns a path with at least its exact cost.
  std::function<Path(NodeIndex start, NodeIndex goal)> path;
  // Where a round trip from `start` may end.
  std::function<Choices(NodeIndex start)> return_points;
};

// The nodes of a map that has no surface. It refers to `index`.
TourMap TourMapOf(const Index& index);

// Plans a tour of any places, such as positions on a surface, whose edges alone do not join them.
absl::StatusOr<Tour> PlanTour(const TourMap& map, const TourRequest& request);

}  // namespace signpost
