// Simulated agents on linked maps and on graphs with floors, judged by brute force.
#include <fmt/format.h>

#include <random>

#include "core/map/geometry.h"
#include "tests/support/arena.h"
#include "tests/support/matchers.h"
#include "tests/support/oracle.h"

namespace signpost::testing {
namespace {

// As in a map of UTM coordinates.
constexpr Position kFarAway{500'000, 5'400'000};

using Segment = std::pair<Position, Position>;

bool Crosses(const Segment& a, const Segment& b) {
  const auto side = [](const Segment& line, const Position& point) {
    return Cross(line.second - line.first, point - line.first).z;
  };
  return side(a, b.first) * side(a, b.second) < -1e-9 &&
         side(b, a.first) * side(b, a.second) < -1e-9;
}

std::string NodesJson(const std::vector<Position>& places, const Position& offset) {
  std::vector<std::string> nodes;
  for (const Position& place : places) {
    const Position moved = place + offset;
    nodes.push_back(fmt::format(R"({{"id": {}, "position": [{}, {}, {}]}})", nodes.size(), moved.x,
                                moved.y, moved.z));
  }
  return fmt::format(R"("nodes": [{}])", fmt::join(nodes, ","));
}

// The places that an agent passes, from the first to the last, and how its walk ended.
struct Journey {
  Outcome outcome = Outcome::kFound;
  std::vector<Position> places;
  double length = 0;
};

Journey WalkAgent(const Arena& arena, const Position& start, const Position& goal, double radius) {
  Journey journey{Outcome::kFound, {start}};
  for (NodeIndex heading = kNoNode; journey.places.size() < 3'000;) {
    const Position here = journey.places.back();
    const Steering steering = arena.SteerTo(here, goal, radius, radius > 0 ? heading : kNoNode);
    journey.outcome = steering.outcome;
    if (steering.outcome != Outcome::kFound) break;
    heading = steering.next;
    const double distance = Distance(here, steering.point);
    journey.places.push_back(Between(here, steering.point, std::min(1.0, 0.71 / distance)));
    journey.length += std::min(0.71, distance);
  }
  return journey;
}

void ExpectSameFarAway(const Arena& near, const Arena& far, const Position& start,
                       const Position& goal, double radius) {
  const Trip trip = near.TripBetween(start, goal);
  const Trip far_trip = far.TripBetween(start + kFarAway, goal + kFarAway);
  ASSERT_EQ(trip.outcome, far_trip.outcome);
  if (HasRoute(trip.outcome)) {
    EXPECT_NEAR(trip.cost, far_trip.cost, 1e-4 * trip.cost + 1e-6);
  }
  const Journey journey = WalkAgent(near, start, goal, radius);
  const Journey far_journey = WalkAgent(far, start + kFarAway, goal + kFarAway, radius);
  ASSERT_EQ(journey.outcome, far_journey.outcome);
  EXPECT_LE(Distance(journey.places.back() + kFarAway, far_journey.places.back()), 1e-3);
}

TEST(Walking, AgentsOnLinkedMapsNeverPassThroughAWall) {
  int arrivals = 0;
  for (unsigned seed = 0; seed < Rounds(60) && !HasFailure(); ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    std::mt19937 random(seed);
    const auto anywhere = [&] {
      std::uniform_real_distribution<double> coordinate(0, 30);
      return Position{coordinate(random), coordinate(random)};
    };
    std::vector<Position> places(30);
    std::ranges::generate(places, anywhere);
    std::vector<Segment> walls(7);
    for (Segment& wall : walls) {
      wall.first = anywhere();
      wall.second = Between(wall.first, anywhere(), 0.6);
    }
    const auto level = [&](const Position& offset) {
      std::string mesh;
      for (const auto& [a, b] : walls) {
        mesh +=
            fmt::format(R"(v {0} {1} 0\nv {2} {3} 0\nv {2} {3} 3\nv {0} {1} 3\nf -4 -3 -2 -1\n)",
                        a.x + offset.x, a.y + offset.y, b.x + offset.x, b.y + offset.y);
      }
      return GraphFrom(
          fmt::format(R"({{{}, "link": {{"radius": 12, "eye_height": 1, "mesh_obj": "{}"}}}})",
                      NodesJson(places, offset), mesh));
    };
    const Arena arena(level({}));
    const Arena far(level(kFarAway));
    for (int round = 0; round < 12; ++round) {
      SCOPED_TRACE(fmt::format("round {}", round));
      const Position start = anywhere();
      const Position goal = anywhere();
      const double radius = std::array{0.0, 0.5, 3.0}[round % 3];
      Journey journey = WalkAgent(arena, start, goal, radius);
      ASSERT_NE(journey.outcome, Outcome::kFound) << "it circles";
      if (journey.outcome == Outcome::kArrived) {
        ++arrivals;
        ASSERT_LE(Distance(journey.places.back(), goal), radius + 1e-3);
        journey.places.push_back(goal);
      }
      for (size_t i = 1; i < journey.places.size(); ++i) {
        for (const Segment& wall : walls)
          ASSERT_FALSE(Crosses({journey.places[i - 1], journey.places[i]}, wall)) << "step " << i;
      }
      ExpectSameFarAway(arena, far, start, goal, radius);
    }
  }
  EXPECT_GT(arrivals, 8 * Rounds(60));
}

// Three floors of corridors, 3 apart and above each other, with ladders, one-way edges and doors.
struct Building {
  explicit Building(std::mt19937& random) {
    std::uniform_real_distribution<double> jitter(-2, 2);
    for (size_t i = 0; i < 48; ++i) {
      const size_t row = i / 4 % 4;
      const size_t floor = i / 16;
      const Position corner{10.0 * static_cast<double>(i % 4), 10.0 * static_cast<double>(row),
                            3.0 * static_cast<double>(floor)};
      places.push_back(corner + Position{jitter(random), jitter(random)});
    }
    const auto join = [&](size_t a, size_t b, unsigned percent) {
      if (random() % 100 >= percent) return;
      if (random() % 2 == 0) std::swap(a, b);
      links.push_back({a, b, Distance(places[a], places[b]), random() % 4 == 0});
      is_shut.push_back(links.size() % 10 == 0);
    };
    for (size_t i = 0; i < places.size(); ++i) {
      if (i % 4 < 3) join(i, i + 1, 85);
      if (i / 4 % 4 < 3) join(i, i + 4, 85);
      if (i < 32) join(i, i + 16, 15);
    }
  }

  std::shared_ptr<const Graph> MovedBy(const Position& offset) const {
    std::vector<std::string> edges;
    edges.reserve(links.size());
    for (size_t i = 0; i < links.size(); ++i) {
      edges.push_back(fmt::format(
          R"({{"source": {}, "target": {}, "one_way": {}, "tags": ["{}"]}})", links[i].source,
          links[i].target, links[i].one_way, is_shut[i] ? "shut" : "open"));
    }
    return GraphFrom(
        fmt::format(R"({{{}, "edges": [{}]}})", NodesJson(places, offset), fmt::join(edges, ",")));
  }

  struct Spot {
    size_t link;
    double fraction;
  };
  Position PointOf(const Spot& spot) const {
    return Between(places[links[spot.link].source], places[links[spot.link].target], spot.fraction);
  }

  // By Boost.Graph, with a node added at each of the two spots.
  double Cost(const Spot& start, const Spot& goal) const {
    PlainMap map{std::vector<double>(places.size() + 2), {}};
    for (size_t i = 0; i < links.size(); ++i) {
      const PlainMap::Link& link = links[i];
      std::vector<std::pair<double, size_t>> stops = {{0, link.source}, {1, link.target}};
      if (start.link == i) stops.emplace_back(start.fraction, places.size());
      if (goal.link == i) stops.emplace_back(goal.fraction, places.size() + 1);
      std::ranges::sort(stops);
      for (size_t j = 1; j < stops.size() && !is_shut[i]; ++j) {
        map.links.push_back({stops[j - 1].second, stops[j].second,
                             (stops[j].first - stops[j - 1].first) * link.cost, link.one_way});
      }
      if (is_shut[i] && start.link == i) {
        map.links.push_back({places.size(), start.fraction < 0.5 ? link.source : link.target,
                             std::min(start.fraction, 1 - start.fraction) * link.cost, true});
      }
    }
    return Oracle(map).CostsFrom(places.size()).back();
  }

  std::vector<Position> places;
  std::vector<PlainMap::Link> links;
  std::vector<bool> is_shut;
};

TEST(Walking, AgentsInBuildingsKeepToTheirFloorsAndTheCheapestWay) {
  int arrivals = 0;
  for (unsigned seed = 0; seed < Rounds(60) && !HasFailure(); ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    std::mt19937 random(seed);
    const Building building(random);
    Arena arena(building.MovedBy({}));
    Arena far(building.MovedBy(kFarAway));
    for (Arena* each : {&arena, &far})
      each->Apply({{.kind = EditTarget::Kind::kTag, .text = "shut"}, true});
    std::uniform_real_distribution<double> fraction(0.02, 0.98);
    for (int round = 0; round < 12; ++round) {
      SCOPED_TRACE(fmt::format("round {}", round));
      const Building::Spot from{random() % building.links.size(), fraction(random)};
      const Building::Spot to{round < 3 ? from.link : random() % building.links.size(),
                              fraction(random)};
      const Position start = building.PointOf(from);
      const Position goal = building.PointOf(to);
      const double best = building.Cost(from, to);
      const Trip trip = arena.TripBetween(start, goal);
      const TripHop hop = FindTripHop(arena.terrain(), arena.At(start), arena.At(goal));
      const Journey exact = WalkAgent(arena, start, goal, 0);
      ExpectSameFarAway(arena, far, start, goal, 0);
      if (std::isinf(best)) {
        ASSERT_THAT((std::vector{trip.outcome, hop.outcome, exact.outcome}),
                    ::testing::Each(Outcome::kUnreachable));
        continue;
      }
      ++arrivals;
      ASSERT_EQ(exact.outcome, Outcome::kArrived);
      ASSERT_LE(Distance(exact.places.back(), goal), 1e-3);
      for (const double cost : {trip.cost, hop.remaining_cost, exact.length})
        ASSERT_NEAR(cost, best, 2e-4 * best + 1e-4);

      const Journey loose = WalkAgent(arena, start, goal, 1.2);
      ASSERT_EQ(loose.outcome, Outcome::kArrived);
      ASSERT_LE(Distance(loose.places.back(), goal), 1.2);
      ASSERT_LE(loose.length, best + 1e-3 * best);
    }
  }
  EXPECT_GT(arrivals, 6 * Rounds(60));
}

}  // namespace
}  // namespace signpost::testing
