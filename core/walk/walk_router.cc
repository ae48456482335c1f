#include "core/walk/walk_router.h"

#include <absl/container/flat_hash_map.h>

namespace signpost {
namespace {

// Ticks are rounded. That must neither bend a straight line nor make an estimate too high.
constexpr double kBelowRounding = 1 - 2e-5;
// A flood takes about as long as this many searches.
constexpr size_t kSearchesPerFlood = 8;

// The edge by which `end` gets to or from `node` for the least, if that beats walking there.
const WalkEnd::Join* JoinWith(const WalkEnd& end, NodeIndex node) {
  const WalkEnd::Join* best = nullptr;
  for (const WalkEnd::Join& join : end.joins) {
    if (join.node == node && (best == nullptr || join.cost < best->cost)) best = &join;
  }
  return best;
}

}  // namespace

WalkRouter::WalkRouter(const Index& index, WorkLimit* work, bool sees_obstacles)
    : index_(index),
      work_(work),
      steps_(*index.costs, sees_obstacles),
      surface_(ways().ground().surface()),
      search_(steps_, work) {}

Walk WalkRouter::Find(const WalkEnd& start, WalkGoal& goal) {
  const WalkEnd& end = goal.end();
  if (IsCovered(start) || IsCovered(end)) return {};
  const bool are_in_sight = AreInSight(start, end);
  const double straight = are_in_sight ? StraightCost(start, end) : INFINITY;
  const double bound = BoundBelow(straight);
  Walk walk;
  if (bound > 0) {
    const GoalLabel* label = LabelOf(goal);
    // With the straight line blocked, the best way by the ground's own corners tells nothing.
    bool needs_search = label == nullptr || (are_in_sight && std::isinf(straight));
    if (!needs_search) {
      const Approach first = CheapestByLabels(start, *label);
      if (first.cost < bound) walk = Unpack(start, first.node, *label, end);
      needs_search = IsBlocked(walk);
    }
    if (needs_search) walk = Search(start, goal, bound);
  }
  if (walk.found() || std::isinf(straight)) return walk;
  walk.Add({start.point, start.spot, start.node});
  walk.Add({end.point, end.spot, end.node, kNoArc, straight});
  return walk;
}

double WalkRouter::Cost(const WalkEnd& start, WalkGoal& goal) {
  if (steps_.has_obstacles()) return Find(start, goal).cost;
  const double straight =
      AreInSight(start, goal.end()) ? StraightCost(start, goal.end()) : INFINITY;
  const double bound = BoundBelow(straight);
  if (bound == 0) return straight;
  const GoalLabel* label = LabelOf(goal);
  const double cost =
      label != nullptr ? CheapestByLabels(start, *label).cost : Search(start, goal, bound).cost;
  return cost < bound ? cost : straight;
}

size_t WalkRouter::ScratchBytes(const Index& index, size_t goals) {
  const size_t vertices = index.costs->walkways().vertex_count();
  // Both the corners in sight and the length of a label grow about as the root of the map's size.
  return WalkSearch::kBytesPerVertex * vertices + std::min(goals, kMaxLabelledGoals) * 8 * vertices;
}

bool WalkRouter::Floods(size_t goals) const {
  if (!index_.graph->has_surface() || !index_.answers_by_lookup() || index_.has_partial_labels())
    return goals > kSearchesPerFlood;
  // With labels, most routes need no search even among obstacles, and the rest a short one.
  return steps_.has_obstacles() &&
         goals > std::min(ways().vertex_count() / kSearchesPerFlood, kMaxLabelledGoals);
}

void WalkRouter::Costs(const WalkEnd& start, std::span<WalkGoal* const> goals,
                       std::span<double> costs) {
  const bool floods = Floods(goals.size()) && !IsCovered(start);
  if (floods) search_.Flood(start);
  for (size_t i = 0; i < goals.size() && Spend(work_, 8); ++i) {
    if (goals[i] == nullptr) continue;
    const WalkEnd& end = goals[i]->end();
    if (!floods) {
      costs[i] = Cost(start, *goals[i]);
    } else {
      costs[i] = std::min(search_.CostTo(end),
                          AreInSight(start, end) ? StraightCost(start, end) : INFINITY);
    }
  }
}

bool WalkRouter::MayReach(const WalkEnd& start, const WalkEnd& goal) const {
  return (AreInSight(start, goal) && !std::isinf(StraightCost(start, goal))) ||
         !search_.AreApart(start, goal);
}

bool WalkRouter::IsCovered(const WalkEnd& end) const {
  return steps_.has_obstacles() && end.spot && end.gate == kNoVertex &&
         ways().obstacles().Cover(*end.spot);
}

bool WalkRouter::AreInSight(const WalkEnd& start, const WalkEnd& goal) const {
  Spend(work_, 8);
  return start.spot && goal.spot && surface_.Sees(*start.spot, *goal.spot);
}

double WalkRouter::StraightCost(const WalkEnd& start, const WalkEnd& goal) const {
  const Corner corner{*start.spot, start.point};
  if (steps_.IsBlocked({&corner, kNoVertex, ways().gate(start.gate)}, goal.spot->point))
    return INFINITY;
  return ways().CostOfWalk(start.point, goal.point);
}

double WalkRouter::BoundBelow(double straight) const {
  const bool is_unbeatable =
      !std::isinf(straight) && ways().is_even() && ways().shortcut_ends().empty();
  return is_unbeatable ? 0 : straight * kBelowRounding;
}

void WalkRouter::ListApproaches(const WalkEnd& end, std::vector<Approach>& approaches) const {
  approaches.clear();
  approaches.reserve(64);
  for (const WalkEnd::Join& join : end.joins) {
    if (steps_.IsOpen(Raw(join.node))) approaches.push_back({join.node, join.cost});
  }
  if (!end.spot) return;
  ways().ground().ForEachInSight(*end.spot, [&](const Glimpse& glimpse) {
    if (steps_.IsOpen(glimpse.corner))
      approaches.push_back({NodeIndex{glimpse.corner},
                            Length(glimpse.apex - end.spot->point) * surface_.lattice().step()});
  });
  Spend(work_, 2 * approaches.size() + ways().ground().glimpses(end.spot->polygon).size() / 8);
}

const GoalLabel* WalkRouter::LabelOf(WalkGoal& goal) {
  if (!index_.graph->has_surface()) return nullptr;
  if (!goal.label_) {
    ListApproaches(goal.end(), arrivals_);
    goal.label_ = GoalLabel::Of(index_, arrivals_);
  }
  return goal.label_->get();
}

Approach WalkRouter::CheapestByLabels(const WalkEnd& start, const GoalLabel& label) {
  if (!start.joins.empty() || departing_from_ != start.spot) ListApproaches(start, departures_);
  departing_from_ = start.joins.empty() ? start.spot : std::nullopt;
  return label.Cheapest(departures_);
}

Walk WalkRouter::Unpack(const WalkEnd& start, NodeIndex first, const GoalLabel& label,
                        const WalkEnd& goal) const {
  const Graph& graph = *index_.graph;
  const NodeIndex last = label.LastNodeFrom(first);
  const std::vector<ArcIndex> arcs =
      first == last ? std::vector<ArcIndex>() : index_.router().Route(first, last);
  Spend(work_, 8 * arcs.size());
  const auto step_between = [&](const WalkEnd& end, NodeIndex node) {
    const Corner& corner = *ways().corner(Vertex{Raw(node)});
    const WalkSteps::Step walking{Vertex{Raw(node)}, ways().CostOfWalk(end.point, corner.position)};
    const WalkEnd::Join* join = JoinWith(end, node);
    if (join == nullptr ||
        (end.spot && walking.cost < join->cost && surface_.Sees(*end.spot, corner.spot)))
      return walking;
    return WalkSteps::Step{walking.to, join->cost, join->arc};
  };
  Walk walk;
  walk.bends.reserve(arcs.size() + 3);
  walk.Add({start.point, start.spot, start.node});
  walk.Add(steps_.BendOf(step_between(start, first), start.point));
  for (const ArcIndex arc : arcs) {
    walk.Add(steps_.BendOf({Vertex{Raw(graph.head(arc))}, (*index_.costs)[arc],
                            graph.edge(arc).is_link ? kNoArc : arc},
                           start.point));
  }
  const WalkSteps::Step final = step_between(goal, last);
  walk.Add({goal.point, goal.spot, goal.node, final.arc, final.cost});
  return walk;
}

bool WalkRouter::IsBlocked(const Walk& walk) const {
  for (size_t i = 1; steps_.has_obstacles() && i < walk.bends.size(); ++i) {
    const Bend& from = walk.bends[i - 1];
    const Bend& to = walk.bends[i];
    if (to.arc != kNoArc
            ? to.spot && ways().obstacles().Cover(*to.spot)
            : from.spot && to.spot && ways().obstacles().Block(*from.spot, to.spot->point))
      return true;
  }
  return false;
}

Walk WalkRouter::Search(const WalkEnd& start, WalkGoal& goal, double bound) {
  const WalkEnd& end = goal.end();
  const bool sees_all = steps_.has_obstacles() || ways().obstacles().empty();
  if (sees_all && search_.AreApart(start, end)) return {};
  const GoalLabel* label = LabelOf(goal);
  if (label == nullptr || !end.spot) return search_.Find(start, end, bound, nullptr);

  // A route round an obstacle may leave a corner in a way that none on the bare ground would, so
  // the estimate is that of a start there, and not the corner's own label.
  absl::flat_hash_map<NodeIndex, double> onward;
  std::vector<Approach> approaches;
  return search_.Find(start, end, bound, [&](Vertex vertex) {
    const Corner& corner = *ways().corner(vertex);
    const WalkEnd there{corner.position, corner.spot};
    double least = AreInSight(there, end) ? ways().CostOfWalk(there.point, end.point) : INFINITY;
    if (BoundBelow(least) == 0) return least;
    ListApproaches(there, approaches);
    for (const Approach& approach : approaches) {
      const auto [known, is_new] = onward.try_emplace(approach.node);
      if (is_new) known->second = label->Cheapest(std::array{Approach{approach.node, 0}}).cost;
      least = std::min(least, approach.cost + known->second);
    }
    return least * kBelowRounding;
  });
}

}  // namespace signpost
