// Waypoint tables, Nav2's files and meshes; and writing any map back as JSON.
#include "core/formats/json_writer.h"
#include "core/formats/map_files.h"
#include "core/map/encoding.h"
#include "core/map/geometry.h"
#include "tests/support/files.h"
#include "tests/support/matchers.h"
#include "tests/support/named_routes.h"

namespace signpost::testing {
namespace {

constexpr const char* kTwoLinkedNodes =
    R"({"up_axis": "y", "nodes": [{"id": 1, "position": [0, 0]}, {"id": 2, "position": [9, 0]}]})";

std::vector<MapFile> PublicFiles(const std::string& name) {
  std::filesystem::path path = DataFolder() / name;
  std::vector<MapFile> files = {Must(LoadMapFile(path))};
  if (name.ends_with(".obj")) files.push_back({"nodes.json", kTwoLinkedNodes});
  if (name.ends_with(".pgm")) files.push_back(Must(LoadMapFile(path.replace_extension(".yaml"))));
  return files;
}

void ExpectToSurviveExportAndStore(const BuiltMap& graph) {
  for (const auto& copy : {GraphFrom(WriteJsonMap(graph)), Must(ReadStoredMap(EncodeMap(graph)))}) {
    EXPECT_EQ(HashOf(*copy), HashOf(graph));
    EXPECT_EQ(copy->arc_count(), graph.arc_count());
  }
}

TEST(LevelFiles, LoadWithTheirPublishedSizesAndAreRefusedWhenCutShort) {
  REQUIRE_PUBLIC_MAPS();
  const std::vector<std::tuple<std::string, size_t, size_t>> sizes = {
      {"waypoints-botwarfare/mp_highrise_wp.csv", 422, 1'146},
      {"waypoints-botwarfare/mp_invasion_wp.csv", 603, 1'806},
      {"waypoints-botwarfare/mp_rust_wp.csv", 192, 554},
      {"waypoints-botwarfare/mp_terminal_wp.csv", 0, 0},
      {"nav2/aws_graph.geojson", 40, 83},
      {"nav2/depot_graph.geojson", 34, 78},
      {"nav2/sample_graph.geojson", 9, 24},
      {"nav2/turtlebot3_graph.geojson", 20, 65},
      {"nav2/warehouse_graph.geojson", 96, 172},
      {"nav2/depot.pgm", 170'587, 0},
      {"nav2/tb3_sandbox.pgm", 7'903, 0},
      {"nav2/warehouse.pgm", 1'422'292, 0},
      {"geometry/dungeon.obj", 2, 0},
      {"geometry/nav_test.obj", 2, 0},
      {"geometry/undulating.obj", 2, 0}};
  for (const auto& [name, nodes, arcs] : sizes) {
    SCOPED_TRACE(name);
    std::vector<MapFile> files = PublicFiles(name);
    const auto graph = Must(ReadMap(files));
    EXPECT_EQ(graph->node_count(), nodes > 0 ? nodes : std::stoul(files[0].bytes));
    EXPECT_TRUE(arcs == 0 || graph->arc_count() == arcs) << graph->arc_count();
    if (nodes < 10'000) ExpectToSurviveExportAndStore(*graph);
    // A mesh has no count to check, so only a cut within a line shows.
    files[0].bytes.resize(name.ends_with(".obj") ? files[0].bytes.rfind("\nf ") + 4
                                                 : files[0].bytes.size() / 2);
    EXPECT_THAT(ReadMap(files).status(), IsInvalid(files[0].name + ":"));
  }
}

TEST(LevelFiles, OccupancyMapsLieInTheWorldWithTheirLastRowAtTheOrigin) {
  const auto read = [](const std::string& more) {
    return ReadMap({{"m.pgm", "P2\n# by hand\n3 2 255\n254 205 0\n254 254 254\n"},
                    {"m.yaml", "image: m.pgm\nresolution: 0.5\noccupied_thresh: 0.65\n" + more}});
  };
  const auto strict = Must(read("free_thresh: 0.196\norigin: [10, 20, 0]\nnegate: 0"));
  EXPECT_EQ(strict->node_count(), 4);
  EXPECT_EQ(strict->given_position(strict->FindId(3)), (Position{10.25, 20.25}));
  EXPECT_EQ(strict->given_position(strict->FindId(0)), (Position{10.25, 20.75}));
  EXPECT_EQ(CostBetween(strict, "0", "5"), 1.5);
  EXPECT_EQ(Must(read("free_thresh: 0.25\norigin: [0, 0, 0]\nmode: scale"))->node_count(), 5);
  EXPECT_EQ(Must(read("free_thresh: 0.25\norigin: [0, 0, 0]\nnegate: 1"))->node_count(), 1);
  const auto turned = Must(read("free_thresh: 0.25\norigin: [0, 0, 1.5707963267949]"));
  EXPECT_LT(Distance(turned->given_position(turned->FindId(5)), {-0.25, 1.25}), 1e-9);
  ExpectToSurviveExportAndStore(*turned);
  EXPECT_THAT(read("origin: [0, 0, 0]").status(), IsInvalid("free_thresh is required"));
}

TEST(LevelFiles, NameTheLineAndTheCause) {
  EXPECT_THAT(ReadMap({{"wp.csv", "2\n0 0 0,1,stand\n5 0 0,0 7,stand\n"}}).status(),
              IsInvalid("wp.csv:3: the neighbour \"7\""));
  EXPECT_THAT(
      ReadMap({{"l.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 4\n"}, {"n.json", kTwoLinkedNodes}})
          .status(),
      IsInvalid("l.obj:4: the corner \"4\""));
}

TEST(LevelFiles, XmlIsRefusedByTheNameOfItsFormat) {
  const std::string prolog = "<?xml version='1.0'?>\n<!-- <osm> -->\n";
  for (const auto& [text, format] : std::vector<std::pair<std::string, std::string>>{
           {prolog + "<osm version='0.6'>" + std::string(99'000, ' '), "an OpenStreetMap file"},
           {prolog + "<model version='6.0.0' name='Demo'/>", "an openTCS plant model"},
           {"\n<rows><row>a,b</row></rows>", "an XML file"}}) {
    for (const char* name : {"m.xml", "m.csv", "m.json", "upload"})
      EXPECT_THAT(ReadMap({{name, text}}).status(), IsInvalid(": this is " + format));
  }
  EXPECT_EQ(GraphFrom("legend <=1 >=1\nmap\n<G.>\n")->node_count(), 4);
  EXPECT_THAT(ReadMap({{"stairs", "<G.>\n"}}).status(), IsInvalid("not in the legend"));
}

TEST(LevelFiles, SpacesInADrawingAskForALegend) {
  ReadRules open_spaces;
  Must(open_spaces.Parse("legend", "space=1"));
  for (const char* drawing : {"#######\n# #   #\n#   # #\n#######\n", "#####\n# # #\n",
                              "# # #\n#####\n", "#   #\n#####\n", "#####\n#    \n"}) {
    EXPECT_THAT(ReadMap({{"g.txt", drawing}}).status(), IsInvalid("--legend space=1")) << drawing;
    EXPECT_EQ(ReadMap({{"g.txt", drawing}}, open_spaces).status(), absl::OkStatus());
  }
}

TEST(Export, WritesAnItemALineWithoutDefaults) {
  const std::string text = R"({"nodes": [
  {"id": 1, "name": "a"},
  {"id": 2}],
 "edges": [
  {"source": 1, "target": 2, "cost": 3, "one_way": true}],
 "profiles": [
  {"name": "ogre", "width": 2}]}
)";
  EXPECT_EQ(WriteJsonMap(*GraphFrom(text)), text);
}

TEST(Export, KeepsTheHashOfEveryKindOfMap) {
  ExpectToSurviveExportAndStore(
      *Must(ReadMapAt({SIGNPOST_SOURCE_DIR "/client_examples/warehouse/layout.yaml"})));
  for (
      const char* json : {
          R"({"nodes": [{"id": -9007199254740993, "name": "a \"\\ é", "tags": ["t"], "move_mod": 0.1, "width": 2, "aliases": ["7"]}, {"name": "b"}],
               "edges": [{"source": "b", "target_name": "7", "cost": 1e-7, "one_way": true, "name": "e"}], "profiles": [{"name": "p", "tag_factors": {"t": 3}}]})",
          R"({"geographic": true, "nodes": [{"id": 1, "position": [8.1, 53.2]}, {"id": 2, "position": [8.2, 53.1]}], "link": {"radius": 20000}})",
          R"({"grid": {"rows": ["..~#.", "..~#."], "rules": {"neighbors": 4, "terrain_costs": {"~": 3}}}, "nodes": [{"id": 9, "name": "vault"}]})",
          R"({"grid": {"rows": ["...#..", "...#..", "......"]}, "waypoints": {"agent_width": 1}, "nodes": [{"id": 0, "name": "spawn"}]})",
          R"({"up_axis": "y", "nodes": [{"id": 1, "position": [0, 0, 0]}, {"id": 2, "position": [2, 0, 0]}], "link": {"eye_height": 1, "grid": {"rows": [".#."]}}})"}) {
    SCOPED_TRACE(json);
    ExpectToSurviveExportAndStore(*GraphFrom(json));
  }
}

}  // namespace
}  // namespace signpost::testing
