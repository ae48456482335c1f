#include "server/app/demo_canyon.h"

#include <array>

namespace signpost {
namespace {

// A solid with a rectangle as its plan. Its top may slope from west to east.
struct Block {
  double west;
  double east;
  double south;
  double north;
  double bottom;
  double west_top;
  double east_top;
};

constexpr std::array<Block, 14> kBlocks = {{
    {0, 32, 0, 12, -1, 0, 0},  // The canyon's floor.
    {16, 48, 6, 42, -1, 0, 0},
    {32, 64, 36, 48, -1, 0, 0},
    {0, 16, 12, 48, 0, 5, 5},       // The west cliff,
    {48, 64, 0, 36, 0, 5, 5},       // and the east one.
    {16, 48, 21, 27, 4.6, 5, 5},    // The bridge,
    {31, 33, 22, 26, 0, 4.6, 4.6},  // and its pier.
    {16, 32, 42, 48, 0, 5, 0},      // A ramp to each cliff.
    {32, 48, 0, 6, 0, 0, 5},
    {5, 6, 30, 40, 5, 7.5, 7.5},  // Ruins.
    {54, 60, 14, 15, 5, 7.5, 7.5},
    {21, 23, 8, 17, 0, 1.6, 1.6},  // Rocks.
    {38, 45, 33, 35, 0, 1.6, 1.6},
    {24, 30, 32, 34, 0, 1.6, 1.6},
}};

constexpr const char* kPlaces = R"({
  "surface": {"agent_radius": 0.5, "agent_height": 1.8, "max_climb": 0.5},
  "up_axis": "z",
  "nodes": [
    {"name": "camp", "position": [4, 4, 0]},
    {"name": "under the bridge", "position": [40, 24, 0]},
    {"name": "bridge", "position": [40, 24, 5]},
    {"name": "lookout", "position": [2.5, 35, 5]},
    {"name": "flag", "position": [58, 8, 5]},
    {"name": "ladder foot", "position": [56, 37.5, 0]},
    {"name": "ladder top", "position": [56, 35, 5]},
    {"name": "ledge", "position": [8, 13, 5]},
    {"name": "landing", "position": [8, 10, 0]}],
  "edges": [
    {"source": "ladder foot", "target": "ladder top", "cost": 12, "name": "ladder", "tags": ["climb"]},
    {"source": "ledge", "target": "landing", "one_way": true, "name": "drop", "tags": ["jump"]}],
  "profiles": [{"name": "cart", "avoid_tags": ["climb", "jump"]}]})";

}  // namespace

std::vector<MapFile> CanyonFiles() {
  std::string obj;
  for (const Block& block : kBlocks) {
    for (const double y : {block.south, block.north}) {
      obj += fmt::format("v {0} {2} {3}\nv {1} {2} {3}\nv {1} {2} {5}\nv {0} {2} {4}\n", block.west,
                         block.east, y, block.bottom, block.west_top, block.east_top);
    }
    obj += "f -8 -7 -6 -5\nf -1 -2 -3 -4\nf -5 -6 -2 -1\nf -8 -5 -1 -4\nf -3 -2 -6 -7\n";
    // An underside on the ground would be a floor inside the block.
    if (block.bottom > 0) obj += "f -4 -3 -7 -8\n";
  }
  return {{"canyon.obj", std::move(obj)}, {"canyon.json", kPlaces}};
}

}  // namespace signpost
