// The rules for reading tables. ReadRules::Parse() sets them from text.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace signpost {

// What a user says of tables that their contents do not. A rule that is kUnset is left for the
// reader to work out.
struct TableRules {
  enum class Direction : uint8_t { kUnset, kOneWay, kTwoWay };
  enum class Coordinates : uint8_t { kUnset, kPlane, kDegrees };
  enum class Decimal : uint8_t { kUnset, kPoint, kComma };
  enum class HiddenRows : uint8_t { kUnset, kSkip, kRead };

  bool operator==(const TableRules&) const = default;

  // From a role to the title of its column, or to "" if it is to have none.
  std::map<std::string, std::string, std::less<>> columns;
  Direction direction = Direction::kUnset;  // For the edges whose rows do not give one.
  Coordinates coordinates = Coordinates::kUnset;
  Decimal decimal = Decimal::kUnset;
  bool skip_non_rack_bins = false;  // Otherwise a bin list with such rows is refused.
  // The sheets of a workbook to read; all visible ones, if empty.
  std::vector<std::string> sheets{};
  HiddenRows hidden_rows = HiddenRows::kUnset;
};

}  // namespace signpost
