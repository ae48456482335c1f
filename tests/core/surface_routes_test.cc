// Routes and steering on flat surfaces, against published lengths and a plain visibility graph.
#include <random>

#include "core/query/ground_router.h"
#include "tests/support/arena.h"
#include "tests/support/files.h"
#include "tests/support/matchers.h"
#include "tests/support/plane_oracle.h"
#include "tests/support/surfaces.h"

namespace signpost::testing {
namespace {

double LengthOf(const std::vector<Position>& line) {
  double length = 0;
  for (size_t i = 1; i < line.size(); ++i) length += Distance(line[i - 1], line[i]);
  return length;
}

class PublishedOptimaOfSurface : public ::testing::TestWithParam<std::string> {};

TEST_P(PublishedOptimaOfSurface, AreTheLengthsOfOurRoutes) {
  REQUIRE_PUBLIC_MAPS();
  const Arena arena(ReadPublicSurface(GetParam()));
  const std::vector<PublishedRoute> routes = PublishedRoutes(GetParam());
  ASSERT_GT(routes.size(), 800);
  for (const auto& [start, goal, length] : routes) {
    const Trip trip = arena.TripBetween(start, goal);
    EXPECT_NEAR(trip.cost, length, 1e-4 * length)
        << start.x << "," << start.y << " to " << goal.x << "," << goal.y;
    ASSERT_NEAR(LengthOf(trip.line), trip.cost, 1e-6);
  }
}

INSTANTIATE_TEST_SUITE_P(All, PublishedOptimaOfSurface,
                         ::testing::Values("den520d", "brc202d", "aurora"));

// A field of half squares, of which some are holes. That gives pinches and rows of collinear
// corners. Buildings and one-way jumps stand on it.
class RandomField {
 public:
  explicit RandomField(unsigned seed) : random_(seed), shear_(seed % 3) {
    MapSpec spec;
    spec.parts.surface.emplace();
    const unsigned holes_in_100 = 5 + seed % 30;
    for (int i = 0; i < kSide * kSide; ++i) {
      const auto [y, x] = std::div(i, kSide);
      std::vector<Position> square = {At(x, y), At(x + 1, y), At(x + 1, y + 1), At(x, y + 1)};
      std::ranges::rotate(square, square.begin() + Below(2));
      const bool is_whole = Below(2) == 0;
      for (std::vector<Position>& face :
           is_whole ? std::vector(1, square)
                    : std::vector<std::vector<Position>>{{square[0], square[1], square[2]},
                                                         {square[2], square[3], square[0]}}) {
        if (Below(4) == 0) std::ranges::reverse(face);
        if (Below(100) < holes_in_100) {
          holes_.push_back(face);
        } else {
          spec.parts.surface->polygons.push_back({face});
        }
      }
    }
    for (const auto& [x, y] : {std::pair(-kSide, 0), {kSide, 0}, {0, -kSide}, {0, kSide}})
      holes_.push_back({At(x, y), At(x + kSide, y), At(x + kSide, y + kSide), At(x, y + kSide)});
    oracle_.emplace(holes_, jumps_);
    for (NodeId id = 0; id < 2 * NodeId{seed % 4}; id += 2) {
      const PlaneOracle::Jump& jump = jumps_.emplace_back(FreePoint(), FreePoint(), Below(2) * 2.5);
      Must(spec.AddNode({id, jump.from}));
      Must(spec.AddNode({id + 1, jump.to}));
      Must(spec.AddEdge({id, id + 1, jump.cost, /*one_way=*/true, {"", {"jump"}}}));
    }
    oracle_.emplace(holes_, jumps_);
    arena_.emplace(Must(BuildMap(std::move(spec))));
  }

  const Arena& arena() const { return *arena_; }
  const PlaneOracle& oracle() const { return *oracle_; }
  void DropLabels() { arena_->index = GiveUp(arena_->index, LayerKind::kLabels, 0); }

  Position AnyPoint() {
    std::uniform_real_distribution<double> anywhere(0, kSide);
    const double x = anywhere(random_);
    return At(x, anywhere(random_));
  }
  Position FreePoint() {
    Position point = AnyPoint();
    while (!oracle_->IsFree(point)) point = AnyPoint();
    return point;
  }

  // Some lie on the field's own lines, and some are not convex.
  void Build() {
    const double scale = Below(2) == 0 ? 0.5 : 0.37;
    const double x = scale * Below(2 * kSide - 2);
    const double y = scale * Below(2 * kSide - 2);
    const auto at = [&](int dx, int dy) { return At(x + scale * dx, y + scale * dy); };
    std::vector<Position> corners = {at(0, 0), at(3, 0), at(3, 1), at(0, 1)};
    holes_.push_back(corners);
    if (Below(2) == 0) {
      holes_.push_back({at(0, 0), at(1, 0), at(1, 3), at(0, 3)});
      corners = {at(0, 0), at(3, 0), at(3, 1), at(1, 1), at(1, 3), at(0, 3)};
    }
    arena_->Apply({{.kind = EditTarget::Kind::kArea,
                    .text = std::to_string(holes_.size()),
                    .said = {AreaShape{AreaShape::Kind::kPolygon, corners}}},
                   true});
    oracle_.emplace(holes_, jumps_);
  }

 private:
  static constexpr int kSide = 8;

  unsigned Below(unsigned count) { return random_() % count; }
  Position At(double x, double y) const { return {x + shear_ * y / 2, y}; }

