#include "core/formats/lists/route_table.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/base/text.h"

namespace signpost {
namespace {

struct RouteColumn {
  std::string title;
  std::string role;  // As the plan understood it; empty if it has none in a pick list.
  std::function<std::string(const RouteRow&)> cell;
};
using RouteColumns = std::vector<RouteColumn>;

bool HasRole(const PickList& list, std::string_view role) {
  return std::ranges::count(list.columns, role, &ListColumn::role) > 0;
}

// Adds the list's own columns.
void AddCarried(const PickList& list, std::span<const RouteRow> rows, RouteColumns& columns) {
  const bool is_wave = !rows.empty() && rows.front().cart > 0;
  for (size_t place = 0; place < list.columns.size(); ++place) {
    const auto& [title, role] = list.columns[place];
    const auto listed = [&list, place](const RouteRow& row) {
      return list.picks[row.pick].cells[place];
    };
    // Keeps what the plan has changed, in the rows where it has.
    const auto keep_listed = [&, own = title](const std::function<bool(const RouteRow&)>& differs) {
      if (std::ranges::none_of(rows, differs)) return;
      columns.push_back({"Listed " + own, "", [=](const RouteRow& row) {
                           return differs(row) ? listed(row) : std::string();
                         }});
    };
    if (role == "bin") {
      keep_listed(
          [listed](const RouteRow& row) { return !listed(row).empty() && row.bin != listed(row); });
    } else if (role == "quantity") {
      columns.push_back({title, role, [listed](const RouteRow& row) {
                           return row.quantity ? ListedNumber(*row.quantity) : listed(row);
                         }});
      keep_listed([](const RouteRow& row) { return row.quantity.has_value(); });
    } else if (role == "tote" && is_wave) {
      columns.push_back({title, role, &RouteRow::tote});
    } else if (role != "step" && role != "walk" && (role != "spare-bins" || !is_wave)) {
      columns.push_back({title, role == "cart" && is_wave ? "" : role, listed});
    }
  }
}

// Changes titles until a reader that is told nothing gives each column the role that it had in the
// plan. Otherwise a picker could be shown a quantity that the plan passed over.
void MakeTitlesPlain(RouteColumns& columns) {
  const std::span<const Column> roles = PickColumns();
  for (size_t i = 0; i < roles.size(); ++i) {
    const auto candidates = [&] {
      std::vector<std::string_view> titles;
      for (const RouteColumn& column : columns) titles.push_back(column.title);
      return TitleRow(titles, roles, {}).candidates[i];
    };
    const auto own = std::ranges::find(columns, roles[i].role, &RouteColumn::role);
    const auto is_own = [&](size_t place) { return std::cmp_equal(place, own - columns.begin()); };
    for (std::vector<size_t> found = candidates(); !std::ranges::all_of(found, is_own);
         found = candidates())
      columns[*std::ranges::find_if_not(found, is_own)].title.insert(0, "Listed ");
    if (own == columns.end() || !candidates().empty()) continue;
    std::string title(roles[i].role);
    title[0] = absl::ascii_toupper(title[0]);
    own->title = own->title.empty() ? title : fmt::format("{} (as {})", title, own->title);
  }
}

RouteColumns ColumnsFor(const PickList& list, std::span<const RouteRow> rows,
                        const RouteTerms& terms) {
  const bool is_wave = !rows.empty() && rows.front().cart > 0;
  RouteColumns columns;
  if (is_wave)
    columns.push_back(
        {"Cart", "cart", [](const RouteRow& row) { return std::to_string(row.cart); }});
  columns.push_back({"Step", "step", [cart = size_t{0}, step = 0](const RouteRow& row) mutable {
                       step = std::exchange(cart, row.cart) == row.cart ? step + 1 : 1;
                       return std::to_string(step);
                     }});
  const auto bin = std::ranges::find(list.columns, "bin", &ListColumn::role);
  columns.push_back({bin == list.columns.end() ? "Bin" : bin->title, "bin", &RouteRow::bin});
  if (is_wave && !HasRole(list, "tote")) columns.push_back({"Tote", "tote", &RouteRow::tote});
  if (!HasRole(list, "quantity") &&
      std::ranges::any_of(rows, [](const RouteRow& row) { return row.quantity.has_value(); }))
    columns.push_back({"Qty", "quantity",
                       [](const RouteRow& row) { return ListedNumber(row.quantity.value_or(1)); }});
  AddCarried(list, rows, columns);
  if (std::ranges::any_of(rows, [](const RouteRow& row) { return !row.spare_bins.empty(); }))
    columns.push_back({"Spare bins", "spare-bins", [](const RouteRow& row) {
                         return fmt::format("{}", fmt::join(row.spare_bins, " | "));
                       }});
  for (const auto& term : terms) {
    std::erase_if(columns, [&](const RouteColumn& column) { return column.title == term.first; });
    columns.push_back({term.first, "", [&term](const RouteRow&) { return term.second; }});
  }
  columns.push_back(
      {"Walk", "walk", [](const RouteRow& row) { return fmt::format("{:.6g}", row.walk); }});
  MakeTitlesPlain(columns);
  return columns;
}

std::string CsvCell(const std::string& text) {
  std::string cell = NeedsApostrophe(text) ? "'" + text : text;
  // A spreadsheet may part cells at any of these, whichever the file uses.
  if (cell.find_first_of(",;\t|\"\r\n") == std::string::npos) return cell;
  std::string quoted = "\"";
  for (const char c : cell) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

}  // namespace

void GatherBins(const PickList& list, std::span<RouteRow> rows) {
  for (auto first = rows.begin(); first != rows.end();) {
    const auto last =
        std::find_if(first + 1, rows.end(), [](const RouteRow& row) { return row.walk != 0; });
    std::map<std::string, size_t> ranks;
    for (const RouteRow& row : std::span(first, last)) ranks.try_emplace(row.bin, ranks.size());
    const double walk = std::exchange(first->walk, 0);
    std::ranges::stable_sort(first, last, {}, [&](const RouteRow& row) {
      return std::pair(list.picks[row.pick].group, ranks.at(row.bin));
    });
    first->walk = walk;
    first = last;
  }
}

TextTable RouteTable(const PickList& list, std::span<const RouteRow> rows,
                     const RouteTerms& terms) {
  TextTable table(1 + rows.size());
  for (const RouteColumn& column : ColumnsFor(list, rows, terms)) {
    table[0].push_back(column.title);
    for (size_t i = 0; i < rows.size(); ++i) table[i + 1].push_back(column.cell(rows[i]));
  }
  return table;
}

std::string ToCsv(const TextTable& table) {
  std::string csv;
  for (const std::vector<std::string>& row : table) {
    for (size_t i = 0; i < row.size(); ++i)
      csv += CsvCell(row[i]) + (i + 1 < row.size() ? ',' : '\n');
  }
  // Without the byte order mark, Excel does not take a file for UTF-8.
  const bool is_ascii = std::ranges::all_of(csv, [](unsigned char c) { return c < 0x80; });
  return is_ascii ? csv : "\xEF\xBB\xBF" + csv;
}

}  // namespace signpost
