#include "core/tour/wave.h"

#include <numeric>

#include "core/formats/map_files.h"
#include "core/index/compiler.h"
#include "core/tour/allocation.h"
#include "core/tour/assignment.h"
#include "tests/support/brute_tours.h"
#include "tests/support/files.h"
#include "tests/support/generated_site.h"
#include "tests/support/matchers.h"
#include "tests/support/picking.h"
#include "tests/support/sketch.h"

namespace signpost::testing {
namespace {

Wave WaveOn(const Index& index, const WaveRequest& request) {
  Reservation memory;
  return Must(PlanWave(TourMapOf(index), request, memory));
}

// The cart's legs must join up, end at its visits' sources in the groups' order, and cost its cost.
void ExpectWalkableCart(const Index& index, const WaveRequest& request, const Wave::Cart& cart) {
  const Choices& end = request.tour.round_trip ? request.tour.start : request.tour.end;
  ASSERT_EQ(cart.legs.size(), cart.visits.size() + (end.empty() ? 0 : 1));
  NodeIndex here = request.tour.start[0];
  double cost = 0;
  int group = INT_MIN;
  for (size_t i = 0; i < cart.legs.size(); ++i) {
    for (const ArcIndex arc : cart.legs[i].path.arcs)
      ASSERT_EQ(index.graph->tail(arc), std::exchange(here, index.graph->head(arc)));
    cost += cart.legs[i].path.cost;
    if (i == cart.visits.size()) break;
    const WaveRequest::Line& line = request.orders[cart.visits[i].order].lines[cart.visits[i].line];
    ASSERT_THAT(line.sources[cart.visits[i].source].nodes, ::testing::Contains(here));
    ASSERT_FALSE(line.sources[cart.visits[i].source].closed);
    ASSERT_LE(std::exchange(group, line.group), line.group);
  }
  ASSERT_TRUE(end.empty() || end[0] == here);
  ASSERT_NEAR(cart.cost, cost, 1e-9 * cost);
}

// Every line that no problem names is picked in full, on its order's one cart, within the limits.
void ExpectSoundWave(const Index& index, const WaveRequest& request, const Wave& wave) {
  std::map<std::pair<size_t, size_t>, double> picked;
  std::vector<double> stock = request.stock;
  std::vector<int> carts_of(request.orders.size());
  double cost = 0;
  for (const Wave::Cart& cart : wave.carts) {
    ExpectWalkableCart(index, request, cart);
    cost += cart.cost;
    double weight = 0;
    for (const size_t order : cart.orders) {
      ASSERT_EQ(++carts_of[order], 1);
      weight += request.orders[order].weight;
    }
    ASSERT_TRUE(request.max_orders == 0 || cart.orders.size() <= request.max_orders);
    ASSERT_TRUE(request.max_weight == 0 || weight <= request.max_weight);
    for (const auto& [order, line, source, quantity, spares] : cart.visits) {
      ASSERT_THAT(cart.orders, ::testing::Contains(order));
      picked[{order, line}] += quantity;
      if (const auto shelf = request.orders[order].lines[line].sources[source].shelf) {
        ASSERT_GE(stock[*shelf] -= quantity, 0);
      }
    }
  }
  ASSERT_NEAR(wave.cost, cost, 1e-9 * cost);
  ASSERT_LE(wave.cost, wave.first_come_cost);
  for (size_t order = 0; order < request.orders.size(); ++order) {
    for (size_t line = 0; line < request.orders[order].lines.size(); ++line) {
      double due = request.orders[order].lines[line].quantity;
      for (const Wave::Problem& problem : wave.problems) {
        if (problem.order == order && problem.line.value_or(line) == line)
          due = std::min(due, problem.available);
      }
      // A part of a split line may be ruled out by one-way edges while another is picked.
      const bool is_stranded = std::ranges::any_of(wave.problems, [&](const Wave::Problem& each) {
        return each.order == order && each.obstacle == Tour::Obstacle::kConflict;
      });
      ASSERT_TRUE((picked[{order, line}] == due) || (is_stranded && !request.stock.empty()));
    }
  }
}

WaveRequest RandomWave(std::mt19937& random, size_t nodes, size_t orders, size_t most_lines) {
  const auto any = [&] { return Choices{NodeIndex(random() % nodes)}; };
  WaveRequest request{{any(), {}}, {}, random() % 4, random() % 2 == 0 ? 0 : 6.0};
  if (const auto kind = random() % 3; kind > 0)
    request.tour.end = kind == 1 ? request.tour.start : any();
  const unsigned groups = 1 + random() % 2;
  while (request.orders.size() < orders) {
    WaveRequest::Order& order = request.orders.emplace_back();
    order.weight = static_cast<double>(random() % 6);
    order.lines.resize(1 + random() % most_lines);
    for (WaveRequest::Line& line : order.lines) {
      line = {{{any()}}, static_cast<int>(random() % groups)};
      if (random() % 2 == 0) line.sources.push_back({any()});
    }
  }
  return request;
}

// Tries every way to part the orders among carts.
double WaveByBruteForce(const CostTable& costs, const WaveRequest& request) {
  const size_t all = (size_t{1} << request.orders.size()) - 1;
  std::vector<double> one_cart(all + 1, INFINITY);
  std::vector<double> best(all + 1, INFINITY);
  best[0] = 0;
  for (size_t orders = 1; orders <= all; ++orders) {
    TourRequest tour = request.tour;
    double weight = 0;
    for (size_t order = 0; order < request.orders.size(); ++order) {
      if ((orders >> order & 1) == 0) continue;
      weight += request.orders[order].weight;
      for (const WaveRequest::Line& line : request.orders[order].lines) {
        tour.stops.push_back({{}, line.group});
        for (const auto& source : line.sources) tour.stops.back().nodes.push_back(source.nodes[0]);
      }
    }
    std::vector<size_t> stops(tour.stops.size());
    std::iota(stops.begin(), stops.end(), 0);
    if ((request.max_orders == 0 ||
         std::cmp_less_equal(std::popcount(orders), request.max_orders)) &&
        (request.max_weight == 0 || weight <= request.max_weight))
      one_cart[orders] = CostByBruteForce(costs, tour, stops);
    for (size_t cart = orders; cart != 0; cart = (cart - 1) & orders)
      best[orders] = std::min(best[orders], one_cart[cart] + best[orders ^ cart]);
  }
  return best[all];
}

TEST(Waves, SmallOnesAgreeWithBruteForce) {
  std::mt19937 random(1);
  int found = 0;
  for (int round = 0; round < (SIGNPOST_SANITIZED ? 40 : 400); ++round) {
    SCOPED_TRACE(round);
    PlainMap map = RandomMap(random, 14, CostKind::kWhole);
    // Most random maps are in pieces, so half of them get a ring road.
    for (size_t node = 0; round % 2 == 0 && node < map.move_mods.size(); ++node) {
      map.move_mods[node] = 1;
      map.links.push_back({node, (node + 1) % map.move_mods.size(),
                           static_cast<double>(1 + random() % 500), round % 4 == 0});
    }
    const CostTable costs = AllCosts(map);
    const Index index = Must(Compile(map.ToGraph(), {}));
    const size_t orders = 1 + random() % 6;
    const WaveRequest request = RandomWave(random, costs.size(), orders, 6 / orders);
    const double best = WaveByBruteForce(costs, request);
    const Wave wave = WaveOn(index, request);
    ASSERT_EQ(wave.outcome, best < INFINITY ? Outcome::kFound : Outcome::kUnreachable);
    if (wave.outcome != Outcome::kFound) continue;
    ++found;
    ExpectSoundWave(index, request, wave);
    EXPECT_EQ(wave.cost, best);
  }
  EXPECT_GT(found, 5);
}

TEST(Waves, RandomOnesPickEveryLineOnceWithinTheStockAndRepeat) {
  std::mt19937 random(2);
  size_t splits = 0;
  for (int round = 0; round < (SIGNPOST_SANITIZED ? 4 : 40); ++round) {
    SCOPED_TRACE(round);
    const Index index =
        Must(Compile(round % 2 == 0 ? GraphFrom(RandomGridText(16, round))
                                    : RandomMap(random, 60, CostKind::kWhole).ToGraph(),
                     {}));
    WaveRequest request = RandomWave(random, index.graph->node_count(), 10, 3);
    request.tour.skip = true;
    request.orders[0].weight = 7;
    for (int shelf = 0; shelf < 8; ++shelf)
      request.stock.push_back(static_cast<double>(random() % 9));
    for (WaveRequest::Order& order : request.orders) {
      for (WaveRequest::Line& line : order.lines) {
        line.quantity = static_cast<double>(1 + random() % 4);
        for (WaveRequest::Source& source : line.sources) {
          source.closed = random() % 10 == 0;
          if (random() % 4 != 0) source.shelf = random() % request.stock.size();
        }
      }
    }
    const Wave wave = WaveOn(index, request);
    ExpectSoundWave(index, request, wave);
    ASSERT_EQ(WaveOn(index, request).cost, wave.cost);
    for (const Wave::Cart& cart : wave.carts) {
      splits += std::ranges::count_if(cart.visits, [&](const Wave::Visit& visit) {
        return visit.quantity < request.orders[visit.order].lines[visit.line].quantity;
      });
    }
  }
  EXPECT_GT(splits, 0);
}

TEST(Waves, NameWhatCannotBePickedAndGiveNoPlanUnlessToldToSkip) {
  const Index index = Must(Compile(Sketch("S-A:1 A-B:1 S>T:1"), {}));
  const auto at = [&](const char* name) { return Choices{index.graph->FindName(name)}; };
  WaveRequest request{{at("S"), {}, {}, /*round_trip=*/true}, {}, 0, 10, {3}};
  request.orders = {
      {{{{{at("A")}}}}, 11}, {{{{{at("T")}}}, {{{at("A")}}}}}, {{{{{at("B"), false, 0}}, 0, 5}}}};
  Wave wave = WaveOn(index, request);
  EXPECT_EQ(wave.outcome, Outcome::kUnreachable);
  EXPECT_TRUE(wave.carts.empty());
  ASSERT_EQ(wave.problems.size(), 3);
  EXPECT_EQ(wave.problems[0].kind, Wave::Problem::Kind::kTooHeavy);
  EXPECT_EQ(wave.problems[1].obstacle, Tour::Obstacle::kNoWayOn);
  EXPECT_EQ(wave.problems[2].available, 3);

  request.tour.skip = true;
  wave = WaveOn(index, request);
  EXPECT_EQ(wave.outcome, Outcome::kPartial);
  EXPECT_EQ(wave.cost, 4);
  ExpectSoundWave(index, request, wave);
}

TEST(Waves, ALineMovesToOtherStockWhereOneWayEdgesRuleItsFirstOut) {
  const Index index = Must(Compile(Sketch("S>A:1 A>C:1 C>E:1 S>B:1 B>E:1"), {}));
  const auto at = [&](const char* name) { return Choices{index.graph->FindName(name)}; };
  WaveRequest request{{at("S"), {}, at("E")}, {}, 0, 0, {9, 9}};
  request.orders.emplace_back().lines = {{{{at("A")}}},
                                         {{{at("B"), false, 0}, {at("C"), false, 1}}}};
  const Wave wave = WaveOn(index, request);
  EXPECT_EQ(wave.outcome, Outcome::kFound);
  ExpectSoundWave(index, request, wave);
}

TEST(Waves, StockThatOneWayEdgesKeepFromOneOrderGoesToTheNext) {
  const Index index = Must(Compile(Sketch("S>A:1 A>C:1 C>E:1 S>B:1 B>E:1"), {}));
  const auto at = [&](const char* name) { return Choices{index.graph->FindName(name)}; };
  WaveRequest request{{at("S"), {}, at("E")}, {}, 0, 0, {1}};
  request.tour.skip = true;
  const WaveRequest::Line scarce = {{{at("B"), false, 0}}};
  const WaveRequest::Order torn = {{{{{at("A")}}}, {{{at("C")}}}, scarce}};
  request.orders = {torn, torn, {{scarce}}};
  const Wave wave = WaveOn(index, request);
  ExpectSoundWave(index, request, wave);
  ASSERT_EQ(wave.problems.size(), 2);
  for (const Wave::Problem& problem : wave.problems) {
    EXPECT_LT(problem.order, 2);
    EXPECT_EQ(problem.obstacle, Tour::Obstacle::kConflict);
  }
}

TEST(Waves, TheStockOfAnOrderWithTooManyVisitsGoesToTheNext) {
  const Index index = Must(Compile(Sketch("S>A:1 A>S:1"), {}));
  const Choices bin = {index.graph->FindName("A")};
  WaveRequest request{{{index.graph->FindName("S")}, {}}, {}, 0, 0, {1, 1}};
  request.tour.skip = true;
  request.orders.resize(2);
  request.orders[0].lines.assign(kMaxTourStops - 1, {{{bin}}});
  request.orders[0].lines.push_back({{{bin, false, 0}, {bin, false, 1}}, 0, /*quantity=*/2});
  request.orders[1].lines = {{{{bin, false, 0}}}};
  const Wave wave = WaveOn(index, request);
  ExpectSoundWave(index, request, wave);
  ASSERT_EQ(wave.problems.size(), 1);
  EXPECT_EQ(wave.problems[0].kind, Wave::Problem::Kind::kTooLong);
}

TEST(Waves, BeatThePublishedCarts) {
  REQUIRE_PUBLIC_MAPS();
  const Index index = Must(Compile(Must(ReadMapAt({BatchingInstance::HallPath()})), {}));
  double ours = 0;
  double published = 0;
  for (const BatchingInstance& instance : BatchingInstance::All()) {
    SCOPED_TRACE(instance.name);
    const WaveRequest request = instance.Request(*index.graph);
    const Wave wave = WaveOn(index, request);
    ExpectSoundWave(index, request, wave);
    EXPECT_LE(wave.cost, instance.published_length * 1.005);
    ours += wave.cost;
    published += instance.published_length;
  }
  EXPECT_LT(ours, published);
}

TEST(Waves, ALargeWaveGivesTheBestSoFarWhenTimeRunsOut) {
  const Index index = Must(Compile(GraphFrom(GeneratedSite::Layout()), {}));
  WaveRequest request = GeneratedSite(kMaxWaveOrders, 4, 1).Request(*index.graph);
  double last_cost = INFINITY;
  // Before the search, while its carts are polished, and after some exchanges in several teams.
  for (const int polls : {0, 5'000, 30'000}) {
    request.tour.out_of_time = [left = polls]() mutable { return left-- <= 0; };
    const Wave wave = WaveOn(index, request);
    EXPECT_TRUE(wave.stopped_early);
    ExpectSoundWave(index, request, wave);
    EXPECT_LT(wave.cost, std::exchange(last_cost, wave.cost));
  }
  Reservation memory;
  request.tour.abandoned = [] { return true; };
  EXPECT_TRUE(absl::IsCancelled(PlanWave(TourMapOf(index), request, memory).status()));
  request.orders.push_back(request.orders[0]);
  EXPECT_THAT(PlanWave(TourMapOf(index), request, memory).status(),
              IsError(Code::kResourceExhausted, "the limit is 2,000"));
}

TEST(Assignment, AgreesWithBruteForce) {
  std::mt19937 random(3);
  for (int round = 0; round < 300; ++round) {
    const size_t size = 1 + random() % 6;
    std::vector<double> costs(size * size);
    for (size_t i = 0; i < costs.size(); ++i) {
      const bool is_barred = i % (size + 1) != 0 && random() % 3 == 0;
      costs[i] = is_barred ? INFINITY : static_cast<double>(random() % 20) - 5;
    }
    const auto cost_of = [&](const std::vector<size_t>& rows) {
      double cost = 0;
      for (size_t column = 0; column < size; ++column) cost += costs[rows[column] * size + column];
      return cost;
    };
    std::vector<size_t> rows(size);
    std::iota(rows.begin(), rows.end(), 0);
    const std::vector<size_t> found = CheapestAssignment(costs, size);
    ASSERT_TRUE(std::ranges::is_permutation(found, rows));
    do {
      ASSERT_LE(cost_of(found), cost_of(rows));
    } while (std::ranges::next_permutation(rows).found);
  }
}

// The most that can be served is the least cut: some shelves in full, and every claim that has a
// shelf beside those.
TEST(Allocation, ServesAsMuchAsAnySharingCould) {
  std::mt19937 random(4);
  for (int round = 0; round < 1'000; ++round) {
    std::vector<int64_t> stock(5);
    for (int64_t& quantity : stock) quantity = static_cast<int64_t>(random() % 8);
    std::vector<Claim> claims(6);
    for (Claim& claim : claims) {
      claim.quantity = static_cast<int64_t>(1 + random() % 5);
      claim.shelves.resize(1 + random() % 3);
      for (int& shelf : claim.shelves) shelf = static_cast<int>(random() % stock.size());
    }
    int64_t most = INT64_MAX;
    for (unsigned cut = 0; cut < 1U << stock.size(); ++cut) {
      const auto is_cut = [cut](size_t shelf) { return (cut >> shelf & 1) != 0; };
      int64_t size = 0;
      for (size_t shelf = 0; shelf < stock.size(); ++shelf)
        size += is_cut(shelf) ? stock[shelf] : 0;
      for (const Claim& claim : claims)
        size += std::ranges::all_of(claim.shelves, is_cut) ? 0 : claim.quantity;
      most = std::min(most, size);
    }
    Allocate(stock, claims, [] { return false; });
    for (const Claim& claim : claims) {
      ASSERT_LE(std::reduce(claim.taken.begin(), claim.taken.end()), claim.quantity);
      for (size_t i = 0; i < claim.shelves.size(); ++i) {
        ASSERT_GE(claim.taken[i], 0);
        ASSERT_GE(stock[claim.shelves[i]] -= claim.taken[i], 0);
        most -= claim.taken[i];
      }
    }
    ASSERT_EQ(most, 0);
  }
}

}  // namespace
}  // namespace signpost::testing
