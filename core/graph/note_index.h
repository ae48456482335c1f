#pragma once

#include <absl/container/flat_hash_map.h>

#include <string_view>
#include <vector>

#include "core/map/types.h"

namespace signpost {

class Graph;

// Finds the parts of a graph that have a tag or an edge name, so that an edit by either takes no
// pass over the graph. Immutable and thread-safe.
class NoteIndex {
 public:
  struct Parts {
    std::vector<NodeIndex> nodes;  // Ascending, as are the arcs.
    std::vector<ArcIndex> arcs;
  };

  // `graph` must outlive the index.
  explicit NoteIndex(const Graph& graph);

  const Parts& WithTag(std::string_view tag) const { return Find(by_tag_, tag); }
  const Parts& EdgesNamed(std::string_view name) const { return Find(by_edge_name_, name); }

 private:
  using PartsByText = absl::flat_hash_map<std::string_view, Parts>;

  static const Parts& Find(const PartsByText& parts, std::string_view text);

  PartsByText by_tag_;
  PartsByText by_edge_name_;
};

}  // namespace signpost
