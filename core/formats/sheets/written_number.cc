#include "core/formats/sheets/written_number.h"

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

}  // namespace signpost
