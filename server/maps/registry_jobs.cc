// The registry's background side: taking an accepted upload through its compile to serving.
#include <spdlog/spdlog.h>

#include <latch>

#include "core/graph/encoding.h"
#include "server/maps/registry.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace signpost {
namespace {

using Clock = std::chrono::steady_clock;

constexpr auto kProgressInterval = std::chrono::milliseconds(100);
constexpr auto kTurnInterval = std::chrono::milliseconds(1);

absl::Status Superseded() { return absl::CancelledError("a newer upload took over"); }

void ReturnFreedMemory() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

}  // namespace

void Registry::StartJob(const std::string& name, const std::function<void(Entry&)>& change) {
  const std::optional<Entry> old = Find(name);
  if (!old) observer_.MapAdded(name);
  const auto job =
      std::make_shared<Job>(name, old ? old->job->turn : std::make_shared<std::mutex>());
  {
    const std::scoped_lock lock(mutex_);
    if (old) old->job->cancelled = true;
    Entry& entry = entries_[name];
    entry.job = job;
    entry.status.name = name;
    entry.status.compiling = true;
    entry.status.progress = {};
    entry.status.error.clear();
    change(entry);
  }
  watchers_.Notify(name);
  Schedule(index_pool_, job, &Registry::ServeNewest);
}

// A waiting job holds no more than its name, so a burst of uploads keeps only the newest in memory.
void Registry::Schedule(WorkerPool& pool, const std::shared_ptr<Job>& job, Step step) {
  pool.Post([this, job, step] {
    // Not a plain lock: a job that is cancelled while it waits must give its thread back.
    std::unique_lock turn(*job->turn, std::defer_lock);
    while (!job->cancelled && !turn.try_lock()) std::this_thread::sleep_for(kTurnInterval);
    if (job->cancelled) return;
    const absl::Status status = Guarded([&] { return (this->*step)(job); });
    if (!status.ok()) Finish(*job, status);
    ReturnFreedMemory();
  });
}

absl::Status Registry::ServeNewest(const std::shared_ptr<Job>& job) {
  SP_ASSIGN_OR_RETURN(Entry entry, CurrentEntry(*job));
  // After a restart, the revision that served before serves again until the newer one is ready.
  if (!entry.status.serving && entry.served.revision != 0 && entry.served != entry.status.newest) {
    Guarded([&] { return Serve(*job, entry.served, nullptr); }).IgnoreError();
  }
  entry.status.serving = nullptr;  // Lets it be freed at the swap.
  SP_RETURN_IF_ERROR(Serve(*job, entry.status.newest, entry.status.newest_source));

  SP_ASSIGN_OR_RETURN(entry, CurrentEntry(*job));
  if (entry.status.serving->index.table_pending()) {
    Schedule(table_pool_, job, &Registry::BuildTable);
  } else {
    Finish(*job, absl::OkStatus());
  }
  return absl::OkStatus();
}

// `source` is null if it has to be read from the store.
absl::Status Registry::Serve(Job& job, const Version& version,
                             std::shared_ptr<const Source> source) {
  if (!source) {
    SP_ASSIGN_OR_RETURN(const std::string bytes, store_->ReadSource(version.hash));
    SP_ASSIGN_OR_RETURN(auto graph, DecodeGraph(bytes));
    source = std::make_shared<const Source>(std::move(graph), version.hash, budget_);
  }
  // The outgoing revision must not cost its successor a layer for good.
  size_t outgoing_bytes = 0;
  Update(job, [&](Entry& entry) {
    if (version == entry.status.newest) entry.status.newest_source = source;
    if (entry.status.serving) outgoing_bytes = entry.status.serving->bytes();
  });
  SP_ASSIGN_OR_RETURN(const auto result, StepsFor(job, *source, outgoing_bytes).MakeIndex());
  SP_RETURN_IF_ERROR(Publish(job, {version.revision, source, result.index}, result.warning));
  spdlog::info("map {}: serving revision {}{}", job.name, version.revision,
               result.compiled ? "" : ", without compiling");
  if (result.compiled) cache_.Save(result.index, source->hash, CompiledCache::Part::kIndex);
  return absl::OkStatus();
}

