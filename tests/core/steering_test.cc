// Snapping to edges, steering and smoothing.
#include "core/query/steering/steering.h"

#include <random>

#include "core/index/compiler.h"
#include "core/map/geometry.h"
#include "core/query/legs.h"
#include "core/query/snapping.h"
#include "tests/support/arena.h"
#include "tests/support/matchers.h"

namespace signpost::testing {
namespace {

struct Yard : Arena {
  using Arena::Arena;

  NodeIndex RandomNode(std::mt19937& random) const {
    return graph->nodes()[random() % graph->node_count()];
  }
  std::string Next(const Position& agent, const std::string& goal, double radius = 0) const {
    const Steering steering = SteerTo(agent, Named(goal), radius);
    return steering.outcome == Outcome::kFound ? graph->note(steering.next).name
                                               : std::to_string(Raw(steering.outcome));
  }
  // Whether a square of this side at `middle` is only over open cells.
  bool Clear(const Position& middle, double side) const {
    const double half = side / 2 - 1e-6;
    for (int64_t y = std::lround(middle.y - half); y <= std::lround(middle.y + half); ++y) {
      for (int64_t x = std::lround(middle.x - half); x <= std::lround(middle.x + half); ++x) {
        if (graph->FindCell(x, y) == kNoNode || edits.of(graph->FindCell(x, y)).closed)
          return false;
      }
    }
    return true;
  }
};

TEST(EdgeSnapping, AgreesWithBruteForce) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> coordinate(-2, 22);
  std::string sketch;
  for (int i = 0; i < 80; ++i) {
    sketch += fmt::format("N{0}({1},{2},{3}) N{0}>N{4} ", i, coordinate(random), coordinate(random),
                          coordinate(random) / 4, (i + 1 + random() % 78) % 80);
  }
  for (const auto& graph : {Sketch(sketch), GraphFrom(RandomGridText(20, 1))}) {
    const Yard arena(graph);
    for (int round = 0; round < 200; ++round) {
      const Position from{coordinate(random), coordinate(random), coordinate(random) / 8};
      std::vector<double> distances;
      for (const Edge& edge : graph->edges()) {
        const Position& a = graph->position(edge.source);
        const Position& b = graph->position(edge.target);
        distances.push_back(Distance(from, Between(a, b, ClosestFraction(a, b, from))));
      }
      std::ranges::sort(distances);
      const std::vector<NearbyEdge> found = SnapToEdges(arena.index, arena.spatial, from, {{3}});
      ASSERT_EQ(found.size(), 3);
      for (size_t i = 0; i < found.size(); ++i) ASSERT_EQ(found[i].distance, distances[i]);
    }
  }
}

TEST(Steering, FinishesAnEdgeBeforeItTurns) {
  const Yard arena(Sketch("A(0,0) B(10,0) C(10,10) A-B B-C"));
  EXPECT_EQ(arena.Next({6, 0}, "C"), "B");
  EXPECT_EQ(arena.Next({1, 0}, "C"), "B");
  EXPECT_EQ(arena.Next({10, 0}, "C"), "C");
  EXPECT_EQ(arena.Next({10, 1}, "C"), "C");
  EXPECT_EQ(arena.Next({9.7, 0}, "C", 0.5), "C");
  EXPECT_EQ(arena.Next({10, 9.7}, "C", 0.5), std::to_string(Raw(Outcome::kArrived)));
}

TEST(Steering, HonoursOneWaysLeapsAndADoorThatShuts) {
  Yard arena(Sketch("A(0,0) B(10,0) C(10,10) T(5,-9) A>B B-C C-A:50 C>T:0"));
  EXPECT_EQ(arena.Next({1, 0}, "A"), "B") << "it may not go back along a one-way edge";
  EXPECT_EQ(arena.Next({7.5, 0.5}, "T"), "B")
      << "it is on the teleporter's line, but not in the teleporter";
  EXPECT_EQ(arena.Next({10, 10}, "T"), "T");
  arena.Apply({{EditTarget::Kind::kEdge, 2, 3}, true});
  EXPECT_EQ(arena.Next({10, 6}, "A"), "C");
  EXPECT_EQ(arena.Next({10, 4}, "A"), std::to_string(Raw(Outcome::kUnreachable)));
}

TEST(Steering, ARadiusReachesNeitherThroughWallsNorPastLinks) {
  Yard arena(Sketch("A(0,0) B(10,0) C(10,1) D(0,1) A-B B-C:1/door C-D"));
  EXPECT_EQ(arena.Next({0.5, 0}, "D", 2), "B");
  EXPECT_EQ(arena.Next({9.5, 0}, "D", 2), "C");
  arena.Apply({{.kind = EditTarget::Kind::kNodeName, .text = "B"}, true});
  EXPECT_EQ(arena.Next({9.5, 0}, "D", 2), std::to_string(Raw(Outcome::kUnreachable)));
}

TEST(Steering, AgentsThatCutCornersAndStrayArriveOnTangledNets) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    std::mt19937 random(seed);
    std::uniform_real_distribution<double> unit(0, 1);
    std::string sketch = "N0(0,0)";
    for (int i = 1; i < 15; ++i)
      sketch += fmt::format(" N{0}({1},{2}) N{0}-N{3}", i, 20 * unit(random), 20 * unit(random),
                            i - 1 - random() % std::min(i, 2));
    const Yard arena(Sketch(sketch));
    const NodeIndex goal = arena.graph->FindName("N14");
    double walk_left = FindPath(arena.index, arena.graph->FindName("N0"), goal).cost + 1;
    Position agent;
    Steering last{Outcome::kFound};
    for (; last.outcome == Outcome::kFound; walk_left -= 0.4) {
      ASSERT_GT(walk_left, 0);
      const Position seen = agent - Position{0, 0, last.next == kNoNode ? 0 : unit(random) / 1000};
      last = arena.SteerTo(seen, arena.Named("N14"), 2, last.next);
      const Position& point = arena.graph->position(last.next);
      agent = Between(agent, point, std::min(1.0, 0.5 / Distance(agent, point)));
    }
    ASSERT_EQ(last.outcome, Outcome::kArrived);
  }
}

