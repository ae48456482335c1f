// Unpacks request bodies that have "Content-Encoding: gzip".
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "core/base/status.h"

namespace signpost {

// Returns the unpacked bytes. A kilobyte can unpack to a megabyte, so they are first only counted.
// `admit` is called with the count as it grows, and an error from it ends the work before any
// memory has been taken. `packed` must be smaller than 4 GiB.
//
// An empty body stays empty, as the Connect protocol asks.
absl::StatusOr<std::string> Gunzip(std::string_view packed,
                                   const std::function<absl::Status(size_t bytes)>& admit);

}  // namespace signpost
