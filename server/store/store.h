#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <set>
#include <stop_token>
#include <string>
#include <vector>

#include "core/base/mutex.h"
#include "server/store/database.h"

namespace signpost {

using Revision = int64_t;

// One accepted upload of a map.
struct Version {
  Revision revision = 0;  // 0 if there is none.
  std::string hash;

  bool operator==(const Version&) const = default;
};

// What sets a fork apart from other maps.
struct ForkTerms {
  bool is_fork() const { return !parent.empty(); }
  bool builds_tables() const { return !is_fork() || build_table; }

  std::string parent;         // Empty if the map is no fork.
  int64_t expires_at_ms = 0;  // Since 1970; 0 for never.
  bool build_table = false;

  bool operator==(const ForkTerms&) const = default;
};

// The encoded edits of a map, in two parts, so that one more edit rewrites only a short one.
struct StoredEdits {
  std::string earlier_hash;  // Of the first part, which is kept like a source; empty if none.
  std::string recent;

  bool operator==(const StoredEdits&) const = default;
};

// A map's row. One that was deleted keeps only its name and its newest revision, so that its
// revisions go on rising. In time that row goes too. A name without a row then reads as deleted at
// the highest revision of all the rows that have gone.
struct StoredMap {
  bool exists() const { return !newest.hash.empty(); }
  bool operator==(const StoredMap&) const = default;

  std::string name;
  Version newest{};
  Version served{};           // The last one that clients may have seen.
  std::string folder_hash{};  // Of the last upload that came from the maps folder.
  StoredEdits edits{};        // Those of the served version.
  ForkTerms fork{};
  // What uploaders were told for the uploads since the served one. An edit may pass these numbers.
  std::vector<Revision> unserved{};
  // The edits that those uploads lack the targets of, encoded. They end when any of them serves.
  std::string dropped_edits{};
  // Random at each write, and 0 if there is no row. Revisions would not do to tell rows apart,
  // since a database may go back to a standby or a backup.
  int64_t stamp = 0;
};

class Postgres;

// The durable truth: each map's sources and edits. A call that returns OK has reached the disk.
// Every change replaces one row, and only if that is still as it was read, which is all that it
// takes for many servers to share a store. docs/storage.md gives the schema.
//
// Thread-safe.
class Store {
 public:
  // Locks the folder, and makes it if it is missing. The store is in it, unless there is a `url`.
  static absl::StatusOr<std::unique_ptr<Store>> Open(const std::filesystem::path& folder,
                                                     const std::string& url = "");
  // OpenFile() and OpenUrl() lock no folder.
  static absl::StatusOr<std::unique_ptr<Store>> OpenFile(const std::filesystem::path& path,
                                                         bool create);
  static absl::StatusOr<std::unique_ptr<Store>> OpenUrl(
      const std::string& url, bool create, Database::Intent intent = Database::Intent::kWrite);
  static std::filesystem::path FileIn(const std::filesystem::path& folder) {
    return folder / "signpost.db";
  }
  ~Store();

  // Whether other servers may be changing the store.
  bool shared() const { return !url_.empty(); }

  // The maps that exist, in the order of their names.
  absl::StatusOr<std::vector<StoredMap>> List();
  // The stamps of the maps that exist. Once this call has waited in vain for a shared store, other
  // calls fail at once, until this one gets an answer again.
  absl::StatusOr<std::map<std::string, int64_t>> ListStamps();
  absl::StatusOr<StoredMap> Read(const std::string& name);
  // A map's source, or its earlier edits. Checks the bytes against the hash.
  absl::StatusOr<std::string> ReadSource(const std::string& hash);

  // Fails with Conflict() unless the row is still `before`. A newest hash that the row did not have
  // needs its `source`, unless another map has that already; and likewise for `earlier_edits`.
  // Drops those that it leaves unused, and stamps `after`.
  absl::Status Replace(const StoredMap& before, StoredMap& after, std::string_view source = {},
                       std::string_view earlier_edits = {});
  static absl::Status Conflict() {
    return absl::AbortedError("another writer changed the map meanwhile; try again");
  }

  struct Copied {
    size_t maps = 0;
    std::vector<std::string> damaged;  // Those whose sources were copied as they are.
  };
  // Copies everything as of one moment, or nothing. This store must have no maps.
  absl::StatusOr<Copied> CopyFrom(Store& other);

  // For a backup in SQLite: folds its log in, so that the file stands alone.
  absl::Status MakeOneFile();

  // The maps that any server has changed, as soon as there are some or `wait` has passed. It may
  // miss some. For one thread, and a shared store.
  std::set<std::string> AwaitChanges(std::chrono::milliseconds wait,
                                     const std::stop_token& stop = {});

 private:
  Store(std::string url, std::unique_ptr<Database> first);

  // Runs `task` on a connection that nothing else is using, and returns its Status or StatusOr.
  template <class Task>
  std::invoke_result_t<Task, Database&> Use(const Task& task, bool even_if_unresponsive = false);

  const std::string url_;
  int lock_file_ = -1;
  std::atomic<bool> unresponsive_ = false;
  Mutex mutex_;
  CondVar returned_;
  std::vector<std::unique_ptr<Database>> idle_ SP_GUARDED_BY(mutex_);  // Null if not connected.
  std::unique_ptr<Postgres> listener_;
};

}  // namespace signpost
