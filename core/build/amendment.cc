#include "core/build/amendment.h"

#include <map>
#include <set>

#include "core/map/map_draft.h"
#include "core/map/terrain.h"
#include "core/map/validation.h"

namespace signpost {
namespace {

// The directions of a listed edge that are left.
struct Directions {
  bool forward = true;
  bool backward = true;
};

// Collects an Amendment's changes, and builds a new map from them and the rest of the old one.
class Amender {
 public:
  Amender(const BuiltMap& graph, Reservation* memory)
      : graph_(graph), node_gone_(graph.node_count()), draft_(memory) {
    if (graph.authored_grid() != nullptr) grid_ = *graph.authored_grid();
    draft_.parts() = graph.parts();
  }

  absl::Status Paint(const Amendment::Paint& paint) {
    std::optional<LinkRule>& link = draft_.parts().link_rule;
    std::optional<Grid>& grid = grid_ || !link ? grid_ : link->walls;
    if (!grid) return Invalid("the map has no grid to paint");
    std::optional<uint8_t> terrain = Grid::kWall;
    if (paint.cost) {
      SP_RETURN_IF_ERROR(CheckCost("cost", *paint.cost));
      terrain = FindOrAddTerrain(*grid, *paint.cost + 0.0);  // The sum turns -0 into 0.
      if (!terrain) return OverLimit("the grid has too many terrains to add another");
    }
    const std::set<NodeId> spared = grid_ && !paint.cost ? ListedCells() : std::set<NodeId>();
    for (const auto& [column, row] : paint.cells) {
      const std::optional<NodeId> cell =
          grid->CellAt({static_cast<double>(column), static_cast<double>(row)});
      if (!cell) {
        return Invalid("the cell {},{} is outside the grid, which is {} by {}", column, row,
                       grid->width, grid->height);
      }
      if (!spared.contains(*cell)) grid->cells[*cell] = *terrain;
    }
    grid->DropUnusedTerrains();
    return absl::OkStatus();
  }

  absl::Status Remove(const EditTarget& target) {
    SP_ASSIGN_OR_RETURN(const Coverage coverage, Coverage::Of(graph_, target));
    for (const NodeIndex node : coverage.nodes) {
      node_gone_[Raw(node)] = true;
      if (grid_ && grid_->HasCell(graph_.id(node))) grid_->cells[graph_.id(node)] = Grid::kWall;
    }
    constexpr size_t kBytesPerRemovedArc = 64;  // In edges_left_.
    SP_RETURN_IF_ERROR(draft_.reader_memory().Add(kBytesPerRemovedArc * coverage.arcs.size()));
    bool removed_any = !coverage.nodes.empty();
    for (const ArcIndex arc : coverage.arcs) {
      if (graph_.is_grid_step(arc) || graph_.edge(arc).is_link) continue;
      Directions& left = edges_left_[&graph_.edge(arc)];
      const bool is_forward = graph_.head(arc) == graph_.edge(arc).target;
      left = {left.forward && !is_forward, left.backward && is_forward};
      removed_any = true;
    }
    if (removed_any) return absl::OkStatus();
    return Invalid(
        "a step between two cells of a grid cannot be removed, and nor can a link that a rule "
        "made; close it with an edit, or remove a node");
  }

  absl::Status Move(const Amendment::Move& move) {
    SP_ASSIGN_OR_RETURN(const Coverage coverage, Coverage::Of(graph_, move.node));
    SP_RETURN_IF_ERROR(CheckPosition(move.position));
    if (coverage.nodes.size() != 1 || (grid_ && grid_->HasCell(graph_.id(coverage.nodes[0]))))
      return Invalid("it must name one node that is no cell of a grid");
    moved_[coverage.nodes[0]] = AsUploaded(move.position);
    if (move.stretch_edges) stretching_.insert(coverage.nodes[0]);
    return absl::OkStatus();
  }

  absl::Status AddNode(NodeSpec node) {
    if (node.position) node.position = AsUploaded(*node.position);
    if (grid_) {
      std::optional<NodeId> cell = node.id;
      if (!cell && node.position) cell = grid_->CellAt(*node.position);
      if (cell && grid_->HasCell(*cell) && !grid_->IsOpen(*cell) && !grid_->Open(*cell)) {
        return OverLimit("the grid has too many terrains to open a cell");
      }
    }
    added_names_.insert(node.note.name);
    return draft_.AddNode(node);
  }

  absl::Status AddEdge(const EdgeSpec& edge) { return draft_.AddEdge(edge); }

