// Simulated bodies on grids and maps of waypoints, judged by geometry that shares no code with the
// router's.
#include <fmt/format.h>

#include <random>
#include <set>

#include "core/formats/map_files.h"
#include "core/index/repair.h"
#include "core/map/geometry.h"
#include "tests/support/arena.h"
#include "tests/support/files.h"
#include "tests/support/matchers.h"
#include "tests/support/moving_ai.h"

namespace signpost::testing {
namespace {

using Cell = std::pair<int, int>;

Cell CellOf(const Position& position) {
  return {static_cast<int>(std::lround(position.x)), static_cast<int>(std::lround(position.y))};
}

// Whether the segment touches the square of this half side about the cell's middle.
bool Touches(const Position& a, const Position& b, Cell cell, double half) {
  double enter = 0;
  double leave = 1;
  for (const auto& [from, step] :
       {std::pair(a.x - cell.first, b.x - a.x), {a.y - cell.second, b.y - a.y}}) {
    if (step == 0 && std::abs(from) > half) return false;
    if (step == 0) continue;
    enter = std::max(enter, std::min((-half - from) / step, (half - from) / step));
    leave = std::min(leave, std::max((-half - from) / step, (half - from) / step));
  }
  return enter <= leave;
}

// The tiles of a level, and a square body on them.
struct Tiles {
  bool IsWall(Cell cell) const {
    const auto [x, y] = cell;
    return y < 0 || y >= std::ssize(rows) || x < 0 || x >= std::ssize(rows[y]) || rows[y][x] != '.';
  }
  bool IsBlocked(Cell cell) const { return IsWall(cell) || closed.contains(cell); }
  bool Fits(Cell cell) const {
    const int side = std::max(width, 1);
    for (int i = 0; i < side * side; ++i) {
      if (IsBlocked(
              {cell.first + i % side - (side - 1) / 2, cell.second + i / side - (side - 1) / 2}))
        return false;
    }
    return true;
  }
  // No corner is cut, so diagonal steps connect nothing that straight ones do not.
  bool Connects(Cell from, Cell to) const {
    std::set<Cell> seen = {from};
    std::vector<Cell> open = {from};
    while (!open.empty() && !seen.contains(to)) {
      const auto [x, y] = open.back();
      open.pop_back();
      for (const Cell& next : {Cell(x + 1, y), {x - 1, y}, {x, y + 1}, {x, y - 1}}) {
        if (Fits(next) && seen.insert(next).second) open.push_back(next);
      }
    }
    return seen.contains(to) && Fits(to);
  }
  // A point may not even touch a corner. A body may brush along walls, or overlap them by `slack`.
  bool IsClear(Position a, Position b, double slack, bool only_walls = false) const {
    const bool as_point = width == 0 || only_walls;
    const Position to_middle = !as_point && width % 2 == 0 ? Position{0.5, 0.5} : Position{};
    const double half = as_point ? 0.5 : std::max(0.5 + width / 2.0 - slack - 1e-5, 0.499);
    const auto [x, y] = CellOf(a);
    for (int i = 0; i < 81; ++i) {
      const Cell cell(x + i % 9 - 4, y + i / 9 - 4);
      if ((only_walls ? IsWall(cell) : IsBlocked(cell)) &&
          Touches(a + to_middle, b + to_middle, cell, only_walls ? 0.499 : half))
        return false;
    }
    return true;
  }
  NodeId IdOf(Cell cell) const { return cell.second * std::ssize(rows[0]) + cell.first; }
  Cell RandomOpenCell(std::mt19937& random) const {
    for (;;) {
      const Cell cell(random() % rows[0].size(), random() % rows.size());
      if (!IsWall(cell)) return cell;
    }
  }

