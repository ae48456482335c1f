#include "core/tactics/random_places.h"

#include <random>

#include "core/tactics/ground_within.h"
#include "core/tactics/origins.h"

namespace signpost {
namespace {

// A place is drawn from all that may be in reach, until one is. After so many misses in a row, it
// is quicker to find out what is.
constexpr size_t kMaxMissesAmongNodes = 64;
constexpr size_t kMaxMissesOnGround = 4'096;

// The standard's distributions differ between libraries, but this generator does not.
class Dice {
 public:
  explicit Dice(uint64_t seed) : bits_(seed) {}
  size_t Below(size_t count) { return bits_() % count; }
  double Share() { return std::ldexp(static_cast<double>(bits_() >> 11), -53); }

 private:
  std::mt19937_64 bits_;
};

std::vector<Location> DrawNodes(const MapView& map, const Location& start, double max_cost,
                                size_t count, Dice& dice, const std::function<bool()>& abandoned) {
  const Graph& graph = map.graph();
  const std::vector<Flood::Origin> origins = OriginsAt(map, start);
  std::optional<Flood> flood;
  const auto flooded = [&]() -> const Flood& {
    if (!flood)
      flood.emplace(map.costs(), map.index.scale, Heading::kFromOrigins, origins,
                    Flood::Limits{.max_cost = max_cost, .abandoned = abandoned});
    return *flood;
  };
  const auto is_in_reach = [&](NodeIndex node) {
    if (!map.index.answers_by_lookup()) return flooded().cost(node) < kNoRoute;
    Spend(map.work, kStepsPerLookup * origins.size());
    return std::ranges::any_of(origins, [&](const Flood::Origin& origin) {
      return origin.node == node || map.index.router().Distance(origin.node, node);
    });
  };
  std::vector<Location> places;
  for (size_t misses = 0;
       std::isinf(max_cost) && places.size() < count && misses < kMaxMissesAmongNodes; ++misses) {
    const NodeIndex node = graph.nodes()[dice.Below(graph.node_count())];
    if (map.costs().barred(node) || !is_in_reach(node)) continue;
    places.push_back(Location::AtNode(graph, node));
    misses = 0;
  }
  if (places.size() == count) return places;
  std::vector<NodeIndex> nodes = flooded().nodes();
  std::erase_if(nodes, [&](NodeIndex node) { return map.costs().barred(node); });
  while (!nodes.empty() && places.size() < count)
    places.push_back(Location::AtNode(graph, nodes[dice.Below(nodes.size())]));
  return places;
}

// Adds places until there are `count`, or there have been too many misses in a row.
void DrawFrom(std::span<const GroundTriangle> triangles, GroundRouter& router,
              const Location& start, double max_cost, size_t count, Dice& dice,
              const std::function<bool()>& abandoned, std::vector<Location>& places) {
  constexpr size_t kLeastBatch = 8;
  std::vector<double> area_up_to;
  for (double sum = 0; const GroundTriangle& triangle : triangles)
    area_up_to.push_back(sum += triangle.area());
  const auto draw = [&] {
    const auto found = std::ranges::lower_bound(area_up_to, dice.Share() * area_up_to.back());
    const GroundTriangle& triangle = triangles[found - area_up_to.begin()];
    const auto& [a, b, c] = triangle.corners;
    const double out = std::sqrt(dice.Share());
    return triangle.At(router.ways().ground().surface(),
                       Between(a, Between(b, c, dice.Share()), out));
  };
  std::vector<Location> batch;
  for (size_t misses = 0; !triangles.empty() && places.size() < count &&
                          misses < kMaxMissesOnGround && !abandoned();) {
    batch.resize(
        std::clamp(std::max(count - places.size(), misses), kLeastBatch, kMaxMissesOnGround));
    std::ranges::generate(batch, draw);
    const std::vector<double> costs = router.Matrix({&start, 1}, batch);
    for (size_t i = 0; i < batch.size() && places.size() < count; ++i) {
      const bool is_in_reach = costs[i] < kNoRoute && costs[i] <= max_cost;
      if (is_in_reach) places.push_back(batch[i]);
      misses = is_in_reach ? 0 : misses + 1;
    }
  }
}

}  // namespace

std::vector<Location> DrawPlaces(const MapView& map, const Location& start, double max_cost,
                                 size_t count, uint64_t seed,
                                 const std::function<bool()>& abandoned) {
  Dice dice(seed);
  if (!map.graph().has_surface()) return DrawNodes(map, start, max_cost, count, dice, abandoned);
  GroundRouter router(map);
  std::vector<Location> places;
  for (const bool fit_closely : {false, true}) {
    if (places.size() == count || max_cost == 0) break;
    DrawFrom(GroundWithin(map, router, start, max_cost, fit_closely), router, start, max_cost,
             count, dice, abandoned, places);
  }
  // What is in reach has next to no area.
  if (start.spot && !router.ways().obstacles().Cover(*start.spot)) places.resize(count, start);
  return places;
}

}  // namespace signpost
