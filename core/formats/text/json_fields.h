// Typed access to the members of a JSON object, with errors for users.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/formats/text/json_stream.h"

namespace signpost {

// Makes the list of known names that JsonFields takes.
template <class... Texts>
constexpr std::array<std::string_view, sizeof...(Texts)> Fields(Texts... names) {
  return {names...};
}

// Reads the members of one JSON object the way protobuf's JSON does: either spelling of a name,
// numbers in quotes, null for absent (except for a real number). An unknown or repeated member is
// an error, since ignoring a mistyped "one_way" would change routes silently.
//
// A getter returns an empty value for an absent member, and records the first error. Read what is
// wanted, and then check status() once. The object and the known names must outlive the reader.
class JsonFields {
 public:
  enum class Others : uint8_t { kRefused, kIgnored };

  JsonFields(const JsonValue& object, std::span<const std::string_view> known,
             Others others = Others::kRefused);

  // The name in `known` that `key` is a spelling of.
  static absl::StatusOr<std::string_view> Match(std::string_view key,
                                                std::span<const std::string_view> known);

  // Returns the member, or null if it is absent or is a JSON null.
  const JsonValue* Find(std::string_view name) const;
  // Whether the member is there, and is a JSON null.
  bool IsNull(std::string_view name) const;
  std::optional<int64_t> Integer(std::string_view name);
  std::optional<double> Number(std::string_view name);
  double NumberOrZero(std::string_view name) { return Number(name).value_or(0); }
  bool Flag(std::string_view name);
  std::string Text(std::string_view name);
  std::vector<std::string> Texts(std::string_view name);
  std::span<const JsonValue> Items(std::string_view name);
  std::map<std::string, double> NumbersByName(std::string_view name);

  void Fail(const absl::Status& status) { status_.Update(status); }
  const absl::Status& status() const { return status_; }
  // `value`, unless there has been an error.
  template <class T>
  absl::StatusOr<T> Result(T value) const {
    return status_.ok() ? absl::StatusOr<T>(std::move(value)) : status_;
  }
  // Returns the line of the member that is at fault, where that is known, or else of the object.
  uint32_t line() const { return line_; }

 private:
  void Reject(std::string_view name, const JsonValue& value, std::string_view wanted);
  std::optional<double> ToNumber(std::string_view name, const JsonValue& value);
  std::string ToText(std::string_view name, const JsonValue& value);

  std::vector<std::pair<std::string_view, const JsonValue*>> members_;
  absl::Status status_;
  uint32_t line_;
};

}  // namespace signpost
