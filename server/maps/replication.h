// Follows the changes that other replicas make.
#pragma once

#include <atomic>
#include <set>
#include <thread>

#include "server/maps/registry.h"
#include "server/runtime/keyed_queue.h"

namespace signpost {

// Keeps a registry up with what other servers write to its shared store. It hears of most changes
// at once, and compares the stamps of all rows every second to find the rest.
//
// It runs on threads of its own until it is destroyed, and the registry must outlive it.
// Thread-safe.
class Replication {
 public:
  explicit Replication(Registry& registry);

  bool store_is_up() const { return store_is_up_; }
  // How long ago this server last served all that the store did, as far as it can tell.
  std::chrono::duration<double> Lag() const;

 private:
  void Follow(const std::stop_token& stop);
  void Compare();
  // The maps whose rows differ from what this server knows, in order.
  absl::StatusOr<std::vector<std::string>> ListStale() const;
  void CatchUpSoon(const std::string& map);

  Registry& registry_;
  std::atomic<bool> store_is_up_ = true;
  mutable Mutex mutex_;
  MapClock::time_point compared_at_ SP_GUARDED_BY(mutex_) = MapClock::now();
  std::set<std::string> queued_ SP_GUARDED_BY(mutex_);
  std::map<std::string, MapClock::time_point> stale_since_ SP_GUARDED_BY(mutex_);
  // The queue and the thread come last, so that they stop first.
  KeyedQueue catch_ups_{/*threads=*/4, SIZE_MAX};
  std::jthread thread_;
};

}  // namespace signpost
