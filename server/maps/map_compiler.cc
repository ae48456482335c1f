#include "server/maps/map_compiler.h"

#include <spdlog/spdlog.h>

#include <map>

#include "core/base/text.h"
#include "server/runtime/guarded.h"
#include "server/runtime/pause.h"

namespace signpost {

void MapCompiler::LoadAll(std::vector<StoredMap> rows) {
  std::erase_if(rows, [&](const StoredMap& row) { return !catalog_.Holds(row.name); });
  std::ranges::stable_partition(rows, [](const StoredMap& row) { return !row.fork.is_fork(); });
  std::vector<std::pair<std::shared_ptr<MapJob>, std::string>> loads;  // Each with its hash.
  loads.reserve(rows.size());
  // Maps of one hash take turns anyway. They do so in order, since a fork shares what its parent's
  // edits changed only if the parent serves first. A map with an upload still to compile goes
  // alone, so that it holds up no other.
  std::vector<std::vector<std::shared_ptr<MapJob>>> queues;
  std::map<std::string, size_t> queue_of_hash;
  for (const StoredMap& row : rows) {
    const auto job = catalog_.NewJob(catalog_.LockForWriting(row.name), row);
    loads.emplace_back(job, row.newest.hash);
    size_t queue = queues.size();
    if (row.served.hash == row.newest.hash)
      queue = queue_of_hash.try_emplace(row.newest.hash, queue).first->second;
    if (queue == queues.size()) queues.emplace_back();
    queues[queue].push_back(job);
  }
  // Every graph comes before any layer, so that one map's labels never crowd another map out.
  runner_.index_pool().Post([this, loads, queues] {
    for (const auto& load : loads) {
      const auto hash = compiles_.LockIndex(load.second, load.first->stop.get_token());
      if (hash.held()) Guarded([&] { return LoadSource(*load.first, hash); }).IgnoreError();
    }
    for (const auto& jobs : queues) StartInTurn(jobs);
  });
  sync_.PruneCompiles();
  for (const StoredMap& row : rows) sync_.ExpireLater(row.name, row.fork.expires_at_ms);
}

void MapCompiler::Start(const std::shared_ptr<MapJob>& job, MapClock::duration last_delay) {
  runner_.Post(runner_.index_pool(), job, CompileStep(job, last_delay));
}

void MapCompiler::StartInTurn(std::vector<std::shared_ptr<MapJob>> jobs) {
  runner_.index_pool().Post([this, jobs = std::move(jobs)] {
    for (const auto& job : jobs) runner_.Run(*job, CompileStep(job, kFirstDelay));
  });
}

JobRunner::Step MapCompiler::CompileStep(const std::shared_ptr<MapJob>& job,
                                         MapClock::duration last_delay) {
  return [=, this] {
    absl::Status status = Guarded([&] { return ServeNewest(*job); });
    Finish(job, status, last_delay);
    return status;
  };
}

void MapCompiler::Finish(const std::shared_ptr<MapJob>& job, const absl::Status& status,
                         MapClock::duration last_delay) {
  const WriteLock map = catalog_.LockForWriting(job->name);
  const absl::StatusOr<MapEntry> entry = catalog_.EntryOf(*job);
  if (!entry.ok()) return;
  // Another server may have stored the same map once more since it was published.
  if (status.ok() && entry->serving_revision() != entry->row->newest.revision)
    return Start(job, last_delay);
  catalog_.Update(*job,
                  [&](MapEntry& now) { now.lifecycle.CompileEnded(status, now.wants_table()); });
  publisher_.ScheduleTable(map);

  // A failed compile is tried again if it lacked memory, which may come free. So is any on a shared
  // store, since nobody would upload a map again that is well on other replicas.
  if (status.ok() || !(absl::IsResourceExhausted(status) || store_.shared())) return;
  const auto delay = std::min<MapClock::duration>(2 * last_delay, std::chrono::minutes(10));
  const auto retry = [this, job, delay] {
    const WriteLock retrying = catalog_.LockForWriting(job->name);
    catalog_.Update(*job, [](MapEntry& now) { now.lifecycle.Retry(); });
    Start(job, delay);
    return absl::OkStatus();
  };
  runner_.Post(runner_.index_pool(), job, retry, delay);
}

absl::Status MapCompiler::ServeNewest(MapJob& job) {
  const auto serve_last_served = [&](bool even_if_serving) {
    absl::StatusOr<MapEntry> entry = catalog_.EntryOf(job);
    if (!entry.ok() || !entry->is_behind() || entry->row->served == entry->row->newest ||
        (entry->serving && !even_if_serving))
      return;
    entry = MapEntry();  // Lets the old revision be freed at the swap.
    Guarded([&] { return Serve(job, Target::kLastServed); }).IgnoreError();
  };
  // After a restart, the revision that served before serves again until the newer one is ready.
  serve_last_served(/*even_if_serving=*/false);
  absl::Status status = Guarded([&] { return Serve(job, Target::kNewest); });
  // This replica may never have served that revision.
  if (!status.ok()) serve_last_served(/*even_if_serving=*/true);
  return status;
}

absl::Status MapCompiler::Serve(MapJob& job, Target target) {
  SP_ASSIGN_OR_RETURN(MapEntry entry, catalog_.EntryOf(job));
  const Version version = target == Target::kNewest ? entry.row->newest : entry.row->served;
  std::shared_ptr<const Source> source = target == Target::kNewest ? entry.newest_source : nullptr;
  const size_t outgoing_bytes = entry.serving ? entry.serving->bytes() : 0;
  const std::weak_ptr<const Compiled> outgoing = entry.serving ? entry.serving->base : nullptr;
  entry = MapEntry();

  const SharedCompiles::HashLock hash = compiles_.LockIndex(version.hash, job.stop.get_token());
  if (!hash.held()) return Superseded();
  if (const auto shared = compiles_.Find(version.hash)) return Publish(job, target, shared);
  if (!source) {
    SP_RETURN_IF_ERROR(RetryWhileStoreIsAway(job, [&]() -> absl::Status {
      SP_ASSIGN_OR_RETURN(source, LoadSource(job, hash));
      return absl::OkStatus();
    }));
  }
  const CompileSteps steps = runner_.StepsFor(job, *source, outgoing_bytes);
  SP_ASSIGN_OR_RETURN(CompileSteps::Result result, steps.MakeIndexes());
  if (std::ranges::any_of(result.indexes, &Index::postponed)) {
    // The two revisions do not fit side by side. Slower layers serve until the old one is gone.
    SP_RETURN_IF_ERROR(Publish(job, target, std::make_shared<Compiled>(source, result.indexes)));
    AwaitRelease(job, outgoing);
    SP_ASSIGN_OR_RETURN(result, runner_.StepsFor(job, *source).Resume(std::move(result.indexes)));
  }
  const auto base = std::make_shared<const Compiled>(source, result.indexes);
  if (result.warning.empty()) compiles_.Remember(base);
  SP_RETURN_IF_ERROR(Publish(job, target, base, result.warning));
  if (result.compiled) steps.Save(base->indexes, CompiledCache::Part::kIndex);
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<const Source>> MapCompiler::LoadSource(
    const MapJob& job, const SharedCompiles::HashLock& hash) {
  absl::StatusOr<std::shared_ptr<const Source>> source = compiles_.LoadSource(hash);
  // A source that a later upload has removed from the store is not damaged.
  if (absl::IsDataLoss(source.status()) && sync_.CatchUp(job.name).ok() && job.cancelled())
    return Superseded();
  SP_RETURN_IF_ERROR(source.status());
  catalog_.Update(job, [&](MapEntry& entry) {
    if (entry.row->newest.hash == hash.key()) entry.newest_source = *source;
  });
  return source;
}

void MapCompiler::AwaitRelease(const MapJob& job,
                               const std::weak_ptr<const Compiled>& outgoing) const {
  std::shared_ptr<const Compiled> old = outgoing.lock();
  // A fork, or another map with that hash, may hold it for good.
  const auto serves_old = [&](const MapEntry& map) {
    return map.serving && map.serving->base == old;
  };
  if (old && !catalog_.FindIf(serves_old)) {
    std::stop_source either;
    const auto wake = [&] { either.request_stop(); };
    const std::stop_callback on_release(old->released.get_token(), wake);
    const std::stop_callback on_cancel(job.stop.get_token(), wake);
    old.reset();
    Pause(std::chrono::minutes(1), either.get_token());
  }
  catalog_.memory_thread().Flush();
}

// The map's edits are read under the write lock, so that none made during the compile is missed.
absl::Status MapCompiler::Publish(const MapJob& job, Target target,
                                  const std::shared_ptr<const Compiled>& base,
                                  const std::string& warning) {
  const auto attempt = [&](const WriteLock& map, StoredMap row) -> absl::Status {
    SP_ASSIGN_OR_RETURN(const MapEntry before, catalog_.EntryOf(job));
    const Version version = target == Target::kNewest ? row.newest : row.served;
    if (version.hash != base->source->hash) return Superseded();
    SP_ASSIGN_OR_RETURN(Snapshot snapshot, Commit(map, row, version, base));
    const std::shared_ptr<const Source> source = snapshot.base->source;
    publisher_.Publish(map, std::move(row), std::move(snapshot), [&](MapEntry& entry) {
      if (target == Target::kNewest) entry.newest_source = source;
      entry.lifecycle.Published(warning);
    });
    spdlog::info("map {}: serving revision {}", job.name, version.revision);
    if (before.serving && before.serving->source().hash != version.hash) sync_.PruneCompiles();
    return absl::OkStatus();
  };
  return RetryWhileStoreIsAway(job, [&] { return sync_.WithRow(job.name, attempt); });
}

absl::StatusOr<Snapshot> MapCompiler::Commit(const WriteLock& map, StoredMap& row,
                                             const Version& version,
                                             const std::shared_ptr<const Compiled>& base) {
  const Snapshot from = NearestSnapshot(row, base);
  if (row.served == version) return snapshots_.WithStoredEdits(from, row);
  std::vector<Edit> dropped;
  SP_ASSIGN_OR_RETURN(Edits carried, snapshots_.CarryEdits(row, *base->source->graph, dropped));
  if (!dropped.empty())
    spdlog::info("map {}: revision {} drops {}", map.key(), version.revision,
                 Count(dropped.size(), "edit"));
  const EditLog::Changed changed = EditLog::Of(std::move(carried));
  SP_ASSIGN_OR_RETURN(Snapshot snapshot, snapshots_.WithEdits(from, row, changed.log));
  const StoredMap before = row;
  row.served = version;
  row.edits = changed.log->stored();
  row.unserved.clear();
  row.dropped_edits.clear();
  SP_RETURN_IF_ERROR(store_.Replace(before, row, {}, changed.earlier_bytes));
  return snapshot;
}

// Starting from a related snapshot lets forks, after a restart, share what their common edits
// changed, and load it only once.
Snapshot MapCompiler::NearestSnapshot(const StoredMap& row,
                                      const std::shared_ptr<const Compiled>& base) const {
  const auto suits = [&](const MapEntry& entry) {
    const Snapshot* serving = entry.serving.get();
    return serving != nullptr && serving->base->source == base->source &&
           entry.row->name != row.name &&
           !std::ranges::any_of(serving->indexes, &Index::postponed) &&
           serving->log->stored().earlier_hash == row.edits.earlier_hash;
  };
  std::optional<MapEntry> nearest = catalog_.Find(row.fork.parent);
  if (nearest && suits(*nearest)) return *nearest->serving;
  nearest = row.edits.earlier_hash.empty() ? std::nullopt : catalog_.FindIf(suits);
  return nearest ? *nearest->serving : Snapshot::Unedited(base);
}

absl::Status MapCompiler::RetryWhileStoreIsAway(const MapJob& job,
                                                const JobRunner::Step& step) const {
  for (bool first = true; !job.cancelled(); first = false) {
    absl::Status status = step();
    if (!store_.shared() || !(absl::IsUnavailable(status) || status == Store::Conflict()))
      return status;
    if (first) spdlog::warn("map {}: waiting, since {}", job.name, MessageOf(status));
    Pause(std::chrono::milliseconds(200), job.stop.get_token());
  }
  return Superseded();
}

}  // namespace signpost
