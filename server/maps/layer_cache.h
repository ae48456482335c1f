#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "server/maps/snapshot.h"
#include "server/runtime/worker_pool.h"

namespace signpost {

// Treats the labels and tables of all maps as one cache. When anything else needs their memory,
// they are given up, least recently used first, and slower layers answer. When there is room again
// they are made again, most recently used first.
//
// Thread-safe.
class LayerCache {
 public:
  using Clock = std::chrono::steady_clock;

  struct ServingMap {
    std::string name;
    std::shared_ptr<const Snapshot> snapshot;
    Clock::time_point last_used;
    bool takes_table;
    bool compiling;
  };
  // What the cache needs of whoever holds the maps. It calls these from its own threads.
  struct Maps {
    std::function<std::vector<ServingMap>()> list;
    std::function<std::optional<ServingMap>(const std::string& map)> find;
    // Serves `with` in place of the map's snapshot, unless that is no longer the one listed.
    std::function<bool(const ServingMap&, Snapshot with)> exchange;
    // Tells of a layer that the map has lost.
    std::function<void(const std::string& map, LayerKind)> given_up;
    // Returns once the snapshots that have gone out of service, and that no call holds, are freed.
    std::function<void()> await_freeing;
    // Makes again what the map lacks, as far as there is room.
    std::function<void(const std::string& map)> restore;
  };

  LayerCache(std::shared_ptr<MemoryBudget> budget, Maps maps);
  ~LayerCache() { Stop(); }

  // For the labels that an edit changes: gives up about this much that is not in use. Returns
  // whether there was any.
  bool MakeRoom(size_t bytes);

  // After this, it calls nothing of `maps` unless MakeRoom() is called.
  void Stop();

 private:
  // Which holdings may be given up, and how much of them.
  struct Demand {
    size_t bytes;
    Clock::time_point unused_since = Clock::time_point::max();
    bool all_or_nothing = false;
    // The shortcuts that edits changed may go too, which leaves those maps to live search.
    bool last_resort = false;
    const Reservation* only = nullptr;
  };
  struct Retry {
    Clock::time_point due;
    Clock::duration delay;
  };

  void OnOverdraft();
  void PayOverdraft();
  // Returns how much was given up.
  size_t GiveUp(const Demand& demand);
  // What has been given up, but is still held by calls under way.
  size_t LingeringBytes();

  void RestoreLater();
  void RestoreWhatFits();
  // Returns whether there is room now for what the map lacks.
  bool FindRoomFor(const std::string& name);
  // What caches could take, and how far they are past what they should leave free. One is zero.
  size_t FreeBytes() const;
  size_t Shortfall() const;

  const std::shared_ptr<MemoryBudget> budget_;
  const Maps maps_;
  std::atomic<bool> payment_due_ = false;
  std::atomic<Clock::time_point> last_payment_{};
  std::atomic<Clock::time_point> last_pressure_{};
  std::atomic<bool> stopping_ = false;
  std::mutex giving_up_;                                     // One round at a time.
  std::vector<std::weak_ptr<const Reservation>> lingering_;  // Under giving_up_.
  std::map<std::string, Retry> retries_;                     // Only for the restorer's thread.
  WorkerPool payer_{{}};
  WorkerPool restorer_{{.niceness = 10}};
};

}  // namespace signpost
