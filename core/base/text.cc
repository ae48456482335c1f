#include "core/base/text.h"

#include <absl/algorithm/container.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <utf8.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>
#include <utility>

namespace signpost {
namespace {

// Some builds of Abseil have a string_view of their own.
absl::string_view ToAbsl(std::string_view text) { return {text.data(), text.size()}; }

template <class T>
std::optional<T> ParseWhole(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  T value{};
  const char* last = std::to_address(text.end());
  const auto [end, error] = std::from_chars(std::to_address(text.begin()), last, value);
  if (error != std::errc() || end != last) return std::nullopt;
  return value;
}

// Levenshtein distance. `a` is in lower case already, and the case of `b` is ignored.
size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t replace = diagonal + (letter == absl::ascii_tolower(b[j - 1]) ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replace, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

// Returns the bytes in a unit. "k", "ki" and "kib" are 1,024, and "kb" is 1,000. The units that
// start with "m", "g" and "t" are powers of those.
std::optional<double> BytesOfUnit(std::string_view unit) {
  if (unit.empty() || unit == "b") return 1;
  const size_t power = std::string_view("kmgt").find(unit[0]) + 1;  // 0 for any other letter.
  const std::string_view ending = unit.substr(1);
  const bool is_binary = ending.empty() || ending == "i" || ending == "ib";
  if (power == 0 || (!is_binary && ending != "b")) return std::nullopt;
  return std::pow(is_binary ? 1024 : 1000, power);
}

}  // namespace

size_t Utf8Length(std::string_view text) {
  const std::string_view head = text.substr(0, 4);  // No character is longer.
  if (utf8::find_invalid(head.begin(), head.end()) == head.begin()) return 0;
  auto next = head.begin();
  utf8::unchecked::next(next);
  return next - head.begin();
}

bool IsUtf8(std::string_view text) { return utf8::is_valid(text.begin(), text.end()); }

std::string Printable(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const auto lead = static_cast<uint8_t>(text[0]);
    size_t length = absl::ascii_isascii(lead) ? 1 : Utf8Length(text);
    const bool c1_control = length == 2 && lead == 0xC2 && static_cast<uint8_t>(text[1]) < 0xA0;
    if (length == 0 || absl::ascii_iscntrl(lead) || c1_control) {
      out += fmt::format("\\x{:02x}", lead);
      length = 1;
    } else {
      out += text.substr(0, length);
    }
    text.remove_prefix(length);
  }
  return out;
}

std::string Quote(std::string_view text) {
  size_t length = std::min<size_t>(text.size(), 80);
  // Cut between characters, not inside one.
  while (length < text.size() && length > 76 && (text[length] & 0xC0) == 0x80) --length;
  return fmt::format("\"{}{}\"", Printable(text.substr(0, length)),
                     length < text.size() ? "..." : "");
}

std::string_view Trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  const size_t first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kSpace) - first + 1);
}

std::string Lower(std::string_view text) { return absl::AsciiStrToLower(ToAbsl(text)); }

std::string FoldKeyword(std::string_view text) {
  std::string out = Lower(text);
  std::erase_if(out, [](char c) { return c == '_' || c == '-' || c == ' '; });
  return out;
}

void SplitWords(std::string_view text, std::string_view separators,
                std::vector<std::string_view>& words) {
  constexpr size_t kMaxWords = 100'000;
  words.clear();
  for (const absl::string_view word :
       absl::StrSplit(ToAbsl(text), absl::ByAnyChar(ToAbsl(separators)), absl::SkipEmpty())) {
    words.emplace_back(word.data(), word.size());
    if (words.size() == kMaxWords) {
      words.back() = text.substr(word.data() - text.data());
      return;
    }
  }
}

std::vector<std::string_view> SplitWords(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> words;
  SplitWords(text, separators, words);
  return words;
}

bool IsWordOf(std::string_view word, std::string_view list) {
  return absl::c_linear_search(absl::StrSplit(ToAbsl(list), ' '), ToAbsl(word));
}

std::optional<int64_t> ParseInteger(std::string_view text) { return ParseWhole<int64_t>(text); }

std::optional<double> ParseNumber(std::string_view text) { return ParseWhole<double>(text); }

std::optional<uint64_t> ParseBytes(std::string_view text) {
  const size_t digits = std::min(text.find_first_not_of("0123456789."), text.size());
  const std::optional<double> number = ParseNumber(text.substr(0, digits));
  const std::optional<double> unit = BytesOfUnit(Lower(Trim(text.substr(digits))));
  if (!number || !unit || *number * *unit >= 0x1p62) return std::nullopt;
  return static_cast<uint64_t>(*number * *unit);
}

std::string FormatBytes(uint64_t bytes) {
  if (bytes < 1024) return fmt::format("{} B", bytes);
  constexpr std::array<std::string_view, 4> kUnits = {"KiB", "MiB", "GiB", "TiB"};
  double size = static_cast<double>(bytes) / 1024;
  size_t unit = 0;
  for (; size >= 1024 && unit + 1 < kUnits.size(); ++unit) size /= 1024;
  return fmt::format("{:.1f} {}", size, kUnits[unit]);
}

std::string FormatCount(uint64_t count) { return fmt::format("{}", fmt::group_digits(count)); }

std::string Count(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", FormatCount(count), noun, count == 1 ? "" : "s");
}

SpellingHint::SpellingHint(std::string_view typed)
    : typed_(Lower(typed)), best_distance_(std::min<size_t>(typed.size() / 3, 2) + 1) {}

void SpellingHint::Consider(std::string_view candidate) {
  const size_t longer = std::max(candidate.size(), typed_.size());
  if (longer > 64 || longer - std::min(candidate.size(), typed_.size()) >= best_distance_) return;
  if (const size_t distance = EditDistance(typed_, candidate); distance < best_distance_) {
    best_distance_ = distance;
    best_ = candidate;
  }
}

std::string DidYouMean(std::string_view guess) {
  return guess.empty() ? "" : fmt::format("; did you mean {}?", Quote(guess));
}

std::string QuoteForJson(std::string_view text) { return nlohmann::json(Printable(text)).dump(); }

}  // namespace signpost
