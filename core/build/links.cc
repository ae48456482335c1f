#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <array>
#include <functional>
#include <numbers>

#include "core/base/text.h"
#include "core/build/steps.h"
#include "core/map/geometry.h"

namespace signpost {
namespace {

// About a minute's work at worst. A pair counts once more for every few tiles between its nodes.
constexpr size_t kMaxPairsInRange = 100'000'000;
constexpr double kTilesPerPair = 16;
constexpr size_t kBytesPerLink = 128;

using PairVisitor = std::function<absl::Status(NodeIndex, NodeIndex)>;

// Calls visit(a, b), with a < b, for each pair of nodes that are at most `radius` apart. Space is
// cut into cubes as wide as the radius, so a node's partners are in the 27 around it.
template <class Visit>
absl::Status ForEachPairInRange(const Graph& graph, double radius, const Visit& visit) {
  using Cube = std::array<int64_t, 3>;
  const auto along = [radius](double value) {
    return static_cast<int64_t>(std::floor(value / (radius * (1 + 1e-6))));
  };
  std::vector<std::pair<Cube, NodeIndex>> nodes;
  for (const NodeIndex node : graph.nodes()) {
    if (!graph.has_position(node)) continue;
    const Position& position = graph.position(node);
    nodes.emplace_back(Cube{along(position.x), along(position.y), along(position.z)}, node);
  }
  std::ranges::sort(nodes);
  // Each of the nine rows of cubes around a node is a stretch of the list that only moves on.
  std::array<size_t, 9> firsts{};
  for (const auto& [cube, a] : nodes) {
    for (int row = 0; row < 9; ++row) {
      const Cube low = {cube[0] + row / 3 - 1, cube[1] + row % 3 - 1, cube[2] - 1};
      const Cube high = {low[0], low[1], low[2] + 2};
      while (firsts[row] < nodes.size() && nodes[firsts[row]].first < low) ++firsts[row];
      for (size_t i = firsts[row]; i < nodes.size() && nodes[i].first <= high; ++i) {
        const NodeIndex b = nodes[i].second;
        if (a < b && Distance(graph.position(a), graph.position(b)) <= radius)
          SP_RETURN_IF_ERROR(visit(a, b));
      }
    }
  }
  return absl::OkStatus();
}

// Calls link(a, b), with a < b, for each pair of nodes that `rule` joins.
absl::Status ForEachLink(const Graph& graph, const LinkRule& rule, const PairVisitor& link) {
  const double max_rise = std::sin(rule.max_slope_degrees * std::numbers::pi / 180) + 1e-9;
  const double max_tiles = rule.walls ? rule.walls->width + rule.walls->height : 0;
  size_t pairs = 0;
  return ForEachPairInRange(graph, rule.radius, [&](NodeIndex a, NodeIndex b) {
    const Position& from = graph.position(a);
    const Position& to = graph.position(b);
    const double length = Distance(from, to);
    pairs += 1 + static_cast<size_t>(std::min(length / rule.tile_size, max_tiles) / kTilesPerPair);
    if (pairs > kMaxPairsInRange)
      return OverLimit("too many pairs of nodes are within the radius; lower it");
    const bool is_too_steep = std::abs(Height(from - to, graph.up_axis())) > max_rise * length;
    if (is_too_steep || (graph.link_sight() != nullptr && !graph.link_sight()->Sees(from, to)))
      return absl::OkStatus();
    return link(a, b);
  });
}

}  // namespace

absl::Status AddLinks(const std::optional<LinkRule>& rule,
                      const std::vector<std::pair<NodeId, NodeId>>& waypoint_links,
                      const Graph& graph, MapDraft& draft, Array<EdgeIndex, Edge>& edges) {
  // A listed edge takes the place of a link, so that a one-way drop stays one-way.
  absl::flat_hash_set<std::pair<NodeIndex, NodeIndex>> listed;
  for (const Edge& edge : edges)
    listed.emplace(std::min(edge.source, edge.target), std::max(edge.source, edge.target));
  const auto link = [&](NodeIndex a, NodeIndex b) -> absl::Status {
    if (listed.contains(std::pair(a, b))) return absl::OkStatus();
    if (edges.size() == kMaxEdges)
      return OverLimit("the links make more than {}", Count(kMaxEdges, "edge"));
    SP_RETURN_IF_ERROR(draft.ReserveScratch(kBytesPerLink, graph.node_count()));
    const std::optional<OpenFloor>& floor = graph.open_floor();
    const double cost =
        floor ? floor->CostOf(graph.position(a), graph.position(b)) : graph.Length(a, b);
    edges.push_back({a, b, cost, 0, /*one_way=*/false, /*is_link=*/true});
    return absl::OkStatus();
  };
  for (const auto& [a, b] : waypoint_links)
    SP_RETURN_IF_ERROR(link(graph.FindId(a), graph.FindId(b)));
  return rule ? At("link", ForEachLink(graph, *rule, link)) : absl::OkStatus();
}

}  // namespace signpost
