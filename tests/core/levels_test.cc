// Baked levels: floors above each other, bots on uneven ground, and links with footing.
#include "core/build/report.h"
#include "core/map/encoding.h"
#include "core/surface/ground.h"
#include "tests/support/arena.h"
#include "tests/support/files.h"
#include "tests/support/matchers.h"
#include "tests/support/surfaces.h"

namespace signpost::testing {
namespace {

// A rectangle from (x0, y0) to (x1, y1), whose height runs from z0 to z1 along x.
std::string Slab(double x0, double y0, double x1, double y1, double z0, double z1) {
  return fmt::format("v {0} {1} {4}\nv {2} {1} {5}\nv {2} {3} {5}\nv {0} {3} {4}\nf -4 -3 -2 -1\n",
                     x0, y0, x1, y1, z0, z1);
}

std::string UprightWall(double x, double y0, double y1, double top) {
  return fmt::format("v {0} {1} 0\nv {0} {2} 0\nv {0} {2} {3}\nv {0} {1} {3}\nf -4 -3 -2 -1\n", x,
                     y0, y1, top);
}

// A yard with a ramp up to a bridge, from which a drop and a ladder lead down.
class Bridge : public ::testing::Test {
 protected:
  void Close(const std::string& name, AreaShape shape) {
    arena_.Apply(
        {{.kind = EditTarget::Kind::kArea, .text = name, .said = {std::move(shape)}}, true});
  }
  double Cost(const Position& start, const Position& goal) const {
    return arena_.TripBetween(start, goal).cost;
  }

