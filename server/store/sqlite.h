#pragma once

#include <filesystem>
#include <memory>

#include "server/store/database.h"

struct sqlite3;

namespace signpost {

// One connection to a store in a file. Not thread-safe.
class Sqlite final : public Database {
 public:
  // Fails unless the file is a store. If `create` is set, a missing or empty one is made a store.
  static absl::StatusOr<std::unique_ptr<Database>> Open(const std::filesystem::path& path,
                                                        bool create);

 private:
  explicit Sqlite(sqlite3* database);

  absl::Status Prepare(bool create);
  absl::Status Execute(std::string_view sql, std::initializer_list<Value> values,
                       const OnRow& on_row) override;
  absl::Status Begin(Intent intent) override {
    return Run(intent == Intent::kWrite ? "BEGIN IMMEDIATE" : "BEGIN");
  }
  absl::Status LastError() const;

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_;
};

}  // namespace signpost
