#include "core/graph/layout_names.h"

#include <algorithm>
#include <set>

#include "core/base/text.h"
#include "core/graph/note_index.h"
#include "core/map/geometry.h"

namespace signpost {
namespace {

// "3" for the stop "A bay 3". Empty for any other node.
std::string_view BayOf(const Graph& graph, NodeIndex node) {
  const std::string_view name = graph.note(node).name;
  const size_t word = name.rfind(kBayWord);
  if (word == std::string_view::npos || word == 0 || name[word - 1] != ' ') return {};
  return name.substr(word + kBayWord.size());
}

bool IsFloorBin(std::string_view node_name, std::string_view code) {
  if (!node_name.ends_with(code)) return false;
  node_name.remove_suffix(code.size());
  return node_name == kDockWord || node_name == kLaneWord;
}

// "main cross " for "main cross 2". Empty for any other name.
std::string_view StemOf(std::string_view name) {
  const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
  return stem.ends_with(kCrossWord) ? stem : std::string_view();
}

// Aisles run from the front towards higher x or y. Empty if no stop lies behind the junction.
std::string_view BayBehind(const Graph& graph, NodeIndex junction) {
  std::string_view bay;
  const auto consider = [&](ArcIndex arc, NodeIndex stop) {
    if (!graph.note(graph.edge(arc)).name.starts_with(kAisleWord) ||
        !graph.has_position(junction) || !graph.has_position(stop))
      return;
    const Position step = graph.position(stop) - graph.position(junction);
    if (step.x + step.y > 0 && bay.empty()) bay = BayOf(graph, stop);
  };
  for (const ArcIndex arc : graph.arcs(junction)) consider(arc, graph.head(arc));
  for (const ArcIndex arc : graph.incoming(junction)) consider(arc, graph.tail(arc));
  return bay;
}

// The name with `crossing`'s stem that `describe` finds to be that crossing. An amendment may have
// removed some numbers, so all that the layout could have are tried.
std::optional<std::string> FindNumbered(const Graph& graph, const Crossing& crossing,
                                        decltype(CrossingOfEdges) describe) {
  if (!graph.layout()) return std::nullopt;
  for (size_t number = 1; number <= graph.layout()->max_cross_aisles; ++number) {
    std::string name = crossing.stem + std::to_string(number);
    if (describe(graph, name) == crossing) return name;
  }
  return std::nullopt;
}

bool AreInOneLine(const Graph& graph, const std::vector<ArcIndex>& arcs) {
  const auto share = [&](double Position::* axis) {
    return std::ranges::all_of(arcs, [&](ArcIndex arc) {
      const NodeIndex node = graph.head(arc);
      return graph.has_position(node) &&
             graph.position(node).*axis == graph.position(graph.head(arcs.front())).*axis;
    });
  };
  return share(&Position::z) && (share(&Position::x) || share(&Position::y));
}

}  // namespace

bool IsBin(const Graph& graph, std::string_view name) {
  if (!graph.layout()) return false;
  const std::span<const NodeIndex> nodes = graph.names().Find(name);
  if (nodes.size() != 1) return false;
  const std::string_view node_name = graph.note(nodes.front()).name;
  return node_name != name &&
         (!BayOf(graph, nodes.front()).empty() || IsFloorBin(node_name, name)) &&
         std::ranges::count(graph.layout()->depots, name) == 0;
}

std::string_view FindBinLike(const Graph& graph, std::string_view typed) {
  if (!graph.layout()) return {};
  const std::string_view name = graph.names().FindAlike(typed);
  return IsBin(graph, name) ? name : std::string_view();
}

absl::StatusOr<std::vector<ArcIndex>> FindWholeAisle(const Graph& graph, std::string_view name) {
  std::vector<ArcIndex> arcs;
  if (!graph.layout() || !name.starts_with(kAisleWord)) return arcs;
  const std::string_view label = name.substr(kAisleWord.size());
  if (std::ranges::count(graph.layout()->labels, label) == 0) return arcs;
  const std::string ending = " " + std::string(label);
  std::set<std::string_view> parts;
  for (const Note& note : graph.notes()) {
    if (note.name.starts_with(kAisleWord) && note.name.ends_with(ending)) parts.insert(note.name);
  }
  for (const std::string_view part : parts)
    std::ranges::copy(graph.note_index().EdgesNamed(part).arcs, std::back_inserter(arcs));
  if (parts.size() < 2 || AreInOneLine(graph, arcs)) return arcs;
  return Invalid("{} have an aisle {}, and those are not in one line; name one, such as {} or {}",
                 Count(parts.size(), "block"), Quote(label), Quote(*parts.begin()),
                 Quote(*parts.rbegin()));
}

std::optional<Crossing> CrossingOfEdges(const Graph& graph, std::string_view name) {
  const std::string_view stem = StemOf(name);
  if (!graph.layout() || stem.empty()) return std::nullopt;
  for (const ArcIndex arc : graph.note_index().EdgesNamed(name).arcs) {
    const std::string_view bay = BayBehind(graph, graph.head(arc));
    if (!bay.empty()) return Crossing{std::string(stem), std::string(bay)};
  }
  return std::nullopt;
}

std::optional<Crossing> CrossingOfNode(const Graph& graph, std::string_view name) {
  const std::string_view stem = StemOf(name);
  if (!graph.layout() || stem.empty()) return std::nullopt;
  const NodeIndex junction = graph.FindName(name);
  if (junction == kNoNode) return std::nullopt;
  const std::string_view bay = BayBehind(graph, junction);
  if (bay.empty()) return std::nullopt;
  return Crossing{std::string(stem), std::string(bay)};
}

std::optional<std::string> EdgeNameOf(const Graph& graph, const Crossing& crossing) {
  return FindNumbered(graph, crossing, CrossingOfEdges);
}

std::optional<std::string> NodeNameOf(const Graph& graph, const Crossing& crossing) {
  return FindNumbered(graph, crossing, CrossingOfNode);
}

}  // namespace signpost
