// PlanMoves against units that ignore each other, and avoidance against DetourCrowd, in process.
#include <malloc.h>
#include <recastnavigation/DetourCrowd.h>

#include "tests/bench/bench.h"
#include "tests/support/files.h"
#include "tests/support/fleet.h"
#include "tests/support/moving_ai.h"
#include "tests/support/surfaces.h"
#include "tests/support/throng.h"

namespace signpost::testing {
namespace {

constexpr int kFleetSteps = 2'000;
constexpr int kMaxThrongTicks = 6'000;

struct Shift {
  size_t arrivals = 0;
  double step_seconds = 0;
  double query_seconds = 0;
  size_t heap_growth = 0;  // Since the tenth step.
};

double SecondsPerCostQuery(const Index& index, const std::vector<NodeIndex>& nodes, int seed) {
  constexpr size_t kQueries = 50'000;
  std::mt19937 random(seed);
  std::vector<NodeIndex> ends(2 * kQueries);
  std::ranges::generate(ends, [&] { return nodes[random() % nodes.size()]; });
  return Seconds([&] {
           for (size_t i = 0; i < ends.size(); i += 2)
             Keep(TicksBetween(index, ends[i], ends[i + 1]));
         }) /
         kQueries;
}

// Each unit gets a new goal when it arrives. Cost queries are timed now and then between the
// steps, so that both meet the same noise.
Shift WorkAShift(const Index& index, const std::vector<NodeIndex>& nodes, size_t count,
                 bool is_planned) {
  std::mt19937 random(1);
  Fleet fleet;
  fleet.Scatter(std::vector(count, &index), nodes, random);
  Shift shift;
  std::vector<double> times(kFleetSteps);
  constexpr int kStepsPerTurn = 50;
  std::vector<double> queries(kFleetSteps / kStepsPerTurn);
  size_t heap = 0;
  for (int step = 0; step < kFleetSteps; ++step) {
    for (Mover& unit : fleet.units) {
      if (unit.node != unit.goal) continue;
      shift.arrivals += step > 0 ? 1 : 0;
      unit.goal = nodes[random() % nodes.size()];
    }
    if (step == 10) heap = mallinfo2().uordblks;
    if (!is_planned) {
      for (Mover& unit : fleet.units) unit.node = FindHop(index, unit.node, unit.goal).next;
      continue;
    }
    std::vector<MoverStep> moves;
    times[step] = Seconds([&] { moves = PlanMoves(fleet.units); });
    fleet.Take(moves);
    if (step % kStepsPerTurn == 0)
      queries[step / kStepsPerTurn] = SecondsPerCostQuery(index, nodes, step);
  }
  shift.heap_growth = std::max(mallinfo2().uordblks, heap) - heap;
  shift.step_seconds = Quantile(times, 0.5);
  shift.query_seconds = Quantile(queries, 0.5);
  return shift;
}

void BenchMoves(Scorecard& card) {
  const std::string name = "warehouse-20-40-10-2-2";
  Scorecard::Section("PlanMoves on " + name + ", with four neighbours");
  const Arena arena(Must(ReadMapAt({MovingAiMap(name).path()}, RulesOf({{"neighbors", "4"}}))));
  const std::vector<NodeIndex> nodes = MainNodes(arena.index);
  for (const auto& [count, share] : {std::pair(1'000, 93), {5'000, 80}}) {
    const Shift shift = WorkAShift(arena.index, nodes, count, /*is_planned=*/true);
    const Shift ghosts = WorkAShift(arena.index, nodes, count, /*is_planned=*/false);
    card.AtLeast(fmt::format("{} agents: arrivals, of those that ignore others", count),
                 100.0 * static_cast<double>(shift.arrivals) / static_cast<double>(ghosts.arrivals),
                 "%", share);
    Scorecard::Figure("  a step, for each agent", shift.step_seconds / count * 1e6, "us");
    card.AtMost("  in cost queries", shift.step_seconds / count / shift.query_seconds, "x", 4);
    card.AtMost(fmt::format("  memory gained over {} goals", shift.arrivals),
                static_cast<double>(shift.heap_growth) / 1e6, "MB", 0.1);
  }
}

struct Outing {
  int ticks = 0;
  size_t overlaps = 0;  // Each body counts once in each tick.
  size_t ticks_with_overlaps = 0;
  std::vector<double> seconds{};
};

template <class Step>
Outing WalkToGoals(Throng& throng, const Step& step) {
  Outing outing;
  for (; outing.ticks < kMaxThrongTicks && throng.CountArrived() < throng.agents.size();
       ++outing.ticks) {
    outing.seconds.push_back(step());
    const size_t overlapping = throng.CountOverlapping(/*depth=*/0.01);
    outing.overlaps += overlapping;
    outing.ticks_with_overlaps += overlapping > 0 ? 1 : 0;
  }
  return outing;
}

// The median of the ticks in which most bodies are under way.
double BusySeconds(const Outing& outing) {
  return Quantile({outing.seconds.begin(), outing.seconds.begin() + std::min(outing.ticks, 100)},
                  0.5);
}

// With the settings of Recast's own demo, at its high quality.
Outing WalkWithDetour(Throng& throng, const BuiltMap& map) {
  DetourMesh detour(map);
  dtCrowd crowd;
  const auto radius = static_cast<float>(throng.bodies[0].radius);
  crowd.init(static_cast<int>(throng.agents.size()), radius, &detour.mesh());
  dtObstacleAvoidanceParams quality = *crowd.getObstacleAvoidanceParams(0);
  quality.velBias = 0.5;
  quality.adaptiveDivs = 7;
  quality.adaptiveRings = quality.adaptiveDepth = 3;
  crowd.setObstacleAvoidanceParams(0, &quality);
  const dtCrowdAgentParams params{.radius = radius,
                                  .height = 2,
                                  .maxAcceleration = 8,
                                  .maxSpeed = static_cast<float>(throng.bodies[0].max_speed),
                                  .collisionQueryRange = 12 * radius,
                                  .pathOptimizationRange = 30 * radius,
                                  .separationWeight = 2,
                                  .updateFlags = DT_CROWD_ANTICIPATE_TURNS | DT_CROWD_OPTIMIZE_VIS |
                                                 DT_CROWD_OPTIMIZE_TOPO |
                                                 DT_CROWD_OBSTACLE_AVOIDANCE,
                                  .obstacleAvoidanceType = 0,
                                  .queryFilterType = 0,
                                  .userData = nullptr};
  for (const Agent& agent : throng.agents) {
    const DetourMesh::End goal = detour.Locate(std::get<Position>(agent.goal));
    crowd.requestMoveTarget(crowd.addAgent(detour.Locate(agent.position).point.data(), &params),
                            goal.polygon, goal.point.data());
  }
  const UpAxis up = map.up_axis();
  return WalkToGoals(throng, [&] {
    const double seconds =
        Seconds([&] { crowd.update(static_cast<float>(throng.tick_seconds), nullptr); });
    for (int i = 0; Agent & agent : throng.agents) {
      const float* at = crowd.getAgent(i)->npos;
      agent.position = detour.origin() + AtHeight({at[0], at[2]}, at[1], up);
      const Position left = agent.position - std::get<Position>(agent.goal);
      if (Distance(OnGround(left, up), {}) <= throng.options.arrive_radius &&
          std::abs(Height(left, up)) < 2)
        throng.has_arrived[i] = true;
      ++i;
    }
    return seconds;
  });
}

void BenchThrong(Scorecard& card, const std::string& title,
                 const std::shared_ptr<const BuiltMap>& map, const FreeBody& body) {
  Scorecard::Section("200 free bodies on " + title);
  Arena arena(map);
  arena.index = Must(AddTable(arena.index, {}));
  std::mt19937 random(1);
  const Throng start(arena, 200, body, random);
  Throng throng = start;
  const Outing ours = WalkToGoals(throng, [&] { return Seconds([&] { throng.StepAvoiding(); }); });
  Throng ghosts = start;
  const Outing plain = WalkToGoals(ghosts, [&] { return Seconds([&] { ghosts.StepIgnoring(); }); });
  card.AtLeast("bodies that arrive", static_cast<double>(throng.CountArrived()), "", 200);
  Scorecard::Figure("ticks until the last does", ours.ticks, "");
  Scorecard::Figure("  without avoidance", plain.ticks, "");
  Scorecard::Figure("ticks with an overlap, without avoidance",
                    static_cast<double>(plain.ticks_with_overlaps), "");
  card.AtMost("  with it", static_cast<double>(ours.ticks_with_overlaps), "",
              static_cast<double>(plain.ticks_with_overlaps) / 20);
  Scorecard::Figure("a tick", BusySeconds(ours) * 1e6, "us");
  if (!map->has_surface()) return;
  Throng others = start;
  const Outing theirs = WalkWithDetour(others, *map);
  Scorecard::Figure("DetourCrowd: bodies that arrive", static_cast<double>(others.CountArrived()),
                    "");
  Scorecard::Figure("  ticks with an overlap", static_cast<double>(theirs.ticks_with_overlaps), "");
  Scorecard::Figure("  a tick", BusySeconds(theirs) * 1e6, "us");
  card.AtMost("our tick, of DetourCrowd's", BusySeconds(ours) / BusySeconds(theirs), "x", 1);
}

// The seconds of a tick for bodies that have about 50 cells each, in a hall with rows of pillars.
double TickInHall(int side, const char* as_surface, size_t bodies) {
  std::string rows;
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x) rows += (x + y / 12 * 5) % 12 > 8 && y % 12 > 8 ? '#' : '.';
    rows += '\n';
  }
  Arena arena(Must(ReadMap({{"hall.txt", rows}}, RulesOf({{"surface", as_surface}}))));
  arena.index = Must(AddTable(arena.index, {}));
  std::mt19937 random(1);
  const double half = std::sqrt(50.0 * static_cast<double>(bodies)) / 2;
  const Position middle = Position{1, 1} * (side / 2.0);
  Throng throng(arena, bodies, {{}, 0.4, 3}, random,
                Box{middle - Position{half, half}, middle + Position{half, half}});
  return MedianSeconds(100, [&] { throng.StepAvoiding(); });
}

