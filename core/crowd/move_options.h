// The nodes that a unit may take next, and how much it likes each.
#pragma once

#include <absl/container/inlined_vector.h>

#include <tuple>

#include "core/crowd/passing_places.h"

namespace signpost {

struct MoveOption {
  // In order of preference. kUrged is for a step that another unit needs.
  enum class Kind : uint8_t { kUrged, kNearer, kAside, kStay, kFurther, kLastResort };

  // A unit that gives way cares more for leaving the other's route than for its own.
  bool operator<(const MoveOption& other) const {
    const auto key = [](const MoveOption& each) {
      return std::tuple(each.kind, each.kind > Kind::kNearer && each.hinders, each.ticks,
                        each.hinders, each.tie_break);
    };
    return key(*this) < key(other);
  }

  NodeIndex node;
  Kind kind;
  double ticks;          // Of the whole route by way of it.
  bool hinders = false;  // It lies on the way of the unit that pushes this one.
  uint32_t tie_break = 0;
};
using MoveOptions = absl::InlinedVector<MoveOption, 9>;

// Lists staying, and each open step from which the goal can be reached, in no order. Returns none
// if the goal cannot be reached at all.
MoveOptions ListMoveOptions(const Party& party, WorkLimit* work);

}  // namespace signpost
