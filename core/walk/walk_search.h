// Live search over the ground, for what the labels cannot answer: routes round obstacles, and those
// on a map that has no labels for its corners.
#pragma once

#include <functional>

#include "core/base/work_limit.h"
#include "core/walk/walk_steps.h"

namespace signpost {

// A* over WalkSteps. It keeps its scratch from one search to the next. Both arguments must outlive
// it. Not thread-safe.
class WalkSearch {
 public:
  static constexpr size_t kBytesPerVertex = 64;
  // At most the cost from a vertex to the goal.
  using Estimate = std::function<double(Vertex)>;

  WalkSearch(const WalkSteps& steps, WorkLimit* work) : steps_(steps), work_(work) {}

  // The cheapest walk by way of at least one vertex, if there is one for less than `bound`. Without
  // an `estimate`, it goes by the straight line.
  Walk Find(const WalkEnd& start, const WalkEnd& goal, double bound, const Estimate& estimate);
  // Finds the cheapest way from `start` to every vertex, for CostTo().
  void Flood(const WalkEnd& start);
  double CostTo(const WalkEnd& goal) const;

  // Whether no walk by way of a vertex can join the two. It takes no search, but a pass over the
  // links the first time that it is asked of these costs. One-way edges count both ways.
  bool AreApart(const WalkEnd& start, const WalkEnd& goal) const;

 private:
  struct Reached {
    double cost = INFINITY;
    double estimate = NAN;
    Vertex from = kNoVertex;
    ArcIndex arc = kNoArc;
  };
  struct Waiting {
    bool operator<(const Waiting& other) const { return total > other.total; }

    double total;
    Vertex vertex;
  };

  void Begin(const WalkEnd& start, const Estimate& estimate);
  // Returns kNoVertex once nothing is left below `bound`.
  Vertex TakeNext(double bound);
  void Expand(Vertex vertex, const Estimate& estimate);
  void Offer(const WalkSteps::Origin& origin, double cost_so_far, const WalkSteps::Step& step,
             const Estimate& estimate);
  // Calls visit(step) for each vertex that may be the last before `goal`, with the cost from there.
  template <class Visit>
  void ForEachLastStep(const WalkEnd& goal, const Visit& visit) const;
  bool IsLastStepBlocked(const WalkSteps::Step& step, const WalkEnd& goal) const;
  Walk Trace(const WalkEnd& start, const WalkSteps::Step& last, const WalkEnd& goal) const;
  Estimate StraightLineTo(const WalkEnd& goal) const;
  Walkways::Regions MeasureRegions() const;

  const WalkSteps& steps_;
  WorkLimit* work_;
  std::vector<Reached> reached_;  // By vertex.
  std::vector<Vertex> touched_;
  std::vector<Waiting> waiting_;  // A heap.
};

}  // namespace signpost
