// The bench command: makes up requests for a map, sends them, and prints the latencies.
#include <fmt/format.h>

#include <cmath>
#include <random>

#include "server/cli/connection.h"
#include "server/cli/requests.h"
#include "server/load/load.h"
#include "signpost/v1/map_service.grpc.pb.h"
#include "signpost/v1/path_service.grpc.pb.h"

namespace signpost {
namespace {

// Enough that the server cannot answer them all from the processor's caches.
constexpr int kDistinctPairs = 200'000;
constexpr std::array<std::pair<const char*, double>, 5> kPercentiles = {
    {{"p50", 0.5}, {"p90", 0.9}, {"p99", 0.99}, {"p99.9", 0.999}, {"max", 1}}};

// The nodes with a route to `goal`.
absl::StatusOr<std::vector<NodeId>> NodesReaching(const Connection& connection,
                                                  const ClientOptions& options, NodeId goal) {
  auto request = RequestFor<v1::FlowFieldRequest>(options);
  request.add_goals()->set_id(goal);
  v1::PathService::Stub stub(connection.channel());
  const auto context = connection.TimedContext();
  const auto stream = stub.FlowField(context.get(), request);
  std::vector<NodeId> nodes;
  for (v1::FlowFieldResponse chunk; stream->Read(&chunk);) {
    for (int i = 0; i < chunk.node_ids_size(); ++i) {
      if (!std::isinf(chunk.costs(i))) nodes.push_back(chunk.node_ids(i));
    }
  }
  SP_RETURN_IF_ERROR(connection.Explain(stream->Finish()));
  return nodes;
}

// The most that one of the report's examples from the largest net gives, since a profile or an
// edit may cut some of those off.
absl::StatusOr<std::vector<NodeId>> NodesToAskAbout(const Connection& connection,
                                                    const ClientOptions& options) {
  SP_ASSIGN_OR_RETURN(
      const v1::GetMapResponse reply,
      connection.Call(&v1::MapService::Stub::GetMap, RequestFor<v1::GetMapRequest>(options)));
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
  RequestMaker(const ClientOptions& options, std::vector<NodeId> nodes)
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
    auto request = RequestFor<Request>(options_);
    request.mutable_start()->set_id(AnyNode());
    request.mutable_goal()->set_id(AnyNode());
    return request.SerializeAsString();
  }

  std::string Batch() {
    auto request = RequestFor<v1::BatchNextHopRequest>(options_);
    while (request.starts_size() < size()) {
      request.add_starts(AnyNode());
      request.add_goals(AnyNode());
    }
    return request.SerializeAsString();
  }

  std::string Matrix() {
    auto request = RequestFor<v1::CostMatrixRequest>(options_);
    while (request.starts_size() < size()) {
      request.add_starts()->set_id(AnyNode());
      request.add_goals()->set_id(AnyNode());
    }
    return request.SerializeAsString();
  }

  const ClientOptions& options_;
  std::vector<NodeId> nodes_;
  std::mt19937_64 random_{1};
};

void PrintLoadAsJson(const Load& load, const LoadResult& result, int64_t items_each) {
  std::vector<std::string> percentiles;
  percentiles.reserve(kPercentiles.size());
  for (const auto& [name, fraction] : kPercentiles)
    percentiles.push_back(fmt::format(R"("{}":{:.3g})", name, result.latencies.Quantile(fraction)));
  fmt::print(
      R"({{"method":"{}","items_per_call":{},"calls":{},"failures":{},"seconds":{:.3f},"calls_per_second":{:.1f},"latency_seconds":{{{}}}}})"
      "\n",
      load.method, items_each, result.latencies.count(), result.failures, result.seconds,
      result.calls_a_second(), fmt::join(percentiles, ","));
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
  PrintTable(rows);
}

}  // namespace

absl::Status RunBench(const ClientOptions& options) {
  if (std::isnan(options.rate)) return Invalid("--rate must be a number");
  if (options.size && options.call != "batch" && options.call != "matrix")
    return Invalid("--size is only for --call batch and --call matrix");
  if (options.call == "matrix" && options.size > 2'000)
    return Invalid("--size is {}; for a matrix the limit is 2000", *options.size);
  const Connection connection(options);
  SP_ASSIGN_OR_RETURN(std::vector<NodeId> nodes, NodesToAskAbout(connection, options));
  Load load{
      "", {}, options.rate, options.callers, options.duration_seconds, options.timeout_seconds};
  const std::string pace = load.rate > 0 ? fmt::format("at {} calls a second", load.rate)
                                         : "flat out from " + Count(load.callers, "caller");
  fmt::print(stderr, "Asking about random pairs of {}, {}, for {} s.\n",
             Count(nodes.size(), "node"), pace, load.seconds);
  RequestMaker maker(options, std::move(nodes));
  maker.Fill(load);

  const LoadResult result = RunLoad(connection.channel(), load);
  int64_t items_each = options.call == "batch" || options.call == "matrix" ? maker.size() : 1;
  if (options.call == "matrix") items_each *= items_each;
  (options.json ? PrintLoadAsJson : PrintLoad)(load, result, items_each);
  if (result.failures == 0) return absl::OkStatus();
  return At(Count(result.failures, "call") + " failed; the first",
            connection.Explain(ToGrpc(result.first_failure)));
}

}  // namespace signpost
