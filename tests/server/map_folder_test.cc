#include "server/maps/map_folder.h"

#include "tests/server/registry_fixture.h"

namespace signpost::testing {
namespace {

class MapFolderTest : public RegistryTest {
 protected:
  void PollTwice() {
    Must(follower_->Poll());
    Must(follower_->Poll());
  }

  TempFolder maps_;
  std::unique_ptr<MapFolder> follower_ = std::make_unique<MapFolder>(maps_.path(), *registry_);
};

TEST_F(MapFolderTest, FollowsEditsAndOutlivesBadOnes) {
  maps_.Write("m.json", MapText(1));
  maps_.Write("roads.gr", "a 1 2 3\n");
  maps_.Write("roads.co", "v 1 0 0\nv 2 1 1\n");
  maps_.Write("README.md", "not a map");
  maps_.Write(".hidden.json", "not a map");
  Must(follower_->Poll());
  EXPECT_EQ(registry_->catalog().List().size(), 2);
  EXPECT_TRUE(Settled("roads").serving->graph().has_positions());

  maps_.Write("m.json", MapText(22));
  Must(follower_->Poll());
  EXPECT_EQ(Settled().newest.revision, 1) << "it may still be being written";
  Must(follower_->Poll());
  EXPECT_EQ(Settled().newest.revision, 2);

  maps_.Write("m.json", "{broken");
  PollTwice();
  EXPECT_EQ(follower_->BadMaps().size(), 1);
  std::filesystem::remove(maps_ / "m.json");
  PollTwice();
  EXPECT_THAT(follower_->BadMaps(), IsEmpty());
  EXPECT_EQ(Cost(), 22);
}

TEST_F(MapFolderTest, AnOldFileDoesNotUndoAClientsUpload) {
  maps_.Write("m.json", MapText(1));
  PollTwice();
  Serve(2);
  Restart();
  follower_ = std::make_unique<MapFolder>(maps_.path(), *registry_);
  PollTwice();
  EXPECT_EQ(CostOn(*Settled().serving), 2);
  maps_.Write("m.json", MapText(33));
  PollTwice();
  EXPECT_EQ(CostOn(*Settled().serving), 33);
}

TEST_F(MapFolderTest, AnOldFileDoesNotRetryAFailedCompile) {
  gate_.fail = true;
  maps_.Write("m.json", MapText(1));
  PollTwice();
  EXPECT_EQ(Settled().state(), MapState::kFailed);
  follower_ = std::make_unique<MapFolder>(maps_.path(), *registry_);
  PollTwice();
  EXPECT_EQ(Settled().newest.revision, 1);
}

TEST_F(MapFolderTest, ATiledMapGetsOnlyTheFilesThatItNames) {
  maps_.Write("m.json", R"({"orientation": "orthogonal", "width": 2, "height": 1,
      "tilesets": [{"source": "sets/t.tsx"}], "layers": [{"type": "tilelayer", "data": [1, 1]}]})");
  maps_.Write("other.tsx", "");
  PollTwice();
  EXPECT_EQ(follower_->BadMaps().size(), 1);
  maps_.Write("t.tsx", R"(<tileset><tile id="1" type="Wall"/></tileset>)");
  PollTwice();
  EXPECT_THAT(follower_->BadMaps(), IsEmpty());
}

TEST_F(MapFolderTest, ATilesetSavedAsJsonIsNoMapButIsFollowedForThoseThatNameIt) {
  const auto write_tileset = [&](int cost) {
    maps_.Write("my tiles.json", fmt::format(R"({{"tilewidth": 8, "tiles": [{{"id": 0, "properties":
        [{{"name": "solid", "value": false}}, {{"name": "cost", "value": {}}}]}}]}})",
                                             cost));
    PollTwice();
    EXPECT_THAT(follower_->BadMaps(), IsEmpty());
  };
  maps_.Write("m.tmj", R"({"orientation": "orthogonal", "width": 2, "height": 1, "tilesets":
      [{"firstgid": 1, "source": "my tiles.json"}], "layers": [{"type": "tilelayer", "data": [1, 1]}]})");
  write_tileset(2);
  EXPECT_EQ(Settled().newest.revision, 1);
  write_tileset(3);
  EXPECT_EQ(Settled().newest.revision, 2);
}

TEST_F(MapFolderTest, ABrokenTiledMapIsNotTakenForATileset) {
  maps_.Write("m.json", R"({"tilewidth": 8, "width": 2 "height": 1, "layers": []})");
  PollTwice();
  EXPECT_EQ(follower_->BadMaps().size(), 1);
}

TEST_F(MapFolderTest, ANewMapWaitsForItsTilesetToBeWritten) {
  PollTwice();
  maps_.Write("m.tmj", R"({"orientation": "orthogonal", "width": 2, "height": 1,
      "tilesets": [{"source": "t.tsx"}], "layers": [{"type": "tilelayer", "data": [1, 1]}]})");
  for (const char* so_far : {"<tileset>", "<tileset><tile", "<tileset><tile id="}) {
    maps_.Write("t.tsx", so_far);
    Must(follower_->Poll());
    EXPECT_THAT(follower_->BadMaps(), IsEmpty());
  }
  maps_.Write("t.tsx", R"(<tileset><tile id="1" type="Wall"/></tileset>)");
  PollTwice();
  EXPECT_EQ(Settled().newest.revision, 1);
}

}  // namespace
}  // namespace signpost::testing
