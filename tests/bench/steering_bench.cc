// What a game asks for, in process on one thread: steering, and smooth paths.
#include "core/formats/map_files.h"
#include "core/query/legs.h"
#include "core/query/steering/steering.h"
#include "tests/bench/bench.h"
#include "tests/support/arena.h"
#include "tests/support/files.h"
#include "tests/support/moving_ai.h"

namespace signpost::testing {
namespace {

constexpr size_t kAgentsEachTick = 200;
constexpr int kTurns = 5;

// Agents and goals anywhere within `spread` of a node, on each level axis.
std::vector<Agent> RandomAgents(const Graph& graph, size_t count, double spread) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> offset(-spread, spread);
  const auto anywhere = [&] {
    return graph.position(graph.nodes()[random() % graph.node_count()]) +
           Position{offset(random), offset(random)};
  };
  std::vector<Agent> agents(count);
  for (Agent& agent : agents) agent = {anywhere(), anywhere()};
  return agents;
}

// Each tick has its own steerer, as each call does.
double SecondsToSteerEach(const MapView& map, std::span<const Agent> agents, bool smooth) {
  std::vector<Steering> answers(kAgentsEachTick);
  return Seconds([&] {
           for (size_t first = 0; first < agents.size(); first += kAgentsEachTick)
             Steerer(map, {.smooth = smooth})
                 .Steer(agents.subspan(first, kAgentsEachTick), answers);
         }) /
         static_cast<double>(agents.size());
}

// Runs the two in turns, and returns the median of each.
template <class First, class Second>
std::pair<double, double> InTurns(const First& first, const Second& second) {
  std::vector<double> firsts(kTurns);
  std::vector<double> seconds(kTurns);
  for (int turn = 0; turn < kTurns; ++turn) {
    firsts[turn] = first();
    seconds[turn] = second();
  }
  return {Quantile(firsts, 0.5), Quantile(seconds, 0.5)};
}

void BenchSteer(const Arena& arena, const Index& labels, Scorecard& card) {
  std::vector<Agent> agents = RandomAgents(*arena.graph, 200'000, 0.49);
  std::vector<NodeIndex> starts(agents.size());
  std::vector<NodeIndex> goals(agents.size());
  for (size_t i = 0; i < agents.size(); ++i) {
    starts[i] = arena.At(agents[i].position).node;
    goals[i] = arena.At(std::get<Position>(agents[i].goal)).node;
  }
  std::vector<Outcome> outcomes(agents.size());
  std::vector<NodeIndex> nexts(agents.size());
  const auto hops = [&] {
    return Seconds([&] { FindHops(arena.index, starts, goals, outcomes, nexts); }) /
           static_cast<double>(agents.size());
  };
  for (const bool smooth : {false, true}) {
    const auto some = std::span(agents).first(smooth ? 40'000 : agents.size());
    const auto [hop, steer] =
        InTurns(hops, [&] { return SecondsToSteerEach(arena.terrain(), some, smooth); });
    Scorecard::Figure(smooth ? "Steer with smooth, each agent" : "Steer, each agent", steer * 1e9,
                      "ns");
    card.AtMost("  over a batched hop", steer / hop, "x", smooth ? 60 : 10);
    Scorecard::Figure("  from the labels, as on an edited fork",
                      SecondsToSteerEach({labels, arena.spatial}, some, smooth) * 1e9, "ns");
  }

  std::vector<Steering> first_tick(agents.size());
  Steerer(arena.terrain(), {.smooth = true}).Steer(agents, first_tick);
  for (size_t i = 0; i < agents.size(); ++i) {
    agents[i].position = Between(agents[i].position, first_tick[i].point, 0.3);
    agents[i].heading = first_tick[i].next;
  }
  const auto [hop, steer] =
      InTurns(hops, [&] { return SecondsToSteerEach(arena.terrain(), agents, true); });
  Scorecard::Figure("Steer with smooth, under way, with last_next_ids", steer * 1e9, "ns");
  Scorecard::Figure("  over a batched hop", steer / hop, "x");
  Scorecard::Figure("  from the labels, as on an edited fork",
                    SecondsToSteerEach({labels, arena.spatial}, agents, true) * 1e9, "ns");
}

Trip PathOf(const Arena& arena, const Agent& agent, bool smooth) {
  Trip trip =
      FindTrip(arena.terrain(), arena.At(agent.position), arena.At(std::get<Position>(agent.goal)));
  if (smooth && trip.first != kNoNode)
    trip.legs = SmoothOnGrid(*arena.index.costs, trip.first, trip.legs, [] { return false; });
  return trip;
}

void BenchSmoothPaths(const Arena& arena, Scorecard& card) {
  const std::vector<Agent> agents = RandomAgents(*arena.graph, 2'000, 0);
  std::array<double, 2> lengths{};
  const auto paths = [&](bool smooth) {
    double& length = lengths[smooth ? 1 : 0] = 0;
    return Seconds([&] {
             for (const Agent& agent : agents) {
               for (const Leg& leg : PathOf(arena, agent, smooth).legs) length += leg.cost;
             }
           }) /
           static_cast<double>(agents.size());
  };
  const auto [plain, smooth] = InTurns([&] { return paths(false); }, [&] { return paths(true); });
  Scorecard::Figure("a path between positions", plain * 1e6, "us");
  Scorecard::Figure("a smooth one", smooth * 1e6, "us");
  card.AtMost("  over the plain one's time", smooth / plain, "x", 4);
  Scorecard::Figure("  of the plain one's length", 100 * lengths[1] / lengths[0], "%");
}

// A line that is walked. A turn is a change of direction that a player would notice.
struct Track {
  void GoTo(const Position& point) {
    constexpr double kCosineOfTenDegrees = 0.9848;
    const double step = Distance(place, point);
    const Position onward = (point - place) * (1 / step);
    turns += length > 0 && Dot(direction, onward) < kCosineOfTenDegrees ? 1 : 0;
    direction = onward;
    length += step;
    place = point;
  }

  Position place;
  Position direction{};
  double length = 0;
  int turns = 0;
};

Track Walk(const Arena& arena, Agent agent, bool smooth, bool sends_last_next_id) {
  constexpr double kSpeed = 0.4;
  Steerer steerer(arena.terrain(), {.smooth = smooth});
  Track track{agent.position};
  for (Steering answer; track.length < 1e5; agent.position = track.place) {
    steerer.Steer({&agent, 1}, {&answer, 1});
    if (answer.outcome != Outcome::kFound) return track;
    if (sends_last_next_id) agent.heading = answer.next;
    const double share = std::min(1.0, kSpeed / Distance(track.place, answer.point));
    track.GoTo(Between(track.place, answer.point, share));
  }
  throw std::runtime_error("a steered agent circles");
}

void BenchTurns(const Arena& arena, Scorecard& card) {
  Track path_total{};
  Track smooth_total{};
  Track forgetful_total{};
  Track plain_total{};
  const auto add = [](Track& total, const Track& track) {
    total.length += track.length;
    total.turns += track.turns;
  };
  for (const Agent& agent : RandomAgents(*arena.graph, 500, 0)) {
    Track path{agent.position};
    for (const Leg& leg : PathOf(arena, agent, true).legs) path.GoTo(arena.graph->position(leg.to));
    add(path_total, path);
    add(smooth_total, Walk(arena, agent, /*smooth=*/true, /*sends_last_next_id=*/true));
    add(forgetful_total, Walk(arena, agent, /*smooth=*/true, /*sends_last_next_id=*/false));
    add(plain_total, Walk(arena, agent, /*smooth=*/false, /*sends_last_next_id=*/true));
  }
  const auto turns = static_cast<double>(path_total.turns);
  card.AtMost("turns when steered with smooth, over the path's", smooth_total.turns / turns, "x",
              1.25);
  Scorecard::Figure("  without last_next_ids", forgetful_total.turns / turns, "x");
  Scorecard::Figure("  without smooth", plain_total.turns / turns, "x");
  Scorecard::Figure("length when steered with smooth, of the path's",
                    100 * smooth_total.length / path_total.length, "%");
}

void BenchWaypointGraph(Scorecard& card) {
  const Arena arena(Must(ReadMapAt({DataFolder() / "waypoints-botwarfare/mp_terminal_wp.csv"})));
  Scorecard::Section("Bot Warfare's mp_terminal, in process, one thread");
  const std::vector<Agent> agents = RandomAgents(*arena.graph, 40'000, 40);
  const auto snapping = [&] {
    return Seconds([&] {
             for (const Agent& agent : agents) {
               Keep(arena.At(agent.position).node);
               Keep(arena.At(std::get<Position>(agent.goal)).node);
             }
           }) /
           static_cast<double>(agents.size());
  };
  const auto [snap, steer] =
      InTurns(snapping, [&] { return SecondsToSteerEach(arena.terrain(), agents, false); });
  Scorecard::Figure("Steer, each agent", steer * 1e9, "ns");
  card.AtMost("  over locating it and its goal", steer / snap, "x", 1.5);
}

}  // namespace

void BenchSteering(Scorecard& card) {
  for (const char* name : kBenchMaps) {
    Arena arena(Must(ReadMapAt({MovingAiMap(name).path()})));
    const Index labels = arena.index;
    arena.index = Must(AddTable(labels, {}));
    Scorecard::Section(fmt::format("{}, in process, one thread", name));
    BenchSteer(arena, labels, card);
    BenchSmoothPaths(arena, card);
    BenchTurns(arena, card);
  }
  BenchWaypointGraph(card);
}

}  // namespace signpost::testing
