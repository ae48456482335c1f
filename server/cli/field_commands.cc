// The commands that ask about many places at once: flow, nearest, reachable and matrix.
#include "server/cli/commands.h"
#include "server/cli/shell/requests.h"

namespace signpost {
namespace {

void PrintField(const v1::FlowFieldResponse& field) {
  std::vector<std::vector<std::string>> rows = {{"ID", "NEXT", "COST"}};
  for (int i = 0; i < field.node_ids_size(); ++i) {
    rows.push_back({std::to_string(field.node_ids(i)), std::to_string(field.next_ids(i)),
                    FormatNumber(field.costs(i))});
  }
  PrintColumns(rows);
}

void PrintNearest(const v1::NearestGoalResponse& reply) {
  for (const auto& match : reply.matches())
    fmt::print("{}, at cost {}, by way of {}\n", Describe(match.node()), FormatNumber(match.cost()),
               match.next_id());
}

void PrintReachable(const v1::ReachableResponse& reply) {
  std::vector<std::vector<std::string>> rows = {{"ID", "COST"}};
  for (int i = 0; i < reply.node_ids_size(); ++i)
    rows.push_back({std::to_string(reply.node_ids(i)), FormatNumber(reply.costs(i))});
  PrintColumns(rows);
  if (reply.truncated()) fmt::print(stderr, "More nodes are in range; these are the cheapest.\n");
}

void PrintMatrix(const std::vector<std::string>& starts, const std::vector<std::string>& goals,
                 const v1::CostMatrixResponse& reply) {
  std::vector<std::vector<std::string>> rows = {{"FROM \\ TO"}};
  for (const std::string& goal : goals) rows[0].push_back(Printable(goal));
  for (int cell = 0; const std::string& start : starts) {
    rows.push_back({Printable(start)});
    while (rows.back().size() < rows[0].size())
      rows.back().push_back(FormatNumber(reply.costs(cell++)));
  }
  PrintColumns(rows);
}

absl::Status CheckKnown(const google::protobuf::RepeatedField<int32_t>& unknown,
                        const std::vector<std::string>& places) {
  return unknown.empty() ? absl::OkStatus()
                         : Error(absl::StatusCode::kNotFound, "{} is not on the map",
                                 Quote(places[unknown[0]]));
}

}  // namespace

absl::Status RunFlow(Flags& flags) {
  QueryOptions options(flags);
  std::vector<std::string> goals;
  std::optional<double> max_cost;
  flags.Add("GOALS", "", goals, "Places")->required();
  flags.AddChecked("--max-cost", "COST", "Only the nodes within this cost",
                   Into(max_cost, ParseNumber, "100"));
  ExplainPlaces(flags, "flow demo-level medkit armory");
  flags.Parse();

  auto request = options.NewRequest<v1::FlowFieldRequest>();
  for (const std::string& goal : goals) *request.add_goals() = ParsePlace(goal);
  if (max_cost) request.set_max_cost(*max_cost);
  return options.Print(options.connection.Call(&PathStub::FlowField, request), PrintField);
}

absl::Status RunNearest(Flags& flags) {
  QueryOptions options(flags);
  std::string start;
  std::vector<std::string> goals;
  int count = 1;
  flags.Add("START", "", start, "A place")->required();
  flags.Add("GOALS", "", goals, "Places")->required();
  flags.Add("--count", "N", count, "How many goals")->capture_default_str();
  ExplainPlaces(flags, "nearest demo-level spawn medkit armory");
  flags.Parse();

  auto request = options.NewRequest<v1::NearestGoalRequest>();
  *request.mutable_start() = ParsePlace(start);
  for (const std::string& goal : goals) *request.add_goals() = ParsePlace(goal);
  request.set_count(count);
  const auto reply = options.connection.Call(&PathStub::NearestGoal, request);
  SP_RETURN_IF_ERROR(PrintRoute(options, reply, PrintNearest));
  return CheckKnown(reply->unknown_goals(), goals);
}

absl::Status RunReachable(Flags& flags) {
  QueryOptions options(flags);
  std::string start;
  double max_cost = 0;
  flags.Add("START", "", start, "A place")->required();
  flags.AddChecked("COST", "", "The most that may be spent", Into(max_cost, ParseNumber, "100"))
      ->required();
  ExplainPlaces(flags, "reachable demo-level spawn 130");
  flags.Parse();

  auto request = options.NewRequest<v1::ReachableRequest>();
  *request.mutable_start() = ParsePlace(start);
  request.set_max_cost(max_cost);
  return PrintRoute(options, options.connection.Call(&PathStub::Reachable, request),
                    PrintReachable);
}

absl::Status RunMatrix(Flags& flags) {
  QueryOptions options(flags);
  std::vector<std::string> starts, goals;
  flags.Add("--from", "", starts, "Places")->required();
  flags.Add("--to", "", goals, "Places")->required();
  ExplainPlaces(flags, "matrix demo-level --from spawn flag --to armory medkit");
  flags.Parse();

  auto request = options.NewRequest<v1::CostMatrixRequest>();
  for (const std::string& start : starts) *request.add_starts() = ParsePlace(start);
  for (const std::string& goal : goals) *request.add_goals() = ParsePlace(goal);
  const auto reply = options.connection.Call(&PathStub::CostMatrix, request);
  SP_RETURN_IF_ERROR(reply.status());
  SP_RETURN_IF_ERROR(CheckKnown(reply->unknown_starts(), starts));
  SP_RETURN_IF_ERROR(CheckKnown(reply->unknown_goals(), goals));
  return options.Print(reply, [&](const auto& matrix) { PrintMatrix(starts, goals, matrix); });
}

}  // namespace signpost
