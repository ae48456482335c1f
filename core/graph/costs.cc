#include "core/graph/costs.h"

#include <algorithm>

namespace signpost {
namespace {

constexpr double kClosed = std::numeric_limits<double>::infinity();

bool IsFraction(double cost) {
  return cost < 0x1p53 && cost != static_cast<double>(static_cast<int64_t>(cost));
}

template <class Key>
void SortUnique(std::vector<Key>& keys) {
  std::ranges::sort(keys);
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
}

}  // namespace

Costs::Costs(std::shared_ptr<const Graph> graph, Profile profile)
    : graph_(std::move(graph)),
      profile_(std::move(profile)),
      footprint_(graph_->grid() ? static_cast<int64_t>(std::max(1.0, std::ceil(profile_.width)))
                                : 1) {
  const Edits none;
  Array<size_t, uint8_t> barred(graph_->node_count());
  for (const NodeIndex node : graph_->nodes()) barred[Raw(node)] = IsBarred(node, none) ? 1 : 0;
  barred_count_ = std::ranges::count(barred, 1);
  barred_ = decltype(barred_)(std::move(barred));
  Array<size_t, double> arcs(graph_->arc_count());
  const bool as_uploaded =
      profile_.avoid_tags.empty() && profile_.tag_factors.empty() && profile_.width == 0;
  for (const ArcIndex arc : graph_->heads().keys()) {
    arcs[Raw(arc)] = as_uploaded ? graph_->cost(arc) : CostOf(arc, none);
    fraction_count_ += IsFraction(arcs[Raw(arc)]) ? 1 : 0;
  }
  arcs_ = decltype(arcs_)(std::move(arcs));
}

Costs::Changed Costs::Under(const Edits& from, const Edits& to) const {
  Coverage suspects = from.Differences(to);
  auto changed = std::make_shared<Costs>(*this);
  changed->paces_ = std::make_shared<Paces>();

  std::vector<NodeIndex> nodes;  // Every node from which the agent covers an edited one.
  for (const NodeIndex edited : suspects.nodes) {
    ForEachAround(edited, footprint_ / 2, (footprint_ - 1) / 2,
                  [&](NodeIndex node) { nodes.push_back(node); });
  }
  SortUnique(nodes);
  std::vector<std::pair<NodeIndex, uint8_t>> bars;
  const int64_t beside =
      profile_.width > 0 ? 1 : 0;  // A wide agent's diagonal step needs the cells beside it.
  for (const NodeIndex node : nodes) {
    if (IsBarred(node, to) != barred(node)) bars.emplace_back(node, barred(node) ? 0 : 1);
    ForEachAround(node, beside, beside, [&](NodeIndex head) {
      std::ranges::copy(graph_->incoming(head), std::back_inserter(suspects.arcs));
    });
  }
  changed->barred_.Apply(bars);
  for (const auto& [node, now_barred] : bars) changed->barred_count_ += now_barred != 0 ? 1 : -1;

  SortUnique(suspects.arcs);
  std::vector<std::pair<ArcIndex, double>> costs;
  std::vector<ArcIndex> arcs;
  for (const ArcIndex arc : suspects.arcs) {
    const double cost = changed->CostOf(arc, to);
    if (cost == arcs_[arc]) continue;
    changed->fraction_count_ += int{IsFraction(cost)} - int{IsFraction(arcs_[arc])};
    costs.emplace_back(arc, cost);
    arcs.push_back(arc);
  }
  changed->arcs_.Apply(costs);
  return {std::move(changed), std::move(arcs)};
}

template <class Visit>
void Costs::ForEachAround(NodeIndex node, int64_t before, int64_t after, const Visit& visit) const {
  const std::optional<Grid>& grid = graph_->grid();
  if (!grid || !grid->HasCell(graph_->id(node))) return visit(node);
  const auto [row, column] = std::div(graph_->id(node), NodeId{grid->width});
  for (int64_t y = row - before; y <= row + after; ++y) {
    for (int64_t x = column - before; x <= column + after; ++x) {
      if (const NodeIndex cell = graph_->FindCell(x, y); cell != kNoNode) visit(cell);
    }
  }
}

std::vector<ArcIndex> Costs::ArcsLostWith(NodeIndex closed) const {
  std::vector<ArcIndex> lost;
  const int64_t beside = profile_.width > 0 ? 1 : 0;
  ForEachAround(closed, footprint_ / 2, (footprint_ - 1) / 2, [&](NodeIndex node) {
    ForEachAround(node, beside, beside, [&](NodeIndex head) {
      for (const ArcIndex arc : graph_->incoming(head)) {
        const auto passes = [&](NodeIndex a, NodeIndex b) {
          return graph_->position(node) == Position{graph_->position(a).x, graph_->position(b).y};
        };
        const NodeIndex tail = graph_->tail(arc);
        if (head == node || (tail != node && graph_->is_grid_step(arc) &&
                             (passes(head, tail) || passes(tail, head))))
          lost.push_back(arc);
      }
    });
  });
  return lost;
}

bool Costs::IsMirrored() const {
  // An edge's first arc is the one that leaves its lower end.
  Array<EdgeIndex, ArcIndex> firsts(graph_->edges().size());
  for (const NodeIndex node : graph_->nodes()) {
    for (const ArcIndex arc : graph_->arcs(node)) {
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

bool Costs::IsBarred(NodeIndex node, const Edits& edits) const {
  const auto usable = [&](NodeIndex cell) {
    return !graph_->closed(cell) && !edits.of(cell).closed && Admits(graph_->note(cell));
  };
  if (footprint_ == 1 || !graph_->is_cell(node)) return !usable(node);
  int64_t usable_count = 0;
  ForEachAround(node, (footprint_ - 1) / 2, footprint_ / 2,
                [&](NodeIndex cell) { usable_count += usable(cell) ? 1 : 0; });
  return usable_count < footprint_ * footprint_;
}

bool Costs::blocked_by_width(ArcIndex arc) const {
  if (profile_.width == 0 || !graph_->is_grid_step(arc)) return false;
  const Position& a = graph_->position(graph_->edge(arc).source);
  const Position& b = graph_->position(graph_->edge(arc).target);
  const auto blocked = [this](double x, double y) {
    const NodeIndex beside = graph_->FindCell(static_cast<int64_t>(x), static_cast<int64_t>(y));
    return beside == kNoNode || barred(beside);
  };
  return a.x != b.x && a.y != b.y && (blocked(a.x, b.y) || blocked(b.x, a.y));
}

double Costs::CostOf(ArcIndex arc, const Edits& edits) const {
  const NodeIndex head = graph_->head(arc);
  const Edge& edge = graph_->edge(arc);
  if (barred(head) || edits.of(arc).closed || !Admits(graph_->note(edge))) return kClosed;
  if (blocked_by_width(arc)) return kClosed;
  return graph_->cost(arc) * Factor(graph_->note(edge)) * Factor(graph_->note(head)) *
         edits.of(arc).cost_factor * edits.of(head).cost_factor;
}

const Pace& Costs::pace(Norm norm) const {
  auto& known = (*paces_)[Raw(norm)];
  std::call_once(known.first, [&] { known.second = Pace::Of(*this, norm); });
  return known.second;
}

}  // namespace signpost
