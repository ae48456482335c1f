// The reader of tables is not used here: it keeps each cell as text, and stops at 1,000 columns.
#include "core/formats/numbers/number_rows.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <span>

#include "core/base/text.h"
#include "core/formats/readers/readers.h"
#include "core/formats/text/packed_json.h"
#include "core/map/types.h"

namespace signpost {
namespace {

using Cells = std::vector<std::string_view>;
using Decimal = TableRules::Decimal;

constexpr size_t kMaxNumbersInRow = 65'536;

bool IsBlankRow(std::string_view line) { return line.find_first_not_of(" \t,;\"") == line.npos; }

// As NumPy writes them. Without a word, the "#" may be meant as a wall.
bool IsCommentRow(std::string_view line) {
  return Trim(line) == "#" || (line.starts_with("# ") && std::ranges::any_of(line, [](char c) {
                                 return absl::ascii_isalpha(c);
                               }));
}

bool NextFilledRow(LineReader& lines) {
  while (lines.Next()) {
    if (!IsBlankRow(lines.line()) && !IsCommentRow(lines.line())) return true;
  }
  return false;
}

// A comma comes late, since beside the others it is a decimal mark.
char DelimiterOf(std::string_view line) {
  for (const char delimiter : {';', '\t', '|', ','}) {
    if (line.find(delimiter) != line.npos) return delimiter;
  }
  return ' ';
}

// Stops soon after kMaxNumbersInRow cells.
Cells SplitRow(std::string_view line, char delimiter) {
  Cells cells;
  bool is_quoted = false;
  size_t start = 0;
  for (size_t i = 0; i <= line.size() && cells.size() <= kMaxNumbersInRow + 1; ++i) {
    if (i < line.size() && line[i] == '"') is_quoted = !is_quoted;
    if (i < line.size() && (line[i] != delimiter || is_quoted)) continue;
    std::string_view cell = Trim(line.substr(start, i - start));
    start = i + 1;
    if (cell.empty() && delimiter == ' ') continue;
    if (cell.size() > 1 && cell.starts_with('"') && cell.ends_with('"'))
      cell = Trim(cell.substr(1, cell.size() - 2));
    cells.push_back(cell);
  }
  return cells;
}

Cells WithoutLastBlanks(Cells cells) {
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

// Either decimal mark will do.
std::optional<double> NumberOfCell(std::string_view cell) {
  std::string text = Lower(cell);
  std::ranges::replace(text, ',', '.');
  const std::optional<double> number = ParseNumber(text);
  if (number && std::isfinite(*number)) return number;
  if (text.empty() || IsWordOf(text, "inf infinity ∞ nan na null none -")) return INFINITY;
  return std::nullopt;
}

bool AreNumbers(std::span<const std::string_view> cells) {
  return std::ranges::all_of(cells, [](auto cell) { return NumberOfCell(cell).has_value(); });
}

// One word among numbers is a mistake, and not a header.
bool IsRowOfWords(const Cells& cells) {
  return std::ranges::none_of(cells, [](auto cell) { return NumberOfCell(cell).has_value(); });
}

// The header that pandas writes for an array.
bool IsCountingRow(const Cells& cells) {
  size_t next = 0;
  return std::ranges::all_of(cells, [&](auto cell) { return cell == std::to_string(next++); });
}

bool IsJsonLists(const TextFile& file) {
  const std::string_view text = Trim(file.text());
  const std::string_view opening = text.substr(0, text.find_first_not_of("[ \t\n"));
  return std::ranges::count(opening, '[') == 2;
}

// Whether the first two rows are the labels of the columns, and a row with a label of its own.
bool HasLabelsOnBothSides(const Cells& first, const Cells& second) {
  if (first.size() < 2 || second.empty() || second[0].empty()) return false;
  const auto labels = std::span(first).subspan(1);
  if (!AreNumbers(labels)) {
    return std::ranges::count(labels, second[0]) > 0 &&
           (first[0].empty() || AreNumbers(std::span(second).subspan(1)));
  }
  // Rows without labels may start with a blank too, but they seldom have no repeats.
  return (first[0].empty() || !NumberOfCell(first[0])) &&
         (labels[0] == second[0] || (first[0].empty() && labels[0] == "0")) &&
         std::set(labels.begin(), labels.end()).size() == labels.size() &&
         std::ranges::count(labels, "") == 0;
}

// Adds rows of cells to a NumberRows.
class NumberRowsBuilder {
 public:
  NumberRowsBuilder(const TextFile& file, Decimal decimal, ReaderMemory& memory)
      : file_(file), decimal_(decimal), memory_(memory) {}

  absl::StatusOr<NumberRows> ReadJson() && {
    SP_ASSIGN_OR_RETURN(const JsonValue root, ParsePackedJson(file_, memory_));
    for (const JsonValue& row : root.children) {
      if (row.kind != JsonKind::kArray || !row.children.empty() || !root.text.empty())
        return Invalid("{}: each row must be a list of numbers", file_.Place(row.line));
      Cells cells = SplitRow(row.text, ',');
      cells.pop_back();
      SP_RETURN_IF_ERROR(At(file_.Place(row.line), AddRow(cells, row.line)));
    }
    return Finish();
  }

  absl::StatusOr<NumberRows> ReadText() && {
    LineReader lines(file_);
    if (!NextFilledRow(lines)) return Finish();
    delimiter_ = DelimiterOf(lines.line());
    LineReader below = lines;
    Cells first = WithoutLastBlanks(SplitRow(lines.line(), delimiter_));
    const Cells second = NextFilledRow(below) ? SplitRow(below.line(), delimiter_) : Cells();
    const bool has_row_labels = HasLabelsOnBothSides(first, second);
    // A symmetric matrix with a blank diagonal repeats its first row as its first column.
    if (has_row_labels && AreNumbers(first) && first[1] != "0" && second.size() > 1 &&
        second[1].empty())
      return lines.Here(
          Invalid("this row could be labels or costs; in its first cell, write \"id\" for labels "
                  "or \"inf\" for costs"));
    if (has_row_labels || IsRowOfWords(first)) {
      SP_RETURN_IF_ERROR(memory_.Add(lines.line().size() + first.size() * sizeof(std::string)));
      rows_.column_labels.assign(first.begin() + (has_row_labels ? 1 : 0), first.end());
      rows_.width = rows_.column_labels.size();
      if (!NextFilledRow(lines)) return Finish();
    } else {
      rows_.width = WidestRow(lines);
    }
    do {
      Cells cells = SplitRow(lines.line(), delimiter_);
      if (has_row_labels && !cells.empty()) {
        SP_RETURN_IF_ERROR(memory_.Add(3 * sizeof(std::string) + cells[0].size()));
        rows_.row_labels.emplace_back(cells[0]);
        cells.erase(cells.begin());
      }
      // Some writers end each row with a delimiter.
      while (cells.size() > rows_.width && cells.back().empty()) cells.pop_back();
      SP_RETURN_IF_ERROR(lines.Here(AddRow(cells, lines.number())));
    } while (NextFilledRow(lines));
    if (!has_row_labels) SP_RETURN_IF_ERROR(RefuseBlankLines());
    rows_.may_have_header = rows_.column_labels.empty() && rows_.height() > 1 &&
                            first.size() == rows_.width && IsCountingRow(first);
    // What writes 1.0 in the other rows would not write 1 in the first.
    if (rows_.may_have_header && has_point_zero_ && !has_integer_below_)
      TakeFirstRowAsHeader(rows_);
    return Finish();
  }

 private:
  size_t WidestRow(LineReader lines) const {
    size_t width = 0;
    do {
      width = std::max(width, WithoutLastBlanks(SplitRow(lines.line(), delimiter_)).size());
    } while (NextFilledRow(lines));
    return width;
  }

  // Spreadsheets add blank rows and columns at the end, which are skipped. But once blanks are in
  // use as cells, these may be cells too. To skip an earlier row would move all that is below it.
  absl::Status RefuseBlankLines() const {
    const uint32_t top = rows_.column_labels.empty() ? 0 : rows_.lines.front();
    for (LineReader lines(file_); lines.Next();) {
      const std::string_view line = lines.line();
      if (line.find(delimiter_) == line.npos || delimiter_ == ' ' || IsCommentRow(line)) continue;
      const bool may_count =
          has_blank_cell_ || (lines.number() > top && lines.number() < rows_.lines.back());
      if (IsBlankRow(line) ? may_count
                           : has_blank_cell_ && SplitRow(line, delimiter_).size() > rows_.width)
        return lines.Here(
            Invalid("this row, or the last column, is all blank; remove it, or write \"inf\" in it "
                    "if it counts"));
    }
    return absl::OkStatus();
  }

  // "1,234" may be a thousand. As in tables, the delimiter settles it for the usual pairs.
  absl::Status CheckDecimalMark(std::string_view cell) const {
    const size_t place = cell.find_first_of(".,");
    if (place == cell.npos) return absl::OkStatus();
    const bool is_comma = cell[place] == ',';
    const bool is_clear =
        decimal_ != Decimal::kUnset
            ? is_comma == (decimal_ == Decimal::kComma)
            : cell.size() - place != 4 || cell.starts_with('0') || is_comma == (delimiter_ == ';');
    if (is_clear) return absl::OkStatus();
    return Invalid(
        "{} may have a mark between thousands; take those out, or give --decimal {} if it is the "
        "decimal mark",
        Quote(cell), is_comma ? "comma" : "point");
  }

  absl::Status AddRow(const Cells& cells, uint32_t line) {
    if (rows_.lines.empty() && rows_.width == 0) rows_.width = cells.size();
    if (rows_.width > kMaxNumbersInRow)
      return OverLimit("a row has more than {}", Count(kMaxNumbersInRow, "number"));
    if (cells.size() != rows_.width)
      return Invalid("the row has {}, but another has {}", Count(cells.size(), "number"),
                     rows_.width);
    if (rows_.values.size() + cells.size() > kMaxGridCells)
      return OverLimit("there are more than {}", Count(kMaxGridCells, "number"));
    // The lists grow by doubling.
    SP_RETURN_IF_ERROR(memory_.Add(3 * (sizeof(double) * cells.size() + sizeof(line))));
    for (size_t column = 0; column < cells.size(); ++column) {
      const std::optional<double> number = NumberOfCell(cells[column]);
      if (!number)
        return Invalid("column {}: {} is not a number", column + 1, Quote(cells[column]));
      SP_RETURN_IF_ERROR(CheckDecimalMark(cells[column]));
      rows_.values.push_back(*number);
      has_blank_cell_ |= cells[column].empty();
      has_point_zero_ |= cells[column].ends_with(".0");
      has_integer_below_ =
          has_integer_below_ || (!rows_.lines.empty() && ParseInteger(cells[column]));
    }
    rows_.lines.push_back(line);
    return absl::OkStatus();
  }

  absl::StatusOr<NumberRows> Finish() {
    if (rows_.values.empty()) return Invalid("{}: there are no rows of numbers", file_.name());
    return std::move(rows_);
  }

  const TextFile& file_;
  const Decimal decimal_;
  ReaderMemory& memory_;
  char delimiter_ = ',';
  bool has_blank_cell_ = false;
  bool has_point_zero_ = false;
  bool has_integer_below_ = false;  // Below the first row, and written without a decimal mark.
  NumberRows rows_;
};

}  // namespace

void TakeFirstRowAsHeader(NumberRows& rows) {
  for (size_t column = 0; column < rows.width; ++column)
    rows.column_labels.push_back(std::to_string(column));
  rows.values.erase(rows.values.begin(), rows.values.begin() + static_cast<ptrdiff_t>(rows.width));
  rows.lines.erase(rows.lines.begin());
  rows.may_have_header = false;
}

bool LooksLikeNumberRows(const TextFile& file) {
  if (IsJsonLists(file)) return true;
  LineReader lines(file);
  if (!NextFilledRow(lines)) return false;
  const char delimiter = DelimiterOf(lines.line());
  const Cells first = WithoutLastBlanks(SplitRow(lines.line(), delimiter));
  const Cells second = NextFilledRow(lines) ? SplitRow(lines.line(), delimiter) : Cells();
  // The nodes of a matrix may well be called "source" and "target".
  if (HasLabelsOnBothSides(first, second)) return first[0].empty() || !HasNetworkHeader(file);
  return first.size() > 1 && AreNumbers(first) && AreNumbers(second) && !HasNetworkHeader(file);
}

absl::StatusOr<NumberRows> ReadNumberRows(const TextFile& file, TableRules::Decimal decimal,
                                          ReaderMemory& memory) {
  NumberRowsBuilder builder(file, decimal, memory);
  return IsJsonLists(file) ? std::move(builder).ReadJson() : std::move(builder).ReadText();
}

}  // namespace signpost
