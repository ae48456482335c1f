// Edits, repairs, profiles and amendments.
#include "core/graph/edits.h"

#include "core/build/amendment.h"
#include "core/index/compiler.h"
#include "core/index/repair.h"
#include "core/query/routes.h"
#include "tests/support/label_gap.h"
#include "tests/support/matchers.h"
#include "tests/support/sketch.h"
#include "tests/support/world.h"

namespace signpost::testing {
namespace {

using TargetKind = EditTarget::Kind;

void ExpectCostsOf(const PlainMap& map, const Index& index, std::mt19937& random) {
  const NodeIndex start = index.graph->nodes()[random() % index.graph->node_count()];
  const std::vector<double> best = Oracle(map).CostsFrom(Raw(start));
  for (int round = 0; round < 12; ++round) {
    const NodeIndex goal = index.graph->nodes()[random() % best.size()];
    const Path path = FindPath(index, start, goal);
    ASSERT_EQ(path.outcome == Outcome::kUnreachable, std::isinf(best[Raw(goal)]));
    if (path.outcome != Outcome::kFound) continue;
    ASSERT_NEAR(path.cost, best[Raw(goal)],
                best[Raw(goal)] * (index.costs->all_whole() ? 1e-14 : 1e-4));
    ASSERT_NEAR(FindHop(index, start, goal).remaining_cost, path.cost,
                path.cost * (index.costs->all_whole() ? 1e-14 : 1e-4));
  }
}

TEST(Repair, EveryLayerAndProfileAgreesWithBoostAfterEachEdit) {
  for (unsigned seed = 0; seed < Rounds(60) && !HasFailure(); ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    std::mt19937 random(seed);
    World world(random, seed % 4 == 0 ? 200 : 40, static_cast<CostKind>(seed % 5));
    const auto graph = GraphFrom(world.Json());
    std::vector<Index> indexes = {Must(Compile(graph, {}))};
    for (const Profile& profile : graph->profiles())
      indexes.push_back(
          Must(CompileBeside(indexes[0], std::make_shared<Costs>(graph, profile), {})));
    indexes.push_back(Must(SearchOnlyIndex(indexes[0].costs, "test", {})));
    indexes.push_back(WithLabelGap(indexes[0], 1 + seed % 7));
    const Index untouched = indexes[0];
    const PlainMap as_uploaded = world.AsSeenBy("");

    Edits edits;
    for (int step = 0; step < 25 && !HasFailure(); ++step) {
      for (unsigned left = 1 + random() % 3; left > 0; --left)
        Must(edits.Add(*graph, world.RandomEdit(random)));
      const Coverage drift = Edits::Carry(edits.List(), *graph).Differences(edits);
      ASSERT_TRUE(drift.nodes.empty() && drift.arcs.empty()) << "the list must reproduce the edits";
      for (Index& index : indexes) {
        index = Must(ApplyEdits(index, edits, {}));
        if (step % 8 == 7) index = Must(AddTable(index, {}));
        ExpectCostsOf(world.AsSeenBy(index.costs->profile().name), index, random);
      }
      Index hierarchy = indexes[0];
      hierarchy.Skip(LayerKind::kLabels, "test");
      ExpectCostsOf(world.AsSeenBy(""), hierarchy, random);
    }
    ExpectCostsOf(as_uploaded, untouched, random);
  }
}

// Agents cross from one kind of labels to another as memory comes and goes, so even ties must
// agree.
TEST(Repair, NarrowedAndDeferredLabelsGiveTheHopsOfWholeOnes) {
  size_t compared = 0;
  for (unsigned seed = 0; seed < Rounds(80); ++seed) {
    std::mt19937 random(seed);
    World world(random, seed % 2 == 0 ? 200 : 40, static_cast<CostKind>(seed % 5));
    const auto graph = GraphFrom(world.Json());
    Index whole = Must(Compile(graph, {}));
    Index narrowed = WithNarrowedLabels(whole, 1 + seed % 11);
    Index deferred = whole;
    Edits edits;
    for (int step = 0; step < 20; ++step) {
      SCOPED_TRACE(fmt::format("seed {}, step {}", seed, step));
      Must(edits.Add(*graph, world.RandomEdit(random)));
      whole = Must(ApplyEdits(whole, edits, {}));
      narrowed = Must(ApplyEdits(narrowed, edits, {}));
      deferred =
          Must(step % 4 == 3 ? ApplyEdits(deferred, edits, {}) : DeferEdits(deferred, edits, {}));
      if (step % 7 == 6) {
        if (narrowed.narrowed) narrowed = WidenLabels(narrowed, {});
        ExpectCostsOf(world.AsSeenBy(""), narrowed, random);
        narrowed = WithNarrowedLabels(narrowed, 1 + random() % 11);
      }
      ExpectCostsOf(world.AsSeenBy(""), narrowed, random);
      if (!deferred.deferred) ExpectCostsOf(world.AsSeenBy(""), deferred, random);
      for (int round = 0; round < 20; ++round) {
        const NodeIndex start = graph->nodes()[random() % graph->node_count()];
        const NodeIndex goal = graph->nodes()[random() % graph->node_count()];
        const Path path = FindPath(whole, start, goal);
        ASSERT_EQ(FindPath(deferred, start, goal).outcome, path.outcome);
        if (!narrowed.narrowed || narrowed.scale.ToTicks(1) != whole.scale.ToTicks(1)) continue;
        ASSERT_EQ(FindPath(narrowed, start, goal).arcs, path.arcs);
        ASSERT_EQ(FindHop(narrowed, start, goal).arc, FindHop(whole, start, goal).arc);
        ++compared;
      }
    }
  }
  EXPECT_GT(compared, Rounds(80) * 100);
}

TEST(Repair, AClosedNodeKeepsOneSetOfLabelsAndCanStillBeLeft) {
  const auto graph = GraphFrom(RandomGridText(30, 1));
  const Index open = Must(Compile(graph, {}));
  Edits edits;
  Must(edits.Add(*graph, {{TargetKind::kNodeId, 14}, true}));
  const Index repaired = Must(ApplyEdits(open, edits, {}));
  const Index compiled = Must(CompileBeside(open, repaired.costs, {}));
  EXPECT_EQ(compiled.layer(LayerKind::kLabels).bytes(), open.layer(LayerKind::kLabels).bytes());
  for (const Index& index : {repaired, compiled, Must(AddTable(compiled, {}))}) {
    EXPECT_TRUE(std::get<0>(index.typed).shortcuts->symmetric());
    EXPECT_EQ(FindPath(index, graph->FindId(14), graph->FindId(29)).cost, 15);
    EXPECT_EQ(FindHop(index, graph->FindId(14), graph->FindId(0)).next, graph->FindId(13));
    EXPECT_EQ(FindPath(index, graph->FindId(0), graph->FindId(14)).outcome, Outcome::kUnreachable);
  }
}

// A repair must leave exactly the ticks that a compile would, not merely good routes.
TEST(Repair, OnAGridEqualsACompileAndSharesMostMemory) {
  std::mt19937 random(1);
  const auto graph = GraphFrom(RandomGridText(48, 1));
  const Index first = Must(Compile(graph, {}));
  Index index = first;
  Edits edits;
  for (int step = 0; step < 60; ++step) {
    const Edge& edge = graph->edges()[EdgeIndex(random() % graph->edges().size())];
    const TargetKind kind =
        step < 30 ? TargetKind::kEdge
                  : (step % 2 == 0 ? TargetKind::kNodeId : TargetKind::kEdgeDirection);
    Must(edits.Add(*graph, {{kind, graph->id(edge.source), graph->id(edge.target)}, true}));
    if (step % 5 == 4) Must(edits.Add(*graph, {edits.List().front().target, false}));
    index = Must(ApplyEdits(index, edits, {}));
    ASSERT_EQ(index.layer(LayerKind::kLabels).memory, first.layer(LayerKind::kLabels).memory)
        << "it was compiled anew";
    ASSERT_TRUE(step > 0 || index.layer(LayerKind::kLabels).repair_bytes() < first.bytes() / 4);
    const Index fresh = Must(CompileBeside(first, index.costs, {}));
    for (int round = 0; round < 500; ++round) {
      const NodeIndex start = graph->nodes()[random() % graph->node_count()];
      const NodeIndex goal = graph->nodes()[random() % graph->node_count()];
      ASSERT_TRUE(start == goal ||
                  index.router().Distance(start, goal) == fresh.router().Distance(start, goal));
    }
  }
}

Edit Named(const std::string& name, bool closed) {
  return {{TargetKind::kNodeName, 0, 0, name}, closed};
}
Edit Tagged(const std::string& tag, bool closed) { return {{TargetKind::kTag, 0, 0, tag}, closed}; }

std::shared_ptr<const Graph> PitAndPond(bool pit_is_wet) {
  return GraphFrom(fmt::format(
      R"({{"nodes": [{{"name": "pit", "tags": [{}]}}, {{"name": "pond", "tags": ["wet"]}}]}})",
      pit_is_wet ? R"("wet")" : ""));
}

TEST(EditList, OnlyTheSameTargetReplacesAnEdit) {
  const auto graph = Sketch("A-B:1/door B-C:1");
  const Edit shut{{TargetKind::kEdgeName, 0, 0, "door"}, true};
  const Edit open_by_ends{{TargetKind::kEdge, 2, 1}, false};
  Edits edits = Edits::Carry(std::vector{shut, shut}, *graph);
  EXPECT_THAT(edits.List(), ElementsAre(shut));
  Must(edits.Add(*graph, open_by_ends));
  EXPECT_THAT(edits.List(), ElementsAre(shut, open_by_ends));
  EXPECT_TRUE(edits.changes_nothing());
  Must(edits.Add(*graph, {shut.target, false}));
  EXPECT_THAT(edits.History(), IsEmpty());
}

TEST(EditList, AnEditOutlivesTheTagThatCoveredIt) {
  const auto dry = PitAndPond(false);
  const Edits edits =
      Edits::Carry(std::vector{Named("pit", true), Tagged("wet", true)}, *PitAndPond(true));
  EXPECT_TRUE(Edits::Carry(edits.History(), *dry).of(dry->FindName("pit")).closed);
}

TEST(EditList, AnOpeningIsRememberedForATagThatComesToCoverIt) {
  const auto wet = PitAndPond(true);
  const Edits edits =
      Edits::Carry(std::vector{Tagged("wet", true), Named("pit", false)}, *PitAndPond(false));
  EXPECT_THAT(edits.List(), ElementsAre(Tagged("wet", true))) << "so far it overrides nothing";
  EXPECT_FALSE(Edits::Carry(edits.History(), *wet).of(wet->FindName("pit")).closed);
}

TEST(EditList, ARepeatIsNewsOnlyIfItPassesAnEditThatSaysOtherwise) {
  const auto graph = PitAndPond(false);
  const auto repeats = [&](const std::vector<Edit>& before, const Edit& again) {
    const Edits earlier = Edits::Carry(before, *graph);
    Edits later = earlier;
    Must(later.Add(*graph, again));
    return later.OnlyRepeats(earlier);
  };
  EXPECT_TRUE(repeats({Named("pit", true), Named("pond", true)}, Named("pit", true)));
  EXPECT_TRUE(repeats({}, Named("pit", false)));
  EXPECT_FALSE(repeats({Named("pit", true), Tagged("wet", false)}, Named("pit", true)));
  EXPECT_FALSE(repeats({Tagged("wet", true)}, Named("pond", true)));
}

TEST(EditList, OpeningsThatOverrideNothingNeverFillIt) {
  const auto graph = GraphFrom(R"({"grid": {"rows": [")" + std::string(110'000, '.') +
                               R"("]}, "nodes": [{"id": 0, "tags": ["wet"]}]})");
  Edits edits = Edits::Carry(std::vector{Tagged("wet", true)}, *graph);
  for (NodeId cell = 0; cell < 110'000; ++cell) {
    Must(edits.Add(*graph, {{TargetKind::kNodeId, cell}, false}));
    ASSERT_FALSE(edits.over_limit());
  }
  EXPECT_EQ(edits.List().size(), 2);
  EXPECT_TRUE(edits.changes_nothing());
}

