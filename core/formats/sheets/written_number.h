// Numbers as people write them: 1234.5, 1,234.5, 1.234,5 or 1 234,5.
#pragma once

#include <optional>
#include <string_view>

namespace signpost {

// Returns nullopt unless `text` is a finite number with this decimal mark, and any other marks
// between its thousands.
std::optional<double> ParseWrittenNumber(std::string_view text, char decimal_mark);

// With either mark.
inline bool IsWrittenNumber(std::string_view text) {
  return ParseWrittenNumber(text, '.') || ParseWrittenNumber(text, ',');
}

}  // namespace signpost
