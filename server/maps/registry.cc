// The registry: opening, uploads, deletes and reads. The other registry_*.cc files have the rest.
#include "server/maps/registry.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/build/encoding.h"
#include "core/map/hash.h"
#include "server/compile/swap_policy.h"

namespace signpost {

absl::Status CheckMapName(const std::string& name, std::string_view field) {
  const auto allowed = [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
           c == '-' || c == '.';
  };
  if (name.empty()) return Invalid("{} is required: give the map's name", field);
  if (name.size() <= kMaxMapNameLength && std::ranges::all_of(name, allowed) && name[0] != '-' &&
      name[0] != '.') {
    return absl::OkStatus();
  }
  return Invalid(
      "{} is {}; a name is up to {} letters, digits, \"_\", \"-\" and \".\", and does not start "
      "with \"-\" or \".\"",
      field, Quote(name), kMaxMapNameLength);
}

absl::Status CheckRevision(std::optional<Revision> expected, Revision actual) {
  if (expected.value_or(actual) == actual) return absl::OkStatus();
  return Error(absl::StatusCode::kAborted, "expected_revision is {}, but the map is at revision {}",
               expected.value_or(0), actual);
}

absl::StatusOr<std::unique_ptr<Registry>> Registry::Open(const Options& options) {
  SP_ASSIGN_OR_RETURN(std::unique_ptr<Store> store,
                      Store::Open(options.data_folder, options.store_url));
  SP_ASSIGN_OR_RETURN(std::vector<StoredMap> maps, store->List());
  std::ranges::stable_partition(maps, [](const StoredMap& map) { return map.fork.parent.empty(); });
  std::unique_ptr<Registry> registry(new Registry(options, std::move(store)));
  std::erase_if(maps, [&](const StoredMap& map) { return !registry->Holds(map.name); });
  std::vector<std::shared_ptr<Job>> jobs;
  jobs.reserve(maps.size());
  for (const StoredMap& map : maps) jobs.push_back(registry->NewJob(map));
  // Every graph comes before any layer, so that one map's labels never crowd another map out.
  registry->index_pool_.Post([self = registry.get(), jobs, maps] {
    for (size_t i = 0; i < jobs.size(); ++i) {
      if (const KeyedMutex::Turn turn =
              self->compiles_.LockUnless(maps[i].newest.hash, jobs[i]->cancelled))
        Guarded([&] {
          return self->LoadSource(*jobs[i], maps[i].newest.hash).status();
        }).IgnoreError();
    }
    for (const auto& job : jobs) self->StartCompile(job);
  });
  registry->opened_ = true;
  registry->PruneCache();
  for (const StoredMap& map : maps) registry->ExpireLater(map.name, map.fork.expires_at_ms);
  return registry;
}

// The first step is only mildly nice: at 19, a server busy with queries would never finish it.
Registry::Registry(const Options& options, std::unique_ptr<Store> store)
    : prefixes_(options.prefixes),
      limits_(options.limits),
      observer_(options.observer != nullptr ? *options.observer : silent_observer_),
      store_(std::move(store)),
      cache_(options.data_folder / "compiled"),
      budget_(std::make_shared<MemoryBudget>(options.memory_budget, options.limits.budget_floor,
                                             kBudgetAdvice)),
      reaper_(std::make_shared<WorkerPool>(WorkerPool::Options{})),
      index_pool_({.threads = 4, .niceness = 10}),
      table_pool_({.threads = 4, .niceness = 19}),
      layer_cache_(budget_, MapsForLayerCache()) {}

Registry::~Registry() {
  expiry_pool_.Stop();
  {
    const std::scoped_lock lock(mutex_);
    for (auto& [name, entry] : entries_) entry.job->cancelled = true;
  }
  layer_cache_.Stop();
  index_pool_.Stop();
  table_pool_.Stop();
  reaper_->Stop();
}

absl::StatusOr<Registry::Accepted> Registry::Upload(const std::string& name,
                                                    std::shared_ptr<const Graph> graph,
                                                    const Sender& sender) {
  SP_RETURN_IF_ERROR(CheckHeld(name));
  SP_ASSIGN_OR_RETURN(const Prepared upload, Prepare(std::move(graph), sender));
  absl::StatusOr<Accepted> accepted;
  SP_RETURN_IF_ERROR(WithRow(name, [&](const StoredMap& row) {
    accepted = Accept(row, upload, sender);
    return accepted.status();
  }));
  return accepted;
}

// The new graph is built outside the map's turn, so that edits do not wait for it. If an upload
// comes first, the amendment starts again from that.
absl::StatusOr<Registry::Accepted> Registry::Amend(const std::string& name,
                                                   const ChangeFor<Amendment>& make_amendment,
                                                   std::optional<Revision> expected_revision) {
  constexpr int kMaxTries = 8;
  constexpr auto kLongestLoad = std::chrono::seconds(5);
  const KeyedMutex::Turn amending = amenders_.Lock(name);
  for (int tries = 0; tries < kMaxTries; ++tries) {
    SP_RETURN_IF_ERROR(CatchUpAndServe(name, Clock::now() + kLongestLoad));
    SP_ASSIGN_OR_RETURN(const MapStatus status, Get(name));
    if (!status.newest_source)
      return Error(absl::StatusCode::kUnavailable, "map {} has not been loaded; try again shortly",
                   Quote(name));
    SP_RETURN_IF_ERROR(CheckRevision(expected_revision, status.newest.revision));
    const Source& original = *status.newest_source;
    const Sender sender{.finished = std::nullopt, .memory = Reserve()};
    SP_ASSIGN_OR_RETURN(const Amendment amendment, make_amendment(original));
    SP_ASSIGN_OR_RETURN(auto graph,
                        signpost::Amend(*original.graph, amendment, sender.memory.get()));
    SP_ASSIGN_OR_RETURN(const Prepared upload, Prepare(std::move(graph), sender));

    std::optional<Accepted> accepted;
    SP_RETURN_IF_ERROR(WithRow(name, [&](const StoredMap& row) -> absl::Status {
      if (row.newest.hash != original.hash) return absl::OkStatus();
      SP_RETURN_IF_ERROR(CheckRevision(expected_revision, row.newest.revision));
      SP_ASSIGN_OR_RETURN(accepted, Accept(row, upload, sender));
      return absl::OkStatus();
    }));
    if (accepted) return *std::move(accepted);
  }
  return Store::Conflict();
}

absl::StatusOr<Registry::Prepared> Registry::Prepare(std::shared_ptr<const Graph> graph,
                                                     const Sender& sender) const {
  for (const auto& [count, most, noun] : {std::tuple(graph->node_count(), limits_.nodes, "node"),
                                          {graph->edges().size(), limits_.edges, "edge"}}) {
    if (count > most)
      return OverLimit("the map has {}; the limit is {} (--max-{}s)", Count(count, noun),
                       FormatCount(most), noun);
  }
  std::string bytes = EncodeGraph(*graph);
  auto source = std::make_shared<const Source>(std::move(graph), Sha256Hex(bytes),
                                               sender.memory ? sender.memory : Reserve());
  return Prepared{std::move(source), std::move(bytes)};
}

absl::StatusOr<Registry::Accepted> Registry::Accept(const StoredMap& row, const Prepared& upload,
                                                    const Sender& sender) {
  constexpr size_t kMostUnserved = 64;
  const std::shared_ptr<const Source>& source = upload.source;
  if (sender.gave_up()) return absl::CancelledError("the upload was cut off");
  const Entry known = Find(row.name).value_or(Entry());
  if (sender.finished && known.last_upload > *sender.finished)
    return Accepted{known.status, Verdict::kSuperseded, source->hash};
  const bool same_file = sender.is_folder && row.folder_hash == source->hash;
  const bool same_map = row.newest.hash == source->hash;
  // A client's upload of the same map retries a failed compile.
  const bool unchanged = same_file || (same_map && known.status.error.empty());
  Accepted accepted{{}, unchanged ? Verdict::kUnchanged : Verdict::kStored, source->hash};

  StoredMap after = row;
  if (sender.is_folder) after.folder_hash = source->hash;
  if (!unchanged) {
    if (!row.exists()) SP_RETURN_IF_ERROR(CheckRoomForAnother(/*fork=*/false));
    SP_RETURN_IF_ERROR(CarryEdits(row, *source->graph, accepted.dropped_edits).status());
    after.dropped_edits = EncodeEdits(accepted.dropped_edits);
    after.newest = {row.newest.revision + 1, source->hash};
    if (after.unserved.size() == kMostUnserved) after.unserved.erase(after.unserved.begin());
    after.unserved.push_back(after.newest.revision);
    SP_RETURN_IF_ERROR(store_->Replace(row, after, upload.bytes));
    spdlog::info("map {}: accepted revision {} ({}, {})", row.name, after.newest.revision,
                 Count(source->graph->node_count(), "node"),
                 Count(source->graph->edges().size(), "edge"));
    cache_.ForgetDeaths(source->hash);
    StartCompile(NewJob(after, source));
  } else if (after != row) {
    SP_RETURN_IF_ERROR(store_->Replace(row, after));
  }
  accepted.revision = after.unserved.empty() ? after.newest.revision : after.unserved.back();

  const std::scoped_lock lock(mutex_);
  Entry& entry = entries_.at(row.name);
  if (!same_file && sender.finished) entry.last_upload = *sender.finished;
  accepted.status = StatusOf(entry);
  if (same_map && !accepted.status.newest_source) accepted.status.newest_source = source;
  return accepted;
}

bool Registry::Holds(const std::string& name) const {
  return prefixes_.empty() || std::ranges::any_of(prefixes_, [&](const std::string& prefix) {
           return name.starts_with(prefix);
         });
}

absl::Status Registry::CheckHeld(const std::string& name, std::string_view field) const {
  SP_RETURN_IF_ERROR(CheckMapName(name, field));
  if (Holds(name)) return absl::OkStatus();
  return Error(absl::StatusCode::kFailedPrecondition,
               "{} is {}, but this server holds only names that start with \"{}\"", field,
               Quote(name), fmt::join(prefixes_, "\" or \""));
}

absl::Status Registry::CheckRoomForAnother(bool fork) const {
  const size_t most = fork ? limits_.forks : limits_.maps;
  const char* noun = fork ? "fork" : "map";
  const std::scoped_lock lock(mutex_);
  const auto alike = [&](const auto& entry) { return entry.second.status.is_fork() == fork; };
  if (entries_.size() < most || std::cmp_less(std::ranges::count_if(entries_, alike), most))
    return absl::OkStatus();
  return OverLimit("the server holds {}, which is the limit (--max-{}s); delete one first",
                   Count(most, noun), noun);
}

absl::StatusOr<Revision> Registry::Delete(const std::string& name) {
  Revision last = 0;
  SP_RETURN_IF_ERROR(WithRow(name, [&](const StoredMap& row) {
    last = row.newest.revision;
    return row.exists() ? Remove(row) : NotFound(name);
  }));
  return last;
}

absl::Status Registry::Remove(const StoredMap& row) {
  StoredMap deleted{row.name, {row.newest.revision, ""}};
  SP_RETURN_IF_ERROR(store_->Replace(row, deleted));
  Forget(row.name);
  return absl::OkStatus();
}

void Registry::Forget(const std::string& name) {
  const std::optional<Entry> entry = Find(name);  // Keeps its memory out of the lock below.
  if (!entry) return;
  {
    const std::scoped_lock lock(mutex_);
    entry->job->cancelled = true;
    entries_.erase(name);
  }
  observer_.MapRemoved(name);
  watchers_.Notify(name);
  PruneCache();
  spdlog::info("map {}: deleted at revision {}", name, entry->status.newest.revision);
}

absl::StatusOr<std::shared_ptr<const Snapshot>> Registry::Pin(const std::string& name) const {
  {
    const std::scoped_lock lock(mutex_);
    const auto found = entries_.find(name);
    if (found != entries_.end() && found->second.status.serving) {
      last_pin_ = found->second.last_used = Clock::now();
      return found->second.status.serving;
    }
  }
  // Asked on both sides, since a load may end in between.
  const auto waits_for_memory = [&] { return Find(name).value_or(Entry()).waits_for_memory; };
  const bool waited = waits_for_memory();
  SP_ASSIGN_OR_RETURN(const MapStatus status, Get(name));
  if (status.serving) return status.serving;
  if (status.compiling) {
    return Error(absl::StatusCode::kUnavailable,
                 "map {} is not serving yet: it is being compiled or loaded; try again shortly",
                 Quote(name));
  }
  const bool may_come = waited || waits_for_memory();
  return Error(may_come ? absl::StatusCode::kUnavailable : absl::StatusCode::kFailedPrecondition,
               "map {} is not serving: {}", Quote(name), status.error);
}

absl::StatusOr<MapStatus> Registry::Get(const std::string& name) const {
  {
    const std::scoped_lock lock(mutex_);
    if (const auto found = entries_.find(name); found != entries_.end())
      return StatusOf(found->second);
  }
  return NotFound(name);
}

MapStatus Registry::StatusOf(const Entry& entry) const {
  MapStatus status = entry.status;
  if (!status.is_fork() || !status.serving) return status;
  const auto parent = entries_.find(status.fork.parent);
  const Snapshot* parents =
      parent != entries_.end() ? parent->second.status.serving.get() : nullptr;
  status.shares_parents_base =
      parents != nullptr && parents->base->source == status.serving->base->source;
  return status;
}

std::vector<MapStatus> Registry::List(const std::string& after, size_t most) const {
  // A few at a time, so that a scrape of thousands of maps does not hold up queries.
  constexpr size_t kAtATime = 32;
  std::vector<MapStatus> maps;
  for (bool more = true; more && maps.size() < most;) {
    const size_t goal = std::min(most, maps.size() + kAtATime);
    const std::scoped_lock lock(mutex_);
    auto next = entries_.upper_bound(maps.empty() ? after : maps.back().name);
    for (; next != entries_.end() && maps.size() < goal; ++next)
      maps.push_back(StatusOf(next->second));
    more = next != entries_.end();
  }
  return maps;
}

absl::Status Registry::NotFound(const std::string& name) const {
  SP_RETURN_IF_ERROR(CheckHeld(name));
  constexpr size_t kMostForAHint = 32;
  SpellingHint hint(name);
  if (const std::scoped_lock lock(mutex_); entries_.size() <= kMostForAHint) {
    for (const auto& [known, entry] : entries_) hint.Consider(known);
  }
  return Error(absl::StatusCode::kNotFound, "there is no map {}{}", Quote(name), hint.Suffix());
}

std::optional<Registry::Entry> Registry::Find(const std::string& name) const {
  const std::scoped_lock lock(mutex_);
  const auto found = entries_.find(name);
  return found == entries_.end() ? std::nullopt : std::optional(found->second);
}

void Registry::PruneCache() {
  if (!opened_) return;  // Some maps are not known yet.
  std::set<std::string> hashes;
  {
    const std::scoped_lock lock(mutex_);
    for (const auto& [name, entry] : entries_)
      hashes.insert({entry.row->newest.hash, entry.row->served.hash});
    // Whatever still lingers in memory must not stand in for files that are about to go.
    std::erase_if(compiled_, [&](const auto& known) { return !hashes.contains(known.first); });
    std::erase_if(sources_, [](const auto& known) { return known.second.expired(); });
  }
  cache_.KeepOnly(hashes);
}

}  // namespace signpost
