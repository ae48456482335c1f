#include "server/maps/publisher.h"

#include <spdlog/spdlog.h>

#include "server/runtime/guarded.h"

namespace signpost {
namespace {

size_t ReadyLayerCount(const Snapshot& snapshot) {
  size_t count = 0;
  for (const Index& index : snapshot.indexes)
    count += std::ranges::count_if(index.layers, &Layer::ready);
  return count;
}

}  // namespace

void Publisher::Publish(const WriteLock& map, StoredMap row, Snapshot snapshot,
                        const Catalog::Change& change) {
  snapshot.revision = row.served.revision;
  snapshot.unserved = row.unserved;
  timers_.Set(map.key(), snapshot.edits().next_expiry_ms());  // It rings under the write lock.
  const auto newer = std::make_shared<const StoredMap>(std::move(row));
  catalog_.Swap(map, std::move(snapshot), [&](MapEntry& entry) {
    entry.Follow(newer);
    change(entry);
  });
  ScheduleTable(map);
}

void Publisher::ReplaceLayers(const WriteLock& map, const Snapshot& serving, Snapshot snapshot,
                              const Catalog::Change& change) {
  snapshot.revision = serving.revision;
  snapshot.unserved = serving.unserved;
  catalog_.Swap(map, std::move(snapshot), change);
  ScheduleTable(map);
}

void Publisher::ScheduleTable(const WriteLock& map) {
  const MapEntry entry = catalog_.Find(map.key()).value();
  if (entry.lifecycle.phase() != MapLifecycle::Phase::kBuildingTable) return;
  if (!entry.wants_table())  // The layers under the table have been given up.
    return catalog_.Update(*entry.job, [](MapEntry& now) { now.lifecycle.SetTableWanted(false); });
  const auto build = [this, job = entry.job, revision = entry.serving->revision] {
    const absl::Status status = Guarded([&] { return BuildTable(*job, revision); });
    if (status.ok() || absl::IsCancelled(status)) return status;
    catalog_.Update(*job, [&](MapEntry& now) {
      now.lifecycle.TableFailed(status);
      if (now.serving_revision() == revision) now.lifecycle.SetTableWanted(false);
    });
    return status;
  };
  const MapClock::duration delay = entry.last_edit + entry.quiet_time - MapClock::now();
  runner_.Post(runner_.table_pool(), entry.job, build, std::max(delay, {}));
}

absl::Status Publisher::BuildTable(MapJob& job, Revision revision) {
  SP_ASSIGN_OR_RETURN(const MapEntry entry, catalog_.EntryOf(job));
  const Snapshot& snapshot = *entry.serving;
  if (snapshot.revision != revision) return Superseded();
  // Since this was scheduled, layers may have been given up, or the quiet time may have grown.
  if (!snapshot.table_pending() || MapClock::now() < entry.last_edit + entry.quiet_time) {
    const WriteLock map = catalog_.LockForWriting(job.name);
    if (!job.cancelled()) ScheduleTable(map);
    return Superseded();
  }
  const SharedCompiles::HashLock hash =
      snapshot.edits().changes_nothing()
          ? compiles_.LockTable(snapshot.source().hash, job.stop.get_token())
          : SharedCompiles::HashLock();
  Snapshot built = snapshot;
  snapshots_.UseLatestBase(built);
  std::string warning;
  if (built.table_pending()) {
    SP_ASSIGN_OR_RETURN(warning, AddTables(job, entry.quiet_time, built));
  }

  const WriteLock map = catalog_.LockForWriting(job.name);
  SP_ASSIGN_OR_RETURN(const MapEntry now, catalog_.EntryOf(job));
  if (now.serving_revision() != revision) return Superseded();
  // Layers that were given up meanwhile must not come back with the table.
  if (ReadyLayerCount(*now.serving) < ReadyLayerCount(snapshot)) {
    ScheduleTable(map);
    return Superseded();
  }
  ReplaceLayers(map, snapshot, std::move(built), [&](MapEntry& current) {
    current.lifecycle.TableBuilt(warning);
    current.quiet_time = kMinQuietTime;
  });
  spdlog::debug("map {}: revision {} is fully compiled", job.name, revision);
  return absl::OkStatus();
}

absl::StatusOr<std::string> Publisher::AddTables(MapJob& job, MapClock::duration quiet_time,
                                                 Snapshot& snapshot) {
  // Revisions that are out of service may still hold some of the budget.
  catalog_.memory_thread().Flush();
  const MapClock::time_point lull_began = MapClock::now() - quiet_time;
  const CompileSteps steps = runner_.StepsFor(job, snapshot.source(), 0, snapshot.revision);
  const absl::StatusOr<CompileSteps::Result> result = steps.MakeTables(snapshot.indexes);
  if (job.serving_revision != snapshot.revision) {
    // The next build waits for twice this lull, so that a stream of edits wastes only one build.
    catalog_.Update(job, [&](MapEntry& entry) {
      entry.quiet_time = std::max(entry.quiet_time, 2 * (entry.last_edit - lull_began));
    });
  }
  SP_RETURN_IF_ERROR(result.status());
  snapshot.indexes = result->indexes;
  if (!snapshot.edits().changes_nothing()) return result->warning;

  snapshot.base = std::make_shared<Compiled>(snapshot.base->source, result->indexes);
  if (result->compiled) {
    steps.Save(result->indexes, CompiledCache::Part::kTable);
    ShareBase(snapshot.base);
  }
  return result->warning;
}

void Publisher::ShareBase(const std::shared_ptr<const Compiled>& base) {
  compiles_.Remember(base);
  const auto lacks_base = [&](const std::shared_ptr<const Snapshot>& serving) {
    return serving && serving->base->source == base->source && serving->base != base &&
           serving->edits().changes_nothing();
  };
  std::vector<std::string> names;
  for (const MapStatus& status : catalog_.List()) {
    if (lacks_base(status.serving) && !status.compiling) names.push_back(status.name);
  }
  for (const std::string& name : names) {
    const WriteLock map = catalog_.LockForWriting(name);
    const auto serving = catalog_.Find(name).value_or(MapEntry()).serving;
    if (lacks_base(serving)) ReplaceLayers(map, *serving, {0, base, serving->log, base->indexes});
  }
}

absl::Status Publisher::RestoreLayers(const std::string& name) {
  std::optional<MapEntry> entry = catalog_.Find(name);
  if (!entry || !entry->serving) return absl::OkStatus();
  const std::shared_ptr<MapJob> job = entry->job;
  const std::shared_ptr<const Source> source = entry->serving->base->source;
  const EditLogPtr log = entry->serving->log;
  const std::shared_ptr<const StoredMap> row = entry->row;
  const SharedCompiles::HashLock hash = compiles_.LockIndex(source->hash, job->stop.get_token());
  if (!hash.held()) return Superseded();
  std::shared_ptr<const Compiled> base = compiles_.Find(source->hash);
  if (!base || base->source != source) base = entry->serving->base;
  const bool takes_table = entry->takes_table();
  entry.reset();

  const auto lacks_layers = [&](const Index& index) {
    return std::ranges::any_of(kLayerKinds, [&](LayerKind kind) {
      const Layer& layer = index.layer(kind);
      return layer.skipped() && layer.wanted_bytes > 0 &&
             (takes_table || kind != LayerKind::kTable);
    });
  };
  if (std::ranges::any_of(base->indexes, lacks_layers)) {
    SP_ASSIGN_OR_RETURN(auto result, runner_.StepsFor(*job, *source).Resume(base->indexes));
    base = std::make_shared<const Compiled>(source, std::move(result.indexes));
    ShareBase(base);
  }
  SP_ASSIGN_OR_RETURN(const Snapshot restored,
                      snapshots_.WithEdits(Snapshot::Unedited(base), *row, log));
  return ServeLayersOf(*job, restored, nullptr);
}

absl::Status Publisher::WidenLabels(const std::string& name) {
  const std::optional<MapEntry> entry = catalog_.Find(name);
  if (!entry || !entry->serving) return absl::OkStatus();
  return ServeLayersOf(*entry->job, snapshots_.WithWidenedLabels(*entry->serving),
                       entry->serving.get());
}

// Only the edits that have come meanwhile are applied under the write lock. If `earlier` was made
// from an `origin` that has since lost layers, it is dropped, so that those do not come back.
absl::Status Publisher::ServeLayersOf(const MapJob& job, const Snapshot& earlier,
                                      const Snapshot* origin) {
  const WriteLock map = catalog_.LockForWriting(job.name);
  SP_ASSIGN_OR_RETURN(const MapEntry now, catalog_.EntryOf(job));
  if (now.serving->base->source != earlier.base->source) return Superseded();
  if (origin != nullptr && (now.serving->base != origin->base ||
                            ReadyLayerCount(*now.serving) < ReadyLayerCount(*origin)))
    return absl::OkStatus();
  SP_ASSIGN_OR_RETURN(Snapshot snapshot, snapshots_.WithEdits(earlier, *now.row, now.serving->log));
  // The room may have gone again.
  if (ReadyLayerCount(snapshot) >= ReadyLayerCount(*now.serving))
    ReplaceLayers(map, *now.serving, std::move(snapshot));
  return absl::OkStatus();
}

}  // namespace signpost
