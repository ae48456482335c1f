// Layouts keep their walks out of their racks, and their widths within their pitches.
#include <random>

#include "core/formats/map_files.h"
#include "core/map/geometry.h"
#include "tests/support/layouts.h"
#include "tests/support/matchers.h"
#include "tests/support/named_routes.h"

namespace signpost::testing {
namespace {

TEST(LayoutJoins, GoRoundAClosedEnd) {
  const std::string text = Hall("closed_end: back", "depots: [{name: dock, at: [9, 36]}]");
  const auto graph = GraphFrom(text);
  EXPECT_NEAR(CostBetween(graph, "dock", "A front"),
              std::hypot(11.5, 4.7) + 29.8 + std::hypot(2.5, 1.5), 1e-5);
  EXPECT_EQ(graph->position(graph->FindName("dock corner 1")), (Position{-2.5, 31.3, 0}));
  EXPECT_THAT(AssumedIn(text), ElementsAre(HasSubstr("\"dock\" round the racks to \"A front\"")));

  const auto in_line = GraphFrom(Hall("closed_end: back", "depots: [{name: dock, at: [8, 36]}]"));
  EXPECT_GT(CostBetween(in_line, "dock", "C front"), 50) << "aisle C ends at a wall";
}

TEST(LayoutJoins, GoRoundTheSideOfABlock) {
  const auto graph = GraphFrom(Hall("", "depots: [{name: dock, at: [26, 14]}]"));
  EXPECT_NEAR(CostBetween(graph, "dock", "F front"), std::hypot(3.5, 12.5) + std::hypot(2.5, 1.5),
              1e-5);
  EXPECT_EQ(EdgeThroughARack(*graph), "");
}

TEST(LayoutJoins, GoRoundTheRacksOfEachFloor) {
  const auto graph = GraphFrom(Hall("", R"(
  - {name: top, floor: top, aisles: M-R, aisle_pitch: 2.5, bays: 16, bay_pitch: 1, levels: 3}
floors: [{name: ground}, {name: top, height: 4}]
stairs: [{name: stairs, at: [-3, 19], cost: 12}])"));
  EXPECT_NEAR(CostBetween(graph, "A back", "M back"),
              std::hypot(2.5, 1.5) + std::hypot(0.5, 12.3) + 12 + std::hypot(3, 0.5), 1e-5);
  EXPECT_EQ(EdgeThroughARack(*graph), "");
}

TEST(LayoutJoins, DoNotSlipBetweenBlocksThatTouch) {
  const auto graph = GraphFrom(Hall("closed_end: back", R"(
  - {name: b, origin: [24, 0], aisles: G-L, aisle_pitch: 4, bays: 24, bay_pitch: 1.2, levels: 4,
     closed_end: back}
depots: [{name: dock, at: [22, 31]}])"));
  EXPECT_GT(CostBetween(graph, "dock", "F front"), 70);
}

TEST(LayoutJoins, APlaceInAnAisleJoinsItsStopAndOneInARackIsRefused) {
  const auto graph = GraphFrom(Hall("", "depots: [{name: desk, at: [4.5, 5]}]"));
  EXPECT_EQ(CostBetween(graph, "desk", "B-03-01"), 0.5);
  EXPECT_THAT(StatusOfLayout(Hall("", "depots: [{name: desk, at: [5.5, 5]}]")),
              IsInvalid("w.yaml:4: depots[0]: \"desk\" is in or behind the rack of aisle \"B\""));
}

TEST(LayoutWalks, ThroughARackAreRefusedByItsName) {
  const std::string shorter =
      "  - {name: short, origin: [24, 0], aisles: G-H, aisle_pitch: 4, bays: 8, bay_pitch: 1.2, "
      "levels: 4}\n";
  EXPECT_TRUE(StatusOfLayout(Hall("", shorter + "paths: [{between: [F front, G front]}]")).ok());
  EXPECT_THAT(StatusOfLayout(Hall("", shorter + "paths: [{between: [F back, G back]}]")),
              IsInvalid("w.yaml:5: paths[0]: the straight walk from \"F back\" to \"G back\" "
                        "crosses the rack of aisle \"F\" in block \"main\" that covers x from 20.9 "
                        "to 22 and y from 2 to 30.8"));
  EXPECT_THAT(StatusOfLayout(Hall("", "depots: [{name: d, at: [26, 14], join: F front}]")),
              IsInvalid("crosses the rack of aisle \"F\""));
  EXPECT_THAT(StatusOfLayout(Hall("", R"(points: [{name: p, at: [2, -1]}, {name: q, at: [2, 40]}]
paths: [{between: [p, q]}])")),
              IsInvalid("crosses the rack"))
      << "two racks stand back to back at x = 2";
  EXPECT_THAT(StatusOfLayout(Hall("", R"(
  - {name: b, origin: [0, 30], aisles: G-H, aisle_pitch: 4, bays: 8, bay_pitch: 1, levels: 1})")),
              IsInvalid("runs through the rack"));
}

class RandomLayout {
 public:
  explicit RandomLayout(unsigned seed) : random_(seed) {}

  std::string Text() {
    std::string text = "floors: [{name: f0}, {name: f1, height: 4}]\nblocks:\n";
    const int blocks = 2 + Below(4);
    for (int i = 0; i < blocks; ++i) text += Block(i);
    text += fmt::format("depots: [{{name: d, at: {}}}, {{name: e, at: {}}}]\n", Point(), Point());
    text += fmt::format("stairs: [{{name: s, at: {}}}]\n", Point());
    if (Below(4) == 0) text += "paths: [{between: [d, e]}]\n";
    return text;
  }

 private:
  int Below(int count) { return static_cast<int>(random_() % count); }
  // On a coarse lattice, so that things often touch or are in line.
  std::string Point() {
    const double x = Below(100) * 0.5 - 5;
    return fmt::format("[{}, {}]", x, Below(100) * 0.5 - 5);
  }
  std::string Block(int index) {
    std::string text = fmt::format("  - {{name: b{}, floor: f{}", index, index == 1 ? 1 : 0);
    text += ", origin: " + Point();
    text += fmt::format(", aisles: {}", 1 + Below(4));
    text += fmt::format(", aisle_pitch: {}", 2 + Below(3));
    text += fmt::format(", bays: {}, bay_pitch: 1", 4 + Below(8));
    text += std::array{"", "", ", closed_end: front", ", closed_end: back"}[Below(4)];
    for (const char* field : {", along: x", ", cross_aisles_after: 2", ", aisle_width: 1.5",
                              ", cross_aisle_width: 1.2", ", facing_bays: true"}) {
      if (Below(3) == 0) text += field;
    }
    return text + "}\n";
  }

  std::mt19937 random_;
};

TEST(LayoutWalks, NoEdgeOfARandomLayoutCrossesARack) {
  constexpr unsigned kLayouts = Rounds(3'000);
  unsigned accepted = 0;
  unsigned with_bends = 0;
  for (unsigned seed = 0; seed < kLayouts; ++seed) {
    const std::string text = RandomLayout(seed).Text();
    const auto graph = ReadMap({{"w.yaml", text}});
    if (!graph.ok()) {
      ASSERT_THAT(
          MessageOf(graph.status()),
          ::testing::AnyOf(HasSubstr("overlaps"), HasSubstr("the rack of aisle"),
                           HasSubstr("racks and closed ends shut"), HasSubstr("do not meet")))
          << text;
      continue;
    }
    ++accepted;
    with_bends += (*graph)->FindName("d corner 1") != kNoNode ? 1 : 0;
    ASSERT_EQ(EdgeThroughARack(**graph), "") << text;
  }
  EXPECT_GT(accepted, kLayouts / 4);
  EXPECT_GT(with_bends, kLayouts / 50);
}

TEST(LayoutWidths, NoAisleIsWiderThanItsPitch) {
  const std::string rest =
      "depots: [{name: dock, at: [0, -4]}]\n"
      "profiles: [{name: truck, width: 4.5}, {name: forklift, width: 4}]";
  const auto graph = GraphFrom(Hall("cross_aisles_after: 12", rest));
  EXPECT_EQ(CostBetween(graph, "dock", "A-01-01", "forklift"), 6.6);
  EXPECT_EQ(CostBetween(graph, "dock", "A-01-01", "truck"), INFINITY);
  EXPECT_EQ(CostBetween(graph, "A cross 1", "B cross 1", "truck"), INFINITY);
  EXPECT_EQ(CostBetween(graph, "dock", "F front", "truck"), 24);
  EXPECT_THAT(AssumedIn(Hall("", rest)), ElementsAre(HasSubstr("aisles are 4 m wide")));
  EXPECT_THAT(AssumedIn(Hall("", "profiles: [{name: cart, width: 1}]")), IsEmpty());
  EXPECT_THAT(StatusOfLayout(Hall("aisle_width: 5", "")),
              IsInvalid("aisle_width is 5, which is more than the aisle_pitch of 4"));
  EXPECT_THAT(StatusOfLayout(Hall("special_aisles: [{aisles: B, width: 5}]", "")),
              IsInvalid("special_aisles[0]: width is 5"));
}

TEST(LayoutWidths, StairsAreNarrowUnlessTold) {
  const auto with_stairs = [](const std::string& width) {
    return Hall("", R"(
  - {name: top, floor: top, aisles: M-R, aisle_pitch: 4, bays: 16, bay_pitch: 1, levels: 3}
floors: [{name: ground}, {name: top, height: 4}]
profiles: [{name: forklift, width: 2.5}, {name: person, width: 0.6}]
stairs: [{name: stairs, at: [-3, 0], )" +
                        width + "}]");
  };
  EXPECT_EQ(CostBetween(GraphFrom(with_stairs("")), "A front", "M front", "forklift"), INFINITY);
  EXPECT_EQ(CostBetween(GraphFrom(with_stairs("")), "A front", "M front", "person"), 10);
  EXPECT_EQ(CostBetween(GraphFrom(with_stairs("width: 3")), "A front", "M front", "forklift"), 10);
  EXPECT_THAT(AssumedIn(with_stairs("")), ElementsAre(HasSubstr("stairs are 1 m wide")));
}

}  // namespace
}  // namespace signpost::testing
