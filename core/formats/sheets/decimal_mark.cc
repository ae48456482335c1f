#include "core/formats/sheets/decimal_mark.h"

#include "core/formats/sheets/written_number.h"

namespace signpost {

DecimalMark::DecimalMark(const Sheet& sheet, size_t first_row, std::span<const size_t> columns,
                         TableRules::Decimal given) {
  if (given != TableRules::Decimal::kUnset) {
    shown_ = given == TableRules::Decimal::kPoint ? '.' : ',';
    return;
  }
  bool marks_differ = false;
  bool looks_like_thousands = false;
  for (const size_t column : columns) {
    bool has_bare_hundreds = false;
    bool has_final_zero = false;
    for (size_t row = first_row; row < sheet.row_count(); ++row) {
      const std::string_view text = sheet.cell(row, column);
      if (sheet.is_number(row, column)) continue;
      if (text.find_first_of(".,") == std::string_view::npos) {
        has_bare_hundreds |= text.size() == 3;
        continue;
      }
      has_final_zero |= text.ends_with('0');
      const bool by_point = ParseWrittenNumber(text, '.').has_value();
      if (by_point == ParseWrittenNumber(text, ',').has_value()) continue;
      const char mark = by_point ? '.' : ',';
      marks_differ |= shown_ != 0 && shown_ != mark;
      shown_ = mark;
    }
    // Whoever writes 1.200 for 1.2 does not write 950 for 950.
    looks_like_thousands |= has_bare_hundreds && has_final_zero;
  }
  if (marks_differ) shown_ = 0;
  // Semicolons go with decimal commas, and commas with points. Tabs and bars go with either.
  if (marks_differ || looks_like_thousands) return;
  if (sheet.delimiter() == ';') usual_ = ',';
  if (sheet.delimiter() == ',' || sheet.delimiter() == 0) usual_ = '.';
}

absl::StatusOr<double> DecimalMark::Read(const Sheet& sheet, size_t row, size_t column) const {
  if (const std::optional<double> value = sheet.number(row, column)) return *value;
  const std::string_view text = sheet.cell(row, column);
  const std::optional<double> by_point =
      shown_ == ',' ? std::nullopt : ParseWrittenNumber(text, '.');
  if (by_point && text.find_first_of(".,") == std::string_view::npos) return *by_point;
  const std::optional<double> by_comma =
      shown_ == '.' ? std::nullopt : ParseWrittenNumber(text, ',');
  if (!by_point && !by_comma) return Invalid("it must be a number, without a unit");
  if (!by_point || !by_comma) return by_point ? *by_point : *by_comma;
  if (usual_ != 0 && text.find(usual_) != std::string_view::npos)
    return usual_ == '.' ? *by_point : *by_comma;
  return Invalid("that could mean {} or {}, so say which with --decimal point or --decimal comma",
                 *by_point, *by_comma);
}

}  // namespace signpost
