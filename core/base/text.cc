#include "core/base/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <numeric>
#include <utility>

namespace signpost {
namespace {

char LowerAscii(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

template <class T>
std::optional<T> ParseWhole(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  T value{};
  const char* last = std::to_address(text.end());
  const auto [end, error] = std::from_chars(std::to_address(text.begin()), last, value);
  if (error != std::errc() || end != last) return std::nullopt;
  return value;
}

size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t replace = diagonal + (letter == LowerAscii(b[j - 1]) ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replace, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

size_t Utf8Length(std::string_view text) {
  if (text.empty()) return 0;
  const auto lead = static_cast<uint8_t>(text[0]);
  if (lead < 0x80) return 1;
  if (lead < 0xC2 || lead > 0xF4) return 0;
  const size_t length = lead < 0xE0 ? 2 : (lead < 0xF0 ? 3 : 4);
  if (text.size() < length) return 0;
  uint32_t code = lead & (0x7FU >> length);
  for (size_t i = 1; i < length; ++i) {
    const auto byte = static_cast<uint8_t>(text[i]);
    if ((byte & 0xC0) != 0x80) return 0;
    code = code << 6 | (byte & 0x3F);
  }
  constexpr std::array<uint32_t, 5> kSmallest = {0, 0, 0x80, 0x800, 0x10000};
  const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
  return code < kSmallest[length] || code > 0x10FFFF || surrogate ? 0 : length;
}

bool IsUtf8(std::string_view text) {
  while (!text.empty()) {
    const size_t length = Utf8Length(text);
    if (length == 0) return false;
    text.remove_prefix(length);
  }
  return true;
}

std::string Printable(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    size_t length = Utf8Length(text);
    const auto lead = static_cast<uint8_t>(text[0]);
    const bool c1_control = length == 2 && lead == 0xC2 && static_cast<uint8_t>(text[1]) < 0xA0;
    if (length == 0 || lead < 0x20 || lead == 0x7F || c1_control) {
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

std::string Lower(std::string_view text) {
  std::string out(text);
  std::ranges::transform(out, out.begin(), LowerAscii);
  return out;
}

std::string FoldKeyword(std::string_view text) {
  std::string out = Lower(text);
  std::erase_if(out, [](char c) { return c == '_' || c == '-' || c == ' '; });
  return out;
}

void SplitWords(std::string_view text, std::string_view separators,
                std::vector<std::string_view>& words) {
  constexpr size_t kMostWords = 100'000;
  words.clear();
  size_t first = text.find_first_not_of(separators);
  while (first != std::string_view::npos) {
    const size_t last = words.size() + 1 < kMostWords ? text.find_first_of(separators, first)
                                                      : std::string_view::npos;
    words.push_back(text.substr(first, last - first));
    first = text.find_first_not_of(separators, last);
  }
}

std::optional<int64_t> ParseInteger(std::string_view text) { return ParseWhole<int64_t>(text); }

std::optional<double> ParseNumber(std::string_view text) { return ParseWhole<double>(text); }

std::optional<uint64_t> ParseBytes(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, double>, 18> kUnits = {{
      {"", 1},
      {"b", 1},
      {"k", 0x1p10},
      {"ki", 0x1p10},
      {"kib", 0x1p10},
      {"kb", 1e3},
      {"m", 0x1p20},
      {"mi", 0x1p20},
      {"mib", 0x1p20},
      {"mb", 1e6},
      {"g", 0x1p30},
      {"gi", 0x1p30},
      {"gib", 0x1p30},
      {"gb", 1e9},
      {"t", 0x1p40},
      {"ti", 0x1p40},
      {"tib", 0x1p40},
      {"tb", 1e12},
  }};
  const size_t digits = std::min(text.find_first_not_of("0123456789."), text.size());
  const std::optional<double> number = ParseNumber(text.substr(0, digits));
  const std::string unit = Lower(Trim(text.substr(digits)));
  for (const auto& [name, factor] : kUnits) {
    if (number && name == unit && *number * factor < 0x1p62) {
      return static_cast<uint64_t>(*number * factor);
    }
  }
  return std::nullopt;
}

std::string FormatBytes(uint64_t bytes) {
  if (bytes < 1024) return fmt::format("{} B", bytes);
  constexpr std::array<std::string_view, 4> kUnits = {"KiB", "MiB", "GiB", "TiB"};
  double size = static_cast<double>(bytes) / 1024;
  size_t unit = 0;
  for (; size >= 1024 && unit + 1 < kUnits.size(); ++unit) size /= 1024;
  return fmt::format("{:.1f} {}", size, kUnits[unit]);
}

std::string FormatCount(uint64_t count) {
  std::string digits = std::to_string(count);
  for (size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, ",");
  return digits;
}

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

std::string QuoteForJson(std::string_view text) {
  std::string json = "\"";
  for (const char c : Printable(text)) {
    if (c == '"' || c == '\\') json += '\\';
    json += c;
  }
  return json + "\"";
}

}  // namespace signpost
