#include "server/store/database.h"

#include <string>
#include <vector>

namespace signpost {
namespace {

absl::Status CreateFormat1(Database& database, std::string_view blob) {
  SP_RETURN_IF_ERROR(database.Run(fmt::format(R"(CREATE TABLE maps (
      name            TEXT PRIMARY KEY,
      revision        BIGINT NOT NULL,
      hash            TEXT NOT NULL,
      served_revision BIGINT NOT NULL,
      served_hash     TEXT NOT NULL,
      folder_hash     TEXT NOT NULL,
      edits           {} NOT NULL,
      parent          TEXT NOT NULL,
      expires_at_ms   BIGINT NOT NULL,
      build_table     BIGINT NOT NULL,
      unserved        TEXT NOT NULL,
      stamp           BIGINT NOT NULL))",
                                              blob)));
  SP_RETURN_IF_ERROR(
      database.Run("CREATE INDEX live_maps ON maps (hash, served_hash) WHERE hash != ''"));
  return database.Run(fmt::format(R"(CREATE TABLE sources (
      hash  TEXT NOT NULL,
      part  BIGINT NOT NULL,
      bytes {} NOT NULL,
      PRIMARY KEY (hash, part)))",
                                  blob));
}

// The column of edits gets a new name, so that a server of format 1 that is still running cannot
// take the recent edits for all of them.
absl::Status UpgradeToFormat2(Database& database, std::string_view blob) {
  for (const std::string& statement : std::vector<std::string>{
           "ALTER TABLE maps RENAME COLUMN edits TO recent_edits",
           "ALTER TABLE maps ADD COLUMN earlier_edits_hash TEXT NOT NULL DEFAULT ''",
           fmt::format("ALTER TABLE maps ADD COLUMN dropped_edits {} NOT NULL DEFAULT ''", blob),
           "DROP INDEX live_maps",
           "CREATE INDEX live_maps ON maps (hash, served_hash, earlier_edits_hash) WHERE hash != "
           "''",
           "CREATE INDEX deleted_maps ON maps (revision) WHERE hash = ''",
           "CREATE TABLE revision_floor (revision BIGINT NOT NULL)",
           "INSERT INTO revision_floor VALUES (0)"})
    SP_RETURN_IF_ERROR(database.Run(statement));
  return absl::OkStatus();
}

}  // namespace

absl::Status Database::UpgradeTables(int64_t format, std::string_view blob) {
  if (format < 1) SP_RETURN_IF_ERROR(CreateFormat1(*this, blob));
  if (format < 2) SP_RETURN_IF_ERROR(UpgradeToFormat2(*this, blob));
  return absl::OkStatus();
}

}  // namespace signpost
