#include "core/formats/sheets/title.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>

#include "core/base/text.h"

namespace signpost {
namespace {

using Kind = Unit::Kind;

constexpr std::array<std::pair<Unit, std::string_view>, 16> kUnits = {{
    {{"metres", Kind::kLength, 1}, "m meter meters metre metres mtr"},
    {{"kilometres", Kind::kLength, 1000}, "km kilometer kilometers kilometre kilometres"},
    {{"centimetres", Kind::kLength, 0.01}, "cm centimeter centimeters centimetre centimetres"},
    {{"millimetres", Kind::kLength, 0.001}, "mm millimeter millimeters millimetre millimetres"},
    {{"feet", Kind::kLength, 0.3048}, "ft feet foot"},
    {{"inches", Kind::kLength, 0.0254}, "in inch inches"},
    {{"yards", Kind::kLength, 0.9144}, "yd yds yard yards"},
    {{"miles", Kind::kLength, 1609.344}, "mi mile miles"},
    {{"seconds", Kind::kTime, 1}, "s sec secs second seconds"},
    {{"milliseconds", Kind::kTime, 0.001}, "ms millis millisecond milliseconds"},
    {{"minutes", Kind::kTime, 60}, "min mins minute minutes"},
    {{"hours", Kind::kTime, 3600}, "h hr hrs hour hours"},
    {{"degrees", Kind::kDegrees, 1}, "deg degree degrees \u00B0"},
    {{"kilograms", Kind::kOther, 1}, "kg kgs kilogram kilograms g"},
    {{"tonnes", Kind::kOther, 1}, "t ton tons tonne tonnes"},
    {{"pounds", Kind::kOther, 1}, "lb lbs pound pounds oz"},
}};

constexpr std::string_view kIdleWords =
    "edge link arc segment path route travel walk walking node the of coord coordinate pos "
    "position point pose no nr number";

// Words end at punctuation, and where a capital follows a small letter.
std::vector<std::string> WordsOf(std::string_view text) {
  const auto is_capital = [](char c) { return c >= 'A' && c <= 'Z'; };
  std::vector<std::string> words(1);
  char last = 0;
  for (const char c : text) {
    const bool is_kept =
        absl::ascii_isalnum(c) || c == ':' || static_cast<unsigned char>(c) >= 0x80;
    if (!is_kept || (is_capital(c) && absl::ascii_isalpha(last) && !is_capital(last)))
      words.emplace_back();
    if (is_kept) words.back() += Lower({&c, 1});
    last = c;
  }
  std::erase(words, "");
  return words;
}

// "lengthinfeet" as "length" and "feet".
void SplitOffUnit(std::vector<std::string>& words) {
  for (const std::string stem : {"lengthin", "distancein", "length", "distance", "dist", "width"}) {
    if (!words.back().starts_with(stem) || !Unit::Named(words.back().substr(stem.size()))) continue;
    const std::string unit = words.back().substr(stem.size());
    words.back() = stem.ends_with("in") ? stem.substr(0, stem.size() - 2) : stem;
    words.push_back(unit);
    return;
  }
}

}  // namespace

std::optional<Unit> Unit::Named(std::string_view word) {
  for (const auto& [unit, spellings] : kUnits) {
    if (IsWordOf(word, spellings)) return unit;
  }
  return std::nullopt;
}

Title::Title(std::string_view text) {
  constexpr size_t kMaxTitleLength = 200;
  text = text.substr(0, kMaxTitleLength);
  const size_t bracket = std::min(text.find_first_of("([", 1), text.size());
  // "UoM" is one word, and its "M" no unit.
  words = WordsOf(bracket <= 3 ? Lower(text.substr(0, bracket)) : text.substr(0, bracket));
  if (words.empty()) return;
  SplitOffUnit(words);
  if (std::vector<std::string> inside = WordsOf(text.substr(bracket)); !inside.empty()) {
    // "km/h" is neither a length nor a time.
    if (inside.size() == 1 || inside[0] == "in") unit = Unit::Named(inside.back());
    // Whatever a weight is measured in, if that is no length or time, it is a load.
    if (!unit && words.back() == "weight") unit = Unit{"", Kind::kOther, 1};
  } else if (words.size() > 1 || words[0].size() > 3) {
    unit = Unit::Named(words.back());
    // In "length_min", that is no minute.
    if (unit && unit->kind == Kind::kTime && HasWordOf("length len distance dist width"))
      unit.reset();
    if (unit && words.size() > 1) words.pop_back();
    if (unit && words.size() > 1 && words.back() == "in") words.pop_back();
  }
  for (const std::string& word : words) {
    folded += word;
    if (!IsWordOf(word, kIdleWords)) core += word;
  }
}

bool Title::HasWordOf(std::string_view wanted) const {
  return std::ranges::any_of(words,
                             [&](const std::string& word) { return IsWordOf(word, wanted); });
}

}  // namespace signpost
