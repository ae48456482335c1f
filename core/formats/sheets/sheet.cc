#include "core/formats/sheets/sheet.h"

#include <absl/strings/ascii.h>

#include "core/base/text.h"

namespace signpost {
namespace {

// Trims white space, and also the no-break and zero-width spaces that come with text from web
// pages.
std::string_view TrimCell(std::string_view text) {
  for (size_t size = SIZE_MAX; std::exchange(size, text.size()) != text.size();) {
    text = Trim(text);
    for (const std::string_view space : {"\u00A0", "\u202F", "\u200B", "\uFEFF"}) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

}  // namespace

std::string Sheet::NumberCell(double value, std::string_view shown) {
  std::string cell = fmt::format("{}{:.15g}", kNumberMark, value);
  if (cell.substr(1) != shown) cell.append(1, kNumberMark).append(TrimCell(shown));
  return cell;
}

bool NeedsApostrophe(std::string_view text) {
  constexpr size_t kMaxDigitsShown = 11;  // A longer number is shown with an exponent.
  constexpr std::string_view kDigits = "0123456789";
  const auto has_only = [](std::string_view part, std::string_view allowed) {
    return !part.empty() && part.find_first_not_of(allowed) == std::string_view::npos;
  };
  if (text.empty()) return false;
  if (const std::string_view size = text.substr(text[0] == '-' ? 1 : 0);
      has_only(size, "0123456789.") && ParseNumber(size)) {
    const size_t whole = std::min(size.find('.'), size.size());
    return (whole > 1 && size[0] == '0') || whole > kMaxDigitsShown;
  }
  if (has_only(text.substr(0, 1), "=+-@\t\r")) return true;
  // A date that starts with its year comes back as the same date. A bin such as 01-02-03 does not.
  const bool has_year_first =
      text.size() >= 10 && has_only(text.substr(0, 4), kDigits) && text[4] == '-' && text[7] == '-';
  if (absl::ascii_isdigit(text[0]) && has_only(text, "0123456789-/.:Ee+")) return !has_year_first;
  const std::vector<std::string_view> words = SplitWords(text, "0123456789-/ ");
  return words.size() == 1 && text.find_first_of(kDigits) != std::string_view::npos &&
         IsWordOf(Lower(words[0]), "jan feb mar march apr may jun jul aug sep sept oct nov dec");
}

std::string Sheet::AlteredCell(std::string_view kind, std::string_view value) {
  return fmt::format("{}{}{}", kind, kValueMark, value);
}

void Sheet::AddCell(std::string_view text) {
  // EndRow refuses such a row, so there is no point in keeping the rest of it.
  if (cell_ends_.size() - 1 - First(rows_.size()) > kMaxColumns) return;
  text = TrimCell(text);
  // The two ways in which exports keep Excel from eating leading zeros.
  if (text.size() > 2 && text.starts_with("=\"") && text.ends_with('"'))
    text = text.substr(2, text.size() - 3);
  if (text.size() > 1 && text[0] == '\'' &&
      (absl::ascii_isdigit(text[1]) || NeedsApostrophe(text.substr(1))))
    text.remove_prefix(1);
  if (text.empty()) {
    ++blanks_;
    return;
  }
  cell_ends_.insert(cell_ends_.end(), std::min(std::exchange(blanks_, 0), kMaxColumns),
                    text_.size());
  text_ += text;
  cell_ends_.push_back(text_.size());
}

absl::Status Sheet::EndRow(uint32_t line, bool hidden) {
  blanks_ = 0;
  const size_t end = cell_ends_.size() - 1;
  if (end == First(rows_.size())) return absl::OkStatus();
  rows_.push_back({line, static_cast<uint32_t>(end), hidden});
  if (width(rows_.size() - 1) <= kMaxColumns) return absl::OkStatus();
  return OverLimit("{}: the row has more than {}", Place(rows_.size() - 1),
                   Count(kMaxColumns, "column"));
}

std::string_view Sheet::cell(size_t row, size_t column) const {
  const std::string_view text = Shown(row, column);
  return text.starts_with('\x01') ? text.substr(0, text.find(kValueMark)) : text;
}

std::string_view Sheet::remark(size_t row, size_t column) const {
  const std::string_view text = Shown(row, column);
  if (!text.starts_with('\x01')) return text;
  return text.substr(std::min(text.find(kValueMark), text.size() - 1) + 1);
}

std::string_view Sheet::Shown(size_t row, size_t column) const {
  const std::string_view text = Stored(row, column);
  return text.starts_with(kNumberMark) ? text.substr(text.rfind(kNumberMark) + 1) : text;
}

std::optional<double> Sheet::number(size_t row, size_t column) const {
  if (!is_number(row, column)) return std::nullopt;
  const std::string_view text = Stored(row, column).substr(1);
  return ParseNumber(text.substr(0, text.find(kNumberMark)));
}

std::string_view Sheet::Stored(size_t row, size_t column) const {
  if (column >= width(row)) return {};
  const size_t index = First(row) + column;
  return std::string_view(text_).substr(cell_ends_[index],
                                        cell_ends_[index + 1] - cell_ends_[index]);
}

}  // namespace signpost
