#include "core/formats/text/json_fields.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/text.h"

namespace signpost {

JsonFields::JsonFields(const JsonValue& object, std::span<const std::string_view> known,
                       Others others)
    : line_(object.line) {
  if (object.kind != JsonKind::kObject) {
    Fail(Invalid("expected an object{}, not {}",
                 others == Others::kIgnored
                     ? ""
                     : fmt::format(" with the fields {}", fmt::join(known, ", ")),
                 object.Describe()));
    return;
  }
  members_.reserve(known.size());
  for (const JsonValue& member : object.children) {
    if (member.key == "$schema") continue;  // Editors add it.
    const auto is_key = [&](std::string_view each) {
      return each.size() == member.key.size() && Lower(each) == Lower(member.key);
    };
    if (others == Others::kIgnored && std::ranges::none_of(known, is_key)) continue;
    const absl::StatusOr<std::string_view> name = Match(member.key, known);

    if (!name.ok()) line_ = member.line;
    Fail(name.status());
    if (!status_.ok()) return;
    if (std::ranges::any_of(members_, [&](const auto& seen) { return seen.first == *name; })) {
      Fail(Invalid("the field {} is given twice", Quote(*name)));
    }
    members_.emplace_back(*name, &member);
  }
}

absl::StatusOr<std::string_view> JsonFields::Match(std::string_view key,
                                                   std::span<const std::string_view> known) {
  if (const auto exact = std::ranges::find(known, key); exact != known.end()) return *exact;
  const std::string folded = FoldKeyword(key);
  if (const auto other = std::ranges::find(known, folded, FoldKeyword); other != known.end())
    return *other;
  const std::string hint = HintAmong(key, known);
  if (!hint.empty()) return Invalid("unknown field {}{}", Quote(key), hint);
  return Invalid("unknown field {}; the fields are {}", Quote(key), fmt::join(known, ", "));
}

const JsonValue* JsonFields::Find(std::string_view name) const {
  for (const auto& [key, value] : members_) {
    if (key == name && value->kind != JsonKind::kNull) return value;
  }
  return nullptr;
}

bool JsonFields::IsNull(std::string_view name) const {
  return std::ranges::any_of(members_, [&](const auto& member) {
    return member.first == name && member.second->kind == JsonKind::kNull;
  });
}

void JsonFields::Reject(std::string_view name, const JsonValue& value, std::string_view wanted) {
  if (status_.ok()) line_ = value.line;
  Fail(Invalid("{} is {}; it must be {}", name, value.Describe(), wanted));
}

std::optional<int64_t> JsonFields::Integer(std::string_view name) {
  const JsonValue* value = Find(name);
  if (value == nullptr) return std::nullopt;
  if (const std::optional<int64_t> integer = ParseInteger(value->text)) return integer;
  // Some writers put 3.0 for 3. Past 2^53 they may already have changed the number.
  const std::optional<double> number = ParseNumber(value->text);
  if (number && std::abs(*number) < 0x1p53 && *number == std::floor(*number)) {
    return static_cast<int64_t>(*number);
  }
  Reject(name, *value, "a whole number that fits in 64 bits");
  return std::nullopt;
}

std::optional<double> JsonFields::ToNumber(std::string_view name, const JsonValue& value) {
  const std::optional<double> number = ParseNumber(value.text);
  if (!number) Reject(name, value, "a number");
  return number;
}

std::optional<double> JsonFields::Number(std::string_view name) {
  for (const auto& [key, member] : members_) {
    // JavaScript writes NaN and infinity as null, so this may be a broken number, not an absent
    // one.
    if (key == name && member->kind == JsonKind::kNull)
      Reject(name, *member, "a number, or be left out");
  }
  const JsonValue* value = Find(name);
  return value == nullptr ? std::nullopt : ToNumber(name, *value);
}

bool JsonFields::Flag(std::string_view name) {
  const JsonValue* value = Find(name);
  const std::string text = value == nullptr ? "false" : Lower(value->text);
  if (text == "true" || text == "1" || text == "yes") return true;
  if (text != "false" && text != "0" && text != "no") Reject(name, *value, "true or false");
  return false;
}

std::string JsonFields::ToText(std::string_view name, const JsonValue& value) {
  if (value.kind != JsonKind::kString && value.kind != JsonKind::kNumber)
    Reject(name, value, "text");
  return value.text;
}

std::string JsonFields::Text(std::string_view name) {
  const JsonValue* value = Find(name);
  return value == nullptr ? "" : ToText(name, *value);
}

std::span<const JsonValue> JsonFields::Items(std::string_view name) {
  const JsonValue* list = Find(name);
  if (list == nullptr) return {};
  if (list->kind != JsonKind::kArray) Reject(name, *list, "a list, in square brackets");
  return list->children;
}

std::vector<std::string> JsonFields::Texts(std::string_view name) {
  std::vector<std::string> texts;
  for (const JsonValue& item : Items(name))
    texts.push_back(ToText(fmt::format("an item of {}", name), item));
  return texts;
}

std::map<std::string, double> JsonFields::NumbersByName(std::string_view name) {
  std::map<std::string, double> numbers;
  const JsonValue* object = Find(name);
  if (object == nullptr) return numbers;
  if (object->kind != JsonKind::kObject) Reject(name, *object, "an object, such as {\"a\": 2}");
  for (const JsonValue& member : object->children) {
    const std::string place = fmt::format("{}[{}]", name, Quote(member.key));
    if (!numbers.emplace(member.key, ToNumber(place, member).value_or(0)).second) {
      Fail(Invalid("{} is given twice", place));
    }
  }
  return numbers;
}

}  // namespace signpost
