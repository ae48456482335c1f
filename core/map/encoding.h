// The canonical bytes of a map. Their SHA-256 is the map's hash, and they are what the store
// keeps, so this format must stay readable for good. docs/storage.md specifies it.
#pragma once

#include <string>
#include <string_view>

#include "core/base/status.h"
#include "core/map/map_draft.h"

namespace signpost {

// Returns the canonical bytes of `map`. Equal maps give equal bytes, whatever their row order or
// file format.
std::string EncodeMap(const CanonicalMap& map);

// Adds the encoded map to an empty draft. Fails with DATA_LOSS if the bytes are damaged.
absl::Status DecodeMap(std::string_view bytes, MapDraft& draft);

}  // namespace signpost
