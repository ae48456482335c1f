// The building blocks of each query's EstimateWork(). The figures are rounded from
// docs/performance.md, for game maps of some 30,000 nodes.
#pragma once

#include <chrono>
#include <optional>

#include "core/index/index.h"

namespace signpost {

// A guess at how long some work keeps one core busy. Within a few times of the truth is enough.
using Work = std::chrono::duration<double, std::micro>;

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
// A flood from so many sources.
Work FloodWork(const Index& index, int sources, std::optional<double> max_cost);
// Finding the places, and the cost from each start to each goal.
Work MatrixWork(const Index& index, double starts, double goals);

}  // namespace signpost
