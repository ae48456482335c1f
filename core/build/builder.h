#pragma once

#include <absl/container/flat_hash_map.h>

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/base/memory_budget.h"
#include "core/base/reader_memory.h"
#include "core/base/status.h"
#include "core/graph/graph.h"
#include "core/map/account.h"

namespace signpost {

// The members of the two specs have defaults, so callers name only what they set.
struct NodeSpec {
  std::optional<NodeId> id{};  // Derived from the name if absent.
  std::optional<Position> position{};
  double move_mod = 0;
  Note note{};
  uint32_t line = 0;  // In the source file, for errors; 0 if there is none.
  std::vector<std::string> aliases{};
};

// An edge's end as a file may give it: text that is an id if a node has that id, and otherwise a
// name. Protobuf's JSON writes ids as strings.
struct IdOrName {
  std::string text;
};
using EdgeEnd = std::variant<NodeId, std::string, IdOrName>;

struct EdgeSpec {
  EdgeEnd source;
  EdgeEnd target;
  std::optional<double> cost{};  // The edge's length if absent; 1 on a map without positions.
  bool one_way = false;
  Note note{};
  uint32_t line = 0;
};

// Collects the parts of a map in any order, validates them, and makes the canonical Graph.
//
//   GraphBuilder builder;
//   SP_RETURN_IF_ERROR(builder.AddNode({.id = 1}));
//   SP_RETURN_IF_ERROR(builder.AddNode({.id = 2}));
//   SP_RETURN_IF_ERROR(builder.AddEdge({.source = 1, .target = 2, .cost = 3}));
//   SP_ASSIGN_OR_RETURN(auto graph, std::move(builder).Build());
class GraphBuilder {
 public:
  // Errors start with `file_name` and the item's line, if they are given.
  // The builder grows `memory`, if given, to what the map will need at its peak, or else fails.
  explicit GraphBuilder(std::string file_name = "", Reservation* memory = nullptr);

  // About the most memory that it takes to build such a graph and to put it into service.
  static size_t PeakBytesOf(const Graph& graph);

  // A node with the id of a grid cell, or with no id and a cell's position, adds its name, tags or
  // move_mod to that cell.
  absl::Status AddNode(NodeSpec node);
  absl::Status AddEdge(EdgeSpec edge);
  absl::Status AddProfile(Profile profile);
  void SetGrid(Grid grid) { graph_->grid_ = std::move(grid); }
  void SetUpAxis(UpAxis axis) { graph_->up_axis_ = axis; }
  // Positions are then longitude, latitude and height, and lengths are in metres.
  void SetGeographic() { geographic_ = true; }
  absl::Status SetFloorPlan(FloorPlan plan);
  absl::Status SetLinkRule(LinkRule rule);
  std::optional<LinkRule> TakeLinkRule() { return std::exchange(graph_->link_rule_, std::nullopt); }
  // The grid then gives waypoints for an agent of this width, instead of a node for each cell.
  void MakeWaypoints(double agent_width) { waypoint_width_ = agent_width; }
  // Build() then refuses tags, and names that identify nodes, which differ only in letter case.
  // It is for uploads: a stored map must load whatever its spelling.
  void QuestionLetterCase() { questions_letter_case_ = true; }
  // For a stored map, which must open even if it would now be refused as an upload.
  void SetStored() { is_stored_ = true; }
  // The files that the lines of the nodes, and of the edges, are in.
  void SetFileNames(std::string nodes, std::string edges) {
    file_name_ = std::move(nodes);
    edge_file_name_ = std::move(edges);
  }
  // For what a reader holds while it adds to the builder, and has freed before Build().
  ReaderMemory& reader_memory() { return reader_memory_; }

  // What the readers say of how they read their files. It lasts through Build().
  Account& account() { return account_; }

  absl::StatusOr<std::shared_ptr<const Graph>> Build() &&;

 private:
  enum class EndKind : uint8_t { kId, kName, kIdOrName };

  struct PendingNode {
    NodeId id;
    Position position;  // x is NaN if absent.
    double move_mod;
    uint32_t note;
    uint32_t line;
    uint32_t ordinal;
    bool has_own_id;
  };
  struct PendingEdge {
    int64_t source;  // An id, or an index into end_names_.
    int64_t target;
    double cost;  // NaN if absent.
    uint32_t note;
    uint32_t line;
    EndKind source_kind;
    EndKind target_kind;
    bool one_way;
  };

  std::string Where(std::string_view list, size_t ordinal, uint32_t line) const;
  std::string Where(const PendingNode& node) const;
  uint32_t Intern(Note note);
  std::pair<int64_t, EndKind> Intern(EdgeEnd end);

  // For a map with this many more nodes and edges than have been added.
  absl::Status Reserve(size_t cells, size_t steps);
  // For memory that the builder holds beside its nodes and edges.
  absl::Status ReserveScratch(size_t bytes);
  void NameCellsByPosition();
  absl::Status SortNodes();
  absl::Status MergeGridCells();
  absl::Status PlaceNodes();
  absl::Status Project();

  absl::Status PlaceEdges();
  // These two are in builder_names.cc.
  absl::Status PlaceNames();
  static absl::Status RepeatedName(std::string_view place, std::string_view name, uint32_t other);
  // These three are in builder_letter_case.cc.
  absl::Status CheckLetterCase();
  absl::Status CheckCaseOfTags() const;
  absl::Status CheckCaseOfNodeNames() const;
  // These two are in builder_rules.cc.
  absl::Status OpenTheFloor();
  absl::Status PlaceLinks();
  absl::Status CheckCostsOf(const Profile& profile) const;
  absl::StatusOr<Edge> Resolve(const PendingEdge& edge) const;
  absl::StatusOr<NodeIndex> Resolve(std::string_view field, int64_t end, EndKind kind) const;

  std::string file_name_;
  std::string edge_file_name_;
  Account account_;
  Reservation* memory_;
  ReaderMemory reader_memory_{memory_};
  size_t text_bytes_ = 0;  // Of names and tags, with what holds them.
  size_t reserved_ = 0;
  bool geographic_ = false;
  bool questions_letter_case_ = false;
  bool is_stored_ = false;
  std::optional<double> waypoint_width_;
  std::vector<std::pair<NodeId, NodeId>> waypoint_links_;
  uint32_t added_nodes_ = 0;
  std::shared_ptr<Graph> graph_;
  Array<size_t, PendingNode> nodes_;
  Array<size_t, PendingEdge> edges_;
  std::vector<std::pair<std::string, uint32_t>> aliases_;  // With the ordinals of their nodes.
  absl::flat_hash_map<std::pair<std::vector<std::string>, double>, uint32_t> unnamed_notes_;
  std::vector<std::string> end_names_;
  absl::flat_hash_map<std::string, int64_t> end_name_indexes_;
};

}  // namespace signpost
