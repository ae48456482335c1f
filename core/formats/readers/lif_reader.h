// VDMA's Layout Interchange Format, versions 0.11 and 1.
#pragma once

#include "core/formats/text/json_stream.h"
#include "core/map/map_draft.h"

namespace signpost {

// `root` is the tree of `file`.
absl::Status ReadLif(const TextFile& file, const JsonValue& root, MapDraft& draft);

}  // namespace signpost
