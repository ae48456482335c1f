// The title of a column, however it is spelt.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace signpost {

// A unit of measure that a title or a cell names.
struct Unit {
  enum class Kind : uint8_t { kLength, kTime, kDegrees, kOther };

  // Returns the unit for a lower-case word, such as "ft" or "miles", or nullopt if it is none.
  static std::optional<Unit> Named(std::string_view word);
  static Unit Metre() { return *Named("m"); }

  bool operator==(const Unit&) const = default;

  std::string_view name;  // In the plural.
  Kind kind;
  double size;  // In metres or seconds.
};

// A title, split into its words and its unit, so that "Edge length (ft)", "edgeLengthInFeet" and
// "EDGE_LENGTH_FT" are all alike.
struct Title {
  explicit Title(std::string_view text);

  // Whether it has one of these words, which are parted by spaces.
  bool HasWordOf(std::string_view wanted) const;

  // In lower case, without the unit and what is in brackets.
  std::vector<std::string> words;
  std::string folded;  // The words, joined. A colon stays, since it marks a caption and no title.
  std::string core;    // `folded` without words that say nothing, such as "edge".
  std::optional<Unit> unit;
};

}  // namespace signpost
