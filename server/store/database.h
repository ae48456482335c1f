// The little of SQL that the store needs, from SQLite or PostgreSQL. Not thread-safe.
#pragma once

#include <absl/cleanup/cleanup.h>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <initializer_list>
#include <memory>
#include <string_view>
#include <variant>

#include "core/base/status.h"

namespace signpost {

// The version of the tables, in either database. docs/storage.md describes them.
inline constexpr int64_t kStoreFormat = 2;

// One connection to a database. Only one thread may use it at a time.
class Database {
 public:
  struct Blob {
    std::string_view bytes;
  };
  using Value = std::variant<int64_t, std::string_view, Blob>;
  enum class Intent : uint8_t { kRead, kWrite };

  // One row of a result. It is valid only during the callback that gets it.
  class Row {
   public:
    virtual ~Row() = default;
    virtual int64_t Integer(int column) const = 0;
    // The column must hold text or a blob.
    virtual std::string_view Bytes(int column) const = 0;
  };
  using OnRow = std::function<void(const Row&)>;

  virtual ~Database() = default;

  // The format is older than kStoreFormat only in a database that was opened to be read.
  int64_t format() const { return format_; }

  // Runs one statement with `values` bound to ?1, ?2, ...
  absl::Status Run(std::string_view sql, std::initializer_list<Value> values = {},
                   const OnRow& on_row = nullptr) {
    return Execute(sql, values, on_row);
  }

  // Runs one statement, and returns the first column of its last row, or 0 if it gives no rows.
  absl::StatusOr<int64_t> Integer(std::string_view sql, std::initializer_list<Value> values = {}) {
    int64_t integer = 0;
    SP_RETURN_IF_ERROR(Run(sql, values, [&](const Row& row) { integer = row.Integer(0); }));
    return integer;
  }

  // Commits if `body` succeeds, and otherwise leaves the database as it was. A transaction that
  // only reads sees the database at one moment.
  absl::Status Transaction(Intent intent, const std::function<absl::Status()>& body) {
    SP_RETURN_IF_ERROR(Begin(intent));
    // The database may have rolled back already, in which case this fails harmlessly.
    absl::Cleanup roll_back = [this] { Run("ROLLBACK").IgnoreError(); };
    SP_RETURN_IF_ERROR(body());
    SP_RETURN_IF_ERROR(Run("COMMIT"));
    std::move(roll_back).Cancel();
    return absl::OkStatus();
  }

  // Lock(), Announce() and IsAlive() are for a database with several writers.
  // Holds `key` against other connections until the transaction ends.
  virtual absl::Status Lock(std::string_view /*key*/) { return absl::OkStatus(); }
  // Tells the listeners, at the commit, that a map has changed.
  virtual absl::Status Announce(std::string_view /*map*/) { return absl::OkStatus(); }
  // Whether the connection is still good, as far as can be told without waiting.
  virtual bool IsAlive() { return true; }

 protected:
  static absl::Status CheckFormat(int64_t format) {
    if (format <= kStoreFormat) return absl::OkStatus();
    return Error(absl::StatusCode::kFailedPrecondition,
                 "the store has format {}, from a newer Signpost; this one reads up to format {}",
                 format, kStoreFormat);
  }
  // Makes the tables of kStoreFormat: from nothing if `format` is 0, or else from those of that
  // format. `blob` is the database's name for the type of a blob, which is all that differs.
  absl::Status UpgradeTables(int64_t format, std::string_view blob);
  void set_format(int64_t format) { format_ = format; }

  virtual absl::Status Execute(std::string_view sql, std::initializer_list<Value> values,
                               const OnRow& on_row) = 0;
  virtual absl::Status Begin(Intent intent) = 0;

 private:
  int64_t format_ = kStoreFormat;
};

// Opens a store in an SQLite file. Fails if the file is not a store. If `create` is set, a missing
// or empty file is made a store, and an older store is upgraded.
absl::StatusOr<std::unique_ptr<Database>> OpenSqlite(const std::filesystem::path& path,
                                                     bool create);

}  // namespace signpost
