// The search and export commands.
#include <fmt/format.h>

#include "server/cli/changes.h"
#include "server/cli/connection.h"
#include "server/cli/requests.h"
#include "signpost/v1/map_service.grpc.pb.h"
#include "signpost/v1/path_service.grpc.pb.h"

namespace signpost {
namespace {

// "a-star" as "A_STAR".
std::string EnumWord(std::string word) {
  for (char& c : word) c = c == '-' ? '_' : static_cast<char>(std::toupper(c));
  return word;
}

void PrintSearch(const v1::SearchResponse& reply) {
  std::vector<std::vector<std::string>> rows = {{"", "ID", "G", "H"}};
  const v1::SearchTrace& trace = reply.trace();
  for (int i = 0; i < trace.node_ids_size(); ++i)
    rows.push_back({trace.closes(i) ? "close" : "  open", std::to_string(trace.node_ids(i)),
                    FormatNumber(trace.g(i)), FormatNumber(trace.h(i))});
  if (reply.has_trace()) PrintTable(rows);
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

absl::Status RunSearch(const ClientOptions& options) {
  auto request = RequestFor<v1::SearchRequest>(options);
  v1::Algorithm algorithm{};
  v1::Heuristic heuristic{};
  if (v1::Algorithm_Parse("ALGORITHM_" + EnumWord(options.algorithm), &algorithm))
    request.set_algorithm(algorithm);
  if (v1::Heuristic_Parse("HEURISTIC_" + EnumWord(options.heuristic), &heuristic))
    request.set_heuristic(heuristic);
  request.set_max_expansions(options.max_expansions);
  request.set_max_trace_entries(options.trace);
  for (const std::string& target : options.avoid) *request.add_avoid() = ParseTarget(target);
  SP_ASSIGN_OR_RETURN(const v1::SearchResponse reply,
                      Connection(options).Call(&v1::PathService::Stub::Search, request));
  if (options.json) PrintJson(reply);
  if (!reply.detail().empty()) return absl::NotFoundError(reply.detail());
  if (!options.json) PrintSearch(reply);
  return absl::OkStatus();
}

absl::Status RunExport(const ClientOptions& options) {
  const Connection connection(options);
  v1::MapService::Stub stub(connection.channel());
  grpc::ClientContext context;
  const auto stream = stub.ExportMap(&context, RequestFor<v1::ExportMapRequest>(options));
  for (v1::ExportMapResponse chunk; stream->Read(&chunk);) fmt::print("{}", chunk.data());
  return connection.Explain(stream->Finish());
}

}  // namespace signpost
