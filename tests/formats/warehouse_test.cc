// Layout files, bin lists, and the names that bins give to stops.
#include "core/build/amendment.h"
#include "core/formats/map_files.h"
#include "core/map/encoding.h"
#include "core/warehouse/bin_codes.h"
#include "tests/support/files.h"
#include "tests/support/matchers.h"
#include "tests/support/named_routes.h"

namespace signpost::testing {
namespace {

// Aisles at x = 0, 3 and 6; bays at y = 2, 3, 4 and 5; cross-aisles at y = 0 and 7.
std::string SmallLayout(const std::string& block = "", const std::string& rest = "") {
  return "code: A-01-03\nblocks:\n  - {name: main, aisles: A-C, aisle_pitch: 3, bays: 4, "
         "bay_pitch: 1, levels: 2, " +
         block + "}\n" + rest;
}

absl::StatusOr<std::shared_ptr<const BuiltMap>> WithBins(
    const std::string& list, const std::string& layout = SmallLayout()) {
  return ReadMap({{"bins.csv", list}, {"w.yaml", layout}});
}

std::string StopOf(const Graph& graph, const std::string& bin) {
  return graph.FindName(bin) == kNoNode ? "" : graph.note(graph.FindName(bin)).name;
}

TEST(Layout, MakesStopsThatBinsShare) {
  const auto graph = GraphFrom(SmallLayout());
  EXPECT_EQ(graph->aliases().size(), 3 * 4 * 2);
  EXPECT_EQ(StopOf(*graph, "B-03-02"), "B bay 3");
  EXPECT_EQ(graph->position(graph->FindName("B-03-01")), (Position{3, 4, 0}));
  EXPECT_EQ(CostBetween(graph, "A-01-01", "A-01-02"), 0);
  EXPECT_EQ(CostBetween(graph, "A-01-01", "C-02-01"), 2 + 6 + 3);
  EXPECT_EQ(CostBetween(graph, "A-04-01", "B-04-01"), 2 + 3 + 2);
}

TEST(Layout, JsonYamlAndTheStoredFormAreOneMap) {
  const auto graph = GraphFrom(SmallLayout());
  const std::string json =
      R"({"profiles": [], "code": "{aisle}-{bay:2}-{level:2}", "blocks": [{"name": "main",
      "aisles": ["A", "B", "C"], "aislePitch": 3, "bays": "1-4", "bay_pitch": 1, "levels": 2}]})";
  EXPECT_EQ(HashOf(*GraphFrom(json)), HashOf(*graph));
  const auto demo = Must(ReadMapAt({SIGNPOST_SOURCE_DIR "/client_examples/warehouse/layout.yaml"}));
  EXPECT_EQ(HashOf(*Must(ReadStoredMap(EncodeMap(*demo)))), HashOf(*demo));
  EXPECT_EQ(HashOf(*Must(Amend(*demo, {}))), HashOf(*demo));
  const auto without =
      Must(Amend(*demo, {{{EditTarget::Kind::kNodeName, 0, 0, "packing"}}, {}, {}}));
  EXPECT_THAT(without->parts().floor_plan.depots, ElementsAre("goods in"));
}

TEST(Layout, OneWayAislesCrossAislesAndClosedEnds) {
  const auto alternate = GraphFrom(SmallLayout("one_way: alternate"));
  EXPECT_EQ(CostBetween(alternate, "A-01-01", "A-02-01"), 1);
  EXPECT_EQ(CostBetween(alternate, "A-02-01", "A-01-01"), 2 * 7 + 2 * 3 - 1);
  const auto special =
      GraphFrom(SmallLayout("special_aisles: [{aisles: B, one_way: back-to-front}]"));
  EXPECT_EQ(CostBetween(special, "B front", "B-01-01"), 3 + 7 + 3 + 5);
  EXPECT_EQ(CostBetween(GraphFrom(SmallLayout("cross_aisles_after: 2")), "A-02-01", "B-03-01"),
            2 + 3 + 2);
  EXPECT_EQ(CostBetween(GraphFrom(SmallLayout("closed_end: back")), "A-04-01", "B-04-01"),
            5 + 3 + 5);
  const auto facing = GraphFrom(SmallLayout("facing_bays: yes, along: x, origin: [10, 20]"));
  EXPECT_EQ(facing->FindName("B-03-01"), facing->FindName("B-04-01"));
  EXPECT_EQ(facing->position(facing->FindName("B-04-01")), (Position{13, 23, 0}));
}

