#include "core/formats/table.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/formats/written_number.h"

namespace signpost {
namespace {

constexpr size_t kRowsSearchedForHeader = 30;
constexpr std::string_view kDelimiters = ",;\t|";
constexpr size_t kSheetBytesAFileByte = 8;
constexpr size_t kSheetBytesALine = 24;

// "Length (m)" as "length". A colon stays, since it marks a caption and not a title.
std::string FoldTitle(std::string_view title) {
  std::string folded = Lower(title.substr(0, title.find_first_of("([", 1)));
  std::erase_if(folded, [](char c) {
    return !IsLetterOrDigit(c) && c != ':' && static_cast<unsigned char>(c) < 0x80;
  });
  return folded;
}

// Where a column is in a row that may be the header. A title that the rules give takes its place
// from any other role.
std::optional<size_t> PlaceIn(const std::vector<std::string_view>& row,
                              const std::vector<std::string>& folded, const Column& column,
                              const TableRules& rules) {
  if (const auto given = rules.columns.find(column.role); given != rules.columns.end()) {
    if (given->second.empty()) return std::nullopt;
    if (const auto exact = std::ranges::find(row, given->second); exact != row.end())
      return exact - row.begin();
    const auto near = std::ranges::find(folded, FoldTitle(given->second));
    if (near != folded.end() && !near->empty()) return near - folded.begin();
    return std::nullopt;
  }
  std::vector<std::string_view> titles;
  SplitWords(column.titles, " ", titles);
  for (const std::string_view title : titles) {
    const auto found = std::ranges::find(folded, title);
    if (found != folded.end() && std::ranges::none_of(rules.columns, [&](const auto& rule) {
          return FoldTitle(rule.second) == title;
        }))
      return found - folded.begin();
  }
  return std::nullopt;
}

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

std::vector<std::string_view> CellsOf(const Sheet& sheet, size_t row) {
  std::vector<std::string_view> cells(sheet.width(row));
  for (size_t column = 0; column < cells.size(); ++column) cells[column] = sheet.cell(row, column);
  return cells;
}

}  // namespace

absl::StatusOr<std::vector<Table>> Table::Read(MapFile file, std::span<const Column> columns,
                                               const TableRules& rules, Reservation& memory) {
  std::vector<Sheet> sheets;
  if (IsWorkbook(file.bytes)) {
    SP_ASSIGN_OR_RETURN(sheets, ReadWorkbook(file.name, file.bytes, memory));
  } else {
    SP_RETURN_IF_ERROR(memory.Require(memory.bytes() + kSheetBytesAFileByte * file.bytes.size(),
                                      "reading the table"));
    SP_ASSIGN_OR_RETURN(const TextFile text, TextFile::Decode(file.name, std::move(file.bytes)));
    const size_t lines = std::ranges::count(text.text(), '\n');
    SP_RETURN_IF_ERROR(
        memory.Require(memory.bytes() + kSheetBytesALine * lines, "reading the table"));
    // The delimiter is the one that reveals the most titles, and among equals the most cells.
    std::pair<size_t, size_t> most;
    char best = ',';
    for (const char delimiter : kDelimiters) {
      absl::StatusOr<Sheet> top = ReadCsv(text, delimiter, kRowsSearchedForHeader);
      if (!top.ok() || top->row_count() == 0) continue;
      Table trial(*std::move(top), columns);
      const size_t roles = trial.FindHeader(rules);
      const std::pair found(roles, trial.sheet_.width(trial.header_.value_or(0)));
      if (found > most) std::tie(most, best) = std::pair(found, delimiter);
    }
    SP_ASSIGN_OR_RETURN(Sheet sheet, ReadCsv(text, best));
    sheets.push_back(std::move(sheet));
  }
  std::vector<Table> tables;
  for (Sheet& sheet : sheets) {
    if (sheet.row_count() == 0) continue;
    Table table(std::move(sheet), columns);
    table.FindHeader(rules);
    SP_RETURN_IF_ERROR(table.CheckHeader());
    table.FindDecimalMark(rules.decimal);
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
    const std::vector<std::string_view> cells = CellsOf(sheet_, row);
    std::vector<std::string> folded(cells.size());
    std::ranges::transform(cells, folded.begin(), FoldTitle);
    std::vector<std::optional<size_t>> places;
    for (const Column& column : columns_) places.push_back(PlaceIn(cells, folded, column, rules));
    const size_t roles = places.size() - std::ranges::count(places, std::optional<size_t>());
    if (roles <= most) continue;
    most = roles;
    header_ = row;
    places_ = std::move(places);
  }
  return most;
}

absl::Status Table::CheckHeader() const {
  if (!header_) return absl::OkStatus();
  const std::vector<std::string_view> titles = CellsOf(sheet_, *header_);
  // Titles are not as wide as the table, or else a blank line sets them apart.
  const auto is_like_it = [&](size_t up) {
    return *header_ >= up && sheet_.width(*header_ - up) == titles.size() &&
           sheet_.line(*header_ - up) + up == sheet_.line(*header_);
  };
  if (titles.size() > 1 && is_like_it(1) && is_like_it(2)) {
    return Invalid(
        "{}: this row looks like the header, but the rows above it look like data; put a blank row "
        "above it, or name the real header's columns with --column",
        sheet_.Place(*header_));
  }
  for (const std::optional<size_t> place : places_) {
    if (place && std::ranges::count(titles, Lower(titles[*place]), Lower) > 1)
      return Invalid("{}: two columns are titled {}; rename one", sheet_.Place(*header_),
                     Quote(titles[*place]));
  }
  return absl::OkStatus();
}

void Table::FindDecimalMark(TableRules::Decimal given) {
  if (given != TableRules::Decimal::kUnset) {
    decimal_mark_ = given == TableRules::Decimal::kPoint ? '.' : ',';
    return;
  }
  for (size_t column = 0; column < columns_.size(); ++column) {
    for (size_t row = first_row();
         columns_[column].is_number && places_[column] && row < sheet_.row_count(); ++row) {
      const std::string_view text = sheet_.cell(row, *places_[column]);
      if (text.find_first_of(".,") == std::string_view::npos ||
          sheet_.is_number(row, *places_[column]))
        continue;
      const bool by_point = ParseWrittenNumber(text, '.').has_value();
      if (by_point == ParseWrittenNumber(text, ',').has_value()) continue;
      const char mark = by_point ? '.' : ',';
      marks_differ_ |= decimal_mark_ != 0 && decimal_mark_ != mark;
      decimal_mark_ = mark;
    }
  }
  if (marks_differ_) decimal_mark_ = 0;
}

std::optional<size_t> Table::Find(std::string_view role) const {
  const auto column = std::ranges::find(columns_, role, &Column::role);
  return column == columns_.end() ? std::nullopt : places_[column - columns_.begin()];
}

std::string Table::TitleOf(std::string_view role) const {
  return header_ && Has(role) ? FoldTitle(sheet_.cell(*header_, *Find(role))) : "";
}

std::string Table::DescribeHeader() const {
  constexpr size_t kMostShown = 12;
  size_t row = header_.value_or(0);
  // With no title known, the widest of the first rows is the likeliest header.
  for (size_t other = 0; !header_ && other < std::min(sheet_.row_count(), kRowsSearchedForHeader);
       ++other) {
    if (sheet_.width(other) > sheet_.width(row)) row = other;
  }
  std::vector<std::string> titles(std::min(sheet_.width(row), kMostShown));
  for (size_t column = 0; column < titles.size(); ++column)
    titles[column] = Quote(sheet_.cell(row, column));
  return fmt::format("{}: the columns are {}{}", sheet_.Place(row), fmt::join(titles, ", "),
                     sheet_.width(row) > kMostShown ? " and more" : "");
}

std::string_view Table::SpareNumberColumn() const {
  return SpareColumn([](std::string_view text) {
    return ParseWrittenNumber(text, '.') || ParseWrittenNumber(text, ',');
  });
}

std::string_view Table::SpareFlagColumn() const {
  return SpareColumn(
      [](std::string_view text) { return text.empty() || (IsLetter(text[0]) && ParseFlag(text)); });
}

std::string_view Table::SpareColumn(bool (*fits)(std::string_view)) const {
  for (size_t column = 0;
       header_ && first_row() < sheet_.row_count() && column < sheet_.width(*header_); ++column) {
    const std::string_view title = sheet_.cell(*header_, column);
    bool spare = !title.empty() && std::ranges::count(places_, std::optional(column)) == 0;
    bool filled = false;
    for (size_t row = first_row(); spare && row < sheet_.row_count(); ++row) {
      spare = fits(sheet_.cell(row, column));
      filled |= !sheet_.cell(row, column).empty();
    }
    if (spare && filled) return title;
  }
  return {};
}

bool Table::AssumeOnlyColumn(std::string_view role) {
  for (size_t row = 0; row < sheet_.row_count(); ++row) {
    if (sheet_.width(row) > 1) return false;
  }
  header_.reset();
  std::ranges::fill(places_, std::nullopt);
  places_[std::ranges::find(columns_, role, &Column::role) - columns_.begin()] = 0;
  return true;
}

absl::Status Table::ForEachRow(const std::function<absl::Status(Row&)>& read) const {
  const std::vector<std::string_view> titles =
      header_ ? CellsOf(sheet_, *header_) : std::vector<std::string_view>();
  for (size_t index = first_row(); index < sheet_.row_count(); ++index) {
    Row row(*this, index);
    // Reports repeat their header on each page.
    if (header_ && sheet_.cell(index, titles.size() - 1) == titles.back() &&
        CellsOf(sheet_, index) == titles)
      continue;
    if (header_ && sheet_.delimiter() != 0 && sheet_.width(index) > titles.size()) {
      return row.Here(
          Invalid("the row has {} and the header has {}; put quotes around a cell that holds a {}",
                  Count(sheet_.width(index), "cell"), titles.size(),
                  Quote(std::string(1, sheet_.delimiter()))));
    }
    if (sheet_.is_hidden(index))
      return row.Here(
          Invalid("the row is hidden, so it may not be meant; clear the filter, or copy the rows "
                  "that you want to a new workbook"));
    const absl::Status status = read(row);
    SP_RETURN_IF_ERROR(row.status());
    SP_RETURN_IF_ERROR(status);
  }
  return absl::OkStatus();
}

void Table::Row::Reject(std::string_view role, std::string_view complaint) {
  const std::optional<size_t> place = table_.Find(role);
  const std::string title = place && table_.header_
                                ? Printable(table_.sheet_.cell(*table_.header_, *place))
                                : std::string(role);
  const std::string_view text = place ? table_.sheet_.cell(index_, *place) : "";
  std::string shown = text.empty() ? "empty" : Quote(text);
  if (text.starts_with('\x01')) shown = Printable(text.substr(1));
  status_.Update(Invalid("{} is {}; {}", title, shown, complaint));
}

std::string_view Table::Row::Text(std::string_view role) {
  const std::optional<size_t> place = table_.Find(role);
  const std::string_view text = place ? table_.sheet_.cell(index_, *place) : "";
  if (text.starts_with('\x01')) {
    Reject(role, "format the column as text, and enter the value again");
  } else if (text.find('\n') != std::string_view::npos) {
    Reject(role, "it must be on one line");
  }
  return status_.ok() ? text : "";
}

std::optional<double> Table::Row::Number(std::string_view role) {
  const Sheet& sheet = table_.sheet_;
  const size_t column = table_.Find(role).value_or(SIZE_MAX);
  if (const std::optional<double> value = sheet.number(index_, column)) return value;
  if (sheet.cell(index_, column) == Sheet::kUncalculated)
    Reject(role, "open the workbook in a spreadsheet, recalculate it and save it");
  const std::string_view text = Text(role);
  if (text.empty()) return std::nullopt;
  const char mark = table_.decimal_mark_;
  const std::optional<double> by_point = mark == ',' ? std::nullopt : ParseWrittenNumber(text, '.');
  if (by_point && text.find_first_of(".,") == std::string_view::npos) return by_point;
  const std::optional<double> by_comma = mark == '.' ? std::nullopt : ParseWrittenNumber(text, ',');
  if (!by_point && !by_comma) Reject(role, "it must be a number, without a unit");
  if (!by_point || !by_comma) return by_point ? by_point : by_comma;

  // Such as 1.234. Semicolons go with decimal commas, and other delimiters with points.
  const char usual = table_.sheet_.delimiter() == ';' ? ',' : '.';
  if (!table_.marks_differ_ && text.find(usual) != std::string_view::npos)
    return usual == '.' ? by_point : by_comma;
  Reject(role, fmt::format(
                   "that could mean {} or {}, so say which with --decimal point or --decimal comma",
                   *by_point, *by_comma));
  return std::nullopt;
}

std::optional<bool> Table::Row::Flag(std::string_view role) {
  const std::optional<bool> flag = ParseFlag(Text(role));
  if (!flag && !Text(role).empty()) Reject(role, "it must be yes or no");
  return flag;
}

std::vector<std::string> Table::Row::Words(std::string_view role) {
  std::vector<std::string_view> pieces;
  SplitWords(Text(role), ",;|", pieces);
  std::vector<std::string> words;
  for (const std::string_view piece : pieces) {
    if (!Trim(piece).empty()) words.emplace_back(Trim(piece));
  }
  return words;
}

std::string Table::Row::Remark(std::string_view role) const {
  std::string text(table_.sheet_.cell(index_, table_.Find(role).value_or(SIZE_MAX)));
  std::ranges::replace(text, '\n', ' ');
  return text.starts_with('\x01') ? "" : text;
}

}  // namespace signpost
