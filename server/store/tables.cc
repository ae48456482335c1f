#include "server/store/tables.h"

#include <fmt/format.h>

#include "core/base/text.h"

namespace signpost {
namespace {

constexpr size_t kPartBytes = size_t{4} << 20;  // Both databases limit the size of one blob.
constexpr const char* kColumns =
    "name, revision, hash, served_revision, served_hash, folder_hash, edits, parent, "
    "expires_at_ms, build_table, unserved, stamp";

StoredMap MapOf(const Database::Row& row) {
  const auto text = [&](int column) { return std::string(row.Bytes(column)); };
  StoredMap map{text(0),
                {row.Integer(1), text(2)},
                {row.Integer(3), text(4)},
                text(5),
                text(6),
                {text(7), row.Integer(8), row.Integer(9) != 0}};
  map.stamp = row.Integer(11);
  std::vector<std::string_view> revisions;
  SplitWords(row.Bytes(10), " ", revisions);
  for (const std::string_view revision : revisions)
    map.unserved.push_back(ParseInteger(revision).value_or(0));
  return map;
}

}  // namespace

absl::StatusOr<std::vector<StoredMap>> SelectMaps(Database& database, std::string_view condition,
                                                  std::string_view value) {
  std::vector<StoredMap> maps;
  SP_RETURN_IF_ERROR(database.Run(fmt::format("SELECT {} FROM maps WHERE {}", kColumns, condition),
                                  {value},
                                  [&](const Database::Row& row) { maps.push_back(MapOf(row)); }));
  std::ranges::sort(maps, {}, &StoredMap::name);  // A database would go by its locale.
  return maps;
}

absl::StatusOr<StoredMap> SelectMap(Database& database, const std::string& name) {
  SP_ASSIGN_OR_RETURN(std::vector<StoredMap> maps, SelectMaps(database, "name = ?1", name));
  return maps.empty() ? StoredMap{name} : std::move(maps[0]);
}

absl::Status WriteMap(Database& database, const StoredMap& before, const StoredMap& after) {
  static const std::string kSql = fmt::format(R"(
      INSERT INTO maps ({}) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12)
      ON CONFLICT (name) DO UPDATE SET
        revision = ?2, hash = ?3, served_revision = ?4, served_hash = ?5, folder_hash = ?6, edits = ?7,
        parent = ?8, expires_at_ms = ?9, build_table = ?10, unserved = ?11, stamp = ?12
      WHERE maps.stamp = ?13 RETURNING 1)",
                                              kColumns);
  SP_ASSIGN_OR_RETURN(
      const int64_t written,
      database.Integer(
          kSql, {after.name, after.newest.revision, after.newest.hash, after.served.revision,
                 after.served.hash, after.folder_hash, Database::Blob{after.edits},
                 after.fork.parent, after.fork.expires_at_ms, int64_t{after.fork.build_table},
                 fmt::to_string(fmt::join(after.unserved, " ")), after.stamp, before.stamp}));
  return written > 0 ? database.Announce(after.name) : Store::Conflict();
}

absl::StatusOr<std::string> SelectSource(Database& database, const std::string& hash) {
  std::string source;
  SP_RETURN_IF_ERROR(database.Run("SELECT bytes FROM sources WHERE hash = ?1 ORDER BY part", {hash},
                                  [&](const Database::Row& row) { source += row.Bytes(0); }));
  return source;
}

// Written even if it is there already, so that uploading again mends a damaged copy.
absl::Status WriteSource(Database& database, const std::string& hash, std::string_view source) {
  SP_RETURN_IF_ERROR(database.Run("DELETE FROM sources WHERE hash = ?1", {hash}));
  for (int64_t part = 0; part * kPartBytes < source.size(); ++part)
    SP_RETURN_IF_ERROR(
        database.Run("INSERT INTO sources VALUES (?1, ?2, ?3)",
                     {hash, part, Database::Blob{source.substr(part * kPartBytes, kPartBytes)}}));
  return absl::OkStatus();
}

absl::StatusOr<bool> HasSource(Database& database, const std::string& hash) {
  SP_ASSIGN_OR_RETURN(const int64_t parts,
                      database.Integer("SELECT count(*) FROM sources WHERE hash = ?1", {hash}));
  return parts > 0;
}

absl::Status DropSourceIfUnused(Database& database, const std::string& hash) {
  return database.Run(
      "DELETE FROM sources WHERE hash = ?1 AND NOT EXISTS (SELECT 1 FROM maps WHERE maps.hash != "
      "'' AND (maps.hash = ?1 OR served_hash = ?1))",
      {hash});
}

}  // namespace signpost
