// Whole batches of agents on grids with terrain, tags, listed edges and edits.
#include <fmt/format.h>

#include <random>

#include "core/graph/plain_cells.h"
#include "tests/support/arena.h"
#include "tests/support/files.h"
#include "tests/support/matchers.h"

namespace signpost::testing {
namespace {

constexpr int kFieldSide = 18;

// A cluttered grid. The seed also chooses its rules, and which layers answer.
struct Field : Arena {
  explicit Field(unsigned seed) : Arena(GraphFrom(Json(seed))), random(seed) {
    if (seed % 3 == 0) index = Must(AddTable(index, {}));
    if (seed % 11 == 1) index = GiveUp(index, LayerKind::kLabels, 0);
  }

  static std::string Json(unsigned seed) {
    std::mt19937 random(seed);
    const std::string_view tiles = seed % 2 == 0 ? "......#" : "........~~#";
    std::vector<std::string> rows(kFieldSide, std::string(kFieldSide, '.'));
    for (std::string& row : rows) {
      for (char& tile : row) tile = tiles[random() % tiles.size()];
    }
    rows[5][5] = rows[8][8] = rows[11][12] = '.';
    const std::string path = fmt::format(R"({{"source": {}, "target": {}, "cost": 7}})",
                                         8 * kFieldSide + 8, 11 * kFieldSide + 12);
    const char* rules = std::array{"", "", "", R"("neighbors": 4, )",
                                   R"("corner_cutting": "one-side", )"}[seed % 5];
    return fmt::format(
        R"({{"grid": {{"rules": {{{}"terrain_costs": {{"~": 3}}}}, "rows": ["{}"]}},
            "nodes": [{{"id": {}, "tags": ["ladder"]}}], "edges": [{}]}})",
        rules, fmt::join(rows, R"(",")"), 5 * kFieldSide + 5, seed % 7 == 3 ? path : "");
  }

  NodeIndex AnyNode() { return graph->nodes()[random() % graph->node_count()]; }
  Position Anywhere() {
    std::uniform_real_distribution<double> offset(-0.49, 0.49);
    return graph->position(AnyNode()) + Position{offset(random), offset(random)};
  }
  void EditAtRandom() {
    const NodeIndex node = AnyNode();
    Edit edit{{EditTarget::Kind::kNodeId, graph->id(node)}};
    if (random() % 3 == 0 && !graph->arcs(node).empty()) {
      edit.target.kind =
          random() % 2 == 0 ? EditTarget::Kind::kEdge : EditTarget::Kind::kEdgeDirection;
      edit.target.target = graph->id(graph->head(graph->arcs(node).front()));
    }
    if (random() % 2 == 0) {
      edit.closed = random() % 4 != 0;
    } else {
      edit.cost_factor = std::array{0.25, 1.0, 4.0}[random() % 3];
    }
    Apply(edit);
  }

  std::mt19937 random;
};

// Half of the agents are pushed about within their radius.
void WalkCrowd(unsigned seed, bool smooth, int& arrivals) {
  SCOPED_TRACE(fmt::format("seed {}, smooth {}", seed, smooth));
  Field field(seed);
  for (unsigned edits = seed % 4 * 6; edits > 0; --edits) field.EditAtRandom();
  const SteerOptions options{.arrive_radius = std::array{0.0, 0.3, 0.8}[field.random() % 3],
                             .smooth = smooth};
  const double speed = std::array{0.21, 0.45, 1.3}[field.random() % 3];
  std::uniform_real_distribution<double> push(-0.05, 0.05);
  std::vector<Agent> agents(70);
  for (Agent& agent : agents) agent = {field.Anywhere(), field.Anywhere()};
  for (int tick = 0; !agents.empty(); ++tick) {
    ASSERT_LT(tick * speed, 400) << "it circles at " << agents[0].position.x << ", "
                                 << agents[0].position.y << " with radius " << options.arrive_radius
                                 << " and speed " << speed;
    std::vector<Steering> answers(agents.size());
    Steerer(field.terrain(), options).Steer(agents, answers);
    const size_t sample = field.random() % agents.size();
    ASSERT_EQ(answers[sample].point, field.SteerAlone(agents[sample], options).point);
    std::vector<Agent> walking;
    for (size_t i = 0; i < agents.size(); ++i) {
      Agent agent = agents[i];
      const Position goal = std::get<Position>(agent.goal);
      if (answers[i].outcome == Outcome::kArrived) {
        ASSERT_LE(Distance(agent.position, goal), options.arrive_radius + 1e-3);
        ++arrivals;
      } else if (answers[i].outcome == Outcome::kUnreachable) {
        ASSERT_FALSE(
            HasRoute(FindPath(field.index, field.At(agent.position).node, field.At(goal).node)
                         .outcome) &&
            !field.index.costs->barred(field.At(agent.position).node));
      } else {
        const double distance = Distance(agent.position, answers[i].point);
        agent.position = Between(agent.position, answers[i].point, std::min(1.0, speed / distance));
        const Position pushed = agent.position + Position{push(field.random), push(field.random)};
        const Grid& grid = *field.graph->grid();
        if (options.arrive_radius > 0 && goal.x < kFieldSide / 2.0 &&
            grid.CellAround(pushed) == grid.CellAround(agent.position))
          agent.position = pushed;
        agent.heading = answers[i].next;
        walking.push_back(agent);
      }
    }
    agents = std::move(walking);
  }
}

