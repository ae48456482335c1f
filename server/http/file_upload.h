// A map as the body of POST or PUT /maps/NAME: one file as it is, or several in a form.
#pragma once

#include "server/api/api.h"
#include "server/http/http_server.h"

namespace signpost {

inline constexpr std::string_view kUploadPrefix = "/maps/";

// Returns the exchange that reads the body and answers with an UploadMapResponse. It answers once
// the map serves, or with wait=false once the map is stored.
HttpExchange StartUpload(const HttpRequest& request, Api& api);

}  // namespace signpost
