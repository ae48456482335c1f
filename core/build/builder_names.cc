// GraphBuilder: names and aliases.
#include <algorithm>

#include "core/base/text.h"
#include "core/build/builder.h"

namespace signpost {

absl::Status GraphBuilder::RepeatedName(std::string_view place, std::string_view name,
                                        uint32_t other) {
  return Invalid("{}: the name {} is already used by nodes[{}]", place, Quote(name), other);
}

absl::Status GraphBuilder::PlaceNames() {
  Graph& graph = *graph_;
  std::vector<NodeIndex> by_ordinal(aliases_.empty() ? 0 : added_nodes_);
  for (const NodeIndex node : graph.nodes()) {
    const PendingNode& pending = nodes_[Raw(node)];
    if (pending.ordinal < by_ordinal.size()) by_ordinal[pending.ordinal] = node;
    const std::string& name = graph.note(node).name;
    if (!name.empty() && !graph.names_.Add(name, node))
      return RepeatedName(Where(pending), name, nodes_[Raw(graph.FindName(name))].ordinal);
  }
  for (auto& [name, ordinal] : std::exchange(aliases_, {})) {
    const NodeIndex owner = graph.FindName(name);
    if (owner == kNoNode) {
      graph.aliases_.push_back({by_ordinal[ordinal], std::move(name)});
    } else if (owner != by_ordinal[ordinal]) {
      return RepeatedName(Where(nodes_[Raw(by_ordinal[ordinal])]), name,
                          nodes_[Raw(owner)].ordinal);
    }
  }
  std::ranges::sort(graph.aliases_);
  graph.aliases_.erase(std::unique(graph.aliases_.begin(), graph.aliases_.end()),
                       graph.aliases_.end());

  std::vector<std::pair<std::string_view, NodeIndex>> by_name;
  by_name.reserve(graph.aliases_.size());
  for (const Alias& alias : graph.aliases_) by_name.emplace_back(alias.name, alias.node);
  std::ranges::sort(by_name);
  for (const auto& [name, node] : by_name) {
    graph.names_.Add(name, node, /*share=*/true);
    if (graph.names_.Find(name).size() <= kMaxNodesOfAnAlias) continue;
    return OverLimit("{}: more than {} share the alias {}, which is the limit",
                     Where(nodes_[Raw(node)]), Count(kMaxNodesOfAnAlias, "node"), Quote(name));
  }
  graph.names_.PrepareSuggestions();
  for (const std::string& depot : graph.floor_plan_.depots) {
    if (graph.FindName(depot) == kNoNode)
      return Invalid("floor_plan: the depot {} is not a node{}", Quote(depot),
                     graph.NameHint(depot));
  }
  return absl::OkStatus();
}

}  // namespace signpost
