// Forks that pay only for what they use, while buildings come and go and memory runs short.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <random>
#include <set>

#include "core/query/routes.h"
#include "server/maps/registry.h"
#include "tests/support/matchers.h"
#include "tests/support/oracle.h"
#include "tests/support/process.h"
#include "tests/support/sketch.h"

namespace signpost::testing {
namespace {

constexpr int kFieldSide = 56;
constexpr size_t kWidths = 3;

// A field with four neighbours, and its own account of the squares that stand on it.
struct Field {
  struct Square {
    int x;
    int y;
    double factor;  // Infinite for a building.
  };

  static std::string Json() {
    return fmt::format(R"({{"grid": {{"rules": {{"neighbors": 4}}, "rows": ["{}"]}}, "profiles": [
        {{"name": "three", "width": 3}}, {{"name": "two", "width": 2}}]}})",
                       fmt::join(std::vector(kFieldSide, std::string(kFieldSide, '.')), R"(",")"));
  }

  double FactorAt(int x, int y) const {
    double factor = x < 0 || y < 0 || x >= kFieldSide || y >= kFieldSide ? INFINITY : 1;
    for (const auto& [name, square] : squares)
      factor *= std::abs(square.x - x) <= 1 && std::abs(square.y - y) <= 1 ? square.factor : 1;
    return factor;
  }
  bool Fits(int cell, int width) const {
    for (int i = 0; i < width * width; ++i) {
      const int back = (width - 1) / 2;
      if (std::isinf(
              FactorAt(cell % kFieldSide - back + i % width, cell / kFieldSide - back + i / width)))
        return false;
    }
    return true;
  }
  PlainMap AsSeenBy(int width) const {
    PlainMap map{std::vector<double>(size_t{kFieldSide} * kFieldSide), {}};
    for (int to = 0; to < kFieldSide * kFieldSide; ++to) {
      if (!Fits(to, width)) continue;
      for (const int from :
           {to % kFieldSide > 0 ? to - 1 : -1, to % kFieldSide < kFieldSide - 1 ? to + 1 : -1,
            to - kFieldSide, to + kFieldSide}) {
        if (from >= 0 && from < kFieldSide * kFieldSide)
          map.links.push_back({static_cast<size_t>(from), static_cast<size_t>(to),
                               FactorAt(to % kFieldSide, to / kFieldSide), true});
      }
    }
    return map;
  }

  std::map<std::string, Square> squares;
};

class ForksTest : public ::testing::Test {
 protected:
  ForksTest() {
    Must(registry_->writer().Upload("m", GraphFrom(Field::Json())));
    registry_->catalog().Await(
        "m", [](const MapEntry& entry) { return entry.lifecycle.idle(); },
        MapClock::now() + std::chrono::minutes(1));
    fields_["m"] = {};
  }

  void Fork(const std::string& parent, const std::string& fork) {
    Must(registry_->writer().Fork(parent, fork));
    fields_[fork] = fields_[parent];
  }
  // A factor of 1 takes the square away.
  void Place(const std::string& map, const std::string& name, const Field::Square& square) {
    EditTarget target{.kind = EditTarget::Kind::kArea, .text = name};
    target.said[0] =
        AreaShape{AreaShape::Kind::kBox,
                  {{square.x - 1.0, square.y - 1.0}, {square.x + 1.0, square.y + 1.0}}};
    const bool closed = std::isinf(square.factor);
    Must(registry_->writer().ApplyEdits(map, {{{target, closed, closed ? 1 : square.factor}}}));
    fields_[map].squares[name] = square;
  }
  // Gets the index as a query does.
  Index Ask(const std::string& map, size_t profile) {
    const auto pinned = Must(registry_->catalog().Pin(map));
    pinned->use->Note(profile, MapClock::now());
    return Must(registry_->snapshots().CatchUp(map, pinned, profile))->indexes[profile];
  }
  Index Peek(const std::string& map, size_t profile) const {
    return Must(registry_->catalog().Get(map)).serving->indexes[profile];
  }
  // Takes all that is free and `bytes` more, until the caches have made room for that.
  void Squeeze(size_t bytes) {
    const MemoryBudget& budget = registry_->budget();
    const std::shared_ptr<Reservation> hog = registry_->Reserve();
    hog->Resize(std::min(budget.total() - std::min(budget.total(), budget.used()) + bytes,
                         hog->available()));
    EXPECT_TRUE(Eventually([&] { return budget.overdraft() == 0; }));
  }

  // Follows the hops, asking anew for each, so that the layers may change on the way.
  void ExpectOptimalHops(const std::string& map, size_t profile, std::mt19937& random,
                         const std::function<void()>& midway) {
    const Field& field = fields_[map];
    const int width = std::max(1, static_cast<int>(Peek(map, profile).costs->profile().width));
    int start = 0;
    do {
      start = static_cast<int>(random() % (size_t{kFieldSide} * kFieldSide));
    } while (!field.Fits(start, width));
    const std::vector<double> best = Oracle(field.AsSeenBy(width)).CostsFrom(start);
    for (int round = 0; round < 4; ++round) {
      const auto goal = static_cast<NodeIndex>(random() % best.size());
      ASSERT_EQ(FindPath(Ask(map, profile), NodeIndex(start), goal).cost, best[Raw(goal)]);
      if (std::isinf(best[Raw(goal)])) continue;
      double walked = 0;
      for (auto here = static_cast<NodeIndex>(start); here != goal;) {
        if (walked == 5 && round == 0) midway();
        here = FindHop(Ask(map, profile), here, goal).next;
        walked += field.FactorAt(Raw(here) % kFieldSide, Raw(here) / kFieldSide);
        ASSERT_EQ(walked, best[Raw(here)]);
        ASSERT_LE(walked, best[Raw(goal)]);
      }
    }
  }

