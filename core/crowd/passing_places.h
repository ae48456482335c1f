// Where one unit can let another pass, in aisles and dead ends.
#pragma once

#include <optional>

#include "core/base/work_limit.h"
#include "core/crowd/claims.h"
#include "core/index/index.h"

namespace signpost {

// What asking the index for one cost spends from a WorkLimit.
inline size_t StepsPerCost(const Index& index) {
  return 8 * (index.answers_by_lookup() ? index.lookup_slowdown()
                                        : 16 + index.graph->node_count() / 64);
}

// One of two units that are in each other's way.
struct Party {
  // The length in ticks of the route from `node`, or infinity.
  double TicksToGoalFrom(NodeIndex node) const;

  uint32_t unit;
  const Index& index;
  Stance at;
  NodeIndex goal;
};

// What to do about a unit that is in the way.
struct Refuge {
  bool exists = false;
  NodeIndex first_step = kNoNode;  // On the way to it. Absent if there is no need to search.
};

// A *refuge* is a free place off the way of the unit that wants to pass. The search spreads from
// the unit that yields, a step at a time. The place of each round that is nearest to the passing
// unit's goal is taken to be on its way, and whatever leaves that clear is aside.
//
// Both arguments must outlive it. Not thread-safe.
class PassingPlaces {
 public:
  PassingPlaces(const Claims& claims, WorkLimit* work) : claims_(claims), work_(work) {}

  // Whether pushing `blocker` along gets it out of the way of `pusher`, whose next step is to
  // `next`. That takes a refuge before the pusher's goal, unless the blocker is going on past that.
  Refuge Ahead(const Party& pusher, const Stance& next, const Party& blocker) const;
  // Whether `unit` can back out to a place where `blocker` can pass it. A one-way edge is one.
  Refuge Behind(const Party& unit, const Party& blocker) const;

 private:
  class Search;

  bool HasRoomToTurn(const Party& yielding, const Party& passing) const;

  const Claims& claims_;
  WorkLimit* work_;
};

}  // namespace signpost
