#include <algorithm>
#include <cmath>
#include <set>

#include "core/build/amendment.h"
#include "core/build/built_map.h"
#include "core/build/embree/ray_caster.h"
#include "core/build/report.h"
#include "core/formats/map_files.h"
#include "core/graph/components.h"
#include "core/graph/costs.h"
#include "core/index/spatial_index.h"
#include "core/map/encoding.h"
#include "core/map/hash.h"
#include "tests/support/matchers.h"
#include "tests/support/oracle.h"
#include "tests/support/sketch.h"

namespace signpost::testing {
namespace {

constexpr const char* kEveryFeature = R"({
  "up_axis": "y", "grid": {"rows": ["..~", ".#."], "rules": {"terrain_costs": {"~": 3}}},
  "nodes": [{"id": 0, "name": "door", "tags": ["b", "a"], "move_mod": 0.25},
            {"id": -7, "position": {"x": 1.5, "y": -2, "z": 3}}, {"name": "limbo"}],
  "edges": [{"source": -7, "target": 0}, {"source": "limbo", "target": 5, "cost": 0, "one_way": true, "name": "gate", "tags": ["t"]}],
  "profiles": [{"name": "p", "avoid_tags": ["a"], "tag_factors": {"t": 2}}]})";

TEST(Hash, IgnoresRowOrderAndWhichEndComesFirst) {
  for (unsigned seed = 0; seed < 50; ++seed) {
    std::mt19937 random(seed);
    PlainMap map = RandomMap(random, 30, CostKind::kTies);
    const std::string hash = HashOf(*map.ToGraph());
    std::ranges::shuffle(map.links, random);
    for (PlainMap::Link& link : map.links) {
      if (!link.one_way) std::swap(link.source, link.target);
    }
    EXPECT_EQ(HashOf(*map.ToGraph()), hash);
  }
}

TEST(Hash, ChangesWithEveryPartOfTheMap) {
  const std::vector<std::pair<std::string, std::string>> changes = {
      {"\"y\",", "\"x\","},
      {"..~", ".~~"},
      {"\"~\": 3", "\"~\": 4"},
      {"\"rules\": {", "\"rules\": {\"neighbors\": 4, "},
      {"door", "hatch"},
      {"\"b\"", "\"c\""},
      {"0.25", "0.5"},
      {"1.5", "1.6"},
      {"\"cost\": 0", "\"cost\": 1"},
      {"true", "false"},
      {"gate", "gates"},
      {"[\"t\"]", "[]"},
      {"\"t\": 2", "\"t\": 3"},
      {"[\"a\"]", "[]"}};
  std::set<std::string> hashes = {HashOf(*GraphFrom(kEveryFeature))};
  for (const auto& [from, to] : changes) {
    std::string text = kEveryFeature;
    text.replace(text.find(from), from.size(), to);
    EXPECT_TRUE(hashes.insert(HashOf(*GraphFrom(text))).second) << from;
  }
}

// Stored maps are found by their hashes, and clients keep ids derived from names.
TEST(Hash, NeverChanges) {
  EXPECT_EQ(HashOf(*GraphFrom(kEveryFeature)),
            "6335c79f2de9bcf089dca20dea502eddfa7d55190badfaa6209e720894bc059d");
  EXPECT_EQ(IdFromName("abc"), 0xba7816bf8f01cfeaULL >> 11);  // From SHA-256's published example.
}

TEST(Encoding, RoundTrips) {
  const std::string bytes = EncodeMap(*GraphFrom(kEveryFeature));
  EXPECT_EQ(EncodeMap(*Must(ReadStoredMap(bytes))), bytes);
}

