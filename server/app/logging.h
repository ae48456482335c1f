// Sets up the server's log.
#pragma once

#include <string>

namespace signpost {

// Sends the process's log to standard error, one line for each event. `format` is "text" or "json".
// A JSON line has the time, the level, the message, and the map if it is about one.
void SetUpLogging(const std::string& level, const std::string& format);

}  // namespace signpost
