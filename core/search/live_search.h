// The textbook searches, straight on the graph: for requests that no compiled layer can answer, and
// for watching how they work.
#pragma once

#include <functional>
#include <vector>

#include "core/search/heuristic.h"

namespace signpost {

enum class Algorithm : uint8_t { kBreadthFirst, kDijkstra, kBestFirst, kAStar };

// How Search() searches, and when it gives up.
struct SearchOptions {
  Algorithm algorithm = Algorithm::kAStar;
  Heuristic heuristic = Heuristic::kDefault;  // For best-first and A*.
  size_t max_expansions = SIZE_MAX;
  double max_cost = std::numeric_limits<double>::infinity();  // Inclusive.
  Coverage avoid{};                                           // In any order.
  size_t max_trace_entries = 0;
  // Polled now and then. Once it is true the search stops, as at a cutoff.
  std::function<bool()> abandoned = [] { return false; };
};

// The route that Search() found, or why it found none, and what it did on the way.
struct SearchResult {
  enum class Ending : uint8_t { kFound, kExhausted, kCutOff };
  // A node is put on the open list, or is moved to the closed list and expanded.
  struct TraceEntry {
    NodeIndex node;
    bool closes;
    double g;
    double h;
  };

  Ending ending = Ending::kExhausted;
  NodeIndex start = kNoNode;  // The start that the route leaves from.
  std::vector<ArcIndex> arcs;
  size_t expanded = 0;  // The goal does not count as expanded.
  // Whether this algorithm and heuristic guarantee the best route on this map.
  bool optimal = false;
  std::vector<TraceEntry> trace;
  bool trace_truncated = false;
};

// Searches from any of `starts` to any of `goals`. Thread-safe.
SearchResult Search(const Costs& costs, std::span<const NodeIndex> starts,
                    std::span<const NodeIndex> goals, const SearchOptions& options);

}  // namespace signpost
