#include "core/warehouse/bin_codes.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "core/base/text.h"

namespace signpost {
namespace {

constexpr size_t kMaxValueLength = 16;  // The most characters in one field of a code.

bool IsNumber(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, absl::ascii_isdigit);
}

std::string Padded(std::string_view text, size_t digits) {
  return std::string(IsNumber(text) ? digits - std::min(digits, text.size()) : 0, '0').append(text);
}

// One end of a range: a number after any prefix, or up to three letters, counted as columns of a
// spreadsheet are.
struct RangeEnd {
  static std::optional<RangeEnd> Of(std::string_view text) {
    const size_t prefix = text.find_last_not_of("0123456789") + 1;
    if (prefix < text.size() && text.size() - prefix < 10)
      return RangeEnd{text.substr(0, prefix), *ParseInteger(text.substr(prefix)),
                      text[prefix] == '0' ? text.size() - prefix : 0, 0};
    if (text.empty() || text.size() > 3 || !std::ranges::all_of(text, absl::ascii_isalpha))
      return std::nullopt;
    RangeEnd end{"", 0, 0, text[0] < 'a' ? 'A' : 'a'};
    for (const char letter : Lower(text)) end.number = 26 * end.number + (letter - 'a' + 1);
    return end;
  }

  std::string Format(int64_t value) const {
    if (first_letter == 0) return std::string(prefix) + Padded(std::to_string(value), digits);
    std::string letters;
    for (; value > 0; value = (value - 1) / 26)
      letters.insert(0, 1, static_cast<char>(first_letter + (value - 1) % 26));
    return letters;
  }

  std::string_view prefix;
  int64_t number;
  size_t digits;
  char first_letter;  // 0 for a number.
};

}  // namespace

absl::StatusOr<Series> ExpandRange(std::string_view text) {
  const size_t dots = text.find("..");
  const size_t cut = dots != std::string_view::npos ? dots : text.find('-');
  if (cut == std::string_view::npos) return Series{std::string(text)};
  std::optional<RangeEnd> first = RangeEnd::Of(Trim(text.substr(0, cut)));
  const std::optional<RangeEnd> last = RangeEnd::Of(Trim(text.substr(cut + (cut == dots ? 2 : 1))));
  if (!first || !last || first->prefix != last->prefix || first->first_letter != last->first_letter)
    return Series{std::string(text)};
  const int64_t count = std::abs(last->number - first->number) + 1;
  if (std::cmp_greater(count, kMaxSeriesLength))
    return OverLimit("{} is more than {}", Quote(text), Count(kMaxSeriesLength, "label"));
  first->digits = std::max(first->digits, last->digits);
  Series series;
  for (int64_t i = 0; i < count; ++i)
    series.push_back(first->Format(first->number + (last->number < first->number ? -i : i)));
  return series;
}

std::string LabelKey(std::string_view label) {
  if (label.ends_with(".0") && IsNumber(label.substr(0, label.size() - 2))) label.remove_suffix(2);
  while (IsNumber(label) && label.size() > 1 && label[0] == '0') label.remove_prefix(1);
  return Lower(label);
}

std::string_view CodePattern::NameOf(Field field) {
  return std::array{"aisle", "bay", "level", "slot", "side", "block"}[field];
}

absl::StatusOr<CodePattern> CodePattern::Parse(std::string_view text) {
  SP_ASSIGN_OR_RETURN(CodePattern pattern, text.find('{') == std::string_view::npos
                                               ? FromExample(text)
                                               : FromFields(text));
  if (pattern.Has(kBay)) return pattern;
  return Invalid("cannot tell the bay in {}; write it like \"{{aisle}}-{{bay:2}}-{{level:2}}\"",
                 Quote(text));
}

absl::StatusOr<CodePattern> CodePattern::FromExample(std::string_view example) {
  CodePattern pattern;
  for (size_t next = 0; next < example.size();) {
    const size_t first = next++;
    if (!absl::ascii_isalnum(example[first])) {
      pattern.after_ += example[first];
      continue;
    }
    while (next < example.size() && absl::ascii_isalnum(example[next])) ++next;
    if (pattern.parts_.size() > kSlot) return CodePattern();
    pattern.parts_.push_back({std::exchange(pattern.after_, ""),
                              static_cast<Field>(pattern.parts_.size()), next - first});
  }
  return pattern;
}

absl::StatusOr<CodePattern> CodePattern::FromFields(std::string_view text) {
  CodePattern pattern;
  for (size_t open = 0; (open = text.find('{')) != std::string_view::npos;) {
    const size_t close = text.find('}', open);
    const std::string_view inside = text.substr(open + 1, close - open - 1);
    const std::string name = Lower(inside.substr(0, inside.find(':')));
    const std::optional<int64_t> digits =
        name.size() == inside.size() ? 0 : ParseInteger(inside.substr(name.size() + 1));
    Field field = kAisle;
    while (field < kFieldCount && NameOf(field) != name) field = static_cast<Field>(field + 1);
    if (close == std::string_view::npos || field == kFieldCount || !digits || *digits < 0 ||
        *digits > 9 || pattern.Has(field)) {
      return Invalid(
          "cannot read {}; use each of {{aisle}}, {{bay}}, {{level}}, {{slot}}, {{side}} and "
          "{{block}} at most once, or {{bay:2}} for two digits",
          Quote(text.substr(open, close - open + 1)));
    }
    pattern.parts_.push_back(
        {std::string(text.substr(0, open)), field, static_cast<size_t>(*digits)});
    text.remove_prefix(close + 1);
  }
  pattern.after_ = text;
  return pattern;
}

bool CodePattern::Has(Field field) const {
  return std::ranges::count(parts_, field, &Part::field) > 0;
}

std::string CodePattern::Format(const Values& values) const {
  std::string code;
  for (const Part& part : parts_) code += part.before + Padded(values[part.field], part.digits);
  return code + after_;
}

void CodePattern::Match(std::string_view code,
                        const std::function<bool(Field, std::string_view)>& fits,
                        const std::function<void(const Values&)>& found) const {
  Values values;
  const auto match = [&](const auto& match_rest, size_t index, std::string_view rest) -> void {
    const std::string& fixed = index == parts_.size() ? after_ : parts_[index].before;
    if (Lower(rest.substr(0, fixed.size())) != Lower(fixed)) return;
    rest.remove_prefix(fixed.size());
    if (index == parts_.size() && rest.empty()) found(values);
    if (index == parts_.size()) return;
    const Part& part = parts_[index];
    // Where two numbers touch, only their widths can part them.
    const bool touches = (index > 0 && fixed.empty()) ||
                         (index + 1 < parts_.size() && parts_[index + 1].before.empty());
    for (size_t size = 1; size <= std::min(rest.size(), kMaxValueLength); ++size) {
      const std::string_view value = values[part.field] = rest.substr(0, size);
      const bool too_short = touches && IsNumber(value) && size < part.digits;
      if (!too_short && fits(part.field, value))
        match_rest(match_rest, index + 1, rest.substr(size));
    }
  };
  match(match, 0, code);
}

}  // namespace signpost
