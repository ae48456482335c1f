// The interface that every way of finding routes implements.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/graph/graph.h"
#include "core/graph/ticks.h"

namespace signpost {

// Finds optimal routes on one graph. Each layer of the index is a Router, and so is live search.
// All give routes of the same length in ticks, though they may break ties differently.
//
// Immutable and thread-safe. Unless a method says otherwise, it requires that each start differs
// from its goal, and that both are nodes of the graph.
class Router {
 public:
  virtual ~Router() = default;

  // Returns the length of an optimal route, or nullopt if `goal` cannot be reached.
  virtual std::optional<Ticks> Distance(NodeIndex start, NodeIndex goal) const = 0;

  // The first arc of an optimal route, or kNoArc if there is none.
  virtual ArcIndex FirstArc(NodeIndex start, NodeIndex goal) const = 0;

  struct Step {
    ArcIndex arc;
    Ticks distance;  // Meaningless if the arc is kNoArc.
  };
  // Returns the results of FirstArc() and Distance() together.
  virtual Step FirstStep(NodeIndex start, NodeIndex goal) const {
    return {FirstArc(start, goal), Distance(start, goal).value_or(0)};
  }

  // Sets ticks[i] to the distance to goals[i], or to kInfinite if there is no route. Here a goal
  // may be the start, or kNoNode. `ticks` must be at least as long as `goals`.
  virtual void Distances(NodeIndex start, std::span<const NodeIndex> goals,
                         std::span<Ticks> ticks) const {
    for (size_t i = 0; i < goals.size(); ++i) {
      ticks[i] = goals[i] == start ? 0 : kInfinite<Ticks>;
      if (goals[i] != start && goals[i] != kNoNode)
        ticks[i] = Distance(start, goals[i]).value_or(ticks[i]);
    }
  }

  // Sets ticks[i] to the distance from starts[i] to goals[i], or to kInfinite. Here the two may be
  // the same. The three spans must have the same length.
  virtual void DistancesOfPairs(std::span<const NodeIndex> starts, std::span<const NodeIndex> goals,
                                std::span<Ticks> ticks) const {
    for (size_t i = 0; i < starts.size(); ++i)
      ticks[i] =
          starts[i] == goals[i] ? 0 : Distance(starts[i], goals[i]).value_or(kInfinite<Ticks>);
  }

  // Sets arcs[i] to FirstArc(starts[i], goals[i]). The three spans must have the same length.
  virtual void FirstArcs(std::span<const NodeIndex> starts, std::span<const NodeIndex> goals,
                         std::span<ArcIndex> arcs) const {
    for (size_t i = 0; i < starts.size(); ++i) arcs[i] = FirstArc(starts[i], goals[i]);
  }

  // The arcs of an optimal route; empty if there is none.
  virtual std::vector<ArcIndex> Route(NodeIndex start, NodeIndex goal) const = 0;
};

}  // namespace signpost
