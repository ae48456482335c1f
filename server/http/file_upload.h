// One map file as the body of POST or PUT /maps/NAME.
#pragma once

#include "server/api/api.h"
#include "server/http/http_server.h"

namespace signpost {

inline constexpr std::string_view kUploadPrefix = "/maps/";

// Answers with an UploadMapResponse. Unless the request has wait=false, that is once the map
// serves.
HttpExchange StartUpload(const HttpRequest& request, Api& api);

}  // namespace signpost
