// The step that finds the ends and the costs of the edges.
#include <cmath>

#include "core/base/text.h"
#include "core/build/steps.h"
#include "core/map/validation.h"

namespace signpost {
namespace {

absl::StatusOr<NodeIndex> ResolveEnd(std::string_view field, int64_t end, MapSpec::EndKind kind,
                                     const MapSpec& spec, const Graph& graph) {
  if (kind == MapSpec::EndKind::kName) {
    const std::string& name = spec.end_names[end];
    const std::span<const NodeIndex> nodes = graph.names().Find(name);
    if (nodes.size() == 1) return nodes.front();
    if (!nodes.empty()) return Invalid("{} {} is an alias of several nodes", field, Quote(name));
    return Invalid("{} {} is not a node{}", field, Quote(name), graph.NameHint(name));
  }
  if (const NodeIndex node = graph.FindId(end); node != kNoNode) return node;
  const NodeIndex named = graph.FindName(std::to_string(end));
  if (named != kNoNode && kind == MapSpec::EndKind::kIdOrName) return named;
  return Invalid("{} {} is not a node{}", field, end,
                 named == kNoNode ? "" : fmt::format("; did you mean the name \"{}\"?", end));
}

absl::StatusOr<Edge> ResolveEdge(const MapSpec::Edge& edge, const MapSpec& spec,
                                 const Graph& graph) {
  SP_ASSIGN_OR_RETURN(NodeIndex source,
                      ResolveEnd("source", edge.source, edge.source_kind, spec, graph));
  SP_ASSIGN_OR_RETURN(NodeIndex target,
                      ResolveEnd("target", edge.target, edge.target_kind, spec, graph));
  if (!edge.one_way && target < source) std::swap(source, target);
  if (!std::isnan(edge.cost)) return Edge{source, target, edge.cost, edge.note, edge.one_way};
  if (!graph.has_positions()) return Edge{source, target, 1, edge.note, edge.one_way};

  // Costing 1 here would turn a forgotten position into a silent shortcut.
  for (const NodeIndex end : {source, target}) {
    if (!graph.has_position(end)) {
      return Invalid("the edge has no cost and node {} has no position; give one or the other",
                     graph.Describe(end));
    }
  }
  return Edge{source, target, graph.Length(source, target), edge.note, edge.one_way};
}

}  // namespace

absl::StatusOr<Array<EdgeIndex, Edge>> ResolveEdges(MapSpec& spec, const Graph& graph,
                                                    size_t grid_steps) {
  if (grid_steps + spec.edges.size() > kMaxEdges) return TooMany(kMaxEdges, "edge");
  Array<EdgeIndex, Edge> edges;
  edges.reserve(grid_steps + spec.edges.size());
  if (const std::optional<Grid>& grid = graph.grid()) {
    grid->ForEachStep([&](NodeId from, NodeId to, double cost) {
      edges.push_back({graph.FindId(from), graph.FindId(to), cost, 0, false});
    });
  }
  const Array<size_t, MapSpec::Edge> listed = std::exchange(spec.edges, {});
  for (const size_t ordinal : listed.keys()) {
    const absl::StatusOr<Edge> edge = ResolveEdge(listed[ordinal], spec, graph);
    if (!edge.ok()) return At(spec.Where("edges", ordinal, listed[ordinal].line), edge.status());
    edges.push_back(*edge);
  }
  return edges;
}

}  // namespace signpost