TEST(Steering, AgentsAnywhereOnAGridArriveWithoutTouchingAWall) {
  for (unsigned seed = 0; seed < 150; ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    std::mt19937 random(seed);
    std::uniform_real_distribution<double> offset(-0.45, 0.45);
    const Yard arena(GraphFrom(RandomGridText(14, seed)));
    const NodeIndex start = arena.RandomNode(random);
    const NodeIndex goal = arena.RandomNode(random);
    const Path best = FindPath(arena.index, start, goal);
    if (best.outcome != Outcome::kFound) continue;
    Position agent = arena.graph->position(start);
    const bool on_a_node = seed % 2 == 0;
    if (!on_a_node) agent = agent - Position{offset(random), offset(random)};
    const double speed = 0.06 + std::abs(offset(random));
    double walked = 0;
    for (Steering next;
         (next = arena.SteerTo(agent, Location::AtNode(*arena.graph, goal))).outcome !=
         Outcome::kArrived;) {
      ASSERT_EQ(next.outcome, Outcome::kFound);
      const Position& point = arena.graph->position(next.next);
      const double step = std::min(speed, Distance(agent, point));
      agent = Between(agent, point, step / Distance(agent, point));
      ASSERT_TRUE(arena.Clear(agent, 1e-5));
      ASSERT_LE(walked += step, best.cost + (on_a_node ? 1e-6 : 1.5));
    }
  }
}

TEST(Smoothing, NeverTouchesAWallOrClosureAndNeverCostsMore) {
  double smooth_total = 0;
  double stepped_total = 0;
  for (unsigned seed = 0; seed < 40; ++seed) {
    std::mt19937 random(seed);
    const double width = std::array{0.0, 1.0, 2.0, 3.0}[seed % 4];
    std::string rows = RandomGridText(24, seed);
    for (char& cell : rows) cell = cell == '#' && width > 1 && random() % 4 != 0 ? '.' : cell;
    Yard arena(GraphFrom(rows));
    arena.index = Must(CompileBeside(
        arena.index, std::make_shared<Costs>(arena.graph, Profile{"p", {}, {}, width}), {}));
    for (int i = 0; i < 5; ++i)
      arena.Apply({{EditTarget::Kind::kNodeId, arena.graph->id(arena.RandomNode(random))}, true});
    for (int round = 0; round < 10; ++round) {
      NodeIndex from = arena.RandomNode(random);
      const Path path = FindPath(arena.index, from, arena.RandomNode(random));
      if (arena.index.costs->barred(from)) continue;
      double cost = 0;
      for (const Leg& leg : SmoothOnGrid(*arena.index.costs, from, LegsOf(arena.index, path),
                                         [] { return false; })) {
        const Position a = arena.graph->position(std::exchange(from, leg.to));
        ASSERT_NEAR(leg.cost, Distance(a, arena.graph->position(leg.to)), 1e-6);
        const Position to_middle = width == 2 ? Position{-0.5, -0.5} : Position{};
        for (int part = 0; part <= 200; ++part) {
          ASSERT_TRUE(
              arena.Clear(Between(a, arena.graph->position(leg.to), part / 200.0) - to_middle,
                          std::max(width, 1e-5)))
              << seed;
        }
        cost += leg.cost;
      }
      ASSERT_LE(cost, path.cost + 1e-9);
      smooth_total += cost;
      stepped_total += path.cost;
    }
  }
  EXPECT_LT(smooth_total, stepped_total * 0.99);
}

TEST(Smoothing, GoesRoundDearTerrainAndClosedSteps) {
  const auto legs = [](const Yard& arena, NodeId goal) {
    const Path path = FindPath(arena.index, arena.graph->FindId(0), arena.graph->FindId(goal));
    return SmoothOnGrid(*arena.index.costs, arena.graph->FindId(0), LegsOf(arena.index, path),
                        [] { return false; })
        .size();
  };
  EXPECT_GT(legs(Yard(GraphFrom("legend ~=9\nmap\n..~..\n.....")), 4), 1);
  Yard open(GraphFrom(".....\n....."));
  EXPECT_EQ(legs(open, 4), 1);
  open.Apply({{EditTarget::Kind::kEdge, 1, 2}, true});
  EXPECT_GT(legs(open, 4), 1);
}

TEST(NodeSnapping, OnAGridAgreesWithBruteForceEvenOnBorders) {
  std::mt19937 random(1);
  const Yard arena(GraphFrom(RandomGridText(12, 1)));
  for (int round = 0; round < 2'000; ++round) {
    const auto quarter = [&] { return static_cast<double>(random() % 56) / 4 - 1; };
    const Position from{quarter(), quarter(), static_cast<double>(round % 2)};
    NearbyNode best{kNoNode, 1e9};
    for (const NodeIndex node : arena.graph->nodes()) {
      if (const double distance = Distance(from, arena.graph->position(node));
          distance < best.distance)
        best = {node, distance};
    }
    const NearbyNode found = SnapToNodes(arena.index, arena.spatial, from).at(0);
    ASSERT_EQ(found.node, best.node);
    ASSERT_DOUBLE_EQ(found.distance, best.distance);
  }
}

}  // namespace
}  // namespace signpost::testing
