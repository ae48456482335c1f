#include "server/store/store.h"

#include <thread>

#include "core/formats/map_files.h"
#include "core/graph/edits.h"
#include "core/map/hash.h"
#include "server/maps/edit_log.h"
#include "server/store/postgres.h"
#include "tests/support/matchers.h"
#include "tests/support/postgres.h"
#include "tests/support/sketch.h"

namespace signpost::testing {
namespace {

class SqliteStore : public ::testing::Test {
 protected:
  std::unique_ptr<Store> Open() const { return Must(Store::Open(folder_.path(), url_)); }
  void RunSql(const std::string& sql) const {
    const std::unique_ptr<Database> database =
        url_.empty() ? Must(OpenSqlite(folder_ / "signpost.db", false))
                     : Must(Postgres::Open(url_, false));
    Must(database->Run(sql));
  }
  static absl::Status Change(Store& store, const std::string& map,
                             const std::function<void(StoredMap&)>& change,
                             const std::string& source = "") {
    const StoredMap before = Must(store.Read(map));
    StoredMap after = before;
    change(after);
    return store.Replace(before, after, source);
  }
  static Version Put(Store& store, const std::string& map, const std::string& source) {
    Must(Change(
        store, map,
        [&](StoredMap& row) { row.newest = {row.newest.revision + 1, Sha256Hex(source)}; },
        source));
    return Must(store.Read(map)).newest;
  }
  static void Publish(Store& store, const std::string& map) {
    Must(Change(store, map, [](StoredMap& row) { row.served = row.newest; }));
  }
  static void Delete(Store& store, const std::string& map) {
    Must(Change(store, map, [](StoredMap& row) { row = {row.name, {row.newest.revision, ""}}; }));
  }

  TempFolder folder_;
  std::string url_;
};

// What holds for both databases.
class EitherStore : public SqliteStore, public ::testing::WithParamInterface<std::string> {
 protected:
  EitherStore() {
    if (GetParam() == "postgres") url_ = postgres_.emplace().url();
  }