TEST(EditList, ACellOrANameThatWasSaidIsFoundAgainUnderAnotherId) {
  const std::vector<Edit> said = {
      {{.kind = TargetKind::kNodeId, .source = 4, .said = {Position{1, 1}}}, true},
      {{TargetKind::kEdge, 1, 2, "", {"B", "C"}}, true}};
  const std::vector<Edit> stored = Must(DecodeEdits(EncodeEdits(said)));
  EXPECT_THAT(Edits::Carry(stored, *GraphFrom(".....\n.....")).List(),
              ElementsAre(Edit{{TargetKind::kNodeId, 6}, true}));
  EXPECT_THAT(Edits::Carry(stored, *Sketch("A-B:1 B-C:1 C-D:1")).List(),
              ElementsAre(Edit{{TargetKind::kEdge, 2, 3}, true}));
}

double CostAcross(const std::string& rows, double width, std::optional<NodeId> closed = {}) {
  const auto graph = GraphFrom(rows);
  Index index = Must(CompileBeside(
      Must(Compile(graph, {})), std::make_shared<Costs>(graph, Profile{"p", {}, {}, width}), {}));
  Edits edits;
  if (closed) Must(edits.Add(*graph, {{TargetKind::kNodeId, *closed}, true}));
  index = Must(ApplyEdits(index, edits, {}));
  const Path path = FindPath(index, graph->FindCell(2, 2), graph->FindCell(10, 2));
  return path.outcome == Outcome::kFound ? path.cost : -1;
}

