// Decides which maps keep their labels and tables when memory is short.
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
// they are made again, most recently used first. A fork's labels are narrowed before any of that,
// which frees most of their repairs and leaves them a lookup.
//
// Thread-safe.
class LayerCache {
 public:
  // Both do what there is room for.
  struct Restore {
    std::function<absl::Status(const std::string& map)> layers;  // Makes again what the map lacks.
    std::function<absl::Status(const std::string& map)> widen;   // Widens its narrowed labels.
  };

  // Layers are given up on the catalog's memory thread, and `restore` is called on `restore_pool`.
  // Both must be stopped after Stop(), and before the cache is destroyed.
  LayerCache(Catalog& catalog, SharedCompiles& compiles, std::shared_ptr<MemoryBudget> budget,
             WorkerPool& restore_pool, Restore restore);

  // Gives up about `bytes` of layers that are not in use, to make room for the labels that an edit
  // changes. Blocks until they are freed, and returns whether there were any.
  bool MakeRoom(size_t bytes);

  // After this, the cache restores no more layers and no longer hears of overdrafts from the
  // budget.
  void Stop();

 private:
  // Says which layers GiveUp() may take, and how many bytes of them.
  struct Demand {
    size_t bytes;
    MapClock::time_point unused_since = MapClock::time_point::max();
    bool all_or_nothing = false;
    // The shortcuts that edits changed may go too, which leaves those maps to live search.
    bool last_resort = false;
    bool only_narrows = false;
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
  // Takes layers out of the serving snapshots, and returns their size. The memory thread frees them
  // afterwards.
  size_t GiveUp(const Demand& demand) SP_EXCLUDES(giving_up_);
  // Calls GiveUp(), and waits until the layers are freed. Do not call it on the memory thread.
  size_t GiveUpAndWait(const Demand& demand);
  void AwaitFreeing() const;
  // What has been given up, but is still held by calls under way.
  size_t LingeringBytes();

  // What is worth restoring depends on how lately maps were used, so this runs on a timer.
  void RestoreLater();
  void RestoreWhatFits();
  // Returns whether there is room now for what the map lacks.
  bool FindRoomFor(const std::string& name);
  // Widens the map's labels, if that is called for and there is room.
  void Widen(const std::string& name);
  // Calls one of `restore_`, and waits until what it replaced is freed.
  void Run(const std::function<absl::Status(const std::string&)>& restore, const std::string& name);
  // FreeBytes() is how much more the layers could take. Shortfall() is how far the budget's use is
  // past the room that they should leave free. At least one of the two is zero.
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
  Mutex giving_up_;  // Lets only one GiveUp() run at a time.
  std::vector<std::weak_ptr<const Reservation>> lingering_ SP_GUARDED_BY(giving_up_);
  // When each map may next be restored. Only RestoreWhatFits() uses it, and no two of those
  // overlap.
  std::map<std::string, Retry> retries_;
};

}  // namespace signpost
