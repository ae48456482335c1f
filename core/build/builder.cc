#include "core/build/builder.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

#include "core/base/text.h"
#include "core/graph/ticks.h"
#include "core/map/geometry.h"
#include "core/map/hash.h"
#include "core/map/validation.h"

namespace signpost {
namespace {

constexpr double kAbsent = std::numeric_limits<double>::quiet_NaN();

// Negative zero would give one map two hashes.
double Canonical(double value) { return value == 0 ? 0 : value; }

std::string Describe(const EdgeEnd& end) {
  if (const auto* id = std::get_if<NodeId>(&end)) return std::to_string(*id);
  if (const auto* name = std::get_if<std::string>(&end)) return Quote(*name);
  return Quote(std::get<IdOrName>(end).text);
}

absl::Status CheckAndNormalize(NodeSpec& node) {
  if (!node.id && node.note.name.empty()) return Invalid("a node needs an id or a name");
  if (node.position) SP_RETURN_IF_ERROR(CheckPosition(*node.position));
  SP_RETURN_IF_ERROR(CheckMoveMod(node.move_mod));
  for (const std::string& alias : node.aliases) SP_RETURN_IF_ERROR(CheckWord("an alias", alias));
  return CheckAndNormalize(node.note);
}

absl::Status CheckAndNormalize(EdgeSpec& edge) {
  if (edge.cost) SP_RETURN_IF_ERROR(CheckCost("cost", *edge.cost));
  return CheckAndNormalize(edge.note);
}

// The graph, its costs and its encoding; or before those, the pending items while their list grows.
size_t PeakBytes(size_t nodes, size_t steps, size_t listed_edges) {
  return 112 * nodes + 66 * steps + 104 * listed_edges;
}

// Whether the costs are so close together that their ticks fit, however long a route is.
bool HasModestCosts(const Graph& graph) {
  const auto modest = [](double cost) { return cost == 0 || (cost >= 1e-3 && cost <= 1e9); };
  for (const NodeIndex node : graph.nodes()) {
    if (graph.move_mod(node) > 0.999 && !graph.closed(node)) return false;
  }
  return std::ranges::all_of(graph.edges(), modest, &Edge::cost);
}

absl::Status TooMany(size_t limit, std::string_view noun) {
  return OverLimit("the map has more than {}, which is the limit", Count(limit, noun));
}

}  // namespace

size_t GraphBuilder::PeakBytesOf(const Graph& graph) {
  return std::max(
      PeakBytes(graph.node_count(), graph.grid_edge_count(), graph.listed_edges().size()),
      graph.bytes() * 3 / 2);
}

GraphBuilder::GraphBuilder(std::string file_name, Reservation* memory)
    : file_name_(std::move(file_name)),
      edge_file_name_(file_name_),
      memory_(memory),
      graph_(new Graph) {
  graph_->notes_.emplace_back();
}

absl::Status GraphBuilder::Reserve(size_t cells, size_t steps) {
  const size_t bytes = PeakBytes(nodes_.size() + cells, steps, edges_.size()) + text_bytes_;
  if (memory_ == nullptr || bytes <= reserved_) return absl::OkStatus();
  const size_t growth = bytes - reserved_ + 65'536;
  SP_RETURN_IF_ERROR(memory_->Require(memory_->bytes() + growth,
                                      cells > 0 ? "the map" : "the part of the map read so far"));
  reserved_ += growth;
  return absl::OkStatus();
}

absl::Status GraphBuilder::ReserveScratch(size_t bytes) {
  text_bytes_ += bytes;
  return Reserve(0, 0);
}

absl::Status GraphBuilder::SetFloorPlan(FloorPlan plan) {
  SP_RETURN_IF_ERROR(At("floor_plan", CheckFloorPlan(plan)));
  graph_->floor_plan_ = std::move(plan);
  return absl::OkStatus();
}

absl::Status GraphBuilder::AddNode(NodeSpec node) {
  SP_RETURN_IF_ERROR(Reserve(0, 0));
  if (nodes_.size() == kMaxNodes) return TooMany(kMaxNodes, "node");
  if (const absl::Status status = CheckAndNormalize(node); !status.ok()) {
    std::string place = Where("nodes", nodes_.size(), node.line);
    if (node.id) place += fmt::format(" (id {})", *node.id);
    if (!node.note.name.empty()) place += fmt::format(" ({})", Quote(node.note.name));
    return At(place, status);
  }
  if (aliases_.size() + node.aliases.size() > kMaxAliases)
    return TooMany(kMaxAliases, "alias name");
  for (std::string& alias : node.aliases) {
    text_bytes_ += 256 + 3 * alias.size();
    aliases_.emplace_back(std::move(alias), nodes_.size());
  }
  const Position position = node.position.value_or(Position{kAbsent, 0, 0});
  nodes_.push_back({
      .id = node.id ? *node.id : IdFromName(node.note.name),
      .position = {Canonical(position.x), Canonical(position.y), Canonical(position.z)},
      .move_mod = Canonical(std::min(node.move_mod, 1.0)),
      .note = Intern(std::move(node.note)),
      .line = node.line,
      .ordinal = added_nodes_++,
      .has_own_id = node.id.has_value(),
  });
  return absl::OkStatus();
}

absl::Status GraphBuilder::AddEdge(EdgeSpec edge) {
  SP_RETURN_IF_ERROR(Reserve(0, 0));
  if (edges_.size() == kMaxEdges) return TooMany(kMaxEdges, "edge");
  if (const absl::Status status = CheckAndNormalize(edge); !status.ok()) {
    return At(fmt::format("{} ({} to {})", Where("edges", edges_.size(), edge.line),
                          Describe(edge.source), Describe(edge.target)),
              status);
  }
  const auto [source, source_kind] = Intern(std::move(edge.source));
  const auto [target, target_kind] = Intern(std::move(edge.target));
  edges_.push_back({source, target, Canonical(edge.cost.value_or(kAbsent)),
                    Intern(std::move(edge.note)), edge.line, source_kind, target_kind,
                    edge.one_way});
  return absl::OkStatus();
}

absl::Status GraphBuilder::AddProfile(Profile profile) {
  std::vector<Profile>& profiles = graph_->profiles_;
  if (profiles.size() == kMaxProfiles) return TooMany(kMaxProfiles, "profile");
  const std::string place = Where("profiles", profiles.size(), 0);
  SP_RETURN_IF_ERROR(At(place, CheckAndNormalize(profile)));
  if (std::ranges::count(profiles, profile.name, &Profile::name) > 0) {
    return Invalid("{}: there are two profiles named {}", place, Quote(profile.name));
  }
  profiles.push_back(std::move(profile));
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<const Graph>> GraphBuilder::Build() && {
  reader_memory_.Release();
  if (graph_->grid_) graph_->frame_ = graph_->grid_->frame;
  if (graph_->frame_) SP_RETURN_IF_ERROR(At("frame", CheckFrame(*graph_->frame_)));
  SP_RETURN_IF_ERROR(OpenTheFloor());
  if (const std::optional<Grid>& grid = graph_->grid_) {
    const size_t cells = grid->cells.size() - std::ranges::count(grid->cells, Grid::kWall);
    if (cells > kMaxNodes) return TooMany(kMaxNodes, "node");
    grid->ForEachStep([&](NodeId, NodeId, double) { ++graph_->grid_edge_count_; });
    text_bytes_ += 2 * grid->cells.size();
    SP_RETURN_IF_ERROR(Reserve(cells, graph_->grid_edge_count_));
    nodes_.reserve(nodes_.size() + cells);
  }
  NameCellsByPosition();
  SP_RETURN_IF_ERROR(SortNodes());
  SP_RETURN_IF_ERROR(MergeGridCells());
  SP_RETURN_IF_ERROR(PlaceNodes());
  SP_RETURN_IF_ERROR(Project());
  SP_RETURN_IF_ERROR(PlaceNames());
  SP_RETURN_IF_ERROR(CheckLetterCase());
  nodes_ = decltype(nodes_)();
  SP_RETURN_IF_ERROR(PlaceEdges());
  std::ranges::sort(graph_->profiles_, {}, &Profile::name);
  graph_->BuildArcs();
  SP_RETURN_IF_ERROR(CheckCostsOf({}));
  for (const Profile& profile : graph_->profiles_)
    SP_RETURN_IF_ERROR(At("profile " + Quote(profile.name), CheckCostsOf(profile)));
  return std::move(graph_);
}

absl::Status GraphBuilder::CheckCostsOf(const Profile& profile) const {
  if (graph_->grid_ && profile.width > kMaxAgentCells) {
    return OverLimit("width is {}; on a grid the limit is {} cells", profile.width, kMaxAgentCells);
  }
  if (graph_->open_floor_ && !is_stored_ &&
      profile.width > std::max(1.0, std::ceil(graph_->open_floor_->agent_width()))) {
    return Invalid(
        "width is {}, but the waypoints are for an agent {} wide; upload a map of waypoints for "
        "each width, or serve the grid itself",
        profile.width, graph_->open_floor_->agent_width());
  }
  if (profile.tag_factors.empty() && HasModestCosts(*graph_)) return absl::OkStatus();
  // Width only closes arcs, so the range of the costs can be checked without working it out.
  return TickScale::Choose(Costs(graph_, {"", profile.avoid_tags, profile.tag_factors})).status();
}

std::string GraphBuilder::Where(std::string_view list, size_t ordinal, uint32_t line) const {
  const std::string& file = list == "edges" ? edge_file_name_ : file_name_;
  if (file.empty()) return fmt::format("{}[{}]", list, ordinal);
  if (line == 0) return fmt::format("{}: {}[{}]", file, list, ordinal);
  return fmt::format("{}:{}: {}[{}]", file, line, list, ordinal);
}

std::string GraphBuilder::Where(const PendingNode& node) const {
  return Where("nodes", node.ordinal, node.line);
}

uint32_t GraphBuilder::Intern(Note note) {
  if (note.empty()) return 0;
  const auto index = static_cast<uint32_t>(graph_->notes_.size());
  if (note.name.empty()) {
    const auto [known, added] = unnamed_notes_.try_emplace({note.tags, note.width}, index);
    if (!added) return known->second;
  }
  text_bytes_ += 3 * (sizeof(Note) + note.name.size()) + 64;
  for (const std::string& tag : note.tags) text_bytes_ += 3 * (sizeof(std::string) + tag.size());
  graph_->notes_.push_back(std::move(note));
  return index;
}

std::pair<int64_t, GraphBuilder::EndKind> GraphBuilder::Intern(EdgeEnd end) {
  if (const auto* id = std::get_if<NodeId>(&end)) return {*id, EndKind::kId};
  auto* loose = std::get_if<IdOrName>(&end);
  if (loose != nullptr) {
    // Only an integer's own spelling can be an id: "007" is a name.
    const std::optional<int64_t> id = ParseInteger(loose->text);
    if (id && std::to_string(*id) == loose->text) return {*id, EndKind::kIdOrName};
  }
  std::string& name = loose != nullptr ? loose->text : std::get<std::string>(end);
  const auto [known, added] = end_name_indexes_.try_emplace(name, std::ssize(end_names_));
  if (added) {
    text_bytes_ += 4 * (sizeof(std::string) + name.size());
    end_names_.push_back(std::move(name));
  }
  return {known->second, EndKind::kName};
}

void GraphBuilder::NameCellsByPosition() {
  if (!graph_->grid_) return;
  for (PendingNode& node : nodes_) {
    if (!node.has_own_id) node.id = graph_->grid_->CellAt(node.position).value_or(node.id);
  }
}

absl::Status GraphBuilder::SortNodes() {
  std::ranges::sort(nodes_, {}, [](const PendingNode& n) { return std::pair(n.id, n.ordinal); });
  const auto first = std::ranges::adjacent_find(nodes_, {}, &PendingNode::id);
  if (first == nodes_.end()) return absl::OkStatus();
  const PendingNode& second = *std::next(first);
  const std::string& name = graph_->notes_[second.note].name;
  if (!name.empty() && name == graph_->notes_[first->note].name) {
    return RepeatedName(Where(second), name, first->ordinal);
  }
  const bool derived = !name.empty() && IdFromName(name) == second.id;
  return Invalid("{}: id {}{} is already used by nodes[{}]", Where(second), second.id,
                 derived ? fmt::format(", derived from the name {},", Quote(name)) : "",
                 first->ordinal);
}

absl::Status GraphBuilder::MergeGridCells() {
  if (!graph_->grid_) return absl::OkStatus();
  const Grid& grid = *graph_->grid_;
  std::vector<bool> listed(grid.cells.size());
  for (PendingNode& node : nodes_) {
    if (!grid.HasCell(node.id)) continue;
    const Position cell = grid.PositionOf(node.id);
    if (!grid.IsOpen(node.id)) {
      return Invalid("{}: id {} is the grid's cell ({}, {}), which is a wall", Where(node), node.id,
                     cell.x, cell.y);
    }
    if (!std::isnan(node.position.x) && node.position != cell) {
      return Invalid("{}: id {} is the grid's cell ({}, {}) and cannot have another position",
                     Where(node), node.id, cell.x, cell.y);
    }
    node.position = cell;
    listed[node.id] = true;
  }
  const auto listed_count = std::ssize(nodes_);
  for (NodeId cell = 0; grid.HasCell(cell); ++cell) {
    if (!grid.IsOpen(cell) || listed[cell]) continue;
    if (nodes_.size() == kMaxNodes) return TooMany(kMaxNodes, "node");
    nodes_.push_back({cell, grid.PositionOf(cell), 0, 0, 0, UINT32_MAX, true});
  }
  std::ranges::inplace_merge(nodes_, nodes_.begin() + listed_count, {}, &PendingNode::id);
  return absl::OkStatus();
}

absl::Status GraphBuilder::PlaceNodes() {
  if (nodes_.empty()) {
    return Invalid("{}{}the map has no nodes{}", file_name_, file_name_.empty() ? "" : ": ",
                   graph_->grid_ ? ": every cell of the grid is a wall" : "");
  }
  Graph& graph = *graph_;
  const auto copy_if_any = [this](auto& column, auto member, const auto& present) {
    if (std::ranges::none_of(nodes_, present, member)) return;
    column.resize(nodes_.size());
    std::ranges::transform(nodes_, column.begin(), member);
  };
  copy_if_any(graph.ids_, &PendingNode::id, [](NodeId) { return true; });
  copy_if_any(graph.positions_, &PendingNode::position,
              [](const Position& position) { return !std::isnan(position.x); });
  copy_if_any(graph.move_mods_, &PendingNode::move_mod, [](double mod) { return mod != 0; });
  copy_if_any(graph.node_notes_, &PendingNode::note, [](uint32_t note) { return note != 0; });
  graph.id_lookup_ = IdLookup(graph.ids_);

  return absl::OkStatus();
}

absl::Status GraphBuilder::Project() {
  Graph& graph = *graph_;
  if (!geographic_ || !graph.has_positions()) return absl::OkStatus();
  if (graph.source_grid() != nullptr || graph.up_axis_ != UpAxis::kZ)
    return Invalid("a geographic map has no grid, and its up axis is z");
  SP_RETURN_IF_ERROR(ReserveScratch(graph.positions_.bytes()));
  graph.degrees_ = graph.positions_;
  graph.projection_.emplace(graph.degrees_);
  for (const NodeIndex node : graph.nodes()) {
    if (!graph.has_position(node)) continue;
    const absl::StatusOr<Position> metres = graph.FromGiven(graph.degrees_[node]);
    if (!metres.ok()) return At(Where(nodes_[Raw(node)]), metres.status());
    graph.positions_[node] = *metres;
  }
  return absl::OkStatus();
}

absl::Status GraphBuilder::PlaceEdges() {
  Graph& graph = *graph_;

  if (graph.grid_edge_count_ + edges_.size() > kMaxEdges) return TooMany(kMaxEdges, "edge");
  graph.edges_.reserve(graph.grid_edge_count_ + edges_.size());
  if (graph.grid_) {
    graph.grid_->ForEachStep([&](NodeId from, NodeId to, double cost) {
      graph.edges_.push_back({graph.FindId(from), graph.FindId(to), cost, 0, false});
    });
  }
  for (const size_t ordinal : edges_.keys()) {
    const absl::StatusOr<Edge> edge = Resolve(edges_[ordinal]);
    if (!edge.ok()) return At(Where("edges", ordinal, edges_[ordinal].line), edge.status());
    graph.edges_.push_back(*edge);
  }
  edges_ = decltype(edges_)();
  SP_RETURN_IF_ERROR(PlaceLinks());
  const auto key = [&graph](const Edge& e) {
    return std::tie(e.source, e.target, e.cost, e.one_way, graph.notes_[e.note]);
  };
  std::ranges::sort(std::span(graph.edges_).subspan(graph.grid_edge_count_), {}, key);
  return absl::OkStatus();
}

absl::StatusOr<Edge> GraphBuilder::Resolve(const PendingEdge& edge) const {
  const Graph& graph = *graph_;
  SP_ASSIGN_OR_RETURN(NodeIndex source, Resolve("source", edge.source, edge.source_kind));
  SP_ASSIGN_OR_RETURN(NodeIndex target, Resolve("target", edge.target, edge.target_kind));
  if (!edge.one_way && target < source) std::swap(source, target);
  if (!std::isnan(edge.cost)) return Edge{source, target, edge.cost, edge.note, edge.one_way};
  if (!graph.has_positions()) return Edge{source, target, 1, edge.note, edge.one_way};

  // Costing 1 here would turn a forgotten position into a silent shortcut.
  for (const NodeIndex end : {source, target}) {
    if (!graph.has_position(end)) {
      return Invalid("the edge has no cost and node {} has no position; give one or the other",
                     graph.Describe(end));
    }
  }
  return Edge{source, target, graph.Length(source, target), edge.note, edge.one_way};
}

absl::StatusOr<NodeIndex> GraphBuilder::Resolve(std::string_view field, int64_t end,
                                                EndKind kind) const {
  if (kind == EndKind::kName) {
    const std::string& name = end_names_[end];
    const std::span<const NodeIndex> nodes = graph_->names().Find(name);
    if (nodes.size() == 1) return nodes.front();
    if (!nodes.empty()) return Invalid("{} {} is an alias of several nodes", field, Quote(name));
    return Invalid("{} {} is not a node{}", field, Quote(name), graph_->NameHint(name));
  }
  if (const NodeIndex node = graph_->FindId(end); node != kNoNode) return node;
  const NodeIndex named = graph_->FindName(std::to_string(end));
  if (named != kNoNode && kind == EndKind::kIdOrName) return named;
  return Invalid("{} {} is not a node{}", field, end,
                 named == kNoNode ? "" : fmt::format("; did you mean the name \"{}\"?", end));
}

}  // namespace signpost
