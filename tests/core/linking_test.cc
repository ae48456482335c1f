// Links by radius and sight, painted cells and moved nodes, coarsening, and waypoints.
#include <fmt/format.h>

#include <random>
#include <set>
#include <sstream>

#include "core/build/amendment.h"
#include "core/formats/map_files.h"
#include "core/map/geometry.h"
#include "core/query/waypoint_cells.h"
#include "tests/support/arena.h"
#include "tests/support/files.h"
#include "tests/support/matchers.h"
#include "tests/support/moving_ai.h"
#include "tests/support/named_routes.h"

namespace signpost::testing {
namespace {

using IdPairs = std::set<std::pair<NodeId, NodeId>>;
using Triangle = std::array<Position, 3>;

IdPairs LinksOf(const Graph& graph) {
  IdPairs links;
  for (const Edge& edge : graph.edges()) {
    if (edge.is_link) links.emplace(graph.id(edge.source), graph.id(edge.target));
  }
  return links;
}

std::string NodesJson(const std::vector<Position>& positions, const std::string& more) {
  std::string json;
  for (size_t id = 0; const auto& [x, y, z] : positions)
    json += fmt::format(R"({}{{"id": {}, "position": [{}, {}, {}]}})", json.empty() ? "" : ",",
                        id++, x, y, z);
  return fmt::format(R"({{"nodes": [{}], {}}})", json, more);
}

// Without Signpost's reader.
std::vector<Triangle> TrianglesOf(const std::string& obj) {
  std::vector<Position> vertices;
  std::vector<Triangle> triangles;
  std::istringstream lines(obj);
  for (std::string line, kind, a, b, c; std::getline(lines, line);) {
    if (!(std::istringstream(line) >> kind >> a >> b >> c)) continue;
    if (kind == "v") vertices.push_back({std::stod(a), std::stod(b), std::stod(c)});
    if (kind == "f")
      triangles.push_back(
          {vertices[std::stoi(a) - 1], vertices[std::stoi(b) - 1], vertices[std::stoi(c) - 1]});
  }
  return triangles;
}

// By the signs of five volumes, which is not how Signpost does it.
bool Crosses(const Position& p, const Position& q, const Triangle& triangle) {
  const auto positive = [](const Position& a, const Position& b, const Position& c,
                           const Position& d) { return Dot(Cross(b - a, c - a), d - a) > 0; };
  const auto& [a, b, c] = triangle;
  return positive(a, b, c, p) != positive(a, b, c, q) &&
         positive(p, q, a, b) == positive(p, q, b, c) &&
         positive(p, q, b, c) == positive(p, q, c, a);
}

TEST(Linking, AgreesWithBruteForceOnTheDungeon) {
  REQUIRE_PUBLIC_MAPS();
  const std::string obj = ReadFile(DataFolder() / "geometry/dungeon.obj");
  const std::vector<Triangle> triangles = TrianglesOf(obj);
  std::mt19937 random(1);
  std::uniform_real_distribution<double> jitter(-1, 1);
  std::vector<Position> nodes;
  while (nodes.size() < 150)
    nodes.push_back(triangles[random() % triangles.size()][0] +
                    Position{jitter(random), 1.5 + jitter(random), jitter(random)});
  const auto graph = Must(ReadMap(
      {{"nodes.json",
        NodesJson(
            nodes,
            R"("up_axis": "y", "link": {"radius": 14, "max_slope_degrees": 40, "sight_only": true})")},
       {"dungeon.obj", obj}}));
  IdPairs expected;
  int blocked = 0;
  for (size_t a = 0; a < nodes.size(); ++a) {
    for (size_t b = a + 1; b < nodes.size(); ++b) {
      const Position step = nodes[b] - nodes[a];
      if (Distance(step, {}) > 14 ||
          std::atan2(std::abs(step.y), std::hypot(step.x, step.z)) > 40 * M_PI / 180)
        continue;
      if (std::ranges::any_of(
              triangles, [&](const Triangle& each) { return Crosses(nodes[a], nodes[b], each); })) {
        ++blocked;
      } else {
        expected.emplace(a, b);
      }
    }
  }
  EXPECT_GT(std::min<size_t>(blocked, expected.size()), 100);
  EXPECT_EQ(LinksOf(*graph), expected);
}

TEST(Linking, ReachesEightyAndLeavesListedEdgesAlone) {
  const auto graph = GraphFrom(NodesJson(
      {{0, 0}, {80, 0}, {80, 10, -50}, {160.1, 0}},
      R"("link": {}, "edges": [{"source": 1, "target": 2, "one_way": true}, {"source": 3, "target": 0, "cost": 0, "one_way": true}])"));
  EXPECT_EQ(LinksOf(*graph), IdPairs({{0, 1}}));
  EXPECT_EQ(CostBetween(graph, "3", "1"), 80);
  EXPECT_EQ(CostBetween(graph, "2", "1"), INFINITY);
}

TEST(Linking, LooksPastAGridAndFollowsNodesThatMove) {
  const auto level = [](double y) {
    return GraphFrom(
        NodesJson({{0, 0}, {20, y}, {0, 20}},
                  R"("link": {"tile_size": 10, "grid": {"rows": [".#.", ".#.", "...", "..."]}})"));
  };
  EXPECT_EQ(LinksOf(*level(0)), IdPairs({{0, 2}}));
  const auto moved = Must(Amend(*level(0), {.remove = {},
                                            .add_nodes = {},
                                            .add_edges = {},
                                            .move = {{{EditTarget::Kind::kNodeId, 1}, {20, 20}}}}));
  EXPECT_EQ(LinksOf(*moved), IdPairs({{0, 2}, {1, 2}}));
  EXPECT_EQ(HashOf(*moved), HashOf(*level(20)));
}

Amendment Painting(std::vector<Amendment::Paint> paint) {
  return {.remove = {}, .add_nodes = {}, .add_edges = {}, .paint = std::move(paint)};
}

TEST(Amendment, PaintsAsAnUploadWouldButSparesListedCells) {
  const auto yard = [](std::string_view top) {
    return GraphFrom(fmt::format(
        R"({{"grid": {{"rows": ["{}", "...."], "rules": {{"terrain_costs": {{"~": 3, "=": 0.5}}}}}},
             "nodes": [{{"id": 4, "name": "well"}}], "edges": [{{"source": 5, "target": 7}}]}})",
        top));
  };
  const auto painted =
      Must(Amend(*yard("~#.."), Painting({{.cells = {{0, 0}, {2, 0}, {0, 1}, {1, 1}, {3, 1}}},
                                          {.cells = {{1, 0}, {2, 0}}, .cost = 0.5}})));
  EXPECT_EQ(HashOf(*painted), HashOf(*yard("#==.")));
}

TEST(Amendment, PaintsTheGridThatBlocksLinks) {
  const auto level = [](std::string_view row) {
    return GraphFrom(fmt::format(
        R"({{"nodes": [{{"id": 0, "position": [0, 0]}}, {{"id": 1, "position": [2, 0]}}],
             "link": {{"grid": {{"rows": ["{}"]}}}}}})",
        row));
  };
  const auto walled = Must(Amend(*level("..."), Painting({{.cells = {{1, 0}}}})));
  EXPECT_TRUE(walled->edges().empty());
  EXPECT_EQ(HashOf(*walled), HashOf(*level(".#.")));
}