TEST(Layout, FloorsLiftsStairsAndWidths) {
  const auto graph =
      GraphFrom(SmallLayout("aisle_width: 2.5, special_aisles: [{aisles: C, width: 1}]", R"(
  - {name: upper, floor: top, aisles: 01-02, aisle_pitch: 3, bays: 2, bay_pitch: 1, code: "{aisle}{bay:3}"}
floors: [{name: ground}, {name: top, height: 5}]
depots: [{name: dock, at: [0, -4]}, {name: desk, at: C back}]
points: [{name: gate, at: [-3, -4]}]
paths: [{between: [dock, gate], one_way: true}]
lifts: [{name: lift, at: [3, -1], cost: 30}]
stairs: [{between: [A front, 01 front]}]
profiles: [{name: forklift, width: 2, avoid_tags: [stairs]}]
)"));
  EXPECT_EQ(CostBetween(graph, "dock", "01001"), 4 + 5 + 2);
  EXPECT_EQ(CostBetween(graph, "dock", "01001", "forklift"), 4 + 3 + 1 + 30 + 1 + 3 + 2);
  EXPECT_EQ(CostBetween(graph, "dock", "C-01-01", "forklift"), INFINITY);
  EXPECT_EQ(CostBetween(graph, "dock", "desk", "forklift"), 4 + 6 + 7);
  EXPECT_EQ(CostBetween(graph, "dock", "gate"), 3);
  EXPECT_EQ(CostBetween(graph, "gate", "dock"), INFINITY);
  EXPECT_EQ(graph->FindName("1001"), kNoNode);
}

TEST(Layout, BlocksThatTouchShareTheirCrossAisle) {
  const auto graph = GraphFrom(R"(blocks:
  - &south {name: south, aisles: 2, aisle_pitch: 3, bays: 4, bay_pitch: 1, code: "{block}-{aisle}-{bay}"}
  - {<<: *south, name: north, origin: [0, 7]}
)");
  EXPECT_EQ(CostBetween(graph, "south-1-4", "north-1-1"), 4);
  EXPECT_EQ(StopOf(*graph, "north-2-1"), "north 2 bay 1");
}

TEST(Layout, RefusesMistakesByLine) {
  const std::string second =
      "  - {name: b, aisles: D, aisle_pitch: 3, bays: 4, bay_pitch: 1, levels: 1";
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"blocks:\n  - aisles: 2\n    bay_pich: 1\n",
            "w.yaml:3: blocks[0]: unknown field \"bay_pich\"; did you mean \"bay_pitch\"?"},
           {"blocks:\n  - aisles: 2\n", "w.yaml:2: blocks[0]: aisle_pitch is required"},
           {"blocks:\n\t- aisles: 2\n", "indent with spaces"},
           {"blocks: &a [*a]\n", "nested more than"},
           {SmallLayout("", "---\nblocks: []\n"), "w.yaml:4: a second YAML document"},
           {SmallLayout("slots: R1-20"), "\"R1-20\" is not a range"},
           {SmallLayout("", "profiles: [{name: f, avoid_tags: [stair]}]"),
            "did you mean \"stairs\"?"},
           {SmallLayout("bays: 5"), "given twice"},
           {SmallLayout("aisle_width: '1,5'"), "it must be a number"},
           {SmallLayout("one_way: true"), "one of no, front-to-back"},
           {SmallLayout("cross_aisles_after: [9]"), "no bay \"9\""},
           {SmallLayout("floor: top"), "\"top\" is not among the layout's floors"},
           {SmallLayout("code: '{aisle}-{bay}'"), "its code has no {level}"},
           {SmallLayout("code: '{bay}-{level}'"),
            "\"1-1\" would be both at \"A bay 1\" and at \"B bay 1\""},
           {SmallLayout("code: '{aisle}-{shelf}'"), "cannot read \"{shelf}\""},
           {SmallLayout("", second + "}\n"), "w.yaml:4: blocks[1]: it overlaps an earlier block"},
           {SmallLayout("", "depots: [{name: d, at: A frnt}]"), "did you mean \"A front\"?"},
           {SmallLayout("", "lifts: [{name: l, at: [0, 0]}]"), "at least two places"},
       }) {
    EXPECT_THAT(ReadMap({{"w.yaml", text}}).status(), IsInvalid(cause));
  }
  EXPECT_THAT(
      ReadMap(
          {{"w.yaml",
            SmallLayout("slots: 9000, sides: 1-9000, code: '{aisle}{bay}{level}-{slot}-{side}'")}})
          .status(),
      IsError(Code::kResourceExhausted, "4,000,000 bins"));
}

TEST(BinList, PlacesBinsByBayByPositionOrByCode) {
  const auto graph =
      Must(WithBins("Bin;Aisle;Bay;X;Y\n007;b;03\n<img src=x>;;;6,4;2,2\nA-04-99\n007;B;3\n"));
  EXPECT_EQ(StopOf(*graph, "007"), "B bay 3");
  EXPECT_EQ(StopOf(*graph, "<img src=x>"), "C bay 1");
  EXPECT_EQ(StopOf(*graph, "A-04-99"), "A bay 4");
  EXPECT_EQ(graph->aliases().size(), 3) << "the list takes the place of the pattern's bins";
  EXPECT_EQ(StopOf(*Must(WithBins("A-01-01\nC-02-07\n")), "C-02-07"), "C bay 2");
}

