// What an edit, a removal or a search's `avoid` applies to.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/base/status.h"
#include "core/graph/graph.h"

namespace signpost {

// A warehouse's cross-aisle, or one of its junctions, in terms that outlive its number. The numbers
// count from the front, so they change when a cross-aisle is added, but the bay behind each stays.
struct Crossing {
  bool operator==(const Crossing&) const = default;

  std::string stem;      // The name without its number, such as "main cross ".
  std::string next_bay;  // The label of the first bay behind it.
};

// Where an area lies, in the coordinates that users give. A plain value.
struct AreaShape {
  enum class Kind : uint8_t { kBox, kCircle, kPolygon };

  bool operator==(const AreaShape&) const = default;

  Kind kind;
  std::vector<Position> points;  // A box's min and max, a circle's center, or a polygon's corners.
  double radius = 0;
  // How far above and below its points it reaches. docs/api.md gives the default.
  std::optional<double> max_vertical_distance{};
};

// Some nodes or edges, in terms that outlive a re-upload. A plain value.
struct EditTarget {
  enum class Kind : uint8_t {
    kNodeId,
    kNodeName,
    kEdge,           // Every edge that leads from `source` to `target`; a two-way one both ways.
    kEdgeDirection,  // The same edges, in that direction only.
    kEdgeName,
    kTag,   // Every node and edge that has it.
    kBin,   // One bin of a layout, by its code. It covers no node, so its stop stays open.
    kArea,  // By its name. said[0] is its shape, or is empty for the shape that it last had.
  };
  static constexpr size_t kKindCount = 8;

  // What the caller said in place of an id: a node's name, or the given position of a grid's cell.
  // After an upload, that may be a node with another id. A Crossing stands in for an id or for
  // `text`, both of which change with a cross-aisle's number.
  using Said = std::variant<std::monostate, std::string, Position, Crossing, AreaShape>;

  // Returns a copy that also records, in `said`, the cross-aisles that it names on `graph`.
  EditTarget WithCrossings(const Graph& graph) const;
  // Translates the target to `graph`, such as a new upload, by looking up `said` there. Returns
  // nullopt if `graph` has no such node or cross-aisle.
  std::optional<EditTarget> On(const Graph& graph) const;

  // Ignores `said`, so two ways of naming one id make the same target.
  bool operator==(const EditTarget& other) const {
    return kind == other.kind && source == other.source && target == other.target &&
           text == other.text;
  }
  template <class Hash>
  friend Hash AbslHashValue(Hash hash, const EditTarget& each) {
    return Hash::combine(std::move(hash), each.kind, each.source, each.target, each.text);
  }

  Kind kind;
  NodeId source = 0;  // The edge's source, or for kNodeId the node's id.
  NodeId target = 0;
  std::string text{};          // The name, the tag, the area's name or the bin's code.
  std::array<Said, 2> said{};  // For `source` or `text`, and for `target`.
};

// The nodes and arcs that a target names on one graph, each ascending.
struct Coverage {
  // Finds what `target` names on `graph`. Fails, saying why, if it names nothing. A bin that exists
  // gives an empty coverage. An area has none: see CoverArea().
  static absl::StatusOr<Coverage> Of(const Graph& graph, const EditTarget& target);

  bool empty() const { return nodes.empty() && arcs.empty(); }

  std::vector<NodeIndex> nodes;
  std::vector<ArcIndex> arcs;
};

}  // namespace signpost
