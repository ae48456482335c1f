// One label for a goal that lies between nodes, merged from those of the nodes round it.
#pragma once

#include <memory>
#include <span>

#include "core/index/index.h"

namespace signpost {

// A node, and the cost between it and an end of a route.
struct Approach {
  NodeIndex node;
  double cost;
};

// With s nodes round a start and g round a goal, trying each pair takes s times g lookups. Merging
// the goal's labels by ancestor first leaves s, and all who make for that goal can share the merge.
//
// The index must outlive it. Immutable and thread-safe.
class GoalLabel {
 public:
  // Returns null unless the index has all its labels up to date, and the costs fit their words. No
  // node may be barred, here or in the methods.
  //
  // If `only_from` has any, the label serves only those departures, and is made sooner.
  static std::unique_ptr<const GoalLabel> Of(const Index& index, std::span<const Approach> arrivals,
                                             std::span<const Approach> only_from = {});
  virtual ~GoalLabel() = default;

  // The cheapest of the departures, with the cost of the whole route by it. That is infinite if
  // there is none.
  virtual Approach Cheapest(std::span<const Approach> departures) const = 0;
  // The last node of the cheapest route from `node`, which must have one.
  virtual NodeIndex LastNodeFrom(NodeIndex node) const = 0;
};

}  // namespace signpost
