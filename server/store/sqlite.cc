// The Database for a store in an SQLite file.
#include <sqlite3.h>

#include "server/store/database.h"

namespace signpost {
namespace {

constexpr int64_t kApplicationId = 0x53504F53;  // "SPOS"

int Bind(sqlite3_stmt* statement, int place, const Database::Value& value) {
  if (const auto* integer = std::get_if<int64_t>(&value)) {
    return sqlite3_bind_int64(statement, place, *integer);
  }
  // A null pointer would bind NULL, not an empty value.
  if (const auto* blob = std::get_if<Database::Blob>(&value)) {
    return sqlite3_bind_blob64(statement, place, blob->bytes.empty() ? "" : blob->bytes.data(),
                               blob->bytes.size(), SQLITE_STATIC);
  }
  const auto text = std::get<std::string_view>(value);
  return sqlite3_bind_text64(statement, place, text.empty() ? "" : text.data(), text.size(),
                             SQLITE_STATIC, SQLITE_UTF8);
}

class SqliteRow final : public Database::Row {
 public:
  explicit SqliteRow(sqlite3_stmt* statement) : statement_(statement) {}

  int64_t Integer(int column) const override { return sqlite3_column_int64(statement_, column); }
  std::string_view Bytes(int column) const override {
    const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_, column));
    return {bytes, static_cast<size_t>(sqlite3_column_bytes(statement_, column))};
  }

 private:
  sqlite3_stmt* statement_;
};

// One connection to a store in a file.
class Sqlite final : public Database {
 public:
  explicit Sqlite(sqlite3* database) : database_(database, sqlite3_close) {}

  absl::Status Prepare(bool create) {
    sqlite3_busy_timeout(database_.get(), 5'000);  // An operator may be taking a backup.
    SP_ASSIGN_OR_RETURN(const int64_t application, Integer("PRAGMA application_id"));
    SP_ASSIGN_OR_RETURN(const int64_t format, Integer("PRAGMA user_version"));
    SP_ASSIGN_OR_RETURN(const int64_t tables, Integer("SELECT count(*) FROM sqlite_master"));
    if ((tables > 0 || !create) && application != kApplicationId)
      return absl::FailedPreconditionError("this database is not a Signpost store");
    SP_RETURN_IF_ERROR(CheckFormat(format));
    if (!create) {
      set_format(format);
      return absl::OkStatus();
    }
    if (tables == 0) SP_RETURN_IF_ERROR(Run("PRAGMA auto_vacuum = FULL"));
    for (const char* setting :
         {"journal_mode = WAL", "synchronous = FULL", "journal_size_limit = 16777216"})
      SP_RETURN_IF_ERROR(Run(fmt::format("PRAGMA {}", setting)));
    if (format == kStoreFormat) return absl::OkStatus();
    return Transaction(Intent::kWrite, [&] {
      SP_RETURN_IF_ERROR(UpgradeTables(format, "BLOB"));
      SP_RETURN_IF_ERROR(Run(fmt::format("PRAGMA application_id = {}", kApplicationId)));
      return Run(fmt::format("PRAGMA user_version = {}", kStoreFormat));
    });
  }

  absl::Status LastError() const {
    absl::StatusCode code = absl::StatusCode::kUnavailable;
    const int result = sqlite3_errcode(database_.get());
    if (result == SQLITE_FULL) code = absl::StatusCode::kResourceExhausted;
    if (result == SQLITE_CORRUPT || result == SQLITE_NOTADB) code = absl::StatusCode::kDataLoss;
    return Error(code, "the store failed: {}", sqlite3_errmsg(database_.get()));
  }

 private:
  absl::Status Execute(std::string_view sql, std::initializer_list<Value> values,
                       const OnRow& on_row) override {
    sqlite3_stmt* statement = nullptr;
    if (sqlite3_prepare_v2(database_.get(), sql.data(), static_cast<int>(sql.size()), &statement,
                           nullptr) != SQLITE_OK) {
      return LastError();
    }
    const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> owner(statement, sqlite3_finalize);
    int place = 0;
    for (const Value& value : values) {
      if (Bind(statement, ++place, value) != SQLITE_OK) return LastError();
    }
    int result = SQLITE_ROW;
    while ((result = sqlite3_step(statement)) == SQLITE_ROW) {
      if (on_row) on_row(SqliteRow(statement));
    }
    return result == SQLITE_DONE ? absl::OkStatus() : LastError();
  }

  absl::Status Begin(Intent intent) override {
    return Run(intent == Intent::kWrite ? "BEGIN IMMEDIATE" : "BEGIN");
  }

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Database>> OpenSqlite(const std::filesystem::path& path,
                                                     bool create) {
  const std::filesystem::path needed =
      create ? std::filesystem::absolute(path).parent_path() : path;
  if (std::error_code error; !std::filesystem::exists(needed, error) && !error)
    return Error(absl::StatusCode::kNotFound, "there is no {} {}", create ? "folder" : "store at",
                 needed.string());
  sqlite3* handle = nullptr;
  const int result = sqlite3_open_v2(
      path.c_str(), &handle, SQLITE_OPEN_READWRITE | (create ? SQLITE_OPEN_CREATE : 0), nullptr);
  auto database = std::make_unique<Sqlite>(handle);
  SP_RETURN_IF_ERROR(
      At(path.string(), result == SQLITE_OK ? database->Prepare(create) : database->LastError()));
  return database;
}

}  // namespace signpost
