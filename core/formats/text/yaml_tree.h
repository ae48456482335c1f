#pragma once

#include "core/formats/text/json_stream.h"

namespace signpost {

// A YAML document as the tree that the same JSON would give, except that every scalar is text as it
// was typed: 01 keeps its zero, and an aisle N is not "false".
absl::StatusOr<JsonValue> ParseYaml(const TextFile& file, ReaderMemory& memory);

}  // namespace signpost
