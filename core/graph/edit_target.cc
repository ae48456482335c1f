#include "core/graph/edit_target.h"

#include <algorithm>

#include "core/base/text.h"

namespace signpost {
namespace {

absl::StatusOr<NodeIndex> NodeWithId(const Graph& graph, NodeId id) {
  const NodeIndex node = graph.FindId(id);
  if (node == kNoNode) return Invalid("no node has id {}", id);
  return node;
}

absl::Status CoverEdge(const Graph& graph, const EditTarget& target, Coverage& coverage) {
  SP_ASSIGN_OR_RETURN(const NodeIndex from, NodeWithId(graph, target.source));
  SP_ASSIGN_OR_RETURN(const NodeIndex to, NodeWithId(graph, target.target));
  for (const ArcIndex arc : graph.arcs(from)) {
    if (graph.head(arc) == to) coverage.arcs.push_back(arc);
  }
  if (coverage.arcs.empty())
    return Invalid("no edge leads from {} to {}", graph.Describe(from), graph.Describe(to));
  if (target.kind == EditTarget::Kind::kEdgeDirection) return absl::OkStatus();
  for (const ArcIndex arc : graph.arcs(to)) {
    if (graph.head(arc) == from && !graph.edge(arc).one_way) coverage.arcs.push_back(arc);
  }
  return absl::OkStatus();
}

absl::Status CoverByText(const Graph& graph, const EditTarget& target, Coverage& coverage) {
  const bool by_tag = target.kind == EditTarget::Kind::kTag;
  const NoteIndex::Parts& parts =
      by_tag ? graph.note_index().WithTag(target.text) : graph.note_index().EdgesNamed(target.text);
  coverage = {parts.nodes, parts.arcs};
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
  return id;
}

}  // namespace

std::optional<EditTarget> EditTarget::On(const Graph& graph) const {
  const std::optional<NodeId> new_source = IdOn(graph, source, said[0]);
  const std::optional<NodeId> new_target = IdOn(graph, target, said[1]);
  if (!new_source || !new_target) return std::nullopt;
  return EditTarget{kind, *new_source, *new_target, text, said};
}

absl::StatusOr<Coverage> Coverage::Of(const Graph& graph, const EditTarget& target) {
  using Kind = EditTarget::Kind;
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
  } else if (target.kind == Kind::kEdge || target.kind == Kind::kEdgeDirection) {
    SP_RETURN_IF_ERROR(CoverEdge(graph, target, coverage));
  } else {
    SP_RETURN_IF_ERROR(CoverByText(graph, target, coverage));
  }
  std::ranges::sort(coverage.arcs);
  return coverage;
}

}  // namespace signpost