TEST(Amendment, RefusesPaintThatDoesNotFit) {
  const auto grid = GraphFrom(R"({"grid": {"rows": ["..."]}})");
  EXPECT_THAT(Amend(*grid, Painting({{.cells = {{3, 0}}}})).status(),
              IsInvalid("paint[0]: the cell 3,0 is outside the grid, which is 3 by 1"));
  EXPECT_THAT(Amend(*grid, Painting({{.cells = {{0, -1}}}})).status(),
              IsInvalid("outside the grid"));
  EXPECT_THAT(Amend(*grid, Painting({{.cells = {{0, 0}}, .cost = -1}})).status(),
              IsInvalid("cost"));
  EXPECT_THAT(
      Amend(*GraphFrom(R"({"nodes": [{"id": 0}]})"), Painting({{.cells = {{0, 0}}}})).status(),
      IsInvalid("no grid"));
}

TEST(Amendment, StretchesOnlyTheEdgesThatCostTheirLength) {
  for (const bool geographic : {false, true}) {
    const auto level = [&](int y) {
      return GraphFrom(fmt::format(
          R"({{"nodes": [{{"id": 0, "position": [0, 0]}}, {{"id": 1, "position": [4, {}]}},
                         {{"id": 2, "position": [8, 0]}}], "geographic": {},
               "edges": [{{"source": 0, "target": 1}}, {{"source": 1, "target": 2, "cost": 40}}]}})",
          y, geographic));
    };
    Amendment move{.remove = {}, .add_nodes = {}, .add_edges = {}};
    move.move.push_back({{EditTarget::Kind::kNodeId, 1}, {4, 0}});
    EXPECT_NE(HashOf(*Must(Amend(*level(3), move))), HashOf(*level(0)));
    move.move[0].stretch_edges = true;
    EXPECT_EQ(HashOf(*Must(Amend(*level(3), move))), HashOf(*level(0)));
  }
}

