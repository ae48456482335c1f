#include "core/graph/note_index.h"

#include "core/graph/graph.h"

namespace signpost {

NoteIndex::NoteIndex(const Graph& graph) {
  for (const NodeIndex node : graph.nodes()) {
    for (const std::string& tag : graph.note(node).tags) by_tag_[tag].nodes.push_back(node);
  }
  for (const ArcIndex arc : graph.heads().keys()) {
    if (graph.is_grid_step(arc)) continue;
    const Note& note = graph.note(graph.edge(arc));
    for (const std::string& tag : note.tags) by_tag_[tag].arcs.push_back(arc);
    if (!note.name.empty()) by_edge_name_[note.name].arcs.push_back(arc);
  }
}

const Coverage& NoteIndex::Find(const PartsByText& parts, std::string_view text) {
  static const Coverage kNone;
  const auto found = parts.find(text);
  return found == parts.end() ? kNone : found->second;
}

}  // namespace signpost
