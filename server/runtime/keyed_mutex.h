#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <set>
#include <string>

namespace signpost {

// A mutex for every string, at no cost for those that are not locked.
class KeyedMutex {
 public:
  // Holds the key until it is released.
  using Turn = std::shared_ptr<void>;

  // Returns null if `cancelled` is set first, so that abandoned work gives its thread back.
  Turn LockUnless(const std::string& key, const std::atomic<bool>& cancelled) {
    std::unique_lock lock(mutex_);
    while (!cancelled && held_.contains(key))
      released_.wait_for(lock, std::chrono::milliseconds(10));
    if (cancelled) return nullptr;
    return {this, [place = held_.insert(key).first](KeyedMutex* self) {
              const std::scoped_lock release_lock(self->mutex_);
              self->held_.erase(place);
              self->released_.notify_all();
            }};
  }

  Turn Lock(const std::string& key) { return LockUnless(key, std::atomic<bool>(false)); }

 private:
  std::mutex mutex_;
  std::condition_variable released_;
  std::set<std::string> held_;
};

}  // namespace signpost
