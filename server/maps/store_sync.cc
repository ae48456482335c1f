#include "server/maps/store_sync.h"

#include <spdlog/spdlog.h>

#include <random>
#include <thread>

namespace signpost {
namespace {

constexpr auto kMaxContention = std::chrono::seconds(5);
constexpr auto kExpiryRetry = std::chrono::seconds(5);
// So that the timers of forks that were deleted early do not pile up.
constexpr MapClock::duration kMaxExpiryTimer = std::chrono::minutes(10);

// Whether `row` is no later state of `known`: the name has gone to another map, or the database has
// gone back, and may have given revisions out again.
bool BreaksWith(const StoredMap& row, const StoredMap& known) {
  if (row.fork != known.fork) return true;
  return row.served.revision < known.served.revision ||
         (row.served.revision == known.served.revision &&
          (row.served != known.served || row.edits != known.edits));
}

}  // namespace

absl::Status StoreSync::WithRow(const std::string& name, const Attempt& attempt) {
  return RetryOnConflict(name, [&](const WriteLock& map, const StoredMap& row) {
    SP_RETURN_IF_ERROR(Adopt(map, row));
    return attempt(map, row);
  });
}

absl::Status StoreSync::CatchUp(const std::string& name) {
  return RetryOnConflict(name, [&](const WriteLock& map, const StoredMap& row) {
    // A deleted map leaves a row, or a revision at least as high as its own. Without either, the
    // copy in memory may be the last.
    if (row.stamp == 0 &&
        row.newest.revision < catalog_.Get(name).value_or(MapStatus()).newest.revision)
      return absl::FailedPreconditionError(
          "the map has vanished from the store, and serves from memory; restore the store, or "
          "export the map and upload it");
    return Adopt(map, row);
  });
}

absl::Status StoreSync::CatchUpAndServe(const std::string& name, MapClock::time_point end) {
  if (!store_.shared()) return absl::OkStatus();
  SP_RETURN_IF_ERROR(CatchUp(name));
  const auto caught_up = [](const MapEntry& entry) {
    return !entry.lifecycle.compiling() || (!entry.is_behind() && entry.newest_source);
  };
  catalog_.Await(name, caught_up, end);
  return absl::OkStatus();
}

absl::Status StoreSync::RetryOnConflict(const std::string& name, const Attempt& attempt) {
  SP_RETURN_IF_ERROR(catalog_.CheckHeld(name));
  const WriteLock map = catalog_.LockForWriting(name);
  const MapClock::time_point end = MapClock::now() + kMaxContention;
  for (bool first = true;; first = false) {
    SP_ASSIGN_OR_RETURN(const StoredMap row, store_.Read(name));
    absl::Status status = attempt(map, row);
    if (status != Store::Conflict() || (!first && MapClock::now() > end)) return status;
    // The back-off is random, so that two servers do not collide again.
    std::this_thread::sleep_for(std::chrono::microseconds(std::random_device()() % 1'000));
  }
}

absl::Status StoreSync::Adopt(const WriteLock& map, const StoredMap& row) {
  std::optional<MapEntry> known = catalog_.Find(row.name);
  if (known && *known->row == row) return absl::OkStatus();
  if (known && row.exists() && !BreaksWith(row, *known->row)) return Advance(map, *known, row);
  const bool was_known = std::exchange(known, std::nullopt).has_value();
  if (!row.exists()) {
    Forget(map);
    return absl::OkStatus();
  }
  const std::shared_ptr<MapJob> job = catalog_.NewJob(map, row, nullptr, /*anew=*/true);
  if (was_known) {
    spdlog::warn("map {}: the store has another history of it, so it is loaded anew", row.name);
    PruneCompiles();
  }
  start_compile_(job);
  ExpireLater(row.name, row.fork.expires_at_ms);
  return absl::OkStatus();
}

// What differs                         What follows
// The served revision, with this hash  Its edits are applied and swapped in at once.
// The newest hash                      A new compile takes over from any old one.
// The newest revision alone            A compile that is under way publishes that, or one starts.
absl::Status StoreSync::Advance(const WriteLock& map, const MapEntry& known, const StoredMap& row) {
  std::optional<Snapshot> edited;
  if (known.serving && known.serving->source().hash == row.served.hash &&
      known.serving->revision < row.served.revision) {
    SP_ASSIGN_OR_RETURN(edited,
                        snapshots_.WithStoredEdits(*known.serving, row, /*may_make_room=*/true));
  }
  const Revision will_serve = edited ? row.served.revision : known.serving_revision();
  // After a failure, only another upload brings the next try forward.
  const bool may_try = known.lifecycle.error().empty() || row.unserved != known.row->unserved;
  const bool compile =
      row.newest.hash != known.row->newest.hash ||
      (!known.lifecycle.compiling() && will_serve != row.newest.revision && may_try);
  const std::shared_ptr<MapJob> job = compile ? catalog_.NewJob(map, row) : known.job;
  if (edited) {
    publisher_.Publish(map, row, *std::move(edited), &MapEntry::NoteEdit);
  } else {
    const auto newer = std::make_shared<const StoredMap>(row);
    catalog_.Update(*job, [&](MapEntry& entry) { entry.Follow(newer); });
  }
  if (compile) start_compile_(job);
  return absl::OkStatus();
}

absl::Status StoreSync::Remove(const WriteLock& map, const StoredMap& row) {
  StoredMap deleted{row.name, {row.newest.revision, ""}};
  SP_RETURN_IF_ERROR(store_.Replace(row, deleted));
  Forget(map);
  return absl::OkStatus();
}

void StoreSync::Forget(const WriteLock& map) {
  const std::optional<MapEntry> entry = catalog_.Erase(map);
  if (!entry) return;
  PruneCompiles();
  spdlog::info("map {}: deleted at revision {}", map.key(), entry->row->newest.revision);
}

void StoreSync::PruneCompiles() {
  compiles_.KeepOnly([this] {
    std::set<std::string> hashes;
    catalog_.ForEach([&](const MapEntry& entry) {
      hashes.insert({entry.row->newest.hash, entry.row->served.hash});
    });
    return hashes;
  });
}

void StoreSync::ExpireLater(const std::string& name, int64_t expires_at_ms) {
  if (expires_at_ms == 0) return;
  const MapClock::duration left = std::chrono::milliseconds(expires_at_ms) -
                                  std::chrono::system_clock::now().time_since_epoch();
  const auto on_timer = [=, this] {
    if (left <= kMaxExpiryTimer) return Expire(name, expires_at_ms);
    if (catalog_.Get(name).value_or(MapStatus()).fork.expires_at_ms == expires_at_ms)
      ExpireLater(name, expires_at_ms);
  };
  expiry_thread_.Post(on_timer, std::min(left, kMaxExpiryTimer));
}

void StoreSync::Expire(const std::string& name, int64_t expires_at_ms) {
  const absl::Status status = WithRow(name, [&](const WriteLock& map, const StoredMap& row) {
    // Another map may have the name by now.
    return row.fork.expires_at_ms == expires_at_ms ? Remove(map, row) : absl::OkStatus();
  });
  if (status.ok()) return;
  spdlog::error("map {}: cannot delete this expired fork: {}", name, MessageOf(status));
  expiry_thread_.Post([=, this] { Expire(name, expires_at_ms); }, kExpiryRetry);
}

}  // namespace signpost
