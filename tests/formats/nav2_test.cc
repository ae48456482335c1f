// Route graphs and occupancy maps, as Nav2's own tools read and save them.
#include <png.h>

#include "core/formats/map_paths.h"
#include "tests/formats/map_outcome.h"
#include "tests/support/files.h"

namespace signpost::testing {
namespace {

std::string RoutePoint(int id, const std::string& coordinates, const std::string& more = "") {
  return fmt::format(
      R"({{"geometry": {{"type": "Point", "coordinates": [{}]}}, "properties": {{"id": {}{}}}}})",
      coordinates, id, more);
}

std::string RouteLine(int start, int end, const std::string& more = "") {
  return fmt::format(R"({{"geometry": {{"type": "MultiLineString"}}, )"
                     R"("properties": {{"id": 9{0}{1}, "startid": {0}, "endid": {1}{2}}}}})",
                     start, end, more);
}

// Each feature is on a line of its own, from line 1.
absl::StatusOr<std::shared_ptr<const BuiltMap>> ReadFeatures(
    const std::vector<std::string>& features, Account* account = nullptr) {
  std::string list;
  for (const std::string& feature : features)
    list.append(list.empty() ? "" : ",\n").append(feature);
  return ReadMap({{"g.geojson", R"({"features": [)" + list + "]}"}}, {}, nullptr, account);
}

// The edge comes first, and is 10 long in the plane.
absl::StatusOr<std::shared_ptr<const BuiltMap>> ReadRouteEdge(const std::string& properties,
                                                              Account* account = nullptr) {
  return ReadFeatures(
      {RouteLine(1, 2, properties), RoutePoint(1, "0, 0"), RoutePoint(2, "6, 8, 3")}, account);
}

TEST(RouteGraph, UsesACostOnlyIfItIsNotOverridable) {
  const auto cost = [](const std::string& properties) {
    return CostBetween(Must(ReadRouteEdge(properties)), "1", "2");
  };
  EXPECT_EQ(cost(R"(, "cost": 0.0, "overridable": true)"), 10);
  EXPECT_EQ(cost(R"(, "cost": null, "overridable": null)"), 10);
  EXPECT_EQ(cost(R"(, "cost": 3, "overridable": false, "metadata": {"speed_limit": 0.5})"), 3);
  Account account;
  EXPECT_EQ(CostBetween(Must(ReadRouteEdge(R"(, "cost": 3)", &account)), "1", "2"), 10);
  EXPECT_THAT(account.passed_over(), ElementsAre(HasSubstr("\"cost\"")));
  for (const std::string cost_field : {"", R"(, "cost": 0)"}) {
    EXPECT_THAT(ReadRouteEdge(R"(, "overridable": false)" + cost_field).status(),
                IsInvalid("g.geojson:1: overridable is false, so Nav2 needs a cost above 0"));
  }
}

TEST(RouteGraph, DividesTheLengthByTheSpeedLimit) {
  Account account;
  const auto graph =
      Must(ReadRouteEdge(R"(, "metadata": {"speed_limit": 0.2, "penalty": 7})", &account));
  EXPECT_DOUBLE_EQ(CostBetween(graph, "1", "2"), 50);
  EXPECT_THAT(account.assumed(), ElementsAre(HasSubstr("speed_limit")));
  EXPECT_THAT(account.passed_over(), ElementsAre(HasSubstr("penalty")));
  EXPECT_THAT(ReadRouteEdge(R"(, "metadata": {"speed_limit": 0})").status(),
              IsInvalid("g.geojson:1: speed_limit is 0"));
}

TEST(RouteGraph, NamesAnEdgeByItsWholeId) {
  const auto graph = Must(ReadFeatures(
      {RoutePoint(1, "0, 0"), RoutePoint(2, "3, 0"),
       R"({"geometry": {"type": "LineString"}, "properties": {"id": 7.0, "startid": 1.0, "endid": 2}})"}));
  EXPECT_EQ(graph->note(graph->listed_edges().front()).name, "7");
}

TEST(RouteGraph, RefusesNodesInSeveralFrames) {
  const auto read = [](const std::string& first, const std::string& second) {
    return ReadFeatures({RoutePoint(1, "0, 0", first), RoutePoint(2, "1, 0", second)}).status();
  };
  const std::string dock = R"(, "frame": "dock")";
  EXPECT_THAT(
      read(R"(, "frame": "map")", dock),
      IsInvalid(R"(g.geojson:2: node 2 is in the frame "dock", but earlier nodes are in "map")"));
  EXPECT_THAT(read(dock, ""), IsInvalid(R"(node 2 is in the frame "map")"));
  EXPECT_EQ(read(dock, dock), absl::OkStatus());
  EXPECT_EQ(read("", R"(, "frame": "/map")"), absl::OkStatus());
}

TEST(RouteGraph, PassesOverOtherFeatures) {
  Account account;
  const auto graph =
      Must(ReadFeatures({RoutePoint(1, "0, 0"), RoutePoint(2, "3, 0"), RouteLine(1, 2),
                         R"({"geometry": {"type": "Polygon", "coordinates": [[[0, 0], [1, 1]]]}})",
                         R"({"geometry": null, "properties": {"id": 5}})"},
                        &account));
  EXPECT_EQ(CostBetween(graph, "1", "2"), 3);
  EXPECT_THAT(account.passed_over(),
              ElementsAre(HasSubstr("g.geojson:4: a feature of the type \"Polygon\""),
                          HasSubstr("g.geojson:5: a feature with no geometry")));
}

std::shared_ptr<const BuiltMap> OccupancyRow(const std::string& pixels, const std::string& settings,
                                             Account* account = nullptr) {
  const std::string yaml =
      "image: m.pgm\nresolution: 1\norigin: [0, 0, 0]\noccupied_thresh: 0.65\n";
  return Must(ReadMap({{"m.pgm", "P2 3 1 255\n" + pixels}, {"m.yaml", yaml + settings}}, {},
                      nullptr, account));
}

TEST(OccupancyMap, UnmappedGreyIsAWallWhateverTheThreshold) {
  Account account;
  EXPECT_EQ(CostBetween(OccupancyRow("254 205 254", "free_thresh: 0.25", &account), "0", "2"),
            INFINITY);
  EXPECT_THAT(account.assumed(), ElementsAre(HasSubstr("grey 205")));
  EXPECT_EQ(CostBetween(OccupancyRow("254 204 254", "free_thresh: 0.25"), "0", "2"), 2);
  EXPECT_EQ(CostBetween(OccupancyRow("254 205 254", "free_thresh: 0.25\nmode: scale"), "0", "2"),
            2);
  OccupancyRow("254 205 254", "free_thresh: 0.196", &account);
  EXPECT_THAT(account.assumed(), IsEmpty());
}

TEST(OccupancyMap, APixelAtTheThresholdIsFree) {
  EXPECT_EQ(CostBetween(OccupancyRow("255 255 255", "free_thresh: 0.0"), "0", "2"), 2);
  EXPECT_EQ(OccupancyRow("255 204 203", "free_thresh: 0.2")->node_count(), 2);
}

MapFile RosYaml(const std::string& name, const std::string& image,
                const std::string& place = "resolution: 1\norigin: [0, 0, 0]") {
  return {name,
          fmt::format("image: {}\n{}\noccupied_thresh: 0.65\nfree_thresh: 0.25", image, place)};
}

MapFile PngFile(uint32_t format, const std::vector<uint8_t>& samples, uint32_t height = 1) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.format = format;
  image.width = samples.size() / PNG_IMAGE_SAMPLE_CHANNELS(format) / height;
  image.height = height;
  size_t size = samples.size() + 1'000;
  std::string bytes(size, '\0');
  png_image_write_to_memory(&image, bytes.data(), &size, 0, samples.data(), 0, nullptr);
  return {"m.png", bytes.substr(0, size)};
}

TEST(OccupancyMap, APngIsReadAsTheSamePgm) {
  const std::string hash = HashOf(*OccupancyRow("254 205 254", "free_thresh: 0.25"));
  for (const MapFile& png :
       {PngFile(PNG_FORMAT_GRAY, {254, 205, 254}),
        PngFile(PNG_FORMAT_GA, {254, 255, 254, 254, 254, 255}),
        PngFile(PNG_FORMAT_RGB, {255, 100, 255, 255, 255, 0, 254, 254, 254}),
        PngFile(PNG_FORMAT_RGBA, {254, 254, 254, 255, 255, 255, 255, 0, 254, 254, 254, 255})}) {
    const MapFile yaml = RosYaml("m.yaml", "maps/m.png");
    EXPECT_EQ(MapOutcome({png, yaml}).Hash(), hash);
    EXPECT_THAT(MapOutcome({{png.name, png.bytes.substr(0, 60)}, yaml}).status(),
                IsInvalid("damaged"));
  }
  EXPECT_THAT(MapOutcome({RosYaml("m.yaml", "m.png")}).status(), IsInvalid("image \"m.png\""));
  const MapFile large = PngFile(PNG_FORMAT_GRAY, std::vector<uint8_t>(1'000'000), 1'000);
  EXPECT_THAT(MapOutcome({large, RosYaml("m.yaml", "m.png")}, {}, 1 << 20).status(),
              IsError(Code::kResourceExhausted, "m.png"));
}

TEST(OccupancyMap, AMaskClosesTheCellsThatItLiesOver) {
  const auto read = [](const std::string& mask_name) {
    return MapOutcome({RosYaml(mask_name, "k.pgm", "resolution: 0.8\norigin: [0.9, 0, 0]"),
                       {"k.pgm", "P2 2 2 255\n254 0 0 128"},
                       RosYaml("m.yaml", "m.pgm"),
                       {"m.pgm", "P2 3 1 255\n254 254 254"}});
  };
  EXPECT_EQ(read("keepout.yaml").Hash(), HashOf(*OccupancyRow("254 0 254", "free_thresh: 0.25")));
  EXPECT_THAT(read("other.yaml").status(), IsInvalid("put \"keepout\" in the name"));
  EXPECT_THAT(read("speed_mask.yaml").status(), IsInvalid("Masks for speed are not read"));
}

TEST(OccupancyMap, AMaskThatClosesNothingIsRefused) {
  const auto read = [](const std::string& pixel, const std::string& x) {
    return MapOutcome({RosYaml("keepout.yaml", "k.pgm", "resolution: 1\norigin: [" + x + ", 0, 0]"),
                       {"k.pgm", "P2 1 1 255\n" + pixel},
                       RosYaml("m.yaml", "m.pgm"),
                       {"m.pgm", "P2 2 1 255\n254 0"}})
        .status();
  };
  EXPECT_THAT(read("254", "0"), IsInvalid("none of its pixels is occupied"));
  EXPECT_THAT(read("0", "1"), IsInvalid("closed already"));
  EXPECT_THAT(read("0", "9"), IsInvalid("miss the map's cells"));
}

TEST(OccupancyMap, OnlyAnImageInItsOwnFolderIsTakenAlong) {
  const TempFolder folder;
  std::filesystem::create_directories(folder / "map/images");
  const std::filesystem::path photo = folder.Write("photo.pgm", "P2 1 1 255\n254");
  std::filesystem::copy(photo, folder / "map/images/own.pgm");
  std::filesystem::create_symlink(photo, folder / "map/link.pgm");
  const auto yaml = [&](const std::string& image) {
    return folder.Write("map/m.yaml", RosYaml("", image).bytes);
  };
  for (const std::string& image :
       std::vector<std::string>{photo.string(), "../photo.pgm", "link.pgm"})
    EXPECT_THAT(ReadMapAt({yaml(image)}).status(), IsInvalid("on the command line")) << image;
  Must(ReadMapAt({yaml(photo.string()), photo}));
  Account account;
  Must(ReadMapAt({yaml("images/own.pgm")}, {}, nullptr, &account));
  EXPECT_THAT(account.assumed(), Contains(HasSubstr("images/own.pgm")));
  const auto tmx = folder.Write("m.tmx", "<map><tileset source='photo.pgm'/></map>");
  EXPECT_EQ(Must(LoadWithNamedFiles({tmx})).size(), 1);
}

}  // namespace
}  // namespace signpost::testing
