// A sleep that can be interrupted.
#pragma once

#include <chrono>
#include <condition_variable>
#include <stop_token>

#include "core/base/mutex.h"

namespace signpost {

// Waits until `time` has passed or a stop is requested, whichever comes first.
inline void Pause(std::chrono::steady_clock::duration time, const std::stop_token& stop) {
  Mutex mutex;
  MutexLock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, time, [] { return false; });
}

}  // namespace signpost