TEST(Encoding, NeverTakesDamagedBytesForTheSameMap) {
  const std::string bytes = EncodeMap(*GraphFrom(kEveryFeature));
  for (size_t bit = 0; bit < bytes.size() * 8; ++bit) {
    std::string damaged = bytes;
    damaged[bit / 8] = static_cast<char>(damaged[bit / 8] ^ (1 << bit % 8));
    for (const std::string& input : {damaged, bytes.substr(0, bit / 8)}) {
      const auto graph = ReadStoredMap(input);
      // The sign of a zero is the one bit that carries nothing.
      EXPECT_TRUE(!graph.ok() || EncodeMap(**graph) != bytes || bit % 8 == 7) << bit;
    }
  }
}

TEST(Builder, TakesAnyInt64AsAnId) {
  MapSpec spec;
  for (const NodeId id : {INT64_MAX, NodeId{0}, INT64_MIN}) Must(spec.AddNode({.id = id}));
  const auto graph = Must(ReadStoredMap(EncodeMap(*Must(BuildMap(std::move(spec))))));
  for (const NodeId id : {INT64_MAX, NodeId{0}, INT64_MIN})
    EXPECT_EQ(graph->id(graph->FindId(id)), id);
  EXPECT_EQ(graph->FindId(1), kNoNode);
}

TEST(Builder, RefusesADerivedIdThatIsTaken) {
  MapSpec spec;
  Must(spec.AddNode({.id = IdFromName("dock")}));
  Must(spec.AddNode({.note = {"dock", {}}}));
  EXPECT_THAT(BuildMap(std::move(spec)).status(), IsInvalid("derived from the name \"dock\""));
}

TEST(MapSpec, IsAValueThatCanBeBuiltAgain) {
  MapSpec spec;
  Must(spec.AddNode({.note = {"dock", {"wet"}}, .aliases = {"quay"}}));
  Must(spec.AddNode({.id = 2}));
  Must(spec.AddEdge({.source = "dock", .target = 2, .cost = 3}));
  spec.parts.profiles = {{"cart", {"wet", "stairs"}, {}}};
  MapSpec larger = spec;
  Must(larger.AddNode({.id = 3}));
  EXPECT_EQ(Must(BuildMap(larger))->node_count(), 3);
  EXPECT_EQ(HashOf(*Must(BuildMap(spec))), HashOf(*GraphFrom(R"({
      "nodes": [{"id": 2}, {"name": "dock", "tags": ["wet"], "aliases": ["quay"]}],
      "edges": [{"source": 2, "target": "dock", "cost": 3}],
      "profiles": [{"name": "cart", "avoid_tags": ["stairs", "wet"]}]})")));
}

TEST(MapSpec, HasItsAssignedPartsCheckedByTheBuild) {
  MapSpec spec;
  spec.grid = Grid{.width = 2, .height = 2, .terrain_costs = {1}, .cells = {1, 1, 1}};
  EXPECT_THAT(BuildMap(spec).status(), IsInvalid("do not match its size"));
  spec.grid->cells.push_back(Grid::kWall);
  EXPECT_EQ(Must(BuildMap(spec))->node_count(), 3);
  spec.parts.profiles = {{"cart", {}, {}}, {"cart", {}, {}}};
  EXPECT_THAT(BuildMap(spec).status(), IsInvalid("two profiles named"));
}

TEST(MapSpec, NeedsARayCasterOnlyForAMesh) {
  MapSpec spec;
  for (const NodeId id : {0, 2})
    Must(spec.AddNode({.id = id, .position = Position{static_cast<double>(id), 0}}));
  LinkRule& rule = spec.parts.link_rule.emplace();
  EXPECT_EQ(Must(BuildMap(spec))->edges().size(), 1);
  rule.mesh = {{{1, -9, -9}, {1, 9, -9}, {1, 0, 9}}, {{0, 1, 2}}};
  EXPECT_THAT(BuildMap(spec).status(), IsInvalid("a mesh needs a ray caster"));
  const auto walled = Must(BuildMap(spec, {.ray_caster = CastRaysWithEmbree}));
  EXPECT_EQ(walled->edges().size(), 0);
  EXPECT_EQ(HashOf(*Must(Amend(*walled, {}))), HashOf(*walled));
}

TEST(Builder, CostsAnEdgeByLengthAndMoveMod) {
  const auto graph = Sketch("A(0,0,0) B(2,3,6) B%0.5 A-B");
  EXPECT_EQ(graph->cost(graph->arcs(graph->FindName("A")).front()), 14);
  EXPECT_EQ(graph->cost(graph->arcs(graph->FindName("B")).front()), 7);
  EXPECT_EQ(Sketch("A-B")->edges().front().cost, 1);
}

TEST(Builder, StatesItsLimitsOnText) {
  MapSpec spec;
  EXPECT_TRUE(spec.AddNode({.note = {std::string(kMaxTextBytes, 'a'), {}}}).ok());
  EXPECT_THAT(spec.AddNode({.note = {std::string(kMaxTextBytes + 1, 'a'), {}}}),
              IsError(Code::kResourceExhausted, "the limit is 256"));
  EXPECT_THAT(spec.AddNode({.note = {"\xff\n", {}}}), IsInvalid("\"\\xff\\x0a\" is not UTF-8"));
}

TEST(Components, StrongOnesAreExactlyTheMutuallyReachable) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    std::mt19937 random(seed);
    const PlainMap map = RandomMap(random, 40, CostKind::kTies);
    const Oracle oracle(map);
    const Costs arcs(map.ToGraph());
    const Components components =
        StrongComponents(arcs.graph(), [&](ArcIndex arc) { return arcs.open(arc); });
    std::vector<std::vector<double>> costs(map.move_mods.size());
    for (size_t node = 0; node < costs.size(); ++node) costs[node] = oracle.CostsFrom(node);
    for (const NodeIndex a : components.of_node.keys()) {
      for (const NodeIndex b : components.of_node.keys()) {
        ASSERT_EQ(components.of_node[a] == components.of_node[b],
                  !std::isinf(costs[Raw(a)][Raw(b)] + costs[Raw(b)][Raw(a)]));
      }
    }
  }
}

