#pragma once

#include <vector>

#include "core/graph/graph.h"

namespace signpost {

// What a map's author should know about how it hangs together. Closed nodes are left out.
struct Report {
  static constexpr size_t kMostListed = 100;  // Of each list; the counts are complete.
  static constexpr size_t kMostExamples = 5;

  struct Region {
    size_t size = 0;
    std::vector<NodeIndex> examples;  // Its lowest ids.
  };
  struct Regions {
    size_t count = 0;
    std::vector<Region> largest;  // Largest first.
  };

  size_t closed_count = 0;
  // Nodes with no edge to another node.
  size_t unlinked_count = 0;
  std::vector<NodeIndex> unlinked;
  // Groups of linked nodes with no edge between them. A healthy map has one.
  Regions nets;
  // A net's main part is its largest group of nodes that can all reach each other. A trap can be
  // entered but has no way back to the main part; any other group that cannot be reached from the
  // main part has no entry.
  Regions traps;
  Regions no_entry;
};

Report MakeReport(const Graph& graph);

}  // namespace signpost
