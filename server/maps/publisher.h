// Swaps a map's serving snapshot for a newer or a faster one.
#pragma once

#include "server/maps/edit_timers.h"
#include "server/maps/job_runner.h"
#include "server/maps/snapshot_maker.h"

namespace signpost {

// Puts snapshots into service, and then adds the layers that they lack: a table once the edits have
// paused, and whatever the LayerCache gave up once there is room. A snapshot with more layers
// replaces the old one under the same revision. Thread-safe.
class Publisher {
 public:
  Publisher(Catalog& catalog, SharedCompiles& compiles, const SnapshotMaker& snapshots,
            JobRunner& runner, EditTimers& timers)
      : catalog_(catalog),
        compiles_(compiles),
        snapshots_(snapshots),
        runner_(runner),
        timers_(timers) {}

  // Serves `snapshot` as the served revision of `row`, which must be in the store already, so that
  // not even a crash takes a revision back. Readers see `change` at the same moment.
  void Publish(const WriteLock& map, StoredMap row, Snapshot snapshot,
               const Catalog::Change& change);
  // Has the serving snapshot's table built, if one is wanted and no compile is under way.
  void ScheduleTable(const WriteLock& map);
  // Makes again what the map lacks, as far as there is room, on the caller's thread.
  absl::Status RestoreLayers(const std::string& name);
  // Does the same for the part of narrowed labels that edits have not repaired.
  absl::Status WidenLabels(const std::string& name);

 private:
  // Serves the layers of `earlier`, which is a snapshot of the job's map, under the present edits.
  absl::Status ServeLayersOf(const MapJob& job, const Snapshot& earlier, const Snapshot* origin);
  // Serves `snapshot` under the revision of `serving`.
  void ReplaceLayers(
      const WriteLock& map, const Snapshot& serving, Snapshot snapshot,
      const Catalog::Change& change = [](MapEntry&) {});
  // Fails with CANCELLED if the table is not wanted any more, or has been scheduled again.
  absl::Status BuildTable(MapJob& job, Revision revision);
  // Builds the snapshot's pending tables. Returns a warning for the map's status, or an empty
  // string.
  absl::StatusOr<std::string> AddTables(MapJob& job, MapClock::duration quiet_time,
                                        Snapshot& snapshot);
  // Gives new layers to the unedited maps and forks of the same upload, present and future.
  void ShareBase(const std::shared_ptr<const Compiled>& base);

  Catalog& catalog_;
  SharedCompiles& compiles_;
  const SnapshotMaker& snapshots_;
  JobRunner& runner_;
  EditTimers& timers_;
};

}  // namespace signpost
