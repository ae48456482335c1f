// The estimates that guide best-first search and A*.
#pragma once

#include <vector>

#include "core/graph/costs.h"
#include "core/graph/pace.h"

namespace signpost {

// The formula of an estimate. The first four must stay in the order of Norm, to which they are
// cast.
enum class Heuristic : uint8_t {
  kEuclidean,
  kManhattan,
  kOctile,
  kChebyshev,
  kSmallerAxis,
  kSquaredEuclidean,
  kNone,
  kDefault
};

// Guesses the cost from a node to the nearest of some goals.
//
// The named heuristics are their plain formulas. The default is a distance times the map's least
// usual cost for a distance, or less where the way may lead through one of the outliers. That never
// overestimates, and never drops by more than an arc's cost.
//
// Immutable and thread-safe. The graph must outlive the estimator.
class Estimator {
 public:
  Estimator(const Costs& costs, Heuristic heuristic, std::span<const NodeIndex> goals);

  // Whether the estimate never exceeds the true cost.
  bool admissible() const { return admissible_; }
  // Whether a node that A* has expanded may still be reached more cheaply, though it is admissible.
  bool needs_reopening() const { return admissible_ && heuristic_ == Heuristic::kSmallerAxis; }

  [[gnu::always_inline]] double operator()(NodeIndex node) const {
    if (targets_.empty() || !graph_.has_position(node)) return 0;
    const Position& position = graph_.position(node);
    double least = scale_ * Formula(position - targets_[0].position);  // The first is a goal.
    for (const Target& target : std::span(targets_).subspan(1))
      least = std::min(least, scale_ * Formula(position - target.position) + target.rest);
    return least;
  }
  void PrefetchFor(NodeIndex node) const {
    // Through Prefetch(), GCC 12 takes this function for one without effect, and drops it.
    if (!targets_.empty()) __builtin_prefetch(&graph_.position(node));
  }

 private:
  struct Target {
    Position position;
    double rest;  // The least that it costs from there on.
  };

  double Formula(const Position& offset) const {
    if (heuristic_ <= Heuristic::kChebyshev) return Measure(static_cast<Norm>(heuristic_), offset);
    if (heuristic_ == Heuristic::kSquaredEuclidean) return Dot(offset, offset) * graph_.unit();
    const Position ground = OnGround(offset, graph_.up_axis());
    return std::min(std::abs(ground.x), std::abs(ground.y));
  }

  const Graph& graph_;
  Heuristic heuristic_;
  double scale_;
  bool admissible_ = true;
  std::vector<Target> targets_;
};

}  // namespace signpost
