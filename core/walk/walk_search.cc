#include "core/walk/walk_search.h"

#include <absl/container/inlined_vector.h>

#include <boost/pending/disjoint_sets.hpp>

namespace signpost {
namespace {

constexpr size_t kStepsPerVertex = 48;

bool AnyDirection(PlanPoint /*direction*/) { return true; }

WalkSteps::Step StepOf(const Walkways& ways, const WalkEnd::Join& join) {
  return {ways.VertexOf(join.node), join.cost, join.arc};
}

}  // namespace

Walk WalkSearch::Find(const WalkEnd& start, const WalkEnd& goal, double bound,
                      const Estimate& estimate) {
  std::vector<WalkSteps::Step> last_steps;
  ForEachLastStep(goal, [&](const WalkSteps::Step& step) { last_steps.push_back(step); });
  std::ranges::sort(last_steps, {}, &WalkSteps::Step::to);
  const Estimate guide = estimate ? estimate : StraightLineTo(goal);
  Begin(start, guide);
  std::optional<WalkSteps::Step> best;
  for (Vertex vertex = TakeNext(bound); vertex != kNoVertex; vertex = TakeNext(bound)) {
    for (const WalkSteps::Step& last :
         std::ranges::equal_range(last_steps, vertex, {}, &WalkSteps::Step::to)) {
      const double total = reached_[Raw(vertex)].cost + last.cost;
      if (total >= bound || IsLastStepBlocked(last, goal)) continue;
      bound = total;
      best = last;
    }
    Expand(vertex, guide);
  }
  return best ? Trace(start, *best, goal) : Walk();
}

void WalkSearch::Flood(const WalkEnd& start) {
  const Estimate none = [](Vertex) { return 0.0; };
  Begin(start, none);
  for (Vertex vertex = TakeNext(INFINITY); vertex != kNoVertex; vertex = TakeNext(INFINITY))
    Expand(vertex, none);
}

double WalkSearch::CostTo(const WalkEnd& goal) const {
  double least = INFINITY;
  ForEachLastStep(goal, [&](const WalkSteps::Step& last) {
    const double total = reached_[Raw(last.to)].cost + last.cost;
    if (total < least && !IsLastStepBlocked(last, goal)) least = total;
  });
  return least;
}

void WalkSearch::Begin(const WalkEnd& start, const Estimate& estimate) {
  const Walkways& ways = steps_.ways();
  if (reached_.empty()) Spend(work_, ways.vertex_count() / 16);
  reached_.resize(ways.vertex_count());
  for (const Vertex vertex : touched_) reached_[Raw(vertex)] = {};
  touched_.clear();
  waiting_.clear();
  for (const WalkEnd::Join& join : start.joins)
    Offer({nullptr, kNoVertex, nullptr}, 0, StepOf(ways, join), estimate);
  if (!start.spot) return;
  const Corner corner{*start.spot, start.point};
  const WalkSteps::Origin origin{&corner, kNoVertex, ways.gate(start.gate)};
  steps_.ForEachFrom(origin, AnyDirection,
                     [&](const WalkSteps::Step& step) { Offer(origin, 0, step, estimate); });
}

Vertex WalkSearch::TakeNext(double bound) {
  while (!waiting_.empty() && waiting_.front().total < bound && Spend(work_, kStepsPerVertex)) {
    std::pop_heap(waiting_.begin(), waiting_.end());
    const auto [total, vertex] = waiting_.back();
    waiting_.pop_back();
    if (total == reached_[Raw(vertex)].cost + reached_[Raw(vertex)].estimate) return vertex;
  }
  return kNoVertex;
}

void WalkSearch::Expand(Vertex vertex, const Estimate& estimate) {
  const WalkSteps::Origin origin = steps_.OriginAt(vertex);
  const Reached here = reached_[Raw(vertex)];
  // On even ground, a route that turns away from the walls of a corner could be cut shorter.
  PlanPoint in;
  if (here.from != kNoVertex && here.arc == kNoArc && steps_.ways().is_even())
    in = origin.corner->spot.point - steps_.ways().corner(here.from)->spot.point;
  steps_.ForEachFrom(
      origin, [&](PlanPoint out) { return origin.corner->IsTaut(in, out); },
      [&](const WalkSteps::Step& step) { Offer(origin, here.cost, step, estimate); });
}

void WalkSearch::Offer(const WalkSteps::Origin& origin, double cost_so_far,
                       const WalkSteps::Step& step, const Estimate& estimate) {
  constexpr double kClearlyLess = 1 - 1e-12;
  Spend(work_);
  Reached& known = reached_[Raw(step.to)];
  const double cost = cost_so_far + step.cost;
  if (cost >= known.cost * kClearlyLess ||
      ((origin.corner != nullptr || step.arc != kNoArc) && steps_.IsBlocked(origin, step)))
    return;
  if (std::isnan(known.estimate)) {
    known.estimate = estimate(step.to);
    touched_.push_back(step.to);
  }
  known = {cost, known.estimate, origin.vertex, step.arc};
  waiting_.push_back({cost + known.estimate, step.to});
  std::push_heap(waiting_.begin(), waiting_.end());
}

template <class Visit>
void WalkSearch::ForEachLastStep(const WalkEnd& goal, const Visit& visit) const {
  const Walkways& ways = steps_.ways();
  for (const WalkEnd::Join& join : goal.joins) visit(StepOf(ways, join));
  if (!goal.spot) return;
  steps_.ForEachInSight(*goal.spot, [&](Vertex vertex) {
    visit(WalkSteps::Step{vertex, ways.CostOfWalk(ways.corner(vertex)->position, goal.point)});
  });
}

bool WalkSearch::IsLastStepBlocked(const WalkSteps::Step& step, const WalkEnd& goal) const {
  const WalkSteps::Origin origin = steps_.OriginAt(step.to);
  return step.arc == kNoArc && goal.spot && origin.corner != nullptr &&
         steps_.IsBlocked(origin, goal.spot->point);
}

Walk WalkSearch::Trace(const WalkEnd& start, const WalkSteps::Step& last,
                       const WalkEnd& goal) const {
  std::vector<Vertex> vertices;
  for (Vertex at = last.to; at != kNoVertex; at = reached_[Raw(at)].from) vertices.push_back(at);
  Walk walk;
  walk.Add({start.point, start.spot, start.node});
  for (double before = 0; !vertices.empty(); vertices.pop_back()) {
    const Reached& way = reached_[Raw(vertices.back())];
    walk.Add(steps_.BendOf({vertices.back(), way.cost - std::exchange(before, way.cost), way.arc},
                           walk.bends.back().point));
  }
  if (goal.node == kNoNode || goal.node != walk.bends.back().node)
    walk.Add({goal.point, goal.spot, goal.node, last.arc, last.cost});
  return walk;
}

// A route either walks all the way, or from the end of the last shortcut that it takes.
WalkSearch::Estimate WalkSearch::StraightLineTo(const WalkEnd& goal) const {
  const Walkways& ways = steps_.ways();
  const auto straight = [&ways, &goal](Vertex vertex) {
    const Corner* corner = ways.corner(vertex);
    if (corner == nullptr) return 0.0;
    const UpAxis up = ways.ground().surface().lattice().up();
    return ways.least_pace() * Distance(OnGround(corner->position, up), OnGround(goal.point, up));
  };
  double by_shortcut = INFINITY;
  Spend(work_, ways.shortcut_ends().size());
  for (const Vertex end : ways.shortcut_ends()) by_shortcut = std::min(by_shortcut, straight(end));
  for (const WalkEnd::Join& join : goal.joins) {
    if (join.cost < straight(ways.VertexOf(join.node)))
      by_shortcut = std::min(by_shortcut, join.cost);
  }
  return [=](Vertex vertex) { return std::min(straight(vertex), by_shortcut); };
}

Walkways::Regions WalkSearch::MeasureRegions() const {
  const Range<Vertex> vertices(steps_.ways().vertex_count());
  boost::disjoint_sets_with_storage<> parts(vertices.size());
  for (const Vertex vertex : vertices) {
    const WalkSteps::Origin origin = steps_.OriginAt(vertex);
    steps_.ForEachFrom(origin, AnyDirection, [&](const WalkSteps::Step& step) {
      if (parts.find_set(Raw(vertex)) != parts.find_set(Raw(step.to)) &&
          !steps_.IsBlocked(origin, step))
        parts.union_set(Raw(vertex), Raw(step.to));
    });
  }
  Walkways::Regions regions(vertices.size());
  for (const Vertex vertex : vertices) regions[vertex] = parts.find_set(Raw(vertex));
  return regions;
}

bool WalkSearch::AreApart(const WalkEnd& start, const WalkEnd& goal) const {
  const Walkways& ways = steps_.ways();
  if (!ways.has_regions() && !Spend(work_, kStepsPerVertex * ways.vertex_count())) return true;
  const Walkways::Regions& regions = ways.regions([this] { return MeasureRegions(); });
  absl::InlinedVector<uint32_t, 8> from_start;
  const auto is_from_start = [&](Vertex vertex) {
    return std::ranges::find(from_start, regions[vertex]) != from_start.end();
  };
  for (const WalkEnd::Join& join : start.joins)
    from_start.push_back(regions[ways.VertexOf(join.node)]);
  if (start.spot) {
    const Corner corner{*start.spot, start.point};
    const WalkSteps::Origin origin{&corner, kNoVertex, ways.gate(start.gate)};
    steps_.ForEachInSight(corner.spot, [&](Vertex vertex) {
      if (!is_from_start(vertex) && !steps_.IsBlocked(origin, {vertex, 0}))
        from_start.push_back(regions[vertex]);
    });
  }
  bool are_joined = false;
  ForEachLastStep(goal, [&](const WalkSteps::Step& last) {
    are_joined = are_joined || (is_from_start(last.to) && !IsLastStepBlocked(last, goal));
  });
  Spend(work_, kStepsPerVertex);
  return !are_joined;
}

}  // namespace signpost
