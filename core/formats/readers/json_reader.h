#pragma once

#include "core/formats/text/json_stream.h"
#include "core/formats/text/text_file.h"
#include "core/map/map_draft.h"

namespace signpost {

// Reads the native format: the JSON form of the signpost.v1.Graph message.
absl::Status ReadJsonMap(const TextFile& file, MapDraft& draft);

// The same, for a file that has only nodes and edges, to be added to a map.
struct Additions {
  std::vector<NodeSpec> nodes;
  std::vector<EdgeSpec> edges;
};
absl::StatusOr<Additions> ReadJsonAdditions(const TextFile& file);

// Also takes [x, y] and [x, y, z], as game engines export them.
absl::StatusOr<Position> ReadJsonPosition(JsonValue value);
absl::StatusOr<Profile> ReadJsonProfile(const JsonValue& value);

}  // namespace signpost
