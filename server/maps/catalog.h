// The maps that a server holds in memory, and the rule for their names.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "server/maps/map_entry.h"
#include "server/maps/observer.h"
#include "server/maps/watchers.h"
#include "server/runtime/keyed_mutex.h"
#include "server/runtime/worker_pool.h"

namespace signpost {

inline constexpr size_t kMaxMapNameLength = 128;

// Fails with INVALID_ARGUMENT unless `name` is one that a map may have. The error starts with
// `field`.
absl::Status CheckMapName(const std::string& name, std::string_view field = "map");

class Catalog;
// The right to write the map that is its key(). A map's writers take turns, and while one holds
// this lock, nobody else changes the map's row, job or revision.
using WriteLock = KeyedMutex<Catalog>::Lock;

// The maps of this server, as they are in memory. Calls get a const Catalog, through which they pin
// snapshots, list maps and wait for changes. It touches neither the store nor a compiler.
//
// Thread-safe. Its one mutex is held only to copy or change an entry, so readers never wait for the
// disk or a compile. Callbacks that get a MapEntry run under it: they must be quick, and must not
// call the catalog.
class Catalog {
 public:
  using Change = std::function<void(MapEntry&)>;
  using Condition = std::function<bool(const MapEntry&)>;

  // If there are any `prefixes`, only maps that start with one are held.
  Catalog(std::vector<std::string> prefixes, MapObserver& observer)
      : prefixes_(std::move(prefixes)), observer_(observer) {}

  // Returns the serving snapshot, which stays in memory while the caller holds it, and notes the
  // map as used. Fails with NOT_FOUND for an unknown map. While no revision serves, it fails with
  // UNAVAILABLE, or with FAILED_PRECONDITION if the compile has failed.
  absl::StatusOr<std::shared_ptr<const Snapshot>> Pin(const std::string& name) const;
  absl::StatusOr<MapStatus> Get(const std::string& name) const;
  // The maps whose names come after `after`, in order.
  std::vector<MapStatus> List(const std::string& after = "", size_t max_count = SIZE_MAX) const;
  // Blocks until the map meets the condition or is missing, but not past `end`.
  void Await(const std::string& name, const Condition& condition, MapClock::time_point end) const;
  // Returns the watchers, which are told of every change to a map. Unlike Await(), they hold no
  // thread.
  Watchers& watchers() const { return watchers_; }

  // Returns whether the server's prefixes allow a map of this name. The map need not exist.
  bool Holds(const std::string& name) const;
  // Fails unless `name` is a valid name for which Holds() is true.
  absl::Status CheckHeld(const std::string& name, std::string_view field = "map") const;
  // The error for a name that is not here.
  absl::Status NotFound(const std::string& name) const;

  std::optional<MapEntry> Find(const std::string& name) const;
  // Returns the entry of the job's map. Fails with CANCELLED unless the job is still the map's
  // current one.
  absl::StatusOr<MapEntry> EntryOf(const MapJob& job) const;
  std::optional<MapEntry> FindIf(const Condition& condition) const;
  void ForEach(const std::function<void(const MapEntry&)>& visit) const;
  // Returns whether there are at least `count` forks or, if `forks` is false, at least `count` maps
  // that are not forks.
  bool HasAtLeast(size_t count, bool forks) const;
  // Returns when Pin() last succeeded, for any map.
  MapClock::time_point last_pin() const;

  // Blocks until no other writer holds the map's lock. The map need not exist.
  WriteLock LockForWriting(const std::string& name) { return {writers_, name}; }
  // Records when the map's latest upload finished sending, so that an earlier one cannot replace
  // it.
  void NoteUpload(const WriteLock& map, MapClock::time_point finished);
  // Cancels the map's job and gives it a new one. Makes the map if it is missing. With `anew`,
  // nothing of the old map is kept, yet no reader finds the name missing in between.
  std::shared_ptr<MapJob> NewJob(const WriteLock& map, const StoredMap& row,
                                 std::shared_ptr<const Source> source = nullptr, bool anew = false);
  // Changes the job's map, and tells its watchers, unless the job has been cancelled.
  void Update(const MapJob& job, const Change& change);
  // Serves `snapshot` and makes `change`, as one step. The map must exist.
  void Swap(const WriteLock& map, Snapshot snapshot, const Change& change);
  // Serves `with` in place of `expected`, unless another snapshot serves by now. The two must
  // differ only in their layers, so a writer loses nothing by not seeing the exchange. It needs no
  // write lock, whose holder may be the one who is waiting for the memory.
  bool Exchange(const std::string& name, const Snapshot& expected, const Snapshot& with);
  // Removes the map and cancels its job. Returns the entry, if there was one.
  std::optional<MapEntry> Erase(const WriteLock& map);

  // Returns the thread that frees the snapshots that are out of service and that no call holds, so
  // that no query has to. Writers wait for this thread, so its other tasks must never wait for a
  // writer.
  WorkerPool& memory_thread() const { return *memory_thread_; }

 private:
  // Returns null if there is no such map.
  const MapEntry* Lookup(const std::string& name) const SP_REQUIRES(mutex_);
  MapStatus StatusOf(const MapEntry& entry) const SP_REQUIRES(mutex_);
  // Wraps `snapshot` in a pointer whose last owner has it freed on the memory thread.
  std::shared_ptr<const Snapshot> Share(Snapshot snapshot) const;
  void Notify(const std::string& name) SP_EXCLUDES(mutex_);

  const std::vector<std::string> prefixes_;
  MapObserver& observer_;
  const std::shared_ptr<WorkerPool> memory_thread_ =
      std::make_shared<WorkerPool>(WorkerPool::Options{});
  mutable Watchers watchers_;
  KeyedMutex<Catalog> writers_;
  mutable Mutex mutex_;
  mutable CondVar changed_;
  mutable MapClock::time_point last_pin_ SP_GUARDED_BY(mutex_);
  std::map<std::string, MapEntry> entries_ SP_GUARDED_BY(mutex_);
};

}  // namespace signpost
