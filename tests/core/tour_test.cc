#include "core/tour/tour.h"

#include <numeric>

#include "core/index/compiler.h"
#include "core/tour/cycle.h"
#include "tests/support/brute_tours.h"
#include "tests/support/files.h"
#include "tests/support/matchers.h"
#include "tests/support/picking.h"
#include "tests/support/sketch.h"

namespace signpost::testing {
namespace {

// The legs must join up, and end where they should.
void ExpectWalkable(const Graph& graph, const TourRequest& request, const Tour& tour) {
  ASSERT_EQ(tour.legs.size(), tour.order.size() + (request.end.empty() ? 0 : 1));
  ASSERT_EQ(tour.order.size() + tour.left_out.size(), request.stops.size());
  NodeIndex here = request.start[0];
  for (size_t leg = 0; leg < tour.legs.size(); ++leg) {
    for (const ArcIndex arc : tour.legs[leg].path.arcs)
      ASSERT_EQ(graph.tail(arc), std::exchange(here, graph.head(arc)));
    ASSERT_THAT(leg < tour.order.size() ? request.stops[tour.order[leg]].nodes : request.end,
                ::testing::Contains(here));
  }
}

TourRequest RandomRequest(std::mt19937& random, size_t nodes, size_t stops) {
  const auto any = [&] { return Choices{NodeIndex(random() % nodes)}; };
  TourRequest request{any(), {}};
  const unsigned groups = 1 + random() % 3;
  while (request.stops.size() < stops)
    request.stops.push_back({any(), static_cast<int>(random() % groups) - 1});
  if (const auto kind = random() % 3; kind > 0) request.end = kind == 1 ? request.start : any();
  return request;
}

TEST(Tours, ShortRandomListsAgreeWithBruteForce) {
  std::mt19937 random(1);
  std::map<Outcome, int> seen;
  for (int round = 0; round < 600; ++round) {
    SCOPED_TRACE(round);
    const PlainMap map =
        RandomMap(random, 14, round % 2 == 0 ? CostKind::kWhole : CostKind::kFractions);
    const CostTable costs = AllCosts(map);
    const Index index = Must(Compile(map.ToGraph(), {}));
    TourRequest request = RandomRequest(random, costs.size(), random() % 7);
    std::vector<size_t> all(request.stops.size());
    std::iota(all.begin(), all.end(), 0);
    const bool possible = CostByBruteForce(costs, request, all) < INFINITY;
    ASSERT_EQ(Must(PlanTour(index, request)).outcome,
              possible ? Outcome::kFound : Outcome::kUnreachable);

    request.skip = true;
    Tour tour = Must(PlanTour(index, request));
    ++seen[tour.outcome];
    ASSERT_EQ(tour.outcome == Outcome::kUnreachable, std::isinf(CostInOrder(costs, request, {})));
    if (tour.outcome == Outcome::kUnreachable) continue;
    ExpectWalkable(*index.graph, request, tour);
    ASSERT_TRUE(tour.proven_optimal);
    ASSERT_NEAR(tour.cost, CostByBruteForce(costs, request, tour.order),
                round % 2 * 1e-4 * tour.cost + 1e-9);
    for (const Tour::LeftOut& left_out : tour.left_out) {
      std::vector<size_t> more = tour.order;
      more.push_back(left_out.stop);
      ASSERT_EQ(CostByBruteForce(costs, request, more), INFINITY)
          << "it need not have been skipped";
    }
    std::ranges::sort(tour.order, {},
                      [&](size_t stop) { return std::pair(request.stops[stop].group, stop); });
    const double listed = CostInOrder(costs, request, tour.order);
    ASSERT_TRUE(tour.listed_cost == listed || std::abs(tour.listed_cost - listed) <= 1e-4 * listed);
  }
  for (const Outcome outcome : {Outcome::kFound, Outcome::kPartial, Outcome::kUnreachable})
    EXPECT_GT(seen[outcome], 20);
}

TEST(Tours, LongRandomListsAreWalkableRepeatableAndNoWorseThanListed) {
  std::mt19937 random(2);
  unsigned searched = 0;
  for (int round = 0; std::cmp_less(round, Rounds(30)); ++round) {
    const PlainMap map = RandomMap(random, 150, CostKind::kWhole);
    const Index index = Must(Compile(map.ToGraph(), {}));
    TourRequest request = RandomRequest(random, map.move_mods.size(), 80);
    request.skip = true;
    const Tour tour = Must(PlanTour(index, request));
    if (tour.outcome == Outcome::kUnreachable) continue;
    searched += tour.proven_optimal ? 0 : 1;
    ExpectWalkable(*index.graph, request, tour);
    ASSERT_NEAR(tour.cost, CostInOrder(AllCosts(map), request, tour.order), 1e-6 * tour.cost);
    ASSERT_LE(tour.cost, tour.listed_cost * (1 + 1e-4));
    ASSERT_EQ(Must(PlanTour(index, request)).order, tour.order);
  }
  EXPECT_GT(searched, Rounds(30) / 6);
}

TEST(Tours, TheLocalSearchFindsWhatTheExactOneDoes) {
  std::mt19937 random(3);
  for (int round = 0; std::cmp_less(round, Rounds(60)); ++round) {
    const std::vector<int> groups = round % 2 == 0 ? std::vector{13} : std::vector{9, 3, 10};
    std::vector<int> group_of = {-1};
    for (int group = 0; group < std::ssize(groups); ++group)
      group_of.insert(group_of.end(), groups[group], group);
    CycleCosts costs(static_cast<int>(group_of.size()));
    for (int a = 0; a < costs.points(); ++a) {
      for (int b = 0; b < costs.points(); ++b)
        costs(a, b) = b > 0 && group_of[b] < group_of[a] ? CycleCosts::kForbidden
                                                         : static_cast<int64_t>(random() % 1'000);
    }
    const auto total = [&](const Cycle& cycle) {
      int64_t sum = costs(cycle.back(), 0);
      for (int last = 0; const int point : cycle) sum += costs(std::exchange(last, point), point);
      return sum;
    };
    Cycle first(costs.points() - 1);
    std::iota(first.begin(), first.end(), 1);
    const OutOfTime never = [] { return false; };
    ASSERT_EQ(total(ImproveCycle(costs, first, never)),
              total(Must(CheapestCycle(costs, groups, never))))
        << round;
  }
}

TEST(Tours, AStopWithSeveralNodesIsVisitedAtTheBestWithoutLeapingBetweenThem) {
  const Index index = Must(Compile(Sketch("S-A:1 S-B:3 B-G:1"), {}));
  const auto node = [&](const char* name) { return index.graph->FindName(name); };
  const TourRequest request{{node("S")}, {{{node("A"), node("B")}}}, {node("G")}};
  const Tour tour = Must(PlanTour(index, request));
  ExpectWalkable(*index.graph, request, tour);
  EXPECT_EQ(tour.cost, 4);
}

TEST(Tours, SeveralNodesNeitherRuleOutATourNorCutARoundTripShort) {
  const Index one_way = Must(Compile(Sketch("S>X:1 X>A:1 A>B:1 A>Y:1"), {}));
  const auto on = [](const Index& index, std::string_view names) {
    Choices nodes;
    for (const char name : names) nodes.push_back(index.graph->FindName({&name, 1}));
    return nodes;
  };
  EXPECT_EQ(Must(PlanTour(one_way, {on(one_way, "S"),
                                    {{on(one_way, "A")}, {on(one_way, "XY")}, {on(one_way, "B")}}}))
                .cost,
            3);
  const Index line = Must(Compile(Sketch("D-A:1 A-B:10 B-E:1"), {}));
  EXPECT_EQ(
      Must(PlanTour(line,
                    {on(line, "DE"), {{on(line, "A")}, {on(line, "B")}}, {}, /*round_trip=*/true}))
          .cost,
      22);
}

TEST(Tours, StopsWithAlternativesAgreeWithBruteForce) {
  std::mt19937 random(5);
  int found = 0;
  for (int round = 0; round < 300; ++round) {
    SCOPED_TRACE(round);
    const PlainMap map = RandomMap(random, 14, CostKind::kWhole);
    const CostTable costs = AllCosts(map);
    const Index index = Must(Compile(map.ToGraph(), {}));
    TourRequest request = RandomRequest(random, costs.size(), 1 + random() % 4);
    for (TourRequest::Stop& stop : request.stops) {
      while (stop.nodes.size() < 3 && random() % 3 != 0)
        stop.nodes.push_back(NodeIndex(random() % costs.size()));
    }
    std::vector<size_t> all(request.stops.size());
    std::iota(all.begin(), all.end(), 0);
    const double best = CostByBruteForce(costs, request, all);
    const Tour tour = Must(PlanTour(index, request));
    ASSERT_EQ(tour.outcome, best < INFINITY ? Outcome::kFound : Outcome::kUnreachable);
    if (tour.outcome != Outcome::kFound) continue;
    ++found;
    ExpectWalkable(*index.graph, request, tour);
    ASSERT_EQ(tour.cost, best);
    ASSERT_TRUE(tour.proven_optimal);
  }
  EXPECT_GT(found, 50);
}

TEST(Tours, FindThePublishedOptimaOfScatteredStorage) {
  REQUIRE_PUBLIC_MAPS();
  const std::vector<ScatteredInstance> instances = ScatteredInstance::All();
  ASSERT_FALSE(instances.empty());
  for (const ScatteredInstance& instance : instances) {
    SCOPED_TRACE(instance.hall.name);
    const Index index = Must(Compile(GraphFrom(instance.hall.Layout(1)), {}));
    const TourRequest request = instance.Request(*index.graph);
    const Tour tour = Must(PlanTour(index, request));
    ExpectWalkable(*index.graph, request, tour);
    EXPECT_EQ(tour.proven_optimal, instance.article_count <= 15);
    EXPECT_GE(tour.cost, instance.hall.optima[0]);
    EXPECT_LE(tour.cost, instance.hall.optima[0] * (tour.proven_optimal ? 1 : 1.02));
  }
}

TEST(Tours, GiveTheBestSoFarWhenTimeRunsOut) {
  std::mt19937 random(4);
  const Index index = Must(Compile(GraphFrom(RandomGridText(40, 1)), {}));
  TourRequest request = RandomRequest(random, index.graph->node_count(), kMaxTourStops);
  request.start = request.end = {NodeIndex{0}};
  request.skip = true;
  request.out_of_time = [] { return true; };
  const Tour hurried = Must(PlanTour(index, request));
  EXPECT_TRUE(hurried.stopped_early && !hurried.proven_optimal);
  ExpectWalkable(*index.graph, request, hurried);
  EXPECT_LT(hurried.cost, hurried.listed_cost / 4);

  request.abandoned = [] { return true; };
  EXPECT_TRUE(absl::IsCancelled(PlanTour(index, request).status()));
  request.stops.push_back({request.start});
  EXPECT_THAT(PlanTour(index, request).status(),
              IsError(Code::kResourceExhausted, "the limit is 500"));
}

TEST(Tours, FindEveryPublishedOptimumOfPickerRouting) {
  REQUIRE_PUBLIC_MAPS();
  const std::vector<PickingInstance> instances = PickingInstance::All();
  ASSERT_EQ(instances.size(), 48);
  for (const PickingInstance& instance : instances) {
    for (const int blocks : {1, 2}) {
      const Index index = Must(Compile(GraphFrom(instance.Layout(blocks), "layout.yaml"), {}));
      EXPECT_EQ(Must(PlanTour(index, instance.Request(*index.graph))).cost,
                instance.optima[blocks - 1])
          << instance.name << " in " << blocks;
    }
    EXPECT_GE(instance.SShapeLength(), instance.optima[0]) << instance.name;
  }
}

TEST(Tours, FindThePublishedOptimaOfTsplib) {
  REQUIRE_PUBLIC_MAPS();
  for (const auto& [name, optimum] : {std::pair("burma14.tsp", 3'323),
                                      {"bayg29.tsp", 1'610},
                                      {"ftv33.atsp", 1'286},
                                      {"att48.tsp", 10'628},
                                      {"si175.tsp", 21'407}}) {
    const Index index = Must(Compile(ReadTsplib(name).ToGraph(), {}));
    TourRequest request{{NodeIndex{0}}, {}, {NodeIndex{0}}};
    for (size_t node = 1; node < index.graph->node_count(); ++node)
      request.stops.push_back({{NodeIndex(node)}});
    const Tour tour = Must(PlanTour(index, request));
    EXPECT_GE(tour.cost, optimum) << name;
    EXPECT_LE(tour.cost, optimum * (request.stops.size() < 48 ? 1 : 1.01)) << name;
    EXPECT_EQ(tour.proven_optimal, request.stops.size() <= 15) << name;
  }
}

}  // namespace
}  // namespace signpost::testing
