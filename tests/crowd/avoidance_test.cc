// Free bodies keep off each other and the walls, and all get through.
#include <gtest/gtest.h>

#include "tests/support/files.h"
#include "tests/support/moving_ai.h"
#include "tests/support/surfaces.h"
#include "tests/support/throng.h"

namespace signpost::testing {
namespace {

constexpr FreeBody kSoldier{{}, 0.4, 3};

// How far a point is from the nearest wall of a grid, up to a cell.
double GapToWalls(const Grid& grid, const Position& point) {
  double gap = 1;
  for (int64_t y = std::lround(point.y) - 1; y <= std::lround(point.y) + 1; ++y) {
    for (int64_t x = std::lround(point.x) - 1; x <= std::lround(point.x) + 1; ++x) {
      const Position cell{static_cast<double>(x), static_cast<double>(y)};
      const Box box{cell - Position{0.5, 0.5}, cell + Position{0.5, 0.5}};
      if (!grid.IsOpenAt(x, y)) gap = std::min(gap, std::sqrt(box.SquaredDistance(point)));
    }
  }
  return gap;
}

// Walks until all have arrived, and checks every tick. `is_clear` says if a body is off the walls.
void ExpectAllArrive(Throng& throng, int max_ticks,
                     const std::function<bool(const Position&)>& is_clear) {
  for (int tick = 0; throng.CountArrived() < throng.agents.size(); ++tick) {
    const size_t late = std::ranges::find(throng.has_arrived, false) - throng.has_arrived.begin();
    ASSERT_LT(tick, max_ticks) << fmt::format(
        "{} have arrived; body {} is at {}, {}, {}", throng.CountArrived(), late,
        throng.agents[late].position.x, throng.agents[late].position.y,
        throng.agents[late].position.z);
    throng.StepAvoiding();
    ASSERT_EQ(throng.CountOverlapping(), 0) << "tick " << tick;
    for (size_t i = 0; i < throng.agents.size(); ++i) {
      const Position& at = throng.agents[i].position;
      ASSERT_TRUE(is_clear(at)) << fmt::format("tick {}: body {} is at {}, {}, {}", tick, i, at.x,
                                               at.y, at.z);
      ASSERT_LE(Distance(throng.bodies[i].velocity, {}), throng.bodies[i].max_speed * 1.0001);
    }
  }
}

// Each case runs on the grid, on its surface for this body, and on its surface for a point.
class OnCells : public ::testing::TestWithParam<const char*> {
 protected:
  void Load(const MapFile& file) {
    cells_ = Must(ReadMap({file}));
    arena_.emplace(*GetParam() == '\0'
                       ? cells_
                       : Must(ReadMap({file}, RulesOf({{"agent-radius", GetParam()}}))));
  }
  void ExpectToArrive(Throng throng, int max_ticks) const {
    // A body that starts too near to a wall only has to get no nearer.
    for (Agent& agent : throng.agents) {
      if (GapToWalls(*cells_->grid(), agent.position) < kSoldier.radius)
        agent.position = {std::round(agent.position.x), std::round(agent.position.y)};
    }
    for (int tick = 0; tick < 20 && throng.CountOverlapping() > 0; ++tick) throng.StepAvoiding();
    ExpectAllArrive(throng, max_ticks, [&](const Position& at) {
      return GapToWalls(*cells_->grid(), at) > 0.999 * kSoldier.radius;
    });
  }
  void ExpectToArrive(std::vector<Agent> agents, int max_ticks) const {
    ExpectToArrive(Throng(*arena_, std::move(agents), kSoldier), max_ticks);
  }

