// Areas, and edits with a time to live.
#include <fmt/format.h>

#include <map>
#include <random>

#include "tests/support/arena.h"
#include "tests/support/matchers.h"
#include "tests/support/oracle.h"

namespace signpost::testing {
namespace {

using Shape = AreaShape::Kind;

EditTarget AreaNamed(const std::string& name, const std::optional<AreaShape>& shape = {}) {
  EditTarget target{.kind = EditTarget::Kind::kArea, .text = name};
  if (shape) target.said[0] = *shape;
  return target;
}

std::vector<NodeId> IdsIn(const Graph& graph, const AreaShape& shape) {
  std::vector<NodeId> ids;
  for (const NodeIndex node : Must(CoverArea(graph, shape)).nodes) ids.push_back(graph.id(node));
  return ids;
}

TEST(Areas, CoverTheCellsWhoseMiddlesLieInThem) {
  const auto grid = GraphFrom(".....\n..#..\n.....\n.....");
  EXPECT_THAT(IdsIn(*grid, {Shape::kBox, {{0.6, 0.6}, {3, 1.4}}}), ElementsAre(6, 8));
  EXPECT_THAT(IdsIn(*grid, {Shape::kCircle, {{0, 3}}, 1}), ElementsAre(10, 15, 16));
  // The notch of this one leaves out (1, 0).
  EXPECT_THAT(
      IdsIn(*grid, {Shape::kPolygon, {{-1, -1}, {1, 0.5}, {3, -1}, {2.2, 1.2}, {-0.2, 1.2}}}),
      ElementsAre(0, 2, 5, 6));
  EXPECT_THAT(IdsIn(*grid, {Shape::kCircle, {{2, 1}}, 0.2}), IsEmpty()) << "it is all wall";
  EXPECT_THAT(CoverArea(*grid, {Shape::kCircle, {{20, 1}}, 2}).status(),
              IsInvalid("outside the map"));
  EXPECT_THAT(CoverArea(*grid, {Shape::kCircle, {{NAN, 1}}, 2}).status(), IsInvalid("position.x"));
  EXPECT_THAT(CoverArea(*grid, {Shape::kPolygon, {{1, 1}}}).status(), IsInvalid("has 1 point"));
}

TEST(Areas, OnAGraphKeepToTheirFloorAndSpareLeaps) {
  Arena arena(GraphFrom(R"({"nodes": [
      {"id": 0, "position": [0, 0, 0]}, {"id": 1, "position": [20, 0, 0]},
      {"id": 2, "position": [0, 0, 6]}, {"id": 3, "position": [20, 0, 6]}],
    "edges": [{"source": 0, "target": 1}, {"source": 2, "target": 3}, {"source": 0, "target": 2},
      {"source": 1, "target": 3}, {"source": 0, "target": 1, "cost": 50, "tags": ["jump"]}]})"));
  const auto cost = [&] { return FindPath(arena.index, NodeIndex{0}, NodeIndex{1}).cost; };
  AreaShape fire{Shape::kCircle, {{10, 1, 0}}, 2};
  arena.Apply({AreaNamed("fire", fire), true});
  EXPECT_EQ(cost(), 32);
  fire.max_vertical_distance = 6;
  arena.Apply({AreaNamed("fire", fire), true});
  EXPECT_EQ(cost(), 50);
  arena.Apply({AreaNamed("fire"), false, 1.5});
  EXPECT_EQ(cost(), 30);
  EXPECT_THAT(CoverArea(*arena.graph, {Shape::kCircle, {{10, 1, 90}}, 2}).status(),
              IsInvalid("above or below"));
}

TEST(Areas, AnAgentDeepInsideOneOnAGraphWalksOut) {
  Arena arena(Sketch("A(0,0) B(10,0) C(20,0) D(30,0) E(40,0) F(50,0) A-B B-C C-D D-E E-F"));
  arena.Apply({AreaNamed("fire", AreaShape{Shape::kBox, {{5, -5}, {45, 5}}}), true});
  Agent agent{{22, 0}, arena.graph->id(arena.graph->FindName("A"))};
  for (int tick = 0; tick < 5; ++tick) agent.position = arena.SteerAlone(agent).point;
  EXPECT_EQ(agent.position, Position{});
  EXPECT_EQ(arena.SteerTo({0, 0}, arena.Named("F")).outcome, Outcome::kUnreachable);
}

TEST(Areas, CloseOnlyThePartsOfEdgesThatLieInThem) {
  Arena arena(Sketch("A(0,0) B(100,0) C(200,0) D(300,0) A-B B-C C-D"));
  arena.Apply({AreaNamed("hut", AreaShape{Shape::kBox, {{80, -5}, {90, 5}}}), true});
  arena.Apply({AreaNamed("fire", AreaShape{Shape::kCircle, {{200, 0}}, 30}), true});
  const auto cost = [&](double from, double to) {
    return arena.TripBetween({from, 0}, {to, 0}).cost;
  };
  EXPECT_EQ(cost(55, 100), kNoRoute);
  EXPECT_EQ(cost(55, 95), kNoRoute);
  EXPECT_DOUBLE_EQ(cost(55, 0), 55);
  EXPECT_NEAR(cost(20, 30), 10, 1e-9);
  EXPECT_DOUBLE_EQ(cost(0, 70), 70);
  EXPECT_DOUBLE_EQ(cost(100, 160), 60);
  EXPECT_EQ(cost(100, 180), kNoRoute);
  EXPECT_DOUBLE_EQ(cost(180, 100), 80);
  EXPECT_EQ(arena.SteerTo({55, 0}, arena.Named("B")).outcome, Outcome::kUnreachable);
  EXPECT_EQ(arena.SteerTo({55, 0}, arena.Named("A")).point, Position{});
}

TEST(Areas, OneThatIsOpenForATimeCannotBeMovedOffTheMap) {
  Arena arena(GraphFrom("....."));
  arena.Apply({AreaNamed("gate", AreaShape{Shape::kCircle, {{2, 0}}, 0.5}), true});
  const Edit moved{AreaNamed("gate", AreaShape{Shape::kCircle, {{50, 0}}, 0.5}), false,
                   std::nullopt, 10};
  EXPECT_THAT(arena.edits.Add(*arena.graph, moved), IsInvalid("outside the map"));
  arena.Apply({AreaNamed("gate"), false, std::nullopt, 10});
  EXPECT_EQ(arena.TripBetween({0, 0}, {4, 0}).cost, 4);
  arena.Apply(arena.edits.DueAt(10).at(0));
  EXPECT_EQ(arena.TripBetween({0, 0}, {4, 0}).outcome, Outcome::kUnreachable);
}

TEST(Areas, PriceTheWayOutAsWellAsTheWayIn) {
  Arena arena(Sketch("A(0,0) B(10,0) A-B"));
  arena.Apply({AreaNamed("mud", AreaShape{Shape::kBox, {{-1, -1}, {9, 1}}}), std::nullopt, 10});
  EXPECT_EQ(arena.TripBetween({0, 0}, {10, 0}).cost, 100);
  EXPECT_EQ(arena.TripBetween({10, 0}, {0, 0}).cost, 100);
}

TEST(Areas, ABoxOnTheEarthFollowsItsParallels) {
  const auto graph = GraphFrom(R"({"geographic": true, "edges": [{"source": 0, "target": 1}],
      "nodes": [{"id": 0, "position": [10, 60]}, {"id": 1, "position": [10, 60.001]}]})");
  EXPECT_THAT(IdsIn(*graph, {Shape::kBox, {{9, 59.9995}, {11, 60.0005}}}), ElementsAre(0));
}

