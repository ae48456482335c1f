// What the catalog keeps for each map.
#pragma once

#include <chrono>
#include <stop_token>

#include "server/maps/map_lifecycle.h"
#include "server/maps/snapshot.h"

namespace signpost {

using MapClock = std::chrono::steady_clock;

// How long a map must go without an edit before its table is rebuilt, to begin with.
inline constexpr MapClock::duration kMinQuietTime = std::chrono::milliseconds(500);

// The background work for one upload. A job is its map's current one until it is cancelled.
// Thread-safe.
struct MapJob {
  explicit MapJob(std::string map) : name(std::move(map)) {}

  bool cancelled() const { return stop.stop_requested(); }

  const std::string name;
  std::stop_source stop;
  // A table that is being built for any other revision is abandoned.
  std::atomic<Revision> serving_revision = 0;
};

// What a step of a job ends with once its result is not wanted.
inline absl::Status Superseded() { return absl::CancelledError("a newer revision took over"); }

// The state of one map in the catalog. It is a value type, and a copy keeps the map's snapshot and
// source in memory.
struct MapEntry {
  // Replaces `row` with a later state of it, and notes from when the map may be behind.
  void Follow(std::shared_ptr<const StoredMap> newer) {
    if (!is_behind()) behind_since = MapClock::now();
    row = std::move(newer);
  }
  void NoteEdit() { last_edit = MapClock::now(); }
  Revision serving_revision() const { return serving ? serving->revision : 0; }
  // Whether clients may have seen a later revision than the one that serves here.
  bool is_behind() const { return row && serving_revision() < row->served.revision; }
  // Whether a table should be built for the serving snapshot.
  bool wants_table() const {
    return serving && serving->table_pending() && row->fork.builds_tables();
  }
  // Whether the map may have a table. A fork that builds none still shares the upload's table until
  // it is edited. Requires a serving snapshot.
  bool takes_table() const {
    return row->fork.builds_tables() || serving->edits().changes_nothing();
  }

  std::shared_ptr<const StoredMap> row;         // The row as last read or written.
  std::shared_ptr<const Snapshot> serving;      // Null until the first compile ends.
  std::shared_ptr<const Source> newest_source;  // Null until it has been read from the store.
  std::shared_ptr<MapJob> job;
  std::shared_ptr<ProfileUse> use = std::make_shared<ProfileUse>();
  MapLifecycle lifecycle;
  MapStatus::Progress progress;
  MapClock::time_point last_upload;
  MapClock::time_point behind_since;
  MapClock::time_point last_edit;
  mutable MapClock::time_point last_used = MapClock::now();
  // How long after the last edit the table's build begins.
  MapClock::duration quiet_time = kMinQuietTime;
};

}  // namespace signpost
