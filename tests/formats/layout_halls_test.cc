// Short aisles, obstacles, docks and staging lanes, and blocks that nearly meet.
#include <absl/strings/str_replace.h>

#include <bitset>
#include <random>
#include <set>

#include "core/graph/edits.h"
#include "core/graph/layout_names.h"
#include "core/map/encoding.h"
#include "core/query/places.h"
#include "tests/support/files.h"
#include "tests/support/layouts.h"
#include "tests/support/matchers.h"
#include "tests/support/named_routes.h"

namespace signpost::testing {
namespace {

using ::testing::Contains;

// In Hall(), bay N is at y = 1.4 + 1.2 N, and the back at y = 32.8.
TEST(ShortAisles, AreDeadEndsThatCrossAislesPass) {
  const auto graph =
      GraphFrom(Hall("special_aisles: [{aisles: B, bays: 10}, {aisles: E-F, bays: 9-24}]", ""));
  for (const char* name : {"B back", "B-11-01", "E front", "F-08-04"})
    EXPECT_EQ(graph->FindName(name), kNoNode) << name;
  EXPECT_EQ(CostBetween(graph, "A back", "C back"), 8);
  EXPECT_NEAR(CostBetween(graph, "B-10-01", "A-10-01"), 13.4 + 4 + 13.4, 1e-6);
  EXPECT_NEAR(CostBetween(graph, "D front", "E-09-01"), 32.8 + 4 + 20.6, 1e-6);
  const std::vector<FloorPlan::Rack>& racks = graph->parts().floor_plan.floors[0].racks;
  EXPECT_EQ(racks[2].size_y, 12);
  EXPECT_EQ(racks[8].y, 11.6);
}

TEST(ShortAisles, WithOpenEndsLeadToTheirNeighbours) {
  const auto graph =
      GraphFrom(Hall("short_ends: open, special_aisles: [{aisles: E-F, bays: 10}]", ""));
  EXPECT_NEAR(CostBetween(graph, "E-10-01", "F-10-01"), 2.6 + 4 + 2.6, 1e-6);
  EXPECT_NEAR(CostBetween(graph, "E back", "D back"), std::hypot(1.5, 15.3) + std::hypot(2.5, 1.5),
              1e-5);
}

TEST(ShortAisles, LeaveRoomForAnotherBlock) {
  const std::string notch = R"(
  - {name: b, origin: [16, 16], aisles: G-H, aisle_pitch: 4, bays: 4, bay_pitch: 1, levels: 1})";
  const auto graph =
      GraphFrom(Hall("special_aisles: [{aisles: E-F, bays: 10, short_ends: open}]", notch));
  EXPECT_EQ(graph->FindName("E back"), graph->FindName("G front"));
  EXPECT_THAT(StatusOfLayout(Hall("special_aisles: [{aisles: F, bays: 10}]", notch)),
              IsInvalid("overlaps"));
}

TEST(ShortAisles, FollowABinListWhenAsked) {
  std::string list = "Bin\nB-01-01\nB-10-01\nE-09-01\nE-24-01\nA-01-01\nA-24-01\n";
  const auto read = [&](const std::string& block) {
    return ReadMap({{"bins.csv", list}, {"w.yaml", Hall(block, "")}});
  };
  const std::string given = "special_aisles: [{aisles: B, bays: 10}, {aisles: E, bays: 9-24}]";
  EXPECT_EQ(HashOf(*Must(read("aisle_lengths: from-bins"))), HashOf(*Must(read(given))));
  EXPECT_NE(Must(read(""))->FindName("B back"), kNoNode);
  list += "B-11-01\n";
  EXPECT_THAT(read(given).status(),
              IsInvalid("bins.csv:8: bin \"B-11-01\" would be at \"B bay 11\", but that aisle has "
                        "only the bays \"1\" to \"10\""));
}

TEST(ShortAisles, ThatAreOneWayAreNoSilentTraps) {
  const std::string text = Hall("one_way: alternate, special_aisles: [{aisles: C, bays: 10}]", "");
  EXPECT_NEAR(CostBetween(GraphFrom(text), "C-10-01", "C front"), 13.4, 1e-6);
  EXPECT_THAT(AssumedIn(text), ElementsAre(HasSubstr("\"aisle C\" is two-way in its dead end")));
  EXPECT_THAT(
      AssumedIn(Hall("one_way: alternate, special_aisles: [{aisles: [B, D, F], bays: 9}]", "")),
      Contains(HasSubstr("trap: nothing leads back from \"A bay 1\" to \"A front\"")));
}

TEST(ShortAisles, ATrapIsToldHoweverManyOtherRemarksThereAre) {
  EXPECT_THAT(AssumedIn(Hall("one_way: front-to-back",
                             "docks: [{codes: D1-D60, at: [30, 9], step: [0, 0.1]}]")),
              Contains(HasSubstr("makes a trap")));
}

TEST(Obstacles, CutOrNarrowTheAislesThatTheyStandIn) {
  const std::string text = Hall("aisle_width: 3", R"(pillars:
  - {at: [4, 3.2], size: 0.4}
  - {at: [9.2, 3.2], size: 0.4}
  - {at: [14, 3.2], size: 1}
obstacles: [{name: office, from: [17, 31], to: [19, 40]}]
profiles: [{name: truck, width: 2.8}])");
  const auto graph = GraphFrom(text);
  EXPECT_NEAR(CostBetween(graph, "B-01-01", "B-02-01"), 2 * 32.8 + 8 - 1.2, 1e-6);
  EXPECT_NEAR(CostBetween(graph, "C-01-01", "C-02-01"), 1.2, 1e-6);
  EXPECT_GT(CostBetween(graph, "C-01-01", "C-02-01", "truck"), 70);
  EXPECT_NEAR(CostBetween(graph, "D-01-01", "D-02-01", "truck"), 1.2, 1e-6) << "it is in the racks";
  EXPECT_NEAR(CostBetween(graph, "E back", "F back"), 2 * 32.8 + 4, 1e-6);
  EXPECT_THAT(AssumedIn(text),
              ::testing::IsSupersetOf(
                  {HasSubstr("(w.yaml:5: pillars[0]), so \"aisle B\" is cut between \"B bay 1\""),
                   HasSubstr("\"aisle C\" is 2.5 m wide"), HasSubstr("\"main back\" is cut")}));
}

TEST(Obstacles, JoinsAndPathsTakeTheDoor) {
  const auto graph = GraphFrom(Hall("", R"(
walls: [{between: [[-50, -5], [11.5, -5]]}, {between: [[12.5, -5], [50, -5]]}]
depots: [{name: d, at: [0, -9]}]
points: [{name: p, at: [20, -9]}]
paths: [{between: [p, F front], cost: 100, one_way: true}])"));
  EXPECT_NEAR(CostBetween(graph, "d", "D front"), std::hypot(11.8, 3.6) + std::hypot(0.2, 5.4),
              1e-5);
  EXPECT_NEAR(CostBetween(graph, "p", "F front"), 100, 1e-5);
  EXPECT_EQ(CostBetween(graph, "F front", "p"), INFINITY);
  EXPECT_EQ(EdgeThroughARack(*graph), "");
}

TEST(Obstacles, HundredsOfPillarsLeaveRoomForManyDocks) {
  const auto graph = GraphFrom(Hall("", R"(
pillars: [{at: [-200, -250], size: 0.6, count: [44, 40], pitch: [10, 6]}]
docks: [{codes: D1-D100, at: [-200, -260], step: [4, 0]}])"));
  EXPECT_LT(CostBetween(graph, "D51", "A front"), 261);
}

TEST(FloorBins, AreBins) {
  const std::string text = Hall("", R"(
docks: [{codes: DOOR-01..DOOR-03, at: [0, -12], step: [4, 0]}]
staging_lanes: [{code: STAGE-1, at: [0, -6]}]
depots: [{name: goods in, at: DOOR-02}])");
  const std::string list = "Bin,Aisle,Bay\nA-01-01,A,1\nDOOR-01,A,1\nstage-1,ST,0\n";
  const auto read = Must(ReadMap({{"bins.csv", list}, {"w.yaml", text}}));
  const auto graph = Must(ReadStoredMap(EncodeMap(*read)));
  for (const char* code : {"DOOR-01", "DOOR-03", "STAGE-1"}) EXPECT_TRUE(IsBin(*graph, code));
  for (const char* other : {"dock DOOR-01", "goods in"}) EXPECT_FALSE(IsBin(*graph, other));
  EXPECT_EQ(FindBinLike(*graph, "door 03"), "DOOR-03");
  EXPECT_EQ(CostBetween(graph, "DOOR-01", "DOOR-03"), 8);
  EXPECT_EQ(CostBetween(graph, "STAGE-1", "DOOR-01"), 6);

  Edits edits;
  Must(edits.Add(
      *graph,
      {TargetOfClosure(*graph, {.kind = EditTarget::Kind::kNodeName, .text = "DOOR-02"}), true}));
  EXPECT_TRUE(IsClosedBin(*graph, edits, std::string_view("DOOR-02")));
  EXPECT_FALSE(edits.of(graph->FindName("DOOR-02")).closed);
}

TEST(BlockGaps, AreNamedWithTheirMend) {
  const auto second = [](const std::string& origin, const std::string& rest = "") {
    return Hall("",
                "  - {name: b, aisles: G-H, aisle_pitch: 4, bays: 4, bay_pitch: 1, levels: 1, "
                "origin: " +
                    origin + "}\n" + rest);
  };
  EXPECT_THAT(
      StatusOfLayout(second("[0, 33.1]")),
      IsInvalid("w.yaml:4: blocks[1]: blocks \"main\" and \"b\" do not meet, since there is "
                "a gap of 0.3 m between \"A back\" and \"G front\"; to join them, give \"b\" "
                "\"origin: [0, 32.8]\", or add \"paths: [{between: [A back, G front]}]\""));
  EXPECT_THAT(AssumedIn(second("[24, 0]")),
              ElementsAre(HasSubstr("\"G front\"; to join them, add")));
  EXPECT_THAT(
      AssumedIn(second("[24, 0]", "depots: [{name: d, at: [22, -5], join: [A front, H front]}]")),
      ElementsAre(HasSubstr("a gap of 4 m")));
  for (const std::string& text :
       {second("[0, 32.8]"), second("[0, 33.1]", "paths: [{between: [A back, G front]}]"),
        second("[24, 0]", "walls: [{between: [[22, -9], [22, 40]]}]"), second("[60, 0]")})
    EXPECT_THAT(AssumedIn(text), IsEmpty()) << text;
}

TEST(Halls, RefuseMistakesByLine) {
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {Hall("special_aisles: [{aisles: B, bays: 30}]", ""),
            "w.yaml:3: special_aisles[0]: bays: the block has no bay \"25\""},
           {Hall("special_aisles: [{aisles: B, bays: [1, 3]}]", ""), "leaves out bay \"2\""},
           {Hall("special_aisles: [{aisles: B, bays: 3-9}]", ""), "reaches no cross-aisle"},
           {Hall("aisle_lengths: from-bins", ""),
            "w.yaml:3: blocks[0]: aisle_lengths is from-bins"},
           {Hall("", "walls: [{between: [[0, -9], [4, -8]]}]"), "w.yaml:4: walls[0]: the piece"},
           {Hall("", "walls: [{between: [3, 4]}]"), "must be a list of points"},
           {Hall("", "pillars: [{at: [4, 5], size: 0.4}]"),
            "\"B bay 3\" at (4, 5) is in the pillar"},
           {Hall("", "pillars: [{at: [4, 3.2], size: 0.4, count: [1, 2], pitch: 6}]"),
            "\"B bay 2\" is cut off"},
           {Hall("", "pillars: [{at: [2, 5], size: 1, count: [2, 2]}]"), "both count and pitch"},
           {Hall("", "obstacles: [{from: [0, -9], to: [0, -5]}]"), "opposite corners"},
           {Hall("", "docks: [{codes: D1-D4, at: [0, -9]}]"), "need a step"},
           {Hall("", "docks: [{code: A-01-01, at: [0, -9]}]"), "would be both at"},
           {Hall("", "docks: [{code: D, at: [0, -9]}]\nwalls: [{between: [[-5, -9], [5, -9]]}]"),
            "w.yaml:4: docks[0]: \"dock D\" at (0, -9) is in the wall"},
           {Hall("",
                 "docks: [{code: D, at: [0, -9]}]\nwalls: [{between: [[-2, -7], [2, -7], [2, -11], "
                 "[-2, -11], [-2, -7]]}]"),
            "shut \"dock D\" in"},
       }) {
    EXPECT_THAT(StatusOfLayout(text), IsInvalid(cause));
  }
  for (const char* many : {"pillars: [{at: [50, 0], size: 1, count: [999999, 999999], pitch: 2}]",
                           "docks: [{codes: D1-D2001, at: [0, -9], step: [4, 0]}]"})
    EXPECT_THAT(StatusOfLayout(Hall("", many)), IsError(Code::kResourceExhausted, "2,000"));
}

// Stored maps and their closures rely on this.
TEST(Halls, ALayoutWithNoneOfThisKeepsItsHash) {
  const std::string text =
      absl::StrReplaceAll(ReadFile(SIGNPOST_SOURCE_DIR "/client_examples/warehouse/layout.yaml"),
                          {{" speed: 1,", ""}, {" speed: 2,", ""}});
  const auto demo = Must(ReadMap({{"layout.yaml", text}}));
  EXPECT_EQ(HashOf(*demo), "04d06672fac12b2e73158da06cd97dbb90e7bcb89e387f626899c6557bf44aa9");
}

// Everything is on a coarse lattice, so that things often touch or are in line.
class RandomHall {
 public:
  explicit RandomHall(unsigned seed) : random_(seed) {}