TEST(Crowd, ArrivesOverTerrainAndEditsEvenIfJostled) {
  int arrivals = 0;
  for (unsigned seed = 0; seed < Rounds(120) && !HasFailure(); ++seed) {
    for (const bool smooth : {false, true}) WalkCrowd(seed, smooth, arrivals);
  }
  EXPECT_GT(arrivals, 100 * Rounds(120));
}

TEST(Crowd, SmoothSteeringHeadsForTheFurthestPointInAStraightWalk) {
  const Arena room(GraphFrom("............\n............\n............\n............"));
  const Agent across{{0.2, 0.1}, Position{10.8, 3.2}};
  EXPECT_EQ(room.SteerAlone(across, {.smooth = true}).point, (Position{10.8, 3.2}));
  EXPECT_LT(room.SteerAlone(across).point.x, 2);

  const Arena bend(GraphFrom("..........\n#########.\n#########.\n#########."));
  const Agent round_the_bend{{0, 0}, Position{9, 3}};
  EXPECT_EQ(bend.SteerAlone(round_the_bend, {.smooth = true}).point, (Position{9, 0}));
  EXPECT_EQ(
      bend.SteerAlone({{7, 0}, Position{9, 3}}, {.arrive_radius = 2.5, .smooth = true}).point.y, 0);
}

TEST(Crowd, SmoothSteeringStopsForATaggedCell) {
  const Arena arena(
      GraphFrom(R"({"grid": {"rows": ["........."]}, "nodes": [{"id": 5, "tags": ["door"]}]})"));
  EXPECT_EQ(arena.SteerAlone({{0, 0}, NodeId{8}}, {.smooth = true}).point.x, 4);
  EXPECT_EQ(arena.SteerAlone({{3.8, 0}, NodeId{8}}, {.arrive_radius = 0.3, .smooth = true}).next,
            arena.graph->FindId(5));
}

TEST(Crowd, AKeptTargetIsNeverBehindAWall) {
  const Arena arena(GraphFrom(".....\n...#."));
  const Agent agent{{0, 0.9}, Position{4, 0.49}, arena.graph->FindId(4)};
  EXPECT_TRUE(arena.graph->grid()->IsClear(agent.position,
                                           arena.SteerAlone(agent, {.smooth = true}).point, 0));
}

// Walks at this speed, in single precision, and returns the last answer.
Steering WalkAlone(const Arena& arena, Agent& agent, double speed, const SteerOptions& options) {
  Steering answer;
  for (int tick = 0; tick < 100; ++tick) {
    answer = arena.SteerAlone(agent, options);
    if (answer.point == agent.position) break;
    const double share = std::min(1.0, speed / Distance(agent.position, answer.point));
    const Position next = Between(agent.position, answer.point, share);
    agent.position = {static_cast<float>(next.x), static_cast<float>(next.y)};
    agent.heading = answer.next;
  }
  return answer;
}

TEST(Crowd, AnAgentFinishesABridgeOverCellsThatItCannotStandIn) {
  const Arena arena(GraphFrom(R"({"grid": {"rows": ["....#..", "....#.."]},
                                  "edges": [{"source": 0, "target": 5, "cost": 4}]})"),
                    {"ogre", {}, {}, 2});
  Agent agent{{0.5, 0.5}, NodeId{5}};
  EXPECT_EQ(WalkAlone(arena, agent, 1, {}).outcome, Outcome::kArrived);
}

TEST(Crowd, ARadiusDoesNotCutOntoAClosedEdge) {
  Arena arena(Sketch("A(0,0) B(0.5,0) C(0,30) A-B B-C A-C"));
  const auto id = [&](const char* name) { return arena.graph->id(arena.graph->FindName(name)); };
  arena.Apply({{EditTarget::Kind::kEdge, id("A"), id("C")}, true});
  Agent agent{{0, 0}, id("C")};
  EXPECT_EQ(WalkAlone(arena, agent, 5, {.arrive_radius = 1}).outcome, Outcome::kArrived);
}

TEST(Crowd, AWideAgentThatIsCutOffStillLeavesAClosure) {
  Arena arena(GraphFrom(".....\n.....\n.....\n.....\n....."), {"giant", {}, {}, 3});
  arena.Close(11);
  Agent agent{{1, 2.3}, NodeId{0}};
  EXPECT_EQ(WalkAlone(arena, agent, 0.5, {.allow_partial = true}).outcome, Outcome::kPartial);
  EXPECT_EQ(agent.position, (Position{3, 1}));
}

