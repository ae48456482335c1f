// The files in a body of type multipart/form-data (RFC 7578).
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "core/base/status.h"
#include "core/formats/text/text_file.h"

namespace signpost {

// Returns the boundary that a Content-Type header gives, or an empty string if the type is not
// multipart. Fails on a multipart type other than form-data, and on a missing boundary.
absl::StatusOr<std::string> FormBoundaryOf(std::string_view content_type);

// Calls `take` with a copy of each file in `body`, in order, and stops at its first error. Fails
// if the body is malformed, has no file, or has a field that is not a file. Takes linear time.
absl::Status ForEachFormFile(std::string_view body, std::string_view boundary,
                             const std::function<absl::Status(MapFile)>& take);

}  // namespace signpost