std::shared_ptr<const BuiltMap> ReadWith(
    const std::string& text, const std::vector<std::pair<std::string, std::string>>& flags) {
  ReadRules rules;
  for (const auto& [name, value] : flags) Must(rules.Parse(name, value));
  return Must(ReadMap({{"level.map", text}}, rules));
}

TEST(Coarsening, ReportsThePassagesThatItClosesAndOpens) {
  const std::string door = "..##..\n......\n..##..\n..##..\n";
  const auto open = ReadWith(door, {{"coarsen", "2"}});
  EXPECT_EQ(CostBetween(open, "0", "2"), 2);
  EXPECT_THAT(open->grid()->changed_passages, IsEmpty());
  const auto shut = ReadWith(door, {{"coarsen", "2"}, {"threshold", "0.6"}});
  EXPECT_EQ(CostBetween(shut, "0", "2"), INFINITY);
  ASSERT_EQ(shut->grid()->changed_passages.size(), 1);
  EXPECT_FALSE(shut->grid()->changed_passages[0].opened);
  EXPECT_EQ(shut->grid()->changed_passages[0].cell, (Position{1, 0}));

  const std::string fence = "..TT..\n..TT..\n";
  EXPECT_EQ(ReadWith(fence, {{"coarsen", "2"}})->node_count(), 2);
  const auto trodden = ReadWith(fence, {{"coarsen", "2"}, {"tile-values", "T=0.5"}});
  EXPECT_EQ(trodden->node_count(), 3);
  ASSERT_EQ(trodden->grid()->changed_passages.size(), 1);
  EXPECT_TRUE(trodden->grid()->changed_passages[0].opened);
}

// Samples the line, and the square of `half` a side each way around each sample.
bool ClearsWalls(const Grid& grid, const std::vector<Position>& points, double half) {
  for (size_t i = 1; i < points.size(); ++i) {
    const int samples = 1 + static_cast<int>(7 * Distance(points[i - 1], points[i]));
    for (int sample = 0; sample <= samples; ++sample) {
      const Position at = Between(points[i - 1], points[i], 1.0 * sample / samples);
      for (const Position& corner :
           {Position{-half, -half}, {half, -half}, {-half, half}, {half, half}}) {
        if (!grid.IsOpenAt(std::llround(at.x + corner.x), std::llround(at.y + corner.y)))
          return false;
      }
    }
  }
  return true;
}

TEST(Waypoints, AreFewAndNeverLongerThanThePublishedOptimum) {
  REQUIRE_PUBLIC_MAPS();
  const MovingAiMap map("den520d");
  const auto cells = Must(ReadMapAt({map.path()}));
  const Arena arena(ReadWith(ReadFile(map.path()), {{"waypoints", "0"}}));
  EXPECT_LT(arena.graph->node_count(), cells->node_count() / 10);
  const Grid& grid = *cells->grid();
  for (const MovingAiMap::Row& row : map.Scenario()) {
    const Trip path = arena.TripBetween(grid.PositionOf(row.start), grid.PositionOf(row.goal));
    ASSERT_FALSE(path.line.empty()) << row.start << " to " << row.goal;
    ASSERT_LE(path.cost, row.length * 1.0001 + 1e-3) << row.start << " to " << row.goal;
    ASSERT_TRUE(ClearsWalls(grid, path.line, 0)) << row.start << " to " << row.goal;
  }
}

