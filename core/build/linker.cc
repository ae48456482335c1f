#include "core/build/linker.h"

#include <numbers>

#include "core/base/text.h"
#include "core/map/geometry.h"
#include "core/map/validation.h"

namespace signpost {
namespace {

// About a minute's work at worst. A pair counts once more for every few tiles between its nodes.
constexpr size_t kMostPairsInRange = 100'000'000;
constexpr double kTilesAPair = 16;

// Space is cut into cubes as wide as the radius, so a node's partners are in the 27 around it.
using Cube = std::array<int64_t, 3>;

class Linker {
 public:
  Linker(const Graph& graph, const LinkRule& rule)
      : graph_(graph),
        rule_(rule),
        most_rise_(std::sin(rule.max_slope_degrees * std::numbers::pi / 180) + 1e-9) {}

  absl::Status Run(const std::function<absl::Status(NodeIndex, NodeIndex)>& link) {
    std::vector<std::pair<Cube, NodeIndex>> nodes;
    for (const NodeIndex node : graph_.nodes()) {
      if (graph_.has_position(node)) nodes.emplace_back(CubeOf(graph_.position(node)), node);
    }
    std::ranges::sort(nodes);
    // Each of the nine rows of cubes around a node is a stretch of the list that only moves on.
    std::array<size_t, 9> firsts{};
    size_t pairs = 0;
    for (const auto& [cube, a] : nodes) {
      for (int row = 0; row < 9; ++row) {
        const Cube low = {cube[0] + row / 3 - 1, cube[1] + row % 3 - 1, cube[2] - 1};
        const Cube high = {low[0], low[1], low[2] + 2};
        while (firsts[row] < nodes.size() && nodes[firsts[row]].first < low) ++firsts[row];
        for (size_t i = firsts[row]; i < nodes.size() && nodes[i].first <= high; ++i) {
          const NodeIndex b = nodes[i].second;
          if (b <= a || Distance(graph_.position(a), graph_.position(b)) > rule_.radius) continue;
          if (rule_.walls)
            pairs += static_cast<size_t>(
                std::min<double>(Distance(graph_.position(a), graph_.position(b)) / rule_.tile_size,
                                 rule_.walls->width + rule_.walls->height) /
                kTilesAPair);
          if (++pairs > kMostPairsInRange)
            return OverLimit("too many pairs of nodes are within the radius; lower it");
          if (Sees(graph_.position(a), graph_.position(b))) SP_RETURN_IF_ERROR(link(a, b));
        }
      }
    }
    return absl::OkStatus();
  }

 private:
  Cube CubeOf(const Position& position) const {
    const auto along = [this](double value) {
      return static_cast<int64_t>(std::floor(value / (rule_.radius * (1 + 1e-6))));
    };
    return {along(position.x), along(position.y), along(position.z)};
  }

  bool Sees(const Position& a, const Position& b) const {
    const UpAxis up = graph_.up_axis();
    if (std::abs(Height(a - b, up)) > most_rise_ * Distance(a, b)) return false;
    return graph_.link_sight() == nullptr || graph_.link_sight()->Sees(a, b);
  }

  const Graph& graph_;
  const LinkRule& rule_;
  const double most_rise_;  // Over a link's length.
};

}  // namespace

absl::Status CheckLinkRule(const LinkRule& rule) {
  for (const auto& [name, value, least, most] :
       {std::tuple("radius", rule.radius, 1e-3, kMaxCoordinate),
        {"max_slope_degrees", rule.max_slope_degrees, 0, 90},
        {"eye_height", rule.eye_height, 0, kMaxCoordinate},
        {"tile_size", rule.tile_size, 1e-3, kMaxCoordinate}}) {
    if (!(value >= least && value <= most))
      return Invalid("{} is {}; it must be from {:g} to {:g}", name, value, least, most);
  }
  for (const Position& vertex : rule.mesh.vertices)
    SP_RETURN_IF_ERROR(At("mesh", CheckPosition(vertex)));
  for (const auto& corners : rule.mesh.triangles) {
    if (std::ranges::max(corners) >= rule.mesh.vertices.size())
      return Invalid("a triangle of the mesh has a corner that is no vertex");
  }
  if (rule.walls && rule.walls->frame) return Invalid("a grid with a frame cannot block sight");
  return absl::OkStatus();
}

absl::Status ForEachLink(const Graph& graph, const LinkRule& rule,
                         const std::function<absl::Status(NodeIndex, NodeIndex)>& link) {
  return Linker(graph, rule).Run(link);
}

}  // namespace signpost