  std::shared_ptr<const BuiltMap> cells_;
  std::optional<Arena> arena_;
};

INSTANTIATE_TEST_SUITE_P(Avoidance, OnCells, ::testing::Values("", "0.4", "0"));

TEST_P(OnCells, TwoPassHeadOnWithoutSlowing) {
  Load({"hall.txt", "............\n............\n............\n"});
  ExpectToArrive({{{0, 1}, Position{11, 1}}, {{11, 1}, Position{0, 1}}}, 42);
}

TEST_P(OnCells, ARingCrossesThroughItsMiddle) {
  std::string rows;
  for (int row = 0; row < 31; ++row) rows += std::string(31, '.') + "\n";
  Load({"hall.txt", rows});
  std::vector<Agent> agents;
  for (int i = 0; i < 60; ++i) {
    const Position out =
        Position{std::cos(i * std::numbers::pi / 30), std::sin(i * std::numbers::pi / 30)} * 14;
    agents.push_back({Position{15, 15} + out, Position{15, 15} - out});
  }
  ExpectToArrive(agents, 400);
}

TEST_P(OnCells, TwoGroupsTakeTurnsInOneLane) {
  Load({"rooms.txt",
        ".....#####.....\n.....#####.....\n...............\n.....#####.....\n.....#####.....\n"});
  std::vector<Agent> agents;
  for (const double x : Steps(0, 2, 1)) {
    for (const double y : Steps(0, 5, 1))
      agents.insert(agents.end(), {{{x, y}, Position{14 - x, y}}, {{14 - x, y}, Position{x, y}}});
  }
  ExpectToArrive(agents, 1'500);
}

TEST_P(OnCells, AQueueIsPushedBackRoundBends) {
  Load({"bends.txt", "....#.....#....\n....#.###.#....\n......###......\n....#######....\n"});
  std::vector<Agent> agents;
  for (const double x : Steps(0, 3, 1)) {
    for (const double y : Steps(0, 4, 1))
      agents.insert(agents.end(), {{{x, y}, Position{14 - x, y}}, {{14 - x, y}, Position{x, y}}});
  }
  ExpectToArrive(agents, 2'000);
}

TEST_P(OnCells, OneBacksOutOfADeadEndForAnother) {
  Load({"nook.txt", "...####\n.......\n...####\n"});
  ExpectToArrive({{{0, 1}, Position{6, 1}}, {{6, 1}, Position{0, 0}}}, 300);
}

TEST_P(OnCells, AFastBodyFindsANarrowDoor) {
  Load({"door.txt", ".#...\n.#...\n.....\n.#...\n.#...\n"});
  for (const double speed : {6, 8, 15})
    ExpectToArrive(Throng(*arena_, {{{0, 0}, Position{3, 2}}}, {{}, kSoldier.radius, speed}), 30);
}

TEST_P(OnCells, ABodyGoesRoundThoseThatCannotMove) {
  Load({"hall.txt", "..........\n..........\n..........\n..........\n"});
  for (const double y : {0.0, 0.8}) {
    Throng throng(
        *arena_,
        {{{1, y}, Position{9, y}}, {{5, 0.3}, Position{5, 0.3}}, {{5, 1.3}, Position{5, 1.3}}},
        kSoldier);
    throng.bodies[1].max_speed = throng.bodies[2].max_speed = 0;
    ExpectToArrive(throng, 80);
  }
}

TEST_P(OnCells, AGoalBesideAWallIsReachedAsNearAsTheBodyFits) {
  Load({"hall.txt", "....\n....\n"});
  ExpectToArrive({{{0, 1}, Position{3.45, -0.45}}}, 40);
}

TEST_P(OnCells, TwoHundredOnDen520d) {
  REQUIRE_PUBLIC_MAPS();
  Load(Must(LoadMapFile(MovingAiMap("den520d").path())));
  std::mt19937 random(1);
  ExpectToArrive(Throng(*arena_, Rounds(200), kSoldier, random), 2'500);
}

TEST(Avoidance, TwoHundredInTheDungeon) {
  REQUIRE_PUBLIC_MAPS();
  const std::filesystem::path path = DataFolder() / "geometry/dungeon.obj";
  const Arena arena(Must(ReadMapAt({path}, RulesOf({{"up-axis", "y"}}))));
  const LevelFloor floor(path);
  std::mt19937 random(1);
  Throng throng(arena, Rounds(200), {{}, 0.6, 3.5}, random);
  ExpectAllArrive(throng, 6'000, [&](const Position& at) {
    const Location location = arena.At(at);
    return Distance(OnGround(location.point, UpAxis::kY), OnGround(at, UpAxis::kY)) < 1e-3 &&
           location.distance < 0.9 &&
           (floor.GapAt(at) < 1 || floor.GapAt(at + Position{0.2, 0, 0.2}) < 1);
  });
}

TEST(Avoidance, ABodyWiderThanACellKeepsOffTheWallsWhereThereIsRoom) {
  std::string rows;
  for (int row = 0; row < 12; ++row) rows += row < 6 ? "......#.....\n" : "............\n";
  const Arena arena(GraphFrom(rows));
  Throng throng(arena, {{{2, 2}, Position{11, 0}}}, {{}, 0.9, 3});
  ExpectAllArrive(throng, 100,
                  [&](const Position& at) { return GapToWalls(*arena.graph->grid(), at) > 0.899; });
}

TEST(Avoidance, BodiesThatStartInAHeapPart) {
  const Arena arena(GraphFrom("........\n........\n........\n........\n........\n"));
  for (const size_t count : {2, 5, 8, 13, 20}) {
    Throng throng(arena, std::vector<Agent>(count, {{3, 2}, Position{3, 2}}), kSoldier);
    for (int tick = 0; tick < 200; ++tick) throng.StepAvoiding();
    EXPECT_EQ(throng.CountOverlapping(), 0) << count;
  }
}

TEST(Avoidance, BodiesKeepOutOfObstaclesAndClosedCells) {
  std::string rows;
  for (int row = 0; row < 20; ++row) rows += std::string(20, '.') + "\n";
  for (const ReadRules& rules : {ReadRules(), RulesOf({{"agent-radius", "0.4"}})}) {
    Arena arena(Must(ReadMap({{"hall.txt", rows}}, rules)));
    const AreaShape hut{AreaShape::Kind::kBox, {{6.5, 6.5}, {12.5, 12.5}}};
    arena.Apply({{.kind = EditTarget::Kind::kArea, .text = "hut", .said = {hut}}, true});
    std::vector<Agent> agents;
    for (const double y : Steps(2, 18, 1))
      agents.insert(agents.end(), {{{1, y}, Position{17, y}}, {{18, y}, Position{2, y}}});
    Throng throng(arena, agents, kSoldier);
    ExpectAllArrive(throng, 400, [&](const Position& at) {
      return Box{hut.points[0], hut.points[1]}.SquaredDistance(at) > 0.159;
    });
  }
}

TEST(Avoidance, ABodyOfNoSensibleSizeIsUnknownAndTheRestMove) {
  const Arena arena(GraphFrom(".....\n.....\n"));
  Throng throng(arena, {{{0, 0}, Position{4, 0}}, {{0, 1}, Position{4, 1}}}, kSoldier);
  throng.bodies[0].radius = NAN;
  throng.StepAvoiding();
  EXPECT_EQ(throng.answers[0].outcome, Outcome::kUnknownStart);
  EXPECT_EQ(throng.bodies[0].velocity, Position());
  EXPECT_NEAR(throng.bodies[1].velocity.x, 3, 0.01);
}

}  // namespace
}  // namespace signpost::testing
