// A rectangle of numbers, from a CSV file or from JSON's lists. What they mean is left to the
// caller.
#pragma once

#include <string>
#include <vector>

#include "core/base/reader_memory.h"
#include "core/formats/sheets/table_rules.h"
#include "core/formats/text/text_file.h"

namespace signpost {

struct NumberRows {
  size_t height() const { return lines.size(); }
  double at(size_t row, size_t column) const { return values[row * width + column]; }

  size_t width = 0;
  std::vector<double> values;   // Row by row. A blank, a null or a word for none is infinity.
  std::vector<uint32_t> lines;  // The line of each row.
  // Each of these is empty if the file has no such labels.
  std::vector<std::string> column_labels;
  std::vector<std::string> row_labels;
  // The first row is 0, 1, 2 and so on, and nothing shows whether those are labels or numbers.
  bool may_have_header = false;
};

// Makes the first row, which counts from 0, the labels of the columns.
void TakeFirstRowAsHeader(NumberRows& rows);

// Whether the file starts as rows of numbers do, with or without labels above and before them.
bool LooksLikeNumberRows(const TextFile& file);

// Fails if a cell is no number, or the rows are not equally long.
absl::StatusOr<NumberRows> ReadNumberRows(const TextFile& file, TableRules::Decimal decimal,
                                          ReaderMemory& memory);

}  // namespace signpost
