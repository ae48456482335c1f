// Reads the values of a warehouse layout's fields. As with JsonFields' own getters, a field that is
// absent gives an empty value, and an error is recorded in `fields`.
#pragma once

#include <initializer_list>
#include <optional>
#include <string_view>
#include <vector>

#include "core/formats/text/json_fields.h"
#include "core/warehouse/warehouse.h"

namespace signpost {

// Fails unless each of them is there and is not empty.
void Require(JsonFields& fields, std::initializer_list<std::string_view> names);

// A list, or one value in the place of a list of one.
Series OneOrMore(JsonFields& fields, std::string_view name);
// Labels and ranges of them. With `may_count`, a number alone means the labels from 1 to that.
Series ReadSeries(JsonFields& fields, std::string_view name, bool may_count, ReaderMemory& memory);
// Which of `words` the field is.
std::optional<size_t> ReadChoice(JsonFields& fields, std::string_view name,
                                 std::initializer_list<std::string_view> words);

double ReadLength(JsonFields& fields, std::string_view name);
std::optional<Position> ReadPoint(JsonFields& fields, std::string_view name);
std::vector<Position> ReadPointList(JsonFields& fields, std::string_view name);
// An amount along x and one along y, as [x, y], or as one number for both. Each is a length.
std::optional<Position> ReadExtent(JsonFields& fields, std::string_view name);

// These read "one_way"; "short_ends"; "code"; and "name", "tags" and "width".
std::optional<Warehouse::Flow> ReadFlow(JsonFields& fields);
std::optional<bool> ReadShortEndsAreOpen(JsonFields& fields);
std::optional<CodePattern> ReadCode(JsonFields& fields);
Note ReadLayoutNote(JsonFields& fields);

}  // namespace signpost