  // What is kept comes after what is added, so that errors number the added items from 0.
  absl::StatusOr<std::shared_ptr<const BuiltMap>> Build() && {
    absl::Status status;
    graph_.ForEachNode([&](const CanonicalMap::NodeView& node) {
      if (status.ok()) status = Keep(node);
    });
    SP_RETURN_IF_ERROR(status);
    for (const Edge& edge : graph_.listed_edges()) SP_RETURN_IF_ERROR(Keep(edge));
    std::erase_if(draft_.parts().floor_plan.depots, [this](const std::string& depot) {
      return node_gone_[Raw(graph_.FindName(depot))] && !added_names_.contains(depot);
    });
    if (grid_) {
      grid_->changed_passages.clear();
      grid_->DropUnusedTerrains();
    }
    draft_.spec().grid = std::move(grid_);
    return BuildMap(draft_, {.ray_caster = graph_.ray_caster(), .is_stored = true});
  }

 private:
  // Converts a user's position to the spec's coordinates, which on a grid with a frame are cells.
  // Rounding lets the middle of a cell name the cell.
  Position AsUploaded(const Position& given) const {
    if (!grid_ || !grid_->frame) return given;
    const Position cell = grid_->frame->ToCell(given);
    const auto rounded = [](double value) { return std::round(value * 1e6) / 1e6; };
    return {rounded(cell.x), rounded(cell.y), rounded(cell.z)};
  }

  // The cells of which the map says more than their terrain.
  std::set<NodeId> ListedCells() const {
    std::set<NodeId> cells;
    const auto add = [&](NodeId id) {
      if (graph_.authored_grid()->HasCell(id)) cells.insert(id);
    };
    graph_.ForEachNode([&](const CanonicalMap::NodeView& node) { add(node.id); });
    graph_.ForEachEdge([&](const CanonicalMap::EdgeView& edge) {
      add(edge.source);
      add(edge.target);
    });
    return cells;
  }

  // Returns nullopt for an edge that is to cost its new length.
  std::optional<double> KeptCost(const Edge& edge) const {
    const bool stretches =
        (stretching_.contains(edge.source) || stretching_.contains(edge.target)) &&
        graph_.has_position(edge.source) && graph_.has_position(edge.target) &&
        edge.cost == graph_.Length(edge.source, edge.target);
    return stretches ? std::nullopt : std::optional(edge.cost);
  }

  absl::Status Keep(const CanonicalMap::NodeView& node) {
    const NodeIndex index = graph_.FindId(node.id);
    if (node_gone_[Raw(index)]) return absl::OkStatus();
    NodeSpec kept{node.id, node.position, node.move_mod, node.note};
    if (moved_.contains(index)) kept.position = moved_[index];
    for (const Alias& alias : node.aliases) kept.aliases.push_back(alias.name);
    return draft_.AddNode(std::move(kept));
  }

  absl::Status Keep(const Edge& edge) {
    const auto found = edges_left_.find(&edge);
    Directions left = found == edges_left_.end() ? Directions() : found->second;
    left.backward &= !edge.one_way;
    if (edge.is_link || node_gone_[Raw(edge.source)] || node_gone_[Raw(edge.target)] ||
        (!left.forward && !left.backward))
      return absl::OkStatus();
    return draft_.AddEdge({.source = graph_.id(left.forward ? edge.source : edge.target),
                           .target = graph_.id(left.forward ? edge.target : edge.source),
                           .cost = KeptCost(edge),
                           .one_way = left.forward != left.backward,
                           .note = graph_.note(edge)});
  }

  const BuiltMap& graph_;
  std::optional<Grid> grid_;
  std::vector<bool> node_gone_;
  std::map<NodeIndex, Position> moved_;
  std::set<NodeIndex> stretching_;
  std::set<std::string> added_names_;
  std::map<const Edge*, Directions> edges_left_;
  MapDraft draft_;
};

}  // namespace

absl::StatusOr<std::shared_ptr<const BuiltMap>> Amend(const BuiltMap& graph,
                                                      const Amendment& amendment,
                                                      Reservation* memory) {
  // The grid is copied, and it may be far larger than the nodes on it.
  if (const Grid* grid = graph.source_grid(); grid != nullptr && memory != nullptr)
    SP_RETURN_IF_ERROR(memory->Grow(grid->cells.size(), "the map"));
  Amender amender(graph, memory);
  for (size_t i = 0; i < amendment.paint.size(); ++i) {
    SP_RETURN_IF_ERROR(At(fmt::format("paint[{}]", i), amender.Paint(amendment.paint[i])));
  }
  for (size_t i = 0; i < amendment.remove.size(); ++i) {
    SP_RETURN_IF_ERROR(At(fmt::format("remove[{}]", i), amender.Remove(amendment.remove[i])));
  }
  for (size_t i = 0; i < amendment.move.size(); ++i) {
    SP_RETURN_IF_ERROR(At(fmt::format("move_nodes[{}]", i), amender.Move(amendment.move[i])));
  }
  for (const NodeSpec& node : amendment.add_nodes) SP_RETURN_IF_ERROR(amender.AddNode(node));
  for (const EdgeSpec& edge : amendment.add_edges) SP_RETURN_IF_ERROR(amender.AddEdge(edge));
  return std::move(amender).Build();
}

}  // namespace signpost
