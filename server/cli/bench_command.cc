// The bench command: makes up requests for a map, sends them, and prints the latencies.
#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <random>
#include <set>

#include "server/api/messages/messages.h"
#include "server/cli/commands.h"
#include "server/cli/load/load.h"
#include "server/cli/shell/requests.h"
#include "server/grpc/grpc_status.h"

namespace signpost {
namespace {

// There are enough pairs that the server cannot answer them all from the processor's caches.
constexpr int kDistinctPairs = 200'000;
constexpr std::array<std::pair<const char*, double>, 5> kPercentiles = {
    {{"p50", 0.5}, {"p90", 0.9}, {"p99", 0.99}, {"p99.9", 0.999}, {"max", 1}}};

struct BenchOptions : QueryOptions {
  explicit BenchOptions(Flags& flags) : QueryOptions(flags) {
    flags.Add("--call", "KIND", call, "What to ask for")
        ->check(CLI::IsMember({"hop", "batch", "steer", "path", "matrix"}))
        ->capture_default_str();
    flags
        .Add("--size", "N", size,
             "Pairs in a batch (1000), agents to steer (200), or a matrix's side (100)")
        ->check(Between(1, 100'000));
    flags.AddSwitch("--smooth", smooth, "Ask for smooth paths or steering");
    CLI::Option* rate_flag =
        flags.Add("--rate", "N", load.rate, "Calls a second, evenly paced; without it, flat out")
            ->check(Between(0.01, 1e6));
    flags.Add("--callers", "N", load.callers, "Calls kept in flight when flat out")
        ->check(Between(1, kMaxCallsInFlight))
        ->capture_default_str()
        ->excludes(rate_flag);
    const auto read_duration = [this](const std::string& text) {
      load.seconds = ParseSeconds(text).value_or(0);
      if (load.seconds > 0 && load.seconds <= 86'400) return absl::OkStatus();
      return Invalid("{} is not a time of up to a day; write it like 30s or 5m", Quote(text));
    };
    flags.AddChecked("--duration", "TIME", "How long to go on, up to a day", read_duration)
        ->default_str("10s");
    flags.SetFooter(
        "A paced call's latency counts from when it was due, so a stall shows in full.\n\nExample, "
        "200 bots at 10 Hz: signpost bench demo-dungeon --call steer --smooth --rate 10");
  }

  std::string call = "hop";
  std::optional<int> size;
  bool smooth = false;
  Load load;
};

// Places that can be reached from the report's largest net. Several of its nodes are tried, since a
// profile or an edit may cut some of them off.
absl::StatusOr<v1::RandomPlacesResponse> PlacesToAskAbout(const BenchOptions& options) {
  constexpr int kPlaces = 20'000;
  SP_ASSIGN_OR_RETURN(
      const v1::GetMapResponse reply,
      options.connection.Call(&MapStub::GetMap, options.NewRequest<v1::GetMapRequest>()));
  if (reply.map().report().nets().empty())
    return Invalid("map {} has no routes to ask for", Quote(options.map));
  const v1::Region& net = reply.map().report().nets(0);
  auto request = options.NewRequest<v1::RandomPlacesRequest>();
  request.set_count(kPlaces);
  *request.mutable_start()->mutable_position() = net.point();
  if (net.has_point()) return options.connection.Call(&PathStub::RandomPlaces, request);
  v1::RandomPlacesResponse best;
  size_t most = 1;
  for (const v1::Node& example : net.examples()) {
    request.mutable_start()->set_id(example.id());
    SP_ASSIGN_OR_RETURN(const auto places,
                        options.connection.Call(&PathStub::RandomPlaces, request));
    const size_t different = std::set(places.node_ids().begin(), places.node_ids().end()).size();
    if (different > most) std::tie(best, most) = std::pair(places, different);
  }
  if (most > 1) return best;
  return Invalid(
      "the first nodes of map {} are closed or barred to the profile, so there are no routes to "
      "ask for",
      Quote(options.map));
}

template <class Request>
void Fill(BenchOptions& options, const char* method, int pairs_each, const auto& add_pair) {
  options.load.method = method;
  for (int pairs = 0; pairs < kDistinctPairs; pairs += pairs_each) {
    auto request = options.NewRequest<Request>();
    for (int pair = 0; pair < pairs_each; ++pair) add_pair(request);
    options.load.requests.push_back(request.SerializeAsString());
  }
}

// Adds random requests to the load, and returns how many items each of them has.
absl::StatusOr<int64_t> AddRequests(BenchOptions& options, const v1::RandomPlacesResponse& places) {
  const int size = options.size.value_or(
      options.call == "batch" ? 1'000 : (options.call == "steer" ? 200 : 100));
  const bool has_ids = !places.node_ids().empty();
  std::mt19937_64 random(1);
  const auto any_node = [&] {
    return places.node_ids(static_cast<int>(random() % places.node_ids_size()));
  };
  const auto any_point = [&] {
    return PointAt(places.points(), static_cast<int>(random() % (places.points_size() / 3)));
  };
  const auto set_any = [&](v1::Place& place) {
    if (has_ids) return place.set_id(any_node());
    ToMessage(any_point(), *place.mutable_position());
  };
  const auto set_ends = [&](auto& request) {
    set_any(*request.mutable_start());
    set_any(*request.mutable_goal());
    if constexpr (requires { request.smooth(); }) request.set_smooth(options.smooth);
  };
  const auto add_hop = [&](v1::BatchNextHopRequest& request) {
    if (has_ids) {
      request.add_starts(any_node());
      request.add_goals(any_node());
    } else {
      set_any(*request.add_start_places());
      set_any(*request.add_goal_places());
    }
  };
  const auto add_places = [&](v1::CostMatrixRequest& request) {
    set_any(*request.add_starts());
    set_any(*request.add_goals());
  };
  const auto add_agent = [&](v1::SteerRequest& request) {
    request.set_smooth(options.smooth);
    AddPoint(any_point(), *request.mutable_positions());
    AddPoint(any_point(), *request.mutable_goal_positions());
  };
  if (options.call == "steer" && places.points().empty())
    return Invalid("map {} has no positions to steer by", Quote(options.map));
  if (options.call == "steer") Fill<v1::SteerRequest>(options, "Steer", size, add_agent);
  if (options.call == "hop") Fill<v1::NextHopRequest>(options, "NextHop", 1, set_ends);
  if (options.call == "path") Fill<v1::FullPathRequest>(options, "FullPath", 1, set_ends);
  if (options.call == "batch")
    Fill<v1::BatchNextHopRequest>(options, "BatchNextHop", size, add_hop);
  if (options.call == "matrix")
    Fill<v1::CostMatrixRequest>(options, "CostMatrix", size, add_places);
  if (options.call == "matrix") return int64_t{size} * size;
  return options.call == "batch" || options.call == "steer" ? size : 1;
}

void PrintLoadAsJson(const Load& load, const LoadResult& result, int64_t items_each) {
  nlohmann::ordered_json json = {{"method", load.method},
                                 {"items_per_call", items_each},
                                 {"calls", result.latencies.count()},
                                 {"failures", result.failures},
                                 {"seconds", result.seconds},
                                 {"calls_per_second", result.calls_a_second()}};
  for (const auto& [name, fraction] : kPercentiles)
    json["latency_seconds"][name] = result.latencies.Quantile(fraction);
  fmt::print("{}\n", json.dump());
}

void PrintLoad(const Load& load, const LoadResult& result, int64_t items_each) {
  std::vector<std::vector<std::string>> rows = {
      {"calls",
       fmt::format("{} of {} in {:.1f} s", result.latencies.count(), load.method, result.seconds)},
      {"rate", fmt::format("{:.0f} calls a second", result.calls_a_second())}};
  if (items_each > 1)
    rows.back().back() += fmt::format(", {:.0f} items a second",
                                      result.calls_a_second() * static_cast<double>(items_each));
  if (result.failures > 0) rows.push_back({"failed", std::to_string(result.failures)});
  for (const auto& [name, fraction] : kPercentiles) {
    if (result.latencies.count() > 0)
      rows.push_back({name, fmt::format("{:.3f} ms", result.latencies.Quantile(fraction) * 1e3)});
  }
  PrintColumns(rows);
}

}  // namespace

absl::Status RunBench(Flags& flags) {
  BenchOptions options(flags);
  flags.Parse();

  if (std::isnan(options.load.rate)) return Invalid("--rate must be a number");
  if (options.size && (options.call == "hop" || options.call == "path"))
    return Invalid("--size is only for --call batch, steer and matrix");
  if (options.smooth && options.call != "steer" && options.call != "path")
    return Invalid("--smooth is only for --call steer and path");
  if (options.call == "matrix" && options.size > 2'000)
    return Invalid("--size is {}; for a matrix the limit is 2000", *options.size);
  SP_ASSIGN_OR_RETURN(const v1::RandomPlacesResponse places, PlacesToAskAbout(options));
  Load& load = options.load;
  load.timeout_seconds = options.connection.timeout_seconds();
  const std::string pace = load.rate > 0 ? fmt::format("at {} calls a second", load.rate)
                                         : "flat out from " + Count(load.callers, "caller");
  fmt::print(stderr, "Asking about random pairs of places, {}, for {} s.\n", pace, load.seconds);
  SP_ASSIGN_OR_RETURN(const int64_t items_each, AddRequests(options, places));
  const LoadResult result = RunLoad(options.connection.channel(), load);
  const auto print = options.json ? PrintLoadAsJson : PrintLoad;
  print(load, result, items_each);
  if (result.failures == 0) return absl::OkStatus();
  return At(Count(result.failures, "call") + " failed; the first",
            options.connection.Explain(ToGrpc(result.first_failure)));
}

}  // namespace signpost
