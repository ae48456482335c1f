#pragma once

#include <string>

#include "core/base/status.h"

namespace signpost {

// The bytes of a key, a certificate or a list of tokens. Errors start with `flag`.
absl::StatusOr<std::string> ReadSecretFile(std::string_view flag, const std::string& path);

}  // namespace signpost
