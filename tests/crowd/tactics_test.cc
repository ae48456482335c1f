// Raycasts, random places and fleeing, against brute force.
#include <gmock/gmock.h>

#include "core/tactics/flee.h"
#include "core/tactics/random_places.h"
#include "core/tactics/raycast.h"
#include "tests/support/arena.h"
#include "tests/support/oracle.h"
#include "tests/support/surfaces.h"

namespace signpost::testing {
namespace {

bool Never() { return false; }

Edit Closing(const Position& low, const Position& high, const std::string& name = "hut") {
  return {{.kind = EditTarget::Kind::kArea,
           .text = name,
           .said = {AreaShape{AreaShape::Kind::kBox, {low, high}}}},
          true};
}

// A random grid with a hut on it, as a grid for bodies of some width, or as a surface.
struct Village {
  static constexpr int kSide = 16;

  Village(unsigned seed, bool is_surface, double width)
      : rows(RandomGridText(kSide, seed)),
        arena(Must(ReadMap({{"grid.txt", rows}},
                           RulesOf({{"surface", is_surface ? "true" : "false"}}))),
              OfWidth(width)),
        half_side(width / 2),
        random(seed) {
    arena.Apply(Closing({5.5, 7.5}, {8.5, 9.5}));
  }

  bool Fits(const Position& middle) const {
    for (int64_t y = std::lround(middle.y - half_side); y <= std::lround(middle.y + half_side);
         ++y) {
      for (int64_t x = std::lround(middle.x - half_side); x <= std::lround(middle.x + half_side);
           ++x) {
        if (std::min(x, y) < 0 || std::max(x, y) >= kSide || rows[y * (kSide + 1) + x] != '.' ||
            (x >= 6 && x <= 8 && y >= 8 && y <= 9))
          return false;
      }
    }
    return true;
  }
  Position Anywhere() {
    std::uniform_real_distribution<double> along(-2, kSide + 1);
    return {along(random), along(random)};
  }
  Position InTheOpen() {
    Position place = Anywhere();
    while (!Fits(place)) place = Anywhere();
    return place;
  }

  std::string rows;
  Arena arena;
  double half_side;
  std::mt19937 random;
};

TEST(Raycast, StopsWhereSmallStepsDo) {
  constexpr double kStep = 2e-3;
  for (unsigned seed = 0; seed < Rounds(40); ++seed) {
    Village village(seed, seed % 4 == 0, std::array{0.0, 0.0, 0.6, 1.5}[seed % 4]);
    for (int ray = 0; ray < 30; ++ray) {
      const Position start = village.InTheOpen();
      const Position end = Between(start, village.Anywhere(), ray % 2 == 0 ? 1 : 0.2);
      const double length = Distance(start, end);
      double walked = 0;
      while (walked < length && village.Fits(Between(start, end, walked / length))) walked += kStep;
      const Ray cast = Must(Raycast(village.arena.terrain(), start, end));
      SCOPED_TRACE(fmt::format("seed {}, ray {}", seed, ray));
      // A small step may pass the very tip of a corner.
      const bool grazes =
          !cast.is_clear && !village.Fits(cast.stop + (end - start) * (2.5e-4 / length));
      if (!grazes || Distance(start, cast.stop) > walked - 2 * kStep) {
        ASSERT_NEAR(Distance(start, cast.stop), std::min(walked, length), 2 * kStep);
        ASSERT_EQ(cast.is_clear, walked >= length && village.Fits(end));
      }
      ASSERT_TRUE(village.Fits(cast.stop));
    }
  }
}

TEST(Raycast, EndsOnItsOwnFloorAndAtAClosedStep) {
  const Arena floors(
      GraphFrom(R"({"polygons": [{"points": [[0, 0, 0], [9, 0, 0], [9, 9, 0], [0, 9, 0]]},
                                                {"points": [[4, 0, 3], [9, 0, 3], [9, 9, 3], [4, 9, 3]]}]})"));
  const Ray under = Must(Raycast(floors.terrain(), {1, 1, 0}, {8, 1, 3}));
  EXPECT_FALSE(under.is_clear);
  EXPECT_EQ(under.stop, (Position{8, 1, 0}));
  EXPECT_NEAR(Must(Raycast(floors.terrain(), {8, 1, 3}, {-1e9, 1, 3})).stop.x, 4, 1e-3);

