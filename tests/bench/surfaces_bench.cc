// Routes, steering, obstacles and bakes on surfaces, in process, against Detour.
#include "core/map/encoding.h"
#include "core/surface/ground.h"
#include "tests/bench/baselines.h"
#include "tests/bench/bench.h"
#include "tests/support/arena.h"
#include "tests/support/surfaces.h"

namespace signpost::testing {
namespace {

constexpr int kSurfaceTurns = 7;

// The seconds for each agent of a Steer, after each has walked a part of its first line.
double TickSeconds(const Arena& arena, std::vector<Agent> agents, bool with_marks) {
  constexpr size_t kBatch = 200;
  std::vector<Steering> answers(agents.size());
  const auto tick = [&] {
    for (size_t first = 0; first < agents.size(); first += kBatch) {
      Steerer(arena.terrain(), {.arrive_radius = 0.01})
          .Steer(std::span(agents).subspan(first, std::min(kBatch, agents.size() - first)),
                 std::span(answers).subspan(first));
    }
  };
  tick();
  for (size_t i = 0; i < agents.size(); ++i) {
    agents[i].position = Between(agents[i].position, answers[i].point, 0.3);
    if (with_marks) agents[i].mark = answers[i].mark;
  }
  return MedianSeconds(kSurfaceTurns, tick) / static_cast<double>(agents.size());
}

double RouteSeconds(const Arena& arena, const std::vector<PublishedRoute>& routes) {
  return Seconds([&] {
           for (const PublishedRoute& route : routes)
             Keep(arena.TripBetween(route.start, route.goal).cost);
         }) /
         static_cast<double>(routes.size());
}

void BenchObstacles(Scorecard& card, Arena& arena, const std::vector<PublishedRoute>& routes) {
  std::mt19937 random(1);
  std::vector<double> placing;
  for (const Position& site : RandomGround(*arena.graph, 20, random)) {
    const AreaShape box{AreaShape::Kind::kBox,
                        {site - Position{1.5, 1.5}, site + Position{1.5, 1.5}}};
    const Edit edit{
        {.kind = EditTarget::Kind::kArea, .text = std::to_string(placing.size()), .said = {box}},
        true};
    // What is made on demand counts too: a route to the building's far side goes round it.
    placing.push_back(Seconds([&] {
      arena.Apply(edit);
      Keep(arena.TripBetween(site - Position{1.6, 0}, site + Position{1.6, 0}).cost);
    }));
  }
  Scorecard::Figure("an obstacle, and the first route round it: median",
                    Quantile(placing, 0.5) * 1e3, "ms");
  card.AtMost("  the slowest, in Dijkstra runs on the grid",
              Quantile(placing, 1) / Baselines::Measure(MovingAiMap("den520d")).dijkstra_seconds,
              "x", 10);
  Scorecard::Figure("a whole route among 20 obstacles", RouteSeconds(arena, routes) * 1e6, "us");
}

void BenchSurface(Scorecard& card, const std::string& name, double times_detour) {
  Scorecard::Section("The surface of " + name);
  DetourMesh detour(*ReadPublicSurface(name));
  MapSpec spec;
  spec.parts.surface = {.polygons = detour.polygons()};
  std::optional<Arena> arena;
  Scorecard::Figure("polygons", static_cast<double>(detour.polygons().size()), "");
  Scorecard::Figure("mending, links and labels",
                    Seconds([&] { arena.emplace(Must(BuildMap(spec))); }), "s");
  arena->index = Must(AddTable(arena->index, {}));
  const auto megabytes =
      static_cast<double>(arena->graph->bytes() + arena->spatial.bytes() + arena->index.bytes()) /
      1e6;
  name == "den520d" ? card.AtMost("memory, with the table", megabytes, "MB", 15)
                    : Scorecard::Figure("memory, with the table", megabytes, "MB");

  std::vector<PublishedRoute> routes = PublishedRoutes(name);
  std::shuffle(routes.begin(), routes.end(), std::mt19937(1));
  std::vector<std::pair<DetourMesh::End, DetourMesh::End>> ends;
  std::vector<Agent> agents;
  std::vector<double> excess;
  int wrong = 0;
  for (const auto& [start, goal, length] : routes) {
    ends.emplace_back(detour.Locate(start), detour.Locate(goal));
    agents.push_back({start, goal});
    excess.push_back(
        length > 0 ? 100 * (detour.Length(ends.back().first, ends.back().second) / length - 1) : 0);
    wrong += std::abs(arena->TripBetween(start, goal).cost - length) > 1e-4 * length ? 1 : 0;
  }
  card.AtMost("routes that are not of the published length", wrong, "", 0);
  std::vector<double> ours;
  std::vector<double> theirs;
  for (int turn = 0; turn < kSurfaceTurns; ++turn) {
    ours.push_back(RouteSeconds(*arena, routes));
    theirs.push_back(Seconds([&] {
                       for (const auto& [start, goal] : ends) Keep(detour.Length(start, goal));
                     }) /
                     static_cast<double>(ends.size()));
  }
  const double route = Quantile(ours, 0.5);
  Scorecard::Figure("Detour's findPath and findStraightPath", Quantile(theirs, 0.5) * 1e6, "us");
  Scorecard::Figure("  longer than the shortest: mean",
                    std::reduce(excess.begin(), excess.end()) / static_cast<double>(excess.size()),
                    "%");
  Scorecard::Figure("  at worst", Quantile(excess, 1), "%");
  Scorecard::Figure("a whole route, with locating its ends", route * 1e6, "us");
  card.AtLeast("  faster than Detour by", Quantile(theirs, 0.5) / route, "x", times_detour);
  const double tick = TickSeconds(*arena, agents, /*with_marks=*/true);
  Scorecard::Figure("Steer, for an agent under way", tick * 1e6, "us");
  card.AtMost("  of our whole route", tick / route, "x", 0.2);
  Scorecard::Figure("  without last_next_ids", TickSeconds(*arena, agents, false) * 1e6, "us");
  if (name == "den520d") BenchObstacles(card, *arena, routes);
}

// A town of square blocks, in each of which stands a house of some size.
std::string Town(int blocks) {
  constexpr double kBlock = 12;
  std::mt19937 random(1);
  std::uniform_real_distribution<double> inset(1.2, 4);
  std::string obj =
      fmt::format("v 0 0 0\nv {0} 0 0\nv {0} {0} 0\nv 0 {0} 0\nf 1 2 3 4\n", blocks * kBlock);
  for (int block = 0; block < blocks * blocks; ++block) {
    // Every other row is shifted, so that no street runs straight through the town.
    const auto [row, column] = std::div(block, blocks);
    const Position corner{kBlock * (column + row % 2 / 2.0),
                          kBlock * row + 5.0 * (column % 3 == 0)};
    const Position low = corner + Position{inset(random), inset(random)};
    const Position high = corner + Position{kBlock - inset(random), kBlock - inset(random)};
    obj += fmt::format("v {0} {1} 1.5\nv {2} {1} 1.5\nv {2} {3} 1.5\nv {0} {3} 1.5\nv {4} {5} 12\n",
                       low.x, low.y, high.x, high.y, (low.x + high.x) / 2, (low.y + high.y) / 2);
    obj += "f -5 -4 -1\nf -4 -3 -1\nf -3 -2 -1\nf -2 -5 -1\nf -5 -4 -3 -2\n";
  }
  return obj;
}

void BenchBakes(Scorecard& card) {
  Scorecard::Section("Baking and linking a town, and one of ten times its area");
  std::vector<double> seconds;
  for (const int blocks : {18, 57}) {
    const MapFile level{"town.obj", Town(blocks)};
    std::shared_ptr<const BuiltMap> map;
    seconds.push_back(
        MedianSeconds(3, [&] { map = Must(ReadMap({level}, RulesOf({{"up-axis", "z"}}))); }));
    Scorecard::Figure(fmt::format("{} polygons and {} links", map->parts().surface->polygons.size(),
                                  map->edges().size()),
                      seconds.back(), "s");
  }
  card.AtMost("the larger takes", seconds[1] / seconds[0], "x", 20);
}

void BenchWaypoints() {
  Scorecard::Section("Routes between positions, on the waypoints of den520d");
  const Arena arena(
      Must(ReadMapAt({MovingAiMap("den520d").path()}, RulesOf({{"waypoints", "1"}}))));
  Scorecard::Figure("a whole route", RouteSeconds(arena, PublishedRoutes("den520d")) * 1e6, "us");
}

}  // namespace

void BenchSurfaces(Scorecard& card) {
  BenchSurface(card, "den520d", 3);
  BenchSurface(card, "brc202d", 10);
  BenchSurface(card, "aurora", 5);
  BenchWaypoints();
  BenchBakes(card);
}

}  // namespace signpost::testing
