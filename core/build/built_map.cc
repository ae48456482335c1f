#include "core/build/built_map.h"

namespace signpost {

void BuiltMap::ForEachNode(const std::function<void(const NodeView&)>& visit) const {
  for (const NodeIndex node : nodes()) {
    if (is_corner(node)) continue;
    NodeView view{id(node), std::nullopt, move_mod(node), note(node), aliases(node)};
    if (is_on_floor(node)) {
      // The grid says all that there is to say of a plain cell.
      if (view.note.empty() && view.move_mod == 0 && view.aliases.empty()) continue;
    } else if (has_surface()) {
      view.position = authored_positions_[Raw(node) - (node_count() - authored_positions_.size())];
    } else if (has_position(node)) {
      view.position = geographic() ? given_position(node) : position(node);
    }
    visit(view);
  }
}

void BuiltMap::ForEachEdge(const std::function<void(const EdgeView&)>& visit) const {
  for (const Edge& edge : listed_edges()) {
    if (!edge.is_link)
      visit({id(edge.source), id(edge.target), edge.cost, edge.one_way, note(edge)});
  }
}

}  // namespace signpost
