// BuildMap(): takes the steps of steps.h in order, and moves their results into the graph.
#include <algorithm>
#include <cmath>
#include <tuple>

#include "core/base/text.h"
#include "core/build/steps.h"
#include "core/graph/ticks.h"
#include "core/map/projection.h"
#include "core/map/validation.h"

namespace signpost {
namespace {

// Whether the costs are so close together that their ticks fit, however long a route is.
bool HasModestCosts(const Graph& graph) {
  const auto modest = [](double cost) { return cost == 0 || (cost >= 1e-3 && cost <= 1e9); };
  for (const NodeIndex node : graph.nodes()) {
    if (graph.move_mod(node) > 0.999 && !graph.closed(node)) return false;
  }
  return std::ranges::all_of(graph.edges(), modest, &Edge::cost);
}

// Fails if the graph cannot be routed on for this profile.
absl::Status CheckCostsOf(const Profile& profile, const std::shared_ptr<const Graph>& graph,
                          bool is_stored) {
  const std::optional<OpenFloor>& floor = graph->open_floor();
  if (graph->grid() && profile.width > kMaxAgentCells) {
    return OverLimit("width is {}; on a grid the limit is {} cells", profile.width, kMaxAgentCells);
  }
  if (floor && !is_stored && profile.width > std::max(1.0, std::ceil(floor->agent_width()))) {
    return Invalid(
        "width is {}, but the waypoints are for an agent {} wide; upload a map of waypoints for "
        "each width, or serve the grid itself",
        profile.width, floor->agent_width());
  }
  if (graph->has_surface() && profile.width > 2 * graph->ground()->surface().agent_radius()) {
    return Invalid(
        "width is {}, but the surface is for an agent of radius {}; a surface has one size of "
        "agent, so upload one for each",
        profile.width, graph->ground()->surface().agent_radius());
  }
  if (profile.tag_factors.empty() && HasModestCosts(*graph)) return absl::OkStatus();
  // Width only closes arcs, so the range of the costs can be checked without working it out.
  return TickScale::Choose(Costs(graph, {"", profile.avoid_tags, profile.tag_factors})).status();
}

}  // namespace

// The one class that writes a Graph's members.
class GraphBuilder {
 public:
  GraphBuilder(MapDraft& draft, const BuildOptions& options)
      : draft_(draft), spec_(draft.spec()), options_(options) {}

  absl::StatusOr<std::shared_ptr<const BuiltMap>> Build() && {
    draft_.reader_memory().Release();
    SP_RETURN_IF_ERROR(spec_.CheckParts());
    SP_RETURN_IF_ERROR(draft_.ReserveScratch(spec_.parts.BytesToBuild()));
    SP_RETURN_IF_ERROR(spec_.parts.surface ? ExpandSurface() : ExpandGrid());
    SP_RETURN_IF_ERROR(OrderNodes(spec_));
    CopyNodes();
    SP_RETURN_IF_ERROR(Project());
    SP_RETURN_IF_ERROR(IndexNames(spec_, map_->aliases_, map_->names_));
    SP_RETURN_IF_ERROR(CheckDepots());
    if (options_.check_letter_case)
      SP_RETURN_IF_ERROR(CheckLetterCase(spec_, *map_, draft_.account()));
    TakeOverSpec();
    SP_ASSIGN_OR_RETURN(map_->edges_, ResolveEdges(spec_, *map_, map_->grid_edge_count_));
    SP_RETURN_IF_ERROR(Link());
    SortListedEdges();
    map_->BuildArcs();
    SP_RETURN_IF_ERROR(CheckCostsOf({}, map_, options_.is_stored));
    for (const Profile& profile : map_->profiles())
      SP_RETURN_IF_ERROR(
          At("profile " + Quote(profile.name), CheckCostsOf(profile, map_, options_.is_stored)));
    return std::move(map_);
  }

 private:
  absl::Status ExpandSurface() {
    SP_ASSIGN_OR_RETURN(surface_, PrepareSurface(draft_));
    SP_ASSIGN_OR_RETURN(corners_, PlaceCorners(*surface_, draft_, map_->authored_positions_));
    return absl::OkStatus();
  }

  // Turns the grid into waypoints, or else makes room for its cells and steps.
  absl::Status ExpandGrid() {
    NameCellsByPosition(spec_);
    if (spec_.grid) map_->frame_ = spec_.grid->frame;
    if (spec_.parts.waypoint_width) {
      SP_ASSIGN_OR_RETURN(Waypoints waypoints, PlaceWaypoints(draft_));
      map_->open_floor_ = std::move(waypoints.floor);
      waypoint_links_ = std::move(waypoints.links);
      SP_ASSIGN_OR_RETURN(Ground ground, GroundOfWaypoints(*map_->open_floor_, draft_));
      map_->ground_ = std::make_unique<Ground>(std::move(ground));
    } else if (const std::optional<Grid>& grid = spec_.grid) {
      const size_t cells = grid->cells.size() - std::ranges::count(grid->cells, Grid::kWall);
      if (cells > kMaxNodes) return TooMany(kMaxNodes, "node");
      size_t& steps = map_->grid_edge_count_;
      grid->ForEachStep([&steps](NodeId, NodeId, double) { ++steps; });
      SP_RETURN_IF_ERROR(draft_.ReserveScratch(2 * grid->cells.size(), cells, steps));
      spec_.nodes.reserve(spec_.nodes.size() + cells);
    }
    return absl::OkStatus();
  }

