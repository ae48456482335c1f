#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "server/compile/shared_compiles.h"
#include "server/maps/catalog.h"

namespace signpost {

// Treats the labels and tables of all maps as one cache. When anything else needs their memory,
// they are given up, least recently used first, and slower layers answer. When there is room again
// they are made again, most recently used first.
//
// Thread-safe.
class LayerCache {
 public:
  // Makes again what the map lacks, as far as there is room.
  using Restore = std::function<absl::Status(const std::string& map)>;

  // Layers are given up on the catalog's memory thread, and `restore` is called on `restore_pool`.
  // Both must be stopped after Stop(), and before the cache is destroyed.
  LayerCache(Catalog& catalog, SharedCompiles& compiles, std::shared_ptr<MemoryBudget> budget,
             WorkerPool& restore_pool, Restore restore);

  // For the labels that an edit changes: gives up about this much that is not in use. Returns
  // whether there was any.
  bool MakeRoom(size_t bytes);

  // Starts no more work of its own.
  void Stop();

 private:
  // Which holdings may be given up, and how much of them.
  struct Demand {
    size_t bytes;
    MapClock::time_point unused_since = MapClock::time_point::max();
    bool all_or_nothing = false;
    // The shortcuts that edits changed may go too, which leaves those maps to live search.
    bool last_resort = false;
    const Reservation* only = nullptr;
  };
  struct Retry {
    MapClock::time_point due;
    MapClock::duration delay;
  };

  // Has PayOverdraft() run soon. It may be called under the budget's lock.
  void OnOverdraft();
  // Gives up as many layers as bring the budget back within its limit.
  void PayOverdraft();
  // Returns how much was given up. The memory thread frees it afterwards.
  size_t GiveUp(const Demand& demand) SP_EXCLUDES(giving_up_);
  // The same, and waits until it is freed. Not for the memory thread.
  size_t GiveUpAndWait(const Demand& demand);
  void AwaitFreeing() const;
  // What has been given up, but is still held by calls under way.
  size_t LingeringBytes();

  // What is worth restoring depends on how lately maps were used, so this runs on a timer.
  void RestoreLater();
  void RestoreWhatFits();
  // Returns whether there is room now for what the map lacks.
  bool FindRoomFor(const std::string& name);
  // What caches could take, and how far they are past what they should leave free. One is zero.
  size_t FreeBytes() const;
  size_t Shortfall() const;

  Catalog& catalog_;
  SharedCompiles& compiles_;
  const std::shared_ptr<MemoryBudget> budget_;
  WorkerPool& restore_pool_;
  const Restore restore_;
  std::atomic<bool> payment_due_ = false;
  std::atomic<MapClock::time_point> last_payment_{};
  std::atomic<MapClock::time_point> last_pressure_{};
  std::atomic<bool> stopping_ = false;
  Mutex giving_up_;  // One round at a time.
  std::vector<std::weak_ptr<const Reservation>> lingering_ SP_GUARDED_BY(giving_up_);
  // Only for RestoreWhatFits(), of which one runs at a time.
  std::map<std::string, Retry> retries_;
};

}  // namespace signpost
