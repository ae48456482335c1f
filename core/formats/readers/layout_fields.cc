#include "core/formats/readers/layout_fields.h"

#include <fmt/format.h>

#include "core/base/text.h"
#include "core/formats/readers/json_reader.h"
#include "core/map/validation.h"

namespace signpost {
namespace {

bool IsLayoutLength(double length) { return length >= 1e-3 && length <= 1e6; }

std::optional<Position> PointOnFloor(const JsonValue& value) {
  const absl::StatusOr<Position> position = ReadJsonPosition(value);
  if (!position.ok() || position->z != 0 || !CheckPosition(*position).ok()) return std::nullopt;
  return *position;
}

}  // namespace

Series OneOrMore(JsonFields& fields, std::string_view name) {
  const JsonValue* value = fields.Find(name);
  return value == nullptr || value->kind == JsonKind::kArray ? fields.Texts(name)
                                                             : Series{fields.Text(name)};
}

Series ReadSeries(JsonFields& fields, std::string_view name, bool may_count, ReaderMemory& memory) {
  Series items = OneOrMore(fields, name);
  if (items.empty()) return items;
  if (fields.Find(name)->kind != JsonKind::kArray) {
    const std::string text = items.front();
    const std::vector<std::string_view> pieces = SplitWords(text, ",");
    items.assign(pieces.begin(), pieces.end());
    if (may_count && ParseNumber(text) && ParseInteger(text).value_or(0) < 1)
      fields.Fail(
          Invalid("{} is {}; give how many there are, a range such as A-H or 01-12, or a list",
                  name, text));
    if (may_count && ParseInteger(text)) items = {"1-" + text};
    if (may_count && ParseInteger(text) && text.starts_with('0'))
      fields.Fail(Invalid("{0} is {1}; write [{1}] for that one label, or 01-{1} for a range", name,
                          Printable(text)));
  }
  Series series;
  for (const std::string& item : items) {
    fields.Fail(At(std::string(name), CheckWord("a label", Trim(item))));
    if (!fields.status().ok()) return {};
    const absl::StatusOr<Series> some = ExpandRange(Trim(item));
    fields.Fail(At(std::string(name), some.status()));
    const auto has = [&](std::string_view mark) { return item.find(mark) != std::string::npos; };
    if (fields.Find(name)->kind != JsonKind::kArray && some.ok() && some->front() == Trim(item) &&
        std::ranges::any_of(std::array{"-", "..", "\u2013", "\u2014", " to "}, has))
      fields.Fail(
          Invalid("{}: {} is not a range such as A-H, 01-12, R1-R20 or D-1..D-8; if it is one "
                  "label, put it "
                  "in square brackets",
                  name, Quote(item)));
    if (series.size() > kMaxSeriesLength)
      fields.Fail(OverLimit("{} has more than {}", name, Count(kMaxSeriesLength, "label")));
    if (some.ok()) fields.Fail(memory.Add(BytesOf(*some)));
    if (!fields.status().ok()) return {};
    series.insert(series.end(), some->begin(), some->end());
  }
  return series;
}

double ReadLength(JsonFields& fields, std::string_view name) {
  const std::optional<double> length = fields.Number(name);
  if (length && !IsLayoutLength(*length))
    fields.Fail(Invalid("{} is {}; it must be a length from 0.001 to 1000000", name, *length));
  return length.value_or(0);
}

std::optional<Position> ReadPoint(JsonFields& fields, std::string_view name) {
  const JsonValue* value = fields.Find(name);
  if (value == nullptr) return std::nullopt;
  const std::optional<Position> position = PointOnFloor(*value);
  if (!position)
    fields.Fail(Invalid(
        "{} must be two numbers, such as [12, 4.5]; the height comes from the floor", name));
  return position.value_or(Position());
}

std::vector<Position> ReadPointList(JsonFields& fields, std::string_view name) {
  std::vector<Position> points;
  for (const JsonValue& item : fields.Items(name)) {
    const std::optional<Position> point = PointOnFloor(item);
    if (!point) {
      fields.Fail(Invalid("{} must be a list of points, such as [[0, 0], [12, 0]]", name));
      return {};
    }
    points.push_back(*point);
  }
  return points;
}

std::optional<Position> ReadExtent(JsonFields& fields, std::string_view name) {
  const JsonValue* value = fields.Find(name);
  if (value == nullptr) return std::nullopt;
  if (value->children.empty()) {
    const double both = ReadLength(fields, name);
    return Position{both, both};
  }
  const std::optional<Position> extent = PointOnFloor(*value);
  if (!extent || !IsLayoutLength(extent->x) || !IsLayoutLength(extent->y))
    fields.Fail(
        Invalid("{} must be a number from 0.001 to 1000000, or two of them, as [x, y]", name));
  return extent.value_or(Position());
}

std::optional<size_t> ReadChoice(JsonFields& fields, std::string_view name,
                                 std::initializer_list<std::string_view> words) {
  if (fields.Find(name) == nullptr) return std::nullopt;
  std::string word = FoldKeyword(fields.Text(name));
  if (word == "false") word = "no";
  const auto* found = std::ranges::find(words, word, FoldKeyword);
  if (found != words.end()) return found - words.begin();
  fields.Fail(Invalid("{} is {}; it must be one of {}", name, fields.Find(name)->Describe(),
                      fmt::join(words, ", ")));
  return std::nullopt;
}

std::optional<Warehouse::Flow> ReadFlow(JsonFields& fields) {
  const std::optional<size_t> flow =
      ReadChoice(fields, "one_way", {"no", "front-to-back", "back-to-front", "alternate"});
  return flow ? std::optional(static_cast<Warehouse::Flow>(*flow)) : std::nullopt;
}

std::optional<bool> ReadShortEndsAreOpen(JsonFields& fields) {
  const std::optional<size_t> choice = ReadChoice(fields, "short_ends", {"open", "closed"});
  return choice ? std::optional(*choice == 0) : std::nullopt;
}

std::optional<CodePattern> ReadCode(JsonFields& fields) {
  const JsonValue* code = fields.Find("code");
  if (code == nullptr && fields.IsNull("code"))
    fields.Fail(Invalid("code is empty; give a pattern, or remove the line"));
  if (code == nullptr) return std::nullopt;
  if (code->kind == JsonKind::kObject) fields.Fail(Invalid("code: put the pattern in quotes"));
  // Each block keeps a copy.
  if (code->text.size() > kMaxTextBytes)
    fields.Fail(OverLimit("code is longer than {} bytes", kMaxTextBytes));
  const absl::StatusOr<CodePattern> pattern = CodePattern::Parse(fields.Text("code"));
  fields.Fail(At("code", pattern.status()));
  return pattern.ok() ? std::optional(*pattern) : std::nullopt;
}

Note ReadLayoutNote(JsonFields& fields) {
  return {fields.Text("name"), OneOrMore(fields, "tags"), ReadLength(fields, "width")};
}

void Require(JsonFields& fields, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    const JsonValue* value = fields.Find(name);
    if (value == nullptr || (value->text.empty() && value->children.empty()))
      fields.Fail(Invalid("{} is required", name));
  }
}

}  // namespace signpost
