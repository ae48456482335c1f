// The parts of the native JSON reader that other code uses too. ReadJsonMap() is in readers.h.
#pragma once

#include "core/formats/text/json_stream.h"
#include "core/map/map_spec.h"

namespace signpost {

// A file of the native format that has only nodes and edges, to be added to a map.
struct Additions {
  std::vector<NodeSpec> nodes;
  std::vector<EdgeSpec> edges;
};
absl::StatusOr<Additions> ReadJsonAdditions(const TextFile& file);

// Reads an object with x, y and z, or [x, y] or [x, y, z], as game engines export them.
absl::StatusOr<Position> ReadJsonPosition(JsonValue value);
absl::StatusOr<Profile> ReadJsonProfile(const JsonValue& value);

}  // namespace signpost
