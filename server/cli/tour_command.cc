// The tour command.
#include "core/tour/tour.h"
#include "server/api/messages/messages.h"
#include "server/cli/commands.h"
#include "server/cli/picking.h"

namespace signpost {
namespace {

struct TourOptions : PickingOptions {
  explicit TourOptions(Flags& flags) : PickingOptions(flags) {
    flags
        .Add("LIST", "", list,
             "A file of bins, one a line, or a CSV or .xlsx table; - for standard input")
        ->required();
    AddFlags(flags);
    flags.SetFooter(
        "A table needs a column of bins, and may have one of groups (lower first). Every other "
        "column is carried along.\n\nExample: signpost tour demo-warehouse "
        "client_examples/warehouse/picks.csv");
  }

  std::string list;
};

absl::StatusOr<v1::PlanTourRequest> TourRequestFor(TourOptions& options, const PickList& list) {
  SP_ASSIGN_OR_RETURN(auto request, options.NewPlan<v1::PlanTourRequest>());
  std::vector<std::string> bins(list.picks.size());
  std::ranges::transform(list.picks, bins.begin(), &Pick::place);
  SP_ASSIGN_OR_RETURN(auto places, options.PlacesOf(bins));
  for (const Pick& pick : list.picks) {
    v1::PlanTourRequest::Stop& stop = *request.add_stops();
    stop.set_group(pick.group);
    *stop.mutable_place() = places[pick.place];
  }
  return request;
}

void PrintTour(const TourOptions& options, const PickList& list, const v1::PlanTourResponse& tour) {
  std::vector<RouteRow> rows;
  for (int i = 0; i < tour.order_size(); ++i) {
    const size_t pick = tour.order(i);
    rows.push_back({pick, list.picks[pick].place, tour.legs(i).cost()});
  }
  GatherBins(list, rows);
  if (options.csv) {
    fmt::print("{}", ToCsv(RouteTable(list, rows, options.Terms())));
  } else {
    PrintRouteTable(RouteTable(list, rows), rows, options.LastPlace(), tour.cost());
  }

  std::FILE* const out = options.csv ? stderr : stdout;
  const char* quality = tour.stopped_early() ? "the best found in time" : "the best found";
  fmt::print(out, "Cost {:.6g} for {}, {} (revision {}).\n", tour.cost(),
             Count(tour.order_size(), "stop"), tour.proven_optimal() ? "proven optimal" : quality,
             tour.revision());
  if (tour.saving() > 0)
    fmt::print(out, "That saves {:.6g} ({:.0f}%) over the list's own order.\n", tour.saving(),
               100 * tour.saving() / tour.listed_cost());
  if (tour.has_duration()) fmt::print(out, "It takes {}.\n", Describe(tour.duration()));
  PrintAccount(tour.account(), out);
}

}  // namespace

absl::Status RunTour(Flags& flags) {
  TourOptions options(flags);
  flags.Parse();

  SP_ASSIGN_OR_RETURN(MapFile file, LoadList(options.list, options.rules));
  Reservation unlimited;
  Account account;
  SP_ASSIGN_OR_RETURN(const PickList list,
                      ReadPickList(std::move(file), options.rules.table, unlimited, account));
  SP_RETURN_IF_ERROR(CheckStopCount(list.picks.size()));
  SP_ASSIGN_OR_RETURN(const v1::PlanTourRequest request, TourRequestFor(options, list));
  SP_ASSIGN_OR_RETURN(v1::PlanTourResponse tour,
                      options.connection.Call(&PathStub::PlanTour, request));
  ToMessage(list, *tour.mutable_picks());
  ToMessage(account, *tour.mutable_account());

  const bool has_tour =
      tour.outcome() == v1::OUTCOME_FOUND || tour.outcome() == v1::OUTCOME_PARTIAL;
  for (const v1::PlanTourResponse::Problem& problem : tour.problems()) {
    fmt::print(stderr, "{}: {}{}\n", list.picks[problem.index()].source,
               has_tour ? "skipped: " : "", WithoutField(problem.detail()));
  }
  if (options.json) PrintJson(tour);
  if (has_tour && !options.json) PrintTour(options, list, tour);
  if (has_tour) return absl::OkStatus();
  if (!tour.detail().starts_with("stops")) return Invalid("{}", tour.detail());
  return Invalid("{} cannot be visited; mend the list, or leave {} out with --skip",
                 Count(tour.problems_size(), "stop"), tour.problems_size() == 1 ? "it" : "them");
}

}  // namespace signpost