  int Below(int count) { return static_cast<int>(random_() % count); }
  Position Point() { return {Below(60) * 0.5 - 7, Below(60) * 0.5 - 7}; }
  static std::string Write(const Position& point) {
    return fmt::format("[{}, {}]", point.x, point.y);
  }

  std::string Obstacles(int count) {
    std::string walls;
    std::string boxes;
    for (int i = 0; i < count; ++i) {
      const Position at = Point();
      const double length = 1 + Below(8);
      if (Below(2) == 0) {
        const Position run = Below(2) == 0 ? Position{length, 0} : Position{0, length};
        walls += fmt::format("{{between: [{}, {}]}}, ", Write(at), Write(at + run));
      } else {
        boxes += fmt::format("{{from: {}, to: {}}}, ", Write(at),
                             Write(at + Position{length / 4, 0.25 + Below(3)}));
      }
    }
    return "walls: [" + walls + "]\nobstacles: [" + boxes + "]\n";
  }

  // Adds the codes that the block should have to `bins`.
  std::string Block(std::set<std::string>& bins) {
    std::string text =
        "code: '{aisle}-{bay}'\nblocks: [{aisles: 5, aisle_pitch: 3, bays: 8, bay_pitch: 1.5";
    for (const char* field : {", along: x", ", cross_aisles_after: 4", ", one_way: alternate",
                              ", facing_bays: true", ", short_ends: open", ", closed_end: back"}) {
      if (Below(3) == 0) text += field;
    }
    text += ", special_aisles: [";
    for (int aisle = 1; aisle <= 5; ++aisle) {
      const int first = Below(5) == 0 ? 1 + Below(4) : 1;
      const int last = Below(3) == 0 ? first + Below(4) : 8;
      text += fmt::format("{{aisles: [{}], bays: {}-{}}}, ", aisle, first, last);
      for (int bay = first; bay <= last; ++bay) bins.insert(fmt::format("{}-{}", aisle, bay));
    }
    return text + "]}]\n";
  }

