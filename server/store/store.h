#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "server/store/sqlite.h"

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
  std::string parent;         // Empty if the map is no fork.
  int64_t expires_at_ms = 0;  // Since 1970; 0 for never.
  bool build_table = false;
};

struct StoredMap {
  std::string name;
  Version newest;
  Version served;           // The last one that clients may have seen.
  std::string folder_hash;  // Of the last upload that came from the maps folder.
  std::string edits;        // Those of the served version, encoded.
  ForkTerms fork;
};

// The durable truth: each map's sources and edits, in SQLite. A call that returns OK has reached
// the disk. docs/storage.md gives the schema.
//
// Thread-safe.
class Store {
 public:
  // Creates the folder and the database if they are missing. Fails if another process has them
  // open.
  static absl::StatusOr<std::unique_ptr<Store>> Open(const std::filesystem::path& folder);
  ~Store();

  absl::StatusOr<std::vector<StoredMap>> List();
  // Checks the bytes against the hash.
  absl::StatusOr<std::string> ReadSource(const std::string& hash);

  // Makes `source` the newest version of a map. Returns its revision, which is higher than any that
  // a map of this name has had.
  absl::StatusOr<Revision> Put(const std::string& name, const std::string& hash,
                               std::string_view source);
  // Until this is called, the version that served before is kept too, in case the compile fails.
  absl::Status MarkServed(const std::string& name, const Version& version, std::string_view edits);
  // Gives the served version new edits, and both versions new revisions.
  absl::Status PutEdits(const std::string& name, Revision served, Revision newest,
                        std::string_view edits);
  // Adds a map that serves a source that is stored already. Fails with ABORTED if it no longer is.
  absl::StatusOr<Revision> PutFork(const std::string& name, const std::string& hash,
                                   std::string_view edits, const ForkTerms& terms);
  absl::Status SetFolderHash(const std::string& name, const std::string& hash);
  absl::Status Delete(const std::string& name);

 private:
  Store(int lock_file, Sqlite database) : lock_file_(lock_file), database_(std::move(database)) {}

  absl::Status Prepare();
  absl::StatusOr<Revision> NextRevision(const std::string& name, const std::string& hash);
  // Runs `change` and drops the sources that it leaves unused, as one transaction.
  absl::Status Write(const std::function<absl::Status()>& change);

  int lock_file_;
  std::mutex mutex_;
  Sqlite database_;
};

}  // namespace signpost
