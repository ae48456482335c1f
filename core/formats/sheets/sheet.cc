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

void Sheet::AddCell(std::string_view text) {
  // EndRow refuses such a row, so there is no point in keeping the rest of it.
  if (cell_ends_.size() - 1 - First(rows_.size()) > kMaxColumns) return;
  text = TrimCell(text);
  // The two ways in which exports keep Excel from eating leading zeros.
  if (text.size() > 2 && text.starts_with("=\"") && text.ends_with('"'))
    text = text.substr(2, text.size() - 3);
  if (text.size() > 1 && text[0] == '\'' && absl::ascii_isdigit(text[1])) text.remove_prefix(1);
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
