#include "core/graph/costs.h"

#include <algorithm>
#include <array>
#include <mutex>

#include "core/graph/pace.h"
#include "core/graph/plain_cells.h"
#include "core/graph/walkways.h"
#include "core/map/geometry.h"

namespace signpost {
namespace {

constexpr double kClosed = std::numeric_limits<double>::infinity();

bool IsFraction(double cost) {
  return cost < 0x1p53 && cost != static_cast<double>(static_cast<int64_t>(cost));
}

int64_t FootprintOf(const Graph& graph, const Profile& profile) {
  double width = 0;
  if (graph.grid()) width = profile.width;
  if (graph.open_floor()) width = graph.open_floor()->agent_width();
  return static_cast<int64_t>(std::max(1.0, std::ceil(width)));
}

}  // namespace

struct Costs::MadeOnDemand {
  std::array<std::pair<std::once_flag, Pace>, kNormCount> paces;
  std::pair<std::once_flag, std::optional<Walkways>> walkways;
  std::pair<std::once_flag, Depths> closure_depths;
};

Costs::Costs(std::shared_ptr<const Graph> graph, Profile profile)
    : graph_(std::move(graph)),
      profile_(std::move(profile)),
      footprint_(FootprintOf(*graph_, profile_)),
      on_demand_(std::make_shared<MadeOnDemand>()) {
  std::ranges::sort(profile_.avoid_tags);  // A profile made by hand may have them in any order.
  Array<size_t, Bar> bars(graph_->node_count());
  for (const NodeIndex node : graph_->nodes()) bars[Raw(node)] = BarOf(node);
  barred_count_ = bars.size() - std::ranges::count(bars, Bar::kNone);
  bars_ = decltype(bars_)(std::move(bars));
  Array<size_t, double> arcs(graph_->arc_count());
  const bool as_uploaded = barred_count_ == 0 && profile_.avoid_tags.empty() &&
                           profile_.tag_factors.empty() && profile_.width == 0;
  for (const ArcIndex arc : graph_->heads().keys()) {
    arcs[Raw(arc)] = as_uploaded ? graph_->cost(arc) : CostOf(arc);
    fraction_count_ += IsFraction(arcs[Raw(arc)]) ? 1 : 0;
  }
  arcs_ = decltype(arcs_)(std::move(arcs));
  if (graph_->grid()) plain_cells_ = std::make_shared<PlainCells>(*this, as_uploaded);
}

size_t Costs::bytes() const {
  return arcs_.bytes() + bars_.bytes() + (plain_cells_ ? plain_cells_->bytes() : 0) +
         (graph_->ground() != nullptr ? walkways().bytes() : 0);
}

size_t Costs::replaced_bytes() const {
  return arcs_.replaced_bytes() + bars_.replaced_bytes() +
         (plain_cells_ ? plain_cells_->replaced_bytes() : 0) +
         (graph_->ground() != nullptr ? walkways().bytes() : 0);
}

Costs::Changed Costs::Under(Edits edits) const {
  Coverage suspects = edits_.Differences(edits);
  auto changed = std::make_shared<Costs>(*this);
  changed->edits_ = std::move(edits);
  changed->is_edited_copy_ = true;
  changed->on_demand_ = std::make_shared<MadeOnDemand>();
  std::vector<NodeIndex> nodes = changed->UpdateBars(suspects.nodes);
  std::vector<NodeIndex> toggled;
  for (const NodeIndex node : nodes) {
    if (barred(node) != changed->barred(node)) toggled.push_back(node);
    // A diagonal step that passes a cell leads to one of that cell's neighbours.
    ForEachAround(node, 1, 1, [&](NodeIndex head) {
      std::ranges::copy(graph_->incoming(head), std::back_inserter(suspects.arcs));
    });
  }
  if (graph_->open_floor()) AddLinksNear(suspects.nodes, suspects.arcs);
  SortUnique(suspects.arcs);
  std::vector<ArcIndex> arcs = changed->UpdateArcs(suspects.arcs);
  if (plain_cells_) {
    for (const ArcIndex arc : suspects.arcs) nodes.push_back(graph_->head(arc));
    SortUnique(nodes);
    changed->plain_cells_ =
        std::make_shared<PlainCells>(plain_cells_->After(*this, *changed, nodes));
  }
  if (graph_->ground() != nullptr) {
    auto& made = changed->on_demand_->walkways;
    std::call_once(made.first, [&] { made.second.emplace(*changed, &walkways()); });
  }
  return {std::move(changed), std::move(arcs), std::move(toggled)};
}

std::vector<NodeIndex> Costs::UpdateBars(const std::vector<NodeIndex>& edited) {
  std::vector<NodeIndex> nodes;  // Every node from which the agent covers an edited one.
  for (const NodeIndex each : edited) {
    ForEachAround(each, footprint_ / 2, (footprint_ - 1) / 2,
                  [&](NodeIndex node) { nodes.push_back(node); });
  }
  SortUnique(nodes);
  std::vector<std::pair<NodeIndex, Bar>> changes;
  for (const NodeIndex node : nodes) {
    const Bar bar = BarOf(node);
    if (bar == bars_[node]) continue;
    changes.emplace_back(node, bar);
    barred_count_ += int{bar != Bar::kNone} - int{barred(node)};
  }
  bars_.Apply(changes);
  return nodes;
}

std::vector<ArcIndex> Costs::UpdateArcs(const std::vector<ArcIndex>& suspects) {
  std::vector<std::pair<ArcIndex, double>> changes;
  std::vector<ArcIndex> changed;
  for (const ArcIndex arc : suspects) {
    const double cost = CostOf(arc);
    if (cost == arcs_[arc]) continue;
    fraction_count_ += int{IsFraction(cost)} - int{IsFraction(arcs_[arc])};
    changes.emplace_back(arc, cost);
    changed.push_back(arc);
  }
  arcs_.Apply(changes);
  return changed;
}

void Costs::AddLinksNear(const std::vector<NodeIndex>& waypoints,
                         std::vector<ArcIndex>& arcs) const {
  // Past this many, it is quicker to trace every link than to measure how near each one is.
  constexpr size_t kMaxMeasured = 32;
  if (waypoints.empty()) return;
  const auto reach = static_cast<double>(footprint_ + 1);
  for (const ArcIndex arc : graph_->heads().keys()) {
    if (!graph_->edge(arc).is_link) continue;
    const Position& a = graph_->position(graph_->edge(arc).source);
    const Position& b = graph_->position(graph_->edge(arc).target);
    const auto is_near = [&](NodeIndex node) {
      return graph_->has_position(node) && DistanceToSegment(a, b, graph_->position(node)) <= reach;
    };
    if (waypoints.size() > kMaxMeasured || std::ranges::any_of(waypoints, is_near))
      arcs.push_back(arc);
  }
}

template <class Visit>
void Costs::ForEachAroundCell(NodeId cell, int64_t before, int64_t after,
                              const Visit& visit) const {
  const Grid& grid = *graph_->source_grid();
  const auto [row, column] = std::div(cell, NodeId{grid.width});
  for (int64_t y = row - before; y <= row + after; ++y) {
    for (int64_t x = column - before; x <= column + after; ++x) {
      const NodeIndex node = grid.IsOpenAt(x, y) ? graph_->FindId(y * grid.width + x) : kNoNode;
      if (node != kNoNode) visit(node);
    }
  }
}

template <class Visit>
void Costs::ForEachAround(NodeIndex node, int64_t before, int64_t after, const Visit& visit) const {
  if (!graph_->is_on_floor(node)) return visit(node);
  ForEachAroundCell(graph_->id(node), before, after, visit);
}

bool Costs::IsMirrored() const {
  // An edge's first arc is the one that leaves its lower end.
  Array<EdgeIndex, ArcIndex> firsts(graph_->edges().size());
  for (const NodeIndex node : graph_->nodes()) {
    for (const ArcIndex arc : graph_->arcs(node)) {
      if (barred(node) || barred(graph_->head(arc))) continue;
      const EdgeIndex edge = graph_->edge_index(arc);
      if (node < graph_->head(arc)) {
        firsts[edge] = arc;
      } else if (!graph_->edges()[edge].one_way && arcs_[firsts[edge]] != arcs_[arc]) {
        return false;
      }
    }
  }
  return std::ranges::none_of(graph_->listed_edges(), &Edge::one_way);
}

bool Costs::Admits(const Note& note) const {
  if (note.width > 0 && note.width < profile_.width) return false;
  return std::ranges::none_of(note.tags, [&](const std::string& tag) {
    return std::ranges::binary_search(profile_.avoid_tags, tag);
  });
}

double Costs::Factor(const Note& note) const {
  double factor = 1;
  for (const std::string& tag : note.tags) {
    if (const auto found = profile_.tag_factors.find(tag); found != profile_.tag_factors.end())
      factor *= found->second;
  }
  return std::clamp(factor, kMinCostFactor, kMaxCostFactor);
}

bool Costs::IsClosed(NodeIndex node) const {
  return graph_->closed(node) || edits_.of(node).closed || !Admits(graph_->note(node));
}

Costs::Bar Costs::BarOf(NodeIndex node) const {
  if (IsClosed(node)) return Bar::kClosed;
  if (footprint_ == 1) return Bar::kNone;
  int64_t covered = 0;
  bool covers_closed = false;
  ForEachAround(node, (footprint_ - 1) / 2, footprint_ / 2, [&](NodeIndex cell) {
    ++covered;
    covers_closed = covers_closed || IsClosed(cell);
  });
  // Waypoints were put only where the agent clears the walls.
  const bool covers_wall = graph_->is_cell(node) && covered < footprint_ * footprint_;
  return covers_closed || covers_wall ? Bar::kNoRoom : Bar::kNone;
}

bool Costs::CoversClosed(NodeId cell, NodeIndex except) const {
  if (barred_count_ == 0) return false;
  if (graph_->grid()) {
    const NodeIndex node = graph_->FindId(cell);
    return node != kNoNode && node != except && barred(node);
  }
  bool covers = false;
  ForEachAroundCell(cell, (footprint_ - 1) / 2, footprint_ / 2,
                    [&](NodeIndex node) { covers |= node != except && closed(node); });
  return covers;
}

bool Costs::cuts_corner(ArcIndex arc) const {
  const Edge& edge = graph_->edge(arc);
  if (graph_->open_floor()) {
    if (!edge.is_link || barred_count_ == 0) return false;
    const NodeIndex tail = graph_->tail(arc);  // It may be left even if it is closed.
    return !graph_->open_floor()->Sees(graph_->position(edge.source), graph_->position(edge.target),
                                       [&](NodeId cell) { return CoversClosed(cell, tail); });
  }
  if (!graph_->is_grid_step(arc)) return false;
  const Position& a = graph_->position(edge.source);
  const Position& b = graph_->position(edge.target);
  if (a.x == b.x || a.y == b.y) return false;
  const auto blocked = [this](double x, double y) {
    const NodeIndex beside = graph_->FindCell(static_cast<int64_t>(x), static_cast<int64_t>(y));
    return beside == kNoNode || barred(beside) ? 1 : 0;
  };
  const int sides_it_may_cut = profile_.width > 0 ? 0 : Raw(graph_->grid()->corner_cutting);
  return blocked(a.x, b.y) + blocked(b.x, a.y) > sides_it_may_cut;
}

bool Costs::edge_open(ArcIndex arc) const {
  return open(arc) || (!edits_.of(arc).closed && Admits(graph_->note(graph_->edge(arc))));
}

bool Costs::part_open(ArcIndex arc, const Position& from, const Position& to) const {
  const Areas& areas = edits_.areas();
  return !edits_.ApartFromAreas(arc).closed && Admits(graph_->note(graph_->edge(arc))) &&
         (areas.empty() ||
          (!areas.Enters(*graph_, arc, from, to) && !areas.Holds(*graph_, arc, to)));
}

double Costs::IgnoringClosures(ArcIndex arc) const {
  if (open(arc)) return arcs_[arc];
  const bool has_cost = !graph_->closed(graph_->head(arc));
  return WithFactors(arc, has_cost ? graph_->cost(arc) : graph_->edge(arc).cost);
}

double Costs::CostOf(ArcIndex arc) const {
  if (barred(graph_->head(arc)) || edits_.of(arc).closed ||
      !Admits(graph_->note(graph_->edge(arc))) || cuts_corner(arc))
    return kClosed;
  return WithFactors(arc, graph_->cost(arc));
}

double Costs::EntryFactor(NodeIndex node) const {
  return Factor(graph_->note(node)) * edits_.of(node).cost_factor / (1 - graph_->move_mod(node));
}

double Costs::WithFactors(ArcIndex arc, double cost) const {
  if (graph_->is_on_surface(arc)) return cost;
  const NodeIndex head = graph_->head(arc);
  return cost * Factor(graph_->note(graph_->edge(arc))) * Factor(graph_->note(head)) *
         edits_.of(arc).cost_factor * edits_.of(head).cost_factor;
}

const Pace& Costs::pace(Norm norm) const {
  auto& known = on_demand_->paces[Raw(norm)];
  std::call_once(known.first, [&] { known.second = Pace::Of(*this, norm); });
  return known.second;
}

const Costs::Depths& Costs::closure_depths(Depths (*measure)(const Costs&)) const {
  auto& known = on_demand_->closure_depths;
  std::call_once(known.first, [&] { known.second = measure(*this); });
  return known.second;
}

const Walkways& Costs::walkways() const {
  auto& known = on_demand_->walkways;
  std::call_once(known.first, [&] { known.second.emplace(*this, nullptr); });
  return *known.second;
}

}  // namespace signpost
