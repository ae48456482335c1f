// The vocabulary of a map, and its limits. All of these types are plain values.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace signpost {

// The id that the map's author gave a node. Unlike a NodeIndex, it survives a new upload.
using NodeId = int64_t;

// Dense positions within one Graph. An arc is one direction of an edge.
enum class NodeIndex : uint32_t {};
enum class EdgeIndex : uint32_t {};
enum class ArcIndex : uint32_t {};

inline constexpr NodeIndex kNoNode{UINT32_MAX};
inline constexpr ArcIndex kNoArc{UINT32_MAX};

// A point or an offset in space. The map's UpAxis says which coordinate is the height.
struct Position {
  double x = 0;
  double y = 0;
  double z = 0;

  bool operator==(const Position&) const = default;
};

// Which coordinate of a Position is its height.
enum class UpAxis : uint8_t { kZ, kY, kX };

// What is said of a node or an edge, beside where it is and what it costs.
struct Note {
  std::string name;
  std::vector<std::string> tags;  // In a Graph: sorted, without repeats.
  double width = 0;               // The width of the widest agent that fits; 0 if any does.

  bool empty() const { return name.empty() && tags.empty() && width == 0; }
  auto operator<=>(const Note&) const = default;
};

// A further name of a node, such as the code of a bin that is picked from there. Nodes may share
// one, which then stands for whichever of them is best: a station with two ways in.
struct Alias {
  NodeIndex node;
  std::string name;

  auto operator<=>(const Alias&) const = default;
};

// A kind of agent. It may not use a node or an edge that has one of `avoid_tags`, or that is
// narrower than `width`. The cost of any other is multiplied by the `tag_factors` of its tags.
struct Profile {
  std::string name;
  std::vector<std::string> avoid_tags;
  std::map<std::string, double> tag_factors;
  double width = 0;
  double speed = 0;  // The cost that it covers in a second, if that is known. Routes ignore it.
};

inline constexpr size_t kMaxNodes = 16'000'000;
inline constexpr size_t kMaxEdges = 64'000'000;
inline constexpr size_t kMaxGridCells = 256'000'000;
inline constexpr size_t kMaxTextBytes = 256;  // The length of one name or tag.
inline constexpr size_t kMaxTags = 64;        // The tags of one node, edge or profile.
inline constexpr size_t kMaxProfiles = 32;
inline constexpr size_t kMaxAliases = 4'000'000;
inline constexpr size_t kMaxNodesOfAnAlias = 32;
inline constexpr size_t kMaxWaypoints = 1'000'000;
inline constexpr size_t kMaxTriangles = 10'000'000;
inline constexpr size_t kMaxPolygons = 4'000'000;  // Of a surface.
inline constexpr size_t kMaxFloors = 100;
inline constexpr size_t kMaxDepots = 100;
inline constexpr size_t kMaxPlanShapes = 50'000;  // Racks and labels.
inline constexpr double kMaxCost = 1e18;
inline constexpr double kMinCostFactor = 1e-6;
inline constexpr double kMaxCostFactor = 1e6;
inline constexpr double kMaxAgentCells = 32;  // The width of a profile on a grid.
inline constexpr double kMaxCoordinate = 1e15;

// About the most memory that it takes to build a map of this size and to put it into service: the
// graph, its costs and its encoding; or before those, the spec's arrays while they grow.
constexpr size_t PeakBytes(size_t nodes, size_t grid_steps, size_t listed_edges) {
  return 112 * nodes + 66 * grid_steps + 104 * listed_edges;
}

}  // namespace signpost
