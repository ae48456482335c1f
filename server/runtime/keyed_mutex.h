// Locks by name, such as one for each map or each hash.
#pragma once

#include <set>
#include <stop_token>
#include <string>

#include "core/base/mutex.h"

namespace signpost {

// A mutex for every string, at no cost for those that are not locked. Thread-safe.
//
// Each `Owner` has a type of lock of its own. A function that needs a key to be held takes the lock
// as an argument, so the compiler refuses a call without one.
template <class Owner>
class KeyedMutex {
 public:
  // Holds one key until it goes out of scope.
  class Lock {
   public:
    // Makes a lock that holds no key.
    Lock() = default;
    // Blocks until it holds `key`. If a stop is requested first, it holds nothing, so that
    // abandoned work gives its thread back; check held().
    Lock(KeyedMutex& keys, std::string key, const std::stop_token& stop = {})
        : key_(std::move(key)), keys_(keys.Take(key_, stop) ? &keys : nullptr) {}
    Lock(const Lock&) = delete;
    Lock& operator=(const Lock&) = delete;
    ~Lock() {
      if (held()) keys_->Release(key_);
    }

    bool held() const { return keys_ != nullptr; }
    const std::string& key() const { return key_; }

   private:
    std::string key_;
    KeyedMutex* keys_ = nullptr;
  };

 private:
  bool Take(const std::string& key, const std::stop_token& stop) {
    MutexLock lock(mutex_);
    released_.wait(lock, stop, [&]() SP_REQUIRES(mutex_) { return !held_.contains(key); });
    return !stop.stop_requested() && held_.insert(key).second;
  }
  void Release(const std::string& key) {
    const MutexLock lock(mutex_);
    held_.erase(key);
    released_.notify_all();
  }

  Mutex mutex_;
  std::condition_variable_any released_;
  std::set<std::string> held_ SP_GUARDED_BY(mutex_);
};

}  // namespace signpost
