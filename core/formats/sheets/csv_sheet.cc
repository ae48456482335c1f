#include <csv.h>

#include "core/formats/sheets/sheet.h"

namespace signpost {
namespace {

// Reads one CSV file into a Sheet. Unless it is `strict`, a stray quote is taken as text.
class CsvReader {
 public:
  CsvReader(const TextFile& file, char delimiter, bool strict)
      : file_(file), sheet_(file.name(), delimiter) {
    csv_init(&parser_, strict ? CSV_STRICT | CSV_STRICT_FINI : CSV_STRICT_FINI);
    csv_set_delim(&parser_, delimiter);
    csv_set_space_func(&parser_, [](unsigned char c) { return c == ' ' ? 1 : 0; });
    csv_set_blk_size(&parser_, size_t{1} << 20);  // Its buffer grows by this much at a time.
  }
  CsvReader(const CsvReader&) = delete;
  CsvReader& operator=(const CsvReader&) = delete;
  ~CsvReader() { csv_free(&parser_); }

  absl::StatusOr<Sheet> Read(size_t max_rows) {
    for (LineReader lines(file_); status_.ok() && lines.Next();) {
      if (sheet_.row_count() == max_rows) return std::move(sheet_);
      spans_lines_ |= in_row_;
      if (!in_row_) first_line_ = lines.number();
      in_row_ |= lines.line().find_first_not_of(' ') != std::string_view::npos;
      if (!Feed(lines.line()) || !Feed("\n")) return BadQuotes();
    }
    SP_RETURN_IF_ERROR(status_);
    if (csv_fini(&parser_, OnCell, OnRow, this) != 0) return BadQuotes();
    return std::move(sheet_);
  }

  bool spans_lines() const { return spans_lines_; }

 private:
  static void OnCell(void* text, size_t size, void* reader) {
    static_cast<CsvReader*>(reader)->sheet_.AddCell({static_cast<const char*>(text), size});
  }
  static void OnRow(int /*ending*/, void* data) {
    CsvReader& reader = *static_cast<CsvReader*>(data);
    reader.status_.Update(reader.sheet_.EndRow(reader.first_line_));
    reader.in_row_ = false;
  }

  bool Feed(std::string_view text) {
    return csv_parse(&parser_, text.data(), text.size(), OnCell, OnRow, this) == text.size();
  }
  absl::Status BadQuotes() const {
    return Invalid(
        "{}: a quote is left open or stands within a cell; put the whole cell in quotes, and "
        "double those inside it",
        file_.Place(first_line_));
  }

  const TextFile& file_;
  Sheet sheet_;
  csv_parser parser_{};
  absl::Status status_;
  uint32_t first_line_ = 1;  // The line on which the current row began.
  bool in_row_ = false;
  bool spans_lines_ = false;
};

}  // namespace

// A stray quote, as in `12" pipe`, does no harm unless it makes a cell swallow the rows after it.
absl::StatusOr<Sheet> ReadCsv(const TextFile& file, char delimiter, size_t max_rows) {
  {
    CsvReader lenient(file, delimiter, /*strict=*/false);
    absl::StatusOr<Sheet> sheet = lenient.Read(max_rows);
    if (!lenient.spans_lines() || max_rows != SIZE_MAX) return sheet;
  }
  return CsvReader(file, delimiter, /*strict=*/true).Read(max_rows);
}

}  // namespace signpost
