// The OpenAPI document of the HTTP port.
#pragma once

#include <string>

namespace signpost {

// Returns the document as JSON. It is made from the table of calls and the protos, so a new call or
// field needs no change here. Making it takes some milliseconds. Thread-safe.
std::string MakeOpenApiDocument();

}  // namespace signpost
