// Chooses the order in which the hierarchy contracts the nodes, with METIS.
#pragma once

#include <vector>

#include "core/base/status.h"
#include "core/index/adjacency.h"
#include "core/index/progress.h"

namespace signpost {

// A nested-dissection order: every separator comes after the parts that it separates. Returns the
// nodes from first to last. The same adjacency always gives the same order, and the program's
// rand() is neither seeded nor drawn from. Thread-safe.
absl::StatusOr<std::vector<int32_t>> DissectionOrder(const Adjacency& adjacency,
                                                     const Progress& progress);

}  // namespace signpost
