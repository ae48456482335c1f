#include "core/formats/lists/stock_rows.h"

#include <algorithm>
#include <cmath>

#include "core/base/text.h"

namespace signpost {
namespace {

constexpr std::string_view kBlockedWords =
    "blocked hold onhold held locked quarantine quarantined damaged expired qc qa inspection "
    "unavailable notavailable gesperrt";
constexpr std::string_view kFreeWords =
    "available avail avl ok good free released unrestricted active instock frei";
// A column with one of these in its title may say that stock is not to be picked.
constexpr std::string_view kWarningWords =
    "block blocked blocking hold held lock locked reserved reservation committed allocated "
    "promised "
    "pick picked quarantine damaged expired qc inspection restricted sperre gesperrt";

constexpr std::array kStockColumns = {
    Column{"bin", kBinTitles},
    Column{"sku", kSkuTitles},
    Column{"item", kItemTitles},
    kVariantColumn,
    kLotColumn,
    kSiteColumn,
    Column{"available",
           "available qtyavailable quantityavailable availableqty availablequantity availqty "
           "qtyavail freeqty freestock availablestock unrestricted",
           Column::Holds::kNumber},
    Column{"quantity",
           "onhand qtyonhand quantityonhand onhandqty onhandquantity stockqty instock bestand | "
           "quantity qty menge | stock balance units count pieces pcs",
           Column::Holds::kNumber},
    Column{
        "reserved",
        "reserved allocated committed qtyreserved reservedqty quantityreserved reservedquantity "
        "qtyallocated allocatedqty quantityallocated allocatedquantity qtycommitted committedqty "
        "reserviert",
        Column::Holds::kNumber},
    Column{"unit", kUnitTitles, Column::Holds::kRemark},
    Column{"blocked", "blocked onhold hold locked gesperrt"},
    Column{"status", "stockstatus inventorystatus stockcategory stocktype | status"},
};

// Whether a cell says anything but no.
bool IsMarked(std::string_view cell) {
  const bool is_zero = cell.find_first_not_of("0.,") == std::string_view::npos;
  return !is_zero && ParseFlag(cell).value_or(Lower(cell) != "none");
}

absl::Status CheckNothingIsHeldBack(const Table& table, const TableRules& rules, bool is_net) {
  if (rules.columns.contains("blocked") || rules.columns.contains("reserved"))
    return absl::OkStatus();
  // What is available is already without any quantity that is held back.
  const std::string_view title = table.FindSpareColumn(
      {.title = [](const Title& each) { return each.HasWordOf(kWarningWords); },
       .some_cell =
           [is_net](auto cell) { return IsMarked(cell) && !(is_net && IsWrittenNumber(cell)); }});
  if (title.empty()) return absl::OkStatus();
  return Invalid(
      "{0}: does {1} hold stock back? If it is a quantity to leave, give --column reserved={1}; if "
      "it rules a row out, --column blocked={1}; and if neither, --column blocked=",
      table.name(), Quote(title));
}

absl::Status ChooseStockColumns(Table& table, const TableRules& rules, Account& account) {
  if (!table.Has("sku") && !table.Has("item"))
    return Invalid("{}; title the column of articles \"SKU\", or give --column sku=TITLE",
                   table.DescribeHeader());
  std::vector<std::string_view> roles = {"bin",  "sku",  "item",    "variant", "lot",
                                         "site", "unit", "blocked", "status"};
  const bool is_net = table.Has("available") && !rules.columns.contains("quantity");
  if (is_net || table.Has("quantity")) {
    roles.emplace_back(is_net ? "available" : "quantity");
    if (!is_net || rules.columns.contains("reserved")) roles.emplace_back("reserved");
  } else if (const std::string_view title = table.FindSpareColumn({.every_cell = IsWrittenNumber});
             !title.empty() && !rules.columns.contains("quantity")) {
    return Invalid(
        "{0}: is {1} the quantity in stock? Give --column quantity={1}, or --column quantity= if "
        "no column is",
        table.name(), Quote(title));
  } else {
    account.Assume("no bin runs out, since the stock list has no quantities");
  }
  SP_RETURN_IF_ERROR(CheckNothingIsHeldBack(table, rules, is_net));
  SP_RETURN_IF_ERROR(table.Use(roles));
  if (table.Has("reserved") && !rules.columns.contains("reserved"))
    account.Assume(fmt::format(
        "{} is not to be picked; if it is for these orders, give --stock-column reserved=",
        Quote(table.TitleOf("reserved"))));
  return absl::OkStatus();
}

bool IsRuledOut(const Table& table, const TableRules& rules, Table::Row& row) {
  const std::string_view mark = row.Text("blocked");
  const bool may_be_quantity =
      IsWrittenNumber(mark) && (table.Has("available") || !ParseFlag(mark).has_value());
  if (IsMarked(mark) && may_be_quantity && !rules.columns.contains("blocked"))
    row.Reject("blocked",
               fmt::format("if that rules the row out, give --column blocked={}; if it is "
                           "a quantity, --column blocked= (and --column reserved={} unless "
                           "it has been taken off)",
                           Quote(table.TitleOf("blocked")), Quote(table.TitleOf("blocked"))));
  const std::string status = FoldKeyword(row.Text("status"));
  if (IsMarked(mark) || (!status.empty() && IsWordOf(status, kBlockedWords))) return true;
  if (!status.empty() && !IsWordOf(status, kFreeWords))
    row.Reject(
        "status",
        fmt::format("it is not known whether such stock may be picked. Give --column status= "
                    "to pick from every row, and --column blocked={} too if only those where "
                    "it is empty",
                    Quote(table.TitleOf("status"))));
  return false;
}

double QuantityIn(const Table& table, Table::Row& row) {
  const std::string_view role = table.Has("available") ? "available" : "quantity";
  if (!table.Has(role)) return INFINITY;
  // A blank is what some exports write for an empty bin.
  const double quantity = row.Number(role).value_or(0) - row.Number("reserved").value_or(0);
  return std::min(quantity, kMaxListedAmount);
}

}  // namespace

absl::StatusOr<StockRows> ReadStockRows(MapFile file, const TableRules& rules, Reservation& memory,
                                        Account& account) {
  SP_ASSIGN_OR_RETURN(Table table,
                      FindList(std::move(file), kStockColumns, "bin", rules, memory, account));
  SP_RETURN_IF_ERROR(ChooseStockColumns(table, rules, account));
  StockRows stock{table.name(), {}};
  SP_RETURN_IF_ERROR(table.ForEachRow([&](Table::Row& row) {
    if (stock.rows.size() == kMaxStockRows)
      return row.Here(OverLimit("the list has more than {}", Count(kMaxStockRows, "row")));
    StockRow read{ArticleCells::Of(row), std::string(row.Text("bin")), QuantityIn(table, row),
                  row.Remark("unit"), row.line()};
    if (read.article.names[0].empty() && read.article.names[1].empty()) {
      if (read.quantity > 0 && !std::isinf(read.quantity))
        row.Reject(table.Has("sku") ? "sku" : "item", "each row with stock needs its article");
      return absl::OkStatus();  // An empty bin.
    }
    if (IsRuledOut(table, rules, row) || (read.bin.empty() && read.quantity > 0)) {
      account.PassOver(fmt::format("{}:{}: stock that is {}", table.name(), row.line(),
                                   read.bin.empty() ? "in no bin" : "out of use"));
      read.quantity = 0;
    }
    stock.rows.push_back(std::move(read));
    return row.Here(memory.Grow(4 * sizeof(StockRow), "reading the list"));
  }));
  return stock;
}

}  // namespace signpost
