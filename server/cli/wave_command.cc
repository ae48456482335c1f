// The wave command.
#include <absl/strings/str_replace.h>

#include <future>
#include <set>

#include "core/tour/wave.h"
#include "server/api/messages/messages.h"
#include "server/cli/commands.h"
#include "server/cli/wave_lists.h"
#include "server/cli/wave_output.h"

namespace signpost {
namespace {

struct WaveOptions : PickingOptions {
  explicit WaveOptions(Flags& flags) : PickingOptions(flags, /*timeout_seconds=*/300) {
    flags.Add("ORDERS", "", orders, "A CSV or .xlsx table with a row for each line of each order")
        ->required();
    flags.Add("--stock", "FILE", stock, "A table of how much of each article lies in which bin");
    flags.Add("--max-orders", "N", max_orders, "The most orders on a cart; 0 for no limit")
        ->check(Between(0, static_cast<int>(kMaxWaveOrders)))
        ->capture_default_str();
    flags.Add("--max-weight", "N", max_weight, "The most weight on a cart, in the orders' unit")
        ->check(Between(1e-9, 1e18));
    flags.AddChecked("--time-limit", "TIME", "Take the best plan so far after this long",
                     Into(time_limit, ParseSeconds, "10s"));
    flags.Add("--out", "FOLDER", out, "Write each cart's list there, as cart-01.csv and so on");
    flags.Add("--pictures", "FOLDER", pictures, "Draw each cart's route there, as SVG");
    AddFlags(flags);
    for (const std::string rule : {"column", "sheet"}) {
      flags
          .AddChecked(
              "--stock-" + rule, rule == "column" ? "ROLE=TITLE" : "NAME",
              fmt::format("As --{}, for the stock list", rule),
              [this, rule](const std::string& text) { return stock_rules.Parse(rule, text); })
          ->trigger_on_parse()
          ->group("Tables");
    }
    flags.SetFooter(
        "The orders need the columns order, and bin or (with --stock) sku and quantity. Every "
        "other "
        "column is carried along. The stock list has bin, sku and quantity.\n\nExample: signpost "
        "wave demo-warehouse client_examples/warehouse/orders.csv --stock "
        "client_examples/warehouse/stock.csv");
  }

