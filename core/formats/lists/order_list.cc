#include "core/formats/lists/order_list.h"

#include <algorithm>
#include <map>

#include "core/base/text.h"

namespace signpost {
namespace {

// The first of these that a list has is the one that counts.
constexpr std::array<std::string_view, 4> kWeightRoles = {"line-weight", "unit-weight",
                                                          "order-weight", "weight"};

// Rows with these statuses are not to be picked.
constexpr std::string_view kEndedWords =
    "cancelled canceled void voided deleted closed picked packed shipped complete completed done "
    "hold onhold blocked storniert";

std::vector<Column> OrderColumns(bool with_weights) {
  std::vector<Column> columns(PickColumns().begin(), PickColumns().end());
  // Here these decide the plan, so doubts about them are errors.
  for (Column& column : columns) {
    if (column.role == "quantity") column.holds = Column::Holds::kNumber;
    if (IsWordOf(column.role, "order sku item")) column.holds = Column::Holds::kText;
  }
  columns.insert(columns.end(),
                 {kVariantColumn, kLotColumn, kSiteColumn,
                  Column{"picked", "picked qtypicked pickedqty quantitypicked pickedquantity",
                         Column::Holds::kNumber},
                  Column{"status", "linestatus | orderstatus | status", Column::Holds::kRemark}});
  if (!with_weights) return columns;
  columns.push_back({"weight-unit", "weightunit weightuom", Column::Holds::kRemark});
  const std::array<std::string_view, 4> titles = {
      "lineweight extweight extendedweight",
      "unitweight weightperunit weighteach eachweight itemweight pieceweight einzelgewicht",
      "orderweight", "weight totalweight grossweight gewicht | netweight"};
  for (size_t i = 0; i < titles.size(); ++i)
    columns.push_back({kWeightRoles[i], titles[i], Column::Holds::kNumber});
  return columns;
}

absl::Status CheckHasColumns(const Table& table, const TableRules& rules, OrderNeeds needs) {
  if (needs.bins && !table.Has("bin"))
    return Invalid("{}; give a stock list with --stock, or name the bins with --column bin=TITLE",
                   table.DescribeHeader());
  if (!needs.bins && !table.Has("sku") && !table.Has("item"))
    return Invalid("{}; title the column of articles \"SKU\", or give --column sku=TITLE",
                   table.DescribeHeader());
  if (!needs.bins && !table.Has("quantity") && !rules.columns.contains("quantity"))
    return Invalid(
        "{}; name the quantities with --column quantity=TITLE, or give --column quantity= if each "
        "row is for one piece",
        table.DescribeHeader());
  if (needs.weights &&
      std::ranges::none_of(kWeightRoles, [&](std::string_view role) { return table.Has(role); }))
    return Invalid(
        "{}; for a limit on weight, give --column line-weight=TITLE, or unit-weight or "
        "order-weight",
        table.DescribeHeader());
  return absl::OkStatus();
}

double AmountIn(Table::Row& row, std::string_view role) {
  const double amount = row.Number(role).value_or(-1);
  if (amount < 0 || amount > kMaxListedAmount)
    row.Reject(role, "it must be a number from 0 to 1e9");
  return amount;
}

// What is left to pick of a row.
OrderList::Line LineIn(const Table& table, Table::Row& row) {
  const double listed = table.Has("quantity") ? AmountIn(row, "quantity") : 1;
  OrderList::Line line{listed, listed, 0, ArticleCells::Of(row)};
  // A column such as "Open qty" is already without what has been picked.
  if (!Title(table.TitleOf("quantity")).HasWordOf("open remaining outstanding pick handle"))
    line.quantity = std::max(listed - row.Number("picked").value_or(0), 0.0);
  if (const std::string status = FoldKeyword(row.Remark("status"));
      !status.empty() && IsWordOf(status, kEndedWords))
    line.quantity = 0;
  return line;
}

// The carts' lists have a decimal point and no thousands, whatever the orders had.
void RewriteQuantities(OrderList& list) {
  const std::vector<ListColumn>& columns = list.rows.columns;
  const size_t place = std::ranges::find(columns, "quantity", &ListColumn::role) - columns.begin();
  for (size_t i = 0; place < columns.size() && i < list.lines.size(); ++i)
    list.rows.picks[i].cells[place] = ListedNumber(list.lines[i].listed_quantity);
}

// A column that is titled only "Weight" is taken as each line's, unless its figures say otherwise.
absl::Status CheckAreLineWeights(const Table& table, const OrderList& list) {
  std::map<std::array<std::string, 2>, const OrderList::Line*> firsts;
  int per_unit = 0;  // How much more evidence there is for that than against it.
  for (const OrderList::Line& line : list.lines) {
    const OrderList::Line& first = *firsts.try_emplace(line.article.names, &line).first->second;
    if (first.quantity != line.quantity && line.weight > 0)
      per_unit += first.weight == line.weight ? 1 : -1;
  }
  int per_order = 0;
  for (const OrderList::Order& order : list.orders) {
    for (const size_t line : std::span(order.lines).subspan(1))
      per_order += list.lines[line].weight == list.lines[order.lines[0]].weight ? 1 : -1;
  }
  if (per_unit <= 0 && per_order <= 0) return absl::OkStatus();
  return Invalid(
      "{0}: {1} may be the weight of {2} and not of a line; give --column {3}-weight={1} or "
      "--column line-weight={1}",
      table.name(), Quote(table.TitleOf("weight")), per_order > 0 ? "a whole order" : "one piece",
      per_order > 0 ? "order" : "unit");
}

// Gathers the rows into orders, and drops those with nothing to pick.
void GroupIntoOrders(OrderList& list, Account& account) {
  std::map<std::string, size_t> places;
  std::vector<Pick> picks = std::exchange(list.rows.picks, {});
  std::vector<OrderList::Line> lines = std::exchange(list.lines, {});
  for (size_t i = 0; i < picks.size(); ++i) {
    if (lines[i].quantity == 0) {
      account.PassOver(picks[i].source + ": a row with nothing left to pick");
      continue;
    }
    const auto [known, is_new] = places.try_emplace(picks[i].order, list.orders.size());
    if (is_new) list.orders.push_back({picks[i].order});
    list.orders[known->second].lines.push_back(list.lines.size());
    list.orders[known->second].weight += lines[i].weight;
    list.rows.picks.push_back(std::move(picks[i]));
    list.lines.push_back(std::move(lines[i]));
  }
}

}  // namespace

absl::StatusOr<OrderList> ReadOrderList(MapFile file, const TableRules& rules, OrderNeeds needs,
                                        Reservation& memory, Account& account) {
  account.SetFormat("a list of orders");
  const std::vector<Column> columns = OrderColumns(needs.weights);
  SP_ASSIGN_OR_RETURN(Table table,
                      FindList(std::move(file), columns, "order", rules, memory, account));
  SP_RETURN_IF_ERROR(CheckHasColumns(table, rules, needs));
  const auto* const found =
      std::ranges::find_if(kWeightRoles, [&](std::string_view role) { return table.Has(role); });
  const std::string_view weight_role = found == kWeightRoles.end() ? "" : *found;

  OrderList list;
  std::map<std::string, double> order_weights;
  std::string weight_unit;
  const auto read_line = [&](Table::Row& row, const Pick& pick) {
    if (row.Text("order").empty())
      row.Reject("order", "each row needs its order, so fill it down if only the first has it");
    OrderList::Line& line = list.lines.emplace_back(LineIn(table, row));
    if (weight_unit.empty()) weight_unit = Lower(row.Remark("weight-unit"));
    if (const std::string own = Lower(row.Remark("weight-unit"));
        !own.empty() && own != weight_unit)
      row.Reject("weight-unit", "earlier rows have another, and all weights must be in one unit");
    if (needs.bins && pick.place.empty() && line.quantity > 0)
      row.Reject("bin", "each row needs a bin, unless --stock gives the bins");
    if (weight_role == "order-weight") {
      // Some exports give it only on the order's first row.
      if (order_weights.contains(pick.order) && row.Text(weight_role).empty()) return;
      const double weight = AmountIn(row, weight_role);
      if (order_weights.try_emplace(pick.order, weight).first->second != weight)
        row.Reject(weight_role, "an earlier row gives the order another weight");
    } else if (!weight_role.empty() && line.quantity > 0) {
      const double pieces = weight_role == "unit-weight" ? 1 : line.listed_quantity;
      line.weight = AmountIn(row, weight_role) * (line.quantity / pieces);
    }
  };
  SP_ASSIGN_OR_RETURN(list.rows, ReadPicks(table, columns, rules, memory, account, read_line));
  GroupIntoOrders(list, account);
  RewriteQuantities(list);
  if (list.orders.empty()) return Invalid("{}: the list has nothing to pick", table.name());
  for (OrderList::Order& order : list.orders) order.weight += order_weights[order.id];
  if (weight_role == "weight") {
    SP_RETURN_IF_ERROR(CheckAreLineWeights(table, list));
    account.Assume(
        fmt::format("{0} is the weight of a whole line; if it is that of one piece, give --column "
                    "unit-weight={0}",
                    Quote(table.TitleOf("weight"))));
  }
  return list;
}

}  // namespace signpost
