// The store, which keeps maps and their edits in SQLite or PostgreSQL, and the rows that it holds.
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
  int64_t expires_at_ms = 0;  // In milliseconds since 1970; 0 for never.
  bool build_table = false;

  bool operator==(const ForkTerms&) const = default;
};

// The encoded edits of a map, in two parts, so that one more edit rewrites only a short one.
struct StoredEdits {
  // The hash of the long first part, which is stored like a source. It is empty if there is none.
  std::string earlier_hash;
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
  Version served{};           // The last version that clients may have seen.
  std::string folder_hash{};  // The hash of the last upload from the maps folder.
  StoredEdits edits{};        // The edits of the served version.
  ForkTerms fork{};
  // The revisions that were acknowledged for uploads since the served one. An edit can take the
  // served revision past these numbers, though those uploads do not serve yet.
  std::vector<Revision> unserved{};
  // The encoded edits whose targets those uploads lack. They end when any of the uploads serves.
  std::string dropped_edits{};
  // A number that is drawn at random at each write, and 0 if there is no row. Revisions would not
  // do to tell a row's states apart, since a database may go back to a standby or a backup.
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
  // Returns the stamp of each map that exists. This call also probes a shared store: after it has
  // waited in vain, other calls fail at once, until it gets an answer again.
  absl::StatusOr<std::map<std::string, int64_t>> ListStamps();
  // Returns the map's row. An unknown name is no error: the result's exists() is false.
  absl::StatusOr<StoredMap> Read(const std::string& name);
  // Returns the stored bytes with this hash: a map's source, or the long part of its edits. Fails
  // with DATA_LOSS if they do not match the hash.
  absl::StatusOr<std::string> ReadSource(const std::string& hash);

  // Replaces the row `before` with `after` in one transaction, and gives `after` a new stamp. Fails
  // with Conflict() unless the row is still `before`.
  //
  // If `after` has a new newest hash, pass its bytes as `source`, unless another map has stored
  // them. If it has a new long part of its edits, pass that as `earlier_edits` on the same terms.
  // Sources that no row refers to any more are dropped.
  absl::Status Replace(const StoredMap& before, StoredMap& after, std::string_view source = {},
                       std::string_view earlier_edits = {});
  static absl::Status Conflict() {
    return absl::AbortedError("another writer changed the map meanwhile; try again");
  }

  // What CopyFrom() copied.
  struct Copied {
    size_t maps = 0;
    std::vector<std::string> damaged;  // The maps that were copied although they are damaged.
  };
  // Copies everything as of one moment, or nothing. This store must have no maps.
  absl::StatusOr<Copied> CopyFrom(Store& other);

  // For a backup in SQLite: folds its log in, so that the file stands alone.
  absl::Status MakeOneFile();

  // Returns the names of the maps that any server has changed, as soon as there are some or `wait`
  // has passed. It may miss some. The store must be shared, and only one thread may call this.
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
  // The connections that are not in use. One that has not been opened yet is null.
  std::vector<std::unique_ptr<Database>> idle_ SP_GUARDED_BY(mutex_);
  std::unique_ptr<Postgres> listener_;
};

}  // namespace signpost
