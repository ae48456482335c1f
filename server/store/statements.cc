#include "server/store/statements.h"

#include <fmt/format.h>

#include "core/base/text.h"

namespace signpost {
namespace {

constexpr size_t kPartBytes = size_t{4} << 20;  // Both databases limit the size of one blob.
constexpr const char* kColumns =
    "name, revision, hash, served_revision, served_hash, folder_hash, parent, expires_at_ms, "
    "build_table, unserved, stamp";
constexpr const char* kEditColumns = "recent_edits, earlier_edits_hash, dropped_edits";
// Backups are read as they are, without an upgrade.
constexpr const char* kEditColumnsOfFormat1 = "edits, '', ''";

// Past twice this many rows of deleted maps, only this many are kept, or fewer.
constexpr int64_t kKeptDeletions = 1'000;

StoredMap MapOf(const Database::Row& row) {
  const auto text = [&](int column) { return std::string(row.Bytes(column)); };
  StoredMap map{text(0), {row.Integer(1), text(2)}, {row.Integer(3), text(4)},
                text(5), {text(12), text(11)},      {text(6), row.Integer(7), row.Integer(8) != 0}};
  map.stamp = row.Integer(10);
  map.dropped_edits = text(13);
  std::vector<std::string_view> revisions;
  SplitWords(row.Bytes(9), " ", revisions);
  for (const std::string_view revision : revisions)
    map.unserved.push_back(ParseInteger(revision).value_or(0));
  return map;
}

}  // namespace

absl::StatusOr<std::vector<StoredMap>> SelectMaps(Database& database, std::string_view condition,
                                                  std::string_view value) {
  std::vector<StoredMap> maps;
  SP_RETURN_IF_ERROR(database.Run(
      fmt::format("SELECT {}, {} FROM maps WHERE {}", kColumns,
                  database.format() == 1 ? kEditColumnsOfFormat1 : kEditColumns, condition),
      {value}, [&](const Database::Row& row) { maps.push_back(MapOf(row)); }));
  std::ranges::sort(maps, {}, &StoredMap::name);  // A database would go by its locale.
  return maps;
}

absl::StatusOr<StoredMap> SelectMap(Database& database, const std::string& name) {
  SP_ASSIGN_OR_RETURN(std::vector<StoredMap> maps, SelectMaps(database, "name = ?1", name));
  if (!maps.empty()) return std::move(maps[0]);
  SP_ASSIGN_OR_RETURN(const Revision floor, SelectRevisionFloor(database));
  return StoredMap{name, {floor, ""}};
}

absl::Status WriteMap(Database& database, const StoredMap& before, const StoredMap& after) {
  // The name may have had a row since it was read, with revisions that are now under the floor.
  static const std::string kInsert = fmt::format(R"(
      INSERT INTO maps ({}, {})
      SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14 FROM revision_floor
      WHERE revision <= ?15 ON CONFLICT (name) DO NOTHING RETURNING 1)",
                                                 kColumns, kEditColumns);
  static const std::string kUpdate = R"(
      UPDATE maps SET
        revision = ?2, hash = ?3, served_revision = ?4, served_hash = ?5, folder_hash = ?6,
        parent = ?7, expires_at_ms = ?8, build_table = ?9, unserved = ?10, stamp = ?11,
        recent_edits = ?12, earlier_edits_hash = ?13, dropped_edits = ?14
      WHERE name = ?1 AND stamp = ?15 RETURNING 1)";
  const bool is_new = before.stamp == 0;
  SP_ASSIGN_OR_RETURN(
      const int64_t written,
      database.Integer(
          is_new ? kInsert : kUpdate,
          {after.name, after.newest.revision, after.newest.hash, after.served.revision,
           after.served.hash, after.folder_hash, after.fork.parent, after.fork.expires_at_ms,
           int64_t{after.fork.build_table}, fmt::to_string(fmt::join(after.unserved, " ")),
           after.stamp, Database::Blob{after.edits.recent}, after.edits.earlier_hash,
           Database::Blob{after.dropped_edits}, is_new ? before.newest.revision : before.stamp}));
  return written > 0 ? database.Announce(after.name) : Store::Conflict();
}

absl::StatusOr<Revision> SelectRevisionFloor(Database& database) {
  if (database.format() == 1) return 0;
  return database.Integer("SELECT revision FROM revision_floor");
}

absl::Status LockRevisionFloor(Database& database) { return database.Lock("revision floor"); }

absl::Status RaiseRevisionFloor(Database& database, Revision revision) {
  return database.Run("UPDATE revision_floor SET revision = ?1 WHERE revision < ?1", {revision});
}

// The lowest revisions go first, so that new maps still start with small ones.
absl::Status ForgetOldDeletions(Database& database) {
  SP_ASSIGN_OR_RETURN(const int64_t count,
                      database.Integer("SELECT count(*) FROM maps WHERE hash = ''"));
  if (count <= 2 * kKeptDeletions) return absl::OkStatus();
  SP_ASSIGN_OR_RETURN(
      const Revision floor,
      database.Integer(
          "SELECT revision FROM maps WHERE hash = '' ORDER BY revision DESC LIMIT 1 OFFSET ?1",
          {kKeptDeletions}));
  SP_RETURN_IF_ERROR(RaiseRevisionFloor(database, floor));
  return database.Run("DELETE FROM maps WHERE hash = '' AND revision <= ?1", {floor});
}

absl::StatusOr<std::string> SelectSource(Database& database, const std::string& hash) {
  std::string source;
  SP_RETURN_IF_ERROR(database.Run("SELECT bytes FROM sources WHERE hash = ?1 ORDER BY part", {hash},
                                  [&](const Database::Row& row) { source += row.Bytes(0); }));
  return source;
}

// A source is written even if it is there already, so that uploading again mends a damaged copy.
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
      "'' AND (maps.hash = ?1 OR served_hash = ?1 OR earlier_edits_hash = ?1))",
      {hash});
}

}  // namespace signpost
