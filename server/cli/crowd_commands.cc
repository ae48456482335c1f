// The commands for a game's AI: moves, raycast, random and flee.
#include "server/api/messages/messages.h"
#include "server/cli/commands.h"
#include "server/cli/shell/requests.h"

namespace signpost {
namespace {

absl::Status AddNodeIds(const QueryOptions& options, const std::vector<std::string>& places,
                        google::protobuf::RepeatedField<int64_t>& ids) {
  auto request = options.NewRequest<v1::GetNodeRequest>();
  for (const std::string& place : places) {
    *request.mutable_node() = ParsePlace(place);
    SP_ASSIGN_OR_RETURN(const auto reply, options.connection.Call(&PathStub::GetNode, request));
    ids.Add(reply.node().id());
  }
  return absl::OkStatus();
}

void PrintPlaces(const v1::RandomPlacesResponse& reply) {
  std::vector<std::vector<std::string>> rows(
      std::max(reply.node_ids_size(), reply.points_size() / 3), {"", ""});
  for (int i = 0; i < reply.node_ids_size(); ++i) rows[i][0] = std::to_string(reply.node_ids(i));
  for (int i = 0; i < reply.points_size() / 3; ++i)
    rows[i][1] = Describe(PointAt(reply.points(), i));
  PrintColumns(rows);
}

}  // namespace

absl::Status RunMoves(Flags& flags) {
  QueryOptions options(flags);
  std::vector<std::string> starts, goals;
  int steps = 1;
  flags.Add("--from", "", starts, "Each agent's place")->required();
  flags.Add("--to", "", goals, "Each agent's goal")->required();
  flags.Add("--steps", "N", steps, "Go on until all have arrived, for at most this many steps")
      ->check(Between(1, 100'000))
      ->capture_default_str();
  ExplainPlaces(flags, "moves demo-dungeon --from 2,2 6,2 --to 6,2 2,2 --steps 10");
  flags.Parse();

  if (starts.size() != goals.size())
    return Invalid("--from has {} and --to has {}; they must match", Count(starts.size(), "place"),
                   goals.size());
  auto request = options.NewRequest<v1::PlanMovesRequest>();
  SP_RETURN_IF_ERROR(AddNodeIds(options, starts, *request.mutable_nodes()));
  SP_RETURN_IF_ERROR(AddNodeIds(options, goals, *request.mutable_goals()));
  std::vector<std::vector<std::string>> rows = {{"STEP"}, {"0"}};
  for (size_t i = 0; i < starts.size(); ++i) {
    rows[0].push_back(fmt::format("{} TO {}", Printable(starts[i]), Printable(goals[i])));
    rows[1].push_back(std::to_string(request.nodes(static_cast<int>(i))));
  }
  for (int step = 1; step <= steps; ++step) {
    SP_ASSIGN_OR_RETURN(const auto reply, options.connection.Call(&PathStub::PlanMoves, request));
    if (options.json) PrintJson(reply);
    rows.push_back({std::to_string(step)});
    for (int i = 0; i < reply.next_ids_size(); ++i) {
      const bool is_usual = reply.outcomes(i) == v1::OUTCOME_FOUND;
      rows.back().push_back(fmt::format("{}{}", reply.next_ids(i),
                                        is_usual ? "" : " " + Describe(reply.outcomes(i))));
    }
    if (std::ranges::count(reply.outcomes(), v1::OUTCOME_ARRIVED) == reply.outcomes_size()) break;
    *request.mutable_nodes() = reply.next_ids();
    *request.mutable_priorities() = reply.priorities();
  }
  if (!options.json) PrintColumns(rows);
  return absl::OkStatus();
}

absl::Status RunRaycast(Flags& flags) {
  QueryOptions options(flags);
  Position start, end;
  flags.AddChecked("START", "", "x,y or x,y,z", Into(start, ParsePosition, "3,4"))->required();
  flags.AddChecked("END", "", "x,y or x,y,z", Into(end, ParsePosition, "3,4"))->required();
  flags.SetFooter("Example: signpost raycast demo-dungeon 2,2 45,21");
  flags.Parse();

  auto request = options.NewRequest<v1::RaycastRequest>();
  AddPoint(start, *request.mutable_starts());
  AddPoint(end, *request.mutable_ends());
  SP_ASSIGN_OR_RETURN(const auto reply, options.connection.Call(&PathStub::Raycast, request));
  if (options.json) PrintJson(reply);
  if (!reply.unknown().empty())
    return absl::NotFoundError("unknown start: it is far outside the map");
  if (!options.json)
    fmt::print("{} {}.\n", reply.clear(0) ? "Clear all the way to" : "Stopped at",
               Describe(PointAt(reply.points(), 0)));
  return absl::OkStatus();
}

absl::Status RunRandom(Flags& flags) {
  QueryOptions options(flags);
  std::string start;
  std::optional<double> max_cost;
  int count = 1;
  uint64_t seed = 0;
  flags.Add("START", "", start, "A place")->required();
  flags.AddChecked("--max-cost", "COST", "Only places within this cost",
                   Into(max_cost, ParseNumber, "100"));
  flags.Add("--count", "N", count, "How many places")->capture_default_str();
  flags.Add("--seed", "N", seed, "The same seed gives the same places")->capture_default_str();
  ExplainPlaces(flags, "random demo-canyon camp --max-cost 20 --count 5");
  flags.Parse();

  auto request = options.NewRequest<v1::RandomPlacesRequest>();
  *request.mutable_start() = ParsePlace(start);
  if (max_cost) request.set_max_cost(*max_cost);
  request.set_count(count);
  request.set_seed(seed);
  return PrintRoute(options, options.connection.Call(&PathStub::RandomPlaces, request),
                    PrintPlaces);
}

absl::Status RunFlee(Flags& flags) {
  QueryOptions options(flags);
  std::string start;
  std::vector<std::string> threats;
  double max_cost = 0;
  flags.Add("START", "", start, "A place")->required();
  flags.Add("THREATS", "", threats, "Places")->required();
  flags
      .AddChecked("--max-cost", "COST", "The most that may be spent",
                  Into(max_cost, ParseNumber, "100"))
      ->required();
  ExplainPlaces(flags, "flee demo-dungeon 24,12 20,12 --max-cost 15");
  flags.Parse();

  auto request = options.NewRequest<v1::FleeRequest>();
  *request.mutable_start() = ParsePlace(start);
  for (const std::string& threat : threats) *request.add_threats() = ParsePlace(threat);
  request.set_max_cost(max_cost);
  request.set_include_positions(true);
  SP_ASSIGN_OR_RETURN(const auto reply, options.connection.Call(&PathStub::Flee, request));
  if (options.json) PrintJson(reply);
  if (!reply.detail().empty()) return absl::NotFoundError(reply.detail());
  if (options.json) return absl::OkStatus();
  if (reply.outcome() != v1::OUTCOME_FOUND) {
    fmt::print("{}\n", reply.outcome() == v1::OUTCOME_ARRIVED
                           ? "Stay: no place in reach is safer."
                           : "Caught: a threat gets everywhere as soon.");
    return absl::OkStatus();
  }
  const auto& points = reply.line().empty() ? reply.positions() : reply.line();
  const bool ends_at_node = points.empty();
  fmt::print("Run to {}, at cost {}.\n",
             ends_at_node ? fmt::format("node {}", *reply.node_ids().rbegin())
                          : Describe(*points.rbegin()),
             FormatNumber(reply.cost()));
  return absl::OkStatus();
}

}  // namespace signpost