  std::mt19937 random_;
  double shear_;
  std::vector<std::vector<Position>> holes_;
  std::vector<PlaneOracle::Jump> jumps_;
  std::optional<PlaneOracle> oracle_;
  std::optional<Arena> arena_;
};

::testing::AssertionResult IsCost(double cost, double expected) {
  if (cost == expected || std::abs(cost - expected) < 1e-4) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << cost << " is not " << expected;
}

TEST(Surfaces, RandomOnesAgreeWithAVisibilityGraph) {
  int routes = 0;
  for (unsigned seed = 0; seed < Rounds(240); ++seed) {
    RandomField field(seed);
    for (int step = 0; step < 5; ++step) {
      if (step > 0) field.Build();
      if (seed % 5 == 0) field.DropLabels();
      std::vector<Location> places(10);
      for (Location& place : places) place = field.arena().At(field.FreePoint());
      const std::vector<double> matrix =
          GroundRouter(field.arena().terrain()).Matrix(std::span(places).first(2), places);
      for (size_t cell = 0; cell < matrix.size(); ++cell) {
        const Position& start = places[cell / places.size()].given;
        const Position& goal = places[cell % places.size()].given;
        SCOPED_TRACE(fmt::format("seed {}, step {}: {},{} to {},{}", seed, step, start.x, start.y,
                                 goal.x, goal.y));
        const double expected = field.oracle().Cost(start, goal);
        ASSERT_TRUE(IsCost(field.arena().TripBetween(start, goal).cost, expected));
        ASSERT_TRUE(IsCost(matrix[cell], expected));
        routes += std::isinf(expected) ? 0 : 1;
      }
    }
  }
  EXPECT_GT(routes, 50 * Rounds(240));
}

// Walks a bot in single precision, and returns how it ends. A building goes up meanwhile.
Outcome WalkBot(RandomField& field, Position place, const Position& goal, SteerOptions options,
                double speed) {
  Agent agent{place, goal};
  for (int tick = 0; tick * speed < 150; ++tick) {
    if (tick == 3) {
      field.Build();
      ++options.revision;
    }
    agent.position = {static_cast<float>(place.x), static_cast<float>(place.y)};
    const Steering answer = field.arena().SteerAlone(agent, options);
    const bool is_free = field.oracle().IsFree(place) && field.oracle().IsFree(goal);
    if (answer.outcome == Outcome::kUnreachable && is_free) {
      EXPECT_EQ(field.oracle().Cost(place, goal), INFINITY);
    }
    if (answer.outcome == Outcome::kArrived) {
      EXPECT_LE(Distance(place, goal), options.arrive_radius + 1e-4);
    }
    if (!HasRoute(answer.outcome) || answer.point == agent.position) return answer.outcome;
    const bool leaps = answer.arc != kNoArc;
    const Position next = Between(place, answer.point,
                                  leaps ? 1 : std::min(1.0, speed / Distance(place, answer.point)));
    EXPECT_TRUE(leaps || !field.oracle().IsClear(place, place, 1e-6) ||
                field.oracle().IsClear(place, next, 1e-4))
        << "from " << place.x << "," << place.y << " to " << next.x << "," << next.y;
    place = next;
    agent.heading = answer.next;
    agent.mark = answer.mark;
  }
  ADD_FAILURE() << "it circles at " << place.x << "," << place.y;
  return Outcome::kFound;
}

TEST(Surfaces, BotsKeepOutOfHolesAndBuildingsAndNeverCircle) {
  std::map<Outcome, unsigned> endings;
  for (unsigned seed = 0; seed < Rounds(400) && !HasFailure(); ++seed) {
    RandomField field(seed);
    for (int bot = 0; bot < 6 && !HasFailure(); ++bot) {
      SCOPED_TRACE(fmt::format("seed {}, bot {}", seed, bot));
      const Position start = field.FreePoint();
      ++endings[WalkBot(
          field, start, field.FreePoint(),
          {.arrive_radius = std::array{0.0, 0.1, 0.6}[bot % 3], .allow_partial = bot >= 3},
          std::array{0.13, 0.41, 2.0}[seed / 4 % 3])];
    }
  }
  EXPECT_GT(endings[Outcome::kArrived], 2 * Rounds(400));
  EXPECT_GT(endings[Outcome::kUnreachable], Rounds(400) / 4);
  EXPECT_GT(endings[Outcome::kPartial], Rounds(400) / 4);
}

TEST(Surfaces, AMarkHoldsOnlyOnItsLineAndForItsGoalAndRevision) {
  Arena arena(Must(ReadMap({{"m.txt", ".........\n...###...\n...###...\n.........\n"}},
                           RulesOf({{"surface", ""}}))));
  const Position goal{8, 1.4};
  const Steering first = arena.SteerAlone({{0, 1.4}, goal});
  ASSERT_EQ(first.point, (Position{2.5, 0.5}));
  const auto next = [&](const Position& place, const Position& to, int64_t revision = 0) {
    return arena.SteerAlone({place, to, kNoNode, first.mark}, {.revision = revision});
  };
  EXPECT_EQ(next({1.25, 0.95}, goal).mark, first.mark);
  EXPECT_EQ(next({2, 3}, goal).point, (Position{5.5, 2.5}))
      << "it was pushed, and still sees the corner";
  EXPECT_EQ(next({1.25, 0.95}, {0, 3}).point, (Position{0, 3}));
  arena.Apply({{.kind = EditTarget::Kind::kArea,
                .text = "door",
                .said = {AreaShape{AreaShape::Kind::kBox, {{4, -1}, {5, 1}}}}},
               true});
  EXPECT_EQ(next({1.25, 0.95}, goal, 1).point, (Position{2.5, 2.5}));
}

}  // namespace
}  // namespace signpost::testing
