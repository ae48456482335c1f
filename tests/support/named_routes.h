#pragma once

#include <cmath>

#include "core/index/compiler.h"
#include "core/query/routes.h"
#include "tests/support/sketch.h"

namespace signpost::testing {

// The cost between two nodes, each given by name or else by id. Infinite if there is no route.
inline double CostBetween(const std::shared_ptr<const Graph>& graph, const std::string& start,
                          const std::string& goal, const std::string& profile = "") {
  const auto node = [&](const std::string& text) {
    return graph->FindName(text) != kNoNode ? graph->FindName(text)
                                            : graph->FindId(std::stoll(text));
  };
  const auto found = std::ranges::find(graph->profiles(), profile, &Profile::name);
  if (!profile.empty() && found == graph->profiles().end())
    throw std::runtime_error("no profile " + profile);
  const Index index = Must(SearchOnlyIndex(
      std::make_shared<Costs>(graph, profile.empty() ? Profile() : *found), "none", {}));
  const Path path = FindPath(index, node(start), node(goal));
  return path.outcome == Outcome::kFound || path.outcome == Outcome::kArrived ? path.cost
                                                                              : INFINITY;
}

}  // namespace signpost::testing
