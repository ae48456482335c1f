#include "core/formats/pick_list.h"

#include "core/base/text.h"

namespace signpost {
namespace {

// server/web/pick_list.js has the same titles.
constexpr std::array kPickColumns = {
    Column{"bin", kBinTitles},
    Column{"group", "group pickgroup"},
    Column{"item", "item description product article sku"},
    Column{"quantity", "quantity qty count amount"},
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
  SP_RETURN_IF_ERROR(table.ForEachRow([&](Table::Row& row) {
    const std::optional<int64_t> group =
        row.Text("group").empty() ? 0 : ParseInteger(row.Text("group"));
    if (!group || !std::in_range<int>(*group))
      row.Reject("group", "it must be a whole number, and lower groups are picked first");
    if (row.Text("bin").empty()) row.Reject("bin", "each row needs a bin");
    picks.push_back({std::string(row.Text("bin")), static_cast<int>(group.value_or(0)),
                     row.Remark("item"), row.Remark("quantity"),
                     fmt::format("{}:{}", table.name(), row.line())});
    return absl::OkStatus();
  }));
  if (picks.empty()) return Invalid("{}: the list has a header, but no bins", table.name());
  return picks;
}

}  // namespace signpost
