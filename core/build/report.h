// The report on a map's health: its islands, traps and unlinked nodes.
#pragma once

#include <vector>

#include "core/graph/costs.h"

namespace signpost {

// How a map hangs together for one kind of agent. What is closed, or barred to it, is left out.
struct Report {
  // The most entries of each list below; the counts are complete. The report of a profile lists
  // fewer, since there may be many profiles.
  static constexpr size_t kMaxListed = 100;
  static constexpr size_t kMaxListedPerProfile = 10;
  static constexpr size_t kMaxExamples = 5;

  struct Region {
    size_t size = 0;
    std::vector<NodeIndex> examples;  // Its lowest ids.
    // On a surface, a region is one or more islands of ground. It then has no nodes, but an area in
    // plan, and a point on the largest island.
    double area = 0;
    Position point{};
  };
  struct Regions {
    size_t count = 0;
    std::vector<Region> largest;  // Largest first.
  };

  size_t closed_count = 0;
  // Nodes with no edge to another node.
  size_t unlinked_count = 0;
  std::vector<NodeIndex> unlinked;
  // Groups of linked nodes with no open edge between them. A healthy map has one.
  Regions nets;
  // A net's main part is its largest group of nodes that can all reach each other. A trap can be
  // entered but has no way back to the main part; any other group that cannot be reached from the
  // main part has no entry.
  Regions traps;
  Regions no_entry;
};

// Makes the report under the profile and the edits of `costs`, but for the obstacles on a surface.
// Takes O(nodes + arcs).
Report MakeReport(const Costs& costs);

// The report for an agent with no profile, and then one for each of the graph's profiles in order.
using Reports = std::vector<Report>;

// Makes every report of the graph as it was uploaded, without edits.
Reports MakeReports(const std::shared_ptr<const Graph>& graph);

}  // namespace signpost
