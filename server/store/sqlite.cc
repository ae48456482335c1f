#include "server/store/sqlite.h"

#include <sqlite3.h>

namespace signpost {
namespace {

int Bind(sqlite3_stmt* statement, int place, const Sqlite::Value& value) {
  if (const auto* integer = std::get_if<int64_t>(&value)) {
    return sqlite3_bind_int64(statement, place, *integer);
  }
  // A null pointer would bind NULL, not an empty value.
  if (const auto* blob = std::get_if<Sqlite::Blob>(&value)) {
    return sqlite3_bind_blob64(statement, place, blob->bytes.empty() ? "" : blob->bytes.data(),
                               blob->bytes.size(), SQLITE_STATIC);
  }
  const auto text = std::get<std::string_view>(value);
  return sqlite3_bind_text64(statement, place, text.empty() ? "" : text.data(), text.size(),
                             SQLITE_STATIC, SQLITE_UTF8);
}

}  // namespace

int64_t Sqlite::Row::Integer(int column) const { return sqlite3_column_int64(statement_, column); }

std::string_view Sqlite::Row::Bytes(int column) const {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_, column));
  return {bytes, static_cast<size_t>(sqlite3_column_bytes(statement_, column))};
}

Sqlite::Sqlite(sqlite3* database) : database_(database, sqlite3_close) {}

absl::StatusOr<Sqlite> Sqlite::Open(const std::filesystem::path& path) {
  sqlite3* handle = nullptr;
  const int result = sqlite3_open(path.c_str(), &handle);
  Sqlite database(handle);
  if (result != SQLITE_OK) return database.LastError();
  sqlite3_busy_timeout(handle, 5'000);  // An operator may be reading a backup.
  return database;
}

absl::Status Sqlite::Run(std::string_view sql, std::initializer_list<Value> values,
                         const std::function<void(const Row&)>& on_row) {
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
    if (on_row) on_row(Row(statement));
  }
  return result == SQLITE_DONE ? absl::OkStatus() : LastError();
}

absl::StatusOr<int64_t> Sqlite::Integer(std::string_view sql, std::initializer_list<Value> values) {
  int64_t integer = 0;
  SP_RETURN_IF_ERROR(Run(sql, values, [&](const Row& row) { integer = row.Integer(0); }));
  return integer;
}

absl::Status Sqlite::Transaction(const std::function<absl::Status()>& body) {
  SP_RETURN_IF_ERROR(Run("BEGIN IMMEDIATE"));
  absl::Status status = body();
  if (status.ok()) status = Run("COMMIT");
  // SQLite may have rolled back already, in which case this fails harmlessly.
  if (!status.ok()) Run("ROLLBACK").IgnoreError();
  return status;
}

absl::Status Sqlite::LastError() const {
  absl::StatusCode code = absl::StatusCode::kUnavailable;
  const int result = sqlite3_errcode(database_.get());
  if (result == SQLITE_FULL) code = absl::StatusCode::kResourceExhausted;
  if (result == SQLITE_CORRUPT || result == SQLITE_NOTADB) code = absl::StatusCode::kDataLoss;
  return Error(code, "the store failed: {}", sqlite3_errmsg(database_.get()));
}

}  // namespace signpost
