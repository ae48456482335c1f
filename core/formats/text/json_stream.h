// Parses JSON and YAML into trees whose values know their lines. The trees count in a ReaderMemory,
// and errors name the file.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/reader_memory.h"
#include "core/formats/text/text_file.h"

namespace signpost {

enum class JsonKind : uint8_t { kNull, kBool, kNumber, kString, kArray, kObject };

// A JSON value that knows its line. Objects keep their order and any repeated keys.
struct JsonValue {
  JsonKind kind = JsonKind::kNull;
  uint32_t line = 0;
  std::string key{};                  // If it is a member of an object.
  std::string text{};                 // A scalar's value. That of a number is exact.
  std::vector<JsonValue> children{};  // An array's items, or an object's members.

  // The value as an error message would name it.
  std::string Describe() const;
  // About the most that it takes without its children: in a list that grows by doubling, and as a
  // reader copies it from there.
  size_t PeakBytes() const { return 3 * (sizeof(JsonValue) + key.size() + text.size()); }
};

// Called with each item of each array that is a member of the top-level object.
using JsonItemReader =
    std::function<absl::Status(const JsonValue& array, size_t index, const JsonValue& item)>;

// Parses `file`, which may have comments. Items given to `read_item` are left out of the result,
// so a file of millions of them never exists as one tree.
absl::StatusOr<JsonValue> StreamJson(const TextFile& file, const JsonItemReader& read_item,
                                     ReaderMemory& memory);

// Parses the whole of `file` into one tree.
absl::StatusOr<JsonValue> ParseJson(const TextFile& file, ReaderMemory& memory);

// A YAML document as the tree that the same JSON would give, except that every scalar is text as it
// was typed: 01 keeps its zero, and an aisle N is not "false".
absl::StatusOr<JsonValue> ParseYaml(const TextFile& file, ReaderMemory& memory);

// The first key of the top-level object that, folded, is among `keys`; or else empty.
std::string FirstKeyAmong(const TextFile& file, std::span<const std::string_view> keys,
                          ReaderMemory& memory);

}  // namespace signpost
