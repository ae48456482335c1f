#include "core/formats/sheets/decimal_mark.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "core/base/text.h"

namespace signpost {
namespace {

// Removes the first of `marks` that `text` starts with.
bool Skip(std::string_view& text, std::initializer_list<std::string_view> marks) {
  const auto* mark =
      std::ranges::find_if(marks, [&](std::string_view each) { return text.starts_with(each); });
  if (mark != marks.end()) text.remove_prefix(mark->size());
  return mark != marks.end();
}

std::string_view TakeDigits(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return digits;
}

}  // namespace

std::optional<double> ParseWrittenNumber(std::string_view text, char decimal_mark) {
  std::string plain = Skip(text, {"-", "\u2212"}) ? "-" : "";
  if (plain.empty()) Skip(text, {"+"});
  const std::string_view lead = TakeDigits(text);
  plain += lead;
  while (Skip(text, {decimal_mark == '.' ? "," : ".", " ", "'", "\u2019", "\u00A0", "\u202F"})) {
    const std::string_view group = TakeDigits(text);
    if (lead.empty() || lead.size() > 3 || lead[0] == '0' || group.size() != 3) return std::nullopt;
    plain += group;
  }
  if (Skip(text, {{&decimal_mark, 1}})) plain.append(".").append(TakeDigits(text));
  if (!text.empty() && text[0] != 'e' && text[0] != 'E') return std::nullopt;
  const std::optional<double> number = ParseNumber(plain.append(text));
  return number && std::isfinite(*number) ? number : std::nullopt;
}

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
