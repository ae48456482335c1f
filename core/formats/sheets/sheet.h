// Rows of cells, as a CSV file or a page of a workbook holds them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/memory_budget.h"
#include "core/formats/text/text_file.h"

namespace signpost {

inline constexpr size_t kMaxColumns = 1'000;
// The most that a workbook may unpack to.
inline constexpr size_t kMaxUnzippedBytes = size_t{512} << 20;

// The cells of one table, as text. Fill it with AddCell() and EndRow(). It keeps no blank rows, and
// no white space around a cell. Const use is thread-safe.
class Sheet {
 public:
  // What a spreadsheet has put in the place of what was typed. Reading such a cell is an error.
  // Each starts with the byte 1.
  static constexpr std::string_view kDate = "\001a date";
  static constexpr std::string_view kFailedFormula = "\001a formula without a value";
  static constexpr std::string_view kUncalculated = "\001a formula that was never calculated";
  static constexpr std::string_view kRounded = "\001a number too long for a spreadsheet";

  // For AddCell: kDate or kRounded, with the value as text for remark().
  static std::string AlteredCell(std::string_view kind, std::string_view value);
  // For AddCell: a number that a workbook holds, and the text that its format makes of it.
  static std::string NumberCell(double value, std::string_view shown);

  // `delimiter` is 0 for a workbook.
  Sheet(std::string name, char delimiter, bool hidden = false)
      : name_(std::move(name)), delimiter_(delimiter), hidden_(hidden) {}

  void AddCell(std::string_view text);
  // Fails if the row has too many cells.
  absl::Status EndRow(uint32_t line, bool hidden = false);

  const std::string& name() const { return name_; }
  // For a workbook, whose sheets have names like "file[tab]".
  std::string tab() const {
    const size_t start = name_.rfind('[') + 1;
    return name_.substr(start, name_.size() - start - 1);
  }
  char delimiter() const { return delimiter_; }
  // Whether its workbook hides it. It then has no rows.
  bool hidden() const { return hidden_; }
  size_t row_count() const { return rows_.size(); }
  // Returns the number of cells in the row, up to the last that is not empty.
  size_t width(size_t row) const { return rows_[row].end - First(row); }
  // Returns the cell as it is shown, which is how to read a code or a name. It is empty past the
  // end of the row.
  std::string_view cell(size_t row, size_t column) const;
  // Like cell(), for text that is only shown. A date is as ISO 8601 has it, and a formula without a
  // value is empty.
  std::string_view remark(size_t row, size_t column) const;
  // The value behind a workbook's cell that is shown as more than plain digits: as 1.5 whatever the
  // table's decimal mark is, as "12 m", or as a time. Other cells have only their text.
  std::optional<double> number(size_t row, size_t column) const;
  bool is_number(size_t row, size_t column) const {
    return Stored(row, column).starts_with(kNumberMark);
  }
  bool is_hidden(size_t row) const { return rows_[row].hidden; }
  uint32_t line(size_t row) const { return rows_[row].line; }
  std::string Place(size_t row) const { return fmt::format("{}:{}", name_, line(row)); }

 private:
  // A number is stored as this mark and its value, and then the mark and its text if that differs.
  static constexpr char kNumberMark = '\x02';
  static constexpr char kValueMark = '\x03';  // Between the two parts of an AlteredCell().

  struct Row {
    uint32_t line;
    uint32_t end;  // In cell_ends_.
    bool hidden;
  };

  std::string_view Stored(size_t row, size_t column) const;
  std::string_view Shown(size_t row, size_t column) const;
  size_t First(size_t row) const { return row == 0 ? 0 : rows_[row - 1].end; }

  std::string name_;
  char delimiter_;
  bool hidden_;
  std::string text_;
  std::vector<uint32_t> cell_ends_ = {0};  // In text_, after the start of the first cell.
  std::vector<Row> rows_;
  size_t blanks_ = 0;  // Cells that are stored only if a filled one follows them.
};

// Whether a spreadsheet that opens a CSV file would run this cell as a formula, or turn it into a
// number or a date that reads differently. An apostrophe before it prevents that, and Sheet takes
// it off again.
bool NeedsApostrophe(std::string_view text);

// Reads up to `max_rows` rows of a CSV file. Fails on broken quotes, or a row with too many cells.
absl::StatusOr<Sheet> ReadCsv(const TextFile& file, char delimiter, size_t max_rows = SIZE_MAX);

// Whether `bytes` starts as a zip archive does, which an .xlsx file is.
bool IsWorkbook(std::string_view bytes);

// Reads the sheets of an .xlsx file, and grows `memory` by what that takes.
absl::StatusOr<std::vector<Sheet>> ReadWorkbook(const std::string& name, std::string_view bytes,
                                                Reservation& memory);

}  // namespace signpost
