// PlanMoves: nobody collides, and everybody gets through.
#include <gmock/gmock.h>

#include "tests/support/arena.h"
#include "tests/support/files.h"
#include "tests/support/fleet.h"
#include "tests/support/moving_ai.h"
#include "tests/support/oracle.h"
#include "tests/support/surfaces.h"

namespace signpost::testing {
namespace {

// A drawing in which each unit is a capital letter, and its goal the small one. A unit without a
// small letter is at its goal.
struct Yard {
  explicit Yard(const std::string& drawing, double width = 0, const char* neighbours = "4")
      : arena(MapOf(drawing, neighbours), OfWidth(width)) {
    std::string cells = drawing;
    std::erase(cells, '\n');
    const auto node_of = [&](char letter) {
      return arena.graph->FindId(static_cast<NodeId>(cells.find(letter)));
    };
    for (char letter = 'A'; cells.find(letter) != std::string::npos; ++letter) {
      const NodeIndex goal = node_of(static_cast<char>(std::tolower(letter)));
      fleet.units.push_back(
          {&arena.index, node_of(letter), goal != kNoNode ? goal : node_of(letter)});
    }
  }
  static std::shared_ptr<const BuiltMap> MapOf(std::string drawing, const char* neighbours) {
    std::ranges::replace_if(drawing, [](char c) { return std::isalpha(c) != 0; }, '.');
    return Must(ReadMap({{"yard.txt", drawing}}, RulesOf({{"neighbors", neighbours}})));
  }
  void SwapGoals() {
    fleet.units[0].goal = fleet.units[1].node;
    fleet.units[1].goal = fleet.units[0].node;
  }

