// Describes a map in code, so that it needs only signpost::routing. It also checks that compiling
// leaves the sequence of rand() alone.
#include <cstdlib>
#include <utility>

#include "core/routing/pathfinder.h"

// The cost between two neighbours on a ring of 100 nodes, once the node between them has closed.
absl::StatusOr<double> CostOfDetour() {
  signpost::MapSpec spec;
  for (signpost::NodeId id = 0; id < 100; ++id) {
    SP_RETURN_IF_ERROR(spec.AddNode({.id = id}));
    SP_RETURN_IF_ERROR(spec.AddEdge({.source = id, .target = (id + 1) % 100, .cost = 1}));
  }
  SP_ASSIGN_OR_RETURN(auto map, signpost::Pathfinder::Build(std::move(spec)));
  SP_RETURN_IF_ERROR(map.SetClosed(1, true));
  return map.Cost(0, 2);
}

int main() {
  std::srand(7);
  const int first = std::rand();
  std::srand(7);
  return CostOfDetour().value() == 98 && std::rand() == first ? 0 : 1;
}
