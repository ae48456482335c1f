#include "server/store/database.h"

namespace signpost {

absl::Status Database::CreateTables(std::string_view blob) {
  SP_RETURN_IF_ERROR(Run(fmt::format(R"(CREATE TABLE maps (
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
  SP_RETURN_IF_ERROR(Run("CREATE INDEX live_maps ON maps (hash, served_hash) WHERE hash != ''"));
  return Run(fmt::format(R"(CREATE TABLE sources (
      hash  TEXT NOT NULL,
      part  BIGINT NOT NULL,
      bytes {} NOT NULL,
      PRIMARY KEY (hash, part)))",
                         blob));
}

}  // namespace signpost