TEST(Crowd, AnEvenWidthArrivesInSinglePrecisionFarFromTheOrigin) {
  const Arena arena(GraphFrom(R"({"grid": {"rows": ["....", "....", "....", "...."],
                                  "frame": {"x": 100, "y": -50, "resolution": 0.05}}})"),
                    {"ogre", {}, {}, 2});
  Agent agent{{100.05, -50.05}, NodeId{10}};
  EXPECT_EQ(WalkAlone(arena, agent, 1, {}).outcome, Outcome::kArrived);
}

TEST(Crowd, ABodyOfAnEvenWidthIsSteeredByItsMiddle) {
  const Arena corridor(GraphFrom("########\n........\n........\n########"), {"ogre", {}, {}, 2});
  EXPECT_EQ(corridor.SteerAlone({{0.5, 1.5}, Position{6.5, 1.5}}).point, (Position{1.5, 1.5}));
  EXPECT_EQ(corridor.SteerAlone({{0.5, 1.5}, NodeId{8 + 6}}, {.smooth = true}).point,
            (Position{6.5, 1.5}));
  EXPECT_EQ(corridor.SteerTo({6.5, 1.5}, Position{6.5, 1.5}).outcome, Outcome::kArrived);
}

TEST(Crowd, AnAgentThatIsCutOffWalksToTheClosestCellThatItCanReach) {
  int cut_off = 0;
  for (unsigned seed = 0; seed < Rounds(40); ++seed) {
    SCOPED_TRACE(seed);
    Field field(seed);
    for (const NodeIndex node : field.graph->nodes()) {
      if (field.graph->position(node).x == 9 || field.graph->position(node).x == 10)
        field.Close(field.graph->id(node));
    }
    const Position goal = field.graph->position(field.AnyNode());
    // One steerer serves agents on both sides, so it must not mix up what each can reach.
    Steerer steerer(field.terrain(), {.smooth = seed % 2 == 0, .allow_partial = true});
    for (int round = 0; round < 6; ++round) {
      const NodeIndex start = field.AnyNode();
      if (field.index.costs->barred(start)) continue;
      double least = INFINITY;
      for (const NodeIndex node : field.graph->nodes()) {
        if (HasRoute(FindHop(field.index, start, node).outcome))
          least = std::min(least, Distance(field.graph->position(node), goal));
      }
      Agent agent{field.graph->position(start), goal};
      Steering answer;
      for (int tick = 0; tick < 300; ++tick) {
        steerer.Steer({&agent, 1}, {&answer, 1});
        if (std::exchange(agent.position, answer.point) == answer.point) break;
      }
      EXPECT_EQ(answer.outcome, least > 0 ? Outcome::kPartial : Outcome::kArrived);
      EXPECT_DOUBLE_EQ(Distance(agent.position, goal), least);
      cut_off += least > 0 ? 1 : 0;
    }
  }
  EXPECT_GT(cut_off, Rounds(40));
}

// The distance from a cell's middle to the segment, on the axis where it is greater. It is convex
// along the segment.
double DistanceOnBothAxes(const Position& a, const Position& b, const Position& middle) {
  const auto at = [&](double fraction) {
    const Position offset = Between(a, b, fraction) - middle;
    return std::max(std::abs(offset.x), std::abs(offset.y));
  };
  double low = 0;
  double high = 1;
  while (high - low > 1e-9) {
    const double third = (high - low) / 3;
    if (at(low + third) < at(high - third)) {
      high -= third;
    } else {
      low += third;
    }
  }
  return at(low);
}

TEST(PlainCells, AgreeWithPlainGeometryAndWithAFreshStartAfterEdits) {
  int clear = 0;
  for (unsigned seed = 0; seed < Rounds(30); ++seed) {
    Field field(seed);
    for (int edits = 0; edits < 20; ++edits) field.EditAtRandom();
    const PlainCells& cells = field.index.costs->plain_cells();
    const PlainCells fresh(*field.index.costs, /*as_uploaded=*/false);
    ASSERT_EQ(cells.has_all_open_cells(), fresh.has_all_open_cells());
    std::vector<Position> left_out;
    for (int y = -1; y <= kFieldSide; ++y) {
      for (int x = -1; x <= kFieldSide; ++x) {
        ASSERT_EQ(cells.Has(x, y), fresh.Has(x, y)) << seed;
        if (!fresh.Has(x, y)) left_out.push_back({static_cast<double>(x), static_cast<double>(y)});
      }
    }
    for (int line = 0; line < 60; ++line) {
      const Position a = field.Anywhere();
      Position b = Between(a, field.Anywhere(), 0.4);
      if (line % 5 == 0) b.y = a.y;
      const double reach = line % 2 == 0 ? 0.51 : 0.8;
      const bool expected = std::ranges::all_of(
          left_out, [&](const Position& cell) { return DistanceOnBothAxes(a, b, cell) > reach; });
      ASSERT_EQ(cells.AreAlong(a, b, reach), expected) << seed;
      clear += expected ? 1 : 0;
    }
  }
  EXPECT_GT(clear, 3 * Rounds(30));
}

}  // namespace
}  // namespace signpost::testing
