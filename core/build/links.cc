#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <array>
#include <functional>
#include <numbers>

#include "core/base/text.h"
#include "core/build/mesh_ground.h"
#include "core/build/steps.h"
#include "core/map/geometry.h"

namespace signpost {
namespace {

// About a minute's work at worst. A pair counts once more for every few tiles or faces between its
// nodes.
constexpr size_t kMaxPairsInRange = 100'000'000;
constexpr double kTilesPerPair = 16;
constexpr size_t kFacesPerPair = 16;
constexpr size_t kBytesPerLink = 128;
constexpr double kMaxSlopeOfFooting = 50;  // In degrees.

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

// Says which nodes of a link rule can walk to each other. Two that both have no ground under them
// can, so that a mesh of walls alone only blocks sight.
class LinkFooting {
 public:
  LinkFooting(const Graph& graph, const LinkRule& rule, const MeshSight& sight)
      : ground_(rule.mesh, graph.up_axis(), std::min(rule.max_slope_degrees, kMaxSlopeOfFooting)),
        max_climb_(*rule.max_climb),
        eye_height_(rule.eye_height),
        sight_(sight),
        feet_(graph.node_count()) {
    for (const NodeIndex node : graph.nodes()) {
      if (!graph.has_position(node)) continue;
      const Position& position = graph.position(node);
      if (const std::optional<double> height = ground_.HeightUnder(position, max_climb_ / 2))
        feet_[Raw(node)] = AtHeight(OnGround(position, graph.up_axis()), *height, graph.up_axis());
    }
  }

  bool Joins(NodeIndex a, NodeIndex b, size_t& work) const {
    const std::optional<Position>& from = feet_[Raw(a)];
    const std::optional<Position>& to = feet_[Raw(b)];
    if (!from || !to) return !from && !to;
    size_t faces = 0;
    const bool joins = ground_.CanWalk(*from, *to, max_climb_, eye_height_, sight_, faces) &&
                       ground_.CanWalk(*to, *from, max_climb_, eye_height_, sight_, faces);
    work += faces / kFacesPerPair;
    return joins;
  }

  void GiveAccount(Account& account) const {
    const size_t standing = std::ranges::count_if(feet_, &std::optional<Position>::has_value);
    if (standing == 0) return;
    account.Assume(
        fmt::format("{} of the nodes stand on the mesh's ground, so their links must be walkable, "
                    "with steps of up "
                    "to {:g} (--max-climb); for fliers, give --sight-only",
                    FormatCount(standing), max_climb_));
  }

 private:
  const MeshGround ground_;
  const double max_climb_;
  const double eye_height_;
  const MeshSight& sight_;
  std::vector<std::optional<Position>> feet_;  // By node.
};

// Calls link(a, b), with a < b, for each pair of nodes that `rule` joins.
absl::Status ForEachLink(const Graph& graph, const LinkRule& rule,
                         const std::optional<LinkFooting>& footing, const PairVisitor& link) {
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
    return !footing || footing->Joins(a, b, pairs) ? link(a, b) : absl::OkStatus();
  });
}

}  // namespace

absl::Status AddLinks(const std::optional<LinkRule>& rule, const MeshSight& mesh,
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
  if (!rule) return absl::OkStatus();
  std::optional<LinkFooting> footing;
  if (mesh && rule->max_climb) footing.emplace(graph, *rule, mesh).GiveAccount(draft.account());
  return At("link", ForEachLink(graph, *rule, footing, link));
}

}  // namespace signpost
