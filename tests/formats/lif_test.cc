#include <numbers>

#include "core/formats/map_files.h"
#include "tests/support/files.h"
#include "tests/support/matchers.h"
#include "tests/support/named_routes.h"

namespace signpost::testing {
namespace {

// `b` takes a quarter circle, and only while it is unloaded.
constexpr const char* kLif =
    R"({"metaInformation": {"lifVersion": "1.0.0"}, "layouts": [{"layoutId": "hall",
 "nodes": [{"nodeId": "01", "nodeName": "In", "nodePosition": {"x": 2, "y": 0}, "vehicleTypeNodeProperties": [{"vehicleTypeId": "a"}, {"vehicleTypeId": "b"}]},
           {"nodeId": "02", "nodePosition": {"x": 0, "y": 2}, "vehicleTypeNodeProperties": [{"vehicleTypeId": "a"}, {"vehicleTypeId": "b"}, {"vehicleTypeId": "c"}]}],
 "edges": [{"edgeId": "bend", "startNodeId": "01", "endNodeId": "02", "vehicleTypeEdgeProperties": [{"vehicleTypeId": "a"},
   {"vehicleTypeId": "b", "loadRestriction": {"unloaded": true, "loaded": false}, "trajectory": {"degree": 2, "knotVector": [0, 0, 0, 1, 1, 1],
    "controlPoints": [{"x": 2, "y": 0}, {"x": 2, "y": 2, "weight": 0.70710678}, {"x": 0, "y": 2}]}}]}],
 "stations": [{"stationId": "S1", "stationName": "Charger", "interactionNodeIds": ["02"]}]}]})";

TEST(Lif, VehicleTypesAreProfilesWithTheirOwnTrajectories) {
  const auto graph = GraphFrom(kLif);
  EXPECT_DOUBLE_EQ(CostBetween(graph, "In", "Charger", "a"), 2 * std::numbers::sqrt2);
  EXPECT_NEAR(CostBetween(graph, "01", "S1", "b:unloaded"), std::numbers::pi, 1e-4);
  EXPECT_EQ(CostBetween(graph, "01", "S1", "b:loaded"), INFINITY);
  EXPECT_EQ(CostBetween(graph, "01", "S1", "c"), INFINITY);
  EXPECT_EQ(CostBetween(graph, "02", "01"), INFINITY);
}

std::string LifNode(const std::string& id, int x, int y,
                    const std::string& types = R"({"vehicleTypeId": "agv"})",
                    const std::string& map = "m") {
  return fmt::format(
      R"({{"nodeId": "{}", "mapId": "{}", "nodePosition": {{"x": {}, "y": {}}}, "vehicleTypeNodeProperties": [{}]}})",
      id, map, x, y, types);
}

std::string LifEdge(const std::string& start, const std::string& end,
                    const std::string& types = R"({"vehicleTypeId": "agv"})") {
  return fmt::format(
      R"({{"edgeId": "{0}{1}", "startNodeId": "{0}", "endNodeId": "{1}", "vehicleTypeEdgeProperties": [{2}]}})",
      start, end, types);
}

std::shared_ptr<const BuiltMap> LifGraph(const std::string& nodes, const std::string& edges,
                                         Account& account) {
  const std::string text = fmt::format(
      R"({{"layouts": [{{"layoutId": "L", "nodes": [{}], "edges": [{}]}}]}})", nodes, edges);
  return Must(ReadMap({{"a.json", text}}, {}, nullptr, &account));
}

TEST(Lif, WhatNoVehicleMayUseIsOnNoRoute) {
  const std::string agv = R"({"vehicleTypeId": "agv"})";
  const std::string neither =
      R"({"vehicleTypeId": "agv", "loadRestriction": {"loaded": false, "unloaded": false}})";
  for (const auto& [node_types, edge_types] :
       std::vector<std::pair<std::string, std::string>>{{"", agv}, {agv, ""}, {agv, neither}}) {
    Account account;
    const auto graph =
        LifGraph(fmt::format("{}, {}, {}, {}", LifNode("A", 0, 0), LifNode("B", 3, 0, node_types),
                             LifNode("C", 6, 0), LifNode("D", 3, 4)),
                 fmt::format("{}, {}, {}, {}", LifEdge("A", "B", edge_types), LifEdge("B", "C"),
                             LifEdge("A", "D"), LifEdge("D", "C")),
                 account);
    EXPECT_EQ(CostBetween(graph, "A", "C"), 10);
    EXPECT_EQ(CostBetween(graph, "A", "C", "agv"), 10);
    EXPECT_EQ(account.assumed().size() + account.passed_over().size(), 1);
  }
}