TEST(Clearance, AnAgentKeepsOutOfGapsThatItDoesNotFit) {
  for (int gap = 1; gap <= 6; ++gap) {
    std::string rows;
    for (int y = 0; y < 12; ++y)
      rows += y >= 5 && y < 5 + gap ? ".............\n" : "......#......\n";
    for (const int width : {1, 2, 3, 5}) {
      EXPECT_EQ(CostAcross(rows, width) > 0, width <= gap) << width << " in " << gap;
      EXPECT_EQ(CostAcross(rows, width, 5 * 13 + 6) > 0, width <= gap - 1)
          << width << " in " << gap << " with a cell closed";
    }
  }
}

TEST(Clearance, EditedCostsEqualThoseOfAMapUploadedThatWay) {
  std::mt19937 random(1);
  const auto graph = GraphFrom(RandomGridText(14, 3));
  const Profile profile{"p", {}, {}, 2};
  auto costs = std::make_shared<const Costs>(graph, profile);
  Edits edits;
  Amendment closures;
  for (const NodeIndex node : graph->nodes()) {
    if (random() % 12 != 0) continue;
    Must(edits.Add(*graph, {{TargetKind::kNodeId, graph->id(node)}, true}));
    closures.add_nodes.push_back({.id = graph->id(node), .move_mod = 1});
    costs = costs->Under(edits).costs;
  }
  const Costs expected(Must(Amend(*graph, closures)), profile);
  for (const ArcIndex arc : graph->heads().keys()) ASSERT_EQ((*costs)[arc], expected[arc]);
}