std::vector<std::string> Summary(const Graph& graph, const Report::Regions& regions) {
  std::vector<std::string> names;
  names.reserve(regions.largest.size());
  for (const Report::Region& region : regions.largest) {
    names.push_back(graph.note(region.examples.front()).name + std::to_string(region.size));
  }
  return names;
}

TEST(Report, FindsUnlinkedNodesNetsTrapsAndRegionsWithNoEntry) {
  const auto graph = Sketch("A-B B-C C>P P-Q E>A  X>Y  L M-M  Z%1 Z-A");
  const Report report = MakeReport(Costs(graph));
  EXPECT_THAT(report.unlinked, ElementsAre(graph->FindName("L"), graph->FindName("M")));
  EXPECT_THAT(Summary(*graph, report.nets), ElementsAre("A6", "X2"));
  EXPECT_THAT(Summary(*graph, report.traps), ElementsAre("P2", "Y1"));
  EXPECT_THAT(Summary(*graph, report.no_entry), ElementsAre("E1"));
  EXPECT_EQ(report.closed_count, 1);
}

TEST(Report, CoversEachProfile) {
  const auto graph = GraphFrom(
      R"({"nodes": [{"name": "A"}, {"name": "B"}, {"name": "C"}, {"name": "D", "width": 1}],
    "edges": [{"source": "A", "target": "B"}, {"source": "B", "target": "C", "width": 1}, {"source": "A", "target": "D"},
              {"source": "B", "target": "C", "one_way": true, "tags": ["chute"]}],
    "profiles": [{"name": "cart", "width": 2}, {"name": "forklift", "width": 2, "avoid_tags": ["chute"]}]})");
  const Reports reports = MakeReports(graph);
  ASSERT_EQ(reports.size(), 3);
  EXPECT_THAT(Summary(*graph, reports[0].nets), ElementsAre(::testing::EndsWith("4")));
  EXPECT_EQ(reports[0].traps.count, 0);
  EXPECT_THAT(Summary(*graph, reports[1].traps), ElementsAre("C1"));
  EXPECT_EQ(reports[1].closed_count, 1);
  EXPECT_THAT(Summary(*graph, reports[2].nets), ElementsAre(::testing::EndsWith("2"), "C1"));
}

