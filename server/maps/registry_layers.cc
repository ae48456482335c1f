// The registry: layers that come and go while a revision serves. Tables are built in the
// background, and the LayerCache gives up layers and has them made again.
#include <spdlog/spdlog.h>

#include "server/maps/registry.h"
#include "server/runtime/allocator.h"

namespace signpost {
namespace {

size_t ReadyLayerCount(const Snapshot& snapshot) {
  size_t count = 0;
  for (const Index& index : snapshot.indexes)
    count += std::ranges::count_if(index.layers, &Layer::ready);
  return count;
}

}  // namespace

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
  const bool unedited = snapshot.edits().changes_nothing();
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
  SP_ASSIGN_OR_RETURN(const Entry now, CurrentEntry(*job));
  // Layers that were given up meanwhile must not come back with the table.
  if (ReadyLayerCount(*now.status.serving) < ReadyLayerCount(snapshot)) {
    ScheduleTable(job);
    return absl::CancelledError();
  }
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
  AwaitFreeing();  // Revisions that are out of service may still hold some of the budget.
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
  if (!snapshot.edits().changes_nothing()) return result->warning;

  snapshot.base = std::make_shared<Compiled>(Compiled{snapshot.base->source, result->indexes});
  if (result->compiled) {
    steps.Save(result->indexes, CompiledCache::Part::kTable);
    Remember(snapshot.base);
    ShareBase(snapshot.base);
  }
  return result->warning;
}

// Gives new layers to the unedited maps and forks of the same upload.
void Registry::ShareBase(const std::shared_ptr<const Compiled>& base) {
  const auto lacks_it = [&](const MapStatus& map) {
    return map.serving && map.serving->base->source == base->source && map.serving->base != base &&
           map.serving->edits().changes_nothing();
  };
  std::vector<std::string> names;
  for (const MapStatus& map : List()) {
    if (lacks_it(map) && !map.compiling) names.push_back(map.name);
  }
  for (const std::string& name : names) {
    const KeyedMutex::Turn writing = writers_.Lock(name);
    const std::optional<Entry> entry = Find(name);
    if (!entry || !lacks_it(entry->status)) continue;
    const Snapshot& old = *entry->status.serving;
    Swap(entry->job, {old.revision, base, old.log, base->indexes, old.unserved}, [](Entry&) {});
  }
}

LayerCache::Maps Registry::MapsForLayerCache() {
  const auto serving_map = [](const Entry& entry) {
    const MapStatus& status = entry.status;
    return LayerCache::ServingMap{status.name, status.serving, entry.last_used,
                                  status.takes_table(), status.compiling};
  };
  return {.list =
              [this, serving_map] {
                std::vector<LayerCache::ServingMap> maps;
                const std::scoped_lock lock(mutex_);
                for (const auto& [name, entry] : entries_) {
                  if (entry.status.serving) maps.push_back(serving_map(entry));
                }
                return maps;
              },
          .find =
              [this, serving_map](const std::string& name) {
                const std::optional<Entry> entry = Find(name);
                return entry && entry->status.serving ? std::optional(serving_map(*entry))
                                                      : std::nullopt;
              },
          .exchange = std::bind_front(&Registry::Exchange, this),
          .given_up =
              [this](const std::string& name, LayerKind layer) {
                spdlog::debug("map {}: gave up the {} to make room", name, NameOf(layer));
                observer_.LayerGivenUp(name, layer);
              },
          .await_freeing =
              [this] {
                AwaitFreeing();
                // Other threads allocate from other arenas, and would not reuse it.
                ReturnFreedMemory();
              },
          .restore =
              [this](const std::string& name) {
                const absl::Status status = Guarded([&] { return RestoreLayers(name); });
                if (!status.ok() && !absl::IsCancelled(status))
                  spdlog::warn("map {}: cannot make its layers again: {}", name, MessageOf(status));
              }};
}

// It takes no turn, so that it never waits for a writer, who may be the one that needs the room.
// The revision and the answers stay the same, so a writer loses nothing by not seeing it.
bool Registry::Exchange(const LayerCache::ServingMap& map, Snapshot snapshot) {
  std::shared_ptr<const Snapshot> serving = Share(std::move(snapshot));
  std::shared_ptr<const Compiled> remembered;  // Not to be freed under the lock.
  {
    const std::scoped_lock lock(mutex_);
    const auto found = entries_.find(map.name);
    if (found == entries_.end() || found->second.status.serving != map.snapshot) return false;
    if (const auto known = compiled_.find(serving->source().hash); known != compiled_.end()) {
      remembered = known->second.lock();
      if (remembered == map.snapshot->base) known->second = serving->base;
    }
    found->second.status.serving.swap(serving);
  }
  watchers_.Notify(map.name);
  return true;
}

absl::Status Registry::RestoreLayers(const std::string& name) {
  std::optional<Entry> entry = Find(name);
  if (!entry || !entry->status.serving) return absl::OkStatus();
  const std::shared_ptr<Job> job = entry->job;
  const std::shared_ptr<const Source> source = entry->status.serving->base->source;
  const std::shared_ptr<const EditLog> log = entry->status.serving->log;
  const KeyedMutex::Turn compiling = compiles_.LockUnless(source->hash, job->cancelled);
  if (!compiling) return absl::CancelledError();
  std::shared_ptr<const Compiled> base = FindCompiled(source->hash);
  if (!base || base->source != source) base = entry->status.serving->base;
  const bool takes_table = entry->status.takes_table();
  entry.reset();

  const auto lacks_layers = [&](const Index& index) {
    return std::ranges::any_of(kLayerKinds, [&](LayerKind kind) {
      const Layer& layer = index.layer(kind);
      return layer.skipped() && layer.wanted_bytes > 0 &&
             (takes_table || kind != LayerKind::kTable);
    });
  };
  if (std::ranges::any_of(base->indexes, lacks_layers)) {
    SP_ASSIGN_OR_RETURN(CompileSteps::Result result,
                        StepsFor(*job, *source, 0).Resume(base->indexes));
    base = std::make_shared<const Compiled>(Compiled{source, std::move(result.indexes)});
    Remember(base);
    ShareBase(base);
  }
  SP_ASSIGN_OR_RETURN(const Snapshot restored, WithEdits(Snapshot::Unedited(base), log));

  // Only the edits that have come meanwhile are applied under the map's turn.
  const KeyedMutex::Turn writing = writers_.Lock(name);
  SP_ASSIGN_OR_RETURN(const Entry now, CurrentEntry(*job));
  const Snapshot& serving = *now.status.serving;
  if (serving.base->source != source) return absl::CancelledError();
  SP_ASSIGN_OR_RETURN(Snapshot snapshot, WithEdits(restored, serving.log));
  // The room may have gone again.
  if (ReadyLayerCount(snapshot) < ReadyLayerCount(serving)) return absl::OkStatus();
  snapshot.revision = serving.revision;
  snapshot.unserved = serving.unserved;
  Swap(job, std::move(snapshot), [](Entry&) {});
  return absl::OkStatus();
}

}  // namespace signpost
