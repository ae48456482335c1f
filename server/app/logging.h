#pragma once

#include <string>

namespace signpost {

// Logs go to standard error, a line an event: as "text", or as "json" with the time, the level, the
// message, and the map if it is about one.
void SetUpLogging(const std::string& level, const std::string& format);

}  // namespace signpost
