#include "core/formats/sheets/table.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/text.h"

namespace signpost {
namespace {

constexpr size_t kRowsSearchedForHeader = 30;
constexpr std::string_view kDelimiters = ",;\t|";
constexpr size_t kSheetBytesPerFileByte = 8;
constexpr size_t kSheetBytesPerLine = 24;

constexpr size_t kMaxTitlesShown = 12;

std::vector<std::string_view> CellsOf(const Sheet& sheet, size_t row) {
  std::vector<std::string_view> cells(sheet.width(row));
  for (size_t column = 0; column < cells.size(); ++column) cells[column] = sheet.cell(row, column);
  return cells;
}

// Keeps the sheets that the rules choose, and accounts for the others.
absl::Status ChooseSheets(const TableRules& rules, std::vector<Sheet>& sheets, Account& account) {
  const auto is_named = [](const Sheet& sheet, const std::string& name) {
    return Lower(sheet.tab()) == Lower(name);
  };
  std::vector<std::string> tabs;
  for (const Sheet& sheet : sheets) {
    if (!sheet.hidden()) tabs.push_back(sheet.tab());
  }
  for (const std::string& name : rules.sheets) {
    if (std::ranges::none_of(
            sheets, [&](const Sheet& sheet) { return !sheet.hidden() && is_named(sheet, name); }))
      return Invalid("--sheet: no visible sheet is named {}; there are {}", Quote(name),
                     ListTitles(tabs));
  }
  std::erase_if(sheets, [&](const Sheet& sheet) {
    const bool is_left_out =
        !rules.sheets.empty() &&
        std::ranges::none_of(rules.sheets, std::bind_front(is_named, std::cref(sheet)));
    if (sheet.hidden() || is_left_out)
      account.PassOver(
          fmt::format("{}: the sheet{}", sheet.name(), sheet.hidden() ? ", which is hidden" : ""));
    return is_left_out;
  });
  return absl::OkStatus();
}

}  // namespace

std::optional<bool> ParseFlag(std::string_view text) {
  const std::string word = Lower(text);
  for (const std::string_view yes :
       {"1", "1.0", "true", "t", "yes", "y", "x", "wahr", "ja", "vrai", "oui"}) {
    if (word == yes) return true;
  }
  for (const std::string_view no :
       {"0", "0.0", "false", "f", "no", "n", "falsch", "nein", "faux", "non"}) {
    if (word == no) return false;
  }
  return std::nullopt;
}

absl::StatusOr<std::vector<Table>> Table::Read(MapFile file, std::span<const Column> columns,
                                               const TableRules& rules, Reservation& memory,
                                               Account& account) {
  std::vector<Sheet> sheets;
  if (IsWorkbook(file.bytes)) {
    SP_ASSIGN_OR_RETURN(sheets, ReadWorkbook(file.name, file.bytes, memory));
    SP_RETURN_IF_ERROR(At(Printable(file.name), ChooseSheets(rules, sheets, account)));
  } else {
    SP_RETURN_IF_ERROR(
        memory.Grow(kSheetBytesPerFileByte * file.bytes.size(), "reading the table"));
    SP_ASSIGN_OR_RETURN(const TextFile text,
                        TextFile::Decode(file.name, std::move(file.bytes), file.encoding));
    const size_t lines = std::ranges::count(text.text(), '\n');
    SP_RETURN_IF_ERROR(memory.Grow(kSheetBytesPerLine * lines, "reading the table"));
    // The delimiter is the one that reveals the most titles, and among equals the most cells.
    std::pair<size_t, size_t> most;
    char best = ',';
    for (const char delimiter : kDelimiters) {
      absl::StatusOr<Sheet> top = ReadCsv(text, delimiter, kRowsSearchedForHeader);
      if (!top.ok() || top->row_count() == 0) continue;
      Table trial(*std::move(top), columns);
      const size_t roles = trial.FindHeader(rules);
      const std::pair found(roles, trial.sheet_.width(trial.header_row_));
      if (found > most) std::tie(most, best) = std::pair(found, delimiter);
    }
    SP_ASSIGN_OR_RETURN(Sheet sheet, ReadCsv(text, best));
    sheets.push_back(std::move(sheet));
  }
  std::vector<Table> tables;
  for (Sheet& sheet : sheets) {
    if (sheet.row_count() == 0) continue;
    Table table(std::move(sheet), columns, &account);
    table.hidden_rows_ = rules.hidden_rows;
    table.FindHeader(rules);
    SP_RETURN_IF_ERROR(table.CheckHeader());
    std::vector<size_t> numbers;
    for (size_t i = 0; i < columns.size(); ++i) {
      if (columns[i].is_number() && table.places_[i]) numbers.push_back(*table.places_[i]);
    }
    table.decimal_mark_ = DecimalMark(table.sheet_, table.first_row(), numbers, rules.decimal);
    tables.push_back(std::move(table));
  }
  if (tables.empty()) return Invalid("{}: the table is empty", Printable(file.name));
  return tables;
}

bool Table::HasHeader(const TextFile& file, std::span<const Column> columns) {
  return std::ranges::any_of(kDelimiters, [&](char delimiter) {
    absl::StatusOr<Sheet> top = ReadCsv(file, delimiter, kRowsSearchedForHeader);
    return top.ok() && Table(*std::move(top), columns).FindHeader({}) == columns.size();
  });
}

absl::Status Table::CheckRules(std::span<const Table> tables, const TableRules& rules) {
  std::vector<std::string_view> roles;
  for (const Column& column : tables.front().columns_) roles.push_back(column.role);
  for (const auto& rule : rules.columns) {
    if (std::ranges::count(roles, rule.first) == 0)
      return Invalid("--column: {} is not a role; the roles are {}", Quote(rule.first),
                     fmt::join(roles, ", "));
    if (!rule.second.empty() &&
        std::ranges::none_of(tables, [&](const Table& table) { return table.Has(rule.first); }))
      return Invalid("{}; none is titled {}", tables.back().DescribeHeader(), Quote(rule.second));
  }
  return absl::OkStatus();
}

size_t Table::FindHeader(const TableRules& rules) {
  size_t most = 0;
  for (size_t row = 0; row < std::min(sheet_.row_count(), kRowsSearchedForHeader); ++row) {
    TitleRow header(CellsOf(sheet_, row), columns_, rules);
    if (header.role_count() <= most) continue;
    most = header.role_count();
    header_ = std::move(header);
    header_row_ = row;
  }
  for (size_t i = 0; header_ && i < columns_.size(); ++i) {
    if (!header_->candidates[i].empty()) places_[i] = header_->candidates[i].front();
  }
  return most;
}

absl::Status Table::CheckHeader() const {
  if (!header_) return absl::OkStatus();
  const std::vector<std::string_view> titles = CellsOf(sheet_, header_row_);
  // Titles are not as wide as the table, or else a blank line sets them apart.
  const auto is_like_it = [&](size_t up) {
    return header_row_ >= up && sheet_.width(header_row_ - up) == titles.size() &&
           sheet_.line(header_row_ - up) + up == sheet_.line(header_row_);
  };
  if (titles.size() > 1 && is_like_it(1) && is_like_it(2)) {
    return Invalid(
        "{}: this row looks like the header, but the rows above it look like data; put a blank row "
        "above it, or name the real header's columns with --column",
        sheet_.Place(header_row_));
  }
  for (const std::optional<size_t> place : places_) {
    if (place && std::ranges::count(titles, Lower(titles[*place]), Lower) > 1)
      return Invalid("{}: two columns are titled {}; rename one", sheet_.Place(header_row_),
                     Quote(titles[*place]));
  }
  return absl::OkStatus();
}

absl::Status Table::CheckRivals(size_t column) const {
  const Column& role = columns_[column];
  const size_t first = *places_[column];
  const auto measure = [this](size_t row, size_t place) {
    const std::optional<Unit>& unit = header_->titles[place].unit;
    return decimal_mark_.Read(sheet_, row, place).value_or(NAN) * (unit ? unit->size : 1);
  };
  std::vector<size_t> others(header_->candidates[column].begin() + 1,
                             header_->candidates[column].end());
  std::ranges::sort(others);
  for (size_t row = first_row(); row < sheet_.row_count() && !others.empty(); ++row) {
    for (const size_t other : others) {
      if (other >= sheet_.width(row)) break;
      constexpr double kRounding = 0.01;  // The same length in two units.
      const bool agree =
          sheet_.cell(row, first) == sheet_.cell(row, other) || sheet_.cell(row, other).empty() ||
          sheet_.cell(row, other) == sheet_.cell(header_row_, other) || IsTotal(row) ||
          (role.is_number() && header_->titles[first].unit != header_->titles[other].unit &&
           std::abs(measure(row, first) / measure(row, other) - 1) < kRounding);
      if (agree) continue;
      return Invalid(
          "{0}: {1} and {2} could both be the {3}, and differ on line {4}; "
          "retitle one, or give --column {3}={1} or --column {3}={2}",
          sheet_.Place(header_row_), Quote(sheet_.cell(header_row_, first)),
          Quote(sheet_.cell(header_row_, other)), role.role, sheet_.line(row));
    }
  }
  return absl::OkStatus();
}

absl::Status Table::Use(const std::vector<std::string_view>& roles, Others others) {
  if (!header_) return absl::OkStatus();
  for (size_t i = 0; i < columns_.size(); ++i) {
    const std::string_view role = columns_[i].role;
    if (std::ranges::count(roles, role) == 0) places_[i].reset();
    if (!places_[i]) continue;
    if (columns_[i].holds != Column::Holds::kRemark) SP_RETURN_IF_ERROR(CheckRivals(i));
    account_->AddColumn({name(), std::string(role), Printable(TitleOf(role)),
                         std::string(UnitOf(role) ? UnitOf(role)->name : "")});
  }
  if (header_row_ > 0)
    account_->PassOver(fmt::format("{}: {} above the header", name(), Count(header_row_, "row")));
  std::vector<std::string> unread;
  for (size_t place = 0; place < sheet_.width(header_row_); ++place) {
    const std::string_view title = sheet_.cell(header_row_, place);
    if (!title.empty() && std::ranges::count(places_, std::optional(place)) == 0)
      unread.emplace_back(title);
  }
  if (!unread.empty() && others == Others::kPassedOver) {
    account_->PassOver(fmt::format("{}: the column{} {}", name(), unread.size() > 1 ? "s" : "",
                                   ListTitles(unread)));
  }
  return absl::OkStatus();
}

void Table::PassOver() const {
  account_->PassOver(fmt::format("{}: all {}, which have no header with the needed columns", name(),
                                 Count(sheet_.row_count(), "row")));
}

std::optional<size_t> Table::Find(std::string_view role) const {
  const auto column = std::ranges::find(columns_, role, &Column::role);
  return column == columns_.end() ? std::nullopt : places_[column - columns_.begin()];
}

std::vector<std::string> Table::Titles() const {
  size_t width = sheet_.width(header_row_);
  for (size_t row = first_row(); row < sheet_.row_count(); ++row)
    width = std::max(width, sheet_.width(row));
  return header_ ? Row(*this, header_row_).Cells(width) : std::vector<std::string>(width);
}

std::string_view Table::TitleOf(std::string_view role) const {
  return header_ && Has(role) ? sheet_.cell(header_row_, *Find(role)) : "";
}

bool Table::HasTitle(std::string_view folded) const {
  return header_ && std::ranges::count(header_->titles, folded, &Title::folded) > 0;
}

std::optional<Unit> Table::UnitOf(std::string_view role) const {
  return header_ && Has(role) ? header_->titles[*Find(role)].unit : std::nullopt;
}

std::string Table::DescribeHeader() const {
  size_t row = header_row_;
  // With no title known, the widest of the first rows is the likeliest header.
  for (size_t other = 0; !header_ && other < std::min(sheet_.row_count(), kRowsSearchedForHeader);
       ++other) {
    if (sheet_.width(other) > sheet_.width(row)) row = other;
  }
  const std::vector<std::string_view> titles = CellsOf(sheet_, row);
  return fmt::format("{}: the columns are {}", sheet_.Place(row),
                     ListTitles({titles.begin(), titles.end()}));
}

std::string_view Table::FindSpareColumn(const Spare& spare) const {
  if (!header_) return {};
  std::vector<bool> is_ruled_out(header_->titles.size());
  std::vector<bool> is_found(header_->titles.size());
  for (size_t place = 0; place < is_found.size(); ++place) {
    is_ruled_out[place] = sheet_.cell(header_row_, place).empty() || header_->IsKnown(place) ||
                          !spare.title(header_->titles[place]);
  }
  for (size_t row = first_row(); row < sheet_.row_count(); ++row) {
    if (IsTotal(row)) continue;
    for (size_t place = 0; place < std::min(sheet_.width(row), is_found.size()); ++place) {
      if (is_ruled_out[place]) continue;
      const std::string_view cell = sheet_.number(row, place) ? "0.5" : sheet_.cell(row, place);
      if (cell.empty() || cell == sheet_.cell(header_row_, place)) continue;
      is_ruled_out[place] = !spare.every_cell(cell);
      is_found[place] = is_found[place] || spare.some_cell(cell);
    }
  }
  for (size_t place = 0; place < is_found.size(); ++place) {
    if (is_found[place] && !is_ruled_out[place]) return sheet_.cell(header_row_, place);
  }
  return {};
}

// A node may be called "Total" too, but then its row is whole, and seldom the last.
bool Table::IsTotal(size_t row) const {
  constexpr std::string_view kWords =
      "total totals subtotal sum summe gesamtsumme zwischensumme gesamt totaal";
  constexpr size_t kMaxLabelLength = 40;
  size_t first = 0;
  while (sheet_.cell(row, first).empty() && first + 1 < sheet_.width(row)) ++first;
  const std::string_view label = sheet_.cell(row, first);
  if (label.size() > kMaxLabelLength) return false;
  const std::string lower = Lower(label);  // A quick look, since every row comes here.
  if (lower.find("tota") == lower.npos && lower.find("sum") == lower.npos &&
      lower.find("gesamt") == lower.npos)
    return false;
  for (size_t place = first + 1; place < sheet_.width(row); ++place) {
    const std::string_view cell = sheet_.cell(row, place);
    if (!cell.empty() && absl::ascii_isalpha(cell[0])) return false;
  }
  const Title title(label.substr(0, label.find(':')));
  if (!title.HasWordOf(kWords)) return false;
  const bool has_gap = std::ranges::any_of(
      places_, [&](const auto& place) { return place && sheet_.cell(row, *place).empty(); });
  const bool is_bare = title.words.size() == 1 || title.words[0] == "grand";
  const bool has_few_cells = 2 * sheet_.width(row) <= sheet_.width(header_row_) + 1;
  return is_bare ? has_gap || row + 1 == sheet_.row_count()
                 : has_gap && (has_few_cells || sheet_.cell(row, first + 1).empty());
}

bool Table::AssumeOnlyColumn(std::string_view role) {
  for (size_t row = 0; row < sheet_.row_count(); ++row) {
    if (sheet_.width(row) > 1) return false;
  }
  header_.reset();
  header_row_ = 0;
  std::ranges::fill(places_, std::nullopt);
  places_[std::ranges::find(columns_, role, &Column::role) - columns_.begin()] = 0;
  return true;
}

absl::Status Table::ForEachRow(const std::function<absl::Status(Row&)>& read) const {
  const std::vector<std::string_view> titles =
      header_ ? CellsOf(sheet_, header_row_) : std::vector<std::string_view>();
  for (size_t index = first_row(); index < sheet_.row_count(); ++index) {
    Row row(*this, index);
    // Reports repeat their header on each page.
    if (header_ && sheet_.cell(index, titles.size() - 1) == titles.back() &&
        CellsOf(sheet_, index) == titles)
      continue;
    if (IsTotal(index)) {
      account_->PassOver(sheet_.Place(index) + ": a row of totals");
      continue;
    }
    if (header_ && sheet_.delimiter() != 0 && sheet_.width(index) > titles.size()) {
      return row.Here(
          Invalid("the row has {} and the header has {}; put quotes around a cell that holds a {}",
                  Count(sheet_.width(index), "cell"), titles.size(),
                  Quote(std::string(1, sheet_.delimiter()))));
    }
    if (sheet_.is_hidden(index) && hidden_rows_ == TableRules::HiddenRows::kUnset)
      return row.Here(
          Invalid("the row is hidden, so it may not be meant; give --hidden-rows skip or "
                  "--hidden-rows read"));
    if (sheet_.is_hidden(index) && hidden_rows_ == TableRules::HiddenRows::kSkip) {
      account_->PassOver(name() + ": the hidden rows");
      continue;
    }
    const absl::Status status = read(row);
    SP_RETURN_IF_ERROR(row.status());
    SP_RETURN_IF_ERROR(status);
  }
  return absl::OkStatus();
}

void Table::Row::Reject(std::string_view role, std::string_view complaint) {
  const std::optional<size_t> place = table_.Find(role);
  const std::string title = place && table_.header_
                                ? Printable(table_.sheet_.cell(table_.header_row_, *place))
                                : std::string(role);
  const std::string_view text = place ? table_.sheet_.cell(index_, *place) : "";
  std::string shown = text.empty() ? "empty" : Quote(text);
  if (text.starts_with('\x01')) shown = Printable(text.substr(1));
  status_.Update(Invalid("{} is {}; {}", title, shown, complaint));
}

std::string_view Table::Row::Text(std::string_view role) {
  const std::optional<size_t> place = table_.Find(role);
  const std::string_view text = place ? table_.sheet_.cell(index_, *place) : "";
  if (!text.empty() && text == table_.missing_) return "";
  if (text == Sheet::kUncalculated) {
    Reject(role, "open the workbook in a spreadsheet, recalculate it and save it");
  } else if (text.starts_with('\x01')) {
    Reject(role, "format the column as text, and enter the value again");
  } else if (text.find('\n') != std::string_view::npos) {
    Reject(role, "it must be on one line");
  }
  return status_.ok() ? text : "";
}

std::optional<double> Table::Row::Number(std::string_view role) {
  const std::optional<size_t> place = table_.Find(role);
  if (!place || (!table_.sheet_.number(index_, *place) && Text(role).empty())) return std::nullopt;
  const absl::StatusOr<double> number = table_.decimal_mark_.Read(table_.sheet_, index_, *place);
  if (number.ok()) return *number;
  Reject(role, MessageOf(number.status()));
  return std::nullopt;
}

std::optional<double> Table::Row::Number(std::string_view role, const std::optional<Unit>& unit) {
  const std::optional<double> number = Number(role);
  const std::optional<Unit> own = table_.UnitOf(role);
  if (!number || !own || !unit || own == unit) return number;
  if (own->kind != unit->kind)
    Reject(role, fmt::format("it is in {}, which do not go with {}", own->name, unit->name));
  return *number * own->size / unit->size;
}

std::optional<bool> Table::Row::Flag(std::string_view role) {
  const std::optional<bool> flag = ParseFlag(Text(role));
  if (!flag && !Text(role).empty()) Reject(role, "it must be yes or no");
  return flag;
}

std::vector<std::string> Table::Row::Words(std::string_view role) {
  std::vector<std::string> words;
  for (const std::string_view piece : SplitWords(Text(role), ",;|")) {
    if (!Trim(piece).empty()) words.emplace_back(Trim(piece));
  }
  return words;
}

std::string Table::Row::Remark(std::string_view role) const {
  return RemarkAt(table_.Find(role).value_or(SIZE_MAX));
}

std::vector<std::string> Table::Row::Cells(size_t count) const {
  std::vector<std::string> cells(count);
  for (size_t place = 0; place < count; ++place) cells[place] = RemarkAt(place);
  return cells;
}

std::string Table::Row::RemarkAt(size_t place) const {
  std::string text(table_.sheet_.remark(index_, place));
  std::ranges::replace(text, '\n', ' ');
  return text;
}

std::string ListTitles(std::vector<std::string> titles) {
  const size_t more = titles.size() - std::min(titles.size(), kMaxTitlesShown);
  titles.resize(titles.size() - more);
  for (std::string& title : titles) title = Quote(title);
  return fmt::format("{}{}", fmt::join(titles, ", "),
                     more > 0 ? fmt::format(" and {} more", more) : "");
}

}  // namespace signpost
