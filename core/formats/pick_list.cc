#include "core/formats/pick_list.h"

#include <cmath>

#include "core/base/text.h"

namespace signpost {
namespace {

// server/web/pick_list.js has the same titles.
constexpr std::array kPickColumns = {
    Column{"bin", kBinTitles},
    Column{"group", "group pickgroup"},
    Column{"item", "item description itemdescription itemname product article artikel sku"},
    Column{"quantity",
           "quantity qty pickqty pickquantity qtytopick qtyordered orderqty count amount pieces "
           "pcs menge anzahl"},
};

}  // namespace

absl::StatusOr<std::vector<Pick>> ReadPickList(MapFile file, const TableRules& rules) {
  Reservation memory;
  SP_ASSIGN_OR_RETURN(std::vector<Table> tables,
                      Table::Read(std::move(file), kPickColumns, rules, memory));
  SP_RETURN_IF_ERROR(Table::CheckRules(tables, rules));
  const auto has_bins = [](const Table& table) { return table.Has("bin"); };
  if (std::ranges::count_if(tables, has_bins) > 1)
    return Invalid("{}: several sheets have a column of bins; keep one", tables.front().name());
  if (std::ranges::none_of(tables, has_bins) && !tables.front().AssumeOnlyColumn("bin"))
    return Invalid("{}; title the column of bins \"bin\", or give --column bin=TITLE",
                   tables.front().DescribeHeader());
  const Table& table = *std::ranges::find_if(tables, has_bins);

  std::vector<Pick> picks;
  bool grouped = false;
  SP_RETURN_IF_ERROR(table.ForEachRow([&](Table::Row& row) {
    const std::optional<double> group = row.Number("group");
    if (group && (std::abs(*group) > 1e9 || *group != std::floor(*group)))
      row.Reject("group", "it must be a whole number, and lower groups are picked first");
    if (picks.empty()) grouped = group.has_value();
    if (grouped != group.has_value()) row.Reject("group", "give every row a group, or none");
    if (row.Text("bin").empty()) row.Reject("bin", "each row needs a bin");
    picks.push_back({std::string(row.Text("bin")),
                     row.status().ok() ? static_cast<int>(group.value_or(0)) : 0,
                     row.Remark("item"), row.Remark("quantity"),
                     fmt::format("{}:{}", table.name(), row.line())});
    return absl::OkStatus();
  }));
  if (picks.empty()) return Invalid("{}: the list has a header, but no bins", table.name());
  return picks;
}

}  // namespace signpost
