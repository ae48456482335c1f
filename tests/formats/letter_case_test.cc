// Tags and names that differ only in letter case.
#include "core/formats/map_files.h"
#include "core/map/encoding.h"
#include "tests/support/matchers.h"
#include "tests/support/named_routes.h"

namespace signpost::testing {
namespace {

constexpr const char* kTwoStagings =
    "from,to,length\nDock,Staging,10\nstaging,Cold,10\nDock,Cold,90\n";
constexpr const char* kTwoStairs = R"({"nodes": [{"name": "A"}, {"name": "B"}],
  "edges": [{"source": "A", "target": "B", "cost": 5, "tags": ["Stairs"]}],
  "profiles": [{"name": "forklift", "avoid_tags": ["stairs"]}]})";

TEST(LetterCase, NamesThatIdentifyNodesAreQuestioned) {
  const absl::Status status = ReadMap({{"e.csv", kTwoStagings}}).status();
  EXPECT_THAT(status, IsInvalid("e.csv:3: "));
  EXPECT_THAT(status, IsInvalid(R"(the names "Staging" and "staging" differ only in letter case)"));
  EXPECT_THAT(status, IsInvalid("--case-sensitive"));
  EXPECT_THAT(ReadMap({{"e.csv", "from,to\nСклад,Tür\nсклад,Tür\n"}}).status(),
              IsInvalid("\"Склад\" and \"склад\""));
  EXPECT_THAT(ReadMap({{"m.json", R"({"nodes": [{"id": 1, "name": "a"}, {"id": 2, "name": "A"}],
                                     "edges": [{"source": "a", "target": "A"}]})"}})
                  .status(),
              IsInvalid(R"("a" and "A")"));
}

TEST(LetterCase, TagsAreQuestioned) {
  EXPECT_THAT(ReadMap({{"m.json", kTwoStairs}}).status(),
              IsInvalid(R"(m.json:2: edges[0]: the tags "stairs" and "Stairs" differ)"));
  EXPECT_THAT(ReadMap({{"e.csv", "from,to,tags\nA,B,wet\nB,C,WET\n"}}).status(),
              IsInvalid(R"(e.csv:3: edges[1]: the tags "wet" and "WET" differ)"));
  EXPECT_THAT(ReadMap({{"w.yaml", R"(blocks:
  - {aisles: A-C, aisle_pitch: 4, bays: 2, bay_pitch: 1,
     special_aisles: [{aisles: B, tags: [people-only]}, {aisles: C, tags: [People-only]}]}
profiles: [{name: forklift, avoid_tags: [people-only]}]
)"}})
                  .status(),
              IsInvalid(R"(("aisle C"): the tags "people-only" and "People-only" differ)"));
}

TEST(LetterCase, LabelsLoadWithARemark) {
  Account account;
  Must(ReadMap({{"m.json", R"({
    "nodes": [{"id": 1, "name": "Depot"}, {"id": 2, "aliases": ["DEPOT"]}, {"id": 3}],
    "edges": [{"source": 1, "target": 2, "name": "Main St"},
              {"source": 2, "target": 3, "name": "MAIN ST"}]})"}},
               {}, nullptr, &account));
  EXPECT_THAT(account.assumed(), ElementsAre(HasSubstr(R"("Depot" and "DEPOT")"),
                                             HasSubstr(R"("Main St" and "MAIN ST")")));
}

TEST(LetterCase, TheFlagKeepsThemApartAndSoDoesTheStore) {
  ReadRules rules;
  EXPECT_THAT(rules.Parse("case-sensitive", "maybe"), IsInvalid("neither true nor false"));
  Must(rules.Parse("case-sensitive", "true"));
  const auto stored = [&](const MapFile& file) {
    return Must(ReadStoredMap(EncodeMap(*Must(ReadMap({file}, rules)))));
  };
  EXPECT_EQ(CostBetween(stored({"e.csv", kTwoStagings}), "Dock", "Cold"), 90);
  EXPECT_EQ(CostBetween(stored({"m.json", kTwoStairs}), "A", "B", "forklift"), 5);
}

}  // namespace
}  // namespace signpost::testing
