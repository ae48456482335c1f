#include "core/formats/lists/pick_list.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/text.h"

namespace signpost {
namespace {

using Holds = Column::Holds;

constexpr std::array kPickColumns = {
    Column{"bin", kBinTitles},
    Column{"group", "pickgroup | group"},
    Column{"quantity",
           "qtytopick quantitytopick topick pickqty pickquantity qtytohandle | openqty "
           "openquantity qtyopen remainingqty remainingquantity qtyremaining outstandingqty "
           "outstandingquantity qtyoutstanding | quantity qty deliveryqty deliveryquantity demand "
           "quantityrequired qtyrequired requiredqty requiredquantity menge anzahl | qtyordered "
           "quantityordered orderqty orderquantity | count amount pieces pcs",
           Holds::kRemark},
    Column{"unit", kUnitTitles, Holds::kRemark},
    Column{"sku", kSkuTitles, Holds::kRemark},
    Column{"item", kItemTitles, Holds::kRemark},
    Column{"description", "description itemdescription itemname productname bezeichnung",
           Holds::kRemark},
    Column{"order",
           "order orderid salesorder salesorderid orderref orderreference auftrag auftragsnummer | "
           "delivery source sourcedocument document",
           Holds::kRemark},
    Column{"tote", "tote toteid carton container", Holds::kRemark},
    Column{"cart", "cart cartid trolley", Holds::kRemark},
    Column{"spare-bins", "sparebins", Holds::kRemark},
    Column{"step", "step", Holds::kRemark},
    Column{"walk", "walk", Holds::kRemark},
};

// What a scanner sends, or someone types: bins on one line, parted as cells are.
bool IsOneLineOfBins(const MapFile& file) {
  return !IsWorkbook(file.bytes) && IsUtf8(file.bytes) &&
         Trim(file.bytes).find_first_of("\r\n") == std::string_view::npos;
}

std::string ItemOf(const Table::Row& row) {
  std::vector<std::string> parts = {row.Remark("sku"), row.Remark("item"),
                                    row.Remark("description")};
  std::erase(parts, "");
  return fmt::format("{}", fmt::join(parts, " "));
}

std::vector<std::string> SpareBinsOf(const Table::Row& row) {
  const std::string cell = row.Remark("spare-bins");
  std::vector<std::string> bins;
  for (const std::string_view bin : SplitWords(cell, "|")) {
    if (!Trim(bin).empty()) bins.emplace_back(Trim(bin));
  }
  return bins;
}

std::optional<int> GroupOf(Table::Row& row) {
  const std::string_view text = row.Text("group");
  if (text.empty()) return std::nullopt;
  const std::optional<double> group = IsWrittenNumber(text) ? row.Number("group") : std::nullopt;
  if (group && std::abs(*group) <= 1e9 && *group == std::floor(*group))
    return static_cast<int>(*group);
  row.Reject("group",
             "it must be a whole number, and lower groups are picked first. To ignore the "
             "column, retitle it or give --column group=");
  return std::nullopt;
}

size_t BytesOf(const Pick& pick) {
  size_t bytes = sizeof(Pick) + (pick.cells.size() + pick.spare_bins.size()) * sizeof(std::string);
  for (const std::string& cell : pick.cells) bytes += 2 * cell.size();
  return 2 * bytes;  // Once more for the message that it becomes.
}

}  // namespace

std::span<const Column> PickColumns() { return kPickColumns; }

absl::StatusOr<PickList> ReadPicks(Table& table, std::span<const Column> columns,
                                   const TableRules& rules, Reservation& memory, Account& account,
                                   const std::function<void(Table::Row&, const Pick&)>& read_more) {
  std::vector<std::string_view> roles;
  for (const Column& column : columns) roles.push_back(column.role);
  // Together these two are what an earlier plan wrote. One alone is the user's own.
  if (!table.Has("step") || !table.Has("walk"))
    std::erase_if(roles, [](std::string_view role) { return role == "step" || role == "walk"; });
  SP_RETURN_IF_ERROR(table.Use(roles, Table::Others::kCarried));

  PickList list{ColumnsOf(table, roles), {}};
  bool grouped = false;
  SP_RETURN_IF_ERROR(table.ForEachRow([&](Table::Row& row) {
    if (list.picks.size() == kMaxListRows)
      return row.Here(OverLimit("the list has more than {}", Count(kMaxListRows, "row")));
    const std::optional<int> group = GroupOf(row);
    if (list.picks.empty()) grouped = group.has_value();
    if (grouped != group.has_value()) row.Reject("group", "give every row a group, or none");
    list.picks.push_back({std::string(row.Text("bin")), group.value_or(0),
                          fmt::format("{}:{}", table.name(), row.line()), row.Remark("quantity"),
                          row.Remark("unit"), ItemOf(row), row.Remark("order"), row.Remark("tote"),
                          row.Remark("cart"), SpareBinsOf(row), row.Cells(list.columns.size())});
    read_more(row, list.picks.back());
    return row.Here(memory.Grow(BytesOf(list.picks.back()), "reading the list"));
  }));
  if (grouped && !rules.columns.contains("group"))
    account.Assume(
        fmt::format("{} sets the order, lower numbers first; to ignore it, give --column group=",
                    Quote(table.TitleOf("group"))));
  return list;
}

absl::StatusOr<PickList> ReadPickList(MapFile file, const TableRules& rules, Reservation& memory,
                                      Account& account) {
  account.SetFormat("a pick list");
  const bool is_one_line = IsOneLineOfBins(file);
  if (is_one_line)
    std::ranges::replace_if(
        file.bytes, [](char c) { return c == ',' || c == ';' || c == '\t'; }, '\n');
  SP_ASSIGN_OR_RETURN(Table table,
                      FindList(std::move(file), kPickColumns, "bin", rules, memory, account));
  const auto check = [](Table::Row& row, const Pick& pick) {
    if (pick.place.empty()) row.Reject("bin", "each row needs a bin");
  };
  SP_ASSIGN_OR_RETURN(PickList list, ReadPicks(table, kPickColumns, rules, memory, account, check));
  if (list.picks.empty() || (is_one_line && table.has_header()))
    return Invalid("{}: the list has a header, but no bins", table.name());
  return list;
}

}  // namespace signpost
