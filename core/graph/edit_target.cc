#include "core/graph/edit_target.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/graph/layout_names.h"
#include "core/graph/note_index.h"

namespace signpost {
namespace {

absl::StatusOr<NodeIndex> NodeWithId(const Graph& graph, NodeId id) {
  const NodeIndex node = graph.FindId(id);
  if (node == kNoNode) return Invalid("no node has id {}", id);
  if (graph.is_corner(node))
    return Invalid("id {} is a corner of the surface; to block the ground, close an area", id);
  return node;
}

absl::Status CoverEdge(const Graph& graph, const EditTarget& target, Coverage& coverage) {
  SP_ASSIGN_OR_RETURN(const NodeIndex from, NodeWithId(graph, target.source));
  SP_ASSIGN_OR_RETURN(const NodeIndex to, NodeWithId(graph, target.target));
  for (const ArcIndex arc : graph.arcs(from)) {
    if (graph.head(arc) == to && !graph.is_on_surface(arc)) coverage.arcs.push_back(arc);
  }
  if (coverage.arcs.empty())
    return Invalid("no edge leads from {} to {}", graph.Describe(from), graph.Describe(to));
  if (target.kind == EditTarget::Kind::kEdgeDirection) return absl::OkStatus();
  for (const ArcIndex arc : graph.arcs(to)) {
    if (graph.head(arc) == from && !graph.edge(arc).one_way && !graph.is_on_surface(arc))
      coverage.arcs.push_back(arc);
  }
  return absl::OkStatus();
}

absl::Status CoverByText(const Graph& graph, const EditTarget& target, Coverage& coverage) {
  const bool by_tag = target.kind == EditTarget::Kind::kTag;
  coverage =
      by_tag ? graph.note_index().WithTag(target.text) : graph.note_index().EdgesNamed(target.text);
  if (coverage.empty() && !by_tag) {
    SP_ASSIGN_OR_RETURN(coverage.arcs, FindWholeAisle(graph, target.text));
  }
  if (!coverage.empty()) return absl::OkStatus();

  SpellingHint hint(target.text);
  for (const Note& note :
       std::span(graph.notes()).first(std::min<size_t>(graph.notes().size(), 5'000))) {
    for (const std::string& text : by_tag ? note.tags : std::vector{note.name}) {
      if (text != target.text && !text.empty()) hint.Consider(text);
    }
  }
  return Invalid("{} {}{}", by_tag ? "nothing has the tag" : "no edge is named", Quote(target.text),
                 hint.Suffix());
}

// Returns nullopt if the graph has nothing that `said` could mean.
std::optional<NodeId> IdOn(const Graph& graph, NodeId id, const EditTarget::Said& said) {
  if (const auto* name = std::get_if<std::string>(&said)) {
    const std::span<const NodeIndex> nodes = graph.names().Find(*name);
    return nodes.size() == 1 ? std::optional(graph.id(nodes.front())) : std::nullopt;
  }
  if (const auto* given = std::get_if<Position>(&said)) {
    const absl::StatusOr<Position> position = graph.FromGiven(*given);
    if (!position.ok() || graph.source_grid() == nullptr) return std::nullopt;
    return graph.source_grid()->CellAround(*position);
  }
  if (const auto* crossing = std::get_if<Crossing>(&said)) {
    const std::optional<std::string> name = NodeNameOf(graph, *crossing);
    return name ? std::optional(graph.id(graph.FindName(*name))) : std::nullopt;
  }
  return id;
}

std::optional<Crossing> CrossingWithId(const Graph& graph, NodeId id) {
  const NodeIndex node = graph.FindId(id);
  return node == kNoNode ? std::nullopt : CrossingOfNode(graph, graph.note(node).name);
}

}  // namespace

EditTarget EditTarget::WithCrossings(const Graph& graph) const {
  const bool has_ends = kind == Kind::kEdge || kind == Kind::kEdgeDirection;
  std::optional<Crossing> first;
  if (kind == Kind::kEdgeName) first = CrossingOfEdges(graph, text);
  if (kind == Kind::kNodeName) first = CrossingOfNode(graph, text);
  if (kind == Kind::kNodeId || has_ends) first = CrossingWithId(graph, source);
  const std::optional<Crossing> second = has_ends ? CrossingWithId(graph, target) : std::nullopt;
  EditTarget remembering = *this;
  if (first) remembering.said[0] = *first;
  if (second) remembering.said[1] = *second;
  return remembering;
}

std::optional<EditTarget> EditTarget::On(const Graph& graph) const {
  const auto* crossing = std::get_if<Crossing>(&said.front());
  if (crossing != nullptr && (kind == Kind::kEdgeName || kind == Kind::kNodeName)) {
    const std::optional<std::string> name =
        kind == Kind::kEdgeName ? EdgeNameOf(graph, *crossing) : NodeNameOf(graph, *crossing);
    if (!name) return std::nullopt;
    return EditTarget{.kind = kind, .text = *name, .said = said};
  }
  const std::optional<NodeId> new_source = IdOn(graph, source, said[0]);
  const std::optional<NodeId> new_target = IdOn(graph, target, said[1]);
  if (!new_source || !new_target) return std::nullopt;
  return EditTarget{kind, *new_source, *new_target, text, said};
}

absl::StatusOr<Coverage> Coverage::Of(const Graph& graph, const EditTarget& target) {
  using Kind = EditTarget::Kind;
  if (target.kind == Kind::kArea) return Invalid("an area can only be the target of an edit");
  Coverage coverage;
  if (target.kind == Kind::kNodeId) {
    SP_ASSIGN_OR_RETURN(coverage.nodes.emplace_back(), NodeWithId(graph, target.source));
  } else if (target.kind == Kind::kNodeName) {
    const std::span<const NodeIndex> nodes = graph.names().Find(target.text);
    coverage.nodes.assign(nodes.begin(), nodes.end());
    if (nodes.empty()) {
      if (!graph.note_index().EdgesNamed(target.text).arcs.empty())
        return Invalid("no node is named {0}, but edges are; write edge:{0}, or use edge_name",
                       Quote(target.text));
      return Invalid("no node is named {}{}", Quote(target.text), graph.NameHint(target.text));
    }
  } else if (target.kind == Kind::kBin) {
    if (!IsBin(graph, target.text)) return Invalid("no bin has the code {}", Quote(target.text));
  } else if (target.kind == Kind::kEdge || target.kind == Kind::kEdgeDirection) {
    SP_RETURN_IF_ERROR(CoverEdge(graph, target, coverage));
  } else {
    SP_RETURN_IF_ERROR(CoverByText(graph, target, coverage));
  }
  std::ranges::sort(coverage.arcs);
  return coverage;
}

}  // namespace signpost
