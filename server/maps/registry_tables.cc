// The registry: building tables in the background, for new uploads and after edits.
#include <spdlog/spdlog.h>

#include "server/maps/registry.h"

namespace signpost {

// Needs the map's turn in writers_.
void Registry::ScheduleTable(const std::shared_ptr<Job>& job) {
  const absl::StatusOr<Entry> entry = CurrentEntry(*job);
  if (!entry.ok() || entry->upload_pending) return;
  const std::shared_ptr<const Snapshot>& serving = entry->status.serving;
  if (!serving || !serving->table_pending() || !entry->status.builds_tables()) {
    if (entry->table_due) Update(*job, [](Entry& current) { current.table_due = false; });
    return;
  }
  const auto build = [this, job, revision = serving->revision] {
    const absl::Status status = Guarded([&] { return BuildTable(job, revision); });
    if (status.ok() || absl::IsCancelled(status)) return status;
    Update(*job, [&](Entry& current) {
      current.status.error = MessageOf(status);
      current.table_failed = true;
      if (job->serving_revision == revision) current.table_due = false;
    });
    return status;
  };
  Schedule(table_pool_, job, std::max(entry->last_edit + entry->quiet - Clock::now(), {}), build);
}

absl::Status Registry::BuildTable(const std::shared_ptr<Job>& job, Revision revision) {
  SP_ASSIGN_OR_RETURN(const Entry entry, CurrentEntry(*job));
  const Snapshot& snapshot = *entry.status.serving;
  if (snapshot.revision != revision || !snapshot.table_pending()) return absl::CancelledError();
  if (Clock::now() < entry.last_edit + entry.quiet) {  // It has grown since this was scheduled.
    const KeyedMutex::Turn writing = writers_.Lock(job->name);
    ScheduleTable(job);
    return absl::CancelledError();
  }
  const bool unedited = snapshot.edits->changes_nothing();
  // Maps with one hash take turns, and the later ones find the table built.
  const KeyedMutex::Turn turn =
      unedited ? compiles_.LockUnless(snapshot.source().hash + " table", job->cancelled) : nullptr;
  Snapshot built = snapshot;
  UseLatestBase(built);
  std::string warning;
  if (built.table_pending()) {
    SP_ASSIGN_OR_RETURN(warning, AddTables(*job, entry.quiet, built));
  }
  const KeyedMutex::Turn writing = writers_.Lock(job->name);
  if (job->serving_revision != revision) return absl::CancelledError();
  Swap(job, std::move(built), [&](Entry& current) {
    if (std::exchange(current.table_failed, false)) current.status.error.clear();
    if (!warning.empty()) current.status.error = warning;
    current.quiet = kLeastQuiet;
  });
  spdlog::debug("map {}: revision {} is fully compiled", job->name, revision);
  return absl::OkStatus();
}

absl::StatusOr<std::string> Registry::AddTables(Job& job, Clock::duration quiet,
                                                Snapshot& snapshot) {
  AwaitRelease(job, {});  // Revisions that are out of service may still hold some of the budget.
  const Clock::time_point lull_began = Clock::now() - quiet;
  const CompileSteps steps = StepsFor(job, snapshot.source(), 0, snapshot.revision);
  const absl::StatusOr<CompileSteps::Result> result = steps.MakeTables(snapshot.indexes);
  if (job.serving_revision != snapshot.revision) {
    // Wait for twice this lull from now on, so that a stream of edits wastes one build, not one
    // each.
    Update(job, [&](Entry& entry) {
      entry.quiet = std::max(entry.quiet, 2 * (entry.last_edit - lull_began));
    });
  }
  SP_RETURN_IF_ERROR(result.status());
  snapshot.indexes = result->indexes;
  if (!snapshot.edits->changes_nothing()) return result->warning;

  const auto old_base = std::exchange(
      snapshot.base, std::make_shared<Compiled>(Compiled{snapshot.base->source, result->indexes}));
  if (result->compiled) {
    steps.Save(result->indexes, CompiledCache::Part::kTable);
    Remember(snapshot.base);
    ShareTable(*old_base, snapshot.base);
  }
  return result->warning;
}

// Gives a new table to the unedited forks that were made before it was ready.
void Registry::ShareTable(const Compiled& old_base, const std::shared_ptr<const Compiled>& base) {
  const auto lacks_it = [&](const MapStatus& map) {
    return !map.builds_tables() && map.serving && map.serving->base.get() == &old_base &&
           map.serving->edits->changes_nothing();
  };
  for (const MapStatus& map : List()) {
    if (map.builds_tables()) continue;
    const KeyedMutex::Turn writing = writers_.Lock(map.name);
    const std::optional<Entry> entry = Find(map.name);
    if (!entry || !lacks_it(entry->status)) continue;
    const Snapshot& old = *entry->status.serving;
    Swap(entry->job, {old.revision, base, old.edits, base->indexes, old.unserved}, [](Entry&) {});
  }
}

}  // namespace signpost
