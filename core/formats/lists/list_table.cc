#include "core/formats/lists/list_table.h"

#include <algorithm>

#include "core/base/text.h"

namespace signpost {

ArticleCells ArticleCells::Of(Table::Row& row) {
  const auto text = [&](std::string_view role) { return std::string(row.Text(role)); };
  return {{text("sku"), text("item")}, text("variant"), text("lot"), text("site")};
}

std::string ListedNumber(double number) { return fmt::format("{:.15g}", number); }

absl::StatusOr<Table> FindList(MapFile file, std::span<const Column> columns, std::string_view key,
                               const TableRules& rules, Reservation& memory, Account& account) {
  SP_ASSIGN_OR_RETURN(std::vector<Table> tables,
                      Table::Read(std::move(file), columns, rules, memory, account));
  SP_RETURN_IF_ERROR(Table::CheckRules(tables, rules));
  const auto has_key = [key](const Table& table) { return table.Has(key); };
  if (std::ranges::none_of(tables, has_key) &&
      (key != "bin" || !tables.front().AssumeOnlyColumn(key)))
    return Invalid("{0}; title the column of {1}s \"{2}{3}\", or give --column {1}=TITLE",
                   tables.front().DescribeHeader(), key, static_cast<char>(key[0] - 'a' + 'A'),
                   key.substr(1));
  Table* chosen = nullptr;
  for (Table& table : tables) {
    if (!has_key(table)) {
      table.PassOver();
    } else if (const Table* other = std::exchange(chosen, &table)) {
      return Invalid("{} and {} both have a column of {}s; choose one with --sheet NAME",
                     other->name(), table.name(), key);
    }
  }
  return std::move(*chosen);
}

std::vector<ListColumn> ColumnsOf(const Table& table, std::span<const std::string_view> roles) {
  std::vector<ListColumn> columns;
  for (std::string& title : table.Titles()) columns.push_back({std::move(title)});
  for (const std::string_view role : roles) {
    if (const std::optional<size_t> place = table.Find(role)) columns[*place].role = role;
  }
  return columns;
}

}  // namespace signpost
