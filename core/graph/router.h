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
// Immutable and thread-safe. In every call, a start differs from its goal.
class Router {
 public:
  virtual ~Router() = default;

  // Returns nullopt if `goal` cannot be reached.
  virtual std::optional<Ticks> Distance(NodeIndex start, NodeIndex goal) const = 0;

  // The first arc of an optimal route, or kNoArc if there is none.
  virtual ArcIndex FirstArc(NodeIndex start, NodeIndex goal) const = 0;

  // FirstArc for many pairs.
  virtual void FirstArcs(std::span<const NodeIndex> starts, std::span<const NodeIndex> goals,
                         std::span<ArcIndex> arcs) const {
    for (size_t i = 0; i < starts.size(); ++i) arcs[i] = FirstArc(starts[i], goals[i]);
  }

  // The arcs of an optimal route; empty if there is none.
  virtual std::vector<ArcIndex> Route(NodeIndex start, NodeIndex goal) const = 0;
};

}  // namespace signpost
