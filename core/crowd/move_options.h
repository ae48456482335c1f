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

// Works out the options of a whole batch. The lookups of the units that are sure to need them are
// made together, so that their waits for memory overlap. Not thread-safe.
class MoveOptionLister {
 public:
  // `parties` has each unit in turn. An unknown one is at kNoNode.
  MoveOptionLister(std::span<const Party> parties, WorkLimit* work);

  // Lists staying, and each open step from which the goal can be reached, in no order. Returns none
  // if the goal cannot be reached at all.
  MoveOptions List(const Party& party) const;

 private:
  struct Step {
    NodeIndex head;
    double ticks;
    double rest;  // From there to the goal.
  };
  struct Expected {
    NodeIndex goal = kNoNode;  // Absent if its steps are left for later.
    uint32_t first = 0;
    uint32_t count = 0;
  };

  // Appends those that are open, without their `rest`.
  static void AddSteps(const Party& party, std::vector<Step>& steps);
  static MoveOptions Rank(const Party& party, std::span<const Step> steps);
  void Expect(const Party& party);
  void LookUp();

  WorkLimit* work_;
  std::vector<Expected> expected_;
  std::vector<Step> steps_;
  // The lookups that the last of steps_ wait for, all in one index.
  const Index* index_ = nullptr;
  std::vector<NodeIndex> starts_;
  std::vector<NodeIndex> goals_;
};

}  // namespace signpost