  std::optional<TestPostgres> postgres_;
};
INSTANTIATE_TEST_SUITE_P(, EitherStore, ::testing::Values("sqlite", "postgres"),
                         [](const auto& test) { return test.param; });

TEST_P(EitherStore, KeepsEveryFieldAndALargeSourceWhole) {
  std::string source(9 << 20, '\0');
  for (size_t i = 0; i < source.size(); i += 4099) source[i] = static_cast<char>(i);
  const std::string hash = Sha256Hex(source);
  StoredMap map{"m",
                {int64_t{1} << 40, hash},
                {7, hash},
                "f",
                {Sha256Hex("earlier"), std::string("\0'?1\xFF", 5)},
                {"p", 1'800'000'000'000, true},
                {8, 11},
                std::string("\0\xFE", 2)};
  Must(Open()->Replace({"m"}, map, source, "earlier"));
  EXPECT_EQ(Must(Open()->ReadSource(map.edits.earlier_hash)), "earlier");
  EXPECT_TRUE(Must(Open()->List()) == std::vector{map});
  EXPECT_TRUE(Must(Open()->ReadSource(hash)) == source);
}

TEST_P(EitherStore, KeepsASourceForAsLongAsAnyMapNeedsIt) {
  const auto store = Open();
  const Version first = Put(*store, "m", "first");
  Publish(*store, "m");
  const Version second = Put(*store, "m", "second");
  Put(*store, "twin", "second");
  EXPECT_TRUE(store->ReadSource(first.hash).ok());
  Publish(*store, "m");
  EXPECT_FALSE(store->ReadSource(first.hash).ok());
  EXPECT_THAT(Change(*store, "fork", [&](StoredMap& row) { row.served = row.newest = first; }),
              IsError(Code::kAborted, "being forked"));
  Delete(*store, "m");
  EXPECT_EQ(Must(store->ReadSource(second.hash)), "second");
  EXPECT_EQ(Put(*store, "m", "third").revision, 3);
}

TEST_P(EitherStore, NoticesADamagedSourceAndMendsItOnUpload) {
  const Version version = Put(*Open(), "m", "source");
  RunSql("UPDATE sources SET bytes = 'sauce'");
  EXPECT_THAT(Open()->ReadSource(version.hash).status(),
              IsError(Code::kDataLoss, "upload it again"));
  EXPECT_THAT(Must(Must(Store::OpenFile(folder_ / "backup", true))->CopyFrom(*Open())).damaged,
              ElementsAre("m"));
  Put(*Open(), "m", "source");
  EXPECT_TRUE(Open()->ReadSource(version.hash).ok());
}

TEST_P(EitherStore, LosesNoWriteAndNoSourceToARace) {
  const auto store = Open();
  std::atomic<int> written = 0;
  std::vector<std::jthread> writers(4);
  for (int writer = 0; writer < 4; ++writer) {
    writers[writer] = std::jthread([&, map = std::string(writer < 2 ? "a" : "b")] {
      for (int round = 0; round < 30; ++round) {
        const std::string source = std::to_string(round % 3);
        const absl::Status status = Change(
            *store, map,
            [&](StoredMap& row) {
              row.served = row.newest = {row.newest.revision + 1, Sha256Hex(source)};
            },
            source);
        EXPECT_TRUE(status.ok() || status == Store::Conflict()) << status;
        written += status.ok() ? 1 : 0;
      }
    });
  }
  writers.clear();
  for (const StoredMap& map : Must(store->List())) {
    written -= static_cast<int>(map.newest.revision);
    EXPECT_TRUE(store->ReadSource(map.newest.hash).ok());
  }
  EXPECT_EQ(written, 0);
  StoredMap late{"a", {1, Sha256Hex("x")}};
  EXPECT_EQ(store->Replace({"a"}, late, "x"), Store::Conflict());
  EXPECT_FALSE(store->ReadSource(Sha256Hex("x")).ok());
}

TEST_P(EitherStore, CopiesToAndFromABackupWithRevisionsThatOnlyRise) {
  const auto store = Open();
  Put(*store, "gone", "x");
  Delete(*store, "gone");
  Put(*store, "m", "first");
  Publish(*store, "m");
  Put(*store, "m", "second");
  const auto backup = Must(Store::OpenFile(folder_ / "backup", true));
  EXPECT_EQ(Must(backup->CopyFrom(*store)).maps, 1);
  EXPECT_TRUE(Must(backup->List()) == Must(store->List()));
  EXPECT_EQ(Must(backup->Read("gone")).newest.revision, 1);
  EXPECT_THAT(store->CopyFrom(*backup).status(),
              IsError(Code::kFailedPrecondition, "already has 1 map"));
  Delete(*store, "m");
  Must(store->CopyFrom(*backup));
  EXPECT_EQ(Must(store->Read("m")).served.revision, 3);
  EXPECT_EQ(Must(store->ReadSource(Sha256Hex("first"))), "first");
}

TEST_P(EitherStore, KeepsABoundedNumberOfDeletedMapsWhileRevisionsStillRise) {
  const auto store = Open();
  const StoredMap unseen = Must(store->Read("late"));
  Put(*store, "late", "x");
  Delete(*store, "late");
  RunSql(R"(WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 2500)
      INSERT INTO maps SELECT 'fork' || i, i, '', 0, '', '', '', '', 0, 0, '', i, '', '' FROM n)");
  Put(*store, "m", "x");
  Delete(*store, "m");
  EXPECT_EQ(Must(store->Read("fork1500")).stamp, 0);
  EXPECT_NE(Must(store->Read("fork1501")).stamp, 0);
  EXPECT_GT(Put(*store, "fork1500", "x").revision, 1'500);
  StoredMap stale{"late", {1, Sha256Hex("x")}};
  EXPECT_EQ(store->Replace(unseen, stale, "x"), Store::Conflict()) << "it would give out 1 again";

  const auto backup = Must(Store::OpenFile(folder_ / "backup", true));
  Must(backup->CopyFrom(*store));
  EXPECT_GT(Put(*backup, "fork7", "x").revision, 7);
}

TEST_P(EitherStore, KeepsEarlierEditsForAsLongAsAnyMapNeedsThem) {
  const auto store = Open();
  const Version version = Put(*store, "m", "x");
  const StoredEdits edits{Sha256Hex("edits"), ""};
  StoredMap edited = Must(store->Read("m"));
  edited.edits = edits;
  Must(store->Replace(Must(store->Read("m")), edited, {}, "edits"));
  const auto fork = [&](StoredMap& row) {
    std::tie(row.newest, row.edits) = std::pair(version, edits);
  };
  Must(Change(*store, "fork", fork));
  Must(Change(*store, "m", [](StoredMap& row) { row.edits = {}; }));
  EXPECT_TRUE(store->ReadSource(edits.earlier_hash).ok());
  Delete(*store, "fork");
  EXPECT_FALSE(store->ReadSource(edits.earlier_hash).ok());
  EXPECT_EQ(Change(*store, "late", fork), Store::Conflict());
}

TEST_P(EitherStore, UpgradesTheTablesOfFormat1) {
  Put(*Open(), "m", "x");
  for (const char* step :
       {"DROP TABLE revision_floor", "DROP INDEX deleted_maps", "DROP INDEX live_maps",
        "ALTER TABLE maps DROP COLUMN dropped_edits",
        "ALTER TABLE maps DROP COLUMN earlier_edits_hash",
        "ALTER TABLE maps RENAME COLUMN recent_edits TO edits", "UPDATE maps SET edits = 'old'",
        "CREATE INDEX live_maps ON maps (hash, served_hash) WHERE hash != ''"})
    RunSql(step);
  RunSql(url_.empty() ? "PRAGMA user_version = 1" : "UPDATE format SET version = 1");
  const auto unchanged = Must(url_.empty() ? Store::OpenFile(folder_ / "signpost.db", false)
                                           : Store::OpenUrl(url_, false));
  EXPECT_EQ(Must(unchanged->Read("m")).edits.recent, "old") << "a backup reads it as it is";
  const auto store = Open();
  EXPECT_EQ(Must(store->Read("m")).edits, (StoredEdits{"", "old"}));
  EXPECT_EQ(Put(*store, "m", "y").revision, 2);
}

TEST_P(EitherStore, RefusesANewerFormat) {
  Open();
  RunSql(url_.empty() ? "PRAGMA user_version = 99" : "UPDATE format SET version = 99");
  EXPECT_THAT(Store::Open(folder_.path(), url_).status(),
              IsError(Code::kFailedPrecondition, "from a newer Signpost"));
}

TEST_F(SqliteStore, IsLockedAgainstASecondServer) {
  const auto first = Open();
  EXPECT_THAT(Store::Open(folder_.path()).status(),
              IsError(Code::kFailedPrecondition, "in use by another server"));
}

TEST_F(SqliteStore, LeavesAloneWhatItCannotRead) {
  Open();
  RunSql("PRAGMA application_id = 1");
  EXPECT_THAT(Store::Open(folder_.path()).status(),
              IsError(Code::kFailedPrecondition, "not a Signpost store"));
  const std::string junk(5000, 'x');
  folder_.Write("signpost.db", junk);
  EXPECT_THAT(Store::Open(folder_.path()).status(), IsError(Code::kDataLoss, "signpost.db"));
  EXPECT_EQ(ReadFile(folder_ / "signpost.db"), junk);
}

// The fixture was written by a server, and is never regenerated: it stands for users' stores.
TEST_F(SqliteStore, OpensFormat1) {
  const std::filesystem::path fixtures =
      std::filesystem::path(SIGNPOST_SOURCE_DIR) / "tests/fixtures";
  std::filesystem::copy(fixtures / "store-format-1/signpost.db", folder_.path());
  const auto store = Open();
  const std::vector<StoredMap> maps = Must(store->List());
  ASSERT_EQ(maps.size(), 2);
  EXPECT_EQ(maps[0].name, "kept");
  EXPECT_EQ(maps[0].newest.revision, 3);
  using Kind = EditTarget::Kind;
  EXPECT_THAT(Must(DecodeEdits(maps[0].edits.recent)),
              ElementsAre(Edit{{Kind::kTag, 0, 0, "t"}, true},
                          Edit{{Kind::kEdgeDirection, -7, 0}, std::nullopt, 2.5}));
  EXPECT_EQ(maps[1].name, "match");
  EXPECT_EQ(maps[1].fork.parent, "kept");
  EXPECT_TRUE(maps[1].fork.build_table);
  EXPECT_EQ(maps[1].edits, maps[0].edits);
  EXPECT_EQ(maps[0].served, maps[0].newest);
  const auto graph = Must(ReadStoredMap(Must(store->ReadSource(maps[0].newest.hash))));
  EXPECT_EQ(HashOf(*graph), maps[0].newest.hash);
  EXPECT_EQ(HashOf(*GraphFrom(ReadFile(fixtures / "store-format-1/kept.json"))),
            maps[0].newest.hash);
  EXPECT_EQ(Put(*store, "deleted", "again").revision, 2);
}

TEST_F(SqliteStore, OpensFormat2) {
  std::filesystem::copy(SIGNPOST_SOURCE_DIR "/tests/fixtures/store-format-2/signpost.db",
                        folder_.path());
  const auto store = Open();
  const std::vector<StoredMap> maps = Must(store->List());
  ASSERT_EQ(maps.size(), 2);
  EXPECT_EQ(maps[1].edits.earlier_hash, maps[0].edits.earlier_hash) << "the fork shares them";
  const auto graph = Must(ReadStoredMap(Must(store->ReadSource(maps[0].newest.hash))));
  const std::vector<Edit> edits =
      Must(EditLog::Load(maps[0].edits, *graph, *store, {})).edits().List();
  ASSERT_EQ(edits.size(), 302);
  using Kind = EditTarget::Kind;
  EXPECT_EQ(edits[0], (Edit{{Kind::kNodeId, 100}, true}));
  EXPECT_EQ(edits[300].target.said[0], EditTarget::Said(Position{3, 1}));
  EXPECT_EQ(edits[301], (Edit{{Kind::kEdge, 0, 1}, std::nullopt, 2.5}));
  EXPECT_EQ(edits[301].target.said[1], EditTarget::Said("porch"));
  EXPECT_EQ(Put(*store, "deleted", "again").revision, 2);
}

// It has every other kind of record. Links and waypoints are not stored, so their counts pin the
// rules.
TEST_P(EitherStore, RestoresABackupOfFormat1) {
  std::filesystem::copy(SIGNPOST_SOURCE_DIR "/tests/fixtures/store-format-1/backup.db",
                        folder_.path());
  const auto store = Open();
  Must(store->CopyFrom(*Must(Store::OpenFile(folder_ / "backup.db", false))));
  std::vector<std::string> maps;
  for (const StoredMap& map : Must(store->List())) {
    const auto graph = Must(ReadStoredMap(Must(store->ReadSource(map.newest.hash))));
    EXPECT_EQ(HashOf(*graph), map.newest.hash);
    maps.push_back(fmt::format("{} {} {}", map.name, graph->node_count(), graph->edges().size()));
  }
  EXPECT_THAT(maps, ElementsAre("framed 5 7", "geographic 2 1", "linked 40 74", "warehouse 10 10",
                                "waypoints 92 249"));
}

// It has the records of footing and of a surface, and an area.
TEST_P(EitherStore, RestoresABackupOfFormat2) {
  std::filesystem::copy(SIGNPOST_SOURCE_DIR "/tests/fixtures/store-format-2/backup.db",
                        folder_.path());
  const auto store = Open();
  Must(store->CopyFrom(*Must(Store::OpenFile(folder_ / "backup.db", false))));
  std::vector<std::string> maps;
  for (const StoredMap& map : Must(store->List())) {
    const auto graph = Must(ReadStoredMap(Must(store->ReadSource(map.newest.hash))));
    EXPECT_EQ(HashOf(*graph), map.newest.hash);
    maps.push_back(
        fmt::format("{} {} {} {}", map.name, graph->node_count(), graph->edges().size(),
                    Must(EditLog::Load(map.edits, *graph, *store, {})).edits().List().size()));
  }
  EXPECT_THAT(maps, ElementsAre("footing 3 1 0", "surface 4 2 1"));
}

}  // namespace
}  // namespace signpost::testing
