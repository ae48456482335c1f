#include "server/store/store.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "core/graph/hash.h"

namespace signpost {
namespace {

constexpr int64_t kApplicationId = 0x53504F53;  // "SPOS"
constexpr int64_t kSchemaVersion = 1;
constexpr size_t kPartBytes = size_t{4} << 20;  // SQLite limits the size of one blob.

// A deleted map keeps its row, with an empty hash, so that its revisions go on rising.
constexpr std::array kSchema = {
    R"(CREATE TABLE maps (
         name            TEXT PRIMARY KEY,
         revision        INTEGER NOT NULL,
         hash            TEXT NOT NULL,
         served_revision INTEGER NOT NULL DEFAULT 0,
         served_hash     TEXT NOT NULL DEFAULT '',
         folder_hash     TEXT NOT NULL DEFAULT '',
         edits           BLOB NOT NULL DEFAULT x'',
         parent          TEXT NOT NULL DEFAULT '',
         expires_at_ms   INTEGER NOT NULL DEFAULT 0,
         build_table     INTEGER NOT NULL DEFAULT 0))",
    "CREATE INDEX live_maps ON maps (hash, served_hash) WHERE hash != ''",
    R"(CREATE TABLE sources (
         hash  TEXT NOT NULL,
         part  INTEGER NOT NULL,
         bytes BLOB NOT NULL,
         PRIMARY KEY (hash, part)))",
};

