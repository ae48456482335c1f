#include "core/walk/walk_router.h"

#include <absl/container/flat_hash_map.h>

namespace signpost {
namespace {

// Ticks are rounded. That must neither bend a straight line nor make an estimate too high.
constexpr double kBelowRounding = 1 - 2e-5;
// A flood takes about as long as this many searches.
constexpr size_t kSearchesPerFlood = 8;
// A flood, or a pass over all steps, takes time in the square of the posts that see each other.
constexpr size_t kFewPosts = 2'000;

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
    // With the straight line blocked, the best way by the ground's own corners tells nothing.
    const std::optional<FirstCorner> first =
        are_in_sight && std::isinf(straight) ? std::nullopt : CheapestByLabels(start, goal);
    if (first && first->cost < bound) walk = Unpack(start, *first, goal);
    heeded_.assign(ways().obstacles().all().size(), false);
    // The search takes no straight line, so it must know of an obstacle on that from the start.
    if (are_in_sight && std::isinf(straight))
      HeedObstaclesOn({{{start.point, start.spot}, {end.point, end.spot}}});
    if (!first || HeedObstaclesOn(walk) > 0) walk = SearchAmongObstacles(start, goal, bound);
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
  const std::optional<FirstCorner> first = CheapestByLabels(start, goal);
  const double cost = first ? first->cost : SearchAmongObstacles(start, goal, bound).cost;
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
  return steps_.has_obstacles() && ways().obstacles().post_count() <= kFewPosts &&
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

// Whether a glimpse counts is as good as random, so these loops do not branch on it.
void WalkRouter::LookRound(const WalkEnd& end, Surroundings& around) const {
  const Ground& ground = ways().ground();
  const PlanPoint point = around.point = end.spot.value_or(Spot()).point;
  std::vector<const Glimpse*>& seen = around.all;
  seen.clear();
  size_t polygons = 0;
  const auto look_from = [&](PolygonIndex polygon) {
    size_t count = seen.size();
    seen.resize(count + ground.glimpses(polygon).size());
    const Glimpse** slots = seen.data();
    for (const Glimpse& glimpse : ground.glimpses(polygon)) {
      slots[count] = &glimpse;
      count += glimpse.Includes(point) ? 1 : 0;
    }
    Spend(work_, count + seen.size() / 8);
    seen.resize(count);
    ++polygons;
  };
  if (end.spot) surface_.ForEachAt(*end.spot, look_from);
  if (polygons > 1) {
    std::ranges::sort(seen, {}, &Glimpse::corner);
    seen.erase(std::ranges::unique(seen, {}, &Glimpse::corner).begin(), seen.end());
  }
  if (index_.costs->barred_count() > 0)
    std::erase_if(seen, [this](const Glimpse* glimpse) { return !steps_.IsOpen(glimpse->corner); });

  around.leading_on.resize(seen.size());
  size_t count = 0;
  for (const Glimpse* glimpse : seen) {
    const PlanPoint back = point - glimpse->apex;
    around.leading_on[count] = {NodeIndex{glimpse->corner}, static_cast<double>(Dot(back, back))};
    count += ground.LeadsOn(glimpse->corner, back) ? 1 : 0;
  }
  around.leading_on.resize(count);
  for (Approach& each : around.leading_on)
    each.cost = std::sqrt(each.cost) * surface_.lattice().step();
  for (const WalkEnd::Join& join : end.joins) {
    if (steps_.IsOpen(Raw(join.node))) around.leading_on.push_back({join.node, join.cost});
  }
}

// Most goals are asked for once, so only the second use pays for a whole label.
bool WalkRouter::Prepare(WalkGoal& goal, std::span<const Approach> departures) const {
  constexpr int kWhole = 2;
  if (goal.uses_ == 0) LookRound(goal.end(), goal.around_);
  if (goal.uses_ < kWhole) {
    goal.uses_ = departures.empty() ? kWhole : goal.uses_ + 1;
    goal.label_ = GoalLabel::Of(index_, goal.around_.leading_on,
                                departures.first(goal.uses_ < kWhole ? departures.size() : 0));
  }
  return goal.label_ != nullptr;
}

std::optional<WalkRouter::FirstCorner> WalkRouter::CheapestByLabels(const WalkEnd& start,
                                                                    WalkGoal& goal) {
  if (!index_.graph->has_surface()) return std::nullopt;
  if (!start.spot || !start.joins.empty() || departing_from_ != start.spot)
    LookRound(start, departures_);
  departing_from_ = start.joins.empty() ? start.spot : std::nullopt;
  if (!Prepare(goal, departures_.leading_on)) return std::nullopt;
  const Approach by_links = goal.label_->Cheapest(departures_.leading_on);
  const Approach by_one = CheapestShared(departures_, goal.around_);
  return by_one.cost <= by_links.cost ? FirstCorner{by_one, /*is_last=*/true}
                                      : FirstCorner{by_links};
}

Approach WalkRouter::CheapestShared(const Surroundings& start, const Surroundings& goal) const {
  Approach best{kNoNode, INFINITY};
  if (start.all.empty() || goal.all.empty() ||
      start.all.back()->corner < goal.all.front()->corner ||
      goal.all.back()->corner < start.all.front()->corner)
    return best;
  for (auto a = start.all.begin(), b = goal.all.begin();
       a != start.all.end() && b != goal.all.end();) {
    const Glimpse& first = **a;
    const Glimpse& second = **b;
    if (first.corner == second.corner) {
      const double cost = (Length(first.apex - start.point) + Length(first.apex - goal.point)) *
                          surface_.lattice().step();
      if (cost < best.cost) best = {NodeIndex{first.corner}, cost};
    }
    a += first.corner <= second.corner ? 1 : 0;
    b += second.corner <= first.corner ? 1 : 0;
  }
  return best;
}

Walk WalkRouter::Unpack(const WalkEnd& start, const FirstCorner& beginning,
                        const WalkGoal& aim) const {
  const Graph& graph = *index_.graph;
  const WalkEnd& goal = aim.end();
  const NodeIndex first = beginning.node;
  const NodeIndex last = beginning.is_last ? first : aim.label_->LastNodeFrom(first);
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

size_t WalkRouter::HeedObstaclesOn(const Walk& walk) {
  size_t count = 0;
  const auto heed = [&](uint32_t obstacle, double) {
    count += heeded_[obstacle] ? 0 : 1;
    heeded_[obstacle] = true;
    return true;
  };
  for (size_t i = 1; steps_.has_obstacles() && i < walk.bends.size(); ++i) {
    const Bend& to = walk.bends[i];
    const Bend& from = to.arc != kNoArc ? to : walk.bends[i - 1];
    if (from.spot && to.spot)
      ways().obstacles().VisitEntered(*from.spot, to.spot->point, {Obstacles::kNone}, heed);
  }
  return count;
}

// The best route round some of the obstacles is the best of all if it meets none of the others.
Walk WalkRouter::SearchAmongObstacles(const WalkEnd& start, WalkGoal& goal, double bound) {
  const bool knows_regions = ways().has_regions() || ways().obstacles().post_count() <= kFewPosts;
  const bool sees_all = steps_.has_obstacles() || ways().obstacles().empty();
  if (sees_all && knows_regions && search_.AreApart(start, goal.end())) return {};
  if (!steps_.has_obstacles() || !index_.graph->has_surface()) return Search(start, goal, bound);
  steps_.Heed(&heeded_);
  Walk walk = Search(start, goal, bound);
  while (HeedObstaclesOn(walk) > 0 && Spend(work_, 0)) walk = Search(start, goal, bound);
  steps_.Heed(nullptr);
  return walk;
}

Walk WalkRouter::Search(const WalkEnd& start, WalkGoal& goal, double bound) {
  const WalkEnd& end = goal.end();
  if (!index_.graph->has_surface() || !end.spot || !Prepare(goal, {}))
    return search_.Find(start, end, bound, nullptr);

  // A route round an obstacle may leave a corner in a way that none on the bare ground would, so
  // the estimate is that of a start there, and not the corner's own label.
  absl::flat_hash_map<NodeIndex, double> onward;
  Surroundings around;
  return search_.Find(start, end, bound, [&](Vertex vertex) {
    const Corner& corner = *ways().corner(vertex);
    const WalkEnd there{corner.position, corner.spot};
    double least = AreInSight(there, end) ? ways().CostOfWalk(there.point, end.point) : INFINITY;
    if (BoundBelow(least) == 0) return least;
    LookRound(there, around);
    least = std::min(least, CheapestShared(around, goal.around_).cost);
    for (const Approach& approach : around.leading_on) {
      const auto [known, is_new] = onward.try_emplace(approach.node);
      if (is_new)
        known->second = goal.label_->Cheapest(std::array{Approach{approach.node, 0}}).cost;
      least = std::min(least, approach.cost + known->second);
    }
    return least * kBelowRounding;
  });
}

}  // namespace signpost
