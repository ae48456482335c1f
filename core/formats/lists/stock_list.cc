#include "core/formats/lists/stock_list.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <cmath>

#include "core/base/text.h"

namespace signpost {
namespace {

constexpr std::array<std::string_view, 2> kNameRoles = {"sku", "item"};
constexpr std::string_view kBlockedWords =
    "blocked hold onhold held locked quarantine quarantined damaged expired qc qa inspection "
    "unavailable notavailable gesperrt";
constexpr std::string_view kFreeWords =
    "available avail avl ok good free released unrestricted active instock frei";

constexpr std::array kStockColumns = {
    Column{"bin", kBinTitles},
    Column{"sku", kSkuTitles},
    Column{"item", kItemTitles},
    Column{"available",
           "available qtyavailable quantityavailable availableqty availablequantity availqty "
           "qtyavail freeqty freestock availablestock unrestricted",
           Column::Holds::kNumber},
    Column{"quantity",
           "onhand qtyonhand quantityonhand onhandqty onhandquantity stockqty instock bestand | "
           "quantity qty menge | stock balance units count pieces pcs",
           Column::Holds::kNumber},
    Column{"reserved",
           "reserved allocated qtyreserved reservedqty quantityreserved reservedquantity "
           "qtyallocated allocatedqty quantityallocated allocatedquantity reserviert",
           Column::Holds::kNumber},
    Column{"unit", kUnitTitles, Column::Holds::kRemark},
    Column{"blocked", "blocked onhold hold locked gesperrt"},
    Column{"status", "stockstatus inventorystatus | status"},
};

struct StockRow {
  std::array<std::string, 2> names;
  std::string bin;
  double quantity;
  std::string unit;
  uint32_t line;
};

absl::Status ChooseStockColumns(Table& table, const TableRules& rules, Account& account) {
  if (!table.Has("sku") && !table.Has("item"))
    return Invalid("{}; title the column of articles \"SKU\", or give --stock-column sku=TITLE",
                   table.DescribeHeader());
  std::vector<std::string_view> roles = {"bin", "sku", "item", "unit", "blocked", "status"};
  if (table.Has("available") && !rules.columns.contains("quantity")) {
    roles.emplace_back("available");
  } else if (table.Has("quantity")) {
    roles.insert(roles.end(), {"quantity", "reserved"});
    if (table.Has("reserved"))
      account.Assume(fmt::format(
          "{} is not to be picked; if it is for these orders, give --stock-column reserved=",
          Quote(table.TitleOf("reserved"))));
  } else if (const std::string_view title = table.FindSpareColumn({.every_cell = IsWrittenNumber});
             !title.empty() && !rules.columns.contains("quantity")) {
    return Invalid(
        "{0}: is {1} the quantity in stock? Give --stock-column quantity={1}, or --stock-column "
        "quantity= if no column is",
        table.name(), Quote(title));
  } else {
    account.Assume("no bin runs out, since the stock list has no quantities");
  }
  return table.Use(roles);
}

// What may be picked of the row.
double QuantityIn(const Table& table, Table::Row& row, Account& account) {
  const std::string status = FoldKeyword(row.Text("status"));
  if (row.Flag("blocked").value_or(false) || (!status.empty() && IsWordOf(status, kBlockedWords))) {
    account.PassOver(fmt::format("{}: the stock that is {}", table.name(),
                                 status.empty() ? "blocked" : Quote(row.Text("status"))));
    return 0;
  }
  if (!status.empty() && !IsWordOf(status, kFreeWords))
    row.Reject("status",
               "it is not known whether such stock may be picked. Take those rows out, or give "
               "--stock-column status= to pick from every row");
  const std::string_view role = table.Has("available") ? "available" : "quantity";
  if (!table.Has(role)) return INFINITY;
  // A blank is what some exports write for an empty bin.
  const double quantity = row.Number(role).value_or(0) - row.Number("reserved").value_or(0);
  return std::min(quantity, kMaxListedAmount);
}

absl::StatusOr<std::vector<StockRow>> ReadStockRows(const Table& table, Reservation& memory,
                                                    Account& account) {
  std::vector<StockRow> rows;
  SP_RETURN_IF_ERROR(table.ForEachRow([&](Table::Row& row) {
    if (rows.size() == kMaxStockRows)
      return row.Here(OverLimit("the list has more than {}", Count(kMaxStockRows, "row")));
    StockRow read{{std::string(row.Text("sku")), std::string(row.Text("item"))},
                  std::string(row.Text("bin")),
                  0,
                  row.Remark("unit"),
                  row.line()};
    if (read.names[0].empty() && read.names[1].empty() && row.Text("available").empty() &&
        row.Number("quantity").value_or(0) == 0)
      return absl::OkStatus();  // An empty bin.
    read.quantity = QuantityIn(table, row, account);
    if (read.names[0].empty() && read.names[1].empty() && read.quantity > 0)
      row.Reject(table.Has("sku") ? "sku" : "item", "each row with stock needs its article");
    if (read.bin.empty() && read.quantity > 0) {
      account.PassOver(fmt::format("{}:{}: stock without a bin", table.name(), row.line()));
      read.quantity = 0;
    }
    rows.push_back(std::move(read));
    return row.Here(memory.Grow(4 * sizeof(StockRow), "reading the list"));
  }));
  return rows;
}

// The columns of the orders and of the stock, as indexes of kNameRoles, that match most lines.
std::pair<size_t, size_t> ChooseNames(const OrderList& orders, const std::vector<StockRow>& rows) {
  std::pair<size_t, size_t> best;
  ptrdiff_t most = -1;
  for (size_t stocked = 0; stocked < kNameRoles.size(); ++stocked) {
    absl::flat_hash_set<std::string> names;
    for (const StockRow& row : rows) names.insert(Lower(row.names[stocked]));
    names.erase("");
    for (size_t ordered = 0; ordered < kNameRoles.size(); ++ordered) {
      const ptrdiff_t count = std::ranges::count_if(orders.lines, [&](const OrderList::Line& line) {
        return names.contains(Lower(line.names[ordered]));
      });
      if (count > most) std::tie(most, best) = std::pair(count, std::pair(ordered, stocked));
    }
  }
  return best;
}

// Gathers the stock of each article that is ordered.
class StockMatcher {
 public:
  StockMatcher(const std::vector<StockRow>& rows, size_t column) : column_(column) {
    for (const StockRow& row : rows) {
      if (!row.names[column].empty()) by_name_[Lower(row.names[column])].push_back(&row);
    }
  }

