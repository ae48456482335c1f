// The Database for a store that replicas share.
#pragma once

#include <chrono>
#include <memory>
#include <set>
#include <string>

#include "server/store/database.h"

struct pg_conn;

namespace signpost {

// One connection to PostgreSQL. It never waits long for a database that has stopped answering. Not
// thread-safe.
class Postgres final : public Database {
 public:
  // Connects to `url`. With `create`, it makes the tables, or upgrades older ones. No error repeats
  // the URL, which may hold a password. With Intent::kRead, the database may be a standby or
  // read-only.
  static absl::StatusOr<std::unique_ptr<Postgres>> Open(const std::string& url, bool create,
                                                        Intent intent = Intent::kWrite);

  absl::Status Lock(std::string_view key) override;
  absl::Status Announce(std::string_view map) override;
  bool IsAlive() override;
  // Whether the connection was open at its last read.
  bool IsOpen() const;

  // Subscribes this connection to what any connection passes to Announce().
  absl::Status Listen() { return Run("LISTEN signpost"); }
  // The maps that were announced, as soon as there are any or `wait` has passed.
  std::set<std::string> TakeAnnounced(std::chrono::milliseconds wait);

 private:
  Postgres(pg_conn* connection, Intent intent);

  absl::Status Prepare(bool create);
  // Returns the store's format, or 0 if there is no store yet.
  absl::StatusOr<int64_t> ReadFormat();
  absl::Status Upgrade();
  absl::Status Execute(std::string_view sql, std::initializer_list<Value> values,
                       const OnRow& on_row) override;
  absl::Status Begin(Intent intent) override;
  absl::Status Send(std::string_view sql, std::initializer_list<Value> values);
  // Waits until the next result has arrived.
  absl::Status AwaitResult();
  // Closes the connection, and returns an UNAVAILABLE error that gives `cause`.
  absl::Status Lost(std::string_view cause);

  std::unique_ptr<pg_conn, void (*)(pg_conn*)> connection_;
  const Intent intent_;
};

}  // namespace signpost
