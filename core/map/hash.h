// The hashes that identify maps, and nodes without an id.
#pragma once

#include <string>
#include <string_view>

#include "core/map/types.h"

namespace signpost {

// SHA-256, as 64 lower-case hex digits.
std::string Sha256Hex(std::string_view bytes);

// The id of a node that has only a name: the first 53 bits of the name's SHA-256, so that it is
// stable across uploads and exact as a JavaScript number.
NodeId IdFromName(std::string_view name);

}  // namespace signpost
