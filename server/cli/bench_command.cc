// The bench command: makes up requests for a map, sends them, and prints the latencies.
#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <random>

#include "server/api/messages/messages.h"
#include "server/cli/commands.h"
#include "server/cli/load/load.h"
#include "server/cli/requests.h"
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

// The nodes with a route to `goal`.
absl::StatusOr<std::vector<NodeId>> NodesReaching(const BenchOptions& options, NodeId goal) {
  auto request = options.NewRequest<v1::FlowFieldRequest>();
  request.add_goals()->set_id(goal);
  SP_ASSIGN_OR_RETURN(const auto field, options.connection.Call(&PathStub::FlowField, request));
  std::vector<NodeId> nodes;
  for (int i = 0; i < field.node_ids_size(); ++i) {
    if (!std::isinf(field.costs(i))) nodes.push_back(field.node_ids(i));
  }
  return nodes;
}

// The nodes that can reach one of the report's examples from the largest net. Several examples are
// tried, since a profile or an edit may cut some of them off.
absl::StatusOr<std::vector<NodeId>> NodesToAskAbout(const BenchOptions& options) {
  SP_ASSIGN_OR_RETURN(
      const v1::GetMapResponse reply,
      options.connection.Call(&MapStub::GetMap, options.NewRequest<v1::GetMapRequest>()));
  if (reply.map().report().nets().empty())
    return Invalid("map {} has no routes to ask for", Quote(options.map));
  const v1::Region& net = reply.map().report().nets(0);
  std::vector<NodeId> most;
  for (const v1::Node& example : net.examples()) {
    SP_ASSIGN_OR_RETURN(std::vector<NodeId> nodes, NodesReaching(options, example.id()));
    if (nodes.size() > most.size()) most = std::move(nodes);
    if (2 * std::ssize(most) > net.node_count()) return most;
  }
  if (most.size() > 1) return most;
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

// The positions of a sample of `nodes`. A path from a node to itself has just that node.
absl::StatusOr<std::vector<Position>> SamplePositions(const BenchOptions& options,
                                                      const std::vector<NodeId>& nodes) {
  constexpr size_t kSamples = 20'000;
  constexpr int kEachCall = 1'000;
  std::mt19937_64 random(2);
  std::vector<Position> positions;
  for (size_t asked = 0; asked < kSamples; asked += kEachCall) {
    auto request = options.NewRequest<v1::BatchFullPathRequest>();
    request.set_include_positions(true);
    while (request.starts_size() < kEachCall)
      request.add_starts()->set_id(nodes[random() % nodes.size()]);
    *request.mutable_goals() = request.starts();
    SP_ASSIGN_OR_RETURN(const auto reply,
                        options.connection.Call(&PathStub::BatchFullPath, request));
    for (const v1::FullPathResponse& path : reply.paths()) {
      if (!path.positions().empty()) positions.push_back(FromMessage(path.positions(0)));
    }
  }
  if (positions.empty()) return Invalid("map {} has no positions to steer by", Quote(options.map));
  return positions;
}

absl::StatusOr<int64_t> AddSteerRequests(BenchOptions& options, const std::vector<NodeId>& nodes) {
  SP_ASSIGN_OR_RETURN(const std::vector<Position> positions, SamplePositions(options, nodes));
  const int size = options.size.value_or(200);
  std::mt19937_64 random(1);
  Fill<v1::SteerRequest>(options, "Steer", size, [&](v1::SteerRequest& request) {
    request.set_smooth(options.smooth);
    AddPoint(positions[random() % positions.size()], *request.mutable_positions());
    AddPoint(positions[random() % positions.size()], *request.mutable_goal_positions());
  });
  return size;
}

// Adds random requests to the load, and returns how many items each of them has.
absl::StatusOr<int64_t> AddRequests(BenchOptions& options, const std::vector<NodeId>& nodes) {
  if (options.call == "steer") return AddSteerRequests(options, nodes);
  const int size = options.size.value_or(options.call == "batch" ? 1'000 : 100);
  std::mt19937_64 random(1);
  const auto any_node = [&] { return nodes[random() % nodes.size()]; };
  const auto set_ends = [&](auto& request) {
    request.mutable_start()->set_id(any_node());
    request.mutable_goal()->set_id(any_node());
    if constexpr (requires { request.smooth(); }) request.set_smooth(options.smooth);
  };
  const auto add_ids = [&](v1::BatchNextHopRequest& request) {
    request.add_starts(any_node());
    request.add_goals(any_node());
  };
  const auto add_places = [&](v1::CostMatrixRequest& request) {
    request.add_starts()->set_id(any_node());
    request.add_goals()->set_id(any_node());
  };
  if (options.call == "hop") Fill<v1::NextHopRequest>(options, "NextHop", 1, set_ends);
  if (options.call == "path") Fill<v1::FullPathRequest>(options, "FullPath", 1, set_ends);
  if (options.call == "batch")
    Fill<v1::BatchNextHopRequest>(options, "BatchNextHop", size, add_ids);
  if (options.call == "matrix")
    Fill<v1::CostMatrixRequest>(options, "CostMatrix", size, add_places);
  if (options.call == "matrix") return int64_t{size} * size;
  return options.call == "batch" ? size : 1;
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
  SP_ASSIGN_OR_RETURN(const std::vector<NodeId> nodes, NodesToAskAbout(options));
  Load& load = options.load;
  load.timeout_seconds = options.connection.timeout_seconds();
  const std::string pace = load.rate > 0 ? fmt::format("at {} calls a second", load.rate)
                                         : "flat out from " + Count(load.callers, "caller");
  fmt::print(stderr, "Asking about random pairs of {}, {}, for {} s.\n",
             Count(nodes.size(), "node"), pace, load.seconds);
  SP_ASSIGN_OR_RETURN(const int64_t items_each, AddRequests(options, nodes));
  const LoadResult result = RunLoad(options.connection.channel(), load);
  const auto print = options.json ? PrintLoadAsJson : PrintLoad;
  print(load, result, items_each);
  if (result.failures == 0) return absl::OkStatus();
  return At(Count(result.failures, "call") + " failed; the first",
            options.connection.Explain(ToGrpc(result.first_failure)));
}

}  // namespace signpost
