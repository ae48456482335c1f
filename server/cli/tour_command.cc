// The tour command.
#include "core/formats/map_files.h"
#include "core/formats/lists/pick_list.h"
#include "core/tour/tour.h"
#include "server/api/messages/messages.h"
#include "server/cli/commands.h"
#include "server/cli/shell/requests.h"

namespace signpost {
namespace {

struct TourOptions : QueryOptions {
  explicit TourOptions(Flags& flags) : QueryOptions(flags) {
    flags
        .Add("LIST", "", list,
             "A file of bins, one a line, or a CSV or .xlsx table; - for standard input")
        ->required();
    flags.Add("--start", "PLACE", start, "Where to start; by default the map's first depot");
    CLI::Option* end_flag =
        flags.Add("--end", "PLACE", end, "Where to end; by default at the start");
    flags.AddSwitch("--end-anywhere", end_anywhere, "End at the last stop")->excludes(end_flag);
    flags.AddSwitch("--skip", skip, "Leave out stops that are unknown or cannot be reached");
    AddSheetFlags(flags, "bin=Location", rules);
    flags.SetFooter(
        "A table's columns are bin, and optionally group (lower first), quantity, unit, item, "
        "order and tote.\n\nExample: signpost tour demo-warehouse "
        "client_examples/warehouse/picks.csv");
  }

  std::string list;
  std::string start;
  std::string end;
  bool end_anywhere = false;
  bool skip = false;
  ReadRules rules;
};

// Returns the place for an entry of a pick list. The entry is tried as a name first, since a bin
// may well be called 1001 or "3,4", and only then as an id or a position.
absl::StatusOr<v1::Place> PlaceOf(const TourOptions& options, const std::string& text) {
  v1::Place parsed = ParsePlace(text);
  if (parsed.has_name()) return parsed;
  auto request = options.NewRequest<v1::GetNodeRequest>();
  v1::Place named;
  named.set_name(text);
  for (const v1::Place& place : {named, parsed}) {
    *request.mutable_node() = place;
    absl::Status found = options.connection.Call(&PathStub::GetNode, request).status();
    if (found.ok()) return place;
    if (!absl::IsNotFound(found)) return found;
  }
  return named;
}

absl::StatusOr<v1::PlanTourRequest> TourRequestFor(const TourOptions& options,
                                                   const std::string& start,
                                                   const std::vector<Pick>& picks) {
  auto request = options.NewRequest<v1::PlanTourRequest>();
  SP_ASSIGN_OR_RETURN(*request.mutable_start(), PlaceOf(options, start));
  if (!options.end.empty()) {
    SP_ASSIGN_OR_RETURN(*request.mutable_end(), PlaceOf(options, options.end));
  }
  request.set_round_trip(options.end.empty() && !options.end_anywhere);
  request.set_allow_partial(options.skip);
  for (const Pick& pick : picks) {
    v1::PlanTourRequest::Stop& stop = *request.add_stops();
    stop.set_group(pick.group);
    SP_ASSIGN_OR_RETURN(*stop.mutable_place(), PlaceOf(options, pick.place));
  }
  return request;
}

void PrintTour(const v1::PlanTourResponse& tour, const std::vector<Pick>& picks,
               const std::string& end) {
  constexpr std::array kIfAny = {"QTY", "UNIT", "ITEM", "ORDER", "TOTE", "GROUP"};
  std::vector<std::vector<std::string>> rows = {
      {"", "BIN", "", "", "", "", "", "", "WALK", "SO FAR"}};
  double cost = 0;
  for (int i = 0; i < tour.legs_size(); ++i) {
    const bool is_end = i == tour.order_size();
    const Pick pick = is_end ? Pick{end} : picks[tour.order(i)];
    cost += tour.legs(i).cost();
    rows.push_back({is_end ? "end" : std::to_string(i + 1), pick.place, pick.quantity, pick.unit,
                    pick.item, pick.order, pick.tote,
                    pick.group == 0 ? "" : std::to_string(pick.group),
                    fmt::format("{:.6g}", tour.legs(i).cost()), fmt::format("{:.6g}", cost)});
    for (std::string& cell : rows.back()) cell = Printable(cell);
    for (size_t column = 0; column < kIfAny.size(); ++column) {
      if (!rows.back()[column + 2].empty()) rows.front()[column + 2] = kIfAny[column];
    }
  }
  PrintColumns(rows);
  const char* quality = tour.stopped_early() ? "the best found in time" : "the best found";
  fmt::print("Cost {:.6g} for {}, {} (revision {}).\n", tour.cost(),
             Count(tour.order_size(), "stop"), tour.proven_optimal() ? "proven optimal" : quality,
             tour.revision());
  if (tour.saving() > 0)
    fmt::print("That saves {:.6g} ({:.0f}%) over the list's own order.\n", tour.saving(),
               100 * tour.saving() / tour.listed_cost());
  PrintAccount(tour.account());
}

}  // namespace

absl::Status RunTour(Flags& flags) {
  TourOptions options(flags);
  flags.Parse();

  SP_ASSIGN_OR_RETURN(MapFile file, LoadMapFile(options.list == "-" ? "/dev/stdin" : options.list));
  file.encoding = options.rules.encoding;
  Reservation unlimited;
  Account account;
  SP_ASSIGN_OR_RETURN(const PickList list,
                      ReadPickList(std::move(file), options.rules.table, unlimited, account));
  const std::vector<Pick>& picks = list.picks;
  SP_RETURN_IF_ERROR(CheckStopCount(picks.size()));
  SP_ASSIGN_OR_RETURN(
      const v1::GetMapResponse state,
      options.connection.Call(&MapStub::GetMap, options.NewRequest<v1::GetMapRequest>()));
  if (options.start.empty() && state.map().depots().empty())
    return Invalid("the map has no depot; say where to start with --start");
  const std::string start = options.start.empty() ? state.map().depots(0) : options.start;
  SP_ASSIGN_OR_RETURN(const v1::PlanTourRequest request, TourRequestFor(options, start, picks));
  SP_ASSIGN_OR_RETURN(v1::PlanTourResponse tour,
                      options.connection.Call(&PathStub::PlanTour, request));

  ToMessage(list, *tour.mutable_picks());
  ToMessage(account, *tour.mutable_account());

  const bool has_tour =
      tour.outcome() == v1::OUTCOME_FOUND || tour.outcome() == v1::OUTCOME_PARTIAL;
  for (const v1::PlanTourResponse::Problem& problem : tour.problems()) {
    fmt::print(stderr, "{}:{}{}\n", picks[problem.index()].source, has_tour ? " skipped:" : "",
               Printable(problem.detail().substr(problem.detail().find(':') + 1)));
  }
  if (options.json) PrintJson(tour);
  if (has_tour && !options.json) PrintTour(tour, picks, options.end.empty() ? start : options.end);
  if (has_tour) return absl::OkStatus();
  if (!tour.detail().starts_with("stops")) return Invalid("{}", tour.detail());
  return Invalid("{} cannot be visited; mend the list, or leave {} out with --skip",
                 Count(tour.problems_size(), "stop"), tour.problems_size() == 1 ? "it" : "them");
}

}  // namespace signpost
