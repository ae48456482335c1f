// The unary RPCs as POST /signpost.v1.SERVICE/METHOD.
#pragma once

#include "server/api/api.h"
#include "server/http/http_server.h"

namespace signpost {

inline constexpr size_t kMaxHttpCallBytes = size_t{16} << 20;

// Fails with UNIMPLEMENTED if `path` is not a unary RPC's. Otherwise, whether it changes maps.
absl::StatusOr<bool> IsChange(const std::string& path);

// For a path that IsChange takes. Large bodies are parsed and written in the Api's lanes.
HttpExchange StartCall(const HttpRequest& request, Api& api);

}  // namespace signpost
