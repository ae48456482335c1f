// VDMA's Layout Interchange Format, versions 0.11 and 1.
#pragma once

#include "core/formats/json_stream.h"
#include "core/graph/builder.h"

namespace signpost {

// `root` is the tree of `file`.
absl::Status ReadLif(const TextFile& file, const JsonValue& root, GraphBuilder& builder);

}  // namespace signpost