  Arena arena;
  Fleet fleet;
};

std::vector<NodeIndex> AllNodes(const Graph& graph) {
  std::vector<NodeIndex> nodes(graph.node_count());
  std::ranges::copy(graph.nodes(), nodes.begin());
  return nodes;
}

// Gives a unit a new goal whenever it arrives. Returns the most steps that one took.
int LongestTrip(Fleet& fleet, const std::vector<NodeIndex>& goals, int steps,
                std::mt19937& random) {
  std::vector<int> since(fleet.units.size());
  int longest = 0;
  for (int step = 0; step < steps; ++step) {
    for (size_t i = 0; i < fleet.units.size(); ++i) {
      Mover& unit = fleet.units[i];
      longest = std::max(longest, ++since[i]);
      if (unit.node != unit.goal) continue;
      since[i] = 0;
      unit.goal = goals[random() % goals.size()];
    }
    const std::string fault = fleet.Step();
    if (fault.empty()) continue;
    ADD_FAILURE() << "step " << step << ": " << fault;
    return steps;
  }
  return longest;
}

TEST(Moves, TwoPassInACorridorWhereverItsLayByIs) {
  for (const size_t width : {1, 2, 3}) {
    for (size_t lay_by = 2 * width; lay_by <= 22 - 3 * width; ++lay_by) {
      SCOPED_TRACE(fmt::format("width {}, lay-by at {}", width, lay_by));
      std::string drawing;
      for (size_t row = 0; row < 2 * width; ++row) {
        std::string cells(22, row < width ? '.' : '#');
        cells.replace(lay_by, width, width, '.');
        if (row == (width - 1) / 2)
          std::tie(cells[row], cells[21 - width / 2]) = std::pair('A', 'B');
        drawing += cells + "\n";
      }
      Yard yard(drawing, width > 1 ? static_cast<double>(width) : 0);
      yard.SwapGoals();
      EXPECT_EQ(yard.fleet.Settle(100), "");
    }
  }
}

TEST(Moves, ThoseAtTheirGoalsMakeWayAndReturn) {
  for (const char* drawing : {"A..B...a\n#####.##\n", "A....B.a\n##.#####\n",
                              "...#####\nA..BCD.a\n...#####\n", "b..#####\nA..aCDEB\n...#####\n"}) {
    Yard yard(drawing);
    EXPECT_EQ(yard.fleet.Settle(200), "") << drawing;
    EXPECT_EQ(yard.fleet.Step(), "");
    for (const MoverStep& move : yard.fleet.moves) EXPECT_EQ(move.outcome, Outcome::kArrived);
  }
}

TEST(Moves, WideBodiesStepAsideInTheOpen) {
  for (const char* neighbours : {"4", "8"}) {
    const std::string empty(16, '.');
    Yard yard(fmt::format("{0}\n{0}\n{0}\n{0}\n.A............B.\n{0}\n{0}\n{0}\n", empty), 3,
              neighbours);
    yard.SwapGoals();
    EXPECT_EQ(yard.fleet.Settle(30), "");
  }
}

TEST(Moves, ARobotGoesRoundAOneWayLoopToLetAnotherOutOfAStation) {
  const Arena arena(Sketch("J>K:1 K>L:1 L>M:1 M>J:1 J-S:1"));
  const auto node = [&](const char* name) { return arena.graph->FindName(name); };
  Fleet fleet{{{&arena.index, node("J"), node("S"), 9}, {&arena.index, node("S"), node("L")}}};
  EXPECT_EQ(fleet.Settle(20), "");
}

TEST(Moves, NobodyIsPushedWhereItCannotComeBackFrom) {
  const Arena arena(Sketch("A-B:1 B-C:1 B>T:1"));
  const auto node = [&](const char* name) { return arena.graph->FindName(name); };
  Fleet fleet{{{&arena.index, node("A"), node("C")}, {&arena.index, node("B"), node("B")}}};
  for (int step = 0; step < 20; ++step) {
    ASSERT_EQ(fleet.Step(), "");
    ASSERT_NE(fleet.units[1].node, node("T"));
  }
}

TEST(Moves, OddOnesGetAnOutcomeAndTheRestMove) {
  Yard yard("A...a#b\nB....#.\nC...c#.\n");
  std::vector<Mover>& units = yard.fleet.units;
  units.push_back(units[2]);
  units.push_back({&yard.arena.index, kNoNode, units[0].goal});
  units.push_back({&yard.arena.index, yard.arena.graph->FindCell(2, 1), kNoNode});
  const std::vector<MoverStep> moves = PlanMoves(units);
  std::vector<Outcome> outcomes(moves.size());
  std::ranges::transform(moves, outcomes.begin(), &MoverStep::outcome);
  using enum Outcome;
  EXPECT_THAT(outcomes, ::testing::ElementsAre(kFound, kUnreachable, kOverlapping, kOverlapping,
                                               kUnknownStart, kUnknownGoal));
  EXPECT_EQ(moves[0].next, yard.arena.graph->FindCell(1, 0));
  EXPECT_NE(moves[2].next, moves[3].next);
}

TEST(Moves, WideBodiesThatOverlapPartEvenInADeadEnd) {
  Yard yard("AB....\n......\n", 2);
  for (int step = 0;
       step < 20 && (step == 0 || yard.fleet.moves[0].outcome == Outcome::kOverlapping); ++step)
    yard.fleet.Take(PlanMoves(yard.fleet.units));
  EXPECT_NE(yard.fleet.moves[0].outcome, Outcome::kOverlapping);
}

TEST(Moves, AUnitWalksOutOfAClosureThatFormsRoundIt) {
  Yard yard("......a\n.......\n..A....\n.......\n.......\n");
  const AreaShape hut{AreaShape::Kind::kBox, {{0.6, 0.6}, {3.4, 3.4}}};
  yard.arena.Apply({{.kind = EditTarget::Kind::kArea, .text = "hut", .said = {hut}}, true});
  for (int step = 0; step < 12; ++step) yard.fleet.Take(PlanMoves(yard.fleet.units));
  EXPECT_EQ(yard.fleet.moves[0].outcome, Outcome::kArrived);
}

TEST(Moves, NoneCollideOnRandomGridsWithMixedWidthsAndClosures) {
  for (unsigned seed = 0; seed < Rounds(40); ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    std::string rows = RandomGridText(24, seed);
    for (char& cell : rows) cell = cell != '\n' && random() % 4 != 0 ? '.' : cell;
    const auto map = Must(ReadMap(
        {{"grid.txt", rows}}, RulesOf({{"neighbors", seed % 2 == 0 ? "4" : "8"},
                                       {"corner-cutting", seed % 3 == 0 ? "always" : "never"}})));
    std::array arenas = {Arena(map), Arena(map, OfWidth(2)), Arena(map, OfWidth(3))};
    for (Arena& arena : arenas) arena.Close(seed % 24);
    std::vector<const Index*> kinds(seed % 4 < 2 ? 200 : 40, &arenas[0].index);
    for (size_t i = 0; seed % 4 >= 2 && i < 16; ++i) kinds[i] = &arenas[1 + i % 2].index;
    const std::vector<NodeIndex> nodes = MainNodes(arenas[0].index);
    Fleet fleet;
    fleet.Scatter(kinds, nodes, random);
    LongestTrip(fleet, nodes, 100, random);
    EXPECT_TRUE(std::ranges::equal(PlanMoves(fleet.units), PlanMoves(fleet.units), {},
                                   &MoverStep::next, &MoverStep::next));
  }
}

TEST(Moves, NoneCollideOnRandomDirectedGraphs) {
  for (unsigned seed = 0; seed < Rounds(150); ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const Arena arena(
        RandomMap(random, 60, static_cast<CostKind>(seed % kCostKindCount)).ToGraph());
    const std::vector<NodeIndex> nodes = AllNodes(*arena.graph);
    Fleet fleet;
    fleet.Scatter(std::vector(1 + nodes.size() / 2, &arena.index), nodes, random);
    LongestTrip(fleet, nodes, 60, random);
  }
}

TEST(Moves, NoneCollideOnTheLifExamples) {
  REQUIRE_PUBLIC_MAPS();
  std::mt19937 random(1);
  int maps = 0;
  for (const auto& file : std::filesystem::directory_iterator(DataFolder() / "lif")) {
    SCOPED_TRACE(file.path());
    const auto map = ReadMapAt({file.path()});
    if (!map.ok()) continue;
    ++maps;
    const Arena arena(*map, (*map)->profiles().empty() ? Profile() : (*map)->profiles()[0]);
    const std::vector<NodeIndex> nodes = AllNodes(**map);
    Fleet fleet;
    fleet.Scatter(std::vector(2 + nodes.size() / 4, &arena.index), nodes, random);
    LongestTrip(fleet, nodes, 200, random);
  }
  EXPECT_GT(maps, 15);
}

TEST(Moves, AHundredKeepArrivingInAMazeOfOneLane) {
  REQUIRE_PUBLIC_MAPS();
  const Arena arena(
      Must(ReadMapAt({MovingAiMap("maze-128-128-1").path()}, RulesOf({{"neighbors", "4"}}))));
  const std::vector<NodeIndex> nodes = MainNodes(arena.index);
  std::mt19937 random(1);
  Fleet fleet;
  fleet.Scatter(std::vector(100, &arena.index), nodes, random);
  EXPECT_LT(LongestTrip(fleet, nodes, Rounds(10'000), random), 3'000);
}

}  // namespace
}  // namespace signpost::testing
