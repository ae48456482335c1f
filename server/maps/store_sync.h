// Keeps the maps in memory and the rows in the store in agreement.
#pragma once

#include "server/maps/publisher.h"

namespace signpost {

// Keeps the catalog in line with the store, which other servers may share, and removes maps from
// both when they are deleted or expire.
//
// Each write reads the map's row, replaces it if it is still the same, and otherwise starts again.
// So servers that share a store agree on what every revision holds. Thread-safe.
class StoreSync {
 public:
  using StartCompile = std::function<void(const std::shared_ptr<MapJob>&)>;
  using Attempt = std::function<absl::Status(const WriteLock&, const StoredMap&)>;

  // `start_compile` is called for each upload that is found in the store.
  StoreSync(Catalog& catalog, Store& store, SharedCompiles& compiles,
            const SnapshotMaker& snapshots, Publisher& publisher, WorkerPool& expiry_thread,
            StartCompile start_compile)
      : catalog_(catalog),
        store_(store),
        compiles_(compiles),
        snapshots_(snapshots),
        publisher_(publisher),
        expiry_thread_(expiry_thread),
        start_compile_(std::move(start_compile)) {}

  // Catches up with the map's row, and runs `attempt` on it under the write lock. It starts again
  // whenever that fails with Store::Conflict(), for a few seconds.
  absl::Status WithRow(const std::string& name, const Attempt& attempt);

  // Catches up with whatever other servers have done to the map in a shared store.
  absl::Status CatchUp(const std::string& name);
  // Calls CatchUp(), and waits for the result to serve here, but not past `end`. Does nothing
  // unless the store is shared.
  absl::Status CatchUpAndServe(const std::string& name, MapClock::time_point end);

  // Deletes the map from the store and the catalog.
  absl::Status Remove(const WriteLock& map, const StoredMap& row);
  // Has the fork removed at `expires_at_ms`, in milliseconds since 1970. Does nothing if that is 0.
  void ExpireLater(const std::string& name, int64_t expires_at_ms);
  // Drops the compiles and files that no map has the hash of.
  void PruneCompiles();

 private:
  // WithRow() without the catching up.
  absl::Status RetryOnConflict(const std::string& name, const Attempt& attempt);
  // Brings the catalog in line with the row.
  absl::Status Adopt(const WriteLock& map, const StoredMap& row);
  // Does the work of Adopt() for a row that is a later state of the `known` map.
  absl::Status Advance(const WriteLock& map, const MapEntry& known, const StoredMap& row);
  void Forget(const WriteLock& map);
  void Expire(const std::string& name, int64_t expires_at_ms);

  Catalog& catalog_;
  Store& store_;
  SharedCompiles& compiles_;
  const SnapshotMaker& snapshots_;
  Publisher& publisher_;
  WorkerPool& expiry_thread_;
  const StartCompile start_compile_;
};

}  // namespace signpost
