// An index from tags and edge names to the parts of a graph.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <string_view>

#include "core/graph/edit_target.h"

namespace signpost {

// Finds the parts of a graph that have a tag or an edge name, so that an edit by either takes no
// pass over the graph. Immutable and thread-safe.
class NoteIndex {
 public:
  // `graph` must outlive the index.
  explicit NoteIndex(const Graph& graph);

  const Coverage& WithTag(std::string_view tag) const { return Find(by_tag_, tag); }
  const Coverage& EdgesNamed(std::string_view name) const { return Find(by_edge_name_, name); }

 private:
  using PartsByText = absl::flat_hash_map<std::string_view, Coverage>;

  static const Coverage& Find(const PartsByText& parts, std::string_view text);

  PartsByText by_tag_;
  PartsByText by_edge_name_;
};

}  // namespace signpost
