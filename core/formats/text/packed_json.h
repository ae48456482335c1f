// Parses JSON that is mostly long lists of numbers.
#pragma once

#include "core/formats/text/json_stream.h"

namespace signpost {

// Like ParseJson(), but the numbers and nulls of a list are not its children. They are its `text`,
// each followed by a comma, which takes a hundredth of the memory.
absl::StatusOr<JsonValue> ParsePackedJson(const TextFile& file, ReaderMemory& memory);

}  // namespace signpost
