#include "server/maps/catalog.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <spdlog/spdlog.h>

#include "core/base/text.h"
#include "server/runtime/allocator.h"

namespace signpost {
namespace {

// Counts the profiles that lost their labels because those did not fit after an edit.
size_t CountLostLabels(const Snapshot* before, const Snapshot& after) {
  if (before == nullptr || before->base->source != after.base->source) return 0;
  size_t count = 0;
  for (size_t i = 0; i < after.indexes.size(); ++i) {
    if (before->indexes[i].answers_by_lookup() && !after.indexes[i].answers_by_lookup()) ++count;
  }
  return count;
}

}  // namespace

absl::Status CheckMapName(const std::string& name, std::string_view field) {
  const auto allowed = [](char c) {
    return absl::ascii_isalnum(c) || c == '_' || c == '-' || c == '.';
  };
  if (name.empty()) return Invalid("{} is required: give the map's name", field);
  if (name.size() <= kMaxMapNameLength && std::ranges::all_of(name, allowed) && name[0] != '-' &&
      name[0] != '.')
    return absl::OkStatus();
  return Invalid(
      "{} is {}; a name is up to {} letters, digits, \"_\", \"-\" and \".\", and does not start "
      "with \"-\" or \".\"",
      field, Quote(name), kMaxMapNameLength);
}

absl::StatusOr<std::shared_ptr<const Snapshot>> Catalog::Pin(const std::string& name) const {
  MutexLock lock(mutex_);
  const MapEntry* entry = Lookup(name);
  if (entry != nullptr && entry->serving) {
    last_pin_ = entry->last_used = MapClock::now();
    return entry->serving;
  }
  const auto lifecycle = entry != nullptr ? std::optional(entry->lifecycle) : std::nullopt;
  lock.Unlock();
  if (!lifecycle) return NotFound(name);
  if (!lifecycle->idle())
    return Error(absl::StatusCode::kUnavailable,
                 "map {} is not serving yet: it is being compiled or loaded; try again shortly",
                 Quote(name));
  return Error(lifecycle->waits_for_memory() ? absl::StatusCode::kUnavailable
                                             : absl::StatusCode::kFailedPrecondition,
               "map {} is not serving: {}", Quote(name), lifecycle->error());
}

absl::StatusOr<MapStatus> Catalog::Get(const std::string& name) const {
  MutexLock lock(mutex_);
  if (const MapEntry* entry = Lookup(name)) return StatusOf(*entry);
  lock.Unlock();
  return NotFound(name);
}

std::vector<MapStatus> Catalog::List(const std::string& after, size_t max_count) const {
  // The lock is held for a few maps at a time, so that a scrape of thousands does not hold up
  // queries.
  constexpr size_t kAtATime = 32;
  std::vector<MapStatus> maps;
  for (bool more = true; more && maps.size() < max_count;) {
    const size_t goal = std::min(max_count, maps.size() + kAtATime);
    const MutexLock lock(mutex_);
    auto next = entries_.upper_bound(maps.empty() ? after : maps.back().name);
    for (; next != entries_.end() && maps.size() < goal; ++next)
      maps.push_back(StatusOf(next->second));
    more = next != entries_.end();
  }
  return maps;
}

void Catalog::Await(const std::string& name, const Condition& condition,
                    MapClock::time_point end) const {
  MutexLock lock(mutex_);
  changed_.wait_until(lock, end, [&]() SP_REQUIRES(mutex_) {
    const MapEntry* entry = Lookup(name);
    return entry == nullptr || condition(*entry);
  });
}

bool Catalog::Holds(const std::string& name) const {
  const auto begins_name = [&](const std::string& prefix) { return name.starts_with(prefix); };
  return prefixes_.empty() || std::ranges::any_of(prefixes_, begins_name);
}

absl::Status Catalog::CheckHeld(const std::string& name, std::string_view field) const {
  SP_RETURN_IF_ERROR(CheckMapName(name, field));
  if (Holds(name)) return absl::OkStatus();
  return Error(absl::StatusCode::kFailedPrecondition,
               "{} is {}, but this server holds only names that start with \"{}\"", field,
               Quote(name), fmt::join(prefixes_, "\" or \""));
}

absl::Status Catalog::NotFound(const std::string& name) const {
  SP_RETURN_IF_ERROR(CheckHeld(name));
  constexpr size_t kMaxMapsForAHint = 32;
  SpellingHint hint(name);
  if (const MutexLock lock(mutex_); entries_.size() <= kMaxMapsForAHint) {
    for (const auto& [known, entry] : entries_) hint.Consider(known);
  }
  return Error(absl::StatusCode::kNotFound, "there is no map {}{}", Quote(name), hint.Suffix());
}

std::optional<MapEntry> Catalog::Find(const std::string& name) const {
  const MutexLock lock(mutex_);
  const MapEntry* entry = Lookup(name);
  return entry != nullptr ? std::optional(*entry) : std::nullopt;
}

absl::StatusOr<MapEntry> Catalog::EntryOf(const MapJob& job) const {
  const MutexLock lock(mutex_);
  if (job.cancelled()) return Superseded();
  return entries_.at(job.name);
}

std::optional<MapEntry> Catalog::FindIf(const Condition& condition) const {
  const MutexLock lock(mutex_);
  for (const auto& [name, entry] : entries_) {
    if (condition(entry)) return entry;
  }
  return std::nullopt;
}

void Catalog::ForEach(const std::function<void(const MapEntry&)>& visit) const {
  const MutexLock lock(mutex_);
  for (const auto& [name, entry] : entries_) visit(entry);
}

bool Catalog::HasAtLeast(size_t count, bool forks) const {
  const auto alike = [&](const auto& each) { return each.second.row->fork.is_fork() == forks; };
  const MutexLock lock(mutex_);
  return entries_.size() >= count &&
         std::cmp_greater_equal(std::ranges::count_if(entries_, alike), count);
}

MapClock::time_point Catalog::last_pin() const {
  const MutexLock lock(mutex_);
  return last_pin_;
}

void Catalog::NoteUpload(const WriteLock& map, MapClock::time_point finished) {
  const MutexLock lock(mutex_);
  entries_.at(map.key()).last_upload = finished;
}

std::shared_ptr<MapJob> Catalog::NewJob(const WriteLock& map, const StoredMap& row,
                                        std::shared_ptr<const Source> source, bool anew) {
  const std::string& name = map.key();
  // The copy in `old` also keeps what is replaced from being freed under the lock.
  const std::optional<MapEntry> old = Find(name);
  if (old && anew) observer_.MapRemoved(name);
  if (!old || anew) observer_.MapAdded(name, row.fork.parent);
  auto copy = std::make_shared<const StoredMap>(row);
  auto job = std::make_shared<MapJob>(name);

  MutexLock lock(mutex_);
  if (old) old->job->stop.request_stop();
  MapEntry& entry = entries_[name];
  if (anew) entry = MapEntry();
  entry.job = job;
  entry.lifecycle.Restart();
  entry.progress = {};
  if (source || !old || old->row->newest.hash != row.newest.hash)
    entry.newest_source = std::move(source);
  entry.Follow(std::move(copy));
  job->serving_revision = entry.serving_revision();
  lock.Unlock();
  Notify(name);
  return job;
}

void Catalog::Update(const MapJob& job, const Change& change) {
  MutexLock lock(mutex_);
  if (job.cancelled()) return;
  MapEntry& entry = entries_.at(job.name);
  change(entry);
  if (entry.lifecycle.idle()) entry.progress = {};
  lock.Unlock();
  Notify(job.name);
}

void Catalog::Swap(const WriteLock& map, Snapshot snapshot, const Change& change) {
  const MapEntry before = Find(map.key()).value();
  snapshot.use = before.use;
  std::shared_ptr<const Snapshot> serving = Share(std::move(snapshot));
  size_t lost_labels = 0;
  Update(*before.job, [&](MapEntry& entry) {
    before.job->serving_revision = serving->revision;
    lost_labels = CountLostLabels(entry.serving.get(), *serving);
    entry.serving.swap(serving);
    entry.lifecycle.SetTableWanted(entry.wants_table());
    if (!entry.lifecycle.compiling()) entry.progress = {};
    change(entry);
  });
  for (; lost_labels > 0; --lost_labels) observer_.LayerGivenUp(map.key(), LayerKind::kLabels);
}

bool Catalog::Exchange(const std::string& name, const Snapshot& expected, const Snapshot& with) {
  std::shared_ptr<const Snapshot> serving = Share(with);
  MutexLock lock(mutex_);
  const auto found = entries_.find(name);
  if (found == entries_.end() || found->second.serving.get() != &expected) return false;
  found->second.serving.swap(serving);
  lock.Unlock();
  Notify(name);
  for (const LayerKind kind : kLayerKinds) {
    for (size_t i = 0; i < with.indexes.size(); ++i) {
      if (!expected.indexes[i].layer(kind).ready() || with.indexes[i].layer(kind).ready()) continue;
      spdlog::debug("map {}: gave up the {} to make room", name, NameOf(kind));
      observer_.LayerGivenUp(name, kind);
    }
  }
  return true;
}

std::optional<MapEntry> Catalog::Erase(const WriteLock& map) {
  MutexLock lock(mutex_);
  const auto erased = entries_.extract(map.key());
  if (erased.empty()) return std::nullopt;
  erased.mapped().job->stop.request_stop();
  lock.Unlock();
  observer_.MapRemoved(map.key());
  Notify(map.key());
  return std::move(erased.mapped());
}

const MapEntry* Catalog::Lookup(const std::string& name) const {
  const auto found = entries_.find(name);
  return found != entries_.end() ? &found->second : nullptr;
}

MapStatus Catalog::StatusOf(const MapEntry& entry) const {
  const StoredMap& row = *entry.row;
  const MapEntry* parent = row.fork.is_fork() ? Lookup(row.fork.parent) : nullptr;
  const bool shares_base = parent != nullptr && parent->serving && entry.serving &&
                           parent->serving->base->source == entry.serving->base->source;
  return {.name = row.name,
          .serving = entry.serving,
          .newest = row.newest,
          .newest_source = entry.newest_source,
          .fork = row.fork,
          .shares_parents_base = shares_base,
          .compiling = !entry.lifecycle.idle(),
          .progress = entry.progress,
          .error = entry.lifecycle.error()};
}

std::shared_ptr<const Snapshot> Catalog::Share(Snapshot snapshot) const {
  const auto release = [thread = memory_thread_](const Snapshot* old) {
    const auto free = [old] {
      const bool last_of_its_base = old->base.use_count() == 1;
      delete old;
      if (last_of_its_base) ReturnFreedMemory();
    };
    if (!thread->Post(free)) free();
  };
  return {new Snapshot(std::move(snapshot)), release};
}

void Catalog::Notify(const std::string& name) {
  changed_.notify_all();
  watchers_.Notify(name);
}

}  // namespace signpost