// Keeps every edit as it was made, and works out each cell from all of them.
class PlainEdits {
 public:
  static constexpr int kSize = 8;

  void Add(const Edit& edit) {
    if (const auto* shape = std::get_if<AreaShape>(&edit.target.said.front()))
      shapes_.insert_or_assign(edit.target.text, *shape);
    for (const Edit& each : edit.OneThingEach()) {
      std::erase_if(edits_, [&](const Edit& old) {
        return old.target == each.target && old.closed.has_value() == each.closed.has_value() &&
               (old.is_timed() || !each.is_timed());
      });
      edits_.push_back(each);
    }
  }
  void PassTime(int64_t now) {
    std::erase_if(edits_,
                  [now](const Edit& edit) { return edit.is_timed() && edit.expires_at_ms <= now; });
  }
  bool Knows(const std::string& area) const { return shapes_.contains(area); }

  // The cells of the first row have the tag.
  Edits::State Of(NodeId cell) const {
    const Position middle{static_cast<double>(cell % kSize),
                          std::floor(static_cast<double>(cell) / kSize)};
    std::map<std::string, Edits::State> by_area;  // The other edits are under "".
    for (const Edit& edit : edits_) {
      const bool is_area = edit.target.kind == EditTarget::Kind::kArea;
      bool covers = edit.target.text.empty() ? edit.target.source == cell : cell < kSize;
      if (is_area) {
        const AreaShape& circle = shapes_.at(edit.target.text);
        covers = Distance(circle.points[0], middle) <= circle.radius;
      }
      if (!covers) continue;
      Edits::State& state = by_area[is_area ? edit.target.text : ""];
      state = {edit.closed.value_or(state.closed), edit.cost_factor.value_or(state.cost_factor)};
    }
    Edits::State all;
    for (const auto& [name, state] : by_area)
      all = {all.closed || state.closed, all.cost_factor * state.cost_factor};
    return all;
  }

