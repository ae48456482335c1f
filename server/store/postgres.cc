#include "server/store/postgres.h"

#include <libpq-fe.h>
#include <poll.h>

#include <algorithm>
#include <array>
#include <vector>

#include "core/base/text.h"

namespace signpost {
namespace {

// The longest silence within a statement. The commit of a large map may take some seconds.
constexpr int kMaxSilenceMs = 20'000;
constexpr Oid kBytea = 17;
constexpr Oid kBigint = 20;
constexpr Oid kText = 25;

// Results come in binary, where an integer of any width is big-endian.
class PostgresRow final : public Database::Row {
 public:
  explicit PostgresRow(const PGresult* result) : result_(result) {}

  int64_t Integer(int column) const override {
    uint64_t integer = 0;
    for (const char byte : Bytes(column)) integer = integer << 8 | static_cast<unsigned char>(byte);
    return static_cast<int64_t>(integer);
  }
  std::string_view Bytes(int column) const override {
    return {PQgetvalue(result_, 0, column), static_cast<size_t>(PQgetlength(result_, 0, column))};
  }

 private:
  const PGresult* result_;
};

std::string FirstLine(std::string_view text) {
  return Printable(Trim(text.substr(0, text.find('\n'))));
}

// Converts a failed result to a status, by the classes in the appendix "PostgreSQL Error Codes" of
// PostgreSQL's manual.
absl::Status StatusOf(const PGresult* result) {
  const char* field = PQresultErrorField(result, PG_DIAG_SQLSTATE);
  const std::string_view state = field != nullptr ? field : "";
  absl::StatusCode code = absl::StatusCode::kUnavailable;
  if (state == "53100") code = absl::StatusCode::kResourceExhausted;  // The disk is full.
  if (state.starts_with("XX") || state.starts_with("58")) code = absl::StatusCode::kDataLoss;
  if (state.starts_with("42"))
    code = absl::StatusCode::kFailedPrecondition;  // Such as a missing grant.
  return Error(code, "the store failed: {}", FirstLine(PQresultErrorMessage(result)));
}

}  // namespace

Postgres::Postgres(pg_conn* connection, Intent intent)
    : connection_(connection, PQfinish), intent_(intent) {}

absl::StatusOr<std::unique_ptr<Postgres>> Postgres::Open(const std::string& url, bool create,
                                                         Intent intent) {
  const bool is_url = url.starts_with("postgresql://") || url.starts_with("postgres://");
  PQconninfoOption* parsed = is_url ? PQconninfoParse(url.c_str(), nullptr) : nullptr;
  // A bare "@" or "/" would make part of a password the host or the port, which errors repeat.
  const std::string place = url.substr(0, url.find('?'));
  const size_t at = place.find('@');
  const bool well_formed = parsed != nullptr && at == place.rfind('@') &&
                           (at == std::string::npos || at < place.find('/', place.find("//") + 2));
  PQconninfoFree(parsed);
  if (!well_formed)
    return Invalid(
        "write the store like postgresql://user@host:5432/database, with any special characters "
        "percent-encoded");
  // What the URL says overrides the keywords before it.
  const std::array<const char*, 8> keywords = {
      "connect_timeout", "keepalives_idle",      "tcp_user_timeout", "fallback_application_name",
      "client_encoding", "target_session_attrs", "dbname",           nullptr};
  const char* session = intent == Intent::kWrite ? "read-write" : "any";
  const std::array<const char*, 8> values = {"3",    "10",    "20000",     "signpost",
                                             "UTF8", session, url.c_str(), nullptr};
  std::unique_ptr<Postgres> database(
      new Postgres(PQconnectdbParams(keywords.data(), values.data(), /*expand_dbname=*/1), intent));
  PGconn* connection = database->connection_.get();
  if (PQstatus(connection) != CONNECTION_OK || PQsetnonblocking(connection, 1) != 0)
    return database->Lost(PQerrorMessage(connection));
  PQsetNoticeProcessor(connection, [](void*, const char*) {}, nullptr);
  SP_RETURN_IF_ERROR(database->Prepare(create));
  return database;
}

absl::Status Postgres::Prepare(bool create) {
  // A frozen server must lose its locks, a statement that was given up must not wait on, and an
  // acknowledged write must be on disk.
  SP_RETURN_IF_ERROR(Run(R"(SELECT
      set_config('search_path', 'signpost', false),
      set_config('idle_in_transaction_session_timeout', '30s', false),
      set_config('lock_timeout', '15s', false),
      set_config('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'), false))"));
  SP_ASSIGN_OR_RETURN(const int64_t format, ReadFormat());
  if (create && format < kStoreFormat)
    return Transaction(Intent::kWrite, [this] { return Upgrade(); });
  if (format == 0) return absl::FailedPreconditionError("this database has no Signpost store");
  set_format(format);
  return absl::OkStatus();
}

absl::StatusOr<int64_t> Postgres::ReadFormat() {
  SP_ASSIGN_OR_RETURN(
      const int64_t made,
      Integer(
          "SELECT count(*) FROM pg_tables WHERE schemaname = 'signpost' AND tablename = 'format'"));
  if (made == 0) return 0;
  SP_ASSIGN_OR_RETURN(const int64_t format, Integer("SELECT version FROM format"));
  SP_RETURN_IF_ERROR(CheckFormat(format));
  return format;
}

absl::Status Postgres::Upgrade() {
  SP_RETURN_IF_ERROR(Lock("tables"));  // Replicas often start together.
  SP_ASSIGN_OR_RETURN(const int64_t format, ReadFormat());
  if (format == 0) {
    SP_ASSIGN_OR_RETURN(const int64_t schemas,
                        Integer("SELECT count(*) FROM pg_namespace WHERE nspname = 'signpost'"));
    if (schemas == 0) SP_RETURN_IF_ERROR(Run("CREATE SCHEMA signpost"));
    SP_RETURN_IF_ERROR(Run("CREATE TABLE format AS SELECT 0 AS version"));
  }
  SP_RETURN_IF_ERROR(UpgradeTables(format, "BYTEA"));
  return Run("UPDATE format SET version = ?1", {kStoreFormat});
}

// At READ COMMITTED, each statement after a lock sees what its last holder wrote.
absl::Status Postgres::Begin(Intent intent) {
  return Run(intent == Intent::kWrite ? "BEGIN ISOLATION LEVEL READ COMMITTED"
                                      : "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
}

absl::Status Postgres::Lock(std::string_view key) {
  return Run("SELECT pg_advisory_xact_lock(hashtext('signpost'), hashtext(?1))", {key});
}

// Every write comes here, so one to a store that a newer server has migrated is rolled back.
absl::Status Postgres::Announce(std::string_view map) {
  SP_ASSIGN_OR_RETURN(const int64_t format,
                      Integer("SELECT version, pg_notify('signpost', ?1) FROM format", {map}));
  return CheckFormat(format);
}

// A server that shuts down sends a last message, and the read after that finds the end.
bool Postgres::IsAlive() {
  for (int read = 0; read < 2; ++read) PQconsumeInput(connection_.get());
  if (intent_ == Intent::kRead) return IsOpen();
  const char* read_only = PQparameterStatus(connection_.get(), "default_transaction_read_only");
  return IsOpen() && (read_only == nullptr || std::string_view(read_only) != "on");
}

bool Postgres::IsOpen() const { return PQtransactionStatus(connection_.get()) == PQTRANS_IDLE; }

std::set<std::string> Postgres::TakeAnnounced(std::chrono::milliseconds wait) {
  pollfd socket{PQsocket(connection_.get()), POLLIN, 0};
  poll(&socket, 1, static_cast<int>(wait.count()));
  PQconsumeInput(connection_.get());
  std::set<std::string> maps;
  for (PGnotify* notice = nullptr; (notice = PQnotifies(connection_.get())) != nullptr;
       PQfreemem(notice))
    maps.insert(notice->extra);
  return maps;
}

absl::Status Postgres::Execute(std::string_view sql, std::initializer_list<Value> values,
                               const OnRow& on_row) {
  SP_RETURN_IF_ERROR(Send(sql, values));
  for (absl::Status status;;) {
    SP_RETURN_IF_ERROR(AwaitResult());
    const std::unique_ptr<PGresult, void (*)(PGresult*)> result(PQgetResult(connection_.get()),
                                                                PQclear);
    if (!result) return status;
    if (PQresultStatus(result.get()) == PGRES_FATAL_ERROR) status.Update(StatusOf(result.get()));
    if (PQresultStatus(result.get()) == PGRES_SINGLE_TUPLE && on_row)
      on_row(PostgresRow(result.get()));
  }
}

absl::Status Postgres::Send(std::string_view sql, std::initializer_list<Value> values) {
  std::string statement(sql);
  std::ranges::replace(statement, '?', '$');
  std::vector<std::string> digits(values.size());  // Integers are sent as text.
  std::vector<Oid> types;
  std::vector<const char*> starts;
  std::vector<int> lengths;
  std::vector<int> binary;
  const auto add = [&](Oid type, std::string_view bytes) {
    types.push_back(type);
    starts.push_back(bytes.empty() ? "" : bytes.data());  // A null pointer would mean NULL.
    lengths.push_back(static_cast<int>(bytes.size()));
    binary.push_back(type == kBigint ? 0 : 1);
  };
  for (const Value& value : values) {
    if (const auto* text = std::get_if<std::string_view>(&value)) add(kText, *text);
    if (const auto* blob = std::get_if<Blob>(&value)) add(kBytea, blob->bytes);
    if (const auto* integer = std::get_if<int64_t>(&value))
      add(kBigint, digits[types.size()].assign(std::to_string(*integer)));
  }
  if (PQsendQueryParams(connection_.get(), statement.c_str(), static_cast<int>(values.size()),
                        types.data(), starts.data(), lengths.data(), binary.data(), 1) == 0)
    return Lost(PQerrorMessage(connection_.get()));
  PQsetSingleRowMode(connection_.get());
  return absl::OkStatus();
}

absl::Status Postgres::AwaitResult() {
  PGconn* connection = connection_.get();
  for (int unsent = PQflush(connection); unsent != 0 || PQisBusy(connection) != 0;
       unsent = PQflush(connection)) {
    pollfd socket{PQsocket(connection),
                  static_cast<int16_t>(unsent != 0 ? POLLIN | POLLOUT : POLLIN), 0};
    if (unsent >= 0 && poll(&socket, 1, kMaxSilenceMs) == 0)
      return Lost("PostgreSQL does not answer");
    if (unsent < 0 || PQconsumeInput(connection) == 0) return Lost(PQerrorMessage(connection));
  }
  return absl::OkStatus();
}

absl::Status Postgres::Lost(std::string_view cause) {
  absl::Status status =
      Error(absl::StatusCode::kUnavailable, "the store cannot be reached: {}", FirstLine(cause));
  connection_.reset();
  return status;
}

}  // namespace signpost