void BenchDensity(Scorecard& card) {
  for (const auto& [kind, as_surface] : {std::pair("grid", "false"), {"surface", "true"}}) {
    Scorecard::Section(fmt::format("2,000 bodies against 200 at the same density, on a {}", kind));
    const double many = TickInHall(316, as_surface, 2'000);
    card.AtMost("with the 200 in a tenth of the same hall", many / TickInHall(316, as_surface, 200),
                "x", 15);
    card.AtMost("with them in a hall of their own", many / TickInHall(100, as_surface, 200), "x",
                15);
  }
}

}  // namespace

void BenchCrowds(Scorecard& card) {
  BenchMoves(card);
  const std::filesystem::path den = MovingAiMap("den520d").path();
  BenchThrong(card, "the grid of den520d", Must(ReadMapAt({den})), {{}, 0.4, 3});
  BenchThrong(card, "the surface of den520d",
              Must(ReadMapAt({den}, RulesOf({{"agent-radius", "0.4"}}))), {{}, 0.4, 3});
  BenchThrong(card, "dungeon.obj",
              Must(ReadMapAt({DataFolder() / "geometry/dungeon.obj"}, RulesOf({{"up-axis", "y"}}))),
              {{}, 0.6, 3.5});
  BenchDensity(card);
}

}  // namespace signpost::testing
