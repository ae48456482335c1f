#include "server/store/store.h"

#include "core/graph/encoding.h"
#include "core/graph/hash.h"
#include "tests/support/files.h"
#include "tests/support/matchers.h"
#include "tests/support/sketch.h"

namespace signpost::testing {
namespace {

class StoreTest : public ::testing::Test {
 protected:
  std::unique_ptr<Store> Open() const { return Must(Store::Open(folder_.path())); }
  void RunSql(const std::string& sql) const {
    Must(Must(Sqlite::Open(folder_ / "signpost.db")).Run(sql));
  }
  static Version Put(Store& store, const std::string& map, const std::string& source) {
    return {Must(store.Put(map, Sha256Hex(source), source)), Sha256Hex(source)};
  }

  TempFolder folder_;
};

TEST_F(StoreTest, KeepsALargeSourceWhole) {
  std::string source(9 << 20, '\0');
  for (size_t i = 0; i < source.size(); i += 4099) source[i] = static_cast<char>(i);
  const Version version = Put(*Open(), "m", source);
  EXPECT_TRUE(Must(Open()->ReadSource(version.hash)) == source);
}

TEST_F(StoreTest, KeepsASourceForAsLongAsAnyMapNeedsIt) {
  const auto store = Open();
  const Version first = Put(*store, "m", "first");
  Must(store->MarkServed("m", first, ""));
  const Version second = Put(*store, "m", "second");
  Put(*store, "twin", "second");
  EXPECT_TRUE(store->ReadSource(first.hash).ok());
  Must(store->MarkServed("m", second, ""));
  EXPECT_FALSE(store->ReadSource(first.hash).ok());
  Must(store->Delete("m"));
  EXPECT_EQ(Must(store->ReadSource(second.hash)), "second");
}

TEST_F(StoreTest, NoticesADamagedSourceAndMendsItOnUpload) {
  const Version version = Put(*Open(), "m", "source");
  RunSql("UPDATE sources SET bytes = 'sauce'");
  EXPECT_THAT(Open()->ReadSource(version.hash).status(),
              IsError(Code::kDataLoss, "upload it again"));
  Put(*Open(), "m", "source");
  EXPECT_TRUE(Open()->ReadSource(version.hash).ok());
}

TEST_F(StoreTest, IsLockedAgainstASecondServer) {
  const auto first = Open();
  EXPECT_THAT(Store::Open(folder_.path()).status(),
              IsError(Code::kFailedPrecondition, "in use by another server"));
}

TEST_F(StoreTest, LeavesAloneWhatItCannotRead) {
  Open();
  RunSql("PRAGMA user_version = 99");
  EXPECT_THAT(Store::Open(folder_.path()).status(),
              IsError(Code::kFailedPrecondition, "from a newer Signpost"));
  RunSql("PRAGMA application_id = 1");
  EXPECT_THAT(Store::Open(folder_.path()).status(),
              IsError(Code::kFailedPrecondition, "not a Signpost store"));
  const std::string junk(5000, 'x');
  folder_.Write("signpost.db", junk);
  EXPECT_THAT(Store::Open(folder_.path()).status(), IsError(Code::kDataLoss, "signpost.db"));
  EXPECT_EQ(ReadFile(folder_ / "signpost.db"), junk);
}

// The fixture was written by a server, and is never regenerated: it stands for users' stores.
TEST_F(StoreTest, OpensFormat1) {
  const std::filesystem::path fixtures =
      std::filesystem::path(SIGNPOST_SOURCE_DIR) / "tests/fixtures";
  std::filesystem::copy(fixtures / "store-format-1/signpost.db", folder_.path());
  const auto store = Open();
  const std::vector<StoredMap> maps = Must(store->List());
  ASSERT_EQ(maps.size(), 2);
  EXPECT_EQ(maps[0].name, "kept");
  EXPECT_EQ(maps[0].newest.revision, 3);
  using Kind = EditTarget::Kind;
  EXPECT_THAT(Must(DecodeEdits(maps[0].edits)),
              ElementsAre(Edit{{Kind::kTag, 0, 0, "t"}, true},
                          Edit{{Kind::kEdgeDirection, -7, 0}, std::nullopt, 2.5}));
  EXPECT_EQ(maps[1].name, "match");
  EXPECT_EQ(maps[1].fork.parent, "kept");
  EXPECT_TRUE(maps[1].fork.build_table);
  EXPECT_EQ(maps[1].edits, maps[0].edits);
  EXPECT_EQ(maps[0].served, maps[0].newest);
  const auto graph = Must(DecodeGraph(Must(store->ReadSource(maps[0].newest.hash))));
  EXPECT_EQ(HashOf(*graph), maps[0].newest.hash);
  EXPECT_EQ(HashOf(*GraphFrom(ReadFile(fixtures / "store-format-1/kept.json"))),
            maps[0].newest.hash);
  EXPECT_EQ(Put(*store, "deleted", "again").revision, 2);
}

}  // namespace
}  // namespace signpost::testing
