#include "core/graph/floor_regions.h"

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>

#include "core/graph/costs.h"

namespace signpost {

FloorRegions::FloorRegions(const Costs& costs) {
  const Graph& graph = costs.graph();
  const Grid& room = graph.open_floor()->room();
  for (NodeId cell = 0; room.HasCell(cell); ++cell) {
    if (!room.IsOpen(cell) || costs.CoversClosed(cell)) continue;
    if (runs_.empty() || runs_.back().end != cell || cell % room.width == 0)
      runs_.push_back({cell, cell, 0});
    ++runs_.back().end;
  }

  // The members are the runs, and then the nodes.
  boost::disjoint_sets_with_storage<> parts(runs_.size() + graph.node_count());
  const auto member = [this](NodeIndex node) { return runs_.size() + Raw(node); };
  // A diagonal step needs both cells beside it, so straight steps join all that it does.
  for (size_t above = 0, below = 0; below < runs_.size();) {
    const Run moved_down{runs_[above].first + room.width, runs_[above].end + room.width, 0};
    if (moved_down.first < runs_[below].end && runs_[below].first < moved_down.end)
      parts.union_set(above, below);
    size_t& ends_first = moved_down.end < runs_[below].end ? above : below;
    ++ends_first;
  }
  for (const NodeIndex node : graph.nodes()) {
    // Nothing leads into a barred node, so its arcs join nothing.
    if (costs.barred(node)) continue;
    if (const std::optional<size_t> run = RunAt(graph.id(node)))
      parts.union_set(*run, member(node));
    for (const ArcIndex arc : graph.arcs(node)) {
      if (costs.open(arc)) parts.union_set(member(node), member(graph.head(arc)));
    }
  }
  for (size_t run = 0; run < runs_.size(); ++run) runs_[run].region = parts.find_set(run);
}

bool FloorRegions::AreApart(NodeId a, NodeId b) const {
  const std::optional<size_t> first = RunAt(a);
  const std::optional<size_t> second = RunAt(b);
  return first && second && runs_[*first].region != runs_[*second].region;
}

std::optional<size_t> FloorRegions::RunAt(NodeId cell) const {
  const auto run = std::ranges::upper_bound(runs_, cell, {}, &Run::end);
  if (run == runs_.end() || cell < run->first) return std::nullopt;
  return run - runs_.begin();
}

}  // namespace signpost
