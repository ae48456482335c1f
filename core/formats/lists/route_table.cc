#include "core/formats/lists/route_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/base/text.h"

namespace signpost {
namespace {

struct RouteColumn {
  std::string title;
  std::function<std::string(const RouteRow&)> cell;
};

std::string Figure(double number) { return fmt::format("{:.15g}", number); }

// Lays out the columns of one table.
class RouteColumns {
 public:
  RouteColumns(const PickList& list, std::span<const RouteRow> rows)
      : list_(list), rows_(rows), is_wave_(Any([](const RouteRow& row) { return row.cart > 0; })) {}

  std::vector<RouteColumn> Make() && {
    if (is_wave_) Add("Cart", [](const RouteRow& row) { return std::to_string(row.cart); });
    Add("Step", [cart = size_t{0}, step = 0](const RouteRow& row) mutable {
      step = std::exchange(cart, row.cart) == row.cart ? step + 1 : 1;
      return std::to_string(step);
    });
    Add(BinTitle(), &RouteRow::bin);
    if (is_wave_ && !Find("tote")) Add("Tote", TotesOf(list_));
    const size_t first_carried = columns_.size();
    if (!Find("quantity") && Any([](const RouteRow& row) { return row.quantity.has_value(); }))
      Add("Qty", [](const RouteRow& row) { return Figure(row.quantity.value_or(1)); });
    const size_t added = columns_.size() - first_carried;
    if (Any([](const RouteRow& row) { return !row.spare_bins.empty(); }))
      Add("Spare bins",
          [](const RouteRow& row) { return fmt::format("{}", fmt::join(row.spare_bins, " | ")); });
    Add("Walk", [](const RouteRow& row) { return fmt::format("{:.6g}", row.walk); });
    const std::vector<RouteColumn> carried = Carried();
    columns_.insert(columns_.begin() + static_cast<ptrdiff_t>(first_carried + added),
                    carried.begin(), carried.end());
    return std::move(columns_);
  }

 private:
  using Cell = decltype(RouteColumn::cell);

  static Cell TotesOf(const PickList& list) {
    return [&list](const RouteRow& row) {
      const std::string& own = list.picks[row.pick].tote;
      return own.empty() ? std::to_string(row.tote) : own;
    };
  }

  bool Any(const std::function<bool(const RouteRow&)>& test) const {
    return std::ranges::any_of(rows_, test);
  }
  void Add(std::string title, Cell cell) {
    columns_.push_back({std::move(title), std::move(cell)});
  }
  const ListColumn* Find(std::string_view role) const {
    const auto column = std::ranges::find(list_.columns, role, &ListColumn::role);
    return column == list_.columns.end() ? nullptr : &*column;
  }

  // The list's own title, if a reader would know it without being told.
  std::string BinTitle() const {
    const ListColumn* own = Find("bin");
    if (own == nullptr || own->title.empty()) return "Bin";
    const Title title(own->title);
    return IsWordOf(title.folded, kBinTitles) || IsWordOf(title.core, kBinTitles) ? own->title
                                                                                  : "Bin";
  }

  // The list's columns, to go among those that have been added.
  std::vector<RouteColumn> Carried() const {
    std::vector<RouteColumn> carried;
    for (size_t place = 0; place < list_.columns.size(); ++place) {
      const auto& [title, role] = list_.columns[place];
      const Cell listed = [&list = list_, place](const RouteRow& row) {
        return list.picks[row.pick].cells[place];
      };
      if (role == "step" || role == "walk" || (is_wave_ && role == "spare-bins")) continue;
      if (role == "bin") {
        if (Any([&](const RouteRow& row) { return row.bin != listed(row); }))
          carried.push_back({"Listed " + title, listed});
      } else if (role == "tote" && is_wave_) {
        carried.push_back({title, TotesOf(list_)});
      } else if (role == "quantity" && Any([](auto& row) { return row.quantity.has_value(); })) {
        carried.push_back({title, [listed](const RouteRow& row) {
                             return row.quantity ? Figure(*row.quantity) : listed(row);
                           }});
        carried.push_back({"Listed " + title, listed});
      } else {
        const std::string folded = Title(title).folded;
        const bool is_taken = std::ranges::any_of(
            columns_, [&](const RouteColumn& own) { return Title(own.title).folded == folded; });
        carried.push_back({is_taken ? "Listed " + title : title, listed});
      }
    }
    return carried;
  }

  const PickList& list_;
  std::span<const RouteRow> rows_;
  bool is_wave_;
  std::vector<RouteColumn> columns_;
};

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

TextTable RouteTable(const PickList& list, std::span<const RouteRow> rows) {
  TextTable table(1 + rows.size());
  for (const RouteColumn& column : RouteColumns(list, rows).Make()) {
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
