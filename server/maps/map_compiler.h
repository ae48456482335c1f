// Brings uploads into service.
#pragma once

#include "server/maps/store_sync.h"

namespace signpost {

// Takes accepted uploads from the store to serving, in the background: it loads or compiles their
// indexes, carries the map's edits over, and publishes the result. Thread-safe.
class MapCompiler {
 public:
  MapCompiler(Catalog& catalog, Store& store, SharedCompiles& compiles,
              const SnapshotMaker& snapshots, JobRunner& runner, Publisher& publisher,
              StoreSync& sync)
      : catalog_(catalog),
        store_(store),
        compiles_(compiles),
        snapshots_(snapshots),
        runner_(runner),
        publisher_(publisher),
        sync_(sync) {}

  // Adds the maps that the store has at the start to the catalog, and starts their compiles.
  void LoadAll(std::vector<StoredMap> rows);
  // Compiles the newest upload of the job's map. `last_delay` is the back-off before this try.
  void Start(const std::shared_ptr<MapJob>& job, MapClock::duration last_delay = kFirstDelay);

 private:
  static constexpr auto kFirstDelay = std::chrono::milliseconds(500);

  // Which of the two versions in a map's row is to serve.
  enum class Target : uint8_t { kNewest, kLastServed };

  // Compiles the jobs' maps one after another, in their order, on one thread.
  void StartInTurn(std::vector<std::shared_ptr<MapJob>> jobs);
  JobRunner::Step CompileStep(const std::shared_ptr<MapJob>& job, MapClock::duration last_delay);
  void Finish(const std::shared_ptr<MapJob>& job, const absl::Status& status,
              MapClock::duration last_delay);
  absl::Status ServeNewest(MapJob& job);
  absl::Status Serve(MapJob& job, Target target);
  absl::StatusOr<std::shared_ptr<const Source>> LoadSource(const MapJob& job,
                                                           const SharedCompiles::HashLock& hash);
  // Waits, for a minute at most, until calls have let go of `outgoing` and its memory is back.
  void AwaitRelease(const MapJob& job, const std::weak_ptr<const Compiled>& outgoing) const;
  // Serves `base` under the map's edits.
  absl::Status Publish(const MapJob& job, Target target,
                       const std::shared_ptr<const Compiled>& base,
                       const std::string& warning = "");
  // Returns a snapshot of `base` under the row's edits. If `version` is not yet the served one, it
  // records that in the store and in `row`.
  absl::StatusOr<Snapshot> Commit(const WriteLock& map, StoredMap& row, const Version& version,
                                  const std::shared_ptr<const Compiled>& base);
  // A serving snapshot of `base` that is likely to have most of the row's edits, or else `base`.
  Snapshot NearestSnapshot(const StoredMap& row, const std::shared_ptr<const Compiled>& base) const;
  // Runs `step` again for as long as a shared store is away and the job is not cancelled.
  absl::Status RetryWhileStoreIsAway(const MapJob& job, const JobRunner::Step& step) const;

  Catalog& catalog_;
  Store& store_;
  SharedCompiles& compiles_;
  const SnapshotMaker& snapshots_;
  JobRunner& runner_;
  Publisher& publisher_;
  StoreSync& sync_;
};

}  // namespace signpost
