#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace signpost {

// Which way a cost between a node and its ancestor is walked.
enum Direction : uint8_t {
  kUp,    // From the node to the ancestor.
  kDown,  // From the ancestor to the node.
};

constexpr Direction Opposite(Direction direction) { return direction == kUp ? kDown : kUp; }

// The directions that need their own data. Where every cost is the same both ways, one serves both.
inline std::span<const Direction> StoredDirections(bool symmetric) {
  static constexpr std::array<Direction, 2> kBoth = {kUp, kDown};
  return std::span(kBoth).first(symmetric ? 1 : 2);
}

}  // namespace signpost
