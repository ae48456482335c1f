#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>

namespace signpost {

// Callbacks waiting for changes to maps. Thread-safe.
class Watchers {
 public:
  // Once it is released, the callback is not running and will not run again.
  using Subscription = std::shared_ptr<void>;

  // `on_change` must be quick, and must not add or release a subscription.
  Subscription Add(const std::string& map, std::function<void()> on_change) {
    const std::scoped_lock lock(mutex_);
    const auto place = callbacks_.emplace(map, std::move(on_change));
    return {this, [place](Watchers* self) {
              const std::scoped_lock release_lock(self->mutex_);
              self->callbacks_.erase(place);
            }};
  }

  void Notify(const std::string& map) {
    const std::scoped_lock lock(mutex_);
    for (auto [each, end] = callbacks_.equal_range(map); each != end; ++each) each->second();
  }

  void NotifyAll() {
    const std::scoped_lock lock(mutex_);
    for (const auto& [map, on_change] : callbacks_) on_change();
  }

 private:
  std::mutex mutex_;
  std::multimap<std::string, std::function<void()>> callbacks_;
};

}  // namespace signpost