// The lock goes when the process does, however it ends.
absl::StatusOr<int> LockFolder(const std::filesystem::path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  const int file = error ? -1 : open((folder / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0644);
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

}  // namespace

absl::StatusOr<std::unique_ptr<Store>> Store::Open(const std::filesystem::path& folder) {
  SP_ASSIGN_OR_RETURN(const int lock_file, LockFolder(folder));
  const std::filesystem::path path = folder / "signpost.db";
  absl::StatusOr<Sqlite> database = Sqlite::Open(path);
  if (!database.ok()) {
    close(lock_file);
    return At(path.string(), database.status());
  }
  std::unique_ptr<Store> store(new Store(lock_file, *std::move(database)));
  SP_RETURN_IF_ERROR(At(path.string(), store->Prepare()));
  return store;
}

Store::~Store() { close(lock_file_); }

absl::Status Store::Prepare() {
  SP_ASSIGN_OR_RETURN(const int64_t application, database_.Integer("PRAGMA application_id"));
  SP_ASSIGN_OR_RETURN(const int64_t version, database_.Integer("PRAGMA user_version"));
  SP_ASSIGN_OR_RETURN(const int64_t tables,
                      database_.Integer("SELECT count(*) FROM sqlite_master"));
  if (tables > 0 && application != kApplicationId) {
    return absl::FailedPreconditionError("this database is not a Signpost store");
  }
  if (version > kSchemaVersion) {
    return Error(absl::StatusCode::kFailedPrecondition,
                 "the store has format {}, from a newer Signpost; this one reads up to format {}",
                 version, kSchemaVersion);
  }
  if (tables == 0) SP_RETURN_IF_ERROR(database_.Run("PRAGMA auto_vacuum = FULL"));
  for (const char* setting :
       {"journal_mode = WAL", "synchronous = FULL", "journal_size_limit = 16777216"}) {
    SP_RETURN_IF_ERROR(database_.Run(fmt::format("PRAGMA {}", setting)));
  }
  if (tables > 0) return absl::OkStatus();
  return database_.Transaction([&] {
    for (const char* table : kSchema) SP_RETURN_IF_ERROR(database_.Run(table));
    SP_RETURN_IF_ERROR(database_.Run(fmt::format("PRAGMA application_id = {}", kApplicationId)));
    return database_.Run(fmt::format("PRAGMA user_version = {}", kSchemaVersion));
  });
}

absl::StatusOr<std::vector<StoredMap>> Store::List() {
  const std::scoped_lock lock(mutex_);
  std::vector<StoredMap> maps;
  SP_RETURN_IF_ERROR(database_.Run(
      "SELECT name, revision, hash, served_revision, served_hash, folder_hash, edits, parent, "
      "expires_at_ms, build_table FROM maps WHERE hash != '' ORDER BY name",
      {}, [&](const Sqlite::Row& row) {
        maps.push_back({std::string(row.Bytes(0)),
                        {row.Integer(1), std::string(row.Bytes(2))},
                        {row.Integer(3), std::string(row.Bytes(4))},
                        std::string(row.Bytes(5)),
                        std::string(row.Bytes(6)),
                        {std::string(row.Bytes(7)), row.Integer(8), row.Integer(9) != 0}});
      }));
  return maps;
}

absl::StatusOr<std::string> Store::ReadSource(const std::string& hash) {
  std::string source;
  {
    const std::scoped_lock lock(mutex_);
    SP_RETURN_IF_ERROR(database_.Run("SELECT bytes FROM sources WHERE hash = ?1 ORDER BY part",
                                     {hash},
                                     [&](const Sqlite::Row& row) { source += row.Bytes(0); }));
  }
  if (Sha256Hex(source) != hash)
    return absl::DataLossError("the stored map is damaged; upload it again");
  return source;
}

absl::StatusOr<Revision> Store::Put(const std::string& name, const std::string& hash,
                                    std::string_view source) {
  Revision revision = 0;
  SP_RETURN_IF_ERROR(Write([&]() -> absl::Status {
    // Written even if it is there already, so that uploading again mends a damaged copy.
    SP_RETURN_IF_ERROR(database_.Run("DELETE FROM sources WHERE hash = ?1", {hash}));
    for (int64_t part = 0; part * kPartBytes < source.size(); ++part) {
      SP_RETURN_IF_ERROR(
          database_.Run("INSERT INTO sources VALUES (?1, ?2, ?3)",
                        {hash, part, Sqlite::Blob{source.substr(part * kPartBytes, kPartBytes)}}));
    }
    SP_ASSIGN_OR_RETURN(revision, NextRevision(name, hash));
    return absl::OkStatus();
  }));
  return revision;
}

absl::StatusOr<Revision> Store::PutFork(const std::string& name, const std::string& hash,
                                        std::string_view edits, const ForkTerms& terms) {
  Revision revision = 0;
  SP_RETURN_IF_ERROR(Write([&]() -> absl::Status {
    SP_ASSIGN_OR_RETURN(const int64_t parts,
                        database_.Integer("SELECT count(*) FROM sources WHERE hash = ?1", {hash}));
    if (parts == 0)
      return absl::AbortedError("the map was replaced or deleted while it was being forked");
    SP_ASSIGN_OR_RETURN(revision, NextRevision(name, hash));
    return database_.Run(
        "UPDATE maps SET served_revision = revision, served_hash = hash, edits = ?2, parent = ?3, "
        "expires_at_ms = ?4, build_table = ?5 WHERE name = ?1",
        {name, Sqlite::Blob{edits}, terms.parent, terms.expires_at_ms, int64_t{terms.build_table}});
  }));
  return revision;
}

absl::StatusOr<Revision> Store::NextRevision(const std::string& name, const std::string& hash) {
  return database_.Integer(
      "INSERT INTO maps (name, revision, hash) VALUES (?1, 1, ?2) "
      "ON CONFLICT (name) DO UPDATE SET revision = revision + 1, hash = ?2 RETURNING revision",
      {name, hash});
}

absl::Status Store::MarkServed(const std::string& name, const Version& version,
                               std::string_view edits) {
  return Write([&] {
    return database_.Run(
        "UPDATE maps SET served_revision = ?2, served_hash = ?3, edits = ?4 WHERE name = ?1",
        {name, version.revision, version.hash, Sqlite::Blob{edits}});
  });
}

absl::Status Store::PutEdits(const std::string& name, Revision served, Revision newest,
                             std::string_view edits) {
  const std::scoped_lock lock(mutex_);
  return database_.Run(
      "UPDATE maps SET served_revision = ?2, revision = ?3, edits = ?4 WHERE name = ?1",
      {name, served, newest, Sqlite::Blob{edits}});
}

absl::Status Store::SetFolderHash(const std::string& name, const std::string& hash) {
  return Write([&] {
    return database_.Run("UPDATE maps SET folder_hash = ?2 WHERE name = ?1", {name, hash});
  });
}

absl::Status Store::Delete(const std::string& name) {
  return Write([&] {
    return database_.Run(
        "UPDATE maps SET hash = '', served_revision = 0, served_hash = '', folder_hash = '', "
        "edits = x'', parent = '', expires_at_ms = 0, build_table = 0 WHERE name = ?1",
        {name});
  });
}

absl::Status Store::Write(const std::function<absl::Status()>& change) {
  const std::scoped_lock lock(mutex_);
  return database_.Transaction([&] {
    SP_RETURN_IF_ERROR(change());
    return database_.Run(
        "DELETE FROM sources WHERE hash NOT IN (SELECT hash FROM maps WHERE hash != '' "
        "UNION SELECT served_hash FROM maps WHERE hash != '')");
  });
}

}  // namespace signpost