  void CopyNodes() {
    const auto copy_if_any = [this](auto& column, auto member, const auto& present) {
      if (std::ranges::none_of(spec_.nodes, present, member)) return;
      column.resize(spec_.nodes.size());
      std::ranges::transform(spec_.nodes, column.begin(), member);
    };
    copy_if_any(map_->ids_, &MapSpec::Node::id, [](NodeId) { return true; });
    copy_if_any(map_->positions_, &MapSpec::Node::position,
                [](const Position& position) { return !std::isnan(position.x); });
    copy_if_any(map_->move_mods_, &MapSpec::Node::move_mod, [](double mod) { return mod != 0; });
    copy_if_any(map_->node_notes_, &MapSpec::Node::note, [](uint32_t note) { return note != 0; });
    map_->id_lookup_ = IdLookup(map_->ids_);
  }

  // Turns the degrees of a geographic map into metres.
  absl::Status Project() {
    spec_.parts.geographic &= map_->has_positions();
    if (!spec_.parts.geographic) return absl::OkStatus();
    if (spec_.grid || map_->open_floor_ || spec_.parts.up_axis != UpAxis::kZ)
      return Invalid("a geographic map has no grid, and its up axis is z");
    SP_RETURN_IF_ERROR(draft_.ReserveScratch(map_->positions_.bytes()));
    map_->degrees_ = map_->positions_;
    map_->projection_ = std::make_unique<Projection>(map_->degrees_);
    for (const NodeIndex node : map_->nodes()) {
      if (!map_->has_position(node)) continue;
      const absl::StatusOr<Position> metres = map_->FromGiven(map_->degrees_[node]);
      if (!metres.ok()) return At(spec_.Where(spec_.nodes[Raw(node)]), metres.status());
      map_->positions_[node] = *metres;
    }
    return absl::OkStatus();
  }

  absl::Status CheckDepots() const {
    for (const std::string& depot : spec_.parts.floor_plan.depots) {
      if (map_->FindName(depot) == kNoNode)
        return Invalid("floor_plan: the depot {} is not a node{}", Quote(depot),
                       map_->NameHint(depot));
    }
    return absl::OkStatus();
  }

  // Frees the spec's nodes, and moves all but its edges into the map.
  void TakeOverSpec() {
    spec_.nodes = decltype(spec_.nodes)();
    map_->notes_ = std::move(spec_.notes);
    map_->grid_ = std::move(spec_.grid);
    map_->ray_caster_ = options_.ray_caster;
    MapParts& parts = map_->parts_;
    parts = std::move(spec_.parts);
    std::ranges::sort(parts.profiles, {}, &Profile::name);
    map_->profiles_ = parts.profiles;
    map_->up_axis_ = parts.up_axis;

    const FloorPlan& plan = parts.floor_plan;
    if (plan.floors.empty()) return;
    // A layout never has more cross-aisles than racks.
    map_->layout_ = {{plan.depots.begin(), plan.depots.end()}, {}, plan.shape_count()};
    for (const FloorPlan::Floor& floor : plan.floors) {
      for (const FloorPlan::Label& label : floor.labels)
        map_->layout_->labels.push_back(label.text);
    }
  }

  absl::Status Link() {
    if (surface_) {
      SP_ASSIGN_OR_RETURN(Ground ground, LinkCorners(*std::move(surface_), std::move(corners_),
                                                     *map_, draft_, map_->edges_));
      map_->ground_ = std::make_unique<Ground>(std::move(ground));
      return absl::OkStatus();
    }
    const std::optional<LinkRule>& rule = map_->parts_.link_rule;
    if (!rule && !map_->open_floor_) return absl::OkStatus();
    if (map_->grid_)
      return Invalid(
          "link: a grid's cells are linked already; to have a grid only block sight, put it inside "
          "\"link\"");
    if (!map_->has_positions()) return Invalid("link: the nodes have no positions");
    MeshSight mesh;
    if (rule) {
      SP_ASSIGN_OR_RETURN(mesh, MakeMeshSight(*rule, options_.ray_caster));
      map_->link_sight_ = MakeWallSight(*rule, map_->up_axis_, mesh);
    }
    return AddLinks(rule, mesh, waypoint_links_, *map_, draft_, map_->edges_);
  }

  void SortListedEdges() {
    const auto key = [notes = map_->notes_.data()](const Edge& edge) {
      return std::tie(edge.source, edge.target, edge.cost, edge.one_way, notes[edge.note],
                      edge.is_link);
    };
    std::ranges::sort(std::span(map_->edges_).subspan(map_->grid_edge_count_), {}, key);
  }

  MapDraft& draft_;
  MapSpec& spec_;
  const BuildOptions& options_;
  std::shared_ptr<BuiltMap> map_{new BuiltMap};
  std::vector<std::pair<NodeId, NodeId>> waypoint_links_;
  std::optional<Surface> surface_;
  std::vector<Corner> corners_;
};

absl::StatusOr<std::shared_ptr<const BuiltMap>> BuildMap(MapSpec spec, const BuildOptions& options,
                                                         Reservation* memory) {
  MapDraft draft(memory);
  draft.spec() = std::move(spec);
  return BuildMap(draft, options);
}

absl::StatusOr<std::shared_ptr<const BuiltMap>> BuildMap(MapDraft& draft,
                                                         const BuildOptions& options) {
  return GraphBuilder(draft, options).Build();
}

}  // namespace signpost
