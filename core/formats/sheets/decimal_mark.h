// Numbers as people write them: 1234.5, 1,234.5, 1.234,5 or 1 234,5.
#pragma once

#include <span>

#include "core/formats/sheets/sheet.h"
#include "core/formats/sheets/table_rules.h"

namespace signpost {

// Returns nullopt unless `text` is a finite number with this decimal mark, and any other marks
// between its thousands.
std::optional<double> ParseWrittenNumber(std::string_view text, char decimal_mark);

// Whether `text` is a number with either decimal mark.
inline bool IsWrittenNumber(std::string_view text) {
  return ParseWrittenNumber(text, '.') || ParseWrittenNumber(text, ',');
}

// How one table writes its numbers, as far as they show it.
class DecimalMark {
 public:
  DecimalMark() = default;
  // Looks at these columns, from `first_row` on, unless the mark is given.
  DecimalMark(const Sheet& sheet, size_t first_row, std::span<const size_t> columns,
              TableRules::Decimal given);

  // Returns the number in a cell. Fails if it is none, or could be read in two ways. The error does
  // not say where the cell is.
  absl::StatusOr<double> Read(const Sheet& sheet, size_t row, size_t column) const;

 private:
  char shown_ = 0;  // 0 if the numbers do not show it.
  char usual_ = 0;  // The mark to assume in such as 1.234, if none is shown; 0 if that is in doubt.
};

}  // namespace signpost
