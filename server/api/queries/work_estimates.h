// The building blocks of each query's EstimateWork(). The figures are rounded from
// docs/performance.md, for game maps of some 30,000 nodes.
#pragma once

#include <chrono>

#include "core/index/index.h"

namespace signpost {

// A guess at how long some work keeps one core busy. Within a few times of the truth is enough.
using Work = std::chrono::duration<double, std::micro>;

// What EstimateWork() expects of a call. The Api chooses the call's thread from it.
struct WorkEstimate {
  Work work;  // Chooses the call's lane.
  // Whether the call is likely to be small enough to try on a network thread. If it then uses up
  // Query::work, its reply is discarded and it starts again in a lane.
  bool is_quick = false;
};

// Each function below returns the estimated work of one kind of step.
//
// A search that settles every node.
Work WholeMapSearch(const Index& index);
// A search that clears its arrays and then settles at most so many nodes.
Work BoundedSearch(const Index& index, double nodes);
// One next hop or cost, on the fastest layer that is ready.
Work LookupWork(const Index& index);
// Finding one place on the map.
Work PlaceWork(const Index& index);
// Finding two places and the whole route between them.
Work PathWork(const Index& index);
// A flood from so many sources. `max_cost` may be infinite.
Work FloodWork(const Index& index, int sources, double max_cost);
// Finding the places, and the cost from each start to each goal.
Work MatrixWork(const Index& index, double starts, double goals);

}  // namespace signpost
