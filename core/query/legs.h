// A path as straight legs, and ways to say it in fewer of them.
#pragma once

#include <functional>
#include <vector>

#include "core/query/routes.h"

namespace signpost {

// One leg for each step of the path, with its way out first.
std::vector<Leg> LegsOf(const Index& index, const Path& path);

// Joins legs that run on in one direction. An edge with a name, tags or a width keeps both its
// ends, and so does a leap.
std::vector<Leg> DropCollinear(const Graph& graph, NodeIndex start, const std::vector<Leg>& legs);

// On a grid: replaces runs of steps with straight lines at any angle, where the agent's whole
// footprint stays clear of walls and closures and the line costs no more over the terrain it
// crosses. If `abandoned` returns true or `work` runs out, the legs are left as they are.
std::vector<Leg> SmoothOnGrid(const Costs& costs, NodeIndex start, const std::vector<Leg>& legs,
                              const std::function<bool()>& abandoned, WorkLimit* work = nullptr);

}  // namespace signpost
