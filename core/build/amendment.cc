#include "core/build/amendment.h"

#include <map>
#include <set>

#include "core/map/validation.h"

namespace signpost {
namespace {

// The directions of a listed edge that are left.
struct Directions {
  bool forward = true;
  bool backward = true;
};

class Amender {
 public:
  Amender(const Graph& graph, Reservation* memory)
      : graph_(graph),
        grid_(graph.source_grid() != nullptr ? std::optional(*graph.source_grid()) : std::nullopt),
        node_gone_(graph.node_count()),
        builder_("", memory) {
    builder_.SetStored();
  }

  absl::Status Remove(const EditTarget& target) {
    SP_ASSIGN_OR_RETURN(const Coverage coverage, Coverage::Of(graph_, target));
    for (const NodeIndex node : coverage.nodes) {
      node_gone_[Raw(node)] = true;
      if (grid_ && grid_->HasCell(graph_.id(node))) grid_->cells[graph_.id(node)] = Grid::kWall;
    }
    constexpr size_t kBytesARemovedArc = 64;  // In edges_left_.
    SP_RETURN_IF_ERROR(builder_.reader_memory().Add(kBytesARemovedArc * coverage.arcs.size()));
    bool removed_any = !coverage.nodes.empty();
    for (const ArcIndex arc : coverage.arcs) {
      if (graph_.is_grid_step(arc) || graph_.edge(arc).is_link) continue;
      Directions& left = edges_left_[&graph_.edge(arc)];
      (graph_.head(arc) == graph_.edge(arc).target ? left.forward : left.backward) = false;
      removed_any = true;
    }
    if (removed_any) return absl::OkStatus();
    return Invalid(
        "a step between two cells of a grid cannot be removed, and nor can a link that a rule "
        "made; close it with an edit, or remove a node");
  }

  absl::Status Move(const EditTarget& target, const Position& position) {
    SP_ASSIGN_OR_RETURN(const Coverage coverage, Coverage::Of(graph_, target));
    SP_RETURN_IF_ERROR(CheckPosition(position));
    if (coverage.nodes.size() != 1 || (grid_ && grid_->HasCell(graph_.id(coverage.nodes[0]))))
      return Invalid("it must name one node that is no cell of a grid");
    moved_[coverage.nodes[0]] = AsUploaded(position);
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
    return builder_.AddNode(node);
  }

  absl::Status AddEdge(const EdgeSpec& edge) { return builder_.AddEdge(edge); }

  // What is kept comes after what is added, so that errors number the added items from 0.
  absl::StatusOr<std::shared_ptr<const Graph>> Build() && {
    for (const NodeIndex node : graph_.nodes()) {
      if (node_gone_[Raw(node)] || graph_.is_implied(node)) continue;
      NodeSpec kept{
          .id = graph_.id(node), .move_mod = graph_.move_mod(node), .note = graph_.note(node)};
      kept.position = moved_.contains(node) ? moved_[node] : graph_.source_position(node);
      for (const Alias& alias : graph_.aliases(node)) kept.aliases.push_back(alias.name);
      SP_RETURN_IF_ERROR(builder_.AddNode(std::move(kept)));
    }
    for (const Edge& edge : graph_.listed_edges()) SP_RETURN_IF_ERROR(Keep(edge));
    for (const Profile& profile : graph_.profiles())
      SP_RETURN_IF_ERROR(builder_.AddProfile(profile));
    builder_.SetUpAxis(graph_.up_axis());
    if (graph_.geographic()) builder_.SetGeographic();
    if (graph_.link_rule()) SP_RETURN_IF_ERROR(builder_.SetLinkRule(*graph_.link_rule()));
    if (graph_.open_floor()) builder_.MakeWaypoints(graph_.open_floor()->agent_width());
    FloorPlan plan = graph_.floor_plan();
    std::erase_if(plan.depots, [this](const std::string& depot) {
      return node_gone_[Raw(graph_.FindName(depot))] && !added_names_.contains(depot);
    });
    SP_RETURN_IF_ERROR(builder_.SetFloorPlan(std::move(plan)));
    if (grid_) {
      grid_->changed_passages.clear();
      grid_->DropUnusedTerrains();
      builder_.SetGrid(*std::move(grid_));
    }
    return std::move(builder_).Build();
  }

 private:
  // On a grid with a frame, that is in cells. Rounding lets the middle of a cell name the cell.
  Position AsUploaded(const Position& given) const {
    if (!grid_ || !grid_->frame) return given;
    const Position cell = grid_->frame->ToCell(given);
    const auto rounded = [](double value) { return std::round(value * 1e6) / 1e6; };
    return {rounded(cell.x), rounded(cell.y), rounded(cell.z)};
  }

  absl::Status Keep(const Edge& edge) {
    const auto found = edges_left_.find(&edge);
    Directions left = found == edges_left_.end() ? Directions() : found->second;
    left.backward &= !edge.one_way;
    if (edge.is_link || node_gone_[Raw(edge.source)] || node_gone_[Raw(edge.target)] ||
        (!left.forward && !left.backward))
      return absl::OkStatus();
    return builder_.AddEdge({.source = graph_.id(left.forward ? edge.source : edge.target),
                             .target = graph_.id(left.forward ? edge.target : edge.source),
                             .cost = edge.cost,
                             .one_way = left.forward != left.backward,
                             .note = graph_.note(edge)});
  }

  const Graph& graph_;
  std::optional<Grid> grid_;
  std::vector<bool> node_gone_;
  std::map<NodeIndex, Position> moved_;
  std::set<std::string> added_names_;
  std::map<const Edge*, Directions> edges_left_;
  GraphBuilder builder_;
};

}  // namespace

absl::StatusOr<std::shared_ptr<const Graph>> Amend(const Graph& graph, const Amendment& amendment,
                                                   Reservation* memory) {
  // The grid is copied, and it may be far larger than the nodes on it.
  if (const Grid* grid = graph.source_grid(); grid != nullptr && memory != nullptr)
    SP_RETURN_IF_ERROR(memory->Require(memory->bytes() + grid->cells.size(), "the map"));
  Amender amender(graph, memory);
  for (size_t i = 0; i < amendment.remove.size(); ++i) {
    SP_RETURN_IF_ERROR(At(fmt::format("remove[{}]", i), amender.Remove(amendment.remove[i])));
  }
  for (size_t i = 0; i < amendment.move.size(); ++i) {
    SP_RETURN_IF_ERROR(At(fmt::format("move_nodes[{}]", i),
                          amender.Move(amendment.move[i].first, amendment.move[i].second)));
  }
  for (const NodeSpec& node : amendment.add_nodes) SP_RETURN_IF_ERROR(amender.AddNode(node));
  for (const EdgeSpec& edge : amendment.add_edges) SP_RETURN_IF_ERROR(amender.AddEdge(edge));
  return std::move(amender).Build();
}

}  // namespace signpost