  Arena arena_{Must(ReadMap(
      {{"yard.obj",
        Slab(0, 0, 60, 30, 0, 0) + Slab(10, 12, 20, 18, 0, 4) + Slab(20, 12, 50, 18, 4, 4)},
       {"yard.json",
        R"({"nodes": [{"name": "end", "position": [49, 15, 4]}, {"name": "below", "position": [53, 15, 0]},
           {"name": "top", "position": [30, 17, 4]}, {"name": "foot", "position": [30, 19, 0]}],
         "edges": [{"source": "end", "target": "below", "one_way": true, "tags": ["jump"]},
                   {"source": "foot", "target": "top", "cost": 30, "name": "ladder"}]})"}},
      RulesOf({{"surface", ""}, {"up-axis", "z"}})))};
};

TEST(Bake, KeepsEveryTurnOfASpiralRamp) {
  constexpr int kSteps = 24;
  std::string obj = Slab(-9, -9, 9, 9, 0, 0);
  for (int step = 0; step < 3 * kSteps; ++step) {
    for (const auto& [radius, end] :
         {std::pair(1, step), {3, step}, {3, step + 1}, {1, step + 1}}) {
      const double angle = 2 * std::numbers::pi * end / kSteps;
      obj += fmt::format("v {} {} {}\n", radius * std::cos(angle), radius * std::sin(angle),
                         3.0 * end / kSteps);
    }
    obj += "f -4 -3 -2 -1\n";
  }
  Arena arena(
      Must(ReadMap({{"spiral.obj", obj}}, RulesOf({{"up-axis", "z"}, {"agent-radius", "0.4"}}))));
  const Position top{0, -2, 8.25};
  EXPECT_NEAR(arena.At(top).distance, 0, 0.1);
  EXPECT_EQ(arena.TripBetween({7, -7, 0}, top).outcome, Outcome::kFound);

  const AreaShape fire{.kind = AreaShape::Kind::kCircle, .points = {{0, 0, 0}}, .radius = 4};
  arena.Apply({{.kind = EditTarget::Kind::kArea, .text = "fire", .said = {fire}}, true});
  EXPECT_EQ(arena.TripBetween({0, 2, 3.75}, top).outcome, Outcome::kFound) << "two turns above it";
  EXPECT_EQ(arena.TripBetween(top, {7, -7, 0}).outcome, Outcome::kUnreachable);
}

TEST(Footing, OnACrateUpstairsIsUpstairs) {
  const std::string crate = Slab(9.5, 9.5, 10.5, 10.5, 4.2, 4.2);
  const Arena arena(
      Must(ReadMap({{"loft.obj", Slab(0, 0, 20, 20, 0, 0) + Slab(0, 0, 20, 20, 3, 3) + crate}},
                   RulesOf({{"up-axis", "z"}}))));
  EXPECT_EQ(arena.At({10, 10, 4.2}).point.z, 3);
}

TEST_F(Bridge, AnObstacleBesideTheRampLeavesTheBridgeOpen) {
  Close("fire", {.kind = AreaShape::Kind::kCircle, .points = {{19, 18, 0}}, .radius = 7});
  EXPECT_NEAR(Cost({40, 15, 4}, {21, 15, 4}), 19, 1e-6);
  EXPECT_EQ(arena_.TripBetween({40, 5, 0}, {21, 15, 0}).outcome, Outcome::kUnreachable);
  EXPECT_GT(Cost({2, 15, 0}, {21, 15, 4}), 30) << "the ramp's foot is in it, so by the ladder";
}

TEST_F(Bridge, AClosedLedgeCanStillBeLeftByItsJump) {
  arena_.Close(arena_.graph->id(arena_.Named("end").node));
  EXPECT_LT(FindTrip(arena_.terrain(), arena_.Named("end"), arena_.Named("below")).cost, 6);
}

TEST_F(Bridge, APositionIsOnItsOwnFloor) {
  EXPECT_EQ(arena_.At({40, 15, 1}).point, (Position{40, 15, 0}));
  EXPECT_EQ(arena_.At({40, 15, 5}).point, (Position{40, 15, 4}));
  EXPECT_EQ(arena_.At({40, 15, 3.9}).point.z, 4) << "feet that have sunk in";
  EXPECT_EQ(arena_.At({40, 17.8, 4}).point.z, 4) << "over the rim";
  EXPECT_NEAR(Cost({40, 5, 0}, {40, 25, 0}), 20, 1e-6);
  EXPECT_GT(Cost({40, 15, 0}, {40, 15, 4}), 50);
}

TEST_F(Bridge, ALineFollowsTheRampAndADropLeadsOneWay) {
  const Trip up = arena_.TripBetween({2, 15, 0}, {40, 15, 4});
  EXPECT_NEAR(up.cost, 38, 1e-6);
  for (size_t i = 1; i < up.line.size(); ++i) {
    const Position middle = Between(up.line[i - 1], up.line[i], 0.5);
    EXPECT_NEAR(middle.z, std::clamp((middle.x - 10) * 0.4, 0.0, 4.0), 0.15);
  }
  EXPECT_NEAR(Cost({45, 15, 4}, {55, 15, 0}), 6 + std::sqrt(32), 1e-6);
  EXPECT_GT(Cost({55, 15, 0}, {45, 15, 4}), 60);
}

TEST_F(Bridge, ABotClimbsTheLadderAndHearsOfIt) {
  for (const double sway : {0.0, 0.1}) {
    Agent bot{{30, 25, 0}, Position{32, 15, 4}};
    int ticks_on_ladder = 0;
    Steering answer = arena_.SteerAlone(bot, {0.3});
    for (int tick = 0; answer.outcome == Outcome::kFound;
         ++tick, answer = arena_.SteerAlone(bot, {0.3})) {
      ASSERT_LT(tick, 80);
      ticks_on_ladder += answer.arc != kNoArc ? 1 : 0;
      bot.position = Between(bot.position, answer.point,
                             std::min(1.0, 0.25 / Distance(bot.position, answer.point)));
      bot.position.x += tick % 2 == 0 ? sway : -sway;
      if (sway > 0) bot.heading = answer.next;
    }
    EXPECT_EQ(answer.outcome, Outcome::kArrived);
    EXPECT_GE(ticks_on_ladder, 15);
  }
}

TEST_F(Bridge, AnObstacleIsGrownAndBlocksOnlyItsOwnFloor) {
  Close("fire", {AreaShape::Kind::kCircle, {{40, 15, 4}}, 6});
  EXPECT_NEAR(Cost({40, 5, 0}, {40, 25, 0}), 20, 1e-6);
  EXPECT_EQ(Cost({25, 15, 4}, {48, 15, 4}), kNoRoute);
  Close("crate", {AreaShape::Kind::kBox, {{24, 14, 0}, {26, 16, 1}}});
  EXPECT_NEAR(Cost({22, 15, 4}, {28, 15, 4}), 6, 1e-6);
  const Trip round = arena_.TripBetween({25, 5, 0}, {25, 25, 0});
  ASSERT_GT(round.line.size(), 2);
  for (const Position& point : std::span(round.line).subspan(1, round.line.size() - 2))
    EXPECT_NEAR(std::sqrt((Box{{24, 14, 0}, {26, 16, 0}}).SquaredDistance(point)), 0.606, 0.007);
  EXPECT_EQ(Cost({25, 5, 0}, {25, 15, 0}), kNoRoute);
  EXPECT_NEAR(Cost({25, 14.5, 0}, {25, 5, 0}), 9.5, 1e-3) << "it walks out";
}

TEST_F(Bridge, RefusesWhatASurfaceCannotHave) {
  const auto add = [&](const Edit& edit) { return arena_.edits.Add(*arena_.graph, edit); };
  const auto circle = [](const Position& center) {
    return EditTarget{.kind = EditTarget::Kind::kArea,
                      .text = "a",
                      .said = {AreaShape{AreaShape::Kind::kCircle, {center}, 1}}};
  };
  EXPECT_THAT(add({circle({5, 5, 0}), std::nullopt, 3}), IsInvalid("serve a grid"));
  EXPECT_THAT(add({circle({5, 5, 40}), true}), IsInvalid("above or below"));
  EXPECT_THAT(add({circle({500, 5, 0}), true}), IsInvalid("outside the map"));
  EXPECT_THAT(add({{EditTarget::Kind::kNodeId, -1}, true}), IsInvalid("close an area"));
}

class PublicLevel : public ::testing::TestWithParam<std::string> {
 protected:
  std::filesystem::path Path() const { return DataFolder() / "geometry" / (GetParam() + ".obj"); }
  std::shared_ptr<const BuiltMap> Baked() const {
    return Must(ReadMapAt({Path()}, RulesOf({{"up-axis", "y"}})));
  }