  TempFolder folder_;
  std::unique_ptr<Registry> registry_ = Must(Registry::Open({.data_folder = folder_.path(),
                                                             .memory_budget = size_t{64} << 20,
                                                             .limits = {.budget_floor = 0}}));
  std::map<std::string, Field> fields_;
};

TEST_F(ForksTest, RepairOnlyTheProfilesThatAreAskedAbout) {
  Fork("m", "f");
  Ask("f", 1);
  Place("f", "hut", {28, 28, INFINITY});
  EXPECT_FALSE(Peek("f", 1).deferred);
  EXPECT_GT(Peek("f", 1).layer(LayerKind::kHierarchy).repair_bytes(), 0);
  EXPECT_TRUE(Peek("f", 0).deferred);
  EXPECT_EQ(Peek("f", 0).layer(LayerKind::kHierarchy).repair_bytes(), 0);

  const auto across = [](const Index& index) {
    return FindPath(index, index.graph->FindCell(20, 28), index.graph->FindCell(36, 28)).cost;
  };
  EXPECT_EQ(across(Peek("f", 0)), 20) << "layers that are out of date must not answer";
  EXPECT_EQ(across(Ask("f", 0)), 20);
  EXPECT_FALSE(Peek("f", 0).deferred);
}

TEST_F(ForksTest, WidenTheirLabelsWhenBusyAndNarrowThemFirstWhenMemoryIsShort) {
  Fork("m", "f");
  for (int i = 1; i < 9; ++i) Place("f", fmt::format("hut{}", i), {6 * i, 55 - 6 * i, INFINITY});
  const Index narrowed = Ask("f", 0);
  ASSERT_TRUE(narrowed.narrowed);
  ASSERT_TRUE(Eventually([&] {
    for (int i = 1; i < 200; ++i) FindHop(Ask("f", 0), NodeIndex(0), NodeIndex(i));
    return !Peek("f", 0).narrowed;
  }));
  EXPECT_GT(Peek("f", 0).layer(LayerKind::kLabels).repair_bytes(),
            2 * narrowed.layer(LayerKind::kLabels).repair_bytes());

  // The widening may still hold its scratch memory, which then makes the room.
  EXPECT_TRUE(Eventually([&] {
    Squeeze(1);
    return Peek("f", 0).narrowed;
  }));
}

TEST_F(ForksTest, AgreeWithBoostThroughAreasForksAndEvictions) {
  std::mt19937 random(1);
  const auto any = [&](size_t count) { return static_cast<int>(random() % count); };
  std::set<std::pair<bool, bool>> kinds_of_labels;
  for (unsigned step = 0; step < Rounds(300) && !HasFailure(); ++step) {
    SCOPED_TRACE(fmt::format("step {}", step));
    const std::string map = std::next(fields_.begin(), any(fields_.size()))->first;
    if (step % 25 == 0) Fork(map, fmt::format("fork{}", step));
    // Prices take every other map's labels out of symmetry, and some are below the uploaded ones.
    const std::array<double, 6> factors = {INFINITY, INFINITY, INFINITY, 1, 3, 0.5};
    for (int left = any(3); left > 0; --left) {
      Place(map, fmt::format("square{}", any(12)),
            {any(kFieldSide), any(kFieldSide), factors[any(map.ends_with('5') ? 6 : 4)]});
    }
    const size_t profile = any(kWidths);
    {  // Layers that the test holds could not be evicted.
      const Index index = Ask(map, profile);
      kinds_of_labels.emplace(index.answers_by_lookup(), index.narrowed);
    }
    ExpectOptimalHops(map, profile, random, [&] {
      if (step > Rounds(300) / 2 && any(8) == 0) Squeeze(any(2 << 20));
    });
  }
  EXPECT_EQ(kinds_of_labels.size(), 3);
}

TEST_F(ForksTest, AForkWithATableGetsOneThoughItsParentWasFrugal) {
  Fork("m", "frugal");
  Place("frugal", "hut", {20, 20, INFINITY});
  ASSERT_TRUE(Peek("frugal", 0).deferred);
  Must(registry_->writer().Fork("frugal", "whole", {"", 0, /*build_table=*/true}));
  EXPECT_FALSE(Peek("whole", 0).deferred);
  EXPECT_TRUE(Eventually([&] { return Peek("whole", 0).has_table(); }));
}

TEST_F(ForksTest, AFactorThatNeedsAnotherScaleTakesOnlyTheTopOfTheLabels) {
  Fork("m", "road");
  Ask("road", 0);
  Place("road", "road", {20, 20, 0.0001});
  const Index index = Ask("road", 0);
  EXPECT_TRUE(index.has_partial_labels());
  EXPECT_LT(index.layer(LayerKind::kLabels).bytes(),
            Peek("m", 0).layer(LayerKind::kLabels).bytes() / 2);
  EXPECT_NEAR(
      FindPath(index, NodeIndex(20 * kFieldSide + 18), NodeIndex(20 * kFieldSide + 22)).cost,
      1.0003, 1e-9);
}

}  // namespace
}  // namespace signpost::testing
