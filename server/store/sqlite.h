// A thin, owning wrapper over SQLite's C API. Not thread-safe.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <initializer_list>
#include <memory>
#include <string_view>
#include <variant>

#include "core/base/status.h"

struct sqlite3;
struct sqlite3_stmt;

namespace signpost {

class Sqlite {
 public:
  struct Blob {
    std::string_view bytes;
  };
  using Value = std::variant<int64_t, std::string_view, Blob>;

  // Valid only during the callback that gets it.
  class Row {
   public:
    explicit Row(sqlite3_stmt* statement) : statement_(statement) {}
    int64_t Integer(int column) const;
    // Of text or a blob.
    std::string_view Bytes(int column) const;

   private:
    sqlite3_stmt* statement_;
  };

  static absl::StatusOr<Sqlite> Open(const std::filesystem::path& path);

  // Runs one statement with `values` bound to ?1, ?2, ...
  absl::Status Run(std::string_view sql, std::initializer_list<Value> values = {},
                   const std::function<void(const Row&)>& on_row = nullptr);
  // The first column of the last row, or 0 if there is none.
  absl::StatusOr<int64_t> Integer(std::string_view sql, std::initializer_list<Value> values = {});
  // Commits if `body` succeeds, and otherwise leaves the database as it was.
  absl::Status Transaction(const std::function<absl::Status()>& body);

 private:
  explicit Sqlite(sqlite3* database);
  absl::Status LastError() const;

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_;
};

}  // namespace signpost
