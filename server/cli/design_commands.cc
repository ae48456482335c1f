// The commands for those who design maps: check, search and export.
#include <fmt/format.h>

#include "core/map/encoding.h"
#include "core/map/hash.h"
#include "server/api/messages/messages.h"
#include "server/cli/commands.h"
#include "server/cli/shell/requests.h"

namespace signpost {
namespace {

void PrintSearch(const v1::SearchResponse& reply) {
  std::vector<std::vector<std::string>> rows = {{"", "ID", "G", "H"}};
  const v1::SearchTrace& trace = reply.trace();
  for (int i = 0; i < trace.node_ids_size(); ++i)
    rows.push_back({trace.closes(i) ? "close" : "  open", std::to_string(trace.node_ids(i)),
                    FormatNumber(trace.g(i)), FormatNumber(trace.h(i))});
  if (reply.has_trace()) PrintColumns(rows);
  const std::string work =
      fmt::format("after {} (revision {})", Count(reply.expanded(), "expansion"), reply.revision());
  if (reply.outcome() == v1::OUTCOME_UNREACHABLE)
    return fmt::print("Unreachable: there is no route, {}.\n", work);
  if (reply.outcome() == v1::OUTCOME_BUDGET_EXCEEDED)
    return fmt::print("Budget exceeded {}; a route may exist beyond the cutoff.\n", work);
  fmt::print("{}\nCost {} in {}, {}guaranteed optimal, {}.\n", fmt::join(reply.node_ids(), " "),
             FormatNumber(reply.cost()), Count(reply.node_ids_size() - 1, "step"),
             reply.guaranteed_optimal() ? "" : "not ", work);
}

}  // namespace

absl::Status RunCheck(Flags& flags) {
  std::vector<std::string> files;
  ReadRules rules;
  bool json = false, strict = false;
  AddJsonFlag(flags, json);
  AddFileFlags(flags, files, rules);
  flags.AddSwitch("--strict", strict,
                  "Fail unless every open node can reach every other, with each profile too");
  flags.Parse();

  Account account;
  std::optional<ProgressBar> bar(std::in_place);
  SP_ASSIGN_OR_RETURN(const auto graph, ReadMapAt({files.begin(), files.end()}, rules, nullptr,
                                                  &account, [&bar](double fraction) {
                                                    bar->Show("baking", fraction);
                                                    return absl::OkStatus();
                                                  }));
  bar.reset();
  v1::Map map;
  ToMessage(account, *map.mutable_account());
  map.set_hash(Sha256Hex(EncodeMap(*graph)));
  ToMessage(*graph, map);
  ToMessage(*graph, MakeReports(graph), *map.mutable_report());
  if (json) {
    PrintJson(map);
  } else {
    fmt::print("{}{}\nHash {}\n", DescribeSize(map), map.has_positions() ? "" : ", no positions",
               map.hash());
    PrintAccount(map.account());
    PrintReport(map.report());
  }
  if (!strict) return absl::OkStatus();
  if (HasFindings(map.report()))
    return Invalid("some {} cannot reach each other", map.has_surface() ? "islands" : "nodes");
  for (const v1::ProfileReport& profile : map.report().profiles()) {
    if (HasFindings(profile.report()))
      return Invalid("some nodes cannot reach each other with the profile {}",
                     Quote(profile.name()));
  }
  return absl::OkStatus();
}

absl::Status RunSearch(Flags& flags) {
  RouteOptions options(flags, "search");
  std::string algorithm = "a-star", heuristic;
  int64_t max_expansions = 0;
  std::optional<double> max_cost;
  std::vector<std::string> avoid;
  int trace = 0;
  flags.Add("--algorithm", "", algorithm, "")
      ->check(CLI::IsMember({"a-star", "dijkstra", "best-first", "breadth-first"}))
      ->capture_default_str();
  flags.Add("--heuristic", "", heuristic, "By default, one that never overestimates")
      ->check(CLI::IsMember({"euclidean", "manhattan", "octile", "chebyshev", "smaller-axis",
                             "squared-euclidean", "none"}));
  flags.Add("--max-expansions", "N", max_expansions, "Give up after this many");
  flags.AddChecked("--max-cost", "COST", "Give up on dearer routes",
                   Into(max_cost, ParseNumber, "100"));
  flags.Add("--avoid", "TARGET", avoid, "Places, tag:TAG, edge:NAME or edge:A..B to keep off");
  flags.Add("--trace", "N", trace, "Print the first N openings and closings");
  flags.Parse();

  auto request = options.NewRequest<v1::SearchRequest>();
  if (v1::Algorithm value{}; v1::Algorithm_Parse("ALGORITHM_" + UpperSnakeCase(algorithm), &value))
    request.set_algorithm(value);
  if (v1::Heuristic value{}; v1::Heuristic_Parse("HEURISTIC_" + UpperSnakeCase(heuristic), &value))
    request.set_heuristic(value);
  if (max_cost) request.set_max_cost(*max_cost);
  request.set_max_expansions(max_expansions);
  request.set_max_trace_entries(trace);
  for (const std::string& target : avoid) SetTarget(target, *request.add_avoid());
  SP_ASSIGN_OR_RETURN(const v1::SearchResponse reply,
                      options.connection.Call(&PathStub::Search, request));
  if (options.json) PrintJson(reply);
  if (!reply.detail().empty()) return absl::NotFoundError(reply.detail());
  if (!options.json) PrintSearch(reply);
  return absl::OkStatus();
}

absl::Status RunExport(Flags& flags) {
  MapOptions options(flags);
  flags.Parse();

  MapStub stub(options.connection.channel());
  grpc::ClientContext context;
  const auto stream = stub.ExportMap(&context, options.NewRequest<v1::ExportMapRequest>());
  for (v1::ExportMapResponse chunk; stream->Read(&chunk);) fmt::print("{}", chunk.data());
  return options.connection.Explain(stream->Finish());
}

}  // namespace signpost
