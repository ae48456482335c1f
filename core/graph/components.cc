#include "core/graph/components.h"

#include <algorithm>
#include <vector>

namespace signpost {
namespace {

constexpr uint32_t kUnset = UINT32_MAX;

}  // namespace

// Tarjan's algorithm, with the call stack in `frames`.
Components StrongComponents(const Graph& graph, const std::function<bool(ArcIndex)>& open) {
  struct Frame {
    NodeIndex node;
    uint32_t arcs_done;
    uint32_t lowest;  // The earliest visit that the node's subtree can get back to.
  };
  Components components{Array<NodeIndex, uint32_t>(graph.node_count(), kUnset)};
  Array<NodeIndex, uint32_t> visit_time(graph.node_count(), kUnset);
  std::vector<NodeIndex> unassigned;
  std::vector<Frame> frames;
  uint32_t clock = 0;
  const auto enter = [&](NodeIndex node) {
    frames.push_back({node, 0, clock});
    visit_time[node] = clock++;
    unassigned.push_back(node);
  };
  const auto leave = [&] {
    const Frame frame = frames.back();
    frames.pop_back();
    if (frame.lowest < visit_time[frame.node]) {
      frames.back().lowest = std::min(frames.back().lowest, frame.lowest);
      return;
    }
    for (NodeIndex member = kNoNode; member != frame.node; unassigned.pop_back()) {
      member = unassigned.back();
      components.of_node[member] = components.count;
    }
    ++components.count;
  };
  for (const NodeIndex root : graph.nodes()) {
    if (visit_time[root] == kUnset) enter(root);
    while (!frames.empty()) {
      Frame& frame = frames.back();
      const Range<ArcIndex> arcs = graph.arcs(frame.node);
      if (frame.arcs_done == arcs.size()) {
        leave();
        continue;
      }
      const ArcIndex arc = arcs[frame.arcs_done++];
      const NodeIndex head = graph.head(arc);
      if (components.of_node[head] != kUnset || !open(arc)) continue;
      if (visit_time[head] == kUnset) {
        enter(head);
      } else {
        frame.lowest = std::min(frame.lowest, visit_time[head]);
      }
    }
  }
  return components;
}

Components WeakComponents(const Graph& graph, const std::function<bool(ArcIndex)>& open) {
  Array<NodeIndex, NodeIndex> leader(graph.node_count());
  for (const NodeIndex node : graph.nodes()) leader[node] = node;
  const auto find = [&](NodeIndex node) {
    while (leader[node] != node) node = leader[node] = leader[leader[node]];
    return node;
  };
  for (const NodeIndex node : graph.nodes()) {
    for (const ArcIndex arc : graph.arcs(node)) {
      if (!open(arc)) continue;
      const NodeIndex a = find(node);
      const NodeIndex b = find(graph.head(arc));
      leader[std::max(a, b)] = std::min(a, b);
    }
  }
  Components components{Array<NodeIndex, uint32_t>(graph.node_count())};
  for (const NodeIndex node : graph.nodes()) {
    const NodeIndex first = find(node);
    components.of_node[node] = first == node ? components.count++ : components.of_node[first];
  }
  return components;
}

}  // namespace signpost
