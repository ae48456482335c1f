#include "core/graph/graph.h"

#include <algorithm>

#include "core/base/text.h"

namespace signpost {

NodeIndex Graph::FindName(std::string_view name) const {
  const auto found = names_.find(name);
  return found == names_.end() ? kNoNode : found->second;
}

std::string Graph::NameHint(std::string_view name) const {
  // A hint is a courtesy, and not worth holding a query thread for long.
  constexpr size_t kMostConsidered = 5'000;
  SpellingHint hint(name);
  for (const NodeIndex node : Range<NodeIndex>(std::min(node_notes_.size(), kMostConsidered))) {
    if (!note(node).name.empty()) hint.Consider(note(node).name);
  }
  return node_notes_.size() <= kMostConsidered ? hint.Suffix() : "";
}

std::string Graph::Describe(NodeIndex node) const {
  return note(node).name.empty() ? std::to_string(id(node)) : Quote(note(node).name);
}

size_t Graph::bytes() const {
  size_t total = ids_.bytes() + positions_.bytes() + move_mods_.bytes() + node_notes_.bytes() +
                 id_lookup_.bytes() + names_.capacity() * 25 + edges_.bytes() +
                 first_arcs_.bytes() + heads_.bytes() + arc_edges_.bytes() +
                 first_incoming_.bytes() + incoming_.bytes();
  for (const Note& note : notes_) {
    total += sizeof(Note) + note.name.size();
    for (const std::string& tag : note.tags) total += sizeof(std::string) + tag.size();
  }
  return total + (grid_ ? grid_->cells.size() : 0);
}

void Graph::BuildArcs() {
  const auto for_each_arc = [this](const auto& visit) {
    for (const EdgeIndex index : edges_.keys()) {
      const Edge& edge = edges_[index];
      if (edge.source == edge.target) continue;
      visit(edge.source, edge.target, index);
      if (!edge.one_way) visit(edge.target, edge.source, index);
    }
  };
  Array<NodeIndex, uint32_t> cursors(node_count() + 1, 0);
  for_each_arc([&](NodeIndex tail, NodeIndex, EdgeIndex) { ++cursors[Next(tail)]; });
  for (const NodeIndex node : nodes()) cursors[Next(node)] += cursors[node];
  first_arcs_.reserve(cursors.size());
  for (const uint32_t first : cursors) first_arcs_.push_back(ArcIndex{first});
  heads_.resize(cursors.back());
  arc_edges_.resize(cursors.back());
  for_each_arc([&](NodeIndex tail, NodeIndex head, EdgeIndex edge) {
    const ArcIndex arc{cursors[tail]++};
    heads_[arc] = head;
    arc_edges_[arc] = edge;
  });

  first_incoming_.assign(node_count() + 1, 0);
  for (const NodeIndex head : heads_) ++first_incoming_[head];
  for (const NodeIndex node : nodes()) first_incoming_[Next(node)] += first_incoming_[node];
  incoming_.resize(arc_count());
  for (const ArcIndex arc : heads_.keys()) incoming_[--first_incoming_[heads_[arc]]] = arc;
}

}  // namespace signpost
