// Files of bare numbers, which may be a grid or an adjacency matrix.
#pragma once

#include "core/formats/numbers/number_rows.h"
#include "core/formats/readers/readers.h"

namespace signpost {

// Reads `in.file` as the tile rules say. Fails with a question where they leave it open.
absl::Status ReadNumbers(ReaderInput& in);

// Adds a node for each row, and an edge from it to each column that gives a cost. In `rows`, what
// the user has said to be no edge is infinity.
absl::Status ReadAdjacencyMatrix(const NumberRows& rows, ReaderInput& in);

}  // namespace signpost