  std::vector<std::string> rows;
  int width = 0;
  std::set<Cell> closed{};
};

struct Bot {
  Position place;
  Position goal;
  double radius = 0;
  bool remembers = false;  // Whether it sends last_next_ids.
  bool smooth = false;
  NodeIndex heading = kNoNode;
  Outcome outcome = Outcome::kFound;
};

// One tick. It fails on any answer that the tiles rule out.
void Step(const Arena& arena, const Tiles& tiles, double speed, Bot& bot) {
  SCOPED_TRACE(
      fmt::format("at ({}, {}), for ({}, {})", bot.place.x, bot.place.y, bot.goal.x, bot.goal.y));
  // A bot's place is its node's, and Steer speaks of the middle of its body.
  const Position to_middle = tiles.width == 2 ? Position{0.5, 0.5} : Position{};
  Steering steering = arena.SteerAlone({bot.place + to_middle, bot.goal + to_middle, bot.heading},
                                       {.arrive_radius = bot.radius, .smooth = bot.smooth});
  steering.point = steering.point - to_middle;
  bot.outcome = steering.outcome;
  bot.heading = bot.remembers ? steering.next : kNoNode;
  const bool is_free = tiles.Fits(CellOf(bot.place));
  if (steering.outcome == Outcome::kArrived) {
    ASSERT_LE(Distance(bot.place, bot.goal), bot.radius + 1e-3);
    ASSERT_TRUE(tiles.IsClear(bot.place, bot.goal, 0, /*only_walls=*/true));
    ASSERT_TRUE(CellOf(bot.place) == CellOf(bot.goal) || !is_free ||
                tiles.Connects(CellOf(bot.place), CellOf(bot.goal)));
    return;
  }
  if (steering.outcome == Outcome::kUnreachable) {
    ASSERT_FALSE(is_free && tiles.Connects(CellOf(bot.place), CellOf(bot.goal)));
    return;
  }
  ASSERT_EQ(steering.outcome, Outcome::kFound);
  const double distance = Distance(bot.place, steering.point);
  ASSERT_GT(distance, 0);
  const Position next = Between(bot.place, steering.point, std::min(1.0, speed / distance));
  // A body on which a gate has shut only has to keep off the walls on its way out.
  const double slack = std::min(bot.radius, 0.5);
  const bool was_clear = is_free && tiles.IsClear(bot.place, bot.place, 0);
  ASSERT_TRUE(tiles.IsClear(bot.place, next, slack, /*only_walls=*/!was_clear))
      << "sent to " << steering.point.x << ", " << steering.point.y;
  ASSERT_TRUE(tiles.closed.contains(CellOf(bot.place)) || !tiles.closed.contains(CellOf(next)));
  bot.place = next;
}

Position PlaceIn(Cell cell, const Tiles& tiles, std::mt19937& random) {
  std::uniform_real_distribution<double> offset(-0.45, 0.45);
  const Position middle{static_cast<double>(cell.first), static_cast<double>(cell.second)};
  if (tiles.width > 0 || random() % 3 == 0) return middle;
  return middle + Position{offset(random), offset(random)};
}

// Bots walk a random level, while a diagonal gate and some single cells shut on them.
void WalkRandomLevel(unsigned seed, bool as_waypoints, int& arrivals) {
  SCOPED_TRACE(fmt::format("seed {}", seed));
  std::mt19937 random(seed);
  Tiles tiles{std::vector(16, std::string(20, '.')), static_cast<int>(seed % 4)};
  for (int walls = (tiles.width > 1 ? 3 : 20) * static_cast<int>(1 + random() % 4); walls > 0;
       --walls)
    tiles.rows[4 + random() % 12][random() % 20] = '#';
  std::set<Cell> gates;
  for (int i = 0; i < 6; ++i) gates.insert(tiles.RandomOpenCell(random));
  for (int i = 0, length = static_cast<int>(random() % 17); i < length; ++i)
    gates.emplace(2 + i, i);
  std::erase_if(gates, [&](Cell cell) { return !tiles.Fits(cell); });
  std::vector<std::string> nodes;
  nodes.reserve(gates.size());
  for (const Cell& cell : gates)
    nodes.push_back(fmt::format(R"({{"id": {}, "tags": ["gate"]}})", tiles.IdOf(cell)));
  if (nodes.empty()) return;
  const std::string waypoints = fmt::format(R"(, "waypoints": {{"agent_width": {}}})", tiles.width);
  Arena arena(GraphFrom(fmt::format(R"({{"grid": {{"rows": ["{}"]}}, "nodes": [{}]{}}})",
                                    fmt::join(tiles.rows, R"(",")"), fmt::join(nodes, ","),
                                    as_waypoints ? waypoints : "")),
              {as_waypoints ? "" : "body", {}, {}, static_cast<double>(tiles.width)});

  std::vector<Bot> bots(12);
  for (Bot& bot : bots) {
    bot = {PlaceIn(tiles.RandomOpenCell(random), tiles, random),
           PlaceIn(tiles.RandomOpenCell(random), tiles, random),
           std::array{0.0, 0.3, 1.6}[random() % 3], random() % 2 == 0, random() % 2 == 0};
  }
  const double speed = std::array{0.23, 0.37, 0.9, 2.0}[random() % 4];
  for (int tick = 0; !bots.empty(); ++tick) {
    ASSERT_LT(tick * speed, 400) << "it circles at " << bots[0].place.x << ", " << bots[0].place.y
                                 << " for " << bots[0].goal.x << ", " << bots[0].goal.y
                                 << " with radius " << bots[0].radius;
    if (tick == 6) {
      arena.Apply({{.kind = EditTarget::Kind::kTag, .text = "gate"}, true});
      tiles.closed = gates;
    }
    for (Bot& bot : bots) ASSERT_NO_FATAL_FAILURE(Step(arena, tiles, speed, bot));
    arrivals += static_cast<int>(std::ranges::count(bots, Outcome::kArrived, &Bot::outcome));
    std::erase_if(bots, [](const Bot& bot) { return bot.outcome != Outcome::kFound; });
  }
}

TEST(Walking, BodiesOnGridsKeepOutOfWallsAndGatesAndTrulyArrive) {
  int arrivals = 0;
  for (unsigned seed = 0; seed < Rounds(200) && !HasFailure(); ++seed)
    WalkRandomLevel(seed, /*as_waypoints=*/false, arrivals);
  EXPECT_GT(arrivals, 4 * Rounds(200));
}

TEST(Walking, AGenerousRadiusDoesNotDragABodyThroughACorner) {
  const Arena arena(GraphFrom(R"({"grid": {"rows": [".......", ".......", ".......", "###....",
                                                     "###....", "###....", "###...."]}})"),
                    {"wide", {}, {}, 3});
  for (const bool smooth : {false, true}) {
    const SteerOptions options{.arrive_radius = 1, .smooth = smooth};
    EXPECT_EQ(arena.SteerAlone({{3.55, 1}, NodeId{39}}, options).point, (Position{4, 1}));
    EXPECT_GT(arena.SteerAlone({{3.99, 1.2}, NodeId{39}}, options).point.y, 1.2);
  }
}

