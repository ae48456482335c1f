// The registry: keeping memory in line with the store, which other servers may share.
#include <spdlog/spdlog.h>

#include <random>

#include "core/base/text.h"
#include "core/build/encoding.h"
#include "server/maps/registry.h"

namespace signpost {
namespace {

constexpr auto kLongestContention = std::chrono::seconds(5);

constexpr auto kStoreRetry = std::chrono::milliseconds(200);

// Whether `row` is no later state of `known`: the name has gone to another map, or the database has
// gone back, and may have given revisions out again.
bool BreaksWith(const StoredMap& row, const StoredMap& known) {
  if (row.fork != known.fork) return true;
  return row.served.revision < known.served.revision ||
         (row.served.revision == known.served.revision &&
          (row.served != known.served || row.edits != known.edits));
}

}  // namespace

absl::Status Registry::WithRow(const std::string& name,
                               const std::function<absl::Status(const StoredMap&)>& attempt,
                               bool even_if_vanished) {
  SP_RETURN_IF_ERROR(CheckHeld(name));
  const KeyedMutex::Turn writing = writers_.Lock(name);
  const Clock::time_point end = Clock::now() + kLongestContention;
  for (bool first = true;; first = false) {
    SP_ASSIGN_OR_RETURN(const StoredMap row, store_->Read(name));
    // A deleted map leaves a row, or a revision at least as high as its own. Without either, the
    // copy in memory may be the last.
    if (row.stamp == 0 && !even_if_vanished &&
        row.newest.revision < Get(name).value_or(MapStatus()).newest.revision)
      return absl::FailedPreconditionError(
          "the map has vanished from the store, and serves from memory; restore the store, or "
          "export the map and upload it");
    absl::Status status = Adopt(row);
    if (status.ok()) status = attempt(row);
    if (status != Store::Conflict() || (!first && Clock::now() > end)) return status;
    std::this_thread::sleep_for(std::chrono::microseconds(std::random_device()() % 1'000));
  }
}

// What differs                           What follows
// The map is gone, or is another one     It is forgotten, and any new one is loaded.
// The served revision, with this hash    Its edits are applied and swapped in at once.
// The newest hash                        A new compile takes over from any old one.
// The newest revision alone              A compile that is under way publishes that; else one
// starts.
absl::Status Registry::Adopt(const StoredMap& row) {
  std::optional<Entry> known = Find(row.name);
  if (known && *known->row == row) return absl::OkStatus();
  if (!row.exists()) {
    known.reset();
    Forget(row.name);
    return absl::OkStatus();
  }
  if (!known || BreaksWith(row, *known->row)) {
    if (known)
      spdlog::warn("map {}: the store has another history of it, so it is loaded anew", row.name);
    const std::shared_ptr<Job> job = NewJob(row, nullptr, /*anew=*/true);
    if (std::exchange(known, std::nullopt)) PruneCache();
    StartCompile(job);
    ExpireLater(row.name, row.fork.expires_at_ms);
    return absl::OkStatus();
  }

  const Change follow = [newer = std::make_shared<const StoredMap>(row)](Entry& entry) {
    entry.Follow(newer);
  };
  const std::shared_ptr<const Snapshot>& serving = known->status.serving;
  const bool edited = serving && serving->source().hash == row.served.hash &&
                      serving->revision < row.served.revision;
  std::optional<Snapshot> snapshot;
  if (edited) {
    SP_ASSIGN_OR_RETURN(auto log, LoadEdits(row, serving->graph(), *serving->log));
    SP_ASSIGN_OR_RETURN(snapshot, WithEdits(*serving, std::move(log), /*may_make_room=*/true));
    snapshot->revision = row.served.revision;
    snapshot->unserved = row.unserved;
  }
  // After a failure, another upload brings the next try forward.
  const bool settled =
      (snapshot ? snapshot->revision : (serving ? serving->revision : 0)) == row.newest.revision;
  const bool retry = known->status.error.empty() || row.unserved != known->row->unserved;
  const bool compile =
      row.newest.hash != known->row->newest.hash || (!known->upload_pending && !settled && retry);
  const std::shared_ptr<Job> job = compile ? NewJob(row) : known->job;
  if (snapshot) {
    Swap(job, *std::move(snapshot), [&](Entry& entry) {
      follow(entry);
      entry.last_edit = Clock::now();
    });
  } else {
    Update(*job, follow);
  }
  if (compile) StartCompile(job);
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<const Snapshot>> Registry::PinServed(const StoredMap& row) const {
  SP_ASSIGN_OR_RETURN(std::shared_ptr<const Snapshot> serving, Pin(row.name));
  if (serving->revision == row.served.revision) return serving;
  if (const MapStatus status = Get(row.name).value_or(MapStatus()); !status.error.empty())
    return Error(absl::StatusCode::kUnavailable,
                 "map {} is at revision {}, which failed on this server: {}", Quote(row.name),
                 row.served.revision, status.error);
  return Error(absl::StatusCode::kUnavailable,
               "map {} is at revision {}, which this server is still compiling; try again shortly",
               Quote(row.name), row.served.revision);
}

absl::Status Registry::CatchUp(const std::string& name) {
  return WithRow(
      name, [](const StoredMap&) { return absl::OkStatus(); }, /*even_if_vanished=*/false);
}

absl::Status Registry::CatchUpAndServe(const std::string& name, Clock::time_point end) {
  if (!store_->shared()) return absl::OkStatus();
  SP_RETURN_IF_ERROR(CatchUp(name));
  for (; Clock::now() < end; std::this_thread::sleep_for(std::chrono::milliseconds(2))) {
    const std::optional<Entry> entry = Find(name);
    if (!entry || !entry->upload_pending || (!entry->is_behind() && entry->status.newest_source))
      break;
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<std::string>> Registry::ListStale() {
  SP_ASSIGN_OR_RETURN(auto stored, store_->ListStamps());
  std::vector<std::string> stale;
  for (const MapStatus& map : List()) stored.try_emplace(map.name);  // It may have been deleted.
  for (const auto& [name, stamp] : stored) {
    if (!Holds(name)) continue;
    const std::optional<Entry> entry = Find(name);
    if (!entry || stamp != entry->row->stamp) stale.push_back(name);
  }
  return stale;
}

Registry::Clock::duration Registry::LongestBehind() const {
  const Clock::time_point now = Clock::now();
  Clock::time_point since = now;
  const std::scoped_lock lock(mutex_);
  for (const auto& [name, entry] : entries_) {
    if (entry.is_behind()) since = std::min(since, entry.behind_since);
  }
  return now - since;
}

absl::Status Registry::Patiently(const Job& job, const std::function<absl::Status()>& step) const {
  for (bool first = true;; first = false, std::this_thread::sleep_for(kStoreRetry)) {
    absl::Status status = job.cancelled ? absl::CancelledError() : step();
    if (!store_->shared() || !(absl::IsUnavailable(status) || status == Store::Conflict()))
      return status;
    if (first) spdlog::warn("map {}: waiting, since {}", job.name, MessageOf(status));
  }
}

}  // namespace signpost
