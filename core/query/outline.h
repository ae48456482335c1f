// A map's edges as few straight lines, for drawing.
#pragma once

#include <optional>
#include <vector>

#include "core/graph/costs.h"

namespace signpost {

// A straight line that stands for one or more edges of the same kind.
struct OutlineLine {
  enum class Kind : uint8_t { kTwoWay, kOneWay, kClosed };

  NodeIndex from;
  NodeIndex to;
  Kind kind;
};

// The listed edges between nodes with positions. Those of one kind that run straight on are joined.
// Returns nullopt if there would be more than `max_lines` lines.
std::optional<std::vector<OutlineLine>> Outline(const Costs& costs, size_t max_lines);

}  // namespace signpost