TEST(Report, AnEditThatClosesOneDirectionMakesATrap) {
  const auto graph = Sketch("A-B:1 B-C:1");
  Edits edits;
  Must(edits.Add(*graph, {{EditTarget::Kind::kEdgeDirection, 3, 2}, true}));
  const Report report = MakeReport(*Costs(graph).Under(edits).costs);
  EXPECT_THAT(Summary(*graph, report.traps), ElementsAre("C1"));
}

TEST(Report, CapsItsListsButNotItsCounts) {
  std::string sketch;
  for (int i = 0; i < 150; ++i) sketch += fmt::format("U{0} A{0}>B{0} ", i);
  const Report report = MakeReport(Costs(Sketch(sketch)));
  EXPECT_THAT((std::vector{report.unlinked_count, report.nets.count, report.traps.count}),
              ::testing::Each(150));
  EXPECT_THAT((std::vector{report.unlinked.size(), report.nets.largest.size()}),
              ::testing::Each(100));
}

TEST(SpatialIndex, AgreesWithBruteForce) {
  std::mt19937 random(1);
  const auto coordinate = [&] {
    return static_cast<double>(random() % 12) / 2;
  };  // Coarse, for many ties.
  MapSpec spec;
  for (NodeId id = 0; id < 800; ++id) {
    NodeSpec node{.id = id, .move_mod = id % 7 == 0 ? 1.0 : 0.0};
    if (id % 10 != 0) node.position = Position{coordinate(), coordinate(), coordinate()};
    Must(spec.AddNode(node));
  }
  const auto graph = Must(BuildMap(std::move(spec)));
  const SpatialIndex index(graph);
  for (int round = 0; round < 300; ++round) {
    const Position from{coordinate(), coordinate() - 2, coordinate()};
    const NearestLimits options{1 + random() % 6, round % 2 == 0 ? coordinate() : INFINITY,
                                round % 5 == 0 ? coordinate() : INFINITY};
    const auto accept = [&](NodeIndex node) { return round % 3 == 0 || !graph->closed(node); };
    std::vector<std::pair<double, NodeIndex>> expected;
    for (const NodeIndex node : graph->nodes()) {
      if (!graph->has_position(node) || !accept(node)) continue;
      const Position& p = graph->position(node);
      const double distance = std::sqrt(std::pow(p.x - from.x, 2) + std::pow(p.y - from.y, 2) +
                                        std::pow(p.z - from.z, 2));
      if (distance <= options.max_distance &&
          std::abs(p.z - from.z) <= options.max_height_difference)
        expected.emplace_back(distance, node);
    }
    std::ranges::sort(expected);
    expected.resize(std::min(expected.size(), options.count));
    std::vector<std::pair<double, NodeIndex>> found;
    for (const NearbyNode& match : index.NearestNodes(from, options, accept))
      found.emplace_back(match.distance, match.node);
    ASSERT_EQ(found, expected);
  }
}

TEST(SpatialIndex, FindsTheNodeBelowAPositionFarAboveAFlatMap) {
  const auto graph = GraphFrom(RandomGridText(30, 1));
  const SpatialIndex index(graph);
  const auto any = [](NodeIndex) { return true; };
  EXPECT_EQ(graph->id(index.NearestNodes({17, 0, 1e12}, {}, any).at(0).node), 17);
  EXPECT_THAT(index.NearestNodes({17, 0, 3}, {.max_distance = 2.9}, any), IsEmpty());
  EXPECT_EQ(index.NearestNodes({17, -4, 3}, {.max_distance = 5}, any).at(0).distance, 5);
}

}  // namespace
}  // namespace signpost::testing