  std::mt19937 random_{1};
};

TEST_P(PublicLevel, TwoHundredBotsArriveAndNeverLeaveTheGround) {
  REQUIRE_PUBLIC_MAPS();
  const Arena arena(Baked());
  const LevelFloor floor(Path());
  const std::vector<Position> places =
      RandomGround(*arena.graph, 2 * Rounds(200), random_, /*island=*/0);
  double gaps = 0;
  int ticks = 0;
  for (size_t i = 0; i < places.size(); i += 2) {
    Agent bot{places[i], places[i + 1]};
    const SteerOptions options{.arrive_radius = i % 4 == 0 ? 0 : 0.25};
    const double length = arena.TripBetween(places[i], places[i + 1]).cost;
    double walked = 0;
    for (Steering answer = arena.SteerAlone(bot, options); answer.outcome != Outcome::kArrived;
         answer = arena.SteerAlone(bot, options)) {
      ASSERT_EQ(answer.outcome, Outcome::kFound) << "bot " << i / 2;
      const Position next = Between(bot.position, answer.point,
                                    std::min(1.0, 0.4 / Distance(bot.position, answer.point)));
      walked += Distance(OnGround(next, UpAxis::kY), OnGround(bot.position, UpAxis::kY)) + 1e-4;
      ASSERT_LT(walked, 1.02 * length + 0.5) << fmt::format(
          "bot {} at {},{},{} is sent to {},{},{}", i / 2, bot.position.x, bot.position.y,
          bot.position.z, answer.point.x, answer.point.y, answer.point.z);
      bot.position = {static_cast<float>(next.x), static_cast<float>(next.y),
                      static_cast<float>(next.z)};
      bot.mark = answer.mark;
      ASSERT_LT(floor.GapAt(next), kDefaultClimb) << next.x << "," << next.y << "," << next.z;
      gaps += floor.GapAt(next);
      ++ticks;
    }
  }
  EXPECT_LT(gaps / ticks, 0.06);
}

TEST_P(PublicLevel, DetourReachesTheSameAndIsNeverShorter) {
  REQUIRE_PUBLIC_MAPS();
  const auto level = Baked();
  const Arena arena(level);
  DetourMesh detour(*level);
  const std::vector<Position> places = RandomGround(*level, 2 * Rounds(1'500), random_);
  int routes = 0;
  for (size_t i = 0; i < places.size(); i += 2) {
    const double ours = arena.TripBetween(places[i], places[i + 1]).cost;
    const double theirs = detour.Length(detour.Locate(places[i]), detour.Locate(places[i + 1]));
    ASSERT_EQ(std::isinf(ours), std::isinf(theirs)) << "pair " << i / 2;
    ASSERT_LE(ours, theirs * 1.0001 + 1e-4) << "pair " << i / 2;
    routes += std::isinf(ours) ? 0 : 1;
  }
  EXPECT_GT(routes, Rounds(1'500) / 10);
}

TEST_P(PublicLevel, LinksBetweenNodesOnItsFloorCanBeWalked) {
  REQUIRE_PUBLIC_MAPS();
  const LevelFloor floor(Path());
  std::string nodes = "id,x,y,z\n";
  for (int id = 0; const Position& place : RandomGround(*Baked(), Rounds(500), random_))
    nodes += fmt::format("{},{},{},{}\n", id++, place.x, place.y, place.z);
  // The links along which the ground ever drops or rises by more than a step within a hand's
  // breadth.
  const auto count_unwalkable = [&](const char* sight_only) {
    const auto graph = Must(ReadMap({{"nodes.csv", nodes}, Must(LoadMapFile(Path()))},
                                    RulesOf({{"link", "12"},
                                             {"eye-height", "1.5"},
                                             {"up-axis", "y"},
                                             {"sight-only", sight_only}})));
    EXPECT_GT(graph->edges().size(), graph->node_count() / 10);
    return std::ranges::count_if(graph->edges(), [&](const Edge& edge) {
      const Position& from = graph->position(edge.source);
      const Position& to = graph->position(edge.target);
      Position feet = from;
      for (int step = 1, misses = 0; step <= 100; ++step) {
        const Position above{std::lerp(from.x, to.x, step / 100.0), feet.y + 0.5,
                             std::lerp(from.z, to.z, step / 100.0)};
        const double gap = floor.GapAt(above);
        misses = gap > kDefaultClimb + 0.65 ? misses + 1 : 0;
        if (misses * Distance(from, to) / 100 > 0.25) return true;
        if (misses == 0)
          feet.y = above.y + (floor.GapAt(above + Position{0, gap, 0}) < 1e-6 ? gap : -gap);
      }
      return std::abs(feet.y - to.y) > kDefaultClimb;
    });
  };
  EXPECT_EQ(count_unwalkable("false"), 0);
  if (GetParam() != "undulating" && !SIGNPOST_SANITIZED) {
    EXPECT_GT(count_unwalkable("true"), 10);
  }
}

INSTANTIATE_TEST_SUITE_P(All, PublicLevel, ::testing::Values("dungeon", "nav_test", "undulating"));

std::shared_ptr<const BuiltMap> Linked(const std::string& obj, const std::string& far_end,
                                       RuleTexts rules = {}) {
  return Must(ReadMap({{"n.csv", "name,x,y,z\na,1,2,1.5\nb," + far_end + "\n"}, {"m.obj", obj}},
                      RulesOf(rules)));
}

TEST(Footing, ALinkCrossesNoPitLedgeOrFence) {
  const std::string near = Slab(0, 0, 4, 9, 0, 0);
  const auto links = [&](const std::string& more, const std::string& far_end = "9,2,1.5") {
    return Linked(near + more, far_end)->edges().size();
  };
  EXPECT_EQ(links(Slab(4, 0, 10, 9, 0, 0)), 1);
  EXPECT_EQ(links(Slab(4.05, 0, 10, 9, 0, 0)), 1) << "a crack";
  EXPECT_EQ(links(Slab(5, 0, 10, 9, 0, 0)), 0) << "a gap";
  EXPECT_EQ(links(Slab(4, 0, 5, 9, -3, -3) + Slab(5, 0, 10, 9, 0, 0)), 0) << "a pit";
  EXPECT_EQ(links(UprightWall(4, 0, 9, 0.5) + Slab(4, 0, 10, 9, 0.5, 0.5)), 1) << "a step";
  EXPECT_EQ(links(Slab(4, 0, 10, 9, -2, -2), "9,2,0"), 0) << "a ledge";
  EXPECT_EQ(links(Slab(4, 0, 10, 9, 0, -3), "9,2,-1"), 1) << "a ramp";
  EXPECT_EQ(links(Slab(4, 0, 10, 9, 0, 0) + UprightWall(4, 0, 9, 1.2)), 0) << "a fence";
  EXPECT_EQ(links(Slab(4, 0, 10, 9, 0, 0) + Slab(8, 0, 10, 9, 3, 3), "8.2,2,4.5"), 0)
      << "a balcony";
}

TEST(Footing, SightAloneIsAChoiceThatIsStored) {
  const std::string gap = Slab(0, 0, 4, 9, 0, 0) + Slab(5, 0, 10, 9, 0, 0);
  EXPECT_EQ(
      Must(ReadStoredMap(EncodeMap(*Linked(gap, "9,2,1.5", {{"sight-only", ""}}))))->edges().size(),
      1);
  EXPECT_EQ(Must(ReadStoredMap(EncodeMap(*Linked(gap, "9,2,1.5"))))->edges().size(), 0);
}

}  // namespace
}  // namespace signpost::testing
