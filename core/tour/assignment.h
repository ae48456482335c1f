// The assignment problem.
#pragma once

#include <span>
#include <vector>

namespace signpost {

// Gives each column a row of its own, so that their costs have the least sum, and returns each
// column's row. `costs` is square, row by row. A cost may be infinite, except on the diagonal.
// This is the Hungarian method, which takes O(size^3) at the most.
std::vector<size_t> CheapestAssignment(std::span<const double> costs, size_t size);

}  // namespace signpost
