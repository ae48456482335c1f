#include "server/app/demo_maps.h"

#include <array>
#include <map>

#include "core/build/built_map.h"
#include "core/formats/map_files.h"
#include "core/formats/readers/readers.h"
#include "server/app/demo_canyon.h"
#include "server/web/embedded.h"

namespace signpost {
namespace {

constexpr const char* kDungeon = R"(legend ~=3
map
################################################
#........#####..........#######................#
#........#####..##..##..#######..~~~~~~~~~~~~..#
#...............##..##...........~~~~~~~~~~~~..#
#........#####..........#######..~~~~....~~~~..#
#........#####..##..##..#######..~~~~....~~~~..#
####.#########..##..##..#######..~~~~~~.~~~~~..#
####.#########..........#######................#
####.##############.###################.########
####.##############.###################.########
##......###########.############...............#
##.~~~~.###.................####.#####.#######.#
##.~~~~.###.......###.......####.#...#.#.....#.#
##.~~~~...........###............#.#...#.###.#.#
##.~~~~.###.......###.......####.#.#####.#...#.#
##......###.................####.#.......#.###.#
####.##########.########.#######.#########.....#
####.##########.########.#######.###############
#.........#####.########.####..................#
#..#...#..###.....####.....##..#..#..#..#..#...#
#.................####.........................#
#..#...#..###.....####.....##..#..#..#..#..#...#
#.........###################..................#
################################################
)";

// Three floors of 6 x 4 waypoints. Each is an `o` or a capital, and `-` and `|` link them.
constexpr int kColumns = 6;
constexpr int kRows = 4;
// clang-format off
constexpr std::array<std::array<std::string_view, 2 * kRows - 1>, 3> kFloors = {{
    {"S-o-o-o-o-o",
     "|   |     |",
     "o-o o-L-L-o",
     "| | |     |",
     "o-o-o-o-o o",
     "|     | | |",
     "o-o-A-o o-o"},
    {"o-o-o o-o-o",
     "|   | |   |",
     "o o-o-o-o o",
     "| |     | |",
     "o-o M-o-o-o",
     "|   |     |",
     "o-o-o-o-o-o"},
    {"o-o-o-o-o-o",
     "|     |   |",
     "o-o-o o-o o",
     "    | | | |",
     "o-o-o o F o",
     "|     |   |",
     "o-o-o-o-o-B"},
}};
// clang-format on

NodeId IdAt(int floor, int row, int column) { return (floor * kRows + row) * kColumns + column; }

absl::Status AddWaypoint(int floor, size_t row, size_t column, MapSpec& spec) {
  static const std::map<char, std::string> kNames = {
      {'S', "spawn"}, {'A', "armory"}, {'M', "medkit"}, {'F', "flag"}, {'B', "balcony"}};
  const auto& plan = kFloors[floor];
  const NodeId id = IdAt(floor, static_cast<int>(row), static_cast<int>(column));
  const char mark = plan[2 * row][2 * column];
  NodeSpec node{.id = id,
                .position = Position{64.0 * static_cast<double>(column),
                                     64.0 * static_cast<double>(row), 96.0 * floor}};
  if (kNames.contains(mark)) node.note.name = kNames.at(mark);
  if (mark == 'L') {
    node.move_mod = 0.75;
    node.note.tags = {"lava"};
  }
  if (column + 1 < kColumns && plan[2 * row][2 * column + 1] == '-')
    SP_RETURN_IF_ERROR(spec.AddEdge({id, id + 1}));
  if (row + 1 < kRows && plan[2 * row + 1][2 * column] == '|')
    SP_RETURN_IF_ERROR(spec.AddEdge({id, id + kColumns}));
  return spec.AddNode(node);
}

absl::StatusOr<std::shared_ptr<const BuiltMap>> Level() {
  MapSpec spec;
  for (int floor = 0; floor < std::ssize(kFloors); ++floor) {
    for (size_t row = 0; row < kRows; ++row) {
      for (size_t column = 0; column < kColumns; ++column)
        SP_RETURN_IF_ERROR(AddWaypoint(floor, row, column, spec));
    }
  }
  const std::vector<EdgeSpec> between_floors = {
      {.source = IdAt(0, 3, 0), .target = IdAt(1, 3, 1), .note = {"west stairs", {"stairs"}}},
      {.source = IdAt(1, 0, 0), .target = IdAt(2, 0, 1), .note = {"north stairs", {"stairs"}}},
      {.source = IdAt(0, 0, 5),
       .target = IdAt(1, 0, 5),
       .cost = 40,
       .note = {"lower lift", {"lift"}}},
      {.source = IdAt(1, 0, 5),
       .target = IdAt(2, 0, 5),
       .cost = 40,
       .note = {"upper lift", {"lift"}}},
      {.source = "balcony",
       .target = IdAt(0, 3, 5),
       .cost = 30,
       .one_way = true,
       .note = {"drop", {"jump"}}},
      {.source = "armory",
       .target = IdAt(2, 3, 3),
       .cost = 0,
       .one_way = true,
       .note = {"teleporter", {"teleporter"}}},
  };
  for (const EdgeSpec& edge : between_floors) SP_RETURN_IF_ERROR(spec.AddEdge(edge));
  SP_RETURN_IF_ERROR(spec.AddProfile({"cart", {"stairs", "jump", "teleporter"}, {{"lava", 10}}}));
  return BuildMap(std::move(spec));
}

absl::StatusOr<std::shared_ptr<const BuiltMap>> Dungeon() {
  SP_ASSIGN_OR_RETURN(const TextFile file, TextFile::Decode("demo-dungeon", kDungeon));
  ReaderMemory unlimited;
  MapSpec spec;
  SP_ASSIGN_OR_RETURN(spec.grid, ReadGridFile(file, {}, unlimited));
  // Each door is on a loop, so that there is a way round while it is shut.
  for (const auto& [name, position] : {std::pair("north door", Position{28, 3}),
                                       {"west door", Position{4, 8}},
                                       {"south door", Position{26, 20}}}) {
    SP_RETURN_IF_ERROR(spec.AddNode({.position = position, .note = {name, {"door"}}}));
  }
  SP_RETURN_IF_ERROR(spec.AddProfile({"ogre", {}, {}, 2}));
  return BuildMap(std::move(spec));
}

absl::Status AddIfAbsent(Registry& registry, const std::string& name,
                         const absl::StatusOr<std::shared_ptr<const BuiltMap>>& graph) {
  SP_RETURN_IF_ERROR(graph.status());
  return !registry.catalog().Holds(name) || registry.catalog().Get(name).ok()
             ? absl::OkStatus()
             : registry.writer().Upload(name, *graph).status();
}

}  // namespace

absl::Status AddDemoMaps(Registry& registry) {
  SP_RETURN_IF_ERROR(AddIfAbsent(registry, "demo-level", Level()));
  SP_RETURN_IF_ERROR(
      AddIfAbsent(registry, "demo-warehouse",
                  ReadMap({{"layout.yaml", std::string(EmbeddedFile("layout.yaml"))}})));
  SP_RETURN_IF_ERROR(AddIfAbsent(registry, "demo-canyon", ReadMap(CanyonFiles())));
  return AddIfAbsent(registry, "demo-dungeon", Dungeon());
}

}  // namespace signpost
