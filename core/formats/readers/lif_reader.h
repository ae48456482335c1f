// VDMA's Layout Interchange Format, versions 0.11 and 1.
#pragma once

#include "core/build/builder.h"
#include "core/formats/text/json_stream.h"

namespace signpost {

// `root` is the tree of `file`.
absl::Status ReadLif(const TextFile& file, const JsonValue& root, GraphBuilder& builder);

}  // namespace signpost
