#include "server/maps/map_lifecycle.h"

#include <gtest/gtest.h>

namespace signpost::testing {
namespace {

using Phase = MapLifecycle::Phase;

TEST(MapLifecycle, CompilesThenBuildsATableAfterEachEdit) {
  MapLifecycle map;
  map.SetTableWanted(true);
  EXPECT_EQ(map.phase(), Phase::kCompiling) << "a table waits for the compile";
  map.CompileEnded(absl::OkStatus(), /*table_wanted=*/true);
  EXPECT_EQ(map.phase(), Phase::kBuildingTable);
  map.SetTableWanted(false);
  EXPECT_EQ(map.phase(), Phase::kIdle);
  map.SetTableWanted(true);
  EXPECT_EQ(map.phase(), Phase::kBuildingTable);
}

TEST(MapLifecycle, KeepsAFailureUntilARetryPublishes) {
  MapLifecycle map;
  map.CompileEnded(absl::ResourceExhaustedError("no room"), /*table_wanted=*/false);
  EXPECT_TRUE(map.idle() && map.waits_for_memory());
  map.Retry();
  EXPECT_TRUE(map.compiling());
  EXPECT_EQ(map.error(), "no room");
  map.Published("");
  map.CompileEnded(absl::OkStatus(), /*table_wanted=*/false);
  EXPECT_EQ(map.error(), "");
  EXPECT_FALSE(map.waits_for_memory());
}

TEST(MapLifecycle, ATableClearsOnlyATablesFailure) {
  MapLifecycle map;
  map.CompileEnded(absl::DataLossError("damaged"), /*table_wanted=*/true);
  map.TableBuilt("");
  EXPECT_EQ(map.error(), "damaged");
  map.TableFailed(absl::InternalError("no table"));
  EXPECT_EQ(map.error(), "no table");
  map.TableBuilt("");
  EXPECT_EQ(map.error(), "");
}

TEST(MapLifecycle, AnotherUploadStartsAfresh) {
  MapLifecycle map;
  map.CompileEnded(absl::DataLossError("damaged"), /*table_wanted=*/false);
  EXPECT_TRUE(map.newest_is_damaged());
  map.Restart();
  EXPECT_TRUE(map.compiling());
  EXPECT_FALSE(map.newest_is_damaged());
  EXPECT_EQ(map.error(), "");
}

}  // namespace
}  // namespace signpost::testing
