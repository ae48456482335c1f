#include "core/routing/pathfinder.h"

#include "core/build/embree/ray_caster.h"
#include "tests/support/files.h"
#include "tests/support/matchers.h"
#include "tests/support/sketch.h"

namespace signpost::testing {
namespace {

// hall --- door --- vault     The way by the door is 20 long, and too narrow for a cart.
//   |                 |       The way by the yard is 30 long.
//  gate ----------- yard
Pathfinder Castle() {
  MapSpec spec;
  Must(spec.AddNode({.id = 1, .position = Position{0, 0}, .note = {"hall", {}}}));
  Must(spec.AddNode({.id = 2, .position = Position{10, 0}, .note = {"door", {"narrow"}}}));
  Must(spec.AddNode(
      {.id = 3, .position = Position{20, 0}, .note = {"vault", {}}, .aliases = {"well"}}));
  Must(spec.AddNode({.id = 4, .position = Position{0, 5}, .aliases = {"well"}}));
  Must(spec.AddNode({.id = 5, .position = Position{20, 5}}));
  for (const auto& [source, target] : {std::pair(1, 2), {2, 3}, {1, 4}, {4, 5}, {5, 3}})
    Must(spec.AddEdge({.source = source, .target = target}));
  Must(spec.AddProfile({"cart", {"narrow"}, {}}));
  return Must(Pathfinder::Build(std::move(spec)));
}

TEST(Pathfinder, AsksByIdNameOrPosition) {
  const Pathfinder map = Castle();
  EXPECT_THAT(Must(map.Path(1, 3)).nodes, ElementsAre(1, 2, 3));
  EXPECT_THAT(Must(map.Path("hall", "door")).points, ElementsAre(Position{0, 0}, Position{10, 0}));
  EXPECT_EQ(Must(map.NextHop("hall", 3)).node, 2);
  EXPECT_EQ(Must(map.NextHop(3, "vault")).outcome, Outcome::kArrived);
  EXPECT_EQ(Must(map.ClosestNode({9, 1})), 2);

  const Pathfinder::Route route = Must(map.Path(Position{5, 0}, Position{15, 0}));
  EXPECT_EQ(route.cost, 10);
  EXPECT_THAT(route.nodes, ElementsAre(2));
  EXPECT_THAT(route.points, ElementsAre(Position{5, 0}, Position{10, 0}, Position{15, 0}));
  const Pathfinder::Step step = Must(map.NextHop(2, Position{15, 0}));
  EXPECT_EQ(step.node, std::nullopt);
  EXPECT_EQ(step.point, (Position{15, 0}));
}

TEST(Pathfinder, LinksThroughAMeshIfItIsGivenARayCaster) {
  MapSpec spec;
  Must(spec.AddNode({.id = 1, .position = Position{0, 0}}));
  Must(spec.AddNode({.id = 2, .position = Position{8, 0}}));
  Must(spec.AddNode({.id = 3, .position = Position{4, 3}}));
  // One triangle stands between the first two nodes.
  spec.parts.link_rule = LinkRule{.mesh = {{{4, -1, -1}, {4, 1, -1}, {4, 0, 1}}, {{0, 1, 2}}}};
  EXPECT_THAT(Pathfinder::Build(spec).status(), IsInvalid("needs a ray caster"));
  const Pathfinder map = Must(Pathfinder::Build(spec, {}, {.ray_caster = CastRaysWithEmbree}));
  EXPECT_THAT(Must(map.Path(1, 2)).nodes, ElementsAre(1, 3, 2));
}

TEST(Pathfinder, AHandMadeProfileMayListItsTagsInAnyOrder) {
  const Pathfinder map = Castle();
  const Costs costs(Must(map.index())->graph, {"", {"wet", "steep", "narrow"}, {}});
  EXPECT_TRUE(costs.barred(map.graph().FindName("door")));
}

TEST(Pathfinder, TakesTheNearestNodeOfAnAlias) {
  const Pathfinder map = Castle();
  EXPECT_THAT(Must(map.Path("hall", "well")).nodes, ElementsAre(1, 4));
  EXPECT_THAT(Must(map.Path(5, "well")).nodes, ElementsAre(5, 3));
  EXPECT_EQ(Must(map.Cost(Position{2.5, 0}, "well")), 7.5);
}

TEST(Pathfinder, KeepsToTheProfile) {
  const Pathfinder map = Castle();
  EXPECT_EQ(Must(map.Cost("hall", "vault", "cart")), 30);
  EXPECT_EQ(Must(map.ClosestNode({9, 1}, "cart")), 1);
  EXPECT_THAT(map.Cost(1, 3, "horse").status(), IsInvalid(R"(no profile "horse"; it has "cart")"));
}

TEST(Pathfinder, EditsACopyAndLeavesTheOriginal) {
  Pathfinder original = Castle();
  Must(original.AddTables());
  EXPECT_TRUE(Must(original.index("cart"))->has_table());
  Pathfinder map = original;
  Must(map.SetClosed("door", true));
  EXPECT_EQ(Must(map.Cost(1, 3)), 30);
  EXPECT_EQ(Must(original.Cost(1, 3)), 20);

  Must(map.SetClosed(Position{20, 5}, true));
  EXPECT_EQ(Must(map.Path(1, 3)).outcome, Outcome::kUnreachable);
  EXPECT_EQ(Must(map.Cost(1, 3, "cart")), kNoRoute);
  Must(map.SetClosed(2, false));
  EXPECT_EQ(Must(map.Cost(1, 3)), 20);
  Must(map.ClearEdits());
  EXPECT_EQ(Must(map.Cost(1, 3, "cart")), 30);
}

TEST(Pathfinder, AppliesAllOfAListOfEditsOrNone) {
  Pathfinder map = Castle();
  const Edit mud{.target = {EditTarget::Kind::kEdge, 1, 2}, .cost_factor = 1.5};
  EXPECT_FALSE(map.Apply({mud, {.target = {EditTarget::Kind::kNodeId, 99}, .closed = true}}).ok());
  EXPECT_EQ(Must(map.Cost(1, 3)), 20);
  Must(map.Apply({mud}));
  EXPECT_EQ(Must(map.Cost(1, 3)), 25);
}

TEST(Pathfinder, TellsUnknownPlacesFromBadQuestions) {
  const Pathfinder map = Castle();
  EXPECT_EQ(Must(map.Path(99, 3)).outcome, Outcome::kUnknownStart);
  EXPECT_EQ(Must(map.NextHop(1, "moat")).outcome, Outcome::kUnknownGoal);
  EXPECT_EQ(Must(map.Cost(1, Position{1e6, 0})), kNoRoute);
  EXPECT_THAT(map.Path(Place(), 3).status(), IsInvalid("start: give an id"));
  EXPECT_THAT(map.Path(1, Position{NAN, 0}).status(), IsInvalid("goal: "));
  EXPECT_THAT(Must(Pathfinder::Compile(Sketch("A-B:1"))).ClosestNode({}).status(),
              IsInvalid("no positions"));
}

TEST(Pathfinder, LoadsFiles) {
  const TempFolder folder;
  Pathfinder map = Must(Pathfinder::Load({folder.Write("level.txt", ".#.\n...\n")}));
  EXPECT_EQ(Must(map.Cost(Position{0, 0}, Position{2, 0})), 4);
  EXPECT_THAT(map.SetClosed(Position{1, 0}, true), IsInvalid("the cell (1, 0) is a wall"));
  EXPECT_FALSE(Pathfinder::Load({folder / "missing.txt"}).ok());
}

TEST(Pathfinder, ClosesABinAndNotItsStop) {
  Pathfinder map = Must(Pathfinder::Compile(
      GraphFrom("code: A-01-03\ndepots: [{name: desk, at: A bay 1}]\n"
                "blocks: [{aisles: A-B, aisle_pitch: 4, bays: 6, bay_pitch: 1, levels: 2}]")));
  Must(map.SetClosed("B-03-01", true));
  EXPECT_EQ(Must(map.Path("desk", "B-03-01")).outcome, Outcome::kUnreachable);
  EXPECT_EQ(Must(map.Path("desk", "B-03-02")).outcome, Outcome::kFound);
}

}  // namespace
}  // namespace signpost::testing
