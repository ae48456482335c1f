// Finds the cheapest routes at any angle, between any two places on a map's ground.
#pragma once

#include <memory>
#include <span>

#include "core/index/goal_label.h"
#include "core/walk/walk_search.h"

namespace signpost {

// The corners of a surface by which a route may begin at an end, or finish there.
struct Surroundings {
  PlanPoint point;
  std::vector<const Glimpse*> all;   // In the order of their corners.
  std::vector<Approach> leading_on;  // Those that may be one of several bends.
};

// A goal, with the work that all routes to it share. It belongs to one router.
class WalkGoal {
 public:
  explicit WalkGoal(WalkEnd end) : end_(std::move(end)) {}
  const WalkEnd& end() const { return end_; }

 private:
  friend class WalkRouter;

  WalkEnd end_;
  int uses_ = 0;
  Surroundings around_;
  std::unique_ptr<const GoalLabel> label_;
};

// The route is the straight line, if that is clear and no edge is a shortcut. Otherwise the labels
// of a surface give the best route as if no obstacle stood on it. If one is in the way of that, a
// live search goes round, with those routes as its estimates. It heeds only the obstacles that have
// been in its way, and starts again if its route meets another.
//
// An end that an obstacle covers has no route. The arguments must outlive it. Not thread-safe.
class WalkRouter {
 public:
  // Requires a graph with a ground(). With `sees_obstacles` false, routes pass through them.
  WalkRouter(const Index& index, WorkLimit* work, bool sees_obstacles = true);

  // Among obstacles, more goals than this always take a flood.
  static constexpr size_t kMaxLabelledGoals = 256;
  // About the most memory that a router takes, with the labels of so many goals.
  static size_t ScratchBytes(const Index& index, size_t goals);

  const Walkways& ways() const { return steps_.ways(); }

  Walk Find(const WalkEnd& start, WalkGoal& goal);
  // The cost of that route, within 0.01%, or infinity.
  double Cost(const WalkEnd& start, WalkGoal& goal);
  // Sets costs[i] to the cost to goals[i], or leaves it if that is null.
  void Costs(const WalkEnd& start, std::span<WalkGoal* const> goals, std::span<double> costs);
  // Whether Costs() takes one flood for so many goals, and so needs no label for each.
  bool Floods(size_t goals) const;
  // False only if there is surely no route. It takes no search.
  bool MayReach(const WalkEnd& start, const WalkEnd& goal) const;

 private:
  // How the best route on the bare ground begins, and what it costs.
  struct FirstCorner : Approach {
    bool is_last = false;
  };

  bool IsCovered(const WalkEnd& end) const;
  bool AreInSight(const WalkEnd& start, const WalkEnd& goal) const;
  // The cost of the straight line between two ends that are in sight, or infinity if it is blocked.
  double StraightCost(const WalkEnd& start, const WalkEnd& goal) const;
  // What a route by way of corners must beat, when the straight line costs so much.
  double BoundBelow(double straight) const;
  void LookRound(const WalkEnd& end, Surroundings& around) const;
  // Gives the goal a label that serves these departures, or with none all. Returns whether it
  // could.
  bool Prepare(WalkGoal& goal, std::span<const Approach> departures) const;
  // Returns nullopt if the labels cannot tell.
  std::optional<FirstCorner> CheapestByLabels(const WalkEnd& start, WalkGoal& goal);
  // The best route with one bend, which is at a corner that both ends see.
  Approach CheapestShared(const Surroundings& start, const Surroundings& goal) const;
  Walk Unpack(const WalkEnd& start, const FirstCorner& first, const WalkGoal& goal) const;
  // Marks the obstacles that are in the way of the walk in heeded_, and returns how many are new.
  size_t HeedObstaclesOn(const Walk& walk);
  Walk SearchAmongObstacles(const WalkEnd& start, WalkGoal& goal, double bound);
  Walk Search(const WalkEnd& start, WalkGoal& goal, double bound);

  const Index& index_;
  WorkLimit* work_;
  WalkSteps steps_;
  const Surface& surface_;
  WalkSearch search_;
  std::vector<bool> heeded_;  // By obstacle.
  Surroundings departures_;
  std::optional<Spot> departing_from_;  // The start that departures_ are for.
};

}  // namespace signpost
