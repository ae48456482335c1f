#pragma once

#include <atomic>
#include <set>
#include <thread>

#include "server/maps/registry.h"
#include "server/runtime/keyed_queue.h"

namespace signpost {

// Keeps a registry up with what other servers write to its shared store. It hears of most changes
// at once, and compares all revisions every second for those that it did not.
class Replication {
 public:
  explicit Replication(Registry& registry);
  ~Replication();

  bool store_is_up() const { return store_is_up_; }
  // How long ago this server last served all that the store did, as far as it can tell.
  std::chrono::duration<double> Lag() const;

 private:
  using Clock = std::chrono::steady_clock;

  void Follow(const std::stop_token& stop);
  void Compare();
  void CatchUpSoon(const std::string& map);

  Registry& registry_;
  std::atomic<bool> store_is_up_ = true;
  mutable std::mutex mutex_;
  Clock::time_point compared_at_ = Clock::now();
  std::set<std::string> queued_;
  std::map<std::string, Clock::time_point> stale_since_;
  KeyedQueue catch_ups_{/*threads=*/4, SIZE_MAX};
  std::jthread thread_;
};

}  // namespace signpost
