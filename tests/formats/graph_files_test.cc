// GraphML, adjacency matrices and grids of numbers, against the same maps in other formats.
#include <random>

#include "tests/formats/map_outcome.h"

namespace signpost::testing {
namespace {

MapFile GraphMl(const std::string& keys, const std::string& direction, const std::string& items) {
  return {"g.graphml", fmt::format("<graphml>\n{}\n<graph edgedefault='{}'>\n{}</graph></graphml>",
                                   keys, direction, items)};
}

constexpr const char* kWeightKey =
    "<key id='w' for='edge' attr.name='weight'><default>9</default></key>";

TEST(GraphFiles, OneGraphHasOneHashAsGraphMlMatrixAndTable) {
  std::mt19937 random(2);
  constexpr int kNodes = 8;
  std::array<std::array<std::string, kNodes>, kNodes> costs;
  std::string items, table = "source,target,cost,one_way\n", matrix;
  for (int a = 0; a < kNodes; ++a) {
    items += fmt::format("<node id='n{}'/>", a);
    matrix += fmt::format(",n{}", a);
    for (int b = 0; b < a; ++b) {
      const auto kind = random() % 4;  // None, two-way, or one-way in either direction.
      const int from = kind == 3 ? b : a, to = kind == 3 ? a : b;
      if (kind == 0) continue;
      const std::string cost = costs[from][to] = std::to_string(7 + random() % 3);
      if (kind == 1) costs[to][from] = cost;
      table += fmt::format("n{},n{},{},{}\n", from, to, cost, kind > 1);
      items += fmt::format("<edge source='n{}' target='n{}' {}>{}</edge>\n", from, to,
                           kind == 1 ? "directed='false'" : "",
                           cost == "9" ? "" : "<data key='w'>" + cost + "</data>");
    }
  }
  for (int a = kNodes; a-- > 0;) {
    matrix += fmt::format("\nn{}", a);
    for (const std::string& cost : costs[a]) matrix += "," + cost;
  }
  const std::string hash = MapOutcome({MapFile{"e.csv", table}}).Hash();
  EXPECT_EQ(MapOutcome({GraphMl(kWeightKey, "directed", items)}).Hash(), hash);
  EXPECT_EQ(MapOutcome({MapFile{"m.csv", matrix}}).Hash(), hash);
}

TEST(GraphMl, ReadsWhatOsmnxSaves) {
  std::string keys = "<key id='crs' for='graph' attr.name='crs'/>";
  for (const char* name : {"x", "y"}) keys += fmt::format("<key id='{}' for='node'/>", name);
  for (const char* name : {"osmid", "oneway", "length", "width"})
    keys += fmt::format("<key id='{}' for='edge'/>", name);
  const MapOutcome read({GraphMl(keys, "directed", R"(<data key="crs">epsg:4326</data>
      <node id="1"><data key="x">13</data><data key="y">52</data></node>
      <node id="2"><data key="x">14</data><data key="y">52</data></node>
      <edge source="1" target="2" id="0"><data key="oneway">False</data>
        <data key="length">1.234</data><data key="width">['3', '4 m']</data></edge>)")});
  EXPECT_TRUE(Must(read.map)->parts().geographic);
  EXPECT_NEAR(read.Cost("1", "2"), 1.234, 1e-5);
  EXPECT_EQ(read.Cost("2", "1"), INFINITY);
}

TEST(GraphMl, AsksAsTablesDoAndNamesTheLine) {
  const std::string items = "<node id='a'/>\n<node id='Total'/>\n<edge source='a' target='Total'>";
  const auto graph = [&](const std::string& name, const std::string& value) {
    return GraphMl(fmt::format("{}<key id='k' for='edge' attr.name='{}'/>", kWeightKey, name),
                   "undirected", items + "<data key='k'>" + value + "</data></edge>");
  };
  EXPECT_THAT(MapOutcome({graph("length", "2")}).status(), IsInvalid("could both be the cost"));
  EXPECT_EQ(MapOutcome({graph("length", "2")}, {{"column", "cost=length"}}).Cost("Total", "a"), 2);
  EXPECT_THAT(MapOutcome({graph("cost", "far")}).status(), IsInvalid("g.graphml:6: cost is"));
  EXPECT_THAT(MapOutcome({graph("oneway", "true")}).status(), IsInvalid("--column one_way="));
  EXPECT_EQ(
      MapOutcome({graph("oneway", "true")}, {{"column", "one_way=oneway"}}).Cost("Total", "a"),
      INFINITY);
  EXPECT_THAT(MapOutcome({GraphMl("", "", items + "</edge>")}).status(), IsInvalid("--direction"));
  EXPECT_THAT(MapOutcome({GraphMl("", "directed", "<hyperedge/>")}).status(), IsInvalid("hyper"));
}

TEST(NumberFiles, AGridIsTheSameHoweverItIsWritten) {
  for (const char* text :
       {"0,1,0\n0,1,0\n0,0,0", "0;1;0;\r\n0;1;0;\r\n0;0;0;\r\n", "0.0 1.0  0.0\n0 1 0\n0 0 0",
        "[[0,1,0],[0,1,0],[0,0,0]]", ",0,1,2\n0,0,1,0\n1,0,1,0\n2,0,0,0"}) {
    EXPECT_THAT(MapOutcome({MapFile{"g", text}}).status(), IsInvalid("--numbers matrix")) << text;
    EXPECT_EQ(MapOutcome({{"g", text}}, {{"wall-values", "1"}}).Hash(),
              HashOf(*GraphFrom(".#.\n.#.\n...")));
  }
  EXPECT_THAT(MapOutcome({MapFile{"g.csv", "0,1\n0,1,0"}}).status(),
              IsInvalid("g.csv:1: the row has 2"));
}

TEST(NumberFiles, AsksWhatZeroMeans) {
  const MapFile costs{"g.csv", "1,2.5,0,inf"};
  EXPECT_THAT(MapOutcome({costs}, {{"numbers", "costs"}}).status(), IsInvalid("0 could be a wall"));
  EXPECT_THAT(MapOutcome({costs}, {{"wall-values", "0"}}).status(), IsInvalid("--numbers costs"));
  EXPECT_EQ(MapOutcome({costs}, {{"numbers", "costs"}, {"wall-values", "0"}}).Hash(),
            HashOf(*GraphFrom("legend ~=2.5\nmap\n.~##")));
  const MapFile matrix{"m.csv", ",a,b,c\na,0,0,inf\nb,0,0,3\nc,inf,3,0"};
  EXPECT_THAT(MapOutcome({matrix}).status(), IsInvalid("m.csv:2: 0 could mean no edge"));
  EXPECT_EQ(MapOutcome({matrix}, {{"wall-values", "none"}}).Cost("a", "c"), 3);
  EXPECT_EQ(MapOutcome({matrix}, {{"wall-values", "0"}}).Cost("a", "c"), INFINITY);
}

TEST(NumberFiles, ABlankFirstCellDoesNotMakeLabels) {
  EXPECT_THAT(MapOutcome({MapFile{"m.csv", ",5,7\n5,,2\n7,2,"}}).status(),
              IsInvalid("labels or costs"));
  EXPECT_EQ(MapOutcome({MapFile{"m.csv", "id,5,7\n5,,2\n7,2,"}}).Cost("5", "7"), 2);
  EXPECT_EQ(MapOutcome({{"g.csv", ",1,1\n1,1,1"}}, {{"numbers", "costs"}}).Hash(),
            HashOf(*GraphFrom("#..\n...")));
  EXPECT_THAT(MapOutcome({{"g.csv", "1,x\n1,1"}}, {{"numbers", "costs"}}).status(),
              IsInvalid("not a number"));
}

TEST(NumberFiles, AMatrixIsNoTableWhateverItsNodesAreCalled) {
  EXPECT_EQ(MapOutcome({MapFile{"m.csv", ",u,v\nu,0,2\nv,2,0"}}).Cost("u", "v"), 2);
}

TEST(NumberFiles, ABlankRowAmongBlankCellsMayCount) {
  EXPECT_THAT(MapOutcome({{"g.csv", "1,1,1\n,,\n1,,1"}}, {{"numbers", "costs"}}).status(),
              IsInvalid("g.csv:2: this row"));
}

TEST(NumberFiles, AsksWhichWayHalfAMatrixLeads) {
  const MapFile half{"m.csv", ",a,b\na,0,4\nb,,0"};
  EXPECT_THAT(MapOutcome({half}).status(), IsInvalid("--direction two-way"));
  EXPECT_EQ(MapOutcome({half}, {{"direction", "two-way"}}).Cost("b", "a"), 4);
  EXPECT_EQ(MapOutcome({half}, {{"direction", "one-way"}}).Cost("b", "a"), INFINITY);
}

TEST(NumberFiles, RulesForTablesAndDrawingsKeepThemSo) {
  EXPECT_EQ(MapOutcome({{"e.csv", "0,1\n5,6"}}, {{"column", "source=0"}, {"column", "target=1"}})
                .Cost("5", "6"),
            1);
  EXPECT_EQ(MapOutcome({{"g.txt", "0 1"}}, {{"legend", "0=1 1=wall space=1"}}).Hash(),
            HashOf(*GraphFrom("..#")));
}

MapFile OneEdge(const std::string& key, const std::string& direction, const std::string& data) {
  return GraphMl(fmt::format("{}<key id='k' for='edge' {}/>", kWeightKey, key), direction,
                 "<node id='a'/><node id='b'/><edge source='a' target='b'><data key='k'>" + data +
                     "</data></edge>");
}

TEST(GraphMl, FollowsTheArrowsOfYed) {
  for (const std::string source : {"none", "standard"}) {
    for (const std::string target : {"none", "delta"}) {
      const MapOutcome read({OneEdge(
          "yfiles.type='edgegraphics'", "directed",
          fmt::format("<y:Arc><y:Arrows source='{}' target='{}'/></y:Arc>", source, target))});
      EXPECT_EQ(read.Cost("a", "b") == 9, source == "none" || target != "none");
      EXPECT_EQ(read.Cost("b", "a") == 9, target == "none" || source != "none");
    }
  }
}

TEST(GraphMl, AsksAboutEachTitleThatGivesATableItsDirections) {
  const MapFile directed = OneEdge("attr.name='directed'", "undirected", "true");
  EXPECT_THAT(MapOutcome({directed}).status(), IsInvalid("--column one_way="));
  EXPECT_EQ(MapOutcome({directed}, {{"column", "one_way=directed"}}).Cost("b", "a"), INFINITY);
  EXPECT_EQ(MapOutcome({directed}, {{"direction", "two-way"}}).Cost("b", "a"), 9);
  EXPECT_THAT(MapOutcome({OneEdge("attr.name='bidirectional'", "undirected", "false")}).status(),
              IsInvalid("--column two_way="));
  const MapFile both = OneEdge("attr.name='bidirectional'", "directed", "true");
  EXPECT_THAT(MapOutcome({both}).status(), IsInvalid("--column two_way="));
  EXPECT_EQ(MapOutcome({both}, {{"column", "two_way=bidirectional"}}).Cost("b", "a"), 9);
}

TEST(GraphMl, AnErrorListsOnlyTheFilesOwnAttributes) {
  EXPECT_THAT(
      MapOutcome({OneEdge("attr.name='toll'", "directed", "1")}, {{"column", "cost=fee"}}).status(),
      IsInvalid(R"(g.graphml: the attributes of edges are "weight", "toll"; none is)"));
}

TEST(NumberFiles, AHeaderThatCountsIsNeverTakenForCells) {
  const auto grid = [](const char* text) {
    return MapOutcome({{"g.csv", text}}, {{"wall-values", "1"}});
  };
  EXPECT_THAT(grid("0,1\n0,0\n1,0").status(), IsInvalid("g.csv:1: this row counts from 0"));
  EXPECT_EQ(grid("0.0,1\n0,0").Hash(), HashOf(*GraphFrom(".#\n..")));
  EXPECT_EQ(grid("0,1\n0.0,0.0\n1.0,0.0").Hash(), HashOf(*GraphFrom("..\n#.")));
  EXPECT_EQ(MapOutcome({{"m.csv", "0,1\n0,4\n4,0"}}, {{"numbers", "matrix"}}).Cost("0", "1"), 4);
  EXPECT_EQ(MapOutcome({{"m.csv", "0,1\n4,0"}}, {{"numbers", "matrix"}}).Cost("1", "0"), 4);
}

TEST(NumberFiles, CommentsAndLastBlankRowsAreSkippedButNoOthers) {
  const auto grid = [](const char* text) {
    return MapOutcome({{"g.csv", text}}, {{"numbers", "costs"}});
  };
  EXPECT_EQ(grid("# A hall; small\n1,1\n1,1\n,\n# End").Hash(), HashOf(*GraphFrom("..\n..")));
  EXPECT_THAT(grid("1,1,1\n,,\n1,1,1").status(), IsInvalid("g.csv:2: this row"));
  EXPECT_THAT(grid("1 1\n# 1\n1 1").status(), IsInvalid("not a number"));
}

TEST(NumberFiles, TwoWayFillsOnlyTheGapsOfAMatrix) {
  const MapOutcome read({{"m.csv", ",a,b,c\na,0,1,\nb,9,0,2\nc,,,0"}}, {{"direction", "two-way"}});
  EXPECT_EQ(read.Cost("a", "c"), 3);
  EXPECT_EQ(read.Cost("c", "a"), 11);
}

TEST(ForeignFiles, AreRefusedByName) {
  for (const auto& [text, name] : std::vector<std::pair<std::string, std::string>>{
           {"building_name: b\nlevels:\n  L1:\n    vertices: []\n", "an Open-RMF"},
           {"digraph G { a -> b }", "a Graphviz file"},
           {"[gd_scene format=3]", "a Godot scene"},
           {"<gexf></gexf>", "a GEXF file"}})
    EXPECT_THAT(MapOutcome({MapFile{"m.yaml", text}}).status(), IsInvalid("this is " + name));
}

}  // namespace
}  // namespace signpost::testing
