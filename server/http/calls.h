// The unary RPCs as POST /signpost.v1.SERVICE/METHOD.
#pragma once

#include "server/api/api.h"
#include "server/http/http_server.h"

namespace signpost {

inline constexpr size_t kMaxHttpCallBytes = size_t{16} << 20;

// Finds the row of the table of calls. Fails with UNIMPLEMENTED if `path` is not a unary RPC's.
absl::StatusOr<const Method*> FindUnaryMethod(const std::string& path);

// Returns the exchange that reads the request's body and answers the call. Large bodies are parsed
// and written in the Api's lanes.
HttpExchange StartCall(const Method& method, const HttpRequest& request, Api& api);

}  // namespace signpost