TEST(Waypoints, ConnectWhatTheGridDoesForEachWidth) {
  std::mt19937 random(2);
  int found = 0;
  for (int round = 0; round < 60; ++round) {
    const int width = round % 4;
    std::vector<std::string> rows(18, std::string(22, '.'));
    for (int walls = (width > 1 ? 4 : 25) * (1 + round % 5); walls > 0; --walls)
      rows[4 + random() % 14][random() % 22] = '#';
    const std::string json =
        fmt::format(R"({{"grid": {{"rows": ["{}"]}}, )", fmt::join(rows, R"(",")"));
    const auto cells =
        GraphFrom(json + fmt::format(R"("profiles": [{{"name": "p", "width": {}}}]}})", width));
    const Index on_cells =
        Must(SearchOnlyIndex(std::make_shared<Costs>(cells, cells->profiles()[0]), "", {}));
    const Arena arena(
        GraphFrom(json + fmt::format(R"("waypoints": {{"agent_width": {}}}}})", width)));
    for (int pair = 0; pair < 60; ++pair) {
      const NodeIndex a = cells->nodes()[random() % cells->node_count()];
      const NodeIndex b = cells->nodes()[random() % cells->node_count()];
      if (a == b || on_cells.costs->barred(a) || on_cells.costs->barred(b)) continue;
      SCOPED_TRACE(fmt::format("round {}, {} to {}", round, cells->id(a), cells->id(b)));
      const Path expected = FindPath(on_cells, a, b);
      const Trip path = arena.TripBetween(cells->position(a), cells->position(b));
      ASSERT_EQ(path.outcome, expected.outcome);
      ASSERT_LE(path.cost, expected.cost * 1.0001);
      ASSERT_TRUE(
          ClearsWalls(*cells->grid(), path.line, width == 0 ? 0 : (width == 3 ? 1.49 : 0.49)));
      found += path.outcome == Outcome::kFound ? 1 : 0;
    }
  }
  EXPECT_GT(found, 1'000);
}

TEST(Waypoints, JoinPositionsBetweenTheMiddlesOfCells) {
  const Arena arena(ReadWith("...#...\n...#...\n.......\n", {{"waypoints", "0"}}));
  EXPECT_DOUBLE_EQ(arena.TripBetween({0.25, 0.25}, {1.75, 2.25}).cost, 2.5);
  const Trip round = arena.TripBetween({0.3, 0.1}, {6.2, -0.4});
  EXPECT_EQ(round.line.front(), (Position{0.3, 0.1}));
  EXPECT_EQ(round.line.back(), (Position{6.2, -0.4}));
  EXPECT_TRUE(ClearsWalls(arena.graph->open_floor()->grid(), round.line, 0));
  EXPECT_EQ(arena.TripBetween({3.2, 0}, {6, 0}).cost, 2) << "a wall stands for the nearest cell";
}

TEST(Waypoints, StraightLinesRespectDoorsOneWayEdgesAndTeleporters) {
  const auto cost = [](const std::string& more, const Position& start, const Position& goal) {
    const auto graph = GraphFrom(
        R"({"grid": {"rows": ["...#...", "...#...", ".......", "...#...", "...#..."]}, "waypoints": {}, )" +
        more + "}");
    const Trip path = Arena(graph).TripBetween(start, goal);
    return path.line.empty() ? INFINITY : path.cost;
  };
  EXPECT_EQ(cost(R"("nodes": [{"id": 17, "name": "door"}])", {0, 2}, {6, 2}), 6);
  const std::string shut = R"("nodes": [{"id": 17, "move_mod": 1}])";
  EXPECT_EQ(cost(shut, {0, 2}, {6, 2}), INFINITY);
  EXPECT_EQ(cost(shut, {0, 2}, {3, 2}), INFINITY);
  EXPECT_EQ(cost(shut, {3, 2}, {6, 2}), 3);
  const std::string one_way = R"("edges": [{"source": 16, "target": 17, "one_way": true}])";
  EXPECT_EQ(cost(one_way, {0, 2}, {6, 2}), 6);
  EXPECT_EQ(cost(one_way, {6, 2}, {0, 2}), INFINITY);
  EXPECT_EQ(cost(R"("edges": [{"source": 0, "target": 34, "cost": 0}])", {0, 0}, {6, 4}), 0);
}

TEST(Waypoints, ASealedRoomHasItsOwn) {
  const Index index = Must(Compile(
      ReadWith(".......\n.#####.\n.#...#.\n.#...#.\n.#####.\n.......\n", {{"waypoints", "1"}}),
      {}));
  EXPECT_EQ(index.graph->id(NearestWaypoint(*index.costs, 3 * 7 + 4)), 16);
  EXPECT_EQ(index.graph->id(NearestWaypoint(*index.costs, 1)), 0);
}

}  // namespace
}  // namespace signpost::testing
