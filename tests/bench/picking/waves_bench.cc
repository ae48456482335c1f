// Waves on the real server.
#include <thread>

#include "core/formats/map_files.h"
#include "core/index/compiler.h"
#include "server/cli/load/load.h"
#include "tests/bench/bench.h"
#include "tests/support/files.h"
#include "tests/support/generated_site.h"
#include "tests/support/picking.h"
#include "tests/support/server/test_server.h"

namespace signpost::testing {
namespace {

constexpr size_t kOrdersOnCart = 8;

template <class Request>
Request RoundTripOnSite() {
  Request request;
  request.set_map("site");
  request.mutable_start()->set_name("depot");
  request.set_round_trip(true);
  return request;
}

v1::PlanWaveResponse PlanSiteWave(const TestServer& server, const GeneratedSite& site) {
  auto request = RoundTripOnSite<v1::PlanWaveRequest>();
  request.set_max_orders(kOrdersOnCart);
  for (const std::vector<GeneratedSite::Line>& lines : site.orders) {
    v1::PlanWaveRequest::Order& order = *request.add_orders();
    for (const GeneratedSite::Line& bins : lines) {
      v1::PlanWaveRequest::Stop& stop = *order.add_stops();
      stop.mutable_place()->set_name(bins[0]);
      for (const std::string& bin : std::span(bins).subspan(1))
        stop.add_alternatives()->set_name(bin);
    }
  }
  grpc::ClientContext context;
  v1::PlanWaveResponse reply;
  const grpc::Status status =
      v1::PathService::Stub(server.channel()).PlanWave(&context, request, &reply);
  Must(status.ok() && reply.outcome() == v1::OUTCOME_FOUND ? absl::OkStatus()
                                                           : Invalid("there is no wave"));
  return reply;
}

// One PlanTour for each cart, with each line at its first bin.
double FirstComeCost(const TestServer& server, const GeneratedSite& site) {
  double cost = 0;
  for (size_t first = 0; first < site.orders.size(); first += kOrdersOnCart) {
    auto request = RoundTripOnSite<v1::PlanTourRequest>();
    for (size_t i = first; i < std::min(first + kOrdersOnCart, site.orders.size()); ++i) {
      for (const GeneratedSite::Line& bins : site.orders[i])
        request.add_stops()->mutable_place()->set_name(bins[0]);
    }
    grpc::ClientContext context;
    v1::PlanTourResponse reply;
    v1::PathService::Stub(server.channel()).PlanTour(&context, request, &reply);
    cost += reply.cost();
  }
  return cost;
}

// Returns the saving, as a percentage.
double BenchSiteWave(Scorecard& card, const TestServer& server, size_t orders, size_t most_lines) {
  Scorecard::Section(fmt::format("{} orders of 1 to {} lines on 60,000 bins, in carts of {}",
                                 orders, most_lines, kOrdersOnCart));
  const GeneratedSite site(orders, most_lines, 1);
  double first_come = 0;
  double planned = 0;
  const double tour_seconds = MedianSeconds(3, [&] { first_come = FirstComeCost(server, site); });
  const double seconds = Seconds([&] { planned = PlanSiteWave(server, site).cost(); });
  Scorecard::Figure("first-come carts walk", first_come / 1e3, "km");
  Scorecard::Figure("the wave walks", planned / 1e3, "km");
  Scorecard::Figure("planning takes", seconds, "s");
  card.AtMost("  over the time of the first-come tours", seconds / tour_seconds, "x", 10);
  return 100 * (1 - planned / first_come);
}

void BenchLookupsBesideWave(Scorecard& card, const TestServer& server) {
  Scorecard::Section("1,000 NextHops a second beside waves");
  const GeneratedSite site(300, 4, 1);
  Load lookups{.method = "NextHop", .requests = {}, .rate = 1'000, .seconds = 3};
  for (const std::vector<GeneratedSite::Line>& lines : site.orders) {
    v1::NextHopRequest request;
    request.set_map("site");
    request.mutable_start()->set_name(lines.front().front());
    request.mutable_goal()->set_name(lines.back().back());
    lookups.requests.push_back(request.SerializeAsString());
  }
  const auto p99 = [&] {
    const LoadResult result = RunLoad(server.channel(), lookups);
    Must(result.first_failure);
    return result.latencies.Quantile(0.99);
  };
  std::vector<double> alone;
  std::vector<double> beside;
  for (int round = 0; round < 5; ++round) {
    alone.push_back(p99());
    const std::jthread planner([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) PlanSiteWave(server, site);
    });
    beside.push_back(p99());
  }
  Scorecard::Figure("99th percentile alone", Quantile(alone, 0.5) * 1e3, "ms");
  card.AtMost("  beside a wave, over that", Quantile(beside, 0.5) / Quantile(alone, 0.5), "x", 2.5);
}

void BenchBatching(Scorecard& card) {
  Scorecard::Section("The order batching instances, in process");
  const Index index = Must(Compile(Must(ReadMapAt({BatchingInstance::HallPath()})), {}));
  double ours = 0;
  double published = 0;
  double worst = 0;
  for (const BatchingInstance& instance : BatchingInstance::All()) {
    Reservation memory;
    const double cost =
        Must(PlanWave(TourMapOf(index), instance.Request(*index.graph), memory)).cost;
    ours += cost;
    published += instance.published_length;
    worst = std::max(worst, cost / instance.published_length);
  }
  card.AtMost("length over that of the published carts, in all", 100 * ours / published, "%", 100);
  card.AtMost("  at worst", 100 * worst, "%", 100.5);
}

}  // namespace

void BenchWaves(Scorecard& card) {
  BenchBatching(card);
  TestServer server;
  server.Serve("site", GeneratedSite::Layout());
  server.WaitUntilCompiled("site");
  card.AtLeast("less walking", BenchSiteWave(card, server, 300, 4), "%", 45);
  Scorecard::Figure("less walking", BenchSiteWave(card, server, 300, 7), "%");
  BenchLookupsBesideWave(card, server);
  const auto before = static_cast<double>(server.process().ResidentBytes());
  Scorecard::Figure("less walking", BenchSiteWave(card, server, 2'000, 4), "%");
  Scorecard::Figure("the server's peak resident memory, over what it had before",
                    (static_cast<double>(server.process().PeakResidentBytes()) - before) / 1e6,
                    "MB");
}

}  // namespace signpost::testing
