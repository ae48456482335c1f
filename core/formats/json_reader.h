#pragma once

#include "core/formats/text_file.h"
#include "core/graph/builder.h"

namespace signpost {

// Reads the native format: the JSON form of the signpost.v1.Graph message.
absl::Status ReadJsonMap(const TextFile& file, GraphBuilder& builder);

}  // namespace signpost
