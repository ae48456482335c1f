// The bench command: makes up requests for a map, sends them, and prints the latencies.
#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <random>

#include "server/cli/commands.h"
#include "server/cli/load/load.h"
#include "server/cli/requests.h"
#include "server/grpc/grpc_status.h"

namespace signpost {
namespace {

// Enough that the server cannot answer them all from the processor's caches.
constexpr int kDistinctPairs = 200'000;
constexpr std::array<std::pair<const char*, double>, 5> kPercentiles = {
    {{"p50", 0.5}, {"p90", 0.9}, {"p99", 0.99}, {"p99.9", 0.999}, {"max", 1}}};

struct BenchOptions : QueryOptions {
  explicit BenchOptions(Flags& flags) : QueryOptions(flags) {
    flags.Add("--call", "KIND", call, "What to ask for")
        ->check(CLI::IsMember({"hop", "batch", "path", "matrix"}))
        ->capture_default_str();
    flags.Add("--size", "N", size, "Pairs in a batch (1000), or a matrix's side (100)")
        ->check(Between(1, 100'000));
    CLI::Option* rate_flag =
        flags.Add("--rate", "N", rate, "Calls a second, evenly paced; without it, flat out")
            ->check(Between(0.01, 1e6));
    flags.Add("--callers", "N", callers, "Calls kept in flight when flat out")
        ->check(Between(1, kMaxCallsInFlight))
        ->capture_default_str()
        ->excludes(rate_flag);
    const auto read_duration = [this](const std::string& text) {
      seconds = ParseSeconds(text).value_or(0);
      if (seconds > 0 && seconds <= 86'400) return absl::OkStatus();
      return Invalid("{} is not a time of up to a day; write it like 30s or 5m", Quote(text));
    };
    flags.AddChecked("--duration", "TIME", "How long to go on, up to a day", read_duration)
        ->default_str("10s");
    flags.SetFooter(
        "A paced call's latency counts from when it was due, so a stall shows in full.\n\nExample, "
        "200 bots at 10 Hz: signpost bench demo-dungeon --rate 2000");
  }

  std::string call = "hop";
  std::optional<int> size;
  double rate = 0;
  int callers = 1;
  double seconds = 10;
};

// The nodes with a route to `goal`.
absl::StatusOr<std::vector<NodeId>> NodesReaching(const Connection& connection,
                                                  const BenchOptions& options, NodeId goal) {
  auto request = options.NewRequest<v1::FlowFieldRequest>();
  request.add_goals()->set_id(goal);
  SP_ASSIGN_OR_RETURN(const auto field, connection.Call(&PathStub::FlowField, request));
  std::vector<NodeId> nodes;
  for (int i = 0; i < field.node_ids_size(); ++i) {
    if (!std::isinf(field.costs(i))) nodes.push_back(field.node_ids(i));
  }
  return nodes;
}

// The nodes that can reach one of the report's examples from the largest net. Several examples are
// tried, since a profile or an edit may cut some of them off.
absl::StatusOr<std::vector<NodeId>> NodesToAskAbout(const Connection& connection,
                                                    const BenchOptions& options) {
  SP_ASSIGN_OR_RETURN(const v1::GetMapResponse reply,
                      connection.Call(&MapStub::GetMap, options.NewRequest<v1::GetMapRequest>()));
  if (reply.map().report().nets().empty())
    return Invalid("map {} has no routes to ask for", Quote(options.map));
  const v1::Region& net = reply.map().report().nets(0);
  std::vector<NodeId> most;
  for (const v1::Node& example : net.examples()) {
    SP_ASSIGN_OR_RETURN(std::vector<NodeId> nodes,
                        NodesReaching(connection, options, example.id()));
    if (nodes.size() > most.size()) most = std::move(nodes);
    if (2 * std::ssize(most) > net.node_count()) return most;
  }
  if (most.size() > 1) return most;
  return Invalid(
      "the first nodes of map {} are closed or barred to the profile, so there are no routes to "
      "ask for",
      Quote(options.map));
}

class RequestMaker {
 public:
  RequestMaker(const BenchOptions& options, std::vector<NodeId> nodes)
      : options_(options), nodes_(std::move(nodes)) {}

  void Fill(Load& load) {
    if (options_.call == "hop")
      FillWith(load, "NextHop", 1, &RequestMaker::Route<v1::NextHopRequest>);
    if (options_.call == "path")
      FillWith(load, "FullPath", 1, &RequestMaker::Route<v1::FullPathRequest>);
    if (options_.call == "batch") FillWith(load, "BatchNextHop", size(), &RequestMaker::Batch);
    if (options_.call == "matrix") FillWith(load, "CostMatrix", size(), &RequestMaker::Matrix);
  }

  int size() const { return options_.size.value_or(options_.call == "batch" ? 1'000 : 100); }

 private:
  NodeId AnyNode() { return nodes_[random_() % nodes_.size()]; }

  void FillWith(Load& load, const char* method, int pairs_each,
                std::string (RequestMaker::*make)()) {
    load.method = method;
    for (int pairs = 0; pairs < kDistinctPairs; pairs += pairs_each)
      load.requests.push_back((this->*make)());
  }

  template <class Request>
  std::string Route() {
    auto request = options_.NewRequest<Request>();
    request.mutable_start()->set_id(AnyNode());
    request.mutable_goal()->set_id(AnyNode());
    return request.SerializeAsString();
  }

  std::string Batch() {
    auto request = options_.NewRequest<v1::BatchNextHopRequest>();
    while (request.starts_size() < size()) {
      request.add_starts(AnyNode());
      request.add_goals(AnyNode());
    }
    return request.SerializeAsString();
  }

  std::string Matrix() {
    auto request = options_.NewRequest<v1::CostMatrixRequest>();
    while (request.starts_size() < size()) {
      request.add_starts()->set_id(AnyNode());
      request.add_goals()->set_id(AnyNode());
    }
    return request.SerializeAsString();
  }

  const BenchOptions& options_;
  std::vector<NodeId> nodes_;
  std::mt19937_64 random_{1};
};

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

  if (std::isnan(options.rate)) return Invalid("--rate must be a number");
  if (options.size && options.call != "batch" && options.call != "matrix")
    return Invalid("--size is only for --call batch and --call matrix");
  if (options.call == "matrix" && options.size > 2'000)
    return Invalid("--size is {}; for a matrix the limit is 2000", *options.size);
  const Connection connection(options.connection);
  SP_ASSIGN_OR_RETURN(std::vector<NodeId> nodes, NodesToAskAbout(connection, options));
  Load load{
      "", {}, options.rate, options.callers, options.seconds, options.connection.timeout_seconds};
  const std::string pace = load.rate > 0 ? fmt::format("at {} calls a second", load.rate)
                                         : "flat out from " + Count(load.callers, "caller");
  fmt::print(stderr, "Asking about random pairs of {}, {}, for {} s.\n",
             Count(nodes.size(), "node"), pace, load.seconds);
  RequestMaker maker(options, std::move(nodes));
  maker.Fill(load);

  const LoadResult result = RunLoad(connection.channel(), load);
  int64_t items_each = options.call == "batch" || options.call == "matrix" ? maker.size() : 1;
  if (options.call == "matrix") items_each *= items_each;
  const auto print = options.json ? PrintLoadAsJson : PrintLoad;
  print(load, result, items_each);
  if (result.failures == 0) return absl::OkStatus();
  return At(Count(result.failures, "call") + " failed; the first",
            connection.Explain(ToGrpc(result.first_failure)));
}

}  // namespace signpost
