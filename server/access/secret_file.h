// Reads the small files that hold secrets.
#pragma once

#include <string>

#include "core/base/status.h"

namespace signpost {

// Returns the bytes of a key, a certificate or a list of tokens. Fails for a file over 1 MiB.
// Errors start with `flag`, and never repeat the path.
absl::StatusOr<std::string> ReadSecretFile(std::string_view flag, const std::string& path);

}  // namespace signpost
