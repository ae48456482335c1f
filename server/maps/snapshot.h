// What the catalog hands out. All of it is immutable, and safe to read from any thread.
#pragma once

#include <algorithm>
#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "server/compile/compiled.h"
#include "server/maps/edit_log.h"
#include "server/maps/profile_use.h"

namespace signpost {

// The reports under a revision's edits, which are made when they are first asked for.
struct EditedReports {
  std::once_flag once;
  std::atomic<bool> made = false;
  Reports reports;
};

// One revision of a map, ready to answer. A call pins one for its whole length.
struct Snapshot {
  // Returns a snapshot of `base` without edits. Its revision is not set.
  static Snapshot Unedited(const std::shared_ptr<const Compiled>& base) {
    return {0, base, std::make_shared<EditLog>(), base->indexes};
  }

  const Source& source() const { return *base->source; }
  const Graph& graph() const { return *source().graph; }
  const Edits& edits() const { return log->edits(); }

  // Returns whether the snapshot has the write that was acknowledged with the revision `written`.
  bool Includes(Revision written) const {
    return written <= revision && std::ranges::count(unserved, written) == 0;
  }

  // Returns the reports under the edits. While reports_pending(), that takes a pass over the map
  // for each profile.
  const Reports& reports() const;
  bool reports_pending() const { return !edits().changes_nothing() && !edited_reports->made; }

  bool table_pending() const { return std::ranges::any_of(indexes, &Index::table_pending); }
  size_t bytes() const { return base_bytes() + edited_bytes(); }
  size_t base_bytes() const;
  // What the edits take on top of the base.
  size_t edited_bytes() const;

  Revision revision;
  std::shared_ptr<const Compiled> base;
  EditLogPtr log;
  Indexes indexes;  // The base's, with the edits applied or deferred; see SnapshotMaker::CatchUp().
  std::vector<Revision> unserved{};  // See StoredMap::unserved.
  // Copies of a snapshot share the reports, since they differ only in their layers.
  std::shared_ptr<EditedReports> edited_reports = std::make_shared<EditedReports>();
  std::shared_ptr<ProfileUse> use{};  // The map's, from when the snapshot serves.
};

enum class MapState : uint8_t { kStarting, kUpdating, kReady, kFailed };

// A map at one moment.
struct MapStatus {
  struct Progress {
    std::optional<LayerKind> layer;  // Absent while waiting, loading or saving.
    double fraction = 0;
  };

  bool newest_serves() const { return serving && serving->revision == newest.revision; }
  // Whether the newest upload serves, under these edits or some earlier ones.
  bool newest_graph_serves() const { return serving && serving->source().hash == newest.hash; }
  bool reports_pending() const { return newest_graph_serves() && serving->reports_pending(); }
  bool is_fork() const { return fork.is_fork(); }
  // Returns what the map adds to the server's memory. A fork does not count what it shares with its
  // parent.
  size_t bytes() const {
    if (!serving) return 0;
    return shares_parents_base ? serving->edited_bytes() : serving->bytes();
  }
  bool builds_tables() const { return fork.builds_tables(); }
  MapState state() const {
    if (!compiling) return error.empty() ? MapState::kReady : MapState::kFailed;
    return serving ? MapState::kUpdating : MapState::kStarting;
  }

  std::string name;
  std::shared_ptr<const Snapshot> serving;  // Null until the first compile ends.
  Version newest;
  std::shared_ptr<const Source> newest_source;  // Null until it has been read from the store.
  ForkTerms fork;
  bool shares_parents_base = false;  // It is a fork, and its parent still serves the same upload.
  bool compiling = false;            // True while an upload or a table is being compiled.
  Progress progress;
  std::string error;
};

}  // namespace signpost
