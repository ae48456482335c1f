// What edits and calls mean by a layout's bins, aisles and cross-aisles.
#include "core/graph/layout_names.h"

#include "core/graph/edits.h"
#include "core/graph/note_index.h"
#include "tests/support/matchers.h"
#include "tests/support/sketch.h"

namespace signpost::testing {
namespace {

using TargetKind = EditTarget::Kind;

std::shared_ptr<const BuiltMap> GuideLayout(const std::string& fields = "",
                                            const std::string& code = "A-01-03") {
  return GraphFrom("code: '" + code +
                   "'\ndepots: [{name: desk, at: A bay 1}]\nblocks: [{aisles: A-F, aisle_pitch: 4, "
                   "bays: 24, bay_pitch: 1.2, levels: 4, " +
                   fields + "}]");
}

std::shared_ptr<const BuiltMap> TwoBlocks(const std::string& origin) {
  return GraphFrom(R"(blocks:
  - {name: front, aisles: A-F, aisle_pitch: 4, bays: 16, bay_pitch: 1.2}
  - {name: rear, aisles: A-C, aisle_pitch: 4, bays: 17-40, bay_pitch: 1.2, origin: )" +
                   origin + "}");
}

Edit Shut(TargetKind kind, const std::string& text, bool closed = true) {
  return {{.kind = kind, .text = text}, closed};
}

Edits Applied(const Graph& graph, const std::vector<Edit>& list) {
  Edits edits;
  for (const Edit& edit : list) Must(edits.Add(graph, edit));
  return edits;
}

Edits StoredAndCarried(const Edits& edits, const Graph& graph,
                       std::vector<Edit>* dropped = nullptr) {
  return Edits::Carry(Must(DecodeEdits(EncodeEdits(edits.History()))), graph, dropped);
}

bool ShutsEdges(const Edits& edits, const Graph& graph, const std::string& name) {
  return edits.of(graph.note_index().EdgesNamed(name).arcs.at(0)).closed;
}

TEST(LayoutEdits, AClosureStaysOnItsCrossAisle) {
  for (const std::string more :
       {"", ", along: x", ", one_way: back-to-front", ", facing_bays: true"}) {
    const auto before = GuideLayout("cross_aisles_after: [12]" + more);
    const auto after = GuideLayout("cross_aisles_after: [6, 12]" + more);
    const Edits edits =
        StoredAndCarried(Applied(*before, {Shut(TargetKind::kEdgeName, "cross 1")}), *after);
    EXPECT_FALSE(ShutsEdges(edits, *after, "cross 1")) << more;
    EXPECT_TRUE(ShutsEdges(edits, *after, "cross 2")) << more;
    EXPECT_THAT(edits.List(), ElementsAre(Shut(TargetKind::kEdgeName, "cross 2")));
    EXPECT_TRUE(ShutsEdges(StoredAndCarried(edits, *before), *before, "cross 1")) << more;

    std::vector<Edit> dropped;
    StoredAndCarried(edits, *GuideLayout("cross_aisles_after: [6, 18]" + more), &dropped);
    EXPECT_EQ(dropped.size(), 1) << "that cross-aisle is gone, and no other takes its place";
  }
}

TEST(LayoutEdits, AClosureStaysOnItsJunction) {
  const auto before = GuideLayout("cross_aisles_after: [12]");
  const auto after = GuideLayout("cross_aisles_after: [6, 12]");
  const auto closures = [](const Graph& graph, const std::string& number) {
    const auto id = [&](const std::string& aisle) {
      return graph.id(graph.FindName(aisle + " cross " + number));
    };
    return std::vector<Edit>{Shut(TargetKind::kNodeName, "A cross " + number),
                             {{TargetKind::kNodeId, id("B")}, true},
                             {{TargetKind::kEdge, id("C"), id("D")}, true}};
  };
  EXPECT_EQ(StoredAndCarried(Applied(*before, closures(*before, "1")), *after).List(),
            closures(*after, "2"));
}

TEST(LayoutEdits, AnAisleThroughTwoBlocksClosesWhole) {
  const auto graph = TwoBlocks("[0, 23.2]");
  const Edits whole = Applied(*graph, {Shut(TargetKind::kEdgeName, "aisle A")});
  EXPECT_TRUE(ShutsEdges(whole, *graph, "aisle front A"));
  EXPECT_TRUE(ShutsEdges(whole, *graph, "aisle rear A"));
  EXPECT_FALSE(ShutsEdges(whole, *graph, "aisle rear B"));
  EXPECT_TRUE(ShutsEdges(Applied(*graph, {Shut(TargetKind::kEdgeName, "aisle F")}), *graph,
                         "aisle front F"));

  const Edits half =
      StoredAndCarried(Applied(*graph, {Shut(TargetKind::kEdgeName, "aisle A"),
                                        Shut(TargetKind::kEdgeName, "aisle rear A", false)}),
                       *graph);
  EXPECT_TRUE(ShutsEdges(half, *graph, "aisle front A"));
  EXPECT_FALSE(ShutsEdges(half, *graph, "aisle rear A"));

  EXPECT_THAT(Edits().Add(*TwoBlocks("[40, 0]"), Shut(TargetKind::kEdgeName, "aisle A")),
              IsInvalid("name one, such as \"aisle front A\" or \"aisle rear A\""));
}

TEST(LayoutEdits, AClosedBinLeavesItsStopOpen) {
  const auto graph = GuideLayout();
  Edits edits = StoredAndCarried(Applied(*graph, {Shut(TargetKind::kBin, "C-05-04")}), *graph);
  EXPECT_TRUE(edits.closes_bin("C-05-04"));
  EXPECT_FALSE(edits.closes_bin("C-05-03"));
  EXPECT_TRUE(edits.changes_nothing());
  Must(edits.Add(*graph, Shut(TargetKind::kBin, "C-05-03")));
  Must(edits.Add(*graph, Shut(TargetKind::kBin, "C-05-04", false)));
  EXPECT_FALSE(edits.closes_bin("C-05-04"));
  EXPECT_THAT(edits.List(), ElementsAre(Shut(TargetKind::kBin, "C-05-03")));
}

TEST(LayoutEdits, AStoredClosureOfAStopByACodeHoldsUntilThatBinIsEdited) {
  const auto graph = GuideLayout();
  const NodeIndex stop = graph->FindName("C bay 5");
  const Edit stored = Shut(TargetKind::kNodeName, "C-05-04");
  const Edit open = Shut(TargetKind::kBin, "C-05-04", false);
  EXPECT_TRUE(StoredAndCarried(Applied(*graph, {stored}), *graph).of(stop).closed);
  EXPECT_THAT(Applied(*graph, {stored, open}).List(), IsEmpty());
  EXPECT_FALSE(Applied(*graph, {stored, open}).of(stop).closed);
  EXPECT_TRUE(
      Applied(*graph, {Shut(TargetKind::kNodeName, "C bay 5"), stored, open}).of(stop).closed);
}

TEST(LayoutBins, AreOnlyTheAliasesOfStops) {
  const auto graph = GuideLayout();
  EXPECT_TRUE(IsBin(*graph, "A-01-01"));
  for (const char* other : {"desk", "A bay 1", "A front", ""}) EXPECT_FALSE(IsBin(*graph, other));
  EXPECT_FALSE(IsBin(*TwoBlocks("[0, 23.2]"), "rear A front"));
  EXPECT_FALSE(IsBin(*GraphFrom(R"({"nodes": [{"name": "a bay 1", "aliases": ["x"]}]})"), "x"));
}

TEST(LayoutBins, ACodeMeansTheOneBinThatItCan) {
  const auto graph = GuideLayout();
  for (const char* typed :
       {"f-20-01", "F-20-01\u00A0", "F\u00A020\u00A001", "F\u201120\u201101", "F2001", "f20-01"})
    EXPECT_EQ(FindBinLike(*graph, typed), "F-20-01") << typed;
  for (const char* typed : {"F-2-001", "F-20-1", "F-20-05", "DESK", "-", ""})
    EXPECT_EQ(FindBinLike(*graph, typed), "") << typed;

  const auto unpadded = GuideLayout("slots: 12", "{aisle}-{bay}-{slot}-{level}");
  EXPECT_EQ(FindBinLike(*unpadded, "a-11-1-1"), "A-11-1-1");
  EXPECT_EQ(FindBinLike(*unpadded, "A1111"), "") << "it could also be A-1-11-1";

  const auto digits = GraphFrom(
      "code: '{aisle:2}{bay:2}'\nblocks: [{aisles: 12, aisle_pitch: 4, bays: 9, bay_pitch: 1}]");
  EXPECT_EQ(FindBinLike(*digits, "102"), "0102");
}

}  // namespace
}  // namespace signpost::testing