 private:
  std::mt19937 random_;
};

// By Warshall's algorithm.
bool HasAnEdgeWithNoWayBack(const BuiltMap& graph) {
  const size_t count = graph.node_count();
  std::vector<std::bitset<256>> reaches(count);
  for (const Edge& edge : graph.edges()) {
    reaches[Raw(edge.source)].set(Raw(edge.target));
    if (!edge.one_way) reaches[Raw(edge.target)].set(Raw(edge.source));
  }
  for (size_t via = 0; via < count; ++via) {
    for (std::bitset<256>& from : reaches) {
      if (from[via]) from |= reaches[via];
    }
  }
  return std::ranges::any_of(graph.edges(), [&](const Edge& edge) {
    return !reaches[Raw(edge.target)][Raw(edge.source)];
  });
}

TEST(Halls, RandomOnesHaveTheirBinsAndNoEdgeThroughAnythingAndNoSilentTrap) {
  constexpr unsigned kHalls = Rounds(1'500);
  unsigned accepted = 0;
  unsigned with_traps = 0;
  for (unsigned seed = 0; seed < kHalls; ++seed) {
    RandomHall hall(seed);
    std::set<std::string> bins = {"D1", "D2", "L"};
    std::string text = hall.Block(bins);
    text += hall.Obstacles(3);
    text += "docks: [{codes: D1-D2, step: [9, 0], at: [-1, -6]}]\n";
    text += fmt::format("staging_lanes: [{{code: L, at: {}}}]\n", RandomHall::Write(hall.Point()));
    Account account;
    const auto graph = ReadMap({{"w.yaml", text}}, {}, nullptr, &account);
    if (!graph.ok()) {
      ASSERT_THAT(MessageOf(graph.status()),
                  ::testing::ContainsRegex(
                      "is in |is cut off|reaches no cross-aisle|shut |crosses the rack"))
          << text;
      continue;
    }
    ++accepted;
    ASSERT_EQ(EdgeThroughARack(**graph), "") << text;
    ASSERT_EQ((*graph)->aliases().size(), bins.size()) << text;
    for (const std::string& bin : bins) ASSERT_TRUE(IsBin(**graph, bin)) << bin << "\n" << text;
    const bool has_trap = HasAnEdgeWithNoWayBack(**graph);
    with_traps += has_trap ? 1 : 0;
    ASSERT_EQ(::testing::Value(account.assumed(), Contains(HasSubstr("makes a trap"))), has_trap)
        << text;
  }
  EXPECT_GT(accepted, kHalls / 8);
  EXPECT_GT(with_traps, 0);
}

// By Floyd's algorithm over the two ends and all corners.
double ShortestWayRound(std::vector<Position> points, const std::vector<FloorPlan::Rack>& boxes) {
  for (const FloorPlan::Rack& box : boxes) {
    for (const double x : {box.x, box.x + box.size_x}) {
      for (const double y : {box.y, box.y + box.size_y}) points.push_back({x, y});
    }
  }
  std::vector<std::vector<double>> costs;
  for (const Position& a : points) {
    costs.emplace_back();
    for (const Position& b : points) {
      const auto is_cut = [&](const FloorPlan::Rack& box) { return CutsThrough(a, b, box); };
      costs.back().push_back(std::ranges::any_of(boxes, is_cut) ? INFINITY : Distance(a, b));
    }
  }
  for (size_t via = 0; via < points.size(); ++via) {
    for (std::vector<double>& from : costs) {
      for (size_t to = 0; to < points.size(); ++to)
        from[to] = std::min(from[to], from[via] + costs[via][to]);
    }
  }
  return costs[0][1];
}

TEST(Obstacles, AreGoneRoundByTheShortestWay) {
  constexpr unsigned kFloors = Rounds(200);
  unsigned with_bends = 0;
  for (unsigned seed = 0; seed < kFloors; ++seed) {
    RandomHall hall(seed);
    const Position from{-8, hall.Point().y};
    const Position to{32, hall.Point().y};
    const std::string text =
        Hall("origin: [500, 0]", hall.Obstacles(10)) +
        fmt::format("points: [{{name: p, at: {}}}, {{name: q, at: {}, join: p}}]",
                    RandomHall::Write(from), RandomHall::Write(to));
    const auto graph = GraphFrom(text);
    ASSERT_EQ(EdgeThroughARack(*graph), "") << text;
    if (graph->FindName("q corner 1") == kNoNode) continue;
    ++with_bends;
    std::vector<FloorPlan::Rack> grown;
    for (const FloorPlan::Rack& box : graph->parts().floor_plan.floors[0].racks) {
      if (box.x < 100)
        grown.push_back({box.x - 0.3, box.y - 0.3, box.size_x + 0.6, box.size_y + 0.6});
    }
    ASSERT_NEAR(CostBetween(graph, "p", "q"), ShortestWayRound({from, to}, grown), 1e-3) << text;
  }
  EXPECT_GT(with_bends, kFloors / 4);
}

}  // namespace
}  // namespace signpost::testing
