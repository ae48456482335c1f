#include "core/formats/readers/pick_list.h"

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
           "qtytopick quantitytopick topick pickqty pickquantity qtytohandle | quantity qty "
           "quantityrequired qtyrequired requiredqty requiredquantity menge anzahl | qtyordered "
           "quantityordered orderqty orderquantity | count amount pieces pcs",
           Holds::kRemark},
    Column{"unit", "uom unit unitofmeasure unitofmeasurecode einheit", Holds::kRemark},
    Column{"sku", "sku partnumber partno material", Holds::kRemark},
    Column{"item", "item itemcode itemid product article artikel", Holds::kRemark},
    Column{"description", "description itemdescription itemname productname bezeichnung",
           Holds::kRemark},
    Column{"order", "order orderid salesorder auftrag", Holds::kRemark},
    Column{"tote", "tote toteid carton container", Holds::kRemark},
};

// What a scanner sends, or someone types: bins on one line, parted as cells are.
bool IsOneLineOfBins(const MapFile& file) {
  return !IsWorkbook(file.bytes) && IsUtf8(file.bytes) &&
         Trim(file.bytes).find_first_of("\r\n") == std::string_view::npos;
}

absl::StatusOr<Table*> ChooseTable(std::vector<Table>& tables) {
  const auto has_bins = [](const Table& table) { return table.Has("bin"); };
  if (std::ranges::none_of(tables, has_bins) && !tables.front().AssumeOnlyColumn("bin"))
    return Invalid("{}; title the column of bins \"Bin\", or give --column bin=TITLE",
                   tables.front().DescribeHeader());
  Table* chosen = nullptr;
  for (Table& table : tables) {
    if (!has_bins(table)) {
      table.PassOver();
    } else if (const Table* other = std::exchange(chosen, &table)) {
      return Invalid("{} and {} both have a column of bins; choose one with --sheet NAME",
                     other->name(), table.name());
    }
  }
  return chosen;
}

std::string ItemOf(const Table::Row& row) {
  std::vector<std::string> parts = {row.Remark("sku"), row.Remark("item"),
                                    row.Remark("description")};
  std::erase(parts, "");
  return fmt::format("{}", fmt::join(parts, " "));
}

}  // namespace

absl::StatusOr<std::vector<Pick>> ReadPickList(MapFile file, const TableRules& rules,
                                               Reservation& memory, Account& account) {
  account.SetFormat("a pick list");
  const bool is_one_line = IsOneLineOfBins(file);
  if (is_one_line)
    std::ranges::replace_if(
        file.bytes, [](char c) { return c == ',' || c == ';' || c == '\t'; }, '\n');
  SP_ASSIGN_OR_RETURN(std::vector<Table> tables,
                      Table::Read(std::move(file), kPickColumns, rules, memory, account));
  SP_RETURN_IF_ERROR(Table::CheckRules(tables, rules));
  SP_ASSIGN_OR_RETURN(Table* const table, ChooseTable(tables));
  SP_RETURN_IF_ERROR(table->Use(
      {"bin", "group", "quantity", "unit", "sku", "item", "description", "order", "tote"}));

  std::vector<Pick> picks;
  bool grouped = false;
  SP_RETURN_IF_ERROR(table->ForEachRow([&](Table::Row& row) {
    const std::string_view text = row.Text("group");
    const std::optional<double> group = IsWrittenNumber(text) ? row.Number("group") : std::nullopt;
    if (!text.empty() && (!group || std::abs(*group) > 1e9 || *group != std::floor(*group)))
      row.Reject("group",
                 "it must be a whole number, and lower groups are picked first. To ignore the "
                 "column, retitle it or give --column group=");
    if (picks.empty()) grouped = group.has_value();
    if (grouped != group.has_value()) row.Reject("group", "give every row a group, or none");
    if (row.Text("bin").empty()) row.Reject("bin", "each row needs a bin");
    picks.push_back({std::string(row.Text("bin")),
                     row.status().ok() ? static_cast<int>(group.value_or(0)) : 0,
                     fmt::format("{}:{}", table->name(), row.line()), row.Remark("quantity"),
                     row.Remark("unit"), ItemOf(row), row.Remark("order"), row.Remark("tote")});
    return row.Here(memory.Grow(4 * sizeof(Pick), "reading the list"));
  }));
  if (picks.empty() || (is_one_line && table->has_header()))
    return Invalid("{}: the list has a header, but no bins", table->name());
  if (grouped && !rules.columns.contains("group"))
    account.Assume(
        fmt::format("{} sets the order, lower numbers first; to ignore it, give --column group=",
                    Quote(table->TitleOf("group"))));
  return picks;
}

}  // namespace signpost
