#include "core/search/heuristic.h"

namespace signpost {

Estimator::Estimator(const Costs& costs, Heuristic heuristic, std::span<const NodeIndex> goals)
    : graph_(costs.graph()), heuristic_(heuristic), scale_(graph_.unit()) {
  const auto placed = [this](NodeIndex goal) { return graph_.has_position(goal); };
  if (heuristic == Heuristic::kNone || goals.empty() || !std::ranges::all_of(goals, placed)) return;
  for (const NodeIndex goal : goals) targets_.push_back({graph_.position(goal), 0});
  if (heuristic != Heuristic::kDefault) {
    const Norm bound =
        heuristic == Heuristic::kSmallerAxis ? Norm::kChebyshev : static_cast<Norm>(heuristic);
    admissible_ =
        heuristic != Heuristic::kSquaredEuclidean && costs.pace(bound).least >= scale_ * (1 - 1e-9);
    return;
  }
  heuristic_ = Heuristic::kEuclidean;
  if (graph_.grid())
    heuristic_ = graph_.grid()->diagonals ? Heuristic::kOctile : Heuristic::kManhattan;
  const Pace& pace = costs.pace(static_cast<Norm>(heuristic_));
  scale_ = pace.least_usual;
  double rest = std::numeric_limits<double>::infinity();
  for (const ArcIndex arc : pace.outliers) rest = std::min(rest, (*this)(graph_.head(arc)));
  for (const ArcIndex arc : pace.outliers)
    targets_.push_back({graph_.position(graph_.tail(arc)), rest});
}

}  // namespace signpost
