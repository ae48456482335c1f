// The registry: taking an accepted upload through its compile to serving.
#include <spdlog/spdlog.h>

#include <latch>

#include "core/base/text.h"
#include "core/build/encoding.h"
#include "server/compile/swap_policy.h"
#include "server/maps/registry.h"
#include "server/runtime/allocator.h"

namespace signpost {
namespace {

constexpr auto kProgressInterval = std::chrono::milliseconds(100);

absl::Status Superseded() { return absl::CancelledError("a newer upload took over"); }

// The profiles whose labels did not fit after an edit.
size_t CountLostLabels(const Snapshot* before, const Snapshot& after) {
  if (before == nullptr || before->base->source != after.base->source) return 0;
  size_t count = 0;
  for (size_t i = 0; i < after.indexes.size(); ++i) {
    if (before->indexes[i].answers_by_lookup() && !after.indexes[i].answers_by_lookup()) ++count;
  }
  return count;
}

}  // namespace

std::shared_ptr<Registry::Job> Registry::NewJob(const StoredMap& row,
                                                std::shared_ptr<const Source> source, bool anew) {
  const std::string& name = row.name;
  // This also keeps what is replaced from being freed under the lock.
  const std::optional<Entry> old = Find(name);
  if (old && anew) observer_.MapRemoved(name);
  if (!old || anew) observer_.MapAdded(name, row.fork.parent);
  auto copy = std::make_shared<const StoredMap>(row);
  auto job = std::make_shared<Job>(name);
  {
    const std::scoped_lock lock(mutex_);
    if (old) old->job->cancelled = true;
    Entry& entry = entries_[name];
    if (anew) entry = Entry();
    entry.job = job;
    entry.status.name = name;
    entry.status.compiling = entry.upload_pending = true;
    entry.table_due = entry.table_failed = entry.newest_is_damaged = false;
    entry.status.progress = {};
    entry.status.error.clear();
    if (source || entry.status.newest.hash != row.newest.hash)
      entry.status.newest_source = std::move(source);
    entry.Follow(std::move(copy));
    if (entry.status.serving) job->serving_revision = entry.status.serving->revision;
  }
  watchers_.Notify(name);
  return job;
}

void Registry::StartCompile(const std::shared_ptr<Job>& job) {
  Schedule(index_pool_, job, {}, [this, job] {
    const absl::Status status = Guarded([&] { return ServeNewest(job); });
    const KeyedMutex::Turn writing = writers_.Lock(job->name);
    // Another server may have stored the same map once more since it was published.
    if (const auto entry = CurrentEntry(*job);
        status.ok() && entry.ok() && !entry->status.newest_serves()) {
      StartCompile(job);
      return status;
    }
    Update(*job, [&](Entry& entry) {
      entry.upload_pending = false;
      entry.table_due = true;  // Until ScheduleTable has looked.
      entry.newest_is_damaged = absl::IsDataLoss(status);
      entry.waits_for_memory = absl::IsResourceExhausted(status);
      if (!status.ok()) entry.status.error = MessageOf(status);
    });
    ScheduleTable(job);
    if (absl::IsResourceExhausted(status) || (!status.ok() && store_->shared())) RetryLater(job);
    return status;
  });
}

// Memory may come free; or the map is well on other replicas, so nobody would upload it again.
void Registry::RetryLater(const std::shared_ptr<Job>& job) {
  job->retry_after = std::min<Clock::duration>(2 * job->retry_after, std::chrono::minutes(10));
  Schedule(index_pool_, job, job->retry_after, [this, job] {
    const KeyedMutex::Turn writing = writers_.Lock(job->name);
    Update(*job, [](Entry& entry) { entry.upload_pending = true; });
    StartCompile(job);
    return absl::OkStatus();
  });
}

// A waiting job holds no more than its name, so a burst of uploads keeps only the newest in memory.
void Registry::Schedule(WorkerPool& pool, const std::shared_ptr<Job>& job, Clock::duration delay,
                        const std::function<absl::Status()>& step) {
  const auto run = [this, job, step] {
    const KeyedMutex::Turn turn = jobs_.LockUnless(job->name, job->cancelled);
    if (!turn) return;
    const absl::Status status = step();
    if (absl::IsCancelled(status)) return;
    if (!status.ok()) spdlog::error("map {}: the compile failed: {}", job->name, MessageOf(status));
    ReturnFreedMemory();
  };
  pool.Post(run, delay);
}

absl::Status Registry::ServeNewest(const std::shared_ptr<Job>& job) {
  const auto restore = [&](bool even_if_serving) {
    absl::StatusOr<Entry> entry = CurrentEntry(*job);
    if (!entry.ok() || !entry->is_behind() || entry->row->served == entry->row->newest ||
        (entry->status.serving && !even_if_serving))
      return;
    entry = Entry();  // Lets the old revision be freed at the swap.
    Guarded([&] { return Serve(job, /*newest=*/false); }).IgnoreError();
  };
  // After a restart, the revision that served before serves again until the newer one is ready.
  restore(/*even_if_serving=*/false);
  absl::Status status = Guarded([&] { return Serve(job, /*newest=*/true); });
  if (!status.ok()) restore(/*even_if_serving=*/true);  // This server may have skipped that one.
  return status;
}

absl::Status Registry::Serve(const std::shared_ptr<Job>& job, bool newest) {
  SP_ASSIGN_OR_RETURN(Entry entry, CurrentEntry(*job));
  const std::string hash = (newest ? entry.row->newest : entry.row->served).hash;
  std::shared_ptr<const Source> source = newest ? entry.status.newest_source : nullptr;
  const size_t outgoing_bytes = entry.status.serving ? entry.status.serving->bytes() : 0;
  const std::weak_ptr<const Compiled> outgoing =
      entry.status.serving ? entry.status.serving->base : nullptr;
  entry = Entry();

  const KeyedMutex::Turn compiling = compiles_.LockUnless(hash, job->cancelled);
  if (!compiling) return Superseded();
  if (const std::shared_ptr<const Compiled> shared = FindCompiled(hash))
    return Publish(job, newest, shared, "");
  if (!source) {
    SP_RETURN_IF_ERROR(Patiently(*job, [&]() -> absl::Status {
      SP_ASSIGN_OR_RETURN(source, LoadSource(*job, hash));
      return absl::OkStatus();
    }));
  }
  const CompileSteps steps = StepsFor(*job, *source, outgoing_bytes);
  SP_ASSIGN_OR_RETURN(CompileSteps::Result result, steps.MakeIndexes());
  if (std::ranges::any_of(result.indexes, &Index::postponed)) {
    // The two revisions do not fit side by side. Serve from slower layers until the old one is
    // gone.
    SP_RETURN_IF_ERROR(
        Publish(job, newest, std::make_shared<Compiled>(Compiled{source, result.indexes}), ""));
    AwaitRelease(*job, outgoing);
    SP_ASSIGN_OR_RETURN(result, StepsFor(*job, *source, 0).Resume(std::move(result.indexes)));
  }
  const auto base = std::make_shared<const Compiled>(Compiled{source, result.indexes});
  if (result.warning.empty()) Remember(base);
  SP_RETURN_IF_ERROR(Publish(job, newest, base, result.warning));
  if (result.compiled) steps.Save(base->indexes, CompiledCache::Part::kIndex);
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<const Source>> Registry::LoadSource(const Job& job,
                                                                   const std::string& hash) {
  std::unique_lock lock(mutex_);
  std::shared_ptr<const Source> source = sources_[hash].lock();
  lock.unlock();
  if (!source) {
    const std::shared_ptr<Reservation> memory = Reserve();
    SP_ASSIGN_OR_RETURN(const std::string bytes, store_->ReadSource(hash));
    SP_ASSIGN_OR_RETURN(auto graph, DecodeGraph(bytes, memory.get()));
    source = std::make_shared<const Source>(std::move(graph), hash, memory);
    lock.lock();
    sources_[hash] = source;
    lock.unlock();
  }
  Update(job, [&](Entry& entry) {
    if (entry.status.newest.hash == hash) entry.status.newest_source = source;
  });
  return source;
}

void Registry::AwaitRelease(const Job& job, const std::weak_ptr<const Compiled>& old) {
  // A fork, or another map with that hash, may hold it for good.
  const bool served =
      !old.expired() && std::ranges::any_of(List(), [base = old.lock()](const MapStatus& map) {
        return map.serving && map.serving->base == base;
      });
  const Clock::time_point end = Clock::now() + std::chrono::seconds(served ? 0 : 60);
  while (!old.expired() && !job.cancelled && Clock::now() < end)
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  AwaitFreeing();
}

void Registry::AwaitFreeing() const {
  const auto reaped = std::make_shared<std::latch>(1);
  if (reaper_->Post([reaped] { reaped->count_down(); })) reaped->wait();
}

absl::Status Registry::Publish(const std::shared_ptr<Job>& job, bool newest,
                               const std::shared_ptr<const Compiled>& base,
                               const std::string& warning) {
  return Patiently(*job, [&] {
    return WithRow(job->name, [&](const StoredMap& row) {
      return PublishOn(row, job, newest, base, warning);
    });
  });
}

// The map's edits are read under its turn, so that none made during the compile is missed.
absl::Status Registry::PublishOn(const StoredMap& row, const std::shared_ptr<Job>& job, bool newest,
                                 const std::shared_ptr<const Compiled>& base,
                                 const std::string& warning) {
  SP_ASSIGN_OR_RETURN(const Entry before, CurrentEntry(*job));
  const Version version = newest ? row.newest : row.served;
  if (version.hash != base->source->hash) return Superseded();
  const Graph& graph = *base->source->graph;
  const Snapshot from = NearestSnapshot(row, base);
  const auto after = std::make_shared<StoredMap>(row);
  std::shared_ptr<const EditLog> log;
  std::string earlier_edits;
  if (row.served == version) {
    SP_ASSIGN_OR_RETURN(log, LoadEdits(row, graph, *from.log));
  } else {
    std::vector<Edit> dropped;
    SP_ASSIGN_OR_RETURN(Edits carried, CarryEdits(row, graph, dropped));
    if (!dropped.empty())
      spdlog::info("map {}: revision {} drops {}", row.name, version.revision,
                   Count(dropped.size(), "edit"));
    EditLog::Changed changed = EditLog::Of(std::move(carried));
    log = std::make_shared<EditLog>(std::move(changed.log));
    earlier_edits = std::move(changed.earlier_bytes);
    after->served = version;
    after->edits = log->stored();
    after->unserved.clear();
    after->dropped_edits.clear();
  }
  SP_ASSIGN_OR_RETURN(Snapshot snapshot, WithEdits(from, log));
  snapshot.revision = version.revision;
  if (*after != row) SP_RETURN_IF_ERROR(store_->Replace(row, *after, {}, earlier_edits));
  snapshot.unserved = after->unserved;
  const std::shared_ptr<const Source> source = snapshot.base->source;
  Swap(job, std::move(snapshot), [&](Entry& entry) {
    if (newest) entry.status.newest_source = source;
    entry.status.error = warning;
    entry.Follow(after);
  });
  spdlog::info("map {}: serving revision {}", job->name, version.revision);
  if (before.status.serving && before.status.serving->source().hash != version.hash) PruneCache();
  return absl::OkStatus();
}

// So that after a restart, forks share what their common edits changed, and load it once.
Snapshot Registry::NearestSnapshot(const StoredMap& row,
                                   const std::shared_ptr<const Compiled>& base) const {
  const auto suits = [&](const Entry& entry) {
    const Snapshot* serving = entry.status.serving.get();
    return serving != nullptr && serving->base->source == base->source &&
           entry.status.name != row.name &&
           !std::ranges::any_of(serving->indexes, &Index::postponed) &&
           serving->log->stored().earlier_hash == row.edits.earlier_hash;
  };
  std::shared_ptr<const Snapshot> nearest;
  {
    const std::scoped_lock lock(mutex_);
    auto found = entries_.find(row.fork.parent);
    if ((found == entries_.end() || !suits(found->second)) && !row.edits.earlier_hash.empty())
      found = std::ranges::find_if(entries_, [&](const auto& each) { return suits(each.second); });
    if (found != entries_.end() && suits(found->second)) nearest = found->second.status.serving;
  }
  return nearest ? *nearest : Snapshot::Unedited(base);
}

std::shared_ptr<const Snapshot> Registry::Share(Snapshot snapshot) const {
  const auto release = [reaper = reaper_](const Snapshot* old) {
    const auto free = [old] {
      const bool last_of_its_base = old->base.use_count() == 1;
      delete old;
      if (last_of_its_base) ReturnFreedMemory();
    };
    if (!reaper->Post(free)) free();
  };
  return {new Snapshot(std::move(snapshot)), release};
}

void Registry::Swap(const std::shared_ptr<Job>& job, Snapshot snapshot, const Change& change) {
  std::shared_ptr<const Snapshot> serving = Share(std::move(snapshot));
  size_t lost_labels = 0;
  Update(*job, [&](Entry& entry) {
    job->serving_revision = serving->revision;
    entry.table_due |= entry.status.builds_tables() && serving->table_pending();
    lost_labels = CountLostLabels(entry.status.serving.get(), *serving);
    entry.status.serving.swap(serving);
    if (!entry.upload_pending) entry.status.progress = {};
    change(entry);
  });
  for (; lost_labels > 0; --lost_labels) observer_.LayerGivenUp(job->name, LayerKind::kLabels);
  ScheduleTable(job);
}

std::shared_ptr<const Compiled> Registry::FindCompiled(const std::string& hash) const {
  const std::scoped_lock lock(mutex_);
  const auto found = compiled_.find(hash);
  return found == compiled_.end() ? nullptr : found->second.lock();
}

void Registry::Remember(const std::shared_ptr<const Compiled>& compiled) {
  const std::scoped_lock lock(mutex_);
  compiled_[compiled->source->hash] = compiled;
}

// While queries come in, one core is left to them. However low a compile's priority is, a query
// that finds every core busy waits up to a tick of the scheduler.
unsigned Registry::CompileThreads() const {
  const std::scoped_lock lock(mutex_);
  const bool in_use = last_pin_ > Clock::now() - std::chrono::seconds(1);
  return std::max(limits_.threads, in_use ? 2U : 1U) - (in_use ? 1 : 0);
}

// The steps are cancelled with the job, or if a revision other than `only_for` comes to serve.
CompileSteps Registry::StepsFor(Job& job, const Source& source, size_t outgoing,
                                Revision only_for) {
  auto progress = [this, &job, only_for, last = Clock::time_point()](LayerKind layer,
                                                                     double fraction) mutable {
    if (Clock::now() - last >= kProgressInterval) {
      last = Clock::now();
      Update(job, [&](Entry& entry) { entry.status.progress = {layer, fraction}; });
    }
    observer_.Compiling(job.name, layer);
    return !job.cancelled && (only_for == 0 || only_for == job.serving_revision);
  };
  CompileOptions options = ServerCompileOptions(budget_, outgoing);
  options.threads = CompileThreads();
  options.progress = progress;
  return {job.name, source, cache_, observer_, options};
}

absl::StatusOr<Registry::Entry> Registry::CurrentEntry(const Job& job) const {
  const std::scoped_lock lock(mutex_);
  if (job.cancelled) return Superseded();
  return entries_.at(job.name);
}

void Registry::Update(const Job& job, const Change& change) {
  {
    const std::scoped_lock lock(mutex_);
    if (job.cancelled) return;
    Entry& entry = entries_.at(job.name);
    change(entry);
    entry.status.compiling = entry.upload_pending || entry.table_due;
    if (!entry.status.compiling) entry.status.progress = {};
  }
  watchers_.Notify(job.name);
}

}  // namespace signpost
