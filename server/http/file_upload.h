// One map file as the body of POST or PUT /maps/NAME.
#pragma once

#include "server/api/api.h"
#include "server/http/http_server.h"

namespace signpost {

inline constexpr std::string_view kUploadPrefix = "/maps/";

// Answers with an UploadMapResponse. `workers` look whether the map serves yet.
HttpExchange StartUpload(const HttpRequest& request, Api& api, WorkerPool& workers);

}  // namespace signpost
