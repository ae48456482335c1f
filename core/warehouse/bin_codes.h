// How a warehouse numbers its aisles, bays and bins.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/status.h"

namespace signpost {

inline constexpr size_t kMaxSeriesLength = 10'000;

// Labels in order, such as those of a block's aisles.
using Series = std::vector<std::string>;

// Expands a range such as "A-H", "AA-AF", "01-12", "R1-R20" or "12-1". Any other text gives a
// series of itself alone. Fails if there would be more than kMaxSeriesLength labels.
absl::StatusOr<Series> ExpandRange(std::string_view text);

// Returns a key that is equal for labels that differ only in letter case and leading zeros, which
// spreadsheets lose.
std::string LabelKey(std::string_view label);

// The form of a bin's code, such as "{aisle}-{bay:2}-{level:2}", where ":2" pads a number with
// zeros to two digits. A plain value.
class CodePattern {
 public:
  enum Field : uint8_t { kAisle, kBay, kLevel, kSlot, kSide, kBlock, kFieldCount };
  using Values = std::array<std::string_view, kFieldCount>;

  // Reads a pattern, or an example such as "A-01-03": an aisle, a bay, and perhaps a level and a
  // slot. Fails if it cannot be read, or has no bay.
  static absl::StatusOr<CodePattern> Parse(std::string_view text);
  static std::string_view NameOf(Field field);

  bool Has(Field field) const;
  std::string Format(const Values& values) const;
  // Calls `found` for each way to cut `code` into values that `fits` takes.
  void Match(std::string_view code, const std::function<bool(Field, std::string_view)>& fits,
             const std::function<void(const Values&)>& found) const;

 private:
  struct Part {
    std::string before;
    Field field;
    size_t digits;
  };

  static absl::StatusOr<CodePattern> FromExample(std::string_view example);
  static absl::StatusOr<CodePattern> FromFields(std::string_view text);

  std::vector<Part> parts_;
  std::string after_;
};

}  // namespace signpost