TEST(Amendment, GivesTheHashOfTheSameMapUploadedWhole) {
  const auto graph = Sketch("A-B:1/door B-C:2 A-C:3 C-D:4");
  const Amendment amendment{{{TargetKind::kEdgeName, 0, 0, "door"},
                             {TargetKind::kEdgeDirection, 2, 3},
                             {TargetKind::kNodeId, 4}},
                            {{.id = 4, .note = {"E", {}}}},
                            {{"E", "A", 7.0}}};
  EXPECT_EQ(HashOf(*Must(Amend(*graph, amendment))), HashOf(*Sketch("C>B:2 A-C:3 A-E:7")));

  const auto grid = GraphFrom("legend ~=3\nmap\n~#~\n~#~");
  EXPECT_EQ(HashOf(*Must(Amend(*grid, {{{TargetKind::kNodeId, 3}}, {{.id = 1}}, {}}))),
            HashOf(*GraphFrom("legend ~=3\nmap\n~.~\n##~")));
  EXPECT_THAT(Amend(*grid, {{{TargetKind::kEdge, 0, 3}}, {}, {}}).status(),
              IsInvalid("remove[0]: a step between two cells"));
  EXPECT_THAT(Amend(*graph, {{}, {}, {{"A", "Q"}}}).status(),
              IsInvalid("edges[0]: target \"Q\" is not a node"));
}

TEST(Repair, AFractionalFactorOnWholeCostsSharesTheLabels) {
  const auto graph = Sketch("A-B:3 B-C:4 A-C:8");
  const Index index = Must(Compile(graph, {}));
  Edits edits;
  Must(edits.Add(*graph, {{EditTarget::Kind::kEdge, 1, 2}, {}, 1.25}));
  const Index edited = Must(ApplyEdits(index, edits, {}));
  EXPECT_EQ(edited.layer(LayerKind::kLabels).memory, index.layer(LayerKind::kLabels).memory);
  EXPECT_EQ(FindHop(edited, graph->FindName("A"), graph->FindName("C")).remaining_cost, 7.75);
}

TEST(Repair, DropsLabelsThatOutgrowTheBudgetAndStaysExact) {
  const auto graph = GraphFrom(RandomGridText(30, 1));
  const Index index = Must(Compile(graph, {}));
  Edits edits;
  Must(edits.Add(*graph, {{TargetKind::kEdge, 14, 15}, true}));
  const Index edited =
      Must(ApplyEdits(index, edits, {.budget = std::make_shared<MemoryBudget>(100)}));
  EXPECT_THAT(edited.layer(LayerKind::kLabels).reason, HasSubstr("free in the memory budget"));
  EXPECT_GT(FindPath(edited, graph->FindId(14), graph->FindId(15)).cost, 2);
}

}  // namespace
}  // namespace signpost::testing
