// Route graphs and occupancy maps, as Nav2's own tools read and save them.
#include "core/formats/map_files.h"
#include "tests/support/matchers.h"
#include "tests/support/named_routes.h"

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

}  // namespace
}  // namespace signpost::testing