  PlainMap Map() const {
    PlainMap map{std::vector<double>(size_t{kSize} * kSize), {}};
    for (int to = 0; to < kSize * kSize; ++to) {
      const Edits::State state = Of(to);
      for (const int from : {to % kSize > 0 ? to - 1 : -1, to % kSize < kSize - 1 ? to + 1 : -1,
                             to - kSize, to + kSize}) {
        if (from >= 0 && from < kSize * kSize && !state.closed)
          map.links.push_back(
              {static_cast<size_t>(from), static_cast<size_t>(to), state.cost_factor, true});
      }
    }
    return map;
  }

 private:
  std::vector<Edit> edits_;
  std::map<std::string, AreaShape> shapes_;
};

Edit AnyEdit(std::mt19937& random, const PlainEdits& model, int64_t now) {
  Edit edit{{EditTarget::Kind::kNodeId, static_cast<NodeId>(random() % 3)}};
  if (const unsigned kind = random() % 5; kind == 0) {
    edit.target = {.kind = EditTarget::Kind::kTag, .text = "top"};
  } else if (kind > 2) {
    const std::string name = fmt::format("area{}", random() % 3);
    const Position center{static_cast<double>(random() % 8), static_cast<double>(random() % 5)};
    const bool has_shape = !model.Knows(name) || random() % 2 == 0;
    edit.target =
        has_shape ? AreaNamed(name, AreaShape{Shape::kCircle, {center}, 1.6}) : AreaNamed(name);
  }
  if (random() % 3 != 0) edit.closed = random() % 2 == 0;
  if (!edit.closed || random() % 4 == 0) edit.cost_factor = std::array{1.0, 2.0, 0.5}[random() % 3];
  if (random() % 2 == 0) edit.expires_at_ms = now + 1 + static_cast<int64_t>(random() % 6);
  return edit;
}

TEST(Areas, AndTimedEditsAgreeWithAPlainModelAndWithBoost) {
  constexpr int kSize = PlainEdits::kSize;
  std::vector<std::string> tagged(kSize);
  for (int id = 0; id < kSize; ++id)
    tagged[id] = fmt::format(R"({{"id": {}, "tags": ["top"]}})", id);
  const auto graph = GraphFrom(fmt::format(
      R"({{"grid": {{"rules": {{"neighbors": 4}}, "rows": ["{}"]}}, "nodes": [{}]}})",
      fmt::join(std::vector(kSize, std::string(kSize, '.')), R"(",")"), fmt::join(tagged, ",")));
  const auto same = [](const Edits::State& a, const Edits::State& b) {
    return a.closed == b.closed && (a.closed || a.cost_factor == b.cost_factor);
  };
  for (unsigned seed = 0; seed < Rounds(40); ++seed) {
    std::mt19937 random(seed);
    Arena arena(graph);
    PlainEdits model;
    std::string log;
    for (int64_t now = 1; now < 40; ++now) {
      SCOPED_TRACE(fmt::format("seed {}, at {}", seed, now));
      std::vector<Edit> edits = arena.edits.DueAt(now);
      model.PassTime(now);
      edits.push_back(AnyEdit(random, model, now));
      model.Add(edits.back());
      for (const Edit& edit : edits) arena.Apply(edit);
      log += EncodeEdits(edits);
      if (now % 10 == 0)  // As when the stored list is written anew.
        arena.edits = Edits::Carry(Must(DecodeEdits(EncodeEdits(arena.edits.History()))), *graph);

      const Edits replayed = Edits::Carry(Must(DecodeEdits(log)), *graph);
      const Edits listed = Edits::Carry(arena.edits.List(), *graph);
      for (const NodeIndex node : graph->nodes()) {
        for (const Edits* each : {&std::as_const(arena.edits), &replayed, &listed})
          ASSERT_TRUE(same(each->of(node), model.Of(graph->id(node)))) << graph->id(node);
      }
      const NodeIndex start{kSize * kSize - 1};  // No area reaches the last row.
      const std::vector<double> best = Oracle(model.Map()).CostsFrom(Raw(start));
      for (const NodeIndex goal : graph->nodes())
        ASSERT_DOUBLE_EQ(FindPath(arena.index, start, goal).cost, best[Raw(goal)]);
    }
  }
}

TEST(Areas, KeepTheirStoredBytes) {
  using namespace std::string_view_literals;
  const std::string_view stored =
      "\x07\x1b\0\0\x01z\xac\x02\x04\x01\x01"
      "\0\0\0\0\0\0\xf0\x3f\0\0\0\0\0\0\0\x40\0\0\0\0\0\0\0\0"
      "\0\0\0\0\0\0\x08\x40\0\0\0\0\0\0\xf0\xbf\0"sv;
  const Edit edit = Must(DecodeEdits(stored)).at(0);
  EXPECT_EQ(edit, (Edit{AreaNamed("z"), true, std::nullopt, 300}));
  EXPECT_EQ(std::get<AreaShape>(edit.target.said[0]), (AreaShape{Shape::kCircle, {{1, 2}}, 3}));
  EXPECT_EQ(EncodeEdits({&edit, 1}), stored);
}

}  // namespace
}  // namespace signpost::testing