  Arena hall(GraphFrom(".....\n"));
  hall.Apply({{EditTarget::Kind::kEdge, 2, 3}, true});
  EXPECT_NEAR(Must(Raycast(hall.terrain(), {0, 0}, {4, 0})).stop.x, 2.5, 1e-3);
  EXPECT_FALSE(Raycast(hall.terrain(), {900, 0}, {4, 0}));
}

TEST(Flee, IsTheBestNodeByBoostOnRandomGraphs) {
  int flights = 0;
  for (unsigned seed = 0; seed < Rounds(300); ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    PlainMap map = RandomMap(random, 80, CostKind::kWhole);
    std::ranges::fill(map.move_mods, 0);
    for (PlainMap::Link& link : map.links) link.cost = std::max(link.cost, 1.0);
    const Arena arena(map.ToGraph());
    const Oracle oracle(map);
    const auto place = [&](size_t id) {
      return Location::AtNode(*arena.graph, arena.graph->FindId(static_cast<NodeId>(id)));
    };
    const size_t size = map.move_mods.size();
    const std::array<size_t, 3> ids = {random() % size, random() % size, random() % size};
    const std::vector<double> own = oracle.CostsFrom(ids[0]);
    std::vector<double> safety = oracle.CostsFrom(ids[1]);
    std::ranges::transform(safety, oracle.CostsFrom(ids[2]), safety.begin(),
                           [](double a, double b) { return std::min(a, b); });
    const double max_cost = own[random() % size];
    std::pair<double, double> best(0, 0);
    for (size_t id = 0; id < size; ++id) {
      if (own[id] <= max_cost && own[id] < safety[id])
        best = std::max(best, {safety[id], -own[id]});
    }
    const Location found = FindRefugeFrom(
        arena.terrain(), place(ids[0]), std::array{place(ids[1]), place(ids[2])}, max_cost, Never);
    ASSERT_EQ(found.known(), best.first > 0);
    if (!found.known()) continue;
    const NodeId id = arena.graph->id(found.node);
    ASSERT_EQ(std::pair(safety[id], -own[id]), best);
    flights += own[id] > 0 ? 1 : 0;
  }
  EXPECT_GT(flights, Rounds(300) / 10);
}

TEST(Flee, OnASurfaceBeatsEveryPointOfAFineNet) {
  for (unsigned seed = 0; seed < Rounds(20); ++seed) {
    SCOPED_TRACE(seed);
    Village village(seed, /*is_surface=*/true, 0);
    const Arena& arena = village.arena;
    const Position start = village.InTheOpen();
    const std::array threats = {arena.At(village.InTheOpen()), arena.At(village.InTheOpen())};
    const double max_cost = seed % 11;
    const auto safety_at = [&](const Position& place) {
      const double own = arena.TripBetween(start, place).cost;
      if (own > max_cost * 1.0001) return 0.0;
      const double safety = std::min(arena.TripBetween(threats[0].point, place).cost,
                                     arena.TripBetween(threats[1].point, place).cost);
      return own < safety ? safety : 0;
    };
    double best = 0;
    for (const double y : Steps(-0.49, Village::kSide, 0.245)) {
      for (const double x : Steps(-0.49, Village::kSide, 0.245)) {
        if (village.Fits({x, y}) && Distance({x, y}, start) <= max_cost)
          best = std::max(best, safety_at({x, y}));
      }
    }
    EXPECT_GE(
        safety_at(FindRefugeFrom(arena.terrain(), arena.At(start), threats, max_cost, Never).point),
        best - max_cost / 100);
  }
}

TEST(RandomPlaces, AreEvenOverTheNodesInReachOnAnyLayer) {
  Arena arena(GraphFrom("....#..\n....#..\n"));
  arena.Close(3);
  const Index searching = Must(SearchOnlyIndex(arena.index.costs, "none", {}));
  for (const auto& [max_cost, in_reach] : {std::pair<double, size_t>(INFINITY, 7), {1.5, 4}}) {
    const auto draw = [&](const Index& index, uint64_t seed) {
      std::vector<NodeIndex> nodes;
      for (const Location& place :
           DrawPlaces({index, arena.spatial}, arena.At({0, 0}), max_cost, 7'000, seed, Never))
        nodes.push_back(place.node);
      return nodes;
    };
    std::map<NodeIndex, double> counts;
    for (const NodeIndex node : draw(arena.index, 1)) ++counts[node];
    EXPECT_EQ(counts.size(), in_reach);
    for (const auto& [node, count] : counts)
      EXPECT_NEAR(count * static_cast<double>(in_reach), 7'000, 700);
    EXPECT_EQ(draw(arena.index, 1), draw(searching, 1));
    EXPECT_NE(draw(arena.index, 1), draw(arena.index, 2));
  }
}

TEST(RandomPlaces, AreEvenByAreaOnASurfaceEvenInASmallPen) {
  Arena arena(GraphFrom(R"({"polygons": [{"points": [[0, 0], [1000, 0], [1000, 1000], [0, 1000]]},
                                         {"points": [[0, -9], [4, -9], [4, -5], [0, -5]]}],
      "nodes": [{"name": "a", "position": [500, 500]}, {"name": "b", "position": [2, -7]}],
      "edges": [{"source": "a", "target": "b", "cost": 1, "one_way": true, "tags": ["teleporter"]}]})"));
  const auto share_where = [&](const Position& start, double max_cost, const auto& is_there) {
    const std::vector<Location> places =
        DrawPlaces(arena.terrain(), arena.At(start), max_cost, 2'000, 1, Never);
    return static_cast<double>(std::ranges::count_if(places, is_there, &Location::point)) / 2'000;
  };
  EXPECT_NEAR(
      share_where({200, 200}, 10, [](const Position& at) { return Distance(at, {200, 200}) < 5; }),
      0.25, 0.03);
  EXPECT_NEAR(share_where({500, 500}, 4, [](const Position& at) { return at.y < 0; }),
              16 / (16 + 16 * std::numbers::pi), 0.03);

  arena.Apply(Closing({-1, 1}, {2, 2}, "north"));
  arena.Apply(Closing({1, -1}, {2, 2}, "east"));
  EXPECT_NEAR(
      share_where({0.1, 0.1}, INFINITY, [](const Position& at) { return at.x > 0.5 && at.x < 1; }),
      0.5, 0.04);
}

}  // namespace
}  // namespace signpost::testing