TEST(Walking, BodiesAmongWaypointsKeepOutOfWallsAndGatesAndTrulyArrive) {
  int arrivals = 0;
  for (unsigned seed = 0; seed < Rounds(200) && !HasFailure(); ++seed)
    WalkRandomLevel(seed, /*as_waypoints=*/true, arrivals);
  EXPECT_GT(arrivals, 4 * Rounds(200));
}

// Gates shut across the level, diagonally and three cells thick, and open again.
TEST(Walking, AMatchOf200BotsWithGatesShutting) {
  REQUIRE_PUBLIC_MAPS();
  Arena arena(Must(ReadMapAt({MovingAiMap("den520d").path()})));
  const Grid& grid = *arena.graph->grid();
  Tiles tiles{std::vector(grid.height, std::string(grid.width, '#'))};
  for (const NodeIndex node : arena.graph->nodes())
    tiles.rows[arena.graph->id(node) / grid.width][arena.graph->id(node) % grid.width] = '.';
  const auto set_gate = [&](const std::function<bool(int, int)>& covers, bool closed) {
    for (const NodeIndex node : arena.graph->nodes()) {
      const Cell cell = CellOf(arena.graph->position(node));
      if (!covers(cell.first, cell.second)) continue;
      Must(arena.edits.Add(*arena.graph, {{EditTarget::Kind::kNodeId, tiles.IdOf(cell)}, closed}));
      closed ? void(tiles.closed.insert(cell)) : void(tiles.closed.erase(cell));
    }
    arena.index = Must(ApplyEdits(arena.index, arena.edits, {}));
  };
  const auto diagonal = [](int x, int y) { return x + y == 250; };
  const auto thick = [](int x, int y) { return std::abs(x - 100) <= 1 && y < 150; };

  std::mt19937 random(1);
  std::vector<Bot> bots(Rounds(200));
  for (Bot& bot : bots)
    bot = {PlaceIn(tiles.RandomOpenCell(random), tiles, random),
           PlaceIn(tiles.RandomOpenCell(random), tiles, random), 0.25, true, random() % 2 == 0};
  int cut_off = 0;
  for (int tick = 0; !bots.empty(); ++tick) {
    ASSERT_LT(tick, 2'000);
    const bool changes = tick == 20 || tick == 60 || tick == 100;
    if (tick == 20 || tick == 100) set_gate(diagonal, tick == 20);
    if (tick == 60 || tick == 100) set_gate(thick, tick == 60);
    for (Bot& bot : bots) {
      // One that is cut off waits for a change. Only a few of those are checked, since that is
      // slow.
      if (bot.outcome == Outcome::kUnreachable && !changes) continue;
      const bool is_cut_off = arena.SteerTo(bot.place, bot.goal).outcome == Outcome::kUnreachable;
      if (is_cut_off && ++cut_off % 16 != 0) {
        bot.outcome = Outcome::kUnreachable;
        continue;
      }
      ASSERT_NO_FATAL_FAILURE(Step(arena, tiles, 0.7, bot));
    }
    std::erase_if(bots, [](const Bot& bot) { return bot.outcome == Outcome::kArrived; });
  }
  EXPECT_GT(cut_off, Rounds(50));
}

}  // namespace
}  // namespace signpost::testing