  // Returns the article's rows. Letter case counts only where the list has the name in two cases.
  std::vector<const StockRow*> RowsOf(const std::string& name) const {
    const auto known = by_name_.find(Lower(name));
    if (known == by_name_.end()) return {};
    std::vector<const StockRow*> rows = known->second;
    const std::string& first = rows.front()->names[column_];
    if (std::ranges::any_of(rows,
                            [&](const StockRow* row) { return row->names[column_] != first; }))
      std::erase_if(rows, [&](const StockRow* row) { return row->names[column_] != name; });
    return rows;
  }

  static std::vector<StockList::Bin> BinsOf(const std::vector<const StockRow*>& rows) {
    std::vector<StockList::Bin> bins;
    absl::flat_hash_map<std::string, size_t> places;
    for (const StockRow* row : rows) {
      const auto [known, is_new] = places.try_emplace(row->bin, bins.size());
      if (is_new) bins.push_back({row->bin, 0});
      bins[known->second].quantity += row->quantity;
    }
    std::erase_if(bins, [](const StockList::Bin& bin) { return bin.quantity <= 0; });
    return bins;
  }

 private:
  size_t column_;
  absl::flat_hash_map<std::string, std::vector<const StockRow*>> by_name_;
};

}  // namespace

absl::StatusOr<StockList> ReadStockList(MapFile file, const TableRules& rules,
                                        const OrderList& orders, Reservation& memory,
                                        Account& account) {
  account.SetFormat("a stock list");
  SP_ASSIGN_OR_RETURN(Table table,
                      FindList(std::move(file), kStockColumns, "bin", rules, memory, account));
  SP_RETURN_IF_ERROR(ChooseStockColumns(table, rules, account));
  SP_ASSIGN_OR_RETURN(const std::vector<StockRow> rows, ReadStockRows(table, memory, account));
  const auto [ordered, stocked] = ChooseNames(orders, rows);
  const StockMatcher matcher(rows, stocked);

  StockList stock;
  absl::flat_hash_map<std::string, size_t> places;
  bool has_match = false;
  for (size_t line = 0; line < orders.lines.size(); ++line) {
    const Pick& pick = orders.rows.picks[line];
    const std::vector<const StockRow*> own = matcher.RowsOf(orders.lines[line].names[ordered]);
    for (const StockRow* row : own) {
      if (!row->unit.empty() && !pick.unit.empty() && Lower(row->unit) != Lower(pick.unit))
        return Invalid(
            "{} orders {} in {}, but {}:{} counts it in {}; give both in one unit, or if they are "
            "the same, give --stock-column unit=",
            pick.source, Quote(row->names[stocked]), Quote(pick.unit), table.name(), row->line,
            Quote(row->unit));
    }
    has_match |= !own.empty();
    const std::string& name =
        own.empty() ? orders.lines[line].names[ordered] : own.front()->names[stocked];
    const auto [known, is_new] = places.try_emplace(name, stock.articles.size());
    if (is_new) stock.articles.push_back({name, StockMatcher::BinsOf(own)});
    stock.article_of.push_back(known->second);
  }
  if (!has_match)
    return Invalid("{}: it has none of the articles that are ordered, such as {}", table.name(),
                   Quote(orders.rows.picks.front().item));
  return stock;
}

}  // namespace signpost