TEST(BinList, RefusesBinsThatAreNowhereOrInTwoPlaces) {
  EXPECT_THAT(WithBins("bin,aisle,bay\nx,A,1\nx,A,2\n").status(),
              IsInvalid("bins.csv:3: \"x\" would be both at"));
  EXPECT_THAT(WithBins("bin,aisle,bay\nx,D,1\n").status(),
              IsInvalid("no bay \"1\" in an aisle \"D\""));
  EXPECT_THAT(WithBins("bin,x,y\nx,50,1\n").status(), IsInvalid("outside every block"));
  EXPECT_THAT(WithBins("shelf,where\nx,1\n").status(), IsInvalid("--column bin=TITLE"));
  const std::string digits =
      "blocks: [{aisles: 12, aisle_pitch: 3, bays: 12, bay_pitch: 1, code: "
      "'{aisle:2}{bay:2}{level:2}'}]";
  EXPECT_EQ(StopOf(*Must(WithBins("011203\n", digits)), "011203"), "1 bay 12");
  EXPECT_THAT(WithBins("11203\n", digits).status(), IsInvalid("drop its leading zeros"));
}

TEST(BinList, AsksWhereACodeAndItsColumnsDisagree) {
  const std::string indexes = "Bin,X,Y\nC-04-01,3,4\n";
  EXPECT_THAT(WithBins(indexes).status(),
              IsInvalid("bins.csv:2: bin \"C-04-01\" is at \"C bay 4\" by its code, but (3, 4) is "
                        "at \"B bay 3\"; to go by the codes, give --column x= --column y="));
  ReadRules rules;
  for (const char* column : {"x=", "y="}) Must(rules.Parse("column", column));
  const auto by_code = Must(ReadMap({{"bins.csv", indexes}, {"w.yaml", SmallLayout()}}, rules));
  EXPECT_EQ(StopOf(*by_code, "C-04-01"), "C bay 4");
  EXPECT_THAT(WithBins("Bin,X,Y\nC-04-01,600,500\n").status(), IsInvalid("is in no block"));
  EXPECT_THAT(WithBins("Bin,Aisle,Bay\nC-04-01,B,4\n").status(), IsInvalid("--column aisle="));
  EXPECT_EQ(StopOf(*Must(WithBins("Bin,X,Y\nB-02-01,1.5,2.5\n")), "B-02-01"), "B bay 2")
      << "a corner of its own bay agrees with it";
}

TEST(BinList, RowsInNoRackAreAllListedAndCanBeLeftOutOrPlaced) {
  const std::string list = "Bin\nA-01-01\nGR-ZONE\nDOOR-01\nSCRAP\na-02-01\u00A0\n";
  const std::string rows =
      R"(3 rows in no rack: "GR-ZONE" (bins.csv:3), "DOOR-01" (line 4), "SCRAP" (line 5))";
  EXPECT_THAT(WithBins(list).status(), IsInvalid(rows + ". Leave such rows out with --non-rack"));

  ReadRules rules;
  Must(rules.Parse("non-rack-bins", "skip"));
  Account account;
  const auto without =
      Must(ReadMap({{"bins.csv", list}, {"w.yaml", SmallLayout()}}, rules, nullptr, &account));
  EXPECT_EQ(without->aliases().size(), 2);
  EXPECT_THAT(account.passed_over(), ::testing::Contains(rows));
  EXPECT_THAT(ReadMap({{"bins.csv", "Bin\nx\ny\n"}, {"w.yaml", SmallLayout()}}, rules).status(),
              IsInvalid("No row of the list is in a rack"));

  const auto placed = Must(WithBins(list, SmallLayout("", R"(
points: [{name: GR-ZONE, at: [0, -4], join: A front}, {name: DOOR-01, at: C back}]
bins: [{code: SCRAP, aisle: B, bay: 1}])")));
  EXPECT_EQ(CostBetween(placed, "GR-ZONE", "A-01-01"), 6);
  EXPECT_EQ(StopOf(*placed, "SCRAP"), "B bay 1");
}

TEST(BinCodes, RangesKeepTheirSpelling) {
  EXPECT_THAT(Must(ExpandRange("08-11")), ElementsAre("08", "09", "10", "11"));
  EXPECT_THAT(Must(ExpandRange("Y..AB")), ElementsAre("Y", "Z", "AA", "AB"));
  EXPECT_THAT(Must(ExpandRange("R10-R8")), ElementsAre("R10", "R9", "R8"));
  EXPECT_THAT(Must(ExpandRange("cold-store")), ElementsAre("cold-store"));
}

TEST(BinCodes, AMistypedOneGetsASuggestionHoweverManyThereAre) {
  for (const int bays : {20, 2'000}) {
    const auto graph =
        GraphFrom(fmt::format("code: A-01-03\nblocks: [{{aisles: A-H, aisle_pitch: 3, bays: {}, "
                              "bay_pitch: 1, levels: 4}}]",
                              bays));
    for (const char* typed : {"b-07-03", "B-7-3", "B0703", " B 07 03", "B-007-03", "B-07-O3"})
      EXPECT_EQ(graph->names().Suggest(typed), "B-07-03") << typed;
    EXPECT_EQ(graph->NameHint("forklift"), "");
  }
}

}  // namespace
}  // namespace signpost::testing
