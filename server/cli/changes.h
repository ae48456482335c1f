// Edits and amendments as the command line writes them.
#pragma once

#include <string>

#include "server/cli/options.h"
#include "signpost/v1/map_service.pb.h"

namespace signpost {

absl::StatusOr<v1::EditMapRequest> EditRequestFor(const ClientOptions& options);
absl::StatusOr<v1::AmendMapRequest> AmendRequestFor(const ClientOptions& options);

// Such as "close tag:door".
std::string Describe(const v1::Edit& edit);

v1::Target ParseTarget(const std::string& text);

}  // namespace signpost