  std::string orders;
  std::string stock;
  ReadRules stock_rules;
  int max_orders = 8;
  double max_weight = 0;
  std::optional<double> time_limit;
  std::string out;
  std::string pictures;
};

struct WaveFiles {
  OrderList orders;
  std::optional<StockList> stock;
  std::vector<Account> accounts;
};

absl::StatusOr<WaveFiles> ReadWaveFiles(const WaveOptions& options) {
  WaveFiles files;
  Reservation unlimited;
  SP_ASSIGN_OR_RETURN(MapFile file, LoadList(options.orders, options.rules));
  SP_ASSIGN_OR_RETURN(files.orders, ReadOrderList(std::move(file), options.rules.table,
                                                  {options.stock.empty(), options.max_weight > 0},
                                                  unlimited, files.accounts.emplace_back()));
  SP_RETURN_IF_ERROR(CheckWaveSize(files.orders.orders.size(), files.orders.lines.size()));
  if (options.stock.empty()) return files;
  TableRules rules = options.stock_rules.table;
  rules.hidden_rows = options.rules.table.hidden_rows;
  rules.decimal = options.rules.table.decimal;
  SP_ASSIGN_OR_RETURN(file, LoadList(options.stock, options.rules));
  absl::StatusOr<StockList> stock =
      ReadStockList(std::move(file), rules, files.orders, unlimited, files.accounts.emplace_back());
  // The table reader's advice names the flags that here are for the orders.
  if (!stock.ok())
    return absl::Status(stock.status().code(), absl::StrReplaceAll(stock.status().message(),
                                                                   {{"--column", "--stock-column"},
                                                                    {"--sheet", "--stock-sheet"}}));
  files.stock = *std::move(stock);
  return files;
}

absl::StatusOr<v1::PlanWaveResponse> PlanWithProgress(const WaveOptions& options,
                                                      const v1::PlanWaveRequest& request) {
  size_t lines = 0;
  for (const v1::PlanWaveRequest::Order& order : request.orders()) lines += order.stops_size();
  const std::string doing = fmt::format(
      "Planning {} with {}", Count(request.orders_size(), "order"), Count(lines, "line"));
  auto reply = std::async(std::launch::async,
                          [&] { return options.connection.Call(&PathStub::PlanWave, request); });
  const ProgressBar bar;
  if (!bar.is_shown()) fmt::print(stderr, "{}.\n", doing);
  for (int seconds = 0;; ++seconds) {
    bar.ShowText(fmt::format("{}: {} s", doing, seconds));
    if (reply.wait_for(std::chrono::seconds(1)) == std::future_status::ready) return reply.get();
    if (!bar.is_shown() && seconds % 10 == 9)
      fmt::print(stderr, "Still planning, after {} s.\n", seconds + 1);
  }
}

// Names what cannot be picked, by its row. Fails if there is no plan.
absl::Status ReportProblems(const WaveOptions& options, const OrderList& orders,
                            const WaveLists& lists, const v1::PlanWaveResponse& wave) {
  for (const size_t line : lists.out_of_stock()) {
    fmt::print(stderr, "{}: the stock list has none of {}\n", orders.rows.picks[line].source,
               Quote(lists.ArticleOf(line)));
  }
  std::set<std::string> told;
  for (const v1::PlanWaveResponse::Problem& unknown : wave.unknown_places()) {
    if (told.insert(WithoutField(unknown.detail())).second)
      fmt::print(stderr, "{}: a bin is passed over: {}\n", Printable(options.stock),
                 WithoutField(unknown.detail()));
  }
  for (const v1::PlanWaveResponse::Problem& problem : wave.problems())
    fmt::print(stderr, "{}: {}{}\n", lists.RowOf(problem).source,
               problem.outcome() == v1::OUTCOME_UNKNOWN_GOAL && !options.stock.empty()
                   ? "its bin in the stock list is unknown: "
                   : "",
               WithoutField(problem.detail()));
  if (!wave.detail().empty() && !wave.detail().starts_with("orders"))
    return Invalid("{}", wave.detail());
  const size_t count = lists.out_of_stock().size() + wave.problems_size();
  if (count == 0) return absl::OkStatus();
  if (!options.skip)
    return Invalid("no plan, for {}; mend the lists, or pick the rest with --skip",
                   Count(count, "problem"));
  fmt::print(stderr, "Skipped what cannot be picked, for {}.\n", Count(count, "problem"));
  return absl::OkStatus();
}

void PrintSummary(const WaveOptions& options, const WaveFiles& files,
                  const v1::PlanWaveResponse& wave) {
  std::FILE* const out = options.csv || options.json ? stderr : stdout;
  size_t orders = 0;
  for (const v1::PlanWaveResponse::Cart& cart : wave.carts()) orders += cart.orders_size();
  fmt::print(out, "Cost {:.6g} for {} on {}{} (revision {}).\n", wave.cost(),
             Count(orders, "order"), Count(wave.carts_size(), "cart"),
             wave.stopped_early() ? ", the best found in time" : "", wave.revision());
  if (wave.saving() > 0)
    fmt::print(out, "That saves {:.6g} ({:.0f}%) over {}.\n", wave.saving(),
               100 * wave.saving() / wave.first_come_cost(),
               Count(wave.first_come_carts(), "first-come cart"));
  if (wave.has_duration()) fmt::print(out, "It takes {} in all.\n", Describe(wave.duration()));
  for (const Account& account : files.accounts) {
    v1::Account message;
    ToMessage(account, message);
    PrintAccount(message, out);
  }
}

}  // namespace

absl::Status RunWave(Flags& flags) {
  WaveOptions options(flags);
  flags.Parse();

  SP_ASSIGN_OR_RETURN(const WaveFiles files, ReadWaveFiles(options));
  const WaveLists lists(files.orders, files.stock);
  SP_ASSIGN_OR_RETURN(auto request, options.NewPlan<v1::PlanWaveRequest>());
  SP_ASSIGN_OR_RETURN(const auto places, options.PlacesOf(lists.Bins()));
  lists.Fill(places, request);
  request.set_max_orders(options.max_orders);
  request.set_max_weight(options.max_weight);
  // If there can be no plan, the server is asked only for what else is wrong.
  if (!lists.out_of_stock().empty() && !options.skip) options.time_limit = 0;
  if (options.time_limit) SetSeconds(*options.time_limit, *request.mutable_time_limit());
  v1::GetDrawingResponse drawing;
  if (!options.pictures.empty()) {
    SP_ASSIGN_OR_RETURN(drawing, DrawingFor(options));
    request.set_include_positions(true);
    request.set_drop_collinear(true);
  }
  SP_RETURN_IF_ERROR(PrepareFolder(options.out, ".csv"));
  SP_RETURN_IF_ERROR(PrepareFolder(options.pictures, ".svg"));

  SP_ASSIGN_OR_RETURN(const v1::PlanWaveResponse wave, PlanWithProgress(options, request));
  if (options.json && (options.skip || lists.out_of_stock().empty())) PrintJson(wave);
  SP_RETURN_IF_ERROR(ReportProblems(options, files.orders, lists, wave));
  SP_RETURN_IF_ERROR(WriteLists(options, options.out, files.orders.rows, lists.Carts(wave), wave));
  if (!options.pictures.empty()) SP_RETURN_IF_ERROR(WritePictures(options.pictures, drawing, wave));
  PrintSummary(options, files, wave);
  return absl::OkStatus();
}

}  // namespace signpost
