// Tells waiting calls and watches that a map has changed.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "core/base/mutex.h"

namespace signpost {

// Callbacks waiting for changes to maps. Thread-safe.
class Watchers {
 public:
  // Keeps a callback registered. Once it is released, the callback is not running and will not run
  // again. It must not outlive the Watchers.
  using Subscription = std::shared_ptr<void>;

  // Has `on_change` called at each Notify() for the map. It runs under the watchers' lock, so it
  // must be quick, and must not add or release a subscription.
  Subscription Add(const std::string& map, std::function<void()> on_change) {
    const MutexLock lock(mutex_);
    const auto place = callbacks_.emplace(map, std::move(on_change));
    return {this, [place](Watchers* self) {
              const MutexLock release_lock(self->mutex_);
              self->callbacks_.erase(place);
            }};
  }

  void Notify(const std::string& map) {
    const MutexLock lock(mutex_);
    for (auto [each, end] = callbacks_.equal_range(map); each != end; ++each) each->second();
  }

  void NotifyAll() {
    const MutexLock lock(mutex_);
    for (const auto& [map, on_change] : callbacks_) on_change();
  }

 private:
  Mutex mutex_;
  std::multimap<std::string, std::function<void()>> callbacks_ SP_GUARDED_BY(mutex_);
};

}  // namespace signpost