TEST(Lif, EdgesAreForAnyVehicleIfNoneListsAType) {
  Account account;
  const auto graph =
      LifGraph(LifNode("A", 0, 0) + "," + LifNode("B", 3, 0), LifEdge("A", "B", ""), account);
  EXPECT_EQ(CostBetween(graph, "A", "B", "agv"), 3);
  EXPECT_THAT(account.assumed(), ElementsAre(HasSubstr("no edge lists a vehicle type")));
}

TEST(Lif, EachMapIdIsAFloor) {
  Account account;
  const auto graph =
      LifGraph(fmt::format("{}, {}, {}", LifNode("G", 0, 0, "", "ground"),
                           LifNode("U", 0, 0, "", "upper"), LifNode("H", 1, 0, "", "")),
               LifEdge("G", "U"), account);
  EXPECT_EQ(graph->position(graph->FindName("G")).z, 0);
  EXPECT_EQ(graph->position(graph->FindName("H")).z, 0);
  EXPECT_EQ(graph->position(graph->FindName("U")).z, 1);
  ASSERT_EQ(graph->parts().floor_plan.floors.size(), 2);
  EXPECT_EQ(graph->parts().floor_plan.floors[1].name, "upper");
}

TEST(Lif, AControlPointMayWeighNothing) {
  Account account;
  const auto cost = [&](const std::string& knots, int weight) {
    const std::string type = fmt::format(
        R"({{"vehicleTypeId": "agv", "trajectory": {{"degree": 2, "knotVector": [{}], "controlPoints":
           [{{"x": 0, "y": 0}}, {{"x": 0, "y": 9}}, {{"x": 2, "y": 9, "weight": {}}}, {{"x": 2, "y": 0}}]}}}})",
        knots, weight);
    return CostBetween(
        LifGraph(LifNode("A", 0, 0) + "," + LifNode("C", 2, 0), LifEdge("A", "C", type), account),
        "A", "C");
  };
  // Straight to the second point, and straight on to the last.
  EXPECT_NEAR(cost("0, 0, 0, 0.5, 1, 1, 1", 0), 9 + std::hypot(2, 9), 1e-6);
  EXPECT_THAT(account.passed_over(), IsEmpty());
  EXPECT_EQ(cost("0, 1", 1), 2);
  EXPECT_THAT(account.passed_over(), ElementsAre(HasSubstr("a.json:1: a trajectory that is not")));
}

TEST(Lif, RefusesMistakesByLine) {
  const auto with = [](const std::string& from, const std::string& to) {
    std::string text = kLif;
    return ReadMap({{"a.json", text.replace(text.find(from), from.size(), to)}}).status();
  };
  EXPECT_THAT(with(R"("endNodeId": "02")", R"("endNodeId": "2")"),
              IsInvalid("a.json:4: endNodeId \"2\" is not a node"));
  EXPECT_THAT(with(R"("nodeId": "02")", R"("nodeId": "01")"),
              IsInvalid("a.json:3: two nodes have the nodeId"));
  EXPECT_THAT(with(R"("x": 2, )", ""), IsInvalid("a.json:2: a position needs x and y"));
  EXPECT_THAT(with("layouts", "origins"), IsInvalid("LIF 2"));
}

TEST(Lif, LoadsEveryPublicExample) {
  REQUIRE_PUBLIC_MAPS();
  std::map<std::string, std::shared_ptr<const BuiltMap>> graphs;
  for (const auto& file : std::filesystem::directory_iterator(DataFolder() / "lif")) {
    const auto graph = graphs[file.path().stem()] = Must(ReadMapAt({file.path()}));
    const std::string text = ReadFile(file.path());
    size_t edges = 0;
    for (size_t place = 0; (place = text.find("\"edgeId\"", place + 1)) != std::string::npos;)
      ++edges;
    EXPECT_EQ(graph->edges().size(), edges) << file;
  }
  EXPECT_EQ(graphs.size(), 20);
  EXPECT_NEAR(CostBetween(graphs["vdma-example-10-14"], "N1", "N101", "Vehicle_Type_1"),
              11 + std::hypot(1.4, 3.4) + 0.4, 1e-9);
  EXPECT_EQ(graphs["vdma-example-10-14"]->parts().floor_plan.floors.size(), 2);
  EXPECT_NEAR(CostBetween(graphs["vdma-example-10-15"], "N2", "Shelf on Level B"), 2, 1e-9);
  EXPECT_EQ(graphs["vdma-example-10-10"]->names().Find("Complicated handover station").size(), 3);
  EXPECT_EQ(CostBetween(graphs["vdma-example-10-10"], "N1", "NSL", "Vehicle_Type_2"), INFINITY);
}

}  // namespace
}  // namespace signpost::testing
