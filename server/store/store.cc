#include "server/store/store.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <random>

#include "core/base/text.h"
#include "core/map/hash.h"
#include "server/runtime/pause.h"
#include "server/store/postgres.h"
#include "server/store/statements.h"

namespace signpost {
namespace {

// There are several connections, so that an edit does not wait behind an upload. The listener has
// one more.
constexpr size_t kPostgresConnections = 6;

// Makes and locks the data folder, and returns the lock file's descriptor. The lock goes when the
// process does, however it ends.
absl::StatusOr<int> LockFolder(const std::filesystem::path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  const int file = error ? -1 : open((folder / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  if (file < 0) {
    return Error(absl::StatusCode::kFailedPrecondition, "cannot use the data folder {}: {}",
                 folder.string(), error ? error.message() : std::generic_category().message(errno));
  }
  if (flock(file, LOCK_EX | LOCK_NB) != 0) {
    close(file);
    return Error(
        absl::StatusCode::kFailedPrecondition,
        "the data folder {} is in use by another server; stop that one, or choose another --data",
        folder.string());
  }
  return file;
}

std::set<std::string> HashesOf(const StoredMap& map) {
  std::set<std::string> hashes = {map.newest.hash, map.served.hash, map.edits.earlier_hash};
  hashes.erase("");
  return hashes;
}

absl::Status CheckSource(const std::string& source, const std::string& hash) {
  return Sha256Hex(source) == hash
             ? absl::OkStatus()
             : absl::DataLossError("the stored map is damaged; upload it again");
}

absl::Status ReplaceIn(Database& database, const StoredMap& before, const StoredMap& after,
                       std::string_view source, std::string_view earlier_edits) {
  const std::set<std::string> had = HashesOf(before);
  if (had == HashesOf(after) && source.empty()) return WriteMap(database, before, after);
  // A source is never dropped by one writer while another begins to use it. The order of the locks
  // rules out a deadlock.
  std::set<std::string> involved = HashesOf(after);
  involved.insert(had.begin(), had.end());
  for (const std::string& hash : involved) SP_RETURN_IF_ERROR(database.Lock(hash));
  if (!source.empty()) {
    SP_RETURN_IF_ERROR(WriteSource(database, after.newest.hash, source));
  } else if (after.exists() && !had.contains(after.newest.hash)) {
    SP_ASSIGN_OR_RETURN(const bool there, HasSource(database, after.newest.hash));
    if (!there)
      return absl::AbortedError("the map was replaced or deleted while it was being forked");
  }
  if (const std::string& hash = after.edits.earlier_hash; !earlier_edits.empty()) {
    SP_RETURN_IF_ERROR(WriteSource(database, hash, earlier_edits));
  } else if (!hash.empty() && !had.contains(hash)) {
    SP_ASSIGN_OR_RETURN(const bool there, HasSource(database, hash));
    if (!there) return Store::Conflict();  // The map that is being forked has had more edits.
  }
  if (!before.exists() || !after.exists()) SP_RETURN_IF_ERROR(LockRevisionFloor(database));
  SP_RETURN_IF_ERROR(WriteMap(database, before, after));
  for (const std::string& hash : had) {
    if (!HashesOf(after).contains(hash)) SP_RETURN_IF_ERROR(DropSourceIfUnused(database, hash));
  }
  return after.exists() ? absl::OkStatus() : ForgetOldDeletions(database);
}

absl::Status CopyMaps(Database& from, Database& to, Store::Copied& copied) {
  SP_ASSIGN_OR_RETURN(const int64_t present,
                      to.Integer("SELECT count(*) FROM maps WHERE hash != ''"));
  if (present > 0)
    return Error(absl::StatusCode::kFailedPrecondition,
                 "the store already has {}; restore into an empty one", Count(present, "map"));
  SP_ASSIGN_OR_RETURN(std::vector<StoredMap> maps, SelectMaps(from, "name != ?1", ""));
  std::map<std::string, bool> whole;  // By hash.
  for (StoredMap& map : maps) {
    for (const std::string& hash : HashesOf(map)) {
      if (whole.contains(hash)) continue;
      SP_ASSIGN_OR_RETURN(const std::string source, SelectSource(from, hash));
      whole[hash] = CheckSource(source, hash).ok();
      SP_RETURN_IF_ERROR(to.Lock(hash));
      SP_RETURN_IF_ERROR(WriteSource(to, hash, source));
    }
    // Revisions go on rising from those of a map that was deleted here.
    SP_ASSIGN_OR_RETURN(const StoredMap deleted, SelectMap(to, map.name));
    if (deleted.exists()) return Store::Conflict();
    map.newest.revision += deleted.newest.revision;
    if (map.served.revision > 0) map.served.revision += deleted.newest.revision;
    for (Revision& revision : map.unserved) revision += deleted.newest.revision;
    SP_RETURN_IF_ERROR(WriteMap(to, deleted, map));
    copied.maps += map.exists() ? 1 : 0;
    const bool edits_whole = map.edits.earlier_hash.empty() || whole[map.edits.earlier_hash];
    if (map.exists() && !(whole[map.newest.hash] && edits_whole))
      copied.damaged.push_back(map.name);
  }
  SP_ASSIGN_OR_RETURN(const Revision floor, SelectRevisionFloor(from));
  SP_RETURN_IF_ERROR(LockRevisionFloor(to));
  SP_RETURN_IF_ERROR(RaiseRevisionFloor(to, floor));
  return ForgetOldDeletions(to);
}

}  // namespace

absl::StatusOr<std::unique_ptr<Store>> Store::Open(const std::filesystem::path& folder,
                                                   const std::string& url) {
  SP_ASSIGN_OR_RETURN(const int lock_file, LockFolder(folder));
  absl::StatusOr<std::unique_ptr<Store>> store =
      url.empty() ? OpenFile(FileIn(folder), /*create=*/true) : OpenUrl(url, /*create=*/true);
  if (store.ok()) {
    (*store)->lock_file_ = lock_file;
  } else {
    close(lock_file);
  }
  return store;
}

absl::StatusOr<std::unique_ptr<Store>> Store::OpenFile(const std::filesystem::path& path,
                                                       bool create) {
  SP_ASSIGN_OR_RETURN(std::unique_ptr<Database> database, OpenSqlite(path, create));
  return std::unique_ptr<Store>(new Store("", std::move(database)));
}

absl::StatusOr<std::unique_ptr<Store>> Store::OpenUrl(const std::string& url, bool create,
                                                      Database::Intent intent) {
  absl::StatusOr<std::unique_ptr<Postgres>> database = Postgres::Open(url, create, intent);
  SP_RETURN_IF_ERROR(At("--store", database.status()));
  return std::unique_ptr<Store>(new Store(url, *std::move(database)));
}

Store::Store(std::string url, std::unique_ptr<Database> first)
    : url_(std::move(url)), idle_(shared() ? kPostgresConnections : 1) {
  idle_.back() = std::move(first);
}

Store::~Store() {
  idle_.clear();
  if (lock_file_ >= 0) close(lock_file_);
}

template <class Task>
std::invoke_result_t<Task, Database&> Store::Use(const Task& task, bool even_if_unresponsive) {
  if (unresponsive_ && !even_if_unresponsive)
    return absl::UnavailableError("the store cannot be reached: PostgreSQL does not answer");
  MutexLock lock(mutex_);
  while (idle_.empty()) returned_.wait(lock);
  std::unique_ptr<Database> database = std::move(idle_.back());
  idle_.pop_back();
  lock.Unlock();
  const absl::Cleanup give_back = [&] {
    const MutexLock returning(mutex_);
    idle_.push_back(std::move(database));
    returned_.notify_one();
  };
  if (!database || !database->IsAlive()) {
    SP_ASSIGN_OR_RETURN(database, Postgres::Open(url_, /*create=*/false));
  }
  return task(*database);
}

absl::StatusOr<std::vector<StoredMap>> Store::List() {
  return Use([](Database& database) { return SelectMaps(database, "hash != ?1", ""); });
}

absl::StatusOr<std::map<std::string, int64_t>> Store::ListStamps() {
  std::map<std::string, int64_t> stamps;
  const auto add = [&](const Database::Row& row) {
    stamps[std::string(row.Bytes(0))] = row.Integer(1);
  };
  const auto select = [&](Database& database) {
    return database.Run("SELECT name, stamp FROM maps WHERE hash != ''", {}, add);
  };
  const auto slow = std::chrono::steady_clock::now() + std::chrono::seconds(2);
  const absl::Status status = Use(select, /*even_if_unresponsive=*/true);
  unresponsive_ = !status.ok() && std::chrono::steady_clock::now() > slow;
  SP_RETURN_IF_ERROR(status);
  return stamps;
}

absl::StatusOr<StoredMap> Store::Read(const std::string& name) {
  return Use([&](Database& database) { return SelectMap(database, name); });
}

absl::StatusOr<std::string> Store::ReadSource(const std::string& hash) {
  auto source = Use([&](Database& database) { return SelectSource(database, hash); });
  if (source.ok()) SP_RETURN_IF_ERROR(CheckSource(*source, hash));
  return source;
}

absl::Status Store::Replace(const StoredMap& before, StoredMap& after, std::string_view source,
                            std::string_view earlier_edits) {
  std::random_device random;
  after.stamp = std::uniform_int_distribution<int64_t>(1, INT64_MAX)(random);
  return Use([&](Database& database) {
    return database.Transaction(Database::Intent::kWrite, [&] {
      return ReplaceIn(database, before, after, source, earlier_edits);
    });
  });
}

absl::StatusOr<Store::Copied> Store::CopyFrom(Store& other) {
  Copied copied;
  SP_RETURN_IF_ERROR(other.Use([&](Database& from) {
    return Use([&](Database& to) {
      return from.Transaction(Database::Intent::kRead, [&] {
        return to.Transaction(Database::Intent::kWrite, [&] { return CopyMaps(from, to, copied); });
      });
    });
  }));
  return copied;
}

absl::Status Store::MakeOneFile() {
  return Use([](Database& database) { return database.Run("PRAGMA journal_mode = DELETE"); });
}

std::set<std::string> Store::AwaitChanges(std::chrono::milliseconds wait,
                                          const std::stop_token& stop) {
  if (!listener_) {
    listener_ = Postgres::Open(url_, /*create=*/false).value_or(nullptr);
    if (listener_) listener_->Listen().IgnoreError();  // Polling makes up for it.
  }
  if (!listener_) {
    Pause(wait, stop);
    return {};
  }
  std::set<std::string> maps = listener_->TakeAnnounced(wait);
  if (!listener_->IsOpen()) listener_.reset();
  return maps;
}

}  // namespace signpost