absl::Status Registry::BuildTable(const std::shared_ptr<Job>& job) {
  SP_ASSIGN_OR_RETURN(const Entry entry, CurrentEntry(*job));
  const Snapshot& snapshot = *entry.status.serving;
  // The old revision is out of service by now; wait until its share of the budget is back.
  const auto reaped = std::make_shared<std::latch>(1);
  if (reaper_->Post([reaped] { reaped->count_down(); })) reaped->wait();

  SP_ASSIGN_OR_RETURN(const auto result,
                      StepsFor(*job, *snapshot.source, 0).MakeTable(snapshot.index));
  SP_RETURN_IF_ERROR(
      Publish(*job, {snapshot.revision, snapshot.source, result.index}, result.warning));
  if (result.compiled)
    cache_.Save(result.index, snapshot.source->hash, CompiledCache::Part::kTable);
  spdlog::info("map {}: revision {} is fully compiled", job->name, snapshot.revision);
  Finish(*job, absl::OkStatus());
  return absl::OkStatus();
}

absl::Status Registry::Publish(const Job& job, Snapshot snapshot, const std::string& warning) {
  const Version version{snapshot.revision, snapshot.source->hash};
  std::shared_ptr<const Snapshot> serving(new Snapshot(std::move(snapshot)),
                                          [reaper = reaper_](const Snapshot* old) {
                                            const auto free = [old] {
                                              delete old;
                                              ReturnFreedMemory();
                                            };
                                            if (!reaper->Post(free)) free();
                                          });

  const std::scoped_lock writing(write_mutex_);
  SP_ASSIGN_OR_RETURN(const Entry before, CurrentEntry(job));
  if (before.served != version) SP_RETURN_IF_ERROR(store_->MarkServed(job.name, version));
  Update(job, [&](Entry& entry) {
    entry.status.serving.swap(serving);
    entry.status.progress = {};
    entry.status.error = warning;
    entry.served = version;
  });
  if (before.served != version && before.served.revision != 0) PruneCache();
  return absl::OkStatus();
}

void Registry::Finish(const Job& job, const absl::Status& status) {
  if (!status.ok() && !job.cancelled)
    spdlog::error("map {}: the compile failed: {}", job.name, MessageOf(status));
  Update(job, [&](Entry& entry) {
    entry.status.compiling = false;
    entry.status.progress = {};
    if (!status.ok()) entry.status.error = MessageOf(status);
  });
}

CompileSteps Registry::StepsFor(Job& job, const Source& source, size_t overdraft) {
  auto progress = [this, &job, last = Clock::time_point()](LayerKind layer,
                                                           double fraction) mutable {
    if (Clock::now() - last >= kProgressInterval) {
      last = Clock::now();
      Update(job, [&](Entry& entry) { entry.status.progress = {layer, fraction}; });
    }
    observer_.Compiling(job.name, layer);
    return !job.cancelled;
  };
  return {job.name,
          source,
          cache_,
          observer_,
          {.budget = budget_,
           .overdraft = overdraft,
           .threads = std::thread::hardware_concurrency(),
           .progress = progress}};
}

absl::StatusOr<Registry::Entry> Registry::CurrentEntry(const Job& job) const {
  const std::scoped_lock lock(mutex_);
  if (job.cancelled) return Superseded();
  return entries_.at(job.name);
}

void Registry::Update(const Job& job, const std::function<void(Entry&)>& change) {
  {
    const std::scoped_lock lock(mutex_);
    if (job.cancelled) return;
    change(entries_.at(job.name));
  }
  watchers_.Notify(job.name);
}

}  // namespace signpost
