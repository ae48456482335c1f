// The time of day, in which expiries are stored and which replicas share.
#pragma once

#include <chrono>
#include <cstdint>

namespace signpost {

// In milliseconds since 1970.
inline int64_t NowMs() {
  return std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
}

}  // namespace signpost
